"""The attributes that Langfuse's SDKs send over OTLP."""

from collections.abc import Mapping

from traitgraph.readers.traces.conventions.convention import Convention, SpanKind
from traitgraph.readers.values.json_values import as_text

_KINDS: Mapping[str, SpanKind] = {
    "generation": "model_call",
    "tool": "tool",
    "agent": "agent",
    "span": "chain",
    "chain": "chain",
    "guardrail": "check",
    "evaluator": "check",
}

CONVENTION = Convention(
    kind=lambda span: _KINDS.get(as_text(span.get("langfuse.observation.type"))),
    input=lambda span: span.get("langfuse.observation.input"),
    output=lambda span: span.get("langfuse.observation.output"),
    how_to_record_text="Leave capture_input and capture_output on, and check Langfuse's mask function",
    conversation=("langfuse.session.id",),
    model=("langfuse.observation.model.name",),
    version=("langfuse.version", "langfuse.release"),
    usage=("langfuse.observation.usage_details",),
)
