"""Give users their data back, in a form that `ingest` reads to the same messages and scores."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import IO, Literal, TypeAlias

from traitgraph.errors import InputError
from traitgraph.progress import OnProgress
from traitgraph.readers.tables.export import write_export
from traitgraph.selection import Selection
from traitgraph.store.catalog import read_catalog
from traitgraph.store.messages import export_columns, export_rows
from traitgraph.store.selecting import narrowing, pages
from traitgraph_graph.store import Row, Store

ExportFormat: TypeAlias = Literal["csv", "jsonl", "parquet"]

_FORMATS: dict[str, ExportFormat] = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}


def format_for(target: Path | IO[bytes], given: ExportFormat | None) -> ExportFormat:
    """Return the format that was given, else the one that the file's name stands for."""
    format = given or (_FORMATS.get(target.suffix.lower()) if isinstance(target, Path) else "jsonl")
    if format is None:
        raise InputError(f"the name {target} does not say which format to write. End it in .parquet, .csv or .jsonl.")
    return format


def write_csv(rows: Iterable[Mapping[str, object]], stream: IO[bytes]) -> None:
    """Write rows as CSV, with the first one's keys as the header. No cell becomes a formula in a spreadsheet."""
    rest = iter(rows)
    if (first := next(rest, None)) is not None:
        write_export(None, "csv", list(first), chain([first], rest), stream=stream)


def export(
    store: Store, target: Path | IO[bytes], format: ExportFormat, selection: Selection, on_progress: OnProgress
) -> int:
    """Write the selected messages with their scores, and return how many they are."""
    rubrics = [each.rubric for each in read_catalog(store).rubrics.values()]
    order = [name for rubric in rubrics for name in (*rubric.traits, *(each.name for each in rubric.dimensions))]
    columns = export_columns(store, narrowing(store, selection), order)

    def rows() -> Iterator[Row]:
        done = 0
        for ids in pages(store, selection):
            yield from export_rows(store, ids)
            done += len(ids)
            on_progress("Exporting", done, None)
        on_progress("Exporting", done, done)

    if isinstance(target, Path):
        return write_export(target, format, columns, rows())
    return write_export(None, format, columns, rows(), stream=target)
