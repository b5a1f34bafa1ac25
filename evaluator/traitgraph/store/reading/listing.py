"""Lists messages, or conversations, a page at a time, under filters that hold no Cypher."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from traitgraph.rubric.model import Rubric, Trait
from traitgraph.rubric.scales import NOT_APPLICABLE, Value
from traitgraph.store.properties import DIMENSION, FINGERPRINT, FLAGS, META, SCORE, VERDICT, NodeScores
from traitgraph.store.reading.measures import Measure, of_trait
from traitgraph.store.reading.searching import ways_to_find
from traitgraph.store.selecting import all_of
from traitgraph_graph.store import CypherFilter, Store
from traitgraph_graph.values import plain

_EXCERPT = 600
_MOST_CHOICES = 2000
# With more digits, two ids could be one float.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?")
# Binary fractions must not put a score of exactly the flag threshold above it.
_SLACK = 1e-10


@dataclass(frozen=True, kw_only=True)
class ListConditions:
    """What a listed message must meet. Each is a value, and travels to the server as a parameter."""

    agents: Sequence[str] | None = None
    case: str | None = None
    source: str | None = None
    tool: str | None = None
    mode: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    verdict: str | None = None
    flagged: Sequence[Trait] | None = None
    """Select the messages that are flagged on any of these traits."""
    stored_flags_hold: bool = False
    """Whether the messages' stored flags follow the rubric as it is today."""
    answer: tuple[Trait, Value] | None = None
    indicator: tuple[str, str] | None = None
    """A trait and one of its indicators."""
    column: str | None = None
    value: str | None = None
    """The value that the meta column must have."""
    phrases: Sequence[str] = ()
    search: str = ""
    """The phrases as they were typed, which may be an id."""


@dataclass(frozen=True, kw_only=True)
class ListRow:
    """A message with the starts of its texts."""

    id: str
    agent: str | None
    created_at: datetime | None
    prompt: str | None
    content: str
    scores: NodeScores
    dimensions: Mapping[str, float]
    verdict: str | None


@dataclass(frozen=True, kw_only=True)
class ConversationRow:
    """A conversation with the start of its opening."""

    id: str
    """That of its first message."""
    case: str | None
    agent: str | None
    created_at: datetime | None
    opening: str
    tools: Sequence[tuple[str, int, int]]
    """Each tool's name, calls and failures."""
    notes: Sequence[Sequence[str]]
    """The failure modes of each note."""
    scores: Sequence[Mapping[str, Any]]
    """For each message, the properties that hold its scores."""
    meta: Mapping[str, object]


def read_page(
    store: Store,
    rubric: Rubric,
    conditions: ListConditions,
    by: Measure | Trait | None,
    *,
    reverse: bool,
    start: int,
    count: int,
) -> tuple[int, list[ListRow]]:
    """Return how many messages meet the conditions, and some of them.

    A measure puts the worst first, a trait with choices goes by their order, and neither puts the newest first.
    """
    within, order = _cypher_filter(rubric, conditions), _order(by, reverse=reverse)
    (row,) = store.read("review/page", within, start=start, count=count, length=_EXCERPT, **order)
    return row["total"], [
        ListRow(
            **{key: node.get(key) for key in ("id", "agent", "created_at", "prompt", "content")},
            scores=NodeScores(node),
            dimensions=DIMENSION.within(node),
            verdict=node.get(VERDICT.key(rubric.name)),
        )
        for node in plain(row["page"])
    ]


def read_page_of_conversations(
    store: Store,
    rubric: Rubric,
    conditions: ListConditions,
    by: Measure | Trait | None,
    *,
    reverse: bool,
    start: int,
    count: int,
) -> tuple[int, list[ConversationRow]]:
    """Return how many conversations have a message that meets the conditions, and some of them, as `read_page` does."""
    within, order, keys = _cypher_filter(rubric, conditions), _order(by, reverse=reverse), _score_keys(rubric)
    (row,) = store.read("review/conversations", within, start=start, count=count, length=_EXCERPT, keys=keys, **order)
    rows = []
    for each in plain(row["page"]):
        last = {key: value for key, value in each.pop("last").items() if value is not None}
        scores = [_present(keys, values) for values in each.pop("scores")]
        rows.append(ConversationRow(**each, scores=scores, meta=META.within(last)))
    return row["total"], rows


