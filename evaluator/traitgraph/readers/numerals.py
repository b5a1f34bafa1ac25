"""Numbers and truth values in cells that hold only text."""

import re
import unicodedata
from math import isfinite
from numbers import Number

from traitgraph.message import MetaValue

_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,14})\.[0-9]{1,20}|-?[0-9](?:\.[0-9]{1,20})?[eE][-+][0-9]{1,3}")
_MAYBE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
_SCORE = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?")
TRUTH = {"true": True, "false": False}


def typed(cell: str, *, decimal_comma: bool) -> MetaValue:
    """The number or truth value that the cell plainly is, else its text: `007`, `1,234` and `12e4` stay as written."""
    if len(cell) > 40:
        return cell
    plain = cell.replace("−", "-")
    if _WHOLE.fullmatch(plain):
        return int(plain)
    if decimal_comma:
        if _MAYBE_THOUSANDS.fullmatch(plain):
            return cell
        plain = plain.replace(",", ".")
    if _DECIMAL.fullmatch(plain) and isfinite(float(plain)):
        return float(plain)
    return TRUTH.get(cell.lower(), cell)


def score(value: object) -> float | None:
    """The number in a cell that must hold one. Scores never reach thousands, so a comma is a decimal comma."""
    if isinstance(value, bool) or not isinstance(value, str | Number):
        return None
    text = unicodedata.normalize("NFKC", str(value)).strip().replace("−", "-")
    return float(text.replace(",", ".")) if len(text) < 100 and _SCORE.fullmatch(text) else None
