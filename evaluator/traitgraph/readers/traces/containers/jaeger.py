"""Jaeger's JSON, as its query API returns it and its page downloads it."""

from collections.abc import Iterator, Mapping

from traitgraph.readers.chats.turns import error_text
from traitgraph.readers.traces.containers.fields import attributes_in
from traitgraph.readers.traces.span import Span, SpanEvent, id_or_none, required_id
from traitgraph.readers.values.json_values import as_text, at, objects
from traitgraph.readers.values.reading import BadRecord, quoted


def recognises(record: Mapping[str, object]) -> bool:
    """Return whether the record is a trace with its spans, or one of those spans."""
    return any({"traceID", "spanID", "operationName"} <= span.keys() for span in _spans_in(record)[:1])


def spans(record: Mapping[str, object]) -> Iterator[Span | BadRecord]:
    """Yield the trace's spans, and an error for each that is bad."""
    for span in _spans_in(record):
        try:
            yield _span(span, span.get("process") or at(record, "processes", as_text(span.get("processID"))))
        except BadRecord as error:
            yield error


def _spans_in(record: Mapping[str, object]) -> list[Mapping[str, object]]:
    return objects(record.get("spans")) or [record]


def _span(span: Mapping[str, object], process: object) -> Span:
    tags, start = attributes_in(span.get("tags")), _nanoseconds(span.get("startTime"))
    parents = (link.get("spanID") for link in objects(span.get("references")) if link.get("refType") == "CHILD_OF")
    logs = [(_nanoseconds(log.get("timestamp")), attributes_in(log.get("fields"))) for log in objects(span.get("logs"))]
    return Span(
        trace_id=required_id(span.get("traceID"), "trace"),
        id=required_id(span.get("spanID"), "span"),
        parent_id=id_or_none(next(parents, span.get("parentSpanID"))),
        name=as_text(span.get("operationName")),
        start=start,
        end=start + _nanoseconds(span.get("duration")),
        failed=tags.get("error") is True or tags.get("otel.status_code") == "ERROR",
        error=error_text(tags.get("otel.status_description")),
        lost_attributes=bool(tags.get("otel.dropped_attributes_count")),
        attributes={**attributes_in(at(process, "tags")), "service.name": at(process, "serviceName"), **tags},
        events=[SpanEvent(time, as_text(fields.get("event")), fields) for time, fields in logs],
    )


def _nanoseconds(microseconds: object) -> int:
    if not isinstance(count := microseconds or 0, int) or not 0 <= count < 2**52:
        raise BadRecord(f"{quoted(microseconds)} is not a number of microseconds")
    return count * 1000
