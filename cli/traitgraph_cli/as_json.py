"""`--json`: one document on stdout, in UTF-8, with no NaN."""

import json
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from datetime import date, time
from math import isfinite

from traitgraph_cli.terminal import abandon

# JSON itself escapes only the first 32 control characters.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(value: object) -> object:
    """Dataclasses become objects, without their private fields."""
    match value:
        case float():
            return value if isfinite(value) else None
        case None | str() | int():
            return value
        case date() | time():
            return value.isoformat()
        case Mapping():
            return {str(key): plain(item) for key, item in value.items()}
        case Iterable():
            return [plain(item) for item in value]
    return public_fields(value) if is_dataclass(value) else str(value)


def public_fields(value: object) -> dict[str, object]:
    assert is_dataclass(value)
    return {each.name: plain(getattr(value, each.name)) for each in fields(value) if not each.name.startswith("_")}


def print_json(value: object) -> None:
    _write(_encoded(value, indent=2) + "\n")


def print_json_rows(rows: Iterable[object]) -> None:
    """A list, written as it comes."""
    opening = "["
    for row in rows:
        sys.stdout.buffer.write(f"{opening}\n  {_encoded(row)}".encode())
        opening = ","
    _write("[]\n" if opening == "[" else "\n]\n")


def _encoded(value: object, indent: int | None = None) -> str:
    text = json.dumps(plain(value), ensure_ascii=False, indent=indent)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found.group()):04x}", text)


def _write(text: str) -> None:
    try:
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        abandon(sys.stdout)
