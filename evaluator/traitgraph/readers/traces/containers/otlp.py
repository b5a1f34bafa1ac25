"""OTLP/JSON export requests, as the collector's file exporter and Grafana Tempo write them."""

from collections.abc import Iterator, Mapping

from traitgraph.readers.traces.containers.fields import attributes_in, by_plain_name, untyped
from traitgraph.readers.traces.containers.span_list import event_from, span_from
from traitgraph.readers.traces.span import Span, id_or_none
from traitgraph.readers.values.json_values import as_object, at, first, objects, parsed
from traitgraph.readers.values.reading import BadRecord

_SIGNALS = {"resourcespans", "resourcelogs", "resourcemetrics"}


def recognises(record: Mapping[str, object]) -> bool:
    """Return whether the record is an export request, of spans or of what is written beside them."""
    request = _request(record)
    return bool(_SIGNALS & request.keys()) or any(map(_scopes, objects(request.get("batches"))))


def spans(record: Mapping[str, object]) -> Iterator[Span | BadRecord]:
    """Yield the request's spans, its log records as parts of their spans, and an error for each that is bad."""
    request = _request(record)
    for batch in (*objects(first(request, "resourcespans", "batches")), *objects(request.get("resourcelogs"))):
        resource = attributes_in(at(batch, "resource", "attributes"))
        for scope in _scopes(batch):
            for item in objects(first(scope, "spans", "logRecords", "log_records")):
                try:
                    yield from [span_from(item, resource)] if "spans" in scope else _logged(item)
                except BadRecord as error:
                    yield error


def _request(record: Mapping[str, object]) -> dict[str, object]:
    return by_plain_name(as_object(record.get("trace")) or record)


def _scopes(batch: Mapping[str, object]) -> list[Mapping[str, object]]:
    return objects(first(by_plain_name(batch), "scopespans", "instrumentationlibraryspans", "scopelogs"))


def _logged(record: Mapping[str, object]) -> Iterator[Span]:
    fields = by_plain_name(record)
    event = event_from(record, as_object(parsed(untyped(fields.get("body")))))
    trace_id, span_id = id_or_none(fields.get("traceid")), id_or_none(fields.get("spanid"))
    # An application's ordinary log lines come the same way.
    if trace_id and span_id and event.name.startswith("gen_ai."):
        yield Span(trace_id=trace_id, id=span_id, events=[event])
