"""The Vercel AI SDK."""

from traitgraph.readers.traces.conventions.convention import Convention, SpanKind, json_attribute
from traitgraph.readers.traces.span import Span
from traitgraph.readers.values.json_values import as_text, objects

_SESSION_KEYS = ("sessionId", "session_id", "conversationId", "threadId", "chatId")


def _kind(span: Span) -> SpanKind | None:
    operation = as_text(span.get("ai.operationId"))
    if operation.endswith((".doGenerate", ".doStream")):
        return "model_call"
    return "tool" if operation == "ai.toolCall" else "chain" if operation.endswith(("Text", "Object")) else None


def _input(span: Span) -> object:
    return span.get("ai.toolCall.args", "ai.toolCall.input") or json_attribute(span, "ai.prompt.messages", "ai.prompt")


def _output(span: Span) -> object:
    if _kind(span) == "tool":
        return span.get("ai.toolCall.result", "ai.toolCall.output")
    text = span.get("ai.response.text", "ai.response.object")
    calls = [{**call, "type": "tool-call"} for call in objects(json_attribute(span, "ai.response.toolCalls"))]
    return [{"role": "assistant", "content": [text, *calls]}] if text or calls else None


CONVENTION = Convention(
    kind=_kind,
    input=_input,
    output=_output,
    how_to_record_text="Leave recordInputs and recordOutputs on in experimental_telemetry",
    tool_name=("ai.toolCall.name",),
    call_id=("ai.toolCall.id",),
    tool_definitions=("ai.prompt.tools",),
    agent=("ai.telemetry.functionId",),
    conversation=tuple(f"ai.telemetry.metadata.{key}" for key in _SESSION_KEYS),
    model=("ai.response.model", "ai.model.id"),
    input_tokens=("ai.usage.inputTokens", "ai.usage.promptTokens"),
    output_tokens=("ai.usage.outputTokens", "ai.usage.completionTokens"),
)
