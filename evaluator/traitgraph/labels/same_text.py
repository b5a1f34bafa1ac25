"""Says whether a text in a label file is a stored message's, after all that a sheet or a redaction does to one."""

import re
import unicodedata
from decimal import Decimal

from traitgraph.redaction import MARK
from traitgraph.redactor import Redactor

START = 2000
"""How many of a text's characters `start_of` needs."""
_KEY = 200
_FULL_CELL = 32_767
"""Excel cuts a text at this many characters."""
_LEFT_OUT = re.compile(r"\[[\d,]+charactersleftout\]")
# White space, and the characters that a workbook cannot hold, as they are and as it writes them.
_BLANKS = re.compile(r"(?:[\s\x00-\x1f\ufeff\ufffd]|_x00[01][0-9A-Fa-f]_)+")
_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")


def start_of(text: str) -> str:
    """Return a key under which to look for a text. Texts that are the same have the same key, but for rare damage."""
    return _squeezed(text[:START])[:_KEY]


def is_same_text(cell: str, stored: str, redactor: Redactor) -> bool:
    """Say whether a cell shows this stored text."""
    shown, whole = _squeezed(cell), _squeezed(stored)
    return (
        shown == whole
        or _is_shortened(shown, whole, cut=len(cell) == _FULL_CELL)
        or _is_retyped(shown, whole)
        or (MARK in cell + stored and _is_redacted(redactor.text(cell), redactor.text(stored)))
    )


def is_within(stored: str, cell: str) -> bool:
    """Say whether a cell, such as a whole conversation's, holds this stored text."""
    return _squeezed(stored) in _squeezed(cell)


def _words(text: str) -> list[str]:
    # An apostrophe in front keeps a spreadsheet from running the text as a formula.
    return _BLANKS.sub(" ", unicodedata.normalize("NFC", text)).lstrip("' ").split()


def _squeezed(text: str) -> str:
    return "".join(_words(text))


def _is_shortened(shown: str, whole: str, *, cut: bool) -> bool:
    start, *rest = _LEFT_OUT.split(shown)
    return len(start) >= _KEY and whole.startswith(start) and (whole.endswith(rest[-1]) if rest else cut)


def _is_retyped(shown: str, whole: str) -> bool:
    """Say whether a spreadsheet saved the text as a number or a truth value, or in too narrow an encoding."""
    if _NUMBER.fullmatch(shown) and _NUMBER.fullmatch(whole):
        return Decimal(shown) == Decimal(whole)
    if whole.lower() in ("true", "false"):
        return shown.lower() == whole.lower()
    if "?" not in shown or not re.search("[A-Za-z]", shown):
        return False
    narrowed = whole.encode("cp1252", "replace").decode("cp1252")
    return narrowed != whole and re.sub(r"\?+", "?", narrowed) == re.sub(r"\?+", "?", shown)


def _is_redacted(cell: str, stored: str) -> bool:
    """Say whether two texts differ only in words that one of them has a stand-in for."""
    shown, whole = _words(cell), _words(stored)
    return len(shown) == len(whole) and all(
        one == other or (MARK in one) != (MARK in other) for one, other in zip(shown, whole, strict=True)
    )
