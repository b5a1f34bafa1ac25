"""Reads the scores of many messages without their texts, for the gate, a trial and the audit."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from traitgraph.rubric.fingerprint import CORRECTED, MISSING, Fingerprint, scale_mark
from traitgraph.rubric.model import Rubric
from traitgraph.rubric.scales import Value
from traitgraph.store.history import History
from traitgraph.store.judgments import JudgmentOutcome
from traitgraph.store.properties import FINGERPRINT, SCORE, NodeScores
from traitgraph.store.selecting import Narrowing, in_pages
from traitgraph_graph.store import Store


def stream_scores(store: Store, within: Narrowing, traits: Iterable[str]) -> Iterator[NodeScores]:
    """Yield each selected message's scores on these traits."""
    keys = _keys(traits)
    for row in store.stream("scores/each", within, keys=keys):
        yield NodeScores(dict(zip(keys, row["values"], strict=True)))


@dataclass(frozen=True, kw_only=True, slots=True)
class JudgedMessage:
    """A message's scores as the judge gave them, or as they were imported: without any correction."""

    id: str
    agent: str
    """Empty when it has none."""
    conversation: str | None
    scores: Mapping[str, Value]
    """Only those that are on today's scale."""


def stream_judges_own(store: Store, within: Narrowing, rubric: Rubric) -> Iterator[JudgedMessage]:
    """Yield each selected message with the judge's own answers."""
    keys, marks = _keys(rubric.traits), {name: scale_mark(trait) for name, trait in rubric.traits.items()}
    fingerprints = list(map(FINGERPRINT.key, marks))
    for row in store.stream(
        "scores/judges_own", within, keys=keys, fingerprints=fingerprints, correction=f"{CORRECTED}."
    ):
        stored, scores = NodeScores(dict(zip(keys, row["values"], strict=True))), {}
        for name, mark in marks.items():
            score, fingerprint = judges_own(stored, History(row["promotions"] or ()), name)
            if score is not None and fingerprint.scale_mark == mark:
                scores[name] = score
        yield JudgedMessage(id=row["id"], agent=row["agent"], conversation=row["conversation"], scores=scores)


def judges_own(scores: NodeScores, history: History, trait: str) -> tuple[Value | None, Fingerprint]:
    """Return a trait's score and fingerprint, or those that a correction replaced."""
    if not scores.fingerprint(trait).is_correction:
        return scores.score(trait), scores.fingerprint(trait)
    earlier = history.judges_own(trait)
    return (earlier.score, earlier.fingerprint) if earlier else (None, MISSING)


def _keys(traits: Iterable[str]) -> list[str]:
    return [family.key(trait) for trait in traits for family in (SCORE, FINGERPRINT)]


@dataclass(frozen=True)
class TraitMean:
    """A trait's mean, and the number of scores behind it."""

    n: int
    mean: float


def trait_means(store: Store, within: Narrowing, rubric: Rubric) -> dict[str, TraitMean]:
    """Return the mean of each trait that has scores on today's scale."""
    marks = [{"name": name, "mark": scale_mark(trait)} for name, trait in rubric.numeric_traits.items()]
    return {row["trait"]: TraitMean(row["n"], row["mean"]) for row in store.read("scores/means", within, traits=marks)}


def judged_by_command(store: Store, within: Narrowing, command: str) -> Iterator[str]:
    """Yield the ids of the selected messages on which a run of this command made a judgment."""
    return (row["id"] for row in store.stream("scores/judged_by_command", within, command=command))


@dataclass(frozen=True, kw_only=True, slots=True)
class CallResult:
    """How one call to a judge went."""

    outcome: JudgmentOutcome
    cause: str | None = None
    dropped_quotes: int | None = None


@dataclass(frozen=True, kw_only=True, slots=True)
class AuditedMessage:
    """All that the audit needs of one message."""

    length: int
    scores: NodeScores
    detections: Sequence[tuple[str, str]]
    """Pairs of a trait and one of its indicators."""
    purpose: str | None = None
    persona: str | None = None
    calls: Sequence[CallResult]


def read_for_audit(store: Store, ids: Iterable[str], rubric: Rubric, judge: str) -> Iterator[AuditedMessage]:
    """Yield these messages, each with the calls that this kind of judge made on it under the rubric."""
    traits, keys = list(rubric.traits), _keys(rubric.traits)
    for page in in_pages(ids):
        for row in store.read(
            "scores/audit_sample", ids=page, traits=traits, keys=keys, rubric=rubric.name, judge=judge
        ):
            yield AuditedMessage(
                length=row["length"],
                scores=NodeScores(dict(zip(keys, row["values"], strict=True))),
                detections=[(sys.intern(trait), sys.intern(indicator)) for trait, indicator in row["detections"]],
                calls=[CallResult(**each) for each in row["calls"]],
                **(row["intent"] or {}),
            )
