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
    """Content words over all words, or `None` when nothing shows the text to be English."""
    words = WORD.findall(folded)
    if not _is_english(words):
        return None
    function_words = sum(map(wordlists.words("function").__contains__, words))
    return round(1 - function_words / len(words), 3)


def _is_english(words: list[str]) -> bool:
    english = sum(map(_english_words().__contains__, words))
    shared = sum(map(wordlists.words("shared").__contains__, words))
    foreign = sum(map(wordlists.words("foreign").__contains__, words))
    if not (letters := "".join(words)).isascii():
        foreign += sum(not word.isascii() for word in words) + len(UNSPACED.findall(letters)) // 2
    return english - shared / 2 > foreign and english >= _MIN_ENGLISH_SHARE * len(words)


@cache
def _english_words() -> frozenset[str]:
    return wordlists.words("function") | wordlists.words("english")
