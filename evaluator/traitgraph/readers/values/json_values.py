"""Looks into JSON values whose shape is only promised: a part of the wrong type counts as absent."""

import json
import re
from collections.abc import Mapping, Sequence

_OPENS_JSON = re.compile(r"\s*[\[{]")


def as_object(value: object) -> Mapping[str, object]:
    """Return the value if it is an object, else an empty one."""
    return value if isinstance(value, Mapping) else {}


def as_list(value: object) -> Sequence[object]:
    """Return the value if it is a list, else an empty one."""
    return value if isinstance(value, list | tuple) else ()


def as_text(value: object) -> str:
    """Return the value if it is a string, else an empty one."""
    return value if isinstance(value, str) else ""


def objects(value: object) -> list[Mapping[str, object]]:
    """Return the items of a list that are objects."""
    return [item for item in as_list(value) if isinstance(item, Mapping)]


def at(value: object, *path: str) -> object:
    """Return the value at a path of keys, in which a number picks from a list."""
    for key in path:
        if isinstance(value, list | tuple) and key.isdecimal():
            value = value[int(key)] if int(key) < len(value) else None
        else:
            value = as_object(value).get(key)
    return value


def first(record: Mapping[str, object], *keys: str) -> object:
    """Return the value of the first of these keys that is neither missing, null nor an empty string."""
    return next((record[key] for key in keys if record.get(key) not in (None, "")), None)


def parsed(value: object) -> object:
    """Return the list or object of which a string is the JSON. Any other value is returned as it is."""
    if not isinstance(value, str) or not _OPENS_JSON.match(value):
        return value
    try:
        return json.loads(value, strict=False)
    except (ValueError, RecursionError):
        return value
