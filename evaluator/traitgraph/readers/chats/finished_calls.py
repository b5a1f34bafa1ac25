"""Tool calls that a message holds together with their results, as in the Vercel AI SDK's `UIMessage`."""

from collections.abc import Iterator, Mapping

from traitgraph.readers.chats.turns import Turn, tool_call, tool_result
from traitgraph.readers.values.json_values import as_object, as_text, first, objects


def calls_around_text(message: Mapping[str, object]) -> tuple[list[Turn], list[Turn]]:
    """Return the calls and results that come before the message's last text, and those that come after it."""
    parts = objects(message.get("parts") or message.get("content"))
    before: list[Turn] = []
    after: list[Turn] = []
    for part in parts if has_call_parts(parts) else objects(message.get("toolInvocations")):
        if call := _call_in(part):
            # Ids leave these out, and stored scores rest on ids.
            after += [turn._replace(hashed="") for turn in _turns_of(call)]
        elif part.get("type") == "text" and as_text(part.get("text")).strip():
            before, after = before + [turn._replace(is_hosted=True) for turn in after], []
    return before, after


def has_call_parts(parts: object) -> bool:
    """Return whether some of a message's parts are such calls."""
    return any(map(_call_in, objects(parts)))


def _call_in(part: Mapping[str, object]) -> Mapping[str, object]:
    return part if "state" in part and "toolCallId" in part else as_object(part.get("toolInvocation"))


def _turns_of(call: Mapping[str, object]) -> Iterator[Turn]:
    name, call_id = call.get("toolName") or as_text(call.get("type")).removeprefix("tool-"), call.get("toolCallId")
    yield tool_call(name, first(call, "input", "args"), call_id)
    if call.keys() & {"output", "result", "errorText"}:
        output = first(call, "errorText", "output", "result")
        yield tool_result(output, failed=bool(call.get("errorText")), tool=name, call_id=call_id)
