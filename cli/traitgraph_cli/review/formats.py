"""How the templates write numbers, times and the library's sentences."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from markupsafe import Markup, escape

from traitgraph_cli.render import words


@dataclass(frozen=True)
class PlotRange:
    """The range of a plot. The report's `interval` macro draws on it."""

    low: float
    high: float

    def at(self, value: float) -> float:
        """Return a value's place, in percent of the width."""
        return round(min(100.0, max(0.0, 100 * (value - self.low) / (self.high - self.low or 1))), 2)


def counted(number: int, noun: str = "") -> str:
    """Return a number with its thousands marked, and its noun if it has one."""
    return words.count(number, noun) if noun else f"{number:,}"


def day(when: datetime) -> str:
    """Return a time's day in UTC, which is how the date filters take it."""
    when = when.astimezone(UTC)
    return f"{when.day} {when:%b %Y}"


def for_the_app(text: str) -> str:
    """Return one of the library's errors or warnings without its advice on flags and on what the app does itself.

    A command that only the terminal has, such as `rescore`, is still named.
    """
    for advice, instead in _IN_THE_APP.items():
        text = re.sub(advice, instead, text)
    first, *rest = re.split(r"(?<=\.) (?=[A-Z`-])", text)
    return " ".join([first, *(each for each in rest if not _TERMINAL_ADVICE.search(each))])


_IN_THE_APP = {
    r"with --pair-by .*": "under “Pair by”.",
    r"See --pair-by": "See “Pair by”",
    r" \(--[a-z]+ [^)]*\)|; see `traitgraph estimate[^`]*`|, with --traits if [^.]*|, or pass --judge [^.]*": "",
    r"[.:;,] (?:[Tt]o settle it, )?pass --trials .*": ". `traitgraph compare` can be told which of them count.",
}
_TERMINAL_ADVICE = re.compile(r"(?<![\w-])--[a-z]|`traitgraph (?:calibrate|estimate|query|sample|show|compare A)\b")


def sentence(text: str) -> Markup:
    """Return one of the library's errors or warnings as `for_the_app` words it, with what is in backticks as code."""
    start, _, rest = for_the_app(text).partition(" ")
    # A name from the rubric or a file keeps its spelling.
    parts = f"{start.capitalize() if start in _PLAIN_STARTS else start} {rest}".split("`")
    if len(parts) % 2 == 0:
        return escape("`".join(parts))
    return Markup().join(Markup("<code>%s</code>") % part if at % 2 else part for at, part in enumerate(parts))


_PLAIN_STARTS = ("a", "the", "no", "there", "cannot", "every", "too", "what", "give", "choose", "this", "an", "it")

FILTERS: dict[str, Callable[..., Any]] = {
    "answer": words.answer,
    "between": words.between,
    "counted": counted,
    "day": day,
    "excerpt": words.excerpt,
    "figure": words.figure,
    "listed": words.listed,
    "number": words.number,
    "sentence": sentence,
    "short": words.short,
}
