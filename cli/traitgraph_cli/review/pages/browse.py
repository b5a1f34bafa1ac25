"""Browse: the whole store, filtered and sorted as the address says."""

from datetime import date
from typing import Any

from flask import Blueprint, render_template, request

from traitgraph import InputError, ListedMessage, Outline
from traitgraph_cli.review import visit

pages = Blueprint("browse", __name__)

_PAGE = 25
_AS_GIVEN = ("text", "agent", "verdict", "indicator", "column", "value")
_ANY_TRAIT = "*"


@pages.get("/messages")
def messages() -> tuple[str, int]:
    """List a page of messages. A mistake in the address is shown beside the controls that can mend it."""
    review = visit.review()
    outline, page, total, mistake = review.outline(), visit.number("page"), 0, None
    found: list[ListedMessage] = []
    try:
        if outline.messages:
            total, found = review.messages(
                sort=request.args.get("sort") or None,
                reverse=request.args.get("order") == "reverse",
                start=(page - 1) * _PAGE,
                count=_PAGE,
                **_filters(outline),
            )
    except InputError as error:
        mistake = str(error)
    shown = render_template(
        "browse.html", outline=outline, found=found, total=total, page=page, size=_PAGE, mistake=mistake
    )
    return shown, 400 if mistake else 200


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
