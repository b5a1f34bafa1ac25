"""Reads the scores of many messages without their texts, for the gate, a trial and the audit."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from traitgraph.rubric.fingerprint import CORRECTED, MISSING, Fingerprint, scale_mark
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.rubric.scales import NOT_APPLICABLE, Value
from traitgraph.store.history import History
from traitgraph.store.judgments import JudgmentOutcome
from traitgraph.store.properties import FINGERPRINT, FLAGS, SCORE, VERDICT, NodeScores
from traitgraph.store.reading.cells import Cell, CellSorter
from traitgraph.store.reading.census import Census
from traitgraph.store.reading.measures import Measure, Weights, choice_parameters, of_trait, on_scale
from traitgraph.store.selecting import in_pages
from traitgraph_graph.store import CypherFilter, Store


def stream_scores(store: Store, within: CypherFilter, traits: Iterable[str]) -> Iterator[tuple[NodeScores, str | None]]:
    """Yield each selected message's scores on these traits, and its part of a sample."""
    keys = _keys(traits)
    for row in store.stream("scores/each", within, keys=keys):
        yield NodeScores(dict(zip(keys, row["values"], strict=True))), row["part"]


@dataclass(frozen=True, kw_only=True, slots=True)
class JudgedMessage:
    """A message's scores as the judge gave them, or as they were imported: without any correction."""

    id: str
    cell: Cell
    cluster: str
    """Its case, or else its conversation or its own id."""
    scores: Mapping[str, Value]
    """Only those that are on today's scale."""
    plain: bool
    """Whether `count_plain_answers` counts it."""
    part: str | None
    """Of the log, if that was sampled."""


@dataclass(frozen=True, kw_only=True, slots=True)
class AnswerCount:
    """How often the judge gave one cell's messages an answer on a trait. Grades are taken together, as their mean."""

    cell: Cell
    trait: str
    answer: Value | None
    """`None` counts the messages that have none."""
    messages: int
    part: str | None
    """Of the log, if that was sampled."""


def count_plain_answers(
    store: Store, within: CypherFilter, traits: Sequence[Trait], census: Census, cells: CellSorter
) -> Iterator[AnswerCount]:
    """Count the answers on the plain messages: those with no correction, and no score on another scale."""
    described = [of_trait(each).as_parameter() | {"graded": each.scale.type == "scale"} for each in traits]
    plain = on_scale(traits, census, uncorrected=True)
    for row in store.stream("scores/answers_by_cell", within, plain=plain, traits=described, **cells.parameters):
        answer, total = row.pop("answer"), row.pop("total")
        answer = total / row["messages"] if answer is True else NOT_APPLICABLE if answer is False else answer
        cell = cells.of(row.pop("agent"), row.pop("cell"))
        yield AnswerCount(**row, cell=cell, answer=answer)


def stream_judges_own(
    store: Store,
    within: CypherFilter,
    traits: Sequence[Trait],
    census: Census,
    cells: CellSorter,
    ids: Iterable[str],
    *,
    others: bool,
) -> Iterator[JudgedMessage]:
    """Yield the judge's own answers on the selected messages with these ids and, with `others`, on all not plain."""
    marks = {trait.name: scale_mark(trait) for trait in traits}
    keys = _keys(marks)
    for row in store.stream(
        "scores/judges_own",
        within,
        plain=on_scale(traits, census, uncorrected=True),
        ids=list(ids),
        others=others,
        keys=keys,
        fingerprints=list(map(FINGERPRINT.key, marks)),
        correction=f"{CORRECTED}.",
        **cells.parameters,
    ):
        stored, scores = NodeScores(dict(zip(keys, row.pop("values"), strict=True))), {}
        history = History(row.pop("promotions") or ())
        for name, mark in marks.items():
            score, fingerprint = judges_own(stored, history, name)
            if score is not None and fingerprint.scale_mark == mark:
                scores[name] = score
        cell = cells.of(row.pop("agent"), row.pop("cell"))
        yield JudgedMessage(**row, cell=cell, scores=scores)


def clusters_of(store: Store, ids: Iterable[str]) -> dict[str, str]:
    """Return the case, or else the conversation, of each of these messages that does not stand alone."""
    return dict(store.read("scores/clusters", ids=list(ids))[0]["clusters"])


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


def trait_means(store: Store, within: CypherFilter, rubric: Rubric, weights: Weights) -> dict[str, TraitMean]:
    """Return the mean of each trait that has scores on today's scale."""
    return means_of(store, within, list(map(of_trait, rubric.numeric_traits.values())), weights)


def means_of(
    store: Store,
    within: CypherFilter,
    measures: Sequence[Measure],
    weights: Weights,
    known_on_scale: Sequence[str] = (),
) -> dict[str, TraitMean]:
    """Return, by name, the mean of each of these traits and dimensions that has values on today's scale."""
    by_key = {each.keys[0]: each.as_parameter() for each in measures}
    rows = store.read(
        "scores/means", within, keys=list(by_key), by_key=by_key, on_scale=list(known_on_scale), weights=weights
    )
    return {str(by_key[row["key"]]["name"]): TraitMean(row["n"], row["mean"]) for row in rows}


class ChoiceCount(NamedTuple):
    """How often a choice was made, and its share, in which each judged message counts for all that it stands for."""

    n: int
    share: float


def count_shares(
    store: Store, within: CypherFilter, traits: Iterable[Trait], weights: Weights
) -> dict[str, dict[str, ChoiceCount]]:
    """Return, for each trait with choices that has scores, how often each was made, the commonest first."""
    found: dict[str, dict[str, ChoiceCount]] = defaultdict(dict)
    for row in store.read("library/shares", within, choices=choice_parameters(traits), t95=[], weights=weights):
        found[row["trait"]][row["choice"]] = ChoiceCount(row["n"], row["share"])
    return dict(found)


def count_flags_and_verdicts(
    store: Store, within: CypherFilter, rubric: Rubric
) -> Iterator[tuple[list[str] | None, str | None, int, str | None]]:
    """Yield each stored combination of a rubric's flags and verdict, with its messages' number and part."""
    keys = {"flags": FLAGS.key(rubric.name), "verdict": VERDICT.key(rubric.name)}
    for row in store.stream("scores/flags_and_verdicts", within, **keys):
        yield row["flags"], row["verdict"], row["messages"], row["part"]


def judged_by_command(store: Store, within: CypherFilter, command: str) -> Iterator[str]:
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
