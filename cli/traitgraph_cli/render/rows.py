"""The rows of a query, as a table or as CSV; and the list of ready-made queries."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING, Any

import traitgraph
from traitgraph_cli import terminal
from traitgraph_cli.render.words import excerpt, short

if TYPE_CHECKING:
    from traitgraph import Parameter, Query

_ROWS = 1000
_CELL = 240


def as_table(rows: Iterator[Mapping[str, Any]], *, if_empty: str | None = None, short_ids: bool = False) -> None:
    first = list(islice(rows, _ROWS))
    if not first:
        terminal.notice(if_empty or "No rows.")
        return
    header = list(first[0])
    if sum(2 + max(len(name), *(len(_cell(row[name])) for row in first)) for name in header) - 2 > terminal.width():
        # Where room is short, a column with nothing in it gives way before a name is broken.
        header = [name for name in header if any(row[name] is not None for row in first)] or header
    cells = [[short(row[name]) if short_ids and name == "id" else _cell(row[name]) for name in header] for row in first]
    text = {at for at, name in enumerate(header) if any(not isinstance(row[name], int | float | None) for row in first)}
    widths = [max(len(row[at]) for row in (header, *cells)) for at in range(len(header))]
    least = {at: min(widths[at], terminal.narrowest(row[at] for row in (header, *cells))) for at in text}
    needed = sum(2 + least.get(at, each) for at, each in enumerate(widths)) - 2
    if needed <= terminal.width():
        terminal.table(header, cells, left=text)
    else:
        _as_records(header, cells)
    if next(rows, None) is not None:
        terminal.notice(f"Only the first {_ROWS:,} rows are shown. --json and --csv give them all.")
    elif any(_is_cut(value) for row in first for value in row.values()):
        terminal.notice("Long values are cut short. --json and --csv give them whole.")


def _as_records(header: list[str], cells: list[list[str]]) -> None:
    for number, row in enumerate(cells):
        if number:
            terminal.line()
        for name, cell in zip(header, row, strict=True):
            terminal.say((f"{name}: ", "bold"), cell, hang=2)


def _is_cut(value: object) -> bool:
    cell = _cell(value)
    return cell.endswith("…") and cell != " ".join(str(value).split())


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
            return excerpt(json.dumps(traitgraph.as_document(value), ensure_ascii=False), _CELL)
    return excerpt(str(value), _CELL)


def as_csv(rows: Iterator[Mapping[str, Any]]) -> None:
    """Escaped as an export is, so that no cell becomes a formula."""
    from traitgraph import write_csv

    def flat(value: object) -> object:
        nested = isinstance(value, dict) or (isinstance(value, list) and not all(isinstance(v, str) for v in value))
        value = (
            json.dumps(traitgraph.as_document(value), ensure_ascii=False) if nested else traitgraph.as_document(value)
        )
        return terminal.harmless(value) if isinstance(value, str) and sys.stdout.isatty() else value

    write_csv(({name: flat(value) for name, value in row.items()} for row in rows), sys.stdout.buffer)


def library(queries: Sequence["Query"]) -> None:
    for query in queries:
        terminal.line((f"{query.name:<13} ", "bold"), query.purpose)
        for name, parameter in query.parameters.items():
            terminal.line(" " * 16, (f"{_usage(name, parameter):<24}", "cyan"), parameter.purpose)
    terminal.line()
    terminal.say("Set a parameter with --param NAME=VALUE; the first value shown is its default.")
    terminal.say("A margin is half of a 95% interval. `traitgraph query NAME --show` says more.")


def _usage(name: str, parameter: "Parameter") -> str:
    if parameter.default is None:
        return f"{name} ({'required' if parameter.required else 'optional'})"
    return f"{name}={'|'.join(parameter.choices) or parameter.default}"
