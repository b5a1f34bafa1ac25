"""Numbers, money and lists as they read in a sentence or a table."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from traitgraph_cli.terminal import say


def count(number: int, noun: str) -> str:
    plural = noun + "es" if noun.endswith("ch") else noun[:-1] + "ies" if noun.endswith("ly") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


def span(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def estimated_cost(low: float | None, high: float | None, *, from_usage: bool) -> str:
    """Return what some calls are likely to cost, and what that rests on."""
    basis = "this store's recorded usage" if from_usage else "assumed token counts"
    return f"about {span(dollars(low), dollars(high))}, from {basis}"


def number(value: float | None, digits: int = 3, *, signed: bool = False) -> str:
    return "-" if value is None else f"{value:{'+' if signed else ''}z.{digits}f}"


def figure(value: float | None, type: str, *, signed: bool = False) -> str:
    """Return a trait's mean as a number, and a pass rate or a share as a percentage."""
    if value is None or type == "scale":
        return number(value, signed=signed)
    return f"{value:{'+' if signed else ''}z.1%}"


def between(interval: tuple[float, float] | None, type: str, *, signed: bool = False) -> str:
    """Return the two ends of an interval as figures, or nothing if there is none."""
    return " to ".join(figure(end, type, signed=signed) for end in interval or ())


def answer(value: float | str | None, type: str = "scale", digits: int = 3) -> str:
    """Return a score as people say it: a number, pass or fail, a choice, or not applicable."""
    if value is None or isinstance(value, str):
        return "not applicable" if value == "not_applicable" else value or "-"
    return ("pass" if value else "fail") if type == "pass_fail" and value in (0, 1) else f"{value:.{digits}g}"


def listed(names: Sequence[str], noun: str = "trait", most: int = 4) -> str:
    return ", ".join(names) if len(names) <= most else count(len(names), noun)


def excerpt(text: str, length: int) -> str:
    flat = " ".join(text[: length * 4].split())
    return flat if len(flat) <= length and len(text) <= length * 4 else flat[: length - 1].rstrip() + "…"


def moment(when: datetime) -> str:
    return when.astimezone().strftime("%Y-%m-%d %H:%M")


def as_flags(values: Mapping[str, object]) -> str:
    """Return settings as flags, to append to a command that the user is told to run next."""
    return "".join(
        f" --{name.replace('_', '-')}" + ("" if value is True else f" {shlex.quote(str(value))}")
        for name, value in values.items()
    )


def old_wording(rubric: str) -> str:
    """Return what to give `--against`: a copy of a built-in rubric started from that one's wording."""
    from traitgraph import BUILTIN_RUBRICS

    return rubric if rubric in BUILTIN_RUBRICS else "OLD_RUBRIC"


def short(id: str) -> str:
    return id[:10]


def lower_is_better(traits: Iterable[str]) -> None:
    """Say under a table which of its traits are faults, if any are."""
    if names := list(traits):
        say((f"Lower is better for {listed(names, most=8)}.", "dim"))
