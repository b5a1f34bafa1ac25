"""CSV and its relatives with semicolons, tabs or bars."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from traitgraph.errors import InputError
from traitgraph.readers.files.decoding import DAMAGE, TextFile, damage_advice
from traitgraph.readers.tables.columns import recognised, require_columns
from traitgraph.readers.tables.header import (
    SEARCHED_ROWS,
    column_names,
    filled,
    find_header,
    likeliest_header,
    likeliest_header_index,
    named_rows,
)
from traitgraph.readers.tables.layout import Cells
from traitgraph.readers.tables.table import RowReader
from traitgraph.readers.values import limits
from traitgraph.readers.values.numerals import has_decimal_commas
from traitgraph.readers.values.reading import MessageOrRejection, Reading, Record, Rejected

_DECLARED = re.compile(r'"?sep=([,;\t|])"?\s*[\r\n]', re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    """The start of a file, as split by one delimiter."""

    delimiter: str
    rows: Sequence[Sequence[str]]
    header_index: int | None
    header_ends: int
    """The number of the header's last line."""
    is_tight: bool
    """Whether the first delimiter has no space after it, as it would in a sentence."""

    @property
    def header(self) -> Sequence[object]:
        """The header row, or the likeliest one when no row names a column for the messages."""
        return likeliest_header(self.rows) if self.header_index is None else self.rows[self.header_index]

    @property
    def regularity(self) -> float:
        """The share of rows that are as wide as the header."""
        rows = [row for row in self.rows[self.header_index or 0 :] if filled(row)]
        return sum(len(row) == len(self.header) for row in rows) / len(rows) if rows else 0


def sniff(head: str, mapping: Mapping[str, str], delimiters: str = ",\t;|") -> Dialect:
    """Return the file's start as split by the delimiter under which the header makes most sense.

    Counting characters fails on cells full of prose.
    """
    # The limit belongs to the process, and its default is shorter than a long reply.
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_CHARACTERS))
    declared = _DECLARED.match(head)
    dialects = []
    for delimiter in declared[1] if declared else delimiters:
        reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=True)
        parsed = [(cells, reader.line_num) for cells in islice(reader, SEARCHED_ROWS)]
        rows = [cells for cells, _ in parsed]
        index = find_header(rows, mapping)
        is_tight = not head.startswith(" ", head.find(delimiter) + 1)
        header_at = likeliest_header_index(rows) if index is None else index
        dialects.append(Dialect(delimiter, rows, index, 0 if header_at is None else parsed[header_at][1], is_tight))

    def merit(dialect: Dialect) -> tuple[int, bool, float, int]:
        names = 0 if dialect.header_index is None else 1 + recognised(dialect.header, mapping)
        return names, len(dialect.header) > 1, dialect.regularity, len(dialect.header)

    best = max(dialects, key=merit)
    if len(best.header) == 1 and best.header_index is not None and not declared:
        # In a file of one column, commas and semicolons are part of the text, however far down the first one is.
        whole = [other for other in dialects if other.regularity == 1 and other.header_index is not None]
        return max(whole, key=lambda other: other.delimiter == "\t", default=best)
    return best


def read_delimited(
    reading: Reading, file: TextFile, dialect: Dialect, read_rows: RowReader
) -> Iterator[MessageOrRejection]:
    """Yield the messages of a delimited file, and a `Rejected` for each bad row."""
    mapping = reading.options.mapping
    reading.format = "tsv" if dialect.delimiter == "\t" and len(dialect.header) > 1 else "csv"
    if not filled(dialect.header):
        return
    if DAMAGE in "".join(map(str, dialect.header)):
        raise InputError(f"{reading.source}, line {dialect.header_ends}: the header {damage_advice(file.encoding)}.")
    above = dialect.rows[
        : likeliest_header_index(dialect.rows) if dialect.header_index is None else dialect.header_index
    ]
    if any(filled(row) and not str(row[0]).startswith("sep=") for row in above):
        reading.notice(f"the header is on line {dialect.header_ends}; the lines above it were passed over")

    def records() -> Iterator[Record | Rejected]:
        return named_rows(reading, dialect.header, split_rows(reading, file, dialect))

    if dialect.header_index is None and not any(isinstance(each, Record) for each in islice(records(), SEARCHED_ROWS)):
        require_columns(reading.source, column_names(dialect.header), mapping, "column", ())

    # Where commas separate cells, "1,2" in quotes is as likely a list as a number.
    commas = dialect.delimiter != "," and has_decimal_commas([cell for row in dialect.rows for cell in row])
    cells: Cells = "text with decimal commas" if commas else "text"
    yield from read_rows(reading, records, cells)


def split_rows(reading: Reading, file: TextFile, dialect: Dialect) -> Iterator[tuple[str, Sequence[object]] | Rejected]:
    """Yield the place and cells of each row under the header.

    A row with a broken quote is rejected, and the rows that the quote ran over are still read.
    """
    lines = islice(enumerate(file.lines(), 1), dialect.header_ends, None)
    taken: list[tuple[int, str]] = []
    put_back: deque[tuple[int, str]] = deque()

    def feed() -> Iterator[str]:
        while line := put_back.popleft() if put_back else next(lines, None):
            taken.append(line)
            yield line[1]

    def split(line: str) -> list[str]:
        return line.rstrip("\r\n").split(dialect.delimiter)

    def row(number: int, cells: list[str]) -> tuple[str, Sequence[object]] | Rejected:
        where = f"line {number}"
        return reading.reject(where, damage_advice(file.encoding)) if DAMAGE in "".join(cells) else (where, cells)

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=dialect.delimiter, skipinitialspace=True, strict=True):
                yield row(taken[0][0], cells)
                taken.clear()
            return
        except csv.Error as error:
            (number, line), *swallowed = taken
            taken.clear()
            width = len(dialect.header)
            if len(split(line)) == width and (line.count('"') % 2 == 0 or (swallowed and dialect.delimiter == "\t")):
                # Many programs write cells with no quoting, and a reply may begin with a quotation.
                yield row(number, split(line))
            elif swallowed and not _starts_a_row(swallowed, dialect, at_end="end of data" in str(error)):
                yield reading.reject(f"lines {number} to {swallowed[-1][0]}", _BAD_QUOTE)
                continue
            else:
                yield reading.reject(f"line {number}", _BAD_QUOTE)
            put_back.extendleft(reversed(swallowed))


_BAD_QUOTE = "a quoted cell is not closed properly; the row may be half-written"


def _starts_a_row(swallowed: Sequence[tuple[int, str]], dialect: Dialect, *, at_end: bool) -> bool:
    """Return whether the lines that an open quote ran over are rows of their own, and not the rest of its cell."""
    lines = [line for _, line in swallowed if line.strip()]
    widths = [len(next(csv.reader([line], delimiter=dialect.delimiter))) for line in lines]
    if at_end:
        return len(dialect.header) > 1 and all(width == len(dialect.header) for width in widths)
    return bool(widths) and 1 < widths[-1] <= len(dialect.header)
