"""The format of a backup: gzipped JSON Lines, with a header and then a line for each node and each relationship."""

import base64
import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from neo4j.spatial import CartesianPoint, Point, WGS84Point

from traitgraph_graph.errors import StoreError
from traitgraph_graph.store import Row

OWN_LABEL = "Tg[A-Z].*"
"""Matches the labels that mark a node as traitgraph's."""

_FORMAT = 1
_OPENING = b'{"traitgraph_backup":'
_GEOGRAPHIC_SRIDS = (4326, 4979)


def header_line(schema: list[Row]) -> bytes:
    """Return a backup's first line, which names its format and lists the constraints and indexes."""
    return _line({"traitgraph_backup": _FORMAT, "schema": schema})


def item_line(item: Row, values: Row, times: list[Row]) -> bytes:
    """Return the line of one node or relationship. `times` has the text of those of its values that are times."""
    time_keys = {time["key"] for time in times}
    others = {key: _as_json(value) for key, value in values.items() if key not in time_keys}
    return _line(item | {"values": others, "times": times})


def is_backup(file: Path) -> bool:
    """Return whether a file begins as a backup does. A Neo4j dump does not."""
    with suppress(gzip.BadGzipFile, EOFError, zlib.error), gzip.open(file) as lines:
        return lines.read(len(_OPENING)) == _OPENING
    return False


def checked_schema(file: Path) -> list[Row]:
    """Return a backup's constraints and indexes, after checking that all of it is there and undamaged."""
    lines = _lines(file)
    header = json.loads(next(lines))
    if header["traitgraph_backup"] > _FORMAT:
        raise StoreError(f"{file} was written by a newer traitgraph. Nothing was changed. Upgrade to restore it.")
    for _ in lines:
        pass  # gzip compares its checksum and length at the end.
    return list(header["schema"])


def items(file: Path) -> Iterator[tuple[Row, int]]:
    """Yield a backup's nodes and then its relationships, each with the size of its line."""
    lines = _lines(file)
    next(lines)
    for line in lines:
        item = json.loads(line)
        item["values"] = {key: _from_json(value) for key, value in item["values"].items()}
        yield item, len(line)


def _line(document: Row) -> bytes:
    return json.dumps(document, separators=(",", ":")).encode() + b"\n"


def _lines(file: Path) -> Iterator[bytes]:
    try:
        with gzip.open(file) as lines:
            yield from lines
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise StoreError(f"{file} is cut short or damaged ({error}). Nothing was changed. Use another copy.") from error


def _as_json(value: object) -> object:
    """Return a property's value as JSON can hold it. No property is a map, so maps stand for what JSON lacks."""
    match value:
        case str() | int() | float():
            return value
        case bytes():
            return {"bytes": base64.b64encode(value).decode()}
        case Point():
            return {"point": list(value), "srid": value.srid}
        case list():
            return [_as_json(element) for element in value]
    raise StoreError(f"a backup cannot hold a property of the type {type(value).__name__}, so none was written.")


def _from_json(value: Any) -> object:
    if isinstance(value, list):
        return [_from_json(element) for element in value]
    if not isinstance(value, dict):
        return value
    if "bytes" in value:
        return base64.b64decode(value["bytes"])
    return (WGS84Point if value["srid"] in _GEOGRAPHIC_SRIDS else CartesianPoint)(value["point"])
