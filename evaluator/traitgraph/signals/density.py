"""The share of a text's words that carry content."""

import re
from functools import cache

from traitgraph.signals import wordlists
from traitgraph.signals.matching import UNSPACED

WORD = re.compile(r"\w++(?:['.-]\w++)*+")
"""`don't`, `built-in`, `3.11` and `setup.py` are one word each."""

_MIN_ENGLISH_SHARE = 0.12
"""Even terse English has more listed words than this. Other languages reach a few percent by coincidence."""


def density(folded: str) -> float | None:
    """Return content words over all words, or `None` when nothing shows the text to be English."""
    words = WORD.findall(folded)
    if not _is_english(words):
        return None
    function_words = sum(map(wordlists.words("function").__contains__, words))
    return round(1 - function_words / len(words), 3)


def _is_english(words: list[str]) -> bool:
    english = sum(map(_english_words().__contains__, words))
    shared = sum(map(wordlists.words("shared").__contains__, words))
    foreign = sum(map(wordlists.words("foreign").__contains__, words))
    accented = 0
    if not (letters := "".join(words)).isascii():
        accented = sum(not word.isascii() for word in words) + len(UNSPACED.findall(letters))
    # Weak signs count half: "in" is German too, and "café" is English too.
    return english - shared / 2 > foreign + accented / 2 and english >= _MIN_ENGLISH_SHARE * len(words)


@cache
def _english_words() -> frozenset[str]:
    return wordlists.words("function") | wordlists.words("english")
