"""Browse: the whole store's conversations or messages, filtered and sorted as the address says."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from flask import Blueprint, render_template, request

from traitgraph import InputError, ListedConversation, Outline
from traitgraph_cli.review import visit

pages = Blueprint("browse", __name__)

_PAGE = 30
_AS_GIVEN = ("text", "agent", "case", "source", "tool", "mode", "verdict", "indicator", "column", "value")
_ANY_TRAIT = "*"
_MOST_SCORES, _MOST_COLUMNS, _LONGEST_CELL = 4, 2, 10


@pages.get("/conversations")
def conversations() -> tuple[str, int]:
    """List a page of conversations."""
    return _list("conversation")


@pages.get("/messages")
def messages() -> tuple[str, int]:
    """List a page of messages."""
    return _list("message")


def _list(unit: str) -> tuple[str, int]:
    """Return a page of a list. A mistake in the address is shown beside the controls that can mend it."""
    review, sort = visit.review(), request.args.get("sort") or None
    outline, page, total, mistake = review.outline(), visit.number("page"), 0, None
    # Each order has its own word, so that "oldest" cannot come to mean "best" when a trait is chosen.
    reverse = request.args.get("order") in ("best" if sort else "oldest", "reverse")
    found: Sequence[Any] = []
    try:
        if outline.messages:
            read = review.messages if unit == "message" else review.conversations
            total, found = read(sort=sort, reverse=reverse, start=(page - 1) * _PAGE, count=_PAGE, **_filters(outline))
    except InputError as error:
        mistake = str(error)
    shown = render_template(
        f"{unit}s.html",
        unit=unit,
        outline=outline,
        choices=review.filter_choices() if outline.messages else {},
        found=found,
        scores=_scores_to_show(outline, unit, sort, {name for each in found for name in each.scores}),
        columns=_columns_to_show(found) if unit == "conversation" else [],
        reverse=reverse,
        total=total,
        page=page,
        size=_PAGE,
        mistake=mistake,
    )
    return shown, 400 if mistake else 200


def _scores_to_show(outline: Outline, unit: str, sort: str | None, scored: set[str]) -> list[str]:
    """Return what is sorted by, and then the traits that have a score, or their dimensions if they are many."""
    traits = sorted((each for each in outline.traits.values() if each.name in scored), key=lambda it: it.unit != unit)
    names = [each.name for each in traits if unit in ("conversation", each.unit)]
    dimensions = [name for name in dict.fromkeys(each.dimension for each in traits) if name in scored]
    if len(names) > _MOST_SCORES and len(dimensions) > 1:
        names = [*(each.name for each in traits if each.unit == unit == "conversation"), *dimensions]
    return list(dict.fromkeys([*([sort] if sort else []), *names]))[:_MOST_SCORES]


def _columns_to_show(found: Sequence[ListedConversation]) -> list[str]:
    """Return the first meta columns whose values are short, such as a reward or a trial, and are not the case."""
    names = sorted({name for each in found for name in each.meta})
    values = {name: [str(each.meta.get(name, "")) for each in found] for name in names}
    cases = [each.case or "" for each in found]
    return [name for name in names if values[name] != cases and max(map(len, values[name])) <= _LONGEST_CELL][
        :_MOST_COLUMNS
    ]


def _filters(outline: Outline) -> dict[str, Any]:
    given = {name: value for name, value in request.args.items() if value.strip()}
    filters: dict[str, Any] = {name: given[name] for name in _AS_GIVEN if name in given}
    filters |= {name: _day(given[name]) for name in ("since", "until") if name in given}
    if flag := given.get("flag"):
        filters["flagged"] = list(outline.traits) if flag == _ANY_TRAIT else [flag]
    if answer := given.get("answer"):
        trait, _, value = answer.partition(":")
        filters["answer"] = trait, value
    return filters


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise InputError(f'"{text}" is not a date like 2026-03-01.') from None
