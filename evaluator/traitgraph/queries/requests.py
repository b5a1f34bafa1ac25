"""What a judge would be sent about one message."""

from collections.abc import Mapping
from dataclasses import dataclass

from traitgraph.judges.llm import prompt
from traitgraph.judges.protocol import Request
from traitgraph.rubric.material import by_view
from traitgraph.rubric.model import Rubric
from traitgraph.store.evaluations import read_evaluations
from traitgraph.store.selecting import resolve
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class SentRequest:
    """One call to a language model on the standard tier, for the traits that see the same things."""

    traits: tuple[str, ...]
    not_sent: str | None = None
    """Why there would be no call. The other fields are then empty."""
    system: str = ""
    user: str = ""
    schema: Mapping[str, object] | None = None


def requests_for(store: Store, rubric: Rubric, abbreviation: str) -> list[SentRequest]:
    """Return the calls that scoring all of a rubric's traits on one message would take."""
    (evaluation,) = read_evaluations(store, [resolve(store, abbreviation)])
    found = []
    for view, traits in by_view(rubric, rubric.judged_traits):
        names = tuple(trait.name for trait in traits)
        if evaluation.material.lacks_context_for(view):
            found.append(SentRequest(traits=names, not_sent="The store has no context for it. Ingest its file again."))
        elif why := evaluation.material.why_not_applicable(view):
            found.append(SentRequest(traits=names, not_sent=why))
        else:
            request = Request(message=evaluation.with_context(), rubric=rubric, traits=tuple(traits))
            prefix = prompt.prefix_for(request)
            found.append(
                SentRequest(traits=names, system=prefix.text, user=prompt.user_turn(request), schema=prefix.schema)
            )
    return found
