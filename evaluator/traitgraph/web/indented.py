"""Indents JSON for reading. Every number, key and repeated key stays as it was written."""

import json

_WIDTH = 72


class _JsonNumber(str):
    """A number's own digits."""


class _JsonObject(list[tuple[str, object]]):
    """An object's keys and values, in order."""


def indented(text: str) -> str:
    """Return a JSON object or list with an entry to a line, and short inner ones on one. Other text is unchanged."""
    if not text.lstrip().startswith(("{", "[")):
        return text
    try:
        numbers = {"parse_int": _JsonNumber, "parse_float": _JsonNumber, "parse_constant": _JsonNumber}
        return _written(json.loads(text, object_pairs_hook=_JsonObject, **numbers), "")  # type: ignore[arg-type]
    except (ValueError, RecursionError):
        return text


def _written(value: object, indent: str) -> str:
    if isinstance(value, _JsonNumber):
        return value
    if isinstance(value, str):
        # A file or a script in an argument is read by its lines.
        return '"' + "\n".join(json.dumps(line, ensure_ascii=False)[1:-1] for line in value.split("\n")) + '"'
    if not isinstance(value, list):
        return json.dumps(value)
    inner = indent + "  "
    if isinstance(value, _JsonObject):
        (left, right), entries = "{}", [f"{_written(key, inner)}: {_written(each, inner)}" for key, each in value]
    else:
        (left, right), entries = "[]", [_written(each, inner) for each in value]
    line = ", ".join(entries)
    if (indent or len(entries) < 2) and len(indent + line) <= _WIDTH and "\n" not in line:
        return left + line + right
    return f"{left}\n{inner}" + f",\n{inner}".join(entries) + f"\n{indent}{right}"
