"""OpenLLMetry, by Traceloop. Its newer versions record model calls by the GenAI conventions."""

from traitgraph.readers.traces.conventions.convention import Convention, SpanKind, kind_named, unflattened
from traitgraph.readers.traces.span import Span
from traitgraph.readers.values.json_values import objects, parsed

_SESSION_KEYS = ("session_id", "conversation_id", "thread_id", "chat_id")


def _kind(span: Span) -> SpanKind | None:
    if span.get("llm.request.type") in ("chat", "completion") or span.get("gen_ai.completion.0.content"):
        return "model_call"
    return kind_named(span.get("traceloop.span.kind"))


def _said(span: Span, prefix: str, usual_role: str) -> list[dict[str, object]]:
    return [
        {
            "role": message.get("role") or usual_role,
            "content": _content(message.get("content")),
            "tool_calls": unflattened(message, "tool_calls"),
            "tool_call_id": message.get("tool_call_id"),
        }
        for message in unflattened(span.attributes, prefix)
        if message.get("role") != "thinking"
    ]


def _content(text: object) -> object:
    """Return a message's content, which is written as JSON when it is a list of blocks."""
    blocks = objects(parsed(text))
    is_blocks = any(block.get("type") in ("text", "tool_use", "tool_result", "image_url") for block in blocks)
    return blocks if is_blocks else text


CONVENTION = Convention(
    kind=_kind,
    input=lambda span: _said(span, "gen_ai.prompt", "user") or span.get("traceloop.entity.input"),
    output=lambda span: _said(span, "gen_ai.completion", "assistant") or span.get("traceloop.entity.output"),
    how_to_record_text="Set TRACELOOP_TRACE_CONTENT=true",
    tool_name=("traceloop.entity.name",),
    conversation=tuple(f"traceloop.association.properties.{key}" for key in _SESSION_KEYS),
)
