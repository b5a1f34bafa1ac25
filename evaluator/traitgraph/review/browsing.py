"""Finds messages and conversations by what people know of them, and puts them in order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from statistics import fmean
from typing import Any, TypedDict

from traitgraph.errors import InputError, did_you_mean
from traitgraph.review.agents import agents_meant_by
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.rubric.scales import NOT_APPLICABLE
from traitgraph.runs.corrections import read_answer
from traitgraph.store.properties import DIMENSION, NodeScores
from traitgraph.store.reading.listing import (
    ConversationRow,
    ListConditions,
    ListRow,
    read_page,
    read_page_of_conversations,
)
from traitgraph.store.reading.measures import Measure, measures
from traitgraph.store.reading.searching import phrases_in
from traitgraph.workspace.view import StoreView


class MessageFilters(TypedDict, total=False):
    """The filters of `Review.messages` and `Review.conversations`, which all have to hold. None of them is Cypher."""

    agent: str
    """A name, or a part of one, in any letter case."""
    case: str
    source: str
    tool: str
    mode: str
    """A tool that a message's conversation calls, and a failure mode that was noted in it."""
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


@dataclass(frozen=True, kw_only=True)
class ListedConversation:
    """A conversation in a list. A row of a table that names none is a conversation of one message."""

    id: str
    """That of its first message."""
    case: str | None
    agent: str | None
    created_at: datetime | None
    opening: str
    messages: int
    tools: Sequence[str]
    calls: int
    failures: int
    """Those of the `calls` that gave an error."""
    notes: int
    modes: Sequence[str]
    meta: Mapping[str, object]
    """That of its last message."""
    scores: Mapping[str, float | str]
    """By trait and dimension: the mean of its messages, or the choices that they got."""
    flags: Sequence[str]
    """The traits on which any of its messages is flagged."""
    screen: bool


def list_messages(
    view: StoreView, filters: MessageFilters, sort: str | None, *, reverse: bool, start: int, count: int
) -> tuple[int, list[ListedMessage]]:
    """Return how many messages pass the filters, and `count` of them from `start` on."""
    _check_page(start, count)
    rubric, conditions = view.rubric, _conditions(view, filters)
    by = _sorted_by(rubric, sort) if sort else None
    total, rows = read_page(view.store, rubric, conditions, by, reverse=reverse, start=start, count=count)
    return total, [_listed(rubric, row) for row in rows]


def list_conversations(
    view: StoreView, filters: MessageFilters, sort: str | None, *, reverse: bool, start: int, count: int
) -> tuple[int, list[ListedConversation]]:
    """Return how many conversations have a message that passes the filters, and `count` of them from `start` on."""
    _check_page(start, count)
    rubric, conditions = view.rubric, _conditions(view, filters)
    by = _sorted_by(rubric, sort) if sort else None
    total, rows = read_page_of_conversations(
        view.store, rubric, conditions, by, reverse=reverse, start=start, count=count
    )
    return total, [_listed_conversation(rubric, row) for row in rows]


def _check_page(start: int, count: int) -> None:
    if not (0 <= start < 2**31 and 0 <= count < 2**31):
        raise InputError(f"there is no such page: {count:,} rows from number {start:,} on.")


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
        agents=agents_meant_by(view.store, filters["agent"]) if "agent" in filters else None,
        case=filters["case"].strip() if "case" in filters else None,
        source=filters.get("source"),
        tool=filters.get("tool"),
        mode=filters.get("mode"),
        since=datetime.combine(filters["since"], time.min, UTC) if "since" in filters else None,
        until=datetime.combine(filters["until"], time.max, UTC) if "until" in filters else None,
        verdict=filters.get("verdict"),
        flagged=None if flagged is None else [trait for trait in flagged if trait.scale.is_numeric],
        stored_flags_hold=bool(flagged) and view.catalog.follows(rubric),
        answer=answer,
        indicator=_indicator(rubric, filters["indicator"]) if "indicator" in filters else None,
        column=filters.get("column"),
        value=filters.get("value"),
        phrases=phrases_in(search),
        search=search,
    )


def _indicator(rubric: Rubric, id: str) -> tuple[str, str]:
    if id.lower() not in rubric.indicators_by_id:
        raise InputError(
            f'the rubric {rubric.name} has no indicator "{id}".{did_you_mean(id, rubric.indicators_by_id)}'
        )
    return rubric.indicators_by_id[id.lower()]


def _listed(rubric: Rubric, row: ListRow) -> ListedMessage:
    fingerprints, scores = list(map(row.scores.fingerprint, rubric.traits)), scores_on_scale(rubric, row.scores)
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
        screen=any(each.is_screen for each in fingerprints),
        corrected=any(each.is_correction for each in fingerprints),
    )


def _listed_conversation(rubric: Rubric, row: ConversationRow) -> ListedConversation:
    nodes = list(map(NodeScores, row.scores))
    by_message = [scores_on_scale(rubric, node) for node in nodes]
    given: dict[str, list[Any]] = {}
    for name, score in (pair for each in (*map(DIMENSION.within, row.scores), *by_message) for pair in each.items()):
        given.setdefault(name, []).append(score)
    flagged = {name for scores in by_message for name in flags_among(rubric, scores)}
    return ListedConversation(
        id=row.id,
        case=row.case,
        agent=row.agent,
        created_at=row.created_at,
        opening=row.opening,
        messages=len(nodes),
        tools=[name for name, _, _ in row.tools],
        calls=sum(calls for _, calls, _ in row.tools),
        failures=sum(failures for _, _, failures in row.tools),
        notes=len(row.notes),
        modes=sorted({name for modes in row.notes for name in modes}),
        meta=row.meta,
        scores={name: _summed_up(scores) for name, scores in given.items()},
        flags=[name for name in rubric.traits if name in flagged],
        screen=any(node.fingerprint(name).is_screen for node in nodes for name in rubric.traits),
    )


def _summed_up(scores: Sequence[Any]) -> float | str:
    if not (applying := [each for each in scores if each != NOT_APPLICABLE]):
        return NOT_APPLICABLE
    return ", ".join(dict.fromkeys(applying)) if isinstance(applying[0], str) else fmean(applying)


def scores_on_scale(rubric: Rubric, node: NodeScores) -> dict[str, float | str]:
    """Return a message's scores on the rubric's traits, without those on another scale than today's."""
    return {
        name: score
        for name, trait in rubric.traits.items()
        if (score := node.score(name)) is not None and node.fingerprint(name).is_on_scale_of(trait)
    }


def flags_among(rubric: Rubric, scores: Mapping[str, float | str]) -> list[str]:
    """Return the traits that are flagged, of some scores that are on today's scales."""
    return [name for name, score in scores.items() if rubric.traits[name].is_as_bad_as(score, rubric.flag_at)]
