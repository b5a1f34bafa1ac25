"""Reads one rater's file: a column of ids, and a column for each trait."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from traitgraph.errors import InputError, did_you_mean
from traitgraph.readers.detect.json_document import json_records
from traitgraph.readers.files.decoding import TextFile, decode
from traitgraph.readers.files.json_stream import from_first_value, json_lines
from traitgraph.readers.files.unpacking import Archive
from traitgraph.readers.tables import workbook
from traitgraph.readers.tables.columns import find_roles
from traitgraph.readers.tables.delimited import sniff, split_rows
from traitgraph.readers.tables.header import SEARCHED_ROWS, Grid, column_names, likeliest_header, named_rows
from traitgraph.readers.tables.layout import EXPORT_ID
from traitgraph.readers.values import numerals, storable
from traitgraph.readers.values.options import ReadOptions
from traitgraph.readers.values.reading import BadRecord, Reading, Record, Rejected, listed, quoted
from traitgraph.readers.values.storable import plain
from traitgraph.rubric.model import Rubric
from traitgraph.rubric.scales import Value
from traitgraph.store.properties import SCORE

_ID = "id"
_NOTE = "note"
_NOTE_COLUMNS = ("note", "notes")
_HEAD = 1 << 22
_DELIMITERS = ",\t;|"

LabelRecords = Iterator[Record | Rejected]


@dataclass(frozen=True, kw_only=True)
class LabelRow:
    """One row's labels, by trait."""

    where: str
    id: str
    labels: Mapping[str, Value]
    note: str | None = None


@dataclass(kw_only=True)
class LabelFile:
    """What one rater's file holds."""

    path: Path
    source: str
    by_conversation: bool = False
    """Whether its ids name conversations."""
    rows: list[LabelRow] = field(default_factory=list)
    rejections: list[Rejected] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


class _Columns:
    """Which of a table's columns hold the ids and the traits."""

    def __init__(self, source: str, rubric: Rubric, mapping: Mapping[str, str]) -> None:
        for name in mapping:
            if name not in (_ID, _NOTE) and name not in rubric.traits:
                advice = did_you_mean(name, [_ID, *rubric.traits])
                raise InputError(f'--map takes id, note or a trait of the rubric {rubric.name}; not "{name}".{advice}')
        self._source, self._rubric, self._mapping = source, rubric, mapping

    def id(self, columns: Sequence[str]) -> str | None:
        if _ID in self._mapping:
            return next(iter(self._called(self._mapping[_ID], columns)), None)
        roles = self._roles(columns)
        return EXPORT_ID if EXPORT_ID in columns else roles.get("id") or roles.get("conversation")

    def note(self, unused: Sequence[str]) -> str | None:
        if _NOTE in self._mapping:
            return next(iter(self._called(self._mapping[_NOTE], unused)), None)
        return next((column for column in unused if plain(column) in _NOTE_COLUMNS), None)

    def names_conversations(self, column: str) -> bool:
        return "conversation" in self._roles([column])

    def traits(self, columns: Sequence[str]) -> dict[str, list[str]]:
        mapped = {name: self._called(wanted, columns) for name, wanted in self._mapping.items()}
        free = [column for column in columns if not any(column in each for each in mapped.values())]
        found = {
            # A second column of the same name arrives as "name (2)", which `plain` reads as the first.
            name: mapped.get(name, [each for each in free if plain(each) in (plain(name), plain(SCORE.key(name)))])
            for name in self._rubric.traits
        }
        return {name: each for name, each in found.items() if each}

    def header(self, rows: Grid) -> int | None:
        """Return the index of the first row that names an id and a trait."""
        named = (column_names(cells) for cells in rows[:SEARCHED_ROWS])
        return next((at for at, columns in enumerate(named) if self.traits(columns) and self.id(columns)), None)

    def require(self, columns: Sequence[str]) -> tuple[str, dict[str, str]]:
        source, id, traits = self._source, self.id(columns), self.traits(columns)
        has = f"Its columns are {listed(columns)}."
        for name, wanted in self._mapping.items():
            if wanted and not self._called(wanted, columns):
                raise InputError(f"{source} has no column {quoted(wanted)} for --map {name}. {has}")
        if not traits:
            raise InputError(
                f"{source} has no column for a trait of the rubric {self._rubric.name}. {has} "
                "Name the rubric with --rubric, or a trait's column with --map TRAIT=COLUMN."
            )
        if id is None:
            raise InputError(f"{source}: cannot tell which column holds the ids. {has} Name it with --map id=COLUMN.")
        for name, each in traits.items():
            if len(each) > 1:
                raise InputError(
                    f"{source}: the labels for {name} could be in any of {listed(each)}. "
                    f"Choose one, as in --map {name}={quoted(each[0])}."
                )
        return id, {name: each[0] for name, each in traits.items()}

    def _roles(self, columns: Sequence[str]) -> dict[str, str]:
        return find_roles(self._source, columns, {"content": ""})

    @staticmethod
    def _called(wanted: str, columns: Sequence[str]) -> list[str]:
        alike = [each for each in columns if wanted and storable.snake_case(each) == storable.snake_case(wanted)]
        return [wanted] if wanted in columns else alike


