"""Excel workbooks."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import IO

from traitgraph.errors import InputError
from traitgraph.readers.files.unpacking import Archive, damaged
from traitgraph.readers.tables.columns import recognised, require_columns
from traitgraph.readers.tables.header import (
    SEARCHED_ROWS,
    Grid,
    column_names,
    filled,
    find_header,
    likeliest_header_index,
    named_rows,
)
from traitgraph.readers.tables.layout import EXPORT_ID
from traitgraph.readers.tables.table import RowReader
from traitgraph.readers.values import limits
from traitgraph.readers.values.json_values import as_object
from traitgraph.readers.values.numerals import has_decimal_commas
from traitgraph.readers.values.reading import MessageOrRejection, Reading, Record, Rejected, listed, quoted
from traitgraph.readers.values.storable import plain

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)([0-9]{1,12})"[^>]*(?<!/)>')


def is_workbook(archive: Archive) -> bool:
    """Return whether the zip file is an Excel workbook."""
    return "xl/workbook.xml" in archive.members


def read_workbook(
    reading: Reading, archive: Archive, stream: IO[bytes], read_rows: RowReader
) -> Iterator[MessageOrRejection]:
    """Yield the messages of every visible sheet that has a column of them, and a `Rejected` for each bad row."""
    reading.format = "xlsx"
    mapping = reading.options.mapping
    check_size(reading.source, archive)
    sheets = {name: rows for name, rows in visible_sheets(reading.source, stream) if any(map(filled, rows))}
    headers = {
        name: index
        for name, rows in sheets.items()
        if (index := find_header(rows[:SEARCHED_ROWS], mapping)) is not None
    }
    # Beside a real table, a sheet of notes headed "Comment" is not a second one.
    if tables := {name: index for name, index in headers.items() if recognised(sheets[name][index], mapping) > 1}:
        headers = {name: index for name, index in headers.items() if name in tables or filled(sheets[name][index]) > 1}
    if sheets and not headers:
        # The values may still show which column holds the messages.
        largest = max(sheets, key=lambda name: len(sheets[name]))
        headers = {largest: (index := likeliest_header_index(sheets[largest]) or 0)}
        if not any(map(filled, sheets[largest][index + 1 :])):
            require_columns(reading.source, column_names(sheets[largest][index]), mapping, "column", ())
    if others := [name for name in sheets if name not in headers]:
        reading.notice(f"sheets with no column of messages were passed over: {listed(others)}")

    for name, index in headers.items():
        rows = sheets[name]
        if any(map(filled, rows[:index])):
            reading.notice(f"the header of {quoted(name)} is in row {index + 1}; the rows above it were passed over")
        records = partial(_with_sheet_name, reading, name, rows, index)
        commas = has_decimal_commas([cell for row in rows[:SEARCHED_ROWS] for cell in row if isinstance(cell, str)])
        yield from read_rows(reading, records, "text with decimal commas" if commas else "text")


def _with_sheet_name(reading: Reading, sheet: str, rows: Grid, header: int) -> Iterator[Record | Rejected]:
    """Yield a sheet's records with one more column, which holds the sheet's name."""
    names = column_names(rows[header])
    column = "worksheet" if "sheet" in map(plain, names) else "sheet"
    added = {} if EXPORT_ID in names else {column: sheet}
    for record in sheet_records(reading, sheet, rows, header):
        yield Record(record.where, {**added, **as_object(record.value)}) if isinstance(record, Record) else record


def sheet_records(reading: Reading, sheet: str, rows: Grid, header: int) -> Iterator[Record | Rejected]:
    """Yield a sheet's rows under the one at index `header`, as records keyed by column name."""
    places = (
        (f"sheet {quoted(sheet)}, row {index + 1}", _cells(rows[index])) for index in range(header + 1, len(rows))
    )
    return named_rows(reading, rows[header], places)


def _cells(row: Sequence[object]) -> list[object]:
    # A workbook has one type of number, so a count arrives as 12.0.
    return [int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell for cell in row]


def visible_sheets(source: str, stream: IO[bytes]) -> list[tuple[str, Grid]]:
    """Return the name and cells of each worksheet that is not hidden. Call `check_size` first."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    stream.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(stream)
        return [
            (sheet.name, book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False))
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    except BaseException as error:
        # A panic in the Rust parser arrives as a BaseException whose class cannot be imported.
        if isinstance(error, Exception) or type(error).__name__ == "PanicException":
            raise damaged(source, error) from None
        raise


def check_size(source: str, archive: Archive) -> None:
    """Raise `InputError` if the workbook is too large to load.

    One stray cell in a far corner would make the parser allocate the whole rectangle, and end the process.
    """
    if archive.unpacked_bytes > limits.WORKBOOK_BYTES:
        raise InputError(f"{source} unpacks to more than the limit of {limits.WORKBOOK_BYTES:,} bytes. Save it as CSV.")
    for name in archive.members:
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            continue
        last_row, last_column, tail = 0, b"", b""
        with archive.open(name) as sheet:
            while chunk := sheet.read(1 << 20):
                for column, row in _FILLED_CELL.findall(tail + chunk):
                    last_row = max(last_row, int(row))
                    if (len(column), column) > (len(last_column), last_column):
                        last_column = column
                tail = chunk[-200:]
        width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last_column[:8])))
        if last_row * width > limits.SHEET_CELLS:
            raise InputError(
                f"{source} has a sheet that reaches to {last_column[:8].decode()}{last_row}, over the limit of "
                f"{limits.SHEET_CELLS:,} cells. Delete stray cells, or save the sheet as CSV."
            )
