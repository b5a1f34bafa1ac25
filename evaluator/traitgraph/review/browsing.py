"""Finds messages by what people know of them, and puts them in order."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import TypedDict

from traitgraph.errors import InputError, did_you_mean
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.runs.corrections import read_answer
from traitgraph.store.reading.listing import ListConditions, ListRow, read_page
from traitgraph.store.reading.measures import Measure, measures
from traitgraph.workspace.view import StoreView

_PHRASE = re.compile(r'"([^"]+)"|([^\s"]+)')


class MessageFilters(TypedDict, total=False):
    """The filters of `Review.messages`, which all have to hold. None of them is Cypher."""

    agent: str
    verdict: str
    flagged: Sequence[str]
    """Traits or dimensions, on any of which a message is flagged."""
    answer: tuple[str, float | str]
    """A trait, and a choice, pass or fail, a number or `not_applicable`."""
    indicator: str
    since: date
    until: date
    """Days in UTC, both included."""
    column: str
    value: str
    """The value that the meta column must have. Without one, any value will do."""
    text: str
    """Words in any order, a "phrase in quotes", or an id."""


@dataclass(frozen=True, kw_only=True)
class ListedMessage:
    """A message in a list, with the starts of its texts."""

    id: str
    agent: str | None
    created_at: datetime | None
    prompt: str | None
    content: str
    scores: Mapping[str, float | str]
    """By trait and dimension. Those on another scale than today's are left out."""
    flags: Sequence[str]
    verdict: str | None
    screen: bool
    """Whether any score is the offline screen's."""
    corrected: bool


def list_messages(
    view: StoreView, filters: MessageFilters, sort: str | None, *, reverse: bool, start: int, count: int
) -> tuple[int, list[ListedMessage]]:
    """Return how many messages pass the filters, and `count` of them from `start` on."""
    if not (0 <= start < 2**31 and 0 <= count < 2**31):
        raise InputError(f"there is no such page: {count:,} messages from number {start:,} on.")
    rubric = view.rubric
    conditions, by = _conditions(view, filters), _sorted_by(rubric, sort) if sort else None
    total, rows = read_page(view.store, rubric, conditions, by, reverse=reverse, start=start, count=count)
    return total, [_listed(rubric, row) for row in rows]


def _sorted_by(rubric: Rubric, name: str) -> Measure | Trait:
    first, *_ = rubric.select([name])
    return next((each for each in measures(rubric) if each.name == name), first)


def _conditions(view: StoreView, filters: MessageFilters) -> ListConditions:
    rubric = view.rubric
    if unknown := [name for name in filters if name not in MessageFilters.__annotations__]:
        raise InputError(
            f'there is no filter "{unknown[0]}".{did_you_mean(unknown[0], MessageFilters.__annotations__)}'
        )
    if "value" in filters and "column" not in filters:
        raise InputError(f'the value "{filters["value"]}" needs a column to look in.')
    answer, search = None, filters.get("text", "").strip()
    if "answer" in filters:
        name, given = filters["answer"]
        score = read_answer(rubric, name, given)
        answer = rubric.traits[name], score
    flagged = rubric.select(filters["flagged"]) if "flagged" in filters else None
    return ListConditions(
        agent=filters.get("agent"),
        since=datetime.combine(filters["since"], time.min, UTC) if "since" in filters else None,
        until=datetime.combine(filters["until"], time.max, UTC) if "until" in filters else None,
        verdict=filters.get("verdict"),
        flagged=None if flagged is None else [trait for trait in flagged if trait.scale.is_numeric],
        stored_flags_hold=bool(flagged) and view.catalog.follows(rubric),
        answer=answer,
        indicator=_indicator(rubric, filters["indicator"]) if "indicator" in filters else None,
        column=filters.get("column"),
        value=filters.get("value"),
        phrases=[quoted or word for quoted, word in _PHRASE.findall(search)],
        search=search,
    )


def _indicator(rubric: Rubric, id: str) -> tuple[str, str]:
    if id.lower() not in rubric.indicators_by_id:
        raise InputError(
            f'the rubric {rubric.name} has no indicator "{id}".{did_you_mean(id, rubric.indicators_by_id)}'
        )
    return rubric.indicators_by_id[id.lower()]


def _listed(rubric: Rubric, row: ListRow) -> ListedMessage:
    fingerprints = {name: row.scores.fingerprint(name) for name in rubric.traits}
    scores = {
        name: score
        for name, trait in rubric.traits.items()
        if fingerprints[name].is_on_scale_of(trait) and (score := row.scores.score(name)) is not None
    }
    dimensions = {each.name: row.dimensions[each.name] for each in rubric.dimensions if each.name in row.dimensions}
    return ListedMessage(
        id=row.id,
        agent=row.agent,
        created_at=row.created_at,
        prompt=row.prompt,
        content=row.content,
        scores={**dimensions, **scores},
        flags=flags_among(rubric, scores),
        verdict=row.verdict,
        screen=any(each.is_screen for each in fingerprints.values()),
        corrected=any(each.is_correction for each in fingerprints.values()),
    )


def flags_among(rubric: Rubric, scores: Mapping[str, float | str]) -> list[str]:
    """Return the traits that are flagged, of some scores that are on today's scales."""
    return [name for name, score in scores.items() if rubric.traits[name].is_as_bad_as(score, rubric.flag_at)]
