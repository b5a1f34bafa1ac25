"""The OpenAI Agents SDK's traces and spans, as its exporter uploads them."""

from collections.abc import Iterator, Mapping

from traitgraph.readers.chats.turns import error_text
from traitgraph.readers.traces.containers.fields import vendor_attributes
from traitgraph.readers.traces.span import WHOLE_TRACE, Span, id_or_none, nanoseconds, required_id
from traitgraph.readers.values.json_values import as_object, as_text, at, first

_KINDS = {"generation": "LLM", "response": "LLM", "function": "TOOL", "agent": "AGENT", "guardrail": "GUARDRAIL"}


def recognises(record: Mapping[str, object]) -> bool:
    """Return whether the record is one of the SDK's traces or spans."""
    return record.get("object") == "trace.span" or (record.get("object") == "trace" and "workflow_name" in record)


def spans(record: Mapping[str, object]) -> Iterator[Span]:
    """Yield the one span that the record is."""
    if record.get("object") == "trace":
        about = vendor_attributes(conversation=record.get("group_id"), metadata=record.get("metadata"))
        yield Span(trace_id=required_id(record.get("id"), "trace"), id=WHOLE_TRACE, attributes=about)
        return
    data = as_object(record.get("span_data"))
    yield Span(
        trace_id=required_id(record.get("trace_id"), "trace"),
        id=required_id(record.get("id"), "span"),
        parent_id=id_or_none(record.get("parent_id")),
        name=as_text(data.get("name")),
        start=nanoseconds(record.get("started_at")),
        end=nanoseconds(record.get("ended_at")),
        failed=bool(record.get("error")),
        error=error_text(at(record, "error", "data", "error") or record.get("error")),
        attributes=vendor_attributes(
            kind=_KINDS.get(as_text(data.get("type"))),
            input=data.get("input"),
            output=first(data, "output", "response"),
            model=data.get("model"),
            input_tokens=at(data, "usage", "input_tokens"),
            output_tokens=at(data, "usage", "output_tokens"),
        ),
    )