def read_labels(path: Path, rubric: Rubric, mapping: Mapping[str, str], encoding: str | None) -> LabelFile:
    """Read a table of labels. A row that is wrong is rejected, and the rest are kept."""
    reading = Reading(storable.well_formed(str(path)), ReadOptions(encoding=encoding))
    columns = _Columns(reading.source, rubric, mapping)
    file = LabelFile(path=path, source=reading.source, notices=reading.notices)
    if not path.is_file():
        fault = "this is not a file. Name one file for each rater" if path.exists() else "no such file"
        raise InputError(f"{reading.source}: {fault}.")
    records = []
    for record in _records(reading, path, columns):
        if isinstance(record, Rejected):
            file.rejections.append(record)
        elif not isinstance(record.value, Mapping):
            file.rejections.append(reading.reject(record.where, f"expected named keys, found {quoted(record.value)}"))
        else:
            records.append((record.where, record.value))
    if records:
        names = list(dict.fromkeys(name for _, cells in records for name in cells))
        id, traits = columns.require(names)
        file.by_conversation = columns.names_conversations(id)
        unused = [name for name in names if name not in (id, *traits.values())]
        note = columns.note(unused)
        _note_unused(reading, [name for name in unused if name != note], rubric, traits)
        for where, cells in records:
            try:
                if labels := _labels(cells, traits, rubric):
                    said = storable.trimmed(cells.get(note)) if note else None
                    file.rows.append(LabelRow(where=where, id=_id(cells.get(id), id), labels=labels, note=said))
            except BadRecord as error:
                file.rejections.append(reading.reject(where, error))
    if not file.rows and not file.rejections:
        raise InputError(f"{reading.source} holds no label.")
    return file


def _note_unused(reading: Reading, unused: Iterable[str], rubric: Rubric, found: Mapping[str, str]) -> None:
    """Point out a column that is nearly a trait's name. Other columns are the message or a comment."""
    absent = [name for name in rubric.traits if name not in found]
    for column in unused:
        if guess := did_you_mean(column.lower().removeprefix(SCORE.prefix), absent):
            reading.notice(f"the column {quoted(column)} names no trait and was passed over.{guess}")


def _id(cell: object, column: str) -> str:
    if isinstance(cell, float) and abs(cell) >= 1e15:
        raise BadRecord(f"the id {cell:g} was saved as a number and has lost digits; format the column as text")
    if (id := storable.name(cell)) is None:
        raise BadRecord(f"there is no id in {quoted(column)}")
    return id


def _labels(cells: Mapping[str, object], columns: Mapping[str, str], rubric: Rubric) -> dict[str, Value]:
    labels = {}
    for name, column in columns.items():
        scale = rubric.traits[name].scale
        try:
            # The step is not enforced: a crowd's mean falls between steps.
            label = numerals.answer(cells.get(column), scale, between_steps=True)
        except numerals.OffScale as error:
            wanted = f"a number from {scale.min:g} to {scale.max:g}" if scale.type == "scale" else error.wanted
            raise BadRecord(f"{name} is {quoted(cells[column])}, not {wanted}") from None
        if label is not None:
            labels[name] = label
    return labels


def _records(reading: Reading, path: Path, columns: _Columns) -> LabelRecords:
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


def _delimited(reading: Reading, file: TextFile, head: str, columns: _Columns) -> LabelRecords:
    for delimiter in _DELIMITERS:
        rows = sniff(head, {}, delimiter).rows
        if (index := columns.header(rows)) is not None:
            id, traits = columns.require(column_names(rows[index]))
            dialect = sniff(head, {"content": id, **traits}, delimiter)
            return named_rows(reading, dialect.header, split_rows(reading, file, dialect))
    raise _no_header(reading, sniff(head, {}).rows, columns)


def _sheet(reading: Reading, sheets: Sequence[tuple[str, Grid]], columns: _Columns) -> LabelRecords:
    tables = [(name, rows, index) for name, rows in sheets if (index := columns.header(rows)) is not None]
    if len(tables) > 1:
        names = listed(name for name, *_ in tables)
        raise InputError(f"{reading.source} has labels on several sheets: {names}. Save each rater's as its own file.")
    if not tables:
        raise _no_header(reading, max((rows for _, rows in sheets), key=len, default=[]), columns)
    return workbook.sheet_records(reading, *tables[0])


def _no_header(reading: Reading, rows: Grid, columns: _Columns) -> InputError:
    columns.require(column_names(likeliest_header(rows[:SEARCHED_ROWS])))
    return InputError(f"{reading.source}: cannot tell which row is the header. Remove the rows above it.")
