"""Looks into JSON values whose shape is only promised: a part of the wrong type counts as absent."""

import ast
import json
import re
from collections.abc import Mapping, Sequence

from pydantic_core import from_json

from traitgraph.readers.values import limits

_DECODER = json.JSONDecoder(strict=False)
_LISTS = (list, tuple)
_OBJECTS = (dict, Mapping)
_OPENS_JSON = re.compile(r"\s*[\[{]")


def as_object(value: object) -> Mapping[str, object]:
    """Return the value if it is an object, else an empty one."""
    # Asking whether a value is a `Mapping` is slow, and nearly all are answered sooner.
    return value if isinstance(value, dict) or (value is not None and isinstance(value, Mapping)) else {}


def as_list(value: object) -> Sequence[object]:
    """Return the value if it is a list, else an empty one."""
    return value if isinstance(value, _LISTS) else ()


def as_text(value: object) -> str:
    """Return the value if it is a string, else an empty one."""
    return value if isinstance(value, str) else ""


def objects(value: object) -> list[Mapping[str, object]]:
    """Return the items of a list that are objects."""
    return [item for item in value if isinstance(item, _OBJECTS)] if isinstance(value, _LISTS) else []


def at(value: object, *path: str) -> object:
    """Return the value at a path of keys, in which a number picks from a list."""
    for key in path:
        if isinstance(value, dict):
            value = value.get(key)
        elif value is None:
            return None
        elif isinstance(value, _LISTS) and key.isdecimal():
            value = value[int(key)] if len(key) < 10 and int(key) < len(value) else None
        else:
            value = as_object(value).get(key)
    return value


def first(record: Mapping[str, object], *keys: str) -> object:
    """Return the value of the first of these keys that is neither missing, null nor an empty string."""
    for key in keys:
        if (value := record.get(key)) is not None and value != "":
            return value
    return None


def well_formed_json(text: str) -> object:
    """Return the value of a text that is flawless JSON, in half the time that `json` takes. `None` for any other.

    `json` must then have a go: it takes raw line breaks and lone surrogates, and its errors are the ones to quote.
    """
    try:
        # The brackets use up the one level that this parser allows beyond our limit.
        (value,) = from_json(f"[{text}]")
    except (ValueError, TypeError):
        return None
    return value


def parsed(value: object) -> object:
    """Return the list or object of which a string is the JSON. Any other value is returned as it is."""
    if not isinstance(value, str) or not _OPENS_JSON.match(value):
        return value
    if (structure := well_formed_json(value)) is not None:
        return structure
    try:
        structure = _DECODER.decode(value)
    except (ValueError, RecursionError):
        return value
    return value if is_too_deep(structure) else structure


def python_literal(text: str) -> object:
    """Return the list or object that a text spells as Python prints it. Any other text is returned as it is."""
    try:
        value = ast.literal_eval(text.strip())
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return text
    return value if isinstance(value, list | dict) else text


def reach(record: Mapping[str, object], path: str) -> object:
    """Return the value under a key, or else at a dotted path, which may lead through strings of JSON."""
    if path in record:
        return record[path]
    value: object = record
    for key in path.split("."):
        value = at(parsed(value), key)
    return value


def is_too_deep(value: object) -> bool:
    """Return whether the value is nested deeper than the limit."""
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(limits.NESTING_DEPTH):
        inside = (child for parent in level for child in (parent.values() if isinstance(parent, dict) else parent))
        if not (level := [child for child in inside if isinstance(child, dict | list)]):
            return False
    return True
