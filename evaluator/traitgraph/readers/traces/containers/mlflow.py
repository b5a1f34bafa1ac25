"""MLflow's traces, as `Trace.to_json` writes them."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress

from traitgraph.readers.traces.containers.fields import vendor_attributes
from traitgraph.readers.traces.containers.span_list import span_from
from traitgraph.readers.traces.span import Span
from traitgraph.readers.values import limits
from traitgraph.readers.values.json_values import as_object, at, first, objects, parsed


def recognises(record: Mapping[str, object]) -> bool:
    """Return whether the record is a trace, or a row of `search_traces` that holds one."""
    trace = _trace(record)
    return "spans" in as_object(trace.get("data")) and bool(
        first(as_object(trace.get("info")), "trace_id", "request_id")
    )


def spans(record: Mapping[str, object]) -> Iterator[Span]:
    """Yield the trace's spans, each with what is said of the whole trace."""
    trace = _trace(record)
    info = as_object(trace.get("info"))
    metadata = as_object(first(info, "trace_metadata", "request_metadata"))
    shared = vendor_attributes(
        conversation=metadata.get("mlflow.trace.session"),
        version=at(info, "tags", "service.version"),
        user=metadata.get("mlflow.trace.user"),
        metadata={**metadata, **as_object(info.get("tags"))},
    )
    for span in objects(at(trace, "data", "spans")):
        read = span_from(span, {**shared, "service.name": at(info, "tags", "service.name")})
        written = as_object(span.get("attributes"))
        own = {name: _scalar_in(value) for name, value in written.items() if not name.startswith("mlflow.")}
        yield read._replace(attributes={**read.attributes, **own})


def _scalar_in(value: object) -> object:
    """Return the short text, number or truth value in an attribute, each of which MLflow writes as JSON."""
    with suppress(ValueError):
        if isinstance(value, str) and len(value) < limits.NAME_BYTES and not value.lstrip().startswith(("[", "{")):
            return json.loads(value, parse_constant=str)
    return value


def _trace(record: Mapping[str, object]) -> Mapping[str, object]:
    return record if "info" in record else as_object(parsed(record.get("trace")))
