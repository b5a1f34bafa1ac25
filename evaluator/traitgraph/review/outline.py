"""What there is to review: the rubric's questions, and the names that messages can be filtered by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from traitgraph.rubric.model import Polarity, Rubric, Trait
from traitgraph.rubric.scales import ScaleType
from traitgraph.store.catalog import server_facts
from traitgraph.store.messages import busiest_agents
from traitgraph.store.reading.listing import meta_columns
from traitgraph.workspace.view import StoreView


@dataclass(frozen=True, kw_only=True)
class TraitWording:
    """What one trait asks, and the answers that it takes."""

    name: str
    dimension: str
    type: ScaleType
    description: str
    instructions: str
    """The rubric's, for all its traits."""
    applies_if: str | None
    polarity: Polarity
    min: float
    max: float
    step: float | None
    anchors: Sequence[tuple[float | str, str]]
    """Scores or choices, each with what it means."""
    indicators: Mapping[str, str]
    """Descriptions, by id."""


@dataclass(frozen=True, kw_only=True)
class Outline:
    """The rubric in force, and what the store holds."""

    rubric: str
    traits: Mapping[str, TraitWording]
    verdicts: Sequence[str]
    messages: int
    agents: Sequence[str]
    """The few thousand busiest, busiest first."""
    columns: Sequence[str]
    """The names of the meta columns."""


def wording_of(rubric: Rubric, trait: Trait) -> TraitWording:
    """Return a trait's wording as a rater needs it."""
    check = trait.check and f"Checked by code: {trait.check.kind} {trait.check.argument}".strip()
    return TraitWording(
        name=trait.name,
        dimension=trait.dimension,
        type=trait.scale.type,
        description=trait.description or check or "",
        instructions=rubric.instructions,
        applies_if=trait.applies_if,
        polarity=trait.polarity,
        min=trait.scale.min,
        max=trait.scale.max,
        step=trait.scale.step,
        anchors=[*trait.anchors, *trait.choices],
        indicators={each.id: each.description for each in trait.indicators},
    )


def outline(view: StoreView) -> Outline:
    """Return the outline. That of a project with no store yet has no messages."""
    store, rubric = view.existing_store, view.rubric
    verdicts = [*(rule.verdict for rule in rubric.verdicts.rules), rubric.verdicts.otherwise] if rubric.verdicts else []
    return Outline(
        rubric=rubric.name,
        traits={name: wording_of(rubric, trait) for name, trait in rubric.traits.items()},
        verdicts=list(dict.fromkeys(verdicts)),
        messages=server_facts(store).messages if store else 0,
        agents=busiest_agents(store) if store else [],
        columns=meta_columns(store) if store else [],
    )
