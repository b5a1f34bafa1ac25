"""The blocks, or parts, of an API message's content: visible text, tool calls and tool results."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from traitgraph.readers.chats.turns import Turn, tool_call, tool_result
from traitgraph.readers.values import storable
from traitgraph.readers.values.json_values import as_object, as_text, at, first, objects

_LISTS, _OBJECTS = (list, tuple), (dict, Mapping)
_TEXT_BLOCKS = re.compile(r"(?:input|output|plain|rich)?text(?:block|content|part)?|markdown|refusal")
_NEVER_SAID = re.compile(
    r"(?:.*_)?(?:thinking|thoughts?|reasoning|summary|tool|function|call|image|audio|blob|file|document|citation)(?:_.*)?"
)
_OTHER_CALLS = (
    "tool_call",
    "tool-call",
    "toolCall",
    "custom_tool_call",
    "local_shell_call",
    "web_search_call",
    "mcp_call",
)
_OTHER_RESULTS = ("tool_call_response", "tool-result", "custom_tool_call_output", "local_shell_call_output")
CALL_TYPES = ("function_call", *_OTHER_CALLS)
RESULT_TYPES = ("function_call_output", *_OTHER_RESULTS)


def text_of(content: object) -> str:
    """Return the visible text of a `content`, which is a string or a list of blocks."""
    if isinstance(content, str) or not isinstance(content, (*_LISTS, *_OBJECTS)):
        return "" if storable.is_blank(content) else storable.as_written(content)
    return "\n\n".join(texts_of(content))


def texts_of(content: object) -> Iterator[str]:
    """Yield the text of each visible block of a `content`, leaving out thinking and blank blocks."""
    for block in content if isinstance(content, _LISTS) else [content]:
        if isinstance(block, _OBJECTS) and not block.get("thought"):
            if not block.get("type"):
                block = first(block, "text", "refusal")
            elif _is_for_text(as_text(block["type"])[:100]):
                block = first(block, "text", "refusal", "content")
        if isinstance(block, str) and block.strip():
            yield block.strip("\r\n")


def unknown_type_in(content: object) -> str | None:
    """Return the type of a block whose text is left out only because that type is not known, if there is one."""
    for block in objects(content):
        kind = as_text(block.get("type"))[:100]
        has_text = kind and not _is_for_text(kind) and as_text(first(block, "text", "content"))
        if has_text and not _NEVER_SAID.fullmatch(storable.snake_case(kind)):
            return kind
    return None


@lru_cache(maxsize=256)
def _is_for_text(kind: str) -> bool:
    return bool(_TEXT_BLOCKS.fullmatch(storable.snake_case(kind).replace("_", "")))


def tool_turns(content: object) -> Iterator[Turn]:
    """Yield a turn for each tool call and tool result among a `content`'s blocks."""
    is_one_block = isinstance(content, dict) and content.get("type") in ("tool_use", "tool_result")
    for block in objects([content] if is_one_block else content):
        kind = as_text(block.get("type"))
        if kind == "text" and len(block) == 2:
            continue
        if kind == "server_tool_call":
            call = tool_call(block.get("name"), block.get(kind), call_id_in(block))
            yield call._replace(hashed="", is_hosted=True)
        elif kind == "server_tool_call_response":
            yield tool_result(block.get(kind), call_id=call_id_in(block))._replace(hashed="", is_hosted=True)
        elif kind.endswith("tool_use") or kind == "function_call":
            call = tool_call(block.get("name"), first(block, "input", "arguments"), call_id_in(block))
            yield call._replace(is_hosted=True) if kind.endswith("_tool_use") else call
        elif kind.endswith("tool_result") or kind == "function_call_output":
            output, failed = first(block, "content", "output"), bool(block.get("is_error"))
            turn = tool_result(text_of(output), failed=failed, call_id=call_id_in(block))
            turn = turn._replace(is_hosted=True) if kind.endswith("_tool_result") else turn
            # A result that is data and not text, such as a search's, is still context.
            yield turn._replace(text=tool_result(output, failed=failed).text) if _is_data(output) else turn
        elif other := _other_tool_turn(kind, block):
            # Ids leave these out, and stored scores rest on ids.
            yield other._replace(hashed="")


def call_id_in(holder: Mapping[str, object]) -> object:
    """Return the id that a call, or a result, gives for the call."""
    return first(holder, "tool_call_id", "tool_use_id", "call_id", "toolCallId", "toolUseId", "id")


def output_of(result: object) -> object:
    """Return what a tool gave: the text of its blocks if it has any, and else the value as it is."""
    blocks = at(result, "content") if isinstance(result, Mapping) else result
    return (objects(blocks) and text_of(blocks)) or result


def _is_data(output: object) -> bool:
    is_picture = any(as_text(block.get("type")).endswith(("image", "file", "document")) for block in objects(output))
    return isinstance(output, list | Mapping) and bool(output) and not is_picture and not text_of(output)


def _other_tool_turn(kind: str, block: Mapping[str, object]) -> Turn | None:
    """Return the call or result in a block of Gemini, Bedrock, OpenTelemetry, Vercel or OpenAI's newer tools."""
    if call := block if kind in _OTHER_CALLS else as_object(first(block, "function_call", "functionCall", "toolUse")):
        arguments = first(call, "arguments", "args", "input", "action")
        return tool_call(first(call, "name", "toolName") or kind, arguments, call_id_in(call))
    other_keys = ("function_response", "functionResponse", "toolResult")
    if result := block if kind in _OTHER_RESULTS else as_object(first(block, *other_keys)):
        output = first(result, "response", "result", "output", "content")
        failed = result.get("status") == "error" or as_text(at(output, "type")).startswith("error")
        is_typed_value = kind == "tool-result" and "value" in as_object(output)
        output = output_of(at(output, "value") if is_typed_value else output)
        return tool_result(output, failed=failed, tool=first(result, "name", "toolName"), call_id=call_id_in(result))
    return None
