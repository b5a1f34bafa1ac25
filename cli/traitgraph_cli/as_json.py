"""`--json`: one document on stdout, in UTF-8, with no NaN."""

import json
import re
import sys
from collections.abc import Iterable

import click

import traitgraph
from traitgraph_cli.terminal import abandon

# JSON itself escapes only the first 32 control characters.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_PRINTED = "as_json.printed"


def has_printed(context: click.Context) -> bool:
    """Say whether the command has printed its document, or a part of it."""
    return _PRINTED in context.meta


def print_json(value: object) -> None:
    _write(_encoded(value, indent=2) + "\n")


def print_json_rows(rows: Iterable[object]) -> None:
    """Print a JSON list, a row at a time."""
    opening = "["
    for row in rows:
        sys.stdout.buffer.write(f"{opening}\n  {_encoded(row)}".encode())
        if opening == "[":
            _note_printing()
        opening = ","
    _write("[]\n" if opening == "[" else "\n]\n")


def _encoded(value: object, indent: int | None = None) -> str:
    text = json.dumps(traitgraph.as_document(value), ensure_ascii=False, indent=indent)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found.group()):04x}", text)


def _note_printing() -> None:
    click.get_current_context().meta[_PRINTED] = True


def _write(text: str) -> None:
    _note_printing()
    try:
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        abandon(sys.stdout)
