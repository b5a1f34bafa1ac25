"""What there is to review: the rubric's questions, and the names that messages can be filtered by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from traitgraph.labels.wording import TraitWording, wording_of
from traitgraph.store.catalog import server_facts
from traitgraph.store.messages import busiest_agents
from traitgraph.store.reading.listing import meta_columns
from traitgraph.workspace.view import StoreView


@dataclass(frozen=True, kw_only=True)
class Outline:
    """The rubric in force, and what the store holds."""

    rubric: str
    traits: Mapping[str, TraitWording]
    verdicts: Mapping[str, str]
    """Each with its tone: `good`, `doubtful` or `bad`."""
    messages: int
    agents: Sequence[str]
    """The few thousand busiest, busiest first."""
    columns: Sequence[str]
    """The names of the meta columns."""


def outline(view: StoreView) -> Outline:
    """Return the outline. That of a project with no store yet has no messages."""
    store, rubric = view.existing_store, view.rubric
    return Outline(
        rubric=rubric.name,
        traits={name: wording_of(rubric, trait) for name, trait in rubric.traits.items()},
        verdicts=rubric.verdicts.tones if rubric.verdicts else {},
        messages=server_facts(store).messages if store else 0,
        agents=busiest_agents(store) if store else [],
        columns=meta_columns(store) if store else [],
    )
