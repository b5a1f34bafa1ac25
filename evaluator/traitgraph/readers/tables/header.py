"""Finds the header of a grid of cells, below any title rows, and names the cells of the rows under it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

from traitgraph.readers.tables.columns import has_content, recognised, with_mapped_names
from traitgraph.readers.values.reading import Reading, Record, Rejected
from traitgraph.readers.values.storable import as_written, is_blank

Grid: TypeAlias = Sequence[Sequence[object]]

SEARCHED_ROWS = 50


def filled(cells: Sequence[object]) -> int:
    """Return how many of the cells are not blank."""
    return sum(not is_blank(cell) for cell in cells)


def find_header(rows: Grid, mapping: Mapping[str, str]) -> int | None:
    """Return the index of the row that names a column for the messages, if one does."""
    candidates = []
    for index, cells in enumerate(rows):
        if not has_content(with_mapped_names(cells, mapping), mapping):
            continue
        names, width = recognised(cells, mapping), filled(cells)
        # Under a header with unusual names, a data row that happens to say "text" must not pass for the header.
        set_apart = index == 0 or not filled(rows[index - 1]) or all(filled(above) < width for above in rows[:index])
        if names < 2 and not set_apart:
            continue
        below = sorted(filled(row) for row in rows[index + 1 :] if filled(row))
        if not below or width >= below[len(below) // 2]:
            return index
        candidates.append((names, width, -index))
    return -max(candidates)[2] if candidates else None


def likeliest_header_index(rows: Grid) -> int | None:
    """Return the index of the first row that is more than half as full as the fullest.

    It is for a table in which no column has a usual name.
    """
    widest = max(map(filled, rows), default=0)
    return next((index for index, cells in enumerate(rows) if filled(cells) * 2 > widest), None)


def likeliest_header(rows: Grid) -> Sequence[object]:
    """Return the row that `likeliest_header_index` finds, or no cells if there is none."""
    return () if (index := likeliest_header_index(rows)) is None else rows[index]


def column_names(header: Sequence[object]) -> list[str]:
    """Return a distinct name for each cell of the header: a blank is `column 3`, and a repeat `reply (2)`."""
    seen: Counter[str] = Counter()
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = given = f"column {position}" if is_blank(cell) else as_written(cell).strip().lstrip("\ufeff")
        while name in names:
            seen[given] += 1
            name = f"{given} ({seen[given] + 1})"
        names[name] = None
    return list(names)


def named_rows(
    reading: Reading, header: Sequence[object], rows: Iterable[tuple[str, Sequence[object]] | Rejected]
) -> Iterator[Record | Rejected]:
    """Yield each row as a record keyed by column name, or as a `Rejected` if it has too few or too many cells.

    Blank rows and repeats of the header are passed over.
    """
    names = column_names(header)
    needed = max(position for position, cell in enumerate(header, 1) if not is_blank(cell))
    for row in rows:
        if isinstance(row, Rejected):
            yield row
            continue
        where, cells = row
        # The header comes again wherever files were joined.
        if all(map(is_blank, cells)) or (needed > 1 and cells[1:] == header[1:] and _same(cells[0], header[0])):
            continue
        if list(cells) == ["```"]:
            # Closes a table that was copied from a chat. The opening fence passed for a title.
            continue
        if len(cells) < needed or filled(cells[len(names) :]):
            fault = "it may be cut short" if len(cells) < needed else "a separator inside a cell needs quotes"
            yield reading.reject(where, f"the header has {needed} cells and this row has {len(cells)}; {fault}")
        else:
            yield Record(where, dict(zip(names, cells, strict=False)))


def _same(cell: object, name: object) -> bool:
    return str(cell).lstrip("\ufeff") == str(name)
