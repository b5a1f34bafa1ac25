"""The rows of a query, as a table or as CSV."""

import json
import sys
from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import chain, islice
from typing import Any

from traitgraph_cli import terminal
from traitgraph_cli.as_json import plain
from traitgraph_cli.render.words import excerpt

_ROWS = 1000
_CELL = 240
_NARROWEST_TEXT = 12


def as_table(rows: Iterator[Mapping[str, Any]]) -> None:
    first = list(islice(rows, _ROWS))
    if not first:
        terminal.notice("No rows.")
        return
    header = list(first[0])
    cells = [[_cell(value) for value in row.values()] for row in first]
    text = {at for at, name in enumerate(header) if any(not isinstance(row[name], int | float | None) for row in first)}
    widths = [max(len(row[at]) for row in (header, *cells)) for at in range(len(header))]
    needed = sum(2 + (min(each, _NARROWEST_TEXT) if at in text else each) for at, each in enumerate(widths)) - 2
    if needed <= terminal.width():
        terminal.table(header, cells, left=text)
    else:
        _as_records(header, cells)
    if next(rows, None) is not None:
        terminal.notice(f"Only the first {_ROWS:,} rows are shown. --json and --csv give them all.")
    elif any(cell.endswith("…") for row in cells for cell in row):
        terminal.notice("Long values are cut short. --json and --csv give them whole.")


def _as_records(header: list[str], cells: list[list[str]]) -> None:
    for number, row in enumerate(cells):
        if number:
            terminal.line()
        for name, cell in zip(header, row, strict=True):
            terminal.say((f"{name}: ", "bold"), cell, hang=2)


def _cell(value: object) -> str:
    match value:
        case None:
            return "-"
        case float():
            return f"{value:z.3f}" if value == 0 or 0.001 <= abs(value) < 1e12 else f"{value:.3g}"
        case datetime():
            return value.isoformat(" ", "seconds")
        case list() if all(isinstance(each, str) for each in value):
            return excerpt(", ".join(value), _CELL)
        case dict() | list() | bool():
            return excerpt(json.dumps(plain(value), ensure_ascii=False), _CELL)
    return excerpt(str(value), _CELL)


def as_csv(rows: Iterator[Mapping[str, Any]]) -> None:
    """Escaped as an export is, so that no cell becomes a formula."""
    from traitgraph.readers.export import write_export

    def flat(value: object) -> object:
        nested = isinstance(value, dict) or (isinstance(value, list) and not all(isinstance(v, str) for v in value))
        value = json.dumps(plain(value), ensure_ascii=False) if nested else plain(value)
        return terminal.harmless(value) if isinstance(value, str) and sys.stdout.isatty() else value

    if (first := next(rows, None)) is not None:
        flattened = ({name: flat(value) for name, value in row.items()} for row in chain([first], rows))
        write_export(None, "csv", list(first), flattened, stream=sys.stdout.buffer)
