"""Finds many phrases in one pass, on word boundaries, whatever the case, apostrophes or line wrapping."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

_APOSTROPHES = "’‘ʼ"
_SPACES = "\n\r\t\u00a0\u202f"
_SPACE_RUN = re.compile("  +")
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
"""Scripts that put no space between words: Thai, Lao, Burmese, Khmer, Japanese and Chinese."""


class Match(NamedTuple):
    """One occurrence of a phrase, with its span in the text."""

    start: int
    end: int
    phrase: str
    """As `canonical` spells it."""


def fold(text: str) -> str:
    """Return the text in lower case with straight apostrophes. Every character keeps its position."""
    if not text.isascii():
        # İ is the one letter whose lower case is two characters long.
        text = text.replace("İ", "i")
        for apostrophe in _APOSTROPHES:
            text = text.replace(apostrophe, "'")
    return text.lower()


def canonical(phrase: str) -> str:
    """Return the spelling by which phrases are compared: folded, in NFC, and with single spaces."""
    return " ".join(fold(unicodedata.normalize("NFC", phrase)).split())


class PhraseMatcher:
    """Finds a fixed set of phrases in a text, as whole words."""

    def __init__(self, phrases: Iterable[str]) -> None:
        spellings = {
            unicodedata.normalize(form, phrase): phrase
            for phrase in map(canonical, phrases)
            for form in ("NFC", "NFD")
            if phrase
        }
        self._phrases = list(spellings.values())
        self._automaton = AhoCorasick(spellings)

    def find(self, folded: str) -> list[Match]:
        """Return every occurrence in a text from `fold`, overlapping ones too, from the left and longest first."""
        flat = folded
        for space in _SPACES:
            flat = flat.replace(space, " ")
        squeezed = _SPACE_RUN.sub(" ", flat)
        found = [
            (start, end, index)
            for index, start, end in self._occurrences(squeezed)
            if _is_boundary(squeezed, start) and _is_boundary(squeezed, end) and not squeezed.startswith("'t", end)
        ]
        if not found:
            return []
        restore = _positions_before_squeezing(flat)
        matches = [Match(restore(start), restore(end - 1) + 1, self._phrases[index]) for start, end, index in found]
        matches.sort(key=lambda match: (match.start, -match.end))
        return [match for match in matches if not _spans_paragraphs(folded[match.start : match.end])]

    def _occurrences(self, text: str) -> list[tuple[int, int, int]]:
        # Without `overlapping`, a match inside a longer word would hide a true one that starts within it.
        try:
            return self._automaton.find_matches_as_indexes(text, overlapping=True)
        except UnicodeEncodeError:
            # The matcher works on UTF-8, which cannot hold a lone surrogate.
            return self._occurrences(text.encode(errors="replace").decode())


def _is_boundary(text: str, position: int) -> bool:
    return position in (0, len(text)) or not (_joins(text[position - 1]) and _joins(text[position]))


def _joins(character: str) -> bool:
    if character.isascii():
        return character.isalnum()
    if character.isalnum():
        return not UNSPACED.match(character)
    return unicodedata.combining(character) != 0


def _spans_paragraphs(text: str) -> bool:
    return "\n" in text and any(not line.strip() for line in text.split("\n"))


def _positions_before_squeezing(flat: str) -> Callable[[int], int]:
    starts, shifts = [0], [0]
    for run in _SPACE_RUN.finditer(flat):
        shifts.append(shifts[-1] + len(run[0]) - 1)
        starts.append(run.end() - shifts[-1])
    return lambda position: position + shifts[bisect_right(starts, position) - 1]
