"""The share of a text's words that carry content."""

import re
from collections import Counter
from functools import cache

from traitgraph.signals import wordlists
from traitgraph.signals.matching import UNSPACED

WORD = re.compile(r"\w++(?:['.-]\w++)*+")
"""`don't`, `built-in`, `3.11` and `setup.py` are one word each."""

_MIN_ENGLISH_SHARE = 0.12
"""Even terse English has more listed words than this. Other languages reach a few percent by coincidence."""


def density(folded: str) -> float | None:
    """Return content words over all words, or `None` when nothing shows the text to be English."""
    words = Counter(WORD.findall(folded))
    if not _is_english(words):
        return None
    return round(1 - _count(words, wordlists.words("function")) / words.total(), 3)


def _count(words: Counter[str], listed: frozenset[str]) -> int:
    return sum(map(words.__getitem__, listed.intersection(words)))


def _is_english(words: Counter[str]) -> bool:
    english = _count(words, _english_words())
    shared, foreign = _count(words, wordlists.words("shared")), _count(words, wordlists.words("foreign"))
    accented = 0
    if not "".join(words).isascii():
        accented = sum(n * (1 + len(UNSPACED.findall(word))) for word, n in words.items() if not word.isascii())
    # Weak signs count half: "in" is German too, and "café" is English too.
    return english - shared / 2 > foreign + accented / 2 and english >= _MIN_ENGLISH_SHARE * words.total()


@cache
def _english_words() -> frozenset[str]:
    return wordlists.words("function") | wordlists.words("english")
