"""Reads a file of labels: a table with a column for each trait, or a labelling tool's export."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from traitgraph.errors import InputError, did_you_mean
from traitgraph.labels.annotations import Annotation, NamedCells, Task, answer_in, task_in
from traitgraph.labels.columns import ColumnFinder, LabelColumns
from traitgraph.labels.sharing import PAGE_SUFFIXES
from traitgraph.readers.detect.json_document import json_records
from traitgraph.readers.files.decoding import TextFile, decode
from traitgraph.readers.files.json_stream import from_first_value, json_lines
from traitgraph.readers.files.unpacking import Archive
from traitgraph.readers.tables import workbook
from traitgraph.readers.tables.columns import with_mapped_paths
from traitgraph.readers.tables.delimited import sniff, split_rows
from traitgraph.readers.tables.header import SEARCHED_ROWS, Grid, column_names, likeliest_header, named_rows
from traitgraph.readers.values import numerals, storable
from traitgraph.readers.values.json_values import reach
from traitgraph.readers.values.options import ReadOptions
from traitgraph.readers.values.reading import BadRecord, Reading, Record, Rejected, listed, quoted
from traitgraph.rubric.model import Rubric
from traitgraph.rubric.scales import Value
from traitgraph.store.properties import SCORE

_HEAD = 1 << 22
_DELIMITERS = ",\t;|"

LabelRecords = Iterator[Record | Rejected]


@dataclass(frozen=True, kw_only=True)
class LabelRow:
    """One rater's labels on one message, by trait. It has the message's id, or its text, or both."""

    where: str
    id: str | None
    labels: Mapping[str, Value]
    note: str | None = None
    rater: str | None = None
    """`None` where the file is one rater's, and does not name them."""
    content: str | None = None
    prompt: str | None = None


@dataclass(kw_only=True)
class LabelFile:
    """What a file of labels holds."""

    path: Path
    source: str
    by_conversation: bool = False
    """Whether its ids name conversations."""
    content_column: str | None = None
    rows: list[LabelRow] = field(default_factory=list)
    rejections: list[Rejected] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def read_labels(path: Path, rubric: Rubric, mapping: Mapping[str, str], encoding: str | None) -> LabelFile:
    """Read a file of labels. A row that is wrong is rejected, and the rest are kept."""
    reading = Reading(storable.well_formed(str(path)), ReadOptions(encoding=encoding))
    finder = ColumnFinder(reading.source, rubric, mapping)
    file = LabelFile(path=path, source=reading.source, notices=reading.notices)
    if not path.is_file():
        fault = "this is not a file. Name each file of labels" if path.exists() else "no such file"
        raise InputError(f"{reading.source}: {fault}.")
    if path.suffix.lower() in PAGE_SUFFIXES:
        raise InputError(
            f'{reading.source} is a page to label on, and holds no answer. Its button "Save my answers" writes the '
            ".json file to give here."
        )
    tasks = []
    for record in _records(reading, path, finder):
        if isinstance(record, Rejected):
            file.rejections.append(record)
            continue
        try:
            tasks.append((record.where, _task(record.value, mapping)))
        except BadRecord as error:
            file.rejections.append(reading.reject(record.where, error))
    if any(task.annotations for _, task in tasks):
        _add_rows(file, reading, tasks, finder, rubric)
    file.notices += dict.fromkeys(task.notice for _, task in tasks if task.notice)
    if unfinished := sum(task.unfinished for _, task in tasks):
        reading.notice(f"annotations that were cancelled, discarded or not submitted are no labels ({unfinished:,})")
    if not file.rows and not file.rejections:
        raise InputError(f"{reading.source} holds no label{f': {file.notices[-1]}' if unfinished else ''}.")
    return file


def _task(record: object, mapping: Mapping[str, str]) -> Task:
    """Return what a record holds, with a column added for each path that is mapped."""
    if not isinstance(record, Mapping):
        raise BadRecord(f"expected named keys, found {quoted(record)}")
    task = task_in(record)
    if task.about is record and len(task.annotations) == 1 and task.annotations[0].answers is record:
        return task_in(with_mapped_paths(record, mapping))
    outer = {path: value for path in mapping.values() if path and (value := reach(record, path)) is not None}
    return replace(task, about={**outer, **with_mapped_paths(task.about, mapping)})


def _add_rows(
    file: LabelFile, reading: Reading, tasks: Sequence[tuple[str, Task]], finder: ColumnFinder, rubric: Rubric
) -> None:
    annotations = [(where, task.about, each) for where, task in tasks for each in task.annotations]
    answers = list(dict.fromkeys(name for *_, each in annotations for name in each.answers))
    columns = finder.require(list(dict.fromkeys(name for _, about, _ in annotations for name in about)), answers)
    file.by_conversation, file.content_column = columns.by_conversation, columns.content
    used = {columns.id, columns.content, columns.prompt, columns.rater, columns.note, *columns.traits.values()}
    _note_unused(reading, [name for name in answers if name not in used], rubric, columns.traits)
    if columns.may_be_task_ids and not columns.content:
        raise InputError(
            f'{file.source}: Label Studio may have put its own task numbers in the column "id", and there is no text '
            "to check them against. Name the column of the messages with --map content=COLUMN, or export as JSON. "
            "If the ids are the messages' own, say so with --map id=id."
        )
    rows = []
    for where, about, annotation in annotations:
        # What a tool was given never stands in for a question that a rater left open.
        cells = {name: cell for name, cell in about.items() if name not in answers} | dict(annotation.answers)
        try:
            if labels := _labels(cells, columns.traits, rubric):
                row = LabelRow(
                    where=where,
                    labels=labels,
                    id=_id(about, columns),
                    content=storable.trimmed(about.get(columns.content or "")),
                    prompt=storable.trimmed(about.get(columns.prompt or "")),
                    rater=_rater(cells, annotation, columns, finder.mapping),
                    note=_note(cells, annotation, columns),
                )
                rows.append(row)
        except BadRecord as error:
            file.rejections.append(reading.reject(where, error))
    names_raters = any(row.rater for row in rows)
    for row in rows:
        if names_raters and not row.rater:
            file.rejections.append(reading.reject(row.where, "it names no rater, though other rows do"))
        else:
            file.rows.append(row)


