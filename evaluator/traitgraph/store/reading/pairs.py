"""Reads two agents' replies side by side."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from traitgraph.message import MissingReply
from traitgraph.rubric.model import META_PART, Trait
from traitgraph.store.properties import META, SCORE
from traitgraph.store.reading.census import Census
from traitgraph.store.reading.measures import of_trait, on_scale
from traitgraph_graph.store import CypherFilter, Store


class PairableReply(NamedTuple):
    """A reply's scores, with the values by which it is paired and clustered."""

    id: str
    agent: str
    key: str | None
    cluster: str | None
    prompt: str | None
    """The start of the prompt."""
    followed: bool | None
    answers: Sequence[float | str | Literal[False] | None]
    """For each trait: its score, `False` if it does not apply, or `None` if it has none that counts today."""


def can_be_paired(store: Store, within: CypherFilter, agents: Sequence[str], pair_by: str) -> bool:
    """Say whether two agents' replies would make any pair."""
    return bool(store.read("pairs/shared", within, agents=list(agents), key=_property(pair_by)))


def stream_replies(
    store: Store,
    within: CypherFilter,
    agents: Sequence[str],
    traits: Sequence[Trait],
    census: Census,
    *,
    pair_by: str,
    cluster_by: str,
) -> Iterator[PairableReply]:
    """Yield the agents' replies in the order of their keys."""
    for row in store.stream_as_sent(
        "pairs/replies",
        within,
        agents=list(agents),
        keys=[SCORE.key(trait.name) for trait in traits],
        traits=[of_trait(trait).as_parameter() for trait in traits],
        on_scale=on_scale(traits, census, whole=True),
        key=_property(pair_by),
        cluster=_property(cluster_by),
    ):
        yield from map(PairableReply._make, row["replies"])


def key_of_gap(gap: MissingReply, pair_by: str) -> str | None:
    """Return the key that a reply in this gap would be paired by, spelled as Cypher spells it."""
    value = (
        gap.meta.get(pair_by.removeprefix(META_PART))
        if pair_by.startswith(META_PART)
        else getattr(gap, _property(pair_by))
    )
    return str(value).lower() if isinstance(value, bool) else None if value is None else str(value)


def _property(field: str) -> str:
    """Return the property behind `id`, `prompt`, `conversation` or `meta.KEY`."""
    if field.startswith(META_PART):
        return META.key(field.removeprefix(META_PART))
    return "source_id" if field == "id" else field
