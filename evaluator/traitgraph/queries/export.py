"""Give users their data back, in a form that `ingest` reads to the same messages and scores."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO, Literal, TypeAlias

from traitgraph.errors import InputError
from traitgraph.readers.tables.export import write_export
from traitgraph.runs.refresh import SIGNALS
from traitgraph.selection import Selection, bounded, pages
from traitgraph.store.catalog import read_catalog
from traitgraph.workspace import Workspace
from traitgraph_graph.store import Row

ExportFormat: TypeAlias = Literal["csv", "jsonl"]

_FIRST = ("traitgraph_id", "source_id", "source", "agent", "conversation", "follows", "created_at")
_TEXTS = ("prompt", "content", "evidence")
_PREFIXES = ("meta_", "trait_", "dim_", "verdict_", "flags_", "fp_")
_FORMATS: dict[str, ExportFormat] = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}


def export(workspace: Workspace, target: Path | IO[bytes], format: ExportFormat | None, selection: Selection) -> int:
    format = format or (_FORMATS.get(target.suffix.lower()) if isinstance(target, Path) else "jsonl")
    if format is None:
        raise InputError(f"the name {target} does not say which format to write. End it in .csv or .jsonl.")
    store = workspace.required_store()
    present = {row["name"] for row in store.read("evaluations/keys", **bounded(store, selection))}
    rubrics = [each.rubric for each in read_catalog(store).rubrics.values()]
    in_order = [name for rubric in rubrics for name in (*rubric.traits, *(each.name for each in rubric.dimensions))]
    columns = [*_FIRST, *_TEXTS]
    for prefix in _PREFIXES:
        candidates = dict.fromkeys([*(prefix + name for name in in_order), *sorted(present)])
        columns += [name for name in candidates if name in present and name.startswith(prefix)]
    columns += SIGNALS

    def rows() -> Iterator[Row]:
        done = 0
        for ids in pages(store, selection):
            yield from (row["row"] for row in store.stream("evaluations/export", ids=ids))
            done += len(ids)
            workspace.on_progress("Exporting", done, None)
        workspace.on_progress("Exporting", done, done)

    if isinstance(target, Path):
        return write_export(target, format, columns, rows())
    return write_export(None, format, columns, rows(), stream=target)
