"""Cut a message into stretches, each with the quotes that cover it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

from traitgraph.judges.protocol import Detection
from traitgraph.store.reading.summaries import Quote

Quoted = TypeVar("Quoted", Quote, Detection)


def stretches(text: str, quotes: Sequence[Quoted]) -> list[tuple[str, list[Quoted]]]:
    """Cut a text at the edges of its quotes, which may overlap. One that was cut from the text covers nothing."""
    spans: list[tuple[int, int, Quoted]] = [
        (at, at + len(each.quote), each) for each in quotes if (at := text.find(each.quote)) >= 0
    ]
    cuts = sorted({0, len(text), *(edge for start, end, _ in spans for edge in (start, end))})
    return [
        (text[left:right], [quote for start, end, quote in spans if start <= left and right <= end])
        for left, right in pairwise(cuts)
    ]
