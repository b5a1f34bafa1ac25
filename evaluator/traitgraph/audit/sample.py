"""The messages that an audit examines: all that are selected, or a seeded sample of a bounded size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import Fingerprint, JudgeIdentity
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.rubric.scales import NOT_APPLICABLE, Value
from traitgraph.selection import Selection, draw
from traitgraph.store.reading.scores import AuditedMessage, CallResult, read_for_audit
from traitgraph.store.selecting import selected_ids
from traitgraph_graph.store import Store

LARGEST = 5000


@dataclass(frozen=True, kw_only=True, slots=True)
class Observation:
    """One message, as the checks see it."""

    length: int
    scores: Mapping[str, float]
    """Only those on today's scale. A missing one is absent, as is a correction or one that does not apply."""
    choices: Mapping[str, str] = field(default_factory=dict)
    not_applicable: frozenset[str] = frozenset()
    current: frozenset[str] = frozenset()
    """The traits that were judged under today's wording, and so had the chance to show today's indicators."""
    imported: bool = False
    """Whether all its scores came with its file."""
    detections: Sequence[tuple[str, str]] = ()
    """Pairs of a trait and one of its indicators."""
    purpose: str | None = None
    persona: str | None = None
    calls: Sequence[CallResult] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class SecondOpinion:
    """One message's current scores, beside a repeat's answer for the same traits."""

    id: str
    stored: Mapping[str, Value]
    again: Mapping[str, Value]


@dataclass(frozen=True, kw_only=True)
class AuditSample:
    """All that the checks are given."""

    rubric: Rubric
    judge: JudgeIdentity
    messages: Sequence[Observation]
    repeats: Sequence[SecondOpinion] = field(default_factory=list)
    """From the tier that made the stored scores."""
    deepened: Sequence[SecondOpinion] = field(default_factory=list)
    """From the deep tier, for messages that the standard tier scored."""

    def scores(self, trait: str) -> list[float]:
        """Return the scores that the messages have on one trait."""
        return [each.scores[trait] for each in self.messages if trait in each.scores]

    def choices(self, trait: str) -> list[str]:
        """Return the choices that were made for the messages on one trait."""
        return [each.choices[trait] for each in self.messages if trait in each.choices]

    def answered(self, trait: str) -> int:
        """Return how many of the messages have a number or a choice on one trait."""
        return sum(trait in each.scores or trait in each.choices for each in self.messages)

    @property
    def traits(self) -> dict[str, Trait]:
        """The traits that the checks on numbers are for: the judge's, without choices."""
        return {name: trait for name, trait in self.rubric.judged_traits.items() if trait.scale.is_numeric}

    @property
    def imported(self) -> bool:
        """Whether every score came with a file."""
        scored = [each for each in self.messages if each.scores or each.choices]
        return bool(scored) and all(each.imported for each in scored)


def observe(store: Store, rubric: Rubric, judge: JudgeIdentity, selection: Selection, seed: int) -> list[Observation]:
    """Read the selected messages, or a sample of them when they are many."""
    ids, today = draw(selected_ids(store, selection), LARGEST, seed), fingerprint.fingerprints(rubric, judge)
    return [_observation(each, today) for each in read_for_audit(store, ids, rubric, judge.kind)]


def _observation(message: AuditedMessage, today: Mapping[str, Fingerprint]) -> Observation:
    stored = {trait: message.scores.fingerprint(trait) for trait in today}
    answers = {
        trait: score
        for trait in today
        if (score := message.scores.score(trait)) is not None
        and stored[trait].scale_mark == today[trait].scale_mark
        and not stored[trait].is_correction
    }
    return Observation(
        length=message.length,
        scores={trait: score for trait, score in answers.items() if not isinstance(score, str)},
        choices={
            trait: score for trait, score in answers.items() if isinstance(score, str) and score != NOT_APPLICABLE
        },
        not_applicable=frozenset(trait for trait, score in answers.items() if score == NOT_APPLICABLE),
        current=frozenset(trait for trait in answers if stored[trait] == today[trait]),
        imported=all(stored[trait].is_imported for trait in answers),
        detections=message.detections,
        purpose=message.purpose,
        persona=message.persona,
        calls=message.calls,
    )
