"""Tells a text file's format from its content. The extension only breaks ties."""

import json
import re
from collections.abc import Iterator
from functools import partial

from traitgraph.readers.chats.plain_text import read_text
from traitgraph.readers.detect.json_document import read_document
from traitgraph.readers.detect.records import read_grid, read_records
from traitgraph.readers.files.decoding import TextFile, as_guessed
from traitgraph.readers.files.json_stream import FILLER, from_first_value, json_lines
from traitgraph.readers.tables.columns import recognised
from traitgraph.readers.tables.delimited import Dialect, read_delimited, sniff
from traitgraph.readers.tables.header import filled
from traitgraph.readers.values.options import JSON_SHAPES, TRACE_FORMATS
from traitgraph.readers.values.reading import MessageOrRejection, Reading, UnknownFormat, quoted

TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
LINES_SUFFIXES = (".jsonl", ".ndjson")
PROSE_SUFFIXES = (".txt", ".text", ".md", ".markdown")

_HEAD = 1 << 22
_TITLE_ROWS = 4
_JSON_START = re.compile(r'\{\s*["}]|\[\s*(?:[{"\]]|\[\s*[{\["]|\Z)')


def read_text_file(reading: Reading, file: TextFile, suffix: str) -> Iterator[MessageOrRejection]:
    """Tell the file's format, and return its messages and rejections as that format's reader gives them."""
    wanted, mapping = reading.options.format, reading.options.mapping
    head = _head(file)
    if len(head) < _HEAD and not head.strip():
        return iter(())
    if wanted == "text" or (wanted is None and suffix in (".md", ".markdown")):
        return read_text(reading, as_guessed(reading, file))
    if wanted not in ("csv", "tsv") and (json_suffix := _json_suffix(reading, head, suffix)) is not None:
        return _read_json(reading, file, from_first_value(head), json_suffix)

    head = _head(file := as_guessed(reading, file))
    if wanted in ("csv", "tsv"):
        return read_delimited(reading, file, sniff(head, mapping, "\t" if wanted == "tsv" else ",\t;|"), read_grid)
    if dialect := _table_dialect(reading, head, suffix):
        return read_delimited(reading, file, dialect, read_grid)
    if suffix in PROSE_SUFFIXES or (not suffix and "\0\0" not in head):
        return read_text(reading, file)
    raise UnknownFormat(
        f"{reading.source} is in no known format: it begins {quoted(head.lstrip())}. "
        "To read the whole file as one message, pass --format text."
    )


def _head(file: TextFile) -> str:
    with file.open() as stream:
        return stream.read(_HEAD)


def _json_suffix(reading: Reading, head: str, suffix: str) -> str | None:
    """Return the suffix by which to read the file as JSON, or `None` if it is not JSON."""
    wanted, start = reading.options.format, from_first_value(head)
    said_json = wanted in ("json", "jsonl", *JSON_SHAPES) or (wanted in TRACE_FORMATS and start.startswith(("{", "[")))
    # A reply may well open with a fenced block of JSON, so only a name can say that a fence wraps the data.
    if said_json or (_JSON_START.match(start) and not head.lstrip().startswith(("```", "//"))):
        return suffix
    if suffix in (".json", *LINES_SUFFIXES) and (
        start.startswith(("{", "[")) or sniff(head, reading.options.mapping, ",\t;").header_index is None
    ):
        return suffix
    return ".jsonl" if _object_lines(start) > 1 and not _table_dialect(reading, head, suffix) else None


def _table_dialect(reading: Reading, head: str, suffix: str) -> Dialect | None:
    """Return how the text's rows are split, or `None` if it is no table."""
    options = reading.options
    dialect = sniff(head, options.mapping, ",\t;|" if suffix in TABLE_SUFFIXES else ",\t;")
    is_named = suffix in TABLE_SUFFIXES or "content" in options.mapping or options.format in TRACE_FORMATS
    return dialect if is_named or _is_table(reading, dialect, suffix) else None


def _is_table(reading: Reading, dialect: Dialect, suffix: str) -> bool:
    """Return whether the text is a table.

    Prose has commas too, so a file that is not named as a table must look very much like one.
    """
    header = [str(cell) for cell in dialect.header]
    if dialect.header_index is None:
        are_names = filled(header) > 1 and all(re.fullmatch(r"[\w .()-]{0,40}", cell) for cell in header)
        return are_names and dialect.regularity == 1 and len(dialect.rows) > 1 and dialect.is_tight
    above = dialect.rows[: dialect.header_index]
    if len(above) > _TITLE_ROWS or any(cell.startswith("```") for row in above for cell in row):
        # A reply that quotes a table.
        return False
    if len(header) == 1:
        return not suffix and dialect.header_index == 0 and header[0] in ("content", "text")
    return dialect.regularity > (0.5 if recognised(header, reading.options.mapping) > 1 else 0.8) and (
        dialect.is_tight or recognised(header, reading.options.mapping) > 1
    )


def _read_json(reading: Reading, file: TextFile, start: str, suffix: str) -> Iterator[MessageOrRejection]:
    wanted = reading.options.format
    if wanted == "jsonl" or (wanted != "inspect" and _is_lines(start, suffix)):
        reading.format = "jsonl"
        return read_records(reading, partial(json_lines, reading, file))
    return read_document(reading, file)


def _is_lines(start: str, suffix: str) -> bool:
    line, *rest = re.split(r"[\r\n]+", start.strip(), maxsplit=1)
    if line.strip() in ("{", "[", "[{") or (suffix not in LINES_SUFFIXES and line.rstrip().endswith(("[", "{"))):
        return False
    if not rest or FILLER.fullmatch(rest[0]):
        return suffix in LINES_SUFFIXES and not line.startswith("[")
    if _is_json(line):
        return True
    return not line.startswith("[") and (suffix in LINES_SUFFIXES or _object_lines(start) > 0)


def _object_lines(text: str) -> int:
    """Return how many of the first lines are whole objects, unindented. The very first may be the damaged one."""
    return sum(line.startswith("{") and _is_json(line) for line in re.split(r"[\r\n]+", text, maxsplit=4)[:4])


def _is_json(line: str) -> bool:
    try:
        json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return False
    return True
