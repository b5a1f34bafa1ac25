"""Turns values from files into values that Neo4j can hold."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import date, time
from functools import lru_cache
from math import isfinite
from numbers import Integral, Real

from traitgraph.hashing import digest
from traitgraph.message import MetaValue
from traitgraph.readers.values import limits
from traitgraph.readers.values.reading import BadRecord

# The other column prefixes are in `tables.layout`. Chats have meta too, and may not import tables.
META_PREFIX = "meta_"
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)


def well_formed(text: str) -> str:
    """Return the text with each lone surrogate replaced by U+FFFD."""
    if text.isascii():
        return text
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def is_blank(value: object) -> bool:
    """Return whether the value is an empty cell: `None`, white space, or a data frame's missing value."""
    if isinstance(value, str):
        return not value or value.isspace()
    # Data frames mark an empty cell with NaN, or with one of two objects of their own.
    return value is None or (isinstance(value, float) and value != value) or type(value).__name__ in _FRAME_BLANKS


_FRAME_BLANKS = ("NAType", "NaTType")
_NO_VALUE = ("na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n")


def is_absent(value: object) -> bool:
    """Return whether the value is blank, or what R, pandas, spreadsheets and databases write for no value.

    Only for scores and times. Anywhere else such a word may be meant: "None" can be a reply.
    """
    return is_blank(value) or (isinstance(value, str) and value.strip().lower() in _NO_VALUE)


def as_written(value: object) -> str:
    """Return any value as text: a reply of 35 is "35", and a nested value is JSON."""
    try:
        if isinstance(value, str):
            return well_formed(value)
        if isinstance(value, bytes):
            return value.decode(errors="replace")
        if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
            return str(int(value))
        if isinstance(value, (date, time)):
            return value.isoformat()
        if isinstance(value, (dict, list, tuple, bool, Mapping)):
            return well_formed(_ENCODER.encode(value))
        return well_formed(str(value))
    except (TypeError, ValueError, RecursionError) as error:
        raise BadRecord(f"a value cannot be written as text ({error})") from None


def whole(text: str) -> str:
    """Return the text, or raise `BadRecord` if it is over the limit: a message is refused, never cut."""
    if len(text) > limits.MESSAGE_CHARACTERS:
        raise BadRecord(f"a text of {len(text):,} characters is over the limit of {limits.MESSAGE_CHARACTERS:,}")
    return text


def trimmed(value: object) -> str | None:
    """Return the value as text without the space around it, or `None` if it is blank."""
    if value is None:
        return None
    if type(value) is str:
        return None if value.isspace() else whole(well_formed(value).strip(" \t\r\n\xa0")) or None
    if type(value) is int and abs(value) < 2**63:
        return str(value)
    return None if is_blank(value) else whole(as_written(value).strip(" \t\r\n\xa0")) or None


def name(value: object) -> str | None:
    """Return the value as an id, agent or conversation, or `None` if it is blank.

    A long one is shortened in a way that keeps it distinct.
    """
    text = None if value is None else trimmed(value)
    if text is None or (text.isascii() and len(text) <= limits.NAME_BYTES):
        return text
    return indexable(unicodedata.normalize("NFC", text))


def indexable(text: str) -> str:
    """Return the text, or if it is too long for an index, its start and a hash of the whole."""
    encoded = text.encode()
    if len(encoded) <= limits.NAME_BYTES:
        return text
    return encoded[: limits.NAME_BYTES - 17].decode(errors="ignore") + "~" + digest(text)


def meta_value(value: object) -> MetaValue | None:
    """Return the value as a truth value, number or text that Neo4j can hold, or `None` if it is blank."""
    if is_blank(value):
        return None
    if isinstance(value, bool):
        return value
    if isinstance(value, (int, Integral)) and -(2**63) <= int(value) < 2**63:
        return int(value)
    if isinstance(value, Real) and not isinstance(value, Integral) and isfinite(value):
        return float(value)
    return trimmed(value)


def snake_case(column: str) -> str:
    """Return a column's name as lower-case words joined by underscores."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", unicodedata.normalize("NFKC", well_formed(column))).lower()
    # Not \w, which lacks the combining marks that Indic scripts are written with.
    kept = "".join(char if f"a{char}".isidentifier() else "_" for char in words)
    return re.sub(r"_+", "_", kept).strip("_")


@lru_cache(maxsize=4096)
def plain(column: str) -> str:
    """Return a column's name in the form in which names are compared.

    `Created At`, `createdAt` and `created_at (UTC)` are one name.
    """
    return snake_case(re.sub(r"(?<=.)\([^()]*\)\s*$", "", column)).replace("_", "")


def meta_names(columns: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """Return for each column a distinct name that needs no quotes in Cypher once `meta_` is put before it."""
    wanted = {column: snake_case(column).removeprefix(META_PREFIX)[:100] or "column" for column in columns}
    used = set(taken)
    names = {}
    # A column that is already so named comes first; sorting keeps the rest independent of column order.
    for column in sorted(wanted, key=lambda column: (column != wanted[column], column)):
        candidate, count = wanted[column], 1
        while candidate in used:
            count += 1
            candidate = f"{wanted[column]}_{count}"
        used.add(candidate)
        names[column] = candidate
    return {column: names[column] for column in wanted}


def meta(values: Mapping[str, object]) -> dict[str, MetaValue]:
    """Return the values as a message's meta: under storable names, and without blanks."""
    names = meta_names(values)
    return {names[key]: held for key, value in values.items() if (held := meta_value(value)) is not None}
