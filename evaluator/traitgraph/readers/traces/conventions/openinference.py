"""OpenInference, which Arize Phoenix uses."""

from collections.abc import Mapping

from traitgraph.readers.traces.conventions.convention import Convention, CutShort, SpanKind, kind_named, unflattened
from traitgraph.readers.traces.span import Span
from traitgraph.readers.values.json_values import as_object, at, objects, parsed


def _kind(span: Span) -> SpanKind | None:
    return kind_named(span.get("openinference.span.kind"))


def _listed(holder: Mapping[str, object], name: str) -> list[Mapping[str, object]]:
    """Return a list that is spelled out in flat attributes, or that a data frame has put together again."""
    if isinstance(whole := parsed(holder.get(name)), str):
        raise CutShort(whole)
    return objects(whole) or unflattened(holder, name)


def _flat(item: Mapping[str, object], prefix: str = "") -> dict[str, object]:
    """Return an object's values by dotted names, which is how they are sent. Some stores nest them."""
    flat: dict[str, object] = {}
    for key, value in item.items():
        is_nested = key in ("message", "message_content", "tool_call", "function") and isinstance(value, Mapping)
        flat |= _flat(as_object(value), f"{prefix}{key}.") if is_nested else {f"{prefix}{key}": value}
    return flat


def _said(span: Span, side: str) -> object:
    said = []
    for message in map(_flat, _listed(span.attributes, f"llm.{side}_messages") if _kind(span) == "model_call" else ()):
        blocks = [
            {"type": block.get("message_content.type"), "text": block.get("message_content.text")}
            for block in map(_flat, _listed(message, "message.contents"))
        ]
        calls = [
            {key: call.get(f"tool_call.function.{key}") for key in ("name", "arguments")}
            | {"id": call.get("tool_call.id")}
            for call in map(_flat, _listed(message, "message.tool_calls"))
        ]
        role = "tool" if message.get("message.tool_call_id") and not calls else message.get("message.role")
        content = message.get("message.content") or blocks
        said.append(
            {"role": role or ("user" if side == "input" else "assistant"), "content": content, "tool_calls": calls}
            | {"tool_call_id": message.get("message.tool_call_id")}
        )
    value = said or span.get(f"{side}.value") or at(span.attributes, side, "value")
    # Phoenix gives a GenAI span an `output.value` that only names the response and its model.
    keys = as_object(parsed(value)).keys() if span.get("gen_ai.response.id", "gen_ai.response.model") else None
    return None if keys and keys <= {"id", "model"} and _kind(span) != "tool" else value


CONVENTION = Convention(
    kind=_kind,
    input=lambda span: _said(span, "input"),
    output=lambda span: _said(span, "output"),
    how_to_record_text="Unset OPENINFERENCE_HIDE_INPUTS, OPENINFERENCE_HIDE_OUTPUTS and the other OPENINFERENCE_HIDE_ "
    "variables, and the same options of TraceConfig",
    tool_name=("tool.name",),
    call_id=("tool.id", "tool_call.id"),
    agent=("agent.name",),
    conversation=("session.id",),
    model=("llm.model_name",),
    input_tokens=("llm.token_count.prompt",),
    output_tokens=("llm.token_count.completion",),
)
