"""ChatGPT's data export: each conversation is a tree, of which the branch that the user last saw is read."""

import re
from collections.abc import Mapping

from traitgraph.message import Message
from traitgraph.readers.chats.blocks import text_of
from traitgraph.readers.chats.conversation import TurnCollector
from traitgraph.readers.chats.turns import Turn, action, tool_call, tool_result
from traitgraph.readers.values import ids, storable
from traitgraph.readers.values.dates import time_or_none
from traitgraph.readers.values.json_values import as_list, as_object, as_text, at, first, parsed
from traitgraph.readers.values.reading import BadRecord, Reading

# The page shows these as links. Plain 【…】 is ordinary punctuation in Chinese and Japanese, and stays.
_CITATION = re.compile(r"【[^【】†]*†[^【】]*】|\ue200(?:file)?cite\ue202[^\ue200\ue201]*\ue201")
_WIDGET = re.compile(r"\ue200(\w*)\ue202?([^\ue200\ue201]*)\ue201|[\ue203\ue204\ue206]")
_SPOKEN = (None, "text", "multimodal_text")


def recognises(record: Mapping[str, object]) -> bool:
    """Return whether the record is a conversation of a ChatGPT export."""
    nodes = record.get("mapping")
    return isinstance(nodes, Mapping) and (
        "current_node" in record or any("message" in as_object(node) for node in nodes.values())
    )


def read_conversation(reading: Reading, record: Mapping[str, object]) -> list[Message]:
    """Return the replies on the branch that the user last saw."""
    name = storable.name(first(record, "conversation_id", "id"))
    conversation = TurnCollector(
        reading,
        name=name,
        agent=storable.name(record.get("default_model_slug")) or "chatgpt",
        time=time_or_none(record.get("create_time")),
        meta=storable.meta({"title": record.get("title")}),
    )
    nodes = as_object(record["mapping"])
    for key in _path(nodes, as_text(record.get("current_node"))):
        for turn in _turns(key, as_object(at(nodes[key], "message")), name):
            conversation.add(turn)
    return conversation.take_messages()


def _path(nodes: Mapping[str, object], current: str) -> list[str]:
    """Return the keys of the nodes from the root to `current`, or to the latest leaf if there is no such node.

    Only `parent` links are followed, as some exports have no `children`.
    """
    if current not in nodes:
        parents = {as_text(at(node, "parent")) for node in nodes.values()}
        times = {key: time_or_none(at(node, "message", "create_time")) for key, node in nodes.items()}
        leaves = [key for key in reversed(list(nodes)) if key not in parents]
        current = max(leaves, key=lambda key: time.timestamp() if (time := times[key]) else 0, default="")
    path: dict[str, None] = {}
    while current and current in nodes:
        if current in path:
            raise BadRecord("the conversation's parent links form a loop")
        path[current] = None
        current = as_text(at(nodes[current], "parent"))
    return list(reversed(path))


def _turns(key: str, message: Mapping[str, object], conversation: str | None) -> list[Turn]:
    role, content = at(message, "author", "role"), as_object(message.get("content"))
    # Spoken replies are transcribed in an object among the parts; image objects have no text.
    text = text_of(as_list(content.get("parts"))) or as_text(first(content, "text", "result"))
    if role == "tool":
        return [tool_result(text)] if text else []
    if role in ("system", "developer") or content.get("content_type") == "user_editable_context":
        custom_instructions = text_of([content.get("user_profile"), content.get("user_instructions")])
        return [Turn("system", text or custom_instructions, hashed="")]
    if role == "assistant" and message.get("recipient") not in (None, "all"):
        return action(_reply(key, message, conversation, ""), tool_call(message["recipient"], text))
    if content.get("content_type") not in _SPOKEN or at(message, "metadata", "is_visually_hidden_from_conversation"):
        return []
    if role == "user":
        return [Turn("user", text)]
    if role != "assistant" or message.get("channel") == "analysis":
        return []
    return [_reply(key, message, conversation, text)]


def _reply(key: str, message: Mapping[str, object], conversation: str | None, text: str) -> Turn:
    cited = _CITATION.sub("", text)
    source_id = storable.name(message.get("id")) or storable.name(key)
    return Turn(
        "assistant",
        _WIDGET.sub(_shown_for, cited),
        hashed=cited,
        id=ids.exported_chat_id("chatgpt", source_id, conversation),
        source_id=source_id,
        agent=storable.name(at(message, "metadata", "model_slug")),
        time=time_or_none(message.get("create_time")),
    )


def _shown_for(widget: re.Match[str]) -> str:
    """Return the words that the page shows for a marker: a name or a link's title, and none for pictures and cards."""
    if widget[1] in ("entity", "product_entity"):
        return as_text(at(parsed(widget[2]), "1"))
    return widget[2].partition("\ue202")[0] if widget[1] in ("url", "link_title") else ""
