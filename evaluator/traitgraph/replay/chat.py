"""Writes a stored conversation in the form of OpenAI's chat API, and reads the turn that comes back."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

from traitgraph.context import ContextTurn
from traitgraph.readers.chats.chat_messages import turns_in
from traitgraph.readers.chats.providers import response_in
from traitgraph.readers.chats.turns import as_seen, calls_among, within_limit
from traitgraph.readers.values.json_values import as_object, first, objects
from traitgraph.readers.values.reading import BadRecord
from traitgraph.readers.values.storable import well_formed
from traitgraph.store.replays import AgentTurn
from traitgraph.transcript import calls_by_result, tool_call_in

ChatMessages: TypeAlias = list[dict[str, Any]]

_UNNAMED_TOOL = "tool"
_NO_RESULT = "[The log has no result for this call.]"
_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema", "parameters_json_schema", "parametersJsonSchema")


def as_chat(system: str | None, turns: Sequence[ContextTurn]) -> ChatMessages:
    """Return the turns as chat messages. Servers insist that each call has a result at once, and each result a call."""
    calls = calls_by_result(turns)
    results = {call: turns[result].text for result, call in calls.items()}
    messages: ChatMessages = [{"role": "system", "content": system}] if system else []
    caller: dict[str, Any] = {}
    for at, turn in enumerate(turns):
        if not turn.is_tool:
            messages.append(caller := {"role": turn.kind, "content": turn.text})
        elif at not in calls:
            is_call = turn.kind == "tool_call"
            if not (is_call and at and turns[at - 1].kind in ("assistant", "tool_call")):
                messages.append(caller := {"role": "assistant", "content": None})
            name, arguments = tool_call_in(turn) if is_call else (None, "")
            # Nine letters and digits are the only form that every server takes.
            id, function = f"call{at:05}", {"name": name or _UNNAMED_TOOL, "arguments": _as_object(arguments)}
            caller.setdefault("tool_calls", []).append({"id": id, "type": "function", "function": function})
            result = results.get(at, _NO_RESULT) if is_call else turn.text
            messages.append({"role": "tool", "tool_call_id": id, "content": result})
    return messages


def _as_object(arguments: str) -> str:
    with suppress(ValueError, RecursionError):
        if isinstance(json.loads(arguments), dict):
            return arguments
    return json.dumps({"input": arguments} if arguments else {}, ensure_ascii=False)


def as_tools(definitions: object) -> list[dict[str, Any]]:
    """Return any provider's definitions of functions in OpenAI's form. A provider's own tools have none, and go."""
    return [{"type": "function", "function": each} for each in _functions(definitions)]


def _functions(definitions: object) -> Iterator[dict[str, Any]]:
    for tool in objects(definitions):
        yield from _functions(first(tool, "function_declarations", "functionDeclarations"))
        function = as_object(first(tool, "function", "toolSpec")) or tool
        schema = as_object(first(function, *_SCHEMA_KEYS))
        if function.get("name") and (schema or tool.get("type") in (None, "function", "custom")):
            described = {key: function[key] for key in ("name", "description", "strict") if function.get(key)}
            yield described | {"parameters": schema.get("json") or schema or {"type": "object", "properties": {}}}


def turn_in(answer: object) -> AgentTurn:
    """Return the turn in a text, a message or a provider's whole response, or why there is none."""
    answer = answer.model_dump(mode="json") if hasattr(answer, "model_dump") else answer
    if answer is None or isinstance(answer, str):
        answer = {"content": answer}
    if not isinstance(answer, Mapping):
        return AgentTurn(cause=f"it returned a {type(answer).__name__}, and not a text or one message")
    if not (response := response_in(answer)) and not {"content", "tool_calls", "choices"} & answer.keys():
        return AgentTurn(cause="it returned an object with neither content nor tool_calls")
    try:
        turns = [as_seen(turn) for turn in turns_in(response or [{"role": "assistant", **answer}])]
    except BadRecord as error:
        return AgentTurn(cause=f"its answer cannot be read: {error}")
    text = "\n\n".join(turn.text.strip() for turn in turns if turn.role == "assistant" and turn.text.strip())
    calls = [within_limit(well_formed(call)) for call in calls_among(turns)]
    if not (text or calls):
        return AgentTurn(cause="it answered nothing")
    return AgentTurn(within_limit(well_formed(text)) or None, calls)
