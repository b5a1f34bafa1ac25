"""Tells a reply from tool calls that were written down as its text."""

import re
from collections.abc import Mapping

from traitgraph.readers.chats.turns import Turn, tool_call
from traitgraph.readers.values.json_values import as_list, as_object, first, parsed

_MAY_BE_CALLS = re.compile(r"\s*(?:[\[{]|<tool_call>|Thought:|Action:)")
_TAGGED = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL)
_REACT_STEP = re.compile(r"\s*(?:Thought:.*?\n)?Action:([^\n]+)\n+Action Input:(.*)", re.DOTALL)
_CALL_TYPES = ("function", "function_call", "tool_use", "tool_call", "tool-call")
_CALL_IDS = ("toolCallId", "tool_call_id", "call_id")


def calls_written_in(said: object) -> list[Turn]:
    """Return the calls if a text, or a JSON value, is nothing but tool calls. An answer in JSON has none."""
    if isinstance(said, str):
        if not _MAY_BE_CALLS.match(said):
            return []
        if (step := _REACT_STEP.match(said)) and "Final Answer:" not in said:
            return [tool_call(step[1].strip(), step[2].partition("\nObservation:")[0].strip())]
        is_tagged = not _TAGGED.sub("", said).strip()
        said = [parsed(call) for call in _TAGGED.findall(said)] if is_tagged else parsed(said)
    holder = as_object(said)
    if not first(holder, "content", "text") and holder.keys() <= {"tool_calls", "toolCalls", "content", "text", "role"}:
        said = first(holder, "tool_calls", "toolCalls") or said
    calls = [_call(as_object(item)) for item in as_list(said) or [said]]
    return [call for call in calls if call] if all(calls) else []


def _call(item: Mapping[str, object]) -> Turn | None:
    function = as_object(first(item, "function", "function_call", "functionCall")) or item
    name = first(function, "name", "toolName", "tool_name")
    is_marked = item.get("type") in _CALL_TYPES or first(item, *_CALL_IDS) or item.keys() == {"name", "arguments"}
    has_arguments = function.keys() & {"arguments", "args", "input"}
    if not (isinstance(name, str) and has_arguments and (is_marked or function is not item)):
        return None
    return tool_call(name, first(function, "arguments", "args", "input"), first(item, *_CALL_IDS, "id"))
