"""Puts the spans of a file aside on disk: the rest of their traces may be anywhere in the input."""

from collections.abc import Iterable, Iterator, Sequence

from traitgraph.readers.traces.containers.registry import container_of, items_in
from traitgraph.readers.values.json_values import as_object
from traitgraph.readers.values.reading import BadRecord, Reading, Record, Rejected, listed


def trace_format(values: Sequence[object]) -> str | None:
    """Return the format of a file that starts with these records, if it holds traces."""
    containers = (container_of(items_in(value)[0]) for value in values)
    return next((container.format for container in containers if container), None)


def is_trace_record(record: object) -> bool:
    """Return whether the record is a span, or a whole trace or export request."""
    return container_of(record) is not None


def collect_spans(reading: Reading, records: Iterable[Record | Rejected]) -> Iterator[Rejected]:
    """Put the records' spans aside for `assembling`, and yield a `Rejected` for each that is bad."""
    reading.scratch.run("CREATE TABLE IF NOT EXISTS spans (trace TEXT, file INTEGER, place TEXT, body BLOB)")
    reading.holds_spans = True
    for record in records:
        if isinstance(record, Rejected):
            yield record
            continue
        for item in items_in(record.value):
            try:
                for error in _put_aside(reading, record.where, item):
                    yield reading.reject(record.where, error)
            except BadRecord as error:
                yield reading.reject(record.where, error)


def _put_aside(reading: Reading, where: str, item: object) -> Iterator[BadRecord]:
    container, record = container_of(item), as_object(item)
    if container is None and (item == {} or record.get("data") == []):
        return
    if container is None:
        raise BadRecord(f"not a span like the others; its keys are {listed(record)}")
    for span in container.spans(record):
        if isinstance(span, BadRecord):
            yield span
        else:
            reading.latest_span = max(reading.latest_span, span.start)
            # A plain tuple is pickled in half the time.
            row = (reading.redactor.name(span.trace_id), reading.number, where, reading.scratch.sealed(tuple(span)))
            reading.scratch.run("INSERT INTO spans VALUES (?, ?, ?, ?)", row)
