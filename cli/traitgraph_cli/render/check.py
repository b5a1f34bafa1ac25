"""The conditions of `check`, one to a row, and what failed."""

from typing import TYPE_CHECKING

from traitgraph_cli import terminal
from traitgraph_cli.render import ci
from traitgraph_cli.render.words import count
from traitgraph_cli.terminal import Part, line, say, table

if TYPE_CHECKING:
    from traitgraph import Condition, GateResult

_TRAITS_SHOWN = 3
_HEADER = ("result", "condition", "value", "wanted", "messages")
_RESULTS = {"pass": ("ok", "green"), "fail": ("FAILED", "bold red"), "cannot_tell": ("CANNOT TELL", "bold yellow")}
_TITLES = {"pass": "passed", "fail": "failed", "cannot_tell": "cannot tell"}
_EMPTY = "no message is selected, and an empty selection does not pass."


def conditions(checked: "GateResult") -> None:
    if not checked.messages:
        return
    rows: list[list[Part]] = [[_RESULTS[each.result], *_cells(each, checked)] for each in checked.conditions]
    table(_HEADER, rows, left=(0, 1))
    for remark in _intervals(checked):
        say(remark)
    for caveat in checked.caveats:
        say((caveat, "yellow"))
    if checked.passed:
        line(("Passed", "bold green"), f": {count(len(rows), 'condition')} on {count(checked.messages, 'message')}.")


def failure(checked: "GateResult") -> None:
    """Say why the gate failed, on stderr, so that a CI log names the cause under `--json` too."""
    if not checked.messages:
        terminal.error(_EMPTY)
        return
    for each in checked.conditions:
        if not each.passed:
            say((f"{_TITLES[each.result].capitalize()}: ", _RESULTS[each.result][1]), _cause(each), hang=8, err=True)


def as_markdown(checked: "GateResult") -> str:
    title = f"## traitgraph check: {_TITLES[checked.result]}"
    if not checked.messages:
        return f"{title}\n\n{_EMPTY.capitalize()}"
    rows = ([_RESULTS[each.result][0], *_cells(each, checked)] for each in checked.conditions)
    causes = (f"{_TITLES[each.result].capitalize()}: {_cause(each)}" for each in checked.conditions if not each.passed)
    remarks = map(ci.escaped, (*causes, *_intervals(checked), *checked.caveats))
    return "\n\n".join([title, ci.markdown_table(_HEADER, rows), *remarks])


def as_junit(checked: "GateResult") -> str:
    cases = [
        ci.JUnitCase(
            name=f"{_subject(each)} {_limit(each)}",
            details="\n".join([f"{_value(each)}, on {count(each.n, 'message')}.", *checked.caveats]),
            failure=None if each.passed else "cannot tell: " * (each.result == "cannot_tell") + _cause(each),
        )
        for each in checked.conditions
    ]
    return ci.junit("traitgraph check", cases if checked.messages else [ci.JUnitCase(name="selection", failure=_EMPTY)])


def _cells(condition: "Condition", checked: "GateResult") -> list[str]:
    return [
        _subject(condition),
        _value(condition),
        _limit(condition),
        f"{condition.n:,} of {checked.messages + checked.gaps:,}",
    ]


def _intervals(checked: "GateResult") -> list[str]:
    return [
        f"The {_subject(each)} rests on {count(each.n, 'label')}: "
        f"{each.interval[0]:.3f} to {each.interval[1]:.3f} (95%)."
        for each in checked.conditions
        if each.interval
    ]


def _cause(condition: "Condition") -> str:
    if condition.doubt:
        return f"{_subject(condition)} is {_value(condition)}, but {condition.doubt}."
    if condition.why_not:
        return f"there is no {_subject(condition)}: {condition.why_not}. See `traitgraph sample`."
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
    corrected = "corrected " * condition.corrected
    match condition.kind:
        case "min_mean" | "max_mean":
            return f"{corrected}mean of {condition.name}"
        case "max_flagged" | "max_verdict" | "min_share" | "max_share":
            return f"{corrected}share {condition.name or 'flagged'}"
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
    while condition.result == "fail" and digits < 10 and round(value, digits) == round(limit, digits):
        digits += 1
    return f"{value:.{digits - 2}%}" if _is_share(condition) else f"{value:.{digits}f}"


def _bound(condition: "Condition") -> str:
    return f"{condition.limit * 100:g}%" if _is_share(condition) else f"{condition.limit:g}"


def _limit(condition: "Condition") -> str:
    return f"{'>=' if condition.kind.startswith('min') else '<='} {_bound(condition)}"
