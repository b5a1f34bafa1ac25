"""Marks the words that a judge or a note quotes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup, escape


class Highlight(NamedTuple):
    """Some words of a turn to mark, and what to call them when they are pointed at."""

    quote: str
    title: str
    is_fault: bool = True


class Highlighter:
    """Marks quotes in one text, which it is given piece by piece and in order, without the Markdown between."""

    def __init__(self, text: str, highlights: Sequence[Highlight]) -> None:
        self._text, self._reached = text, 0
        self._spans = [(at, at + len(each.quote), each) for each in highlights if (at := text.find(each.quote)) >= 0]

    def html(self, piece: str) -> Markup:
        """Return the next piece of the text, escaped, with its share of the marks. Quotes may overlap."""
        if not self._spans or (start := self._text.find(piece, self._reached)) < 0:
            return escape(piece)
        self._reached = end = start + len(piece)
        cuts = sorted({start, end, *(edge for span in self._spans for edge in span[:2] if start < edge < end)})
        return Markup().join(self._stretch(left, right) for left, right in pairwise(cuts))

    def _stretch(self, left: int, right: int) -> Markup:
        words = self._text[left:right]
        if not (over := [each for start, end, each in self._spans if start <= left and right <= end]):
            return escape(words)
        tone = "fault" if any(each.is_fault for each in over) else "merit"
        return Markup('<mark class="%s" title="%s">%s</mark>') % (tone, ", ".join(each.title for each in over), words)
