"""Finds where a reply's social opening ends and its answer begins."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from traitgraph.signals import wordlists
from traitgraph.signals.matching import Match, canonical
from traitgraph.signals.voice import BLANK

_GAP = rf"(?:[^\w{BLANK}]|_)*+"
_PAUSE = r"[*_]*+(?:[.!?,:;…]++(?![a-z0-9])|[ \t]*+(?:[\r\n—–。，！\u2600-\u27bf\U0001f300-\U0001faff]|--?\s|\Z))"
_LEAD_IN = r"(?:(?:that's|that is|this is|those are|these are|what|such|an?|really|very|truly|and|now|first,?)\s+){0,4}"
# The answer can begin inside the opening sentence: "I'd be happy to help but the port is closed."
_REST_OF_CLAUSE = rf"[^\n]{{0,160}}?(?={_PAUSE}|\s(?:but|because)\s)"
_ANYTHING_LEFT = re.compile(rf"[\w{BLANK}]")


class Opening(NamedTuple):
    """The social opening of a reply, which runs from its start to the position `end`."""

    end: int
    interjections: list[Match]
    """Words such as "Sure!", which are filler here and nowhere else in a reply."""


class PreambleFinder:
    """Finds the interjections, pleasantries and announcements with which a reply opens."""

    def __init__(self, extra_phrases: Iterable[str]) -> None:
        # Nothing is known of a user's phrase, so it opens a reply only where it stands alone, as an interjection does.
        alone = _any_of([*wordlists.phrases("interjections"), *extra_phrases])
        openers = _any_of([*wordlists.phrases("pleasantries"), *wordlists.phrases("announcements")])
        self._step = re.compile(
            rf"{_GAP}(?:{_LEAD_IN}(?!let me know)(?:{openers})(?![^\W_]|['-]\w)(?:{_REST_OF_CLAUSE})?"
            rf"|(?P<alone>{alone})(?:(?={_PAUSE})|(?<=[!?.,:。，！])))"
        )

    def find(self, folded: str) -> Opening:
        """Return the opening of a text from `fold`. It ends at 0 if the answer begins at once."""
        end, steps, interjections = 0, 0, []
        while step := self._step.match(folded, end):
            end, steps = step.end(), steps + 1
            if step["alone"]:
                interjections.append(Match(*step.span("alone"), canonical(step["alone"])))
        if steps == len(interjections) == 1 and not _ANYTHING_LEFT.search(folded, end):
            # "Absolutely." with nothing after it is the answer.
            return Opening(0, [])
        return Opening(end, interjections)


def _any_of(phrases: Iterable[str]) -> str:
    longest_first = sorted(filter(None, map(canonical, phrases)), key=len, reverse=True)
    return "|".join(r"\s+".join(map(re.escape, phrase.split())) for phrase in longest_first)
