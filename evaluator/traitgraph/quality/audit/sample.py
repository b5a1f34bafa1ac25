"""The messages that an audit examines: all that are selected, or a seeded sample of a bounded size."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import MISSING, JudgeIdentity
from traitgraph.rubric.model import Rubric
from traitgraph.runs.passes import draw
from traitgraph.selection import Selection, in_pages, pages
from traitgraph_graph.store import Row, Store

LARGEST = 5000


@dataclass(frozen=True, kw_only=True, slots=True)
class Call:
    outcome: str
    cause: str | None = None
    dropped_quotes: int | None = None


@dataclass(frozen=True, kw_only=True, slots=True)
class Observation:
    """One message."""

    length: int
    scores: Mapping[str, float]
    """Only those on today's scale. A missing one is absent."""
    current: frozenset[str] = frozenset()
    """The traits that were judged under today's wording, and so had the chance to show today's indicators."""
    imported: bool = False
    """Whether all its scores came with its file."""
    detections: Sequence[tuple[str, str]] = ()
    """Pairs of a trait and one of its indicators."""
    purpose: str | None = None
    persona: str | None = None
    calls: Sequence[Call] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class SecondOpinion:
    """One message's current scores, beside a repeat's answer for the same traits."""

    id: str
    stored: Mapping[str, float]
    again: Mapping[str, float]


@dataclass(frozen=True, kw_only=True)
class Sample:
    rubric: Rubric
    judge: JudgeIdentity
    messages: Sequence[Observation]
    repeats: Sequence[SecondOpinion] = field(default_factory=list)
    """From the tier that made the stored scores."""
    deepened: Sequence[SecondOpinion] = field(default_factory=list)
    """From the deep tier, for messages that the standard tier scored."""

    def scores(self, trait: str) -> list[float]:
        return [each.scores[trait] for each in self.messages if trait in each.scores]

    @property
    def imported(self) -> bool:
        scored = [each for each in self.messages if each.scores]
        return bool(scored) and all(each.imported for each in scored)


def observe(store: Store, rubric: Rubric, judge: JudgeIdentity, selection: Selection, seed: int) -> list[Observation]:
    ids = draw((id for page in pages(store, selection) for id in page), LARGEST, seed)
    today, traits = fingerprint.fingerprints(rubric, judge), list(rubric.traits)
    return [
        _observation(row, today)
        for page in in_pages(ids)
        for row in store.read("analysis/audit_sample", ids=page, traits=traits, rubric=rubric.name, judge=judge.kind)
    ]


def _observation(row: Row, today: Mapping[str, str]) -> Observation:
    stored = {trait: each or MISSING for trait, each in zip(today, row["fingerprints"], strict=True)}
    scores = {
        trait: score
        for trait, score in zip(today, row["scores"], strict=True)
        if score is not None and fingerprint.mark_of(stored[trait]) == fingerprint.mark_of(today[trait])
    }
    return Observation(
        length=row["length"],
        scores=scores,
        current=frozenset(trait for trait in scores if stored[trait] == today[trait]),
        imported=all(fingerprint.kind_of(stored[trait]) == fingerprint.IMPORTED for trait in scores),
        detections=[(sys.intern(trait), sys.intern(indicator)) for trait, indicator in row["detections"]],
        calls=[Call(**each) for each in row["calls"]],
        **(row["intent"] or {}),
    )
