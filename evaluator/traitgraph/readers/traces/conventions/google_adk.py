"""Google's Agent Development Kit."""

from traitgraph.readers.traces.conventions.convention import Convention, SpanKind, json_attribute
from traitgraph.readers.traces.span import Span

_PREFIX = "gcp.vertex.agent."


def _kind(span: Span) -> SpanKind | None:
    # A tool's span has a request and a response too, both empty.
    if span.get(f"{_PREFIX}tool_call_args"):
        return "tool"
    return "model_call" if span.name == "call_llm" and span.get(f"{_PREFIX}llm_request") else None


CONVENTION = Convention(
    kind=_kind,
    input=lambda span: span.get(f"{_PREFIX}tool_call_args") or json_attribute(span, f"{_PREFIX}llm_request"),
    output=lambda span: span.get(f"{_PREFIX}tool_response") or json_attribute(span, f"{_PREFIX}llm_response"),
    how_to_record_text="Set ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS=true",
    conversation=(f"{_PREFIX}session_id",),
)
