"""OpenTelemetry's spans one by one, as SDKs print them and as trace stores return them."""

from collections.abc import Iterator, Mapping, Sequence

from traitgraph.readers.chats.turns import error_text
from traitgraph.readers.traces.containers.fields import attributes_in, by_plain_name
from traitgraph.readers.traces.span import Span, SpanEvent, id_or_none, nanoseconds, required_id
from traitgraph.readers.values.json_values import as_object, as_text, at, first, objects, parsed


def recognises(record: Mapping[str, object]) -> bool:
    """Return whether the record is a span with its attributes."""
    fields = _fields(record)
    has_start = "starttime" in fields or "starttimeunixnano" in fields
    return has_start and {"traceid", "spanid", "attributes"} <= fields.keys()


def spans(record: Mapping[str, object]) -> Iterator[Span]:
    """Yield the one span that the record is."""
    resource = record.get("resource")
    yield span_from(record, attributes_in(at(resource, "attributes") or resource))


def span_from(record: Mapping[str, object], shared: Mapping[str, object]) -> Span:
    """Return the span in a record. `shared` are further attributes, such as its resource's."""
    fields = _fields(record)
    status = at(fields.get("status"), "code") or at(fields.get("status"), "status_code") or fields.get("statuscode")
    failed = status == 2 or as_text(status).upper().endswith("ERROR")
    events = [event_from(event) for event in objects(parsed(first(fields, "events", "spanevents")))]
    return Span(
        trace_id=required_id(first(fields, "traceid", "contexttraceid"), "trace"),
        id=required_id(first(fields, "spanid", "contextspanid"), "span"),
        parent_id=id_or_none(first(fields, "parentspanid", "parentid")),
        name=as_text(fields.get("name")),
        start=nanoseconds(first(fields, "starttimeunixnano", "starttime")),
        end=nanoseconds(first(fields, "endtimeunixnano", "endtime")),
        failed=failed,
        error=_error(fields, events) if failed else None,
        lost_attributes=first(fields, "droppedattributescount", "droppedattributes") not in (None, 0, "0"),
        attributes={**shared, **attributes_in(parsed(fields.get("attributes")))},
        events=events,
    )


def event_from(record: Mapping[str, object], body: Mapping[str, object] | None = None) -> SpanEvent:
    """Return the event that is on a span or in a log record, with the record's body among its attributes."""
    fields = by_plain_name(record)
    attributes = {**attributes_in(fields.get("attributes")), **(body or {})}
    times = (nanoseconds(fields.get(key)) for key in ("timeunixnano", "observedtimeunixnano", "timestamp"))
    name = first(fields, "eventname", "name") or attributes.get("event.name")
    return SpanEvent(next(filter(None, times), 0), as_text(name), attributes)


def _error(fields: Mapping[str, object], events: Sequence[SpanEvent]) -> str | None:
    said = first(as_object(fields.get("status")), "message", "description") or fields.get("statusmessage")
    raised = (event.attributes.get("exception.message") for event in reversed(events))
    return error_text(said) or error_text(next(filter(None, raised), None))


def _fields(record: Mapping[str, object]) -> dict[str, object]:
    return by_plain_name(record["context"]) | by_plain_name(record) if "context" in record else by_plain_name(record)