def _rater(cells: NamedCells, annotation: Annotation, columns: LabelColumns, mapping: Mapping[str, str]) -> str | None:
    by_tool = None if "rater" in mapping else storable.name(annotation.rater)
    name = by_tool or (storable.name(cells.get(columns.rater)) if columns.rater else None)
    # Data frames write 1 as 1.0 as soon as one row has none.
    return name and re.sub(r"^(\d+)\.0$", r"\1", name)


def _note(cells: NamedCells, annotation: Annotation, columns: LabelColumns) -> str | None:
    """Return what is in the column of notes, or else in the text boxes that answer no trait."""
    boxes = [name for name in annotation.free_text if name not in columns.traits.values()]
    texts = []
    for name in [columns.note] if columns.note else boxes:
        said = answer_in(cells.get(name))
        texts += [storable.trimmed(each) for each in (said if isinstance(said, list) else [said])]
    return "\n".join(filter(None, texts)) or None


def _note_unused(reading: Reading, unused: Iterable[str], rubric: Rubric, found: Mapping[str, str]) -> None:
    """Point out a column that is nearly a trait's name. Other columns are the message or a comment."""
    absent = [name for name in rubric.traits if name not in found]
    for column in unused:
        if guess := did_you_mean(column.lower().removeprefix(SCORE.prefix), absent):
            reading.notice(f"the column {quoted(column)} names no trait and was passed over.{guess}")


def _id(cells: NamedCells, columns: LabelColumns) -> str | None:
    """Return a row's id, which it needs only if it has no text."""
    cell = cells.get(columns.id) if columns.id else None
    if isinstance(cell, float) and abs(cell) >= 1e15:
        raise BadRecord(f"the id {cell:g} was saved as a number and has lost digits; format the column as text")
    if (id := storable.name(cell)) is None and storable.is_blank(cells.get(columns.content or "")):
        raise BadRecord(f"there is no id in {quoted(columns.id)}" if columns.id else "there is no id, and no text")
    return id


def _labels(cells: NamedCells, columns: Mapping[str, str], rubric: Rubric) -> dict[str, Value]:
    labels = {}
    for name, column in columns.items():
        scale, cell = rubric.traits[name].scale, answer_in(cells.get(column))
        try:
            # The step is not enforced: a crowd's mean falls between steps.
            label = numerals.answer(cell, scale, between_steps=True)
        except numerals.OffScale as error:
            wanted = f"a number from {scale.min:g} to {scale.max:g}" if scale.type == "scale" else error.wanted
            raise BadRecord(f"{name} is {quoted(cell)}, not {wanted}") from None
        if label is not None:
            labels[name] = label
    return labels


def _records(reading: Reading, path: Path, columns: ColumnFinder) -> LabelRecords:
    with path.open("rb") as stream:
        if stream.read(4) == b"PK\x03\x04":
            archive = Archive(reading.source, stream)
            if not workbook.is_workbook(archive):
                raise InputError(f"{reading.source} is an archive and not an .xlsx workbook. Unpack it first.")
            workbook.check_size(reading.source, archive)
            return _sheet(reading, workbook.visible_sheets(reading.source, stream), columns)
    file = decode(reading, lambda: path.open("rb"))
    with file.open() as text:
        head = text.read(_HEAD)
    start = from_first_value(head)
    if start.startswith("{") and start.partition("\n")[0].rstrip().endswith("}"):
        return json_lines(reading, file)
    if start.startswith(("{", "[")):
        return json_records(reading, file, ())
    return _delimited(reading, file, head, columns) if head.strip() else iter(())


def _delimited(reading: Reading, file: TextFile, head: str, columns: ColumnFinder) -> LabelRecords:
    for delimiter in _DELIMITERS:
        rows = sniff(head, {}, delimiter).rows
        if (index := _header(rows, columns)) is not None:
            dialect = sniff(head, {"content": columns.trait_column_in(column_names(rows[index])) or ""}, delimiter)
            return named_rows(reading, dialect.header, split_rows(reading, file, dialect))
    raise _no_header(reading, sniff(head, {}).rows, columns)


def _sheet(reading: Reading, sheets: Sequence[tuple[str, Grid]], columns: ColumnFinder) -> LabelRecords:
    tables = [(name, rows, index) for name, rows in sheets if (index := _header(rows, columns)) is not None]
    if len(tables) > 1:
        names = listed(name for name, *_ in tables)
        raise InputError(f"{reading.source} has labels on several sheets: {names}. Save each rater's as its own file.")
    if not tables:
        raise _no_header(reading, max((rows for _, rows in sheets), key=len, default=[]), columns)
    return workbook.sheet_records(reading, *tables[0])


def _header(rows: Grid, columns: ColumnFinder) -> int | None:
    """Return the index of the first row that names a trait, and an id or a text."""
    named = (column_names(cells) for cells in rows[:SEARCHED_ROWS])
    return next((at for at, names in enumerate(named) if columns.trait_column_in(names)), None)


def _no_header(reading: Reading, rows: Grid, columns: ColumnFinder) -> InputError:
    columns.require_in(column_names(likeliest_header(rows[:SEARCHED_ROWS])))
    return InputError(f"{reading.source}: cannot tell which row is the header. Remove the rows above it.")
