"""Finds what a wording has taken from the messages that it was written from.

That is five words in a row or three in quotation marks, a name, an address, or a number of four digits. Names are told
by their capitals, so German nouns count as names, and names in scripts without capitals are missed.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

import regex

from traitgraph.signals.wordlists import words

RUN_OF_WORDS = 5
QUOTED_WORDS = 3
_CONTENT_WORDS = 2
# In a script with no spaces, two characters count as a word.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}]"
_CHARACTER = regex.compile(_UNSPACED)
_WORD = regex.compile(rf"{_UNSPACED}|(?:(?!{_UNSPACED})\w)+")
_QUOTED = regex.compile(r"""["“„«「]([^"“”«»「」]+)["”“»」]|(?<!\w)['‘](.+?)['’](?!\w)""")
_CAPITALISED = regex.compile(r"\b\p{Lu}\p{L}{2,}\b")
_IN_MID_SENTENCE = regex.compile(r"(?<=[\p{Ll}\d,;] )\p{Lu}\p{L}{2,}\b")
_LOWER_CASE = regex.compile(r"\b\p{Ll}{3,}\b")
# An address, or anything with a run of four digits: an order, a year, a telephone number.
_IDENTIFIER = regex.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+|https?://[\w./-]*\w|\b\w*\d{4}\w*")


class CopyFinder:
    """Knows some messages' texts, and the rubric's own, which a wording may always repeat."""

    def __init__(self, texts: Iterable[str], own_words: Iterable[str]) -> None:
        distinct, own = list(dict.fromkeys(texts)), list(own_words)
        self._texts, self._own = _searchable(distinct), _searchable(own)
        whole = unicodedata.normalize("NFKC", "\n".join(distinct))
        ordinary = {*_LOWER_CASE.findall(whole), *self._own.split(), *words("function")}
        self._capitalised = {each for each in _CAPITALISED.findall(whole) if each.lower() not in ordinary}
        self._names = self._capitalised & set(_IN_MID_SENTENCE.findall(whole))
        self._identifiers = {each for each in _IDENTIFIER.findall(whole) if _spaced(_words(each)) not in self._own}

    def phrase_in(self, text: str) -> str | None:
        """Return a run of words, or a shorter quotation, that the text shares with a message."""
        quotations = (_words(one or other) for one, other in _QUOTED.findall(text))
        phrases = [*_runs(_words(text)), *(each for each in quotations if _size(each) >= QUOTED_WORDS)]
        copied = (each for each in map(_spaced, phrases) if each in self._texts and each not in self._own)
        return next((each.strip() for each in copied), None)

    def name_in(self, text: str) -> str | None:
        """Return a name, an address or a long number that the text shares with a message.

        A name is a word that no message has in lower case, and that has its capital in mid-sentence here or there.
        """
        text = unicodedata.normalize("NFKC", text)
        names = self._names | (self._capitalised & set(_IN_MID_SENTENCE.findall(text)))
        found: list[str] = [
            *(each for each in _CAPITALISED.findall(text) if each in names),
            *(each for each in _IDENTIFIER.findall(text) if each in self._identifiers),
        ]
        return found[0] if found else None


def _words(text: str) -> list[str]:
    found: list[str] = _WORD.findall(unicodedata.normalize("NFKC", text).lower())
    return found


def _spaced(phrase: Sequence[str]) -> str:
    return f" {' '.join(phrase)} "


def _searchable(texts: Iterable[str]) -> str:
    return "\n".join(_spaced(_words(text)) for text in texts)


def _size(phrase: Sequence[str]) -> float:
    return sum(0.5 if _CHARACTER.match(each) else 1 for each in phrase)


def _runs(text: Sequence[str]) -> Iterator[Sequence[str]]:
    """Yield each run of `RUN_OF_WORDS`, except those like "at the end of the", which any two texts may share."""
    for start in range(len(text)):
        longer = (text[start : start + length] for length in range(RUN_OF_WORDS, 2 * RUN_OF_WORDS + 1))
        run = next((each for each in longer if _size(each) >= RUN_OF_WORDS), ())
        if sum(each not in words("function") for each in run) >= _CONTENT_WORDS:
            yield run