def read_scores(store: Store, rubric: Rubric, ids: Sequence[str]) -> dict[str, NodeScores]:
    """Return some messages' scores on the rubric's traits, by id."""
    keys = _score_keys(rubric)
    rows = store.read("review/scores", ids=ids, keys=keys)
    return {row["id"]: NodeScores(_present(keys, row["values"])) for row in rows}


def _score_keys(rubric: Rubric) -> list[str]:
    dimensions = [DIMENSION.key(each.name) for each in rubric.dimensions]
    return [*map(SCORE.key, rubric.traits), *map(FINGERPRINT.key, rubric.traits), *dimensions]


def _present(keys: Sequence[str], values: Sequence[object]) -> dict[str, Any]:
    return {key: value for key, value in zip(keys, values, strict=True) if value is not None}


def _order(by: Measure | Trait | None, *, reverse: bool) -> dict[str, object]:
    measure, places, sign = None, None, -1
    if isinstance(by, Trait):
        measure, places, sign = of_trait(by), {choice: at for at, choice in enumerate(by.scale.choices)}, 1
    elif by:
        measure, sign = by, by.sign
    return {"measure": measure and measure.as_parameter(), "places": places, "sign": -sign if reverse else sign}


def filter_choices(store: Store) -> dict[str, list[str]]:
    """Return the names that the filters `tool`, `source` and `mode` can take. This scans the store."""
    return dict(store.read("review/choices", most=_MOST_CHOICES)[0])


def meta_columns(store: Store) -> list[str]:
    """Return the names of the meta columns that the store has held."""
    return [row["key"].removeprefix(META.prefix) for row in store.read("review/columns", prefix=META.prefix)]


def _cypher_filter(rubric: Rubric, wanted: ListConditions) -> CypherFilter:
    answer, indicator = wanted.answer, wanted.indicator
    return all_of(
        {
            "agents": wanted.agents,
            "case": wanted.case,
            "sources": wanted.source and [wanted.source],
            "tool": wanted.tool,
            "mode": wanted.mode,
            "since": wanted.since,
            "until": wanted.until,
            "verdict": wanted.verdict and {"key": VERDICT.key(rubric.name), "value": wanted.verdict},
            "flagged": None if wanted.flagged is None else _flags(rubric, wanted.flagged, wanted.stored_flags_hold),
            "answer": answer and _score_of(answer[0]) | {"value": answer[1], "absent": NOT_APPLICABLE},
            "indicator": indicator and {"trait": indicator[0], "id": indicator[1]},
            "column": wanted.column and {"key": META.key(wanted.column), **_ways_to_write(wanted.value)},
            "words": {"phrases": list(map(ways_to_find, wanted.phrases)), "whole": wanted.search}
            if wanted.phrases
            else None,
        }
    )


def _ways_to_write(value: str | None) -> dict[str, object]:
    """Return a column's value as a number, if it is one, and as texts: one file has 1 where another has 1.0."""
    if value is None or not _NUMBER.fullmatch(value.strip()):
        return {"number": None, "spellings": value and [value.lower(), value.strip().lower()]}
    number = float(value)
    return {"number": number, "spellings": [value.strip(), str(number), str(number).removesuffix(".0")]}


def _score_of(trait: Trait) -> dict[str, object]:
    return {"key": SCORE.key(trait.name), "fp": FINGERPRINT.key(trait.name), "mark": of_trait(trait).mark}


def _flags(rubric: Rubric, traits: Sequence[Trait], stored_flags_hold: bool) -> dict[str, object]:
    return {
        "stored": FLAGS.key(rubric.name) if stored_flags_hold else "",
        "names": [trait.name for trait in traits],
        "traits": [_flag_limit(rubric, trait) for trait in traits],
    }


def _flag_limit(rubric: Rubric, trait: Trait) -> dict[str, object]:
    """Describe a trait by the score, times its sign, at or under which it is flagged."""
    measure = of_trait(trait)
    worst = min(measure.min * measure.sign, measure.max * measure.sign)
    limit = worst + (rubric.flag_at + _SLACK / 2) * (measure.max - measure.min)
    return _score_of(trait) | {"sign": measure.sign, "limit": limit}
