"""Lists messages a page at a time, under filters that hold no Cypher."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from traitgraph.rubric.model import Rubric, Trait
from traitgraph.rubric.scales import NOT_APPLICABLE, Value
from traitgraph.store.properties import DIMENSION, FINGERPRINT, FLAGS, META, SCORE, VERDICT, NodeScores
from traitgraph.store.reading.measures import Measure, of_trait
from traitgraph.store.selecting import all_of
from traitgraph_graph.store import CypherFilter, Store
from traitgraph_graph.values import plain

_EXCERPT = 600
# Binary fractions must not put a score of exactly the flag threshold above it.
_SLACK = 1e-10


@dataclass(frozen=True, kw_only=True)
class ListConditions:
    """What a listed message must meet. Each is a value, and travels to the server as a parameter."""

    agent: str | None = None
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
    measure, places, sign = None, None, -1
    if isinstance(by, Trait):
        measure, places, sign = of_trait(by), {choice: at for at, choice in enumerate(by.scale.choices)}, 1
    elif by:
        measure, sign = by, by.sign
    (row,) = store.read(
        "review/page",
        _cypher_filter(rubric, conditions),
        measure=measure and measure.as_parameter(),
        places=places,
        sign=-sign if reverse else sign,
        start=start,
        count=count,
        length=_EXCERPT,
    )
    return row["total"], [
        ListRow(
            **{key: node.get(key) for key in ("id", "agent", "created_at", "prompt", "content")},
            scores=NodeScores(node),
            dimensions=DIMENSION.within(node),
            verdict=node.get(VERDICT.key(rubric.name)),
        )
        for node in plain(row["page"])
    ]


def meta_columns(store: Store) -> list[str]:
    """Return the names of the meta columns that the store has held."""
    return [row["key"].removeprefix(META.prefix) for row in store.read("review/columns", prefix=META.prefix)]


def _cypher_filter(rubric: Rubric, wanted: ListConditions) -> CypherFilter:
    answer, indicator, value = wanted.answer, wanted.indicator, wanted.value
    return all_of(
        {
            "agent": wanted.agent,
            "since": wanted.since,
            "until": wanted.until,
            "verdict": wanted.verdict and {"key": VERDICT.key(rubric.name), "value": wanted.verdict},
            "flagged": None if wanted.flagged is None else _flags(rubric, wanted.flagged, wanted.stored_flags_hold),
            "answer": answer and _score_of(answer[0]) | {"value": answer[1], "absent": NOT_APPLICABLE},
            "indicator": indicator and {"trait": indicator[0], "id": indicator[1]},
            "column": wanted.column and {"key": META.key(wanted.column), "value": value and value.lower()},
            "words": {"phrases": [each.lower() for each in wanted.phrases], "whole": wanted.search}
            if wanted.phrases
            else None,
        }
    )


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
