"""Chats that Copilot exports from VS Code: a list of requests, each with its response in parts."""

from collections.abc import Iterator, Mapping

from traitgraph.message import Message
from traitgraph.readers.chats.chat_messages import messages_of
from traitgraph.readers.chats.providers import ApiMessage
from traitgraph.readers.values.json_values import as_object, as_text, at, first, objects
from traitgraph.readers.values.reading import Reading


def recognises(record: Mapping[str, object]) -> bool:
    """Return whether the record holds requests, and names who responds to them."""
    return "responderUsername" in record and isinstance(record.get("requests"), list)


def read_conversation(reading: Reading, record: Mapping[str, object]) -> list[Message]:
    """Return the chat's replies. Text before a tool's call and text after it are two replies."""
    about = {"session_id": record.get("sessionId"), "agent": record["responderUsername"], **record}
    return messages_of(reading, about, [turn for request in objects(record["requests"]) for turn in _said(request)])


def _said(request: Mapping[str, object]) -> Iterator[ApiMessage]:
    yield {"role": "user", "content": at(request, "message", "text") or as_text(request.get("message"))}
    reply = {"role": "assistant", "model": request.get("modelId"), "timestamp": request.get("timestamp")}
    text, has_called = "", False
    for part in objects(request.get("response")):
        if part.get("kind") != "toolInvocationSerialized":
            text += _shown(part)
            continue
        told, details = part.get("invocationMessage"), as_object(part.get("resultDetails"))
        arguments = details.get("input") or at(told, "value") or told
        call = {"name": part.get("toolId"), "arguments": arguments, "id": part.get("toolCallId")}
        yield {**reply, "content": text, "tool_calls": [call]}
        if output := details.get("output"):
            yield {"role": "tool", "content": output, "tool_call_id": call["id"], "error": details.get("isError")}
        text, has_called = "", True
    if text.strip() or not has_called:
        yield {**reply, "content": text}


def _shown(part: Mapping[str, object]) -> str:
    """Return what a part adds to the reply. A sentence is cut into parts wherever it links to a file or a symbol."""
    kind = part.get("kind")
    if kind == "inlineReference":
        target = as_object(part.get(kind))
        path = as_text(target.get("path") or at(target, "uri", "path"))
        return as_text(first(part, "name") or target.get("name")) or path.rpartition("/")[2]
    if kind in ("markdownContent", "markdownVuln"):
        return as_text(at(part, "content", "value"))
    return as_text(part.get("value")) if kind is None else ""
