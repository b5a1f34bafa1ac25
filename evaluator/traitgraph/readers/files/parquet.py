"""Parquet files, in and out. The library is large, so it is an extra and is imported only here."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from typing import IO, Any

from traitgraph.errors import InputError
from traitgraph.readers.files.unpacking import check_unpacked_size, damaged
from traitgraph.readers.values import limits, storable
from traitgraph.readers.values.reading import Record

MAGIC = b"PAR1"

_ROWS_READ_AT_ONCE = 64
_ROW_GROUP_BYTES = 16_000_000


def _library(subject: str) -> Any:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError(f"{subject} needs the parquet extra: pip install 'traitgraph[parquet]'") from None
    return pyarrow


def parquet_records(source: str, stream: IO[bytes]) -> Iterator[Record]:
    """Yield the rows of a Parquet file, a few at a time. Raises `InputError` if it is damaged or over a limit."""
    arrow = _library(f"{source} is a Parquet file, which")
    packed_bytes, number, unpacked_bytes = stream.seek(0, 2), 0, 0
    try:
        file = arrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        groups = (file.metadata.row_group(index) for index in range(file.num_row_groups))
        check_unpacked_size(source, sum(group.total_byte_size for group in groups), packed_bytes)
        # Python's times have no nanoseconds, and a data frame's index is no column.
        schema = arrow.schema(
            field.with_type(arrow.timestamp("us", field.type.tz)) if arrow.types.is_timestamp(field.type) else field
            for field in file.schema_arrow
            if not field.name.startswith("__index_level_")
        )
        unusual = [field.name for field in schema if "binary" in str(field.type) or "decimal" in str(field.type)]
        for batch in file.iter_batches(_ROWS_READ_AT_ONCE, columns=schema.names, use_threads=False):
            # A value that is stored once can stand in any number of rows.
            unpacked_bytes += batch.nbytes
            check_unpacked_size(source, unpacked_bytes, limits.UNPACKED_BYTES)
            for row in batch.cast(schema, safe=False).to_pylist(maps_as_pydicts="lossy"):
                number += 1
                yield Record(f"row {number}", row | {name: _usual(row[name]) for name in unusual})
    except (arrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise damaged(source, error) from None


def _usual(value: object) -> object:
    """Return the value with decimals as floats, and bytes as text. Bytes that are no text, such as a picture, go."""
    if isinstance(value, dict):
        return {key: _usual(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_usual(inner) for inner in value]
    try:
        return value.decode() if isinstance(value, bytes) else float(value) if isinstance(value, Decimal) else value
    except UnicodeDecodeError:
        return None


def write_parquet(stream: IO[bytes], columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> int:
    """Write the rows, and return their number. A column whose values are of several types is written as text."""
    arrow = _library("Writing Parquet")
    kinds: dict[str, set[type]] = {column: set() for column in columns}
    count = 0
    # The file starts with its columns' types, which only the last row settles.
    with tempfile.TemporaryFile() as spool:
        for row in rows:
            values = [row.get(column) for column in columns]
            for column, value in zip(columns, values, strict=True):
                kinds[column].update([] if value is None else [type(value)])
            pickle.dump(values, spool)
            count += 1
        types = [_column_type(arrow, kinds[column]) for column in columns]
        schema = arrow.schema(zip(columns, types, strict=True))
        with arrow.parquet.ParquetWriter(stream, schema, compression="zstd") as writer:
            for group in _row_groups(spool, count):
                cells = zip(zip(*group, strict=True), types, strict=True)
                writer.write_batch(arrow.record_batch([_array(arrow, *each) for each in cells], schema=schema))
    stream.flush()
    return count


def _row_groups(spool: IO[bytes], count: int) -> Iterator[list[list[object]]]:
    group, start = [], spool.seek(0)
    for number in range(1, count + 1):
        group.append(pickle.load(spool))
        if number == count or spool.tell() - start > _ROW_GROUP_BYTES:
            yield group
            group, start = [], spool.tell()


def _column_type(arrow: Any, kinds: set[type]) -> Any:
    for allowed, column_type in (
        ({bool}, arrow.bool_()),
        ({int}, arrow.int64()),
        ({int, float}, arrow.float64()),
        ({datetime}, arrow.timestamp("us", "UTC")),
        ({list}, arrow.list_(arrow.string())),
    ):
        if kinds and kinds <= allowed:
            return column_type
    return arrow.string()


def _array(arrow: Any, values: Sequence[Any], column_type: Any) -> Any:
    if column_type == arrow.string():
        values = [None if value is None else storable.as_written(value) for value in values]
    elif column_type == arrow.float64():
        values = [None if value is None else float(value) for value in values]
    elif arrow.types.is_list(column_type):
        values = [value and [storable.as_written(item) for item in value] for value in values]
    return arrow.array(values, column_type)
