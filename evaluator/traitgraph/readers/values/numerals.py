"""Numbers and truth values in cells that hold only text."""

import re
from collections.abc import Collection
from dataclasses import replace
from math import isfinite
from numbers import Number

from traitgraph.message import MetaValue
from traitgraph.readers.values.reading import BadRecord, quoted
from traitgraph.readers.values.storable import as_written, is_absent, is_blank
from traitgraph.rubric.scales import Scale, Value

_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,14})\.[0-9]{1,20}|-?[0-9](?:\.[0-9]{1,20})?[eE][-+][0-9]{1,3}")
_COMMA_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,14}),[0-9]{1,20}")
_MAYBE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
# With both a thousands separator and a decimal mark, a number reads the same way in every country.
_GROUPED = re.compile(r"(-?[1-9][0-9]{0,2}([,.' \xa0\u202f])[0-9]{3}(?:\2[0-9]{3}){0,3})(?!\2)[.,]([0-9]{1,20})")
# A plain space also groups the digits of telephone numbers.
_SPACED = re.compile(r"-?[1-9][0-9]{0,2}(?:[\xa0\u202f][0-9]{3}){1,4}")
_FIGURE = re.compile(r"\W*[0-9][0-9\W]*")
_SCORE = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?")
_TYPOGRAPHIC = str.maketrans("−－．，０１２３４５６７８９", "--.,0123456789")
_NOT_A_QUANTITY = re.compile(r"(^|_)(id|zip|postcode|phone|version)$")
TRUTH = {"true": True, "false": False}


class OffScale(BadRecord):
    """An error for a cell that holds no answer on its trait's scale."""

    def __init__(self, cell: object, scale: Scale) -> None:
        self.wanted = {"scale": "a score from ", "pass_fail": "", "choice": "one of "}[scale.type] + str(scale)
        super().__init__(f"{quoted(cell)} is not {self.wanted}")


def has_decimal_commas(cells: Collection[str]) -> bool:
    """Return whether the cells write numbers with a decimal comma.

    They do if some can only be numbers with a decimal comma, and none only a number with a decimal point.
    """
    telling = [cell.strip() for cell in cells if len(cell) <= 40 and not _MAYBE_THOUSANDS.fullmatch(cell.strip())]
    return any(map(_COMMA_DECIMAL.fullmatch, telling)) and not any(map(_DECIMAL.fullmatch, telling))


def typed(cell: str, *, decimal_comma: bool) -> MetaValue:
    """Return the number or truth value that the cell plainly is, else its text.

    `007`, `1,234` and `12e4` stay as written.
    """
    if len(cell) > 40:
        return cell
    plain = cell.translate(_TYPOGRAPHIC)
    if _WHOLE.fullmatch(plain) or _SPACED.fullmatch(plain):
        return int("".join(plain.split()))
    if grouped := _GROUPED.fullmatch(plain):
        return float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3]}")
    if decimal_comma:
        if "." in plain:
            return cell
        plain = plain.replace(",", ".")
    if _DECIMAL.fullmatch(plain) and isfinite(float(plain)):
        return float(plain)
    return TRUTH.get(cell.lower(), cell)


def typed_meta(name: str, value: MetaValue, *, decimal_comma: bool) -> MetaValue:
    """Return a meta value as `typed` reads it, unless its name says that it is no quantity, as `version` does."""
    is_text = isinstance(value, str) and not _NOT_A_QUANTITY.search(name)
    return typed(str(value), decimal_comma=decimal_comma) if is_text else value


def is_figure(cell: str) -> bool:
    """Return whether a person would read the cell as a number: `1,200`, `(2.5)`, `$3`."""
    return len(cell) <= 40 and bool(_FIGURE.fullmatch(cell))


def score(value: object) -> float | None:
    """Return the number in a cell that must hold one, or `None`.

    Scores never reach thousands, so a comma is a decimal comma.
    """
    if isinstance(value, bool) or not isinstance(value, str | Number):
        return None
    text = as_written(value).strip().translate(_TYPOGRAPHIC)
    return float(text.replace(",", ".")) if len(text) < 100 and _SCORE.fullmatch(text) else None


def answer(cell: object, scale: Scale, *, between_steps: bool = False) -> Value | None:
    """Return the answer that a cell gives on a scale, or `None` for a blank cell. Raises `BadRecord` for any other.

    A declared choice beats the words that mean a blank. `between_steps` lets a graded score fall between the scale's
    steps, as the mean of several raters does.
    """
    # A spreadsheet turns a choice called 2 into a number.
    word = as_written(cell) if scale.choices and isinstance(cell, Number) and not is_blank(cell) else cell
    if (named := scale.value_named(word)) is not None:
        return named
    if is_absent(cell):
        return None
    number = score(cell)
    if not (replace(scale, step=None) if between_steps and scale.type == "scale" else scale).holds(number):
        raise OffScale(cell, scale)
    return number
