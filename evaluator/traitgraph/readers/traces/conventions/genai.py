"""OpenTelemetry's GenAI conventions: messages as attributes from 1.37 on, and as log records before."""

from collections.abc import Mapping

from traitgraph.readers.traces.conventions.convention import Convention, SpanKind, decoded, json_attribute
from traitgraph.readers.traces.span import Span
from traitgraph.readers.values.json_values import as_object, as_text, objects, parsed

_KINDS: Mapping[str, SpanKind] = {
    "chat": "model_call",
    "generate_content": "model_call",
    "text_completion": "model_call",
    "execute_tool": "tool",
    "invoke_agent": "agent",
}
_MESSAGE_EVENTS = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}


def _kind(span: Span) -> SpanKind | None:
    if operation := as_text(span.get("gen_ai.operation.name")):
        return _KINDS.get(operation)
    # The log records of a span that is not in the input still make a call.
    has_reply = any(name == "gen_ai.choice" or "gen_ai.output.messages" in said for name, said in _events(span))
    return "model_call" if has_reply or span.get("gen_ai.output.messages") else None


def _events(span: Span) -> list[tuple[str, Mapping[str, object]]]:
    # Some libraries keep the events in an attribute, since not every backend shows log records.
    kept = [(as_text(event.get("event.name")), event) for event in objects(parsed(span.get("events")))]
    return kept or [(event.name, event.attributes) for event in span.events]


def _recorded(span: Span, *names: str) -> object:
    """Return an attribute of the span, or of an event on it."""
    if value := json_attribute(span, *names):
        return value
    for event in span.events:
        if value := json_attribute(span._replace(attributes=event.attributes), *names):
            return value
    return None


def _input(span: Span) -> object:
    if _kind(span) == "tool":
        return span.get("gen_ai.tool.call.arguments")
    said = _recorded(span, "gen_ai.input.messages") or [
        {"content": None, **event, "role": _MESSAGE_EVENTS[name]}
        for name, event in _events(span)
        if name in _MESSAGE_EVENTS
    ]
    system = decoded(span.get("gen_ai.system_instructions")) or _recorded(span, "gen_ai.system_instructions")
    is_repeated = any(turn.get("role") == "system" for turn in objects(said))
    return {"system": None if is_repeated else system, "messages": said} if objects(said) else said


def _output(span: Span) -> object:
    if _kind(span) == "tool":
        return span.get("gen_ai.tool.call.result") or span.get("error.type")
    if said := _recorded(span, "gen_ai.output.messages"):
        return said
    choices = (parsed(event.get("message")) for name, event in _events(span) if name == "gen_ai.choice")
    replies = [{"role": "assistant", "content": None, **(as_object(each) or {"content": each})} for each in choices]
    return replies or span.get("final_result")


CONVENTION = Convention(
    kind=_kind,
    input=_input,
    output=_output,
    how_to_record_text="Set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true and export logs too, or set it to "
    "span_only with OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental",
    tool_name=("gen_ai.tool.name",),
    call_id=("gen_ai.tool.call.id",),
    tool_definitions=("gen_ai.tool.definitions",),
    agent=("gen_ai.agent.name",),
    conversation=("gen_ai.conversation.id",),
    model=("gen_ai.response.model", "gen_ai.request.model"),
    version=("gen_ai.agent.version",),
    response_id=("gen_ai.response.id",),
    input_tokens=("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"),
    output_tokens=("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"),
)
