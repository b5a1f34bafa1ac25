"""Arize Phoenix: the spans of its REST API, and its data frames, which have a column for each attribute."""

from collections.abc import Iterator, Mapping

from traitgraph.readers.traces.containers import span_list
from traitgraph.readers.traces.containers.fields import by_plain_name
from traitgraph.readers.traces.span import Span
from traitgraph.readers.values.json_values import parsed, python_literal
from traitgraph.readers.values.storable import is_blank

_PREFIX = "attributes."


def recognises(record: Mapping[str, object]) -> bool:
    """Return whether the record is one of Phoenix's spans."""
    names = by_plain_name(record).keys()
    is_frame = {"contextspanid", "contexttraceid"} <= names and any(name.startswith("attributes") for name in names)
    return is_frame or ("spankind" in names and span_list.recognises(record))


def spans(record: Mapping[str, object]) -> Iterator[Span]:
    """Yield the one span that the record is."""
    columns = {
        name.removeprefix(_PREFIX): _literal(cell) if name.endswith("_messages") else cell
        for key, cell in record.items()
        if (name := str(key).strip().lower()).startswith(_PREFIX) and not is_blank(cell)
    }
    yield span_list.span_from(record, {"openinference.span.kind": by_plain_name(record).get("spankind"), **columns})


def _literal(cell: object) -> object:
    """Return the list in a cell, which a data frame saves to CSV as Python writes it."""
    return python_literal(value) if isinstance(value := parsed(cell), str) else value
