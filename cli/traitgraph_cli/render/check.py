"""The conditions of `check`, one to a row, and what failed."""

from typing import TYPE_CHECKING

from traitgraph_cli import terminal
from traitgraph_cli.render.words import count
from traitgraph_cli.terminal import Part, line, say, table

if TYPE_CHECKING:
    from traitgraph import Checked, Condition

_TRAITS_SHOWN = 3


def conditions(checked: "Checked") -> None:
    if not checked.messages:
        return
    rows: list[list[Part]] = [
        [
            ("ok", "green") if each.passed else ("FAILED", "bold red"),
            _subject(each),
            _value(each),
            _limit(each),
            f"{each.n:,} of {checked.messages:,}",
        ]
        for each in checked.conditions
    ]
    table(("result", "condition", "value", "wanted", "messages"), rows, left=(0, 1))
    for caveat in checked.caveats:
        say((caveat, "yellow"))
    if checked.passed:
        line(("Passed", "bold green"), f": {count(len(rows), 'condition')} on {count(checked.messages, 'message')}.")


def failure(checked: "Checked") -> None:
    """On stderr, so that a CI log names the cause under `--json` too."""
    if not checked.messages:
        terminal.error("no message is selected, and an empty selection does not pass.")
        return
    for each in checked.conditions:
        if not each.passed:
            say(("Failed: ", "bold red"), _cause(each), hang=8, err=True)


def _cause(condition: "Condition") -> str:
    if condition.value is None:
        return f"{_subject(condition)}: no selected message has the scores that it needs."
    more = len(condition.traits) - _TRAITS_SHOWN
    traits = ", ".join(condition.traits[:_TRAITS_SHOWN]) + (f" and {more} more" if more > 0 else "")
    if condition.kind in ("stale", "missing"):
        messages = count(int(condition.value), "message")
        return f"scores of {traits} are {condition.kind} on {messages}. Run `traitgraph rescore` with this judge."
    side = "below" if condition.kind.startswith("min") else "above"
    cause = f"{_subject(condition)} is {_value(condition)}, {side} {_bound(condition)}"
    return f"{cause}; most often for {traits}." if traits else f"{cause}."


def _subject(condition: "Condition") -> str:
    match condition.kind:
        case "min_mean" | "max_mean":
            return f"mean of {condition.name}"
        case "max_flagged" | "max_verdict" | "min_share" | "max_share":
            return f"share {condition.name or 'flagged'}"
    return f"messages with a {condition.kind} score"


def _is_share(condition: "Condition") -> bool:
    return condition.kind in ("max_flagged", "max_verdict", "min_share", "max_share")


def _value(condition: "Condition") -> str:
    if condition.value is None:
        return "no score"
    if condition.kind in ("stale", "missing"):
        return f"{condition.value:,.0f}"
    # With as many digits as it takes for a near miss not to read as the limit itself.
    value, limit, digits = condition.value, condition.limit, 3
    while not condition.passed and digits < 10 and round(value, digits) == round(limit, digits):
        digits += 1
    return f"{value:.{digits - 2}%}" if _is_share(condition) else f"{value:.{digits}f}"


def _bound(condition: "Condition") -> str:
    return f"{condition.limit * 100:g}%" if _is_share(condition) else f"{condition.limit:g}"


def _limit(condition: "Condition") -> str:
    return f"{'>=' if condition.kind.startswith('min') else '<='} {_bound(condition)}"
