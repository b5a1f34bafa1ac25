"""What a gate does about an agent that has answered the same keys in several ingests.

`latest` keeps the replies of the last ingest that had the key, even if they were stored before. For `check` a key is a
case, or an id with its prompt.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Literal, TypeAlias

from traitgraph.errors import InputError
from traitgraph.readers.values.reading import listed
from traitgraph.selection import Selection, SelectionWithout

WhichTrials: TypeAlias = Literal["all", "latest"]


def check_trials(trials: str | None) -> None:
    """Raise an error unless this says which trials count, or leaves it open."""
    if trials not in (None, "all", "latest"):
        raise InputError(f'--trials takes all or latest; not "{trials}".')


def without_earlier(selection: Selection, earlier: Mapping[str | None, Sequence[str]]) -> Selection:
    """Return the selection less the earlier trials. A limit goes on choosing among the rest."""
    return SelectionWithout(**asdict(selection), ids=tuple(id for ids in earlier.values() for id in ids))


def doubt_of_reruns(earlier: Mapping[str | None, Sequence[str]]) -> str | None:
    """Return why a gate cannot tell, if it would average a rerun with the replies that it may be meant to replace."""
    if not earlier:
        return None
    agents = listed(sorted(agent or "the unnamed agent" for agent in earlier))
    return (
        f"{sum(map(len, earlier.values())):,} replies of {agents} were given again in a later ingest. To settle it, "
        "pass --trials latest if those replace them, or --trials all if they are further trials"
    )
