"""Finds the texts that a user has had redacted, from their hashes alone."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from traitgraph.hashing import digest
from traitgraph.redaction.replacing import without_secrets
from traitgraph.redaction.stand_ins import MARK

_STAND_IN = re.compile(rf"(\[{MARK}-\d+\])")
# Enough to rule out nearly every place in a text without hashing it, and too few to tell what the text was.
_CHECKSUMS = 4096


class HiddenText(NamedTuple):
    """One spelling of a text that was redacted by hand, as a store remembers it. Stores depend on both hashes."""

    number: int
    """Tells its stand-in from those of other texts, so that two redacted names do not become one."""
    length: int
    checksum: int
    hash: str


def spellings(text: str) -> set[str]:
    """Return a text as it is, and as JSON may write it."""
    return {text, *(json.dumps(text, ensure_ascii=ascii)[1:-1] for ascii in (True, False))}


def hidden(text: str, number: int) -> list[HiddenText]:
    """Return what to remember of a text: its spellings, and what is left of each once it has lost its secrets."""
    forms = spellings(text) | {clean for each in spellings(text) if (clean := without_secrets(each)) != MARK}
    return [
        HiddenText(number, len(each), sum(ord(char) ** 2 for char in each) % _CHECKSUMS, digest(["hidden", each], 32))
        for each in sorted(forms)
    ]


class HiddenTexts:
    """Finds and replaces some texts that are known only as `HiddenText`."""

    def __init__(self, texts: Iterable[HiddenText]) -> None:
        self._numbers: dict[str, int] = {}
        self._checksums: dict[int, set[int]] = {}
        for each in texts:
            self._numbers.setdefault(each.hash, each.number)
            self._checksums.setdefault(each.length, set()).add(each.checksum)

    def __bool__(self) -> bool:
        return bool(self._numbers)

    def found_in(self, text: str) -> dict[str, str]:
        """Return each of the texts that occurs in this one, with its stand-in."""
        return {
            candidate: f"[{MARK}-{number}]"
            for part in (_STAND_IN.split(text)[::2] if self else ())
            for candidate in self._candidates(part)
            if (number := self._numbers.get(digest(["hidden", candidate], 32)))
        }

    def removed_from(self, text: str) -> str:
        """Return the text with a stand-in for each that occurs in it. A stand-in is never replaced again."""
        if not (found := self.found_in(text)):
            return text
        longest_first: Sequence[str] = sorted(found, key=len, reverse=True)
        pattern = "|".join([_STAND_IN.pattern, *map(re.escape, longest_first)])
        return re.sub(pattern, lambda match: found.get(match[0], match[0]), text)

    def _candidates(self, text: str) -> Iterator[str]:
        # Here, so that a store with no such text does not wait for it.
        import numpy

        characters = numpy.frombuffer(f"\0{text}".encode("utf-32-le", "surrogatepass"), numpy.uint32)
        sums = numpy.cumsum(characters * characters, dtype=numpy.uint32)
        for length, checksums in self._checksums.items():
            of_each_place = (sums[length:] - sums[:-length]) % _CHECKSUMS
            for checksum in checksums:
                yield from {text[at : at + length] for at in numpy.flatnonzero(of_each_place == checksum)}
