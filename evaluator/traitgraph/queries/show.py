"""One message in full: its text, and each trait's score, explanation, quotes and history."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from traitgraph.judges.protocol import Detection
from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import Fingerprint, ScoreState
from traitgraph.rubric.model import Trait
from traitgraph.rubric.scales import ScaleType
from traitgraph.store.evaluations import WholeEvaluation, read_whole
from traitgraph.store.history import Promotion
from traitgraph.store.judgments import Judgment
from traitgraph.store.labels import LabelsAndControls, read_labels_and_controls
from traitgraph.store.notes import Note, read_notes
from traitgraph.store.selecting import resolve
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.view import StoreView


@dataclass(frozen=True, kw_only=True)
class Step:
    """One time that a trait's score was set."""

    run: str
    command: str
    score: float | str | None
    fingerprint: str
    judge: str | None
    model: str | None
    tier: str | None
    explanation: str | None
    undone: bool
    rater: str | None = None
    """Who made a correction."""


@dataclass(frozen=True, kw_only=True)
class ShownLabel:
    """One rater's latest label on one trait, or the blind one that they gave before they saw the score."""

    rater: str
    label: float | str
    note: str | None
    sample: str | None
    blind: bool | None = None
    """Whether it was given without the judge's score in view. `None` when nobody knows."""


@dataclass(frozen=True, kw_only=True)
class ShownTrait:
    """One trait's score on a message, with its grounds and its history."""

    score: float | str | None
    type: ScaleType
    state: ScoreState | None
    """`None` for a trait that no rubric names any more."""
    screen: bool
    run: str | None
    explanation: str | None
    detections: Sequence[Detection]
    history: Sequence[Step]
    """Oldest first."""
    better: str | None = None
    """Which scores are good ones: `higher` or `lower`."""
    corrected: bool = False
    """Whether the score was set by hand."""
    shortened: bool = False
    """Whether the judge was shown the context with a gap, as it was too long."""
    labels: Sequence[ShownLabel] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """One message, with all that is known about it."""

    id: str
    agent: str | None
    source: str | None
    source_id: str | None
    conversation: str | None
    case: str | None
    created_at: datetime | None
    prompt: str | None
    content: str
    evidence: str | None
    reference: str | None
    has_context: bool
    """Whether the store knows its system prompt and the turns around it."""
    turns_before: int
    meta: Mapping[str, object]
    signals: Mapping[str, float | None]
    derived: Mapping[str, object]
    intent: Mapping[str, object]
    traits: Mapping[str, ShownTrait]
    failures: Sequence[Mapping[str, object]]
    """The calls that gave no score, or not all that were wanted."""
    notes: Sequence[Note]
    """Those on its conversation."""


def show(view: StoreView, judges: JudgeChoice, abbreviation: str) -> Evaluation:
    """Return one message with the rubric's traits, and any others that it ever had a score on."""
    rubric, store = view.rubric, view.store
    whole = read_whole(store, resolve(store, abbreviation))
    others = (each.rubric for each in view.catalog.rubrics.values() if each.name != rubric.name)
    today: dict[str, Fingerprint] = {}
    asked: dict[str, Trait] = {}
    for one in (rubric, *others):
        for name, each in fingerprint.fingerprints(one, judges.reference(view, one.name)).items():
            today.setdefault(name, each)
            asked.setdefault(name, one.traits[name])
    ever_scored = whole.history.traits()
    names = [name for name in dict.fromkeys([*today, *ever_scored]) if name in rubric.traits or name in ever_scored]
    commands = {run.id: run.command for run in view.runs}
    intents = [each.intent for each in whole.judgments if each.purpose == "score" and each.intent]
    message = whole.message
    traits = {name: _trait(name, whole, today.get(name), asked.get(name), commands) for name in names}
    opinions = read_labels_and_controls(store, [message.id], rubric.renames)
    for name, trait in rubric.traits.items():
        traits[name] = replace(traits[name], labels=_labels(opinions[message.id, name], trait))
    return Evaluation(
        id=message.id,
        agent=message.agent,
        source=message.source,
        source_id=message.source_id,
        conversation=message.conversation,
        case=message.case,
        created_at=message.created_at,
        prompt=message.prompt,
        content=message.content,
        evidence=message.evidence,
        reference=whole.reference,
        has_context=whole.has_context,
        turns_before=whole.turns_before,
        meta=message.meta,
        signals=whole.signals,
        derived=whole.derived,
        intent=intents[-1] if intents else {},
        traits=traits,
        notes=read_notes(store, message.id),
        failures=[
            {"run": each.run, "cause": each.cause, "cost_usd": each.receipt and each.receipt.cost_usd}
            for each in whole.judgments
            if each.cause is not None
        ],
    )


def _labels(opinions: LabelsAndControls, trait: Trait) -> list[ShownLabel]:
    def shown(given: LabelsAndControls, rater: str, sample: str | None) -> ShownLabel:
        label, note, blind = given.labels[rater][0], given.notes[rater], given.blind[rater]
        return ShownLabel(rater=rater, label=label, note=note, sample=sample, blind=blind)

    samples = {rater: sample for sample, given in opinions.sampled.items() for rater in given.labels_for(trait)}
    found = []
    for rater in opinions.labels_for(trait):
        sample = samples.get(rater)
        if sample and opinions.blind[rater] is False and opinions.sampled[sample].blind[rater] is not False:
            found += [shown(opinions.sampled[sample], rater, sample), shown(opinions, rater, None)]
        else:
            found.append(shown(opinions, rater, sample))
    return found


def _trait(
    name: str, whole: WholeEvaluation, today: Fingerprint | None, trait: Trait | None, commands: Mapping[str, str]
) -> ShownTrait:
    judgments: dict[str | None, Judgment] = {each.id: each for each in whole.judgments}
    stored, current = whole.scores.fingerprint(name), whole.history.standing(name)
    trait = trait if today and stored.scale_mark in (today.scale_mark, "") else None
    return ShownTrait(
        score=whole.scores.score(name),
        type=trait.scale.type if trait else "scale",
        better=trait.better if trait else None,
        state=stored.state(today) if today else None,
        screen=stored.is_screen,
        corrected=stored.is_correction,
        shortened=bool(current and judgments[current.judgment].shortened),
        run=whole.scores.run(name),
        explanation=judgments[current.judgment].explanations.get(name) if current else None,
        detections=[each for each in whole.detections if each.trait == name],
        history=[_step(each, judgments.get(each.judgment), commands[each.run]) for each in whole.history.of(name)],
    )


def _step(promotion: Promotion, judgment: Judgment | None, command: str) -> Step:
    return Step(
        run=promotion.run,
        command=command,
        score=promotion.score,
        fingerprint=str(promotion.fingerprint),
        judge=judgment.judge if judgment else None,
        model=judgment.receipt.model if judgment and judgment.receipt else None,
        tier=judgment.tier if judgment else None,
        explanation=judgment.explanations.get(promotion.trait) if judgment else None,
        undone=promotion.undone,
        rater=judgment.rater if judgment else None,
    )
