"""The data export of claude.ai."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from traitgraph.message import Message
from traitgraph.readers.chats.blocks import text_of, tool_turns
from traitgraph.readers.chats.branch import Branch
from traitgraph.readers.chats.conversation import TurnCollector
from traitgraph.readers.chats.turns import Turn, calls_among, tool_call
from traitgraph.readers.values import ids, storable
from traitgraph.readers.values.dates import time_or_none
from traitgraph.readers.values.json_values import as_text, objects
from traitgraph.readers.values.reading import Reading

# Neither is part of the reply as it was shown: thinking is hidden, and an artifact opens in a panel of its own.
_ASIDE = re.compile(r"<(antThinking|antArtifact)\b(.*?)(?:</\1>\s*|\Z)", re.DOTALL)


def recognises(record: Mapping[str, object]) -> bool:
    """Return whether the record is a conversation of a claude.ai export."""
    return isinstance(record.get("chat_messages"), list)


def read_conversation(reading: Reading, record: Mapping[str, object]) -> list[Message]:
    """Return the conversation's replies, on every branch."""
    name = storable.name(record.get("uuid"))
    conversation = TurnCollector(
        reading,
        name=name,
        agent=storable.name(record.get("model")) or "claude",
        meta=storable.meta({"title": record.get("name")}),
    )
    branches: dict[str, Branch] = {}
    for message in _in_order(objects(record["chat_messages"])):
        parent = as_text(message.get("parent_message_uuid"))
        # First messages name a parent that does not exist, so a second child of it is an edited first prompt.
        branch = branches.setdefault(parent, conversation.tip) if parent else conversation.tip
        for turn in _turns(message, name):
            branch = conversation.add(turn, branch)
        branches[as_text(message.get("uuid"))] = branch
    return conversation.take_messages()


def _in_order(messages: list[Mapping[str, object]]) -> list[Mapping[str, object]]:
    """Return the messages in the order in which they were said.

    The array can be out of order, and a prompt shares its timestamp with its reply.
    """
    indexed = {index: message for message in messages if isinstance(index := message.get("index"), int)}
    if len(indexed) == len(messages):
        return [indexed[index] for index in sorted(indexed)]
    seen: Counter[object] = Counter()
    keys = []
    for position, message in enumerate(messages):
        time, is_reply = time_or_none(message.get("created_at")), message.get("sender") != "human"
        if time is None:
            return messages
        seen[time, is_reply] += 1
        keys.append((time, seen[time, is_reply], is_reply, position))
    return [messages[key[-1]] for key in sorted(keys)]


def _turns(message: Mapping[str, object], conversation: str | None) -> Iterator[Turn]:
    # Where there are blocks, `text` repeats them with thinking and placeholders mixed in.
    blocks = message.get("content")
    text = text_of(blocks)
    if not text and all(block.get("type") == "text" for block in objects(blocks)):
        text = as_text(message.get("text"))
    if message.get("sender") in ("human", "user"):
        yield Turn("user", text)
    elif message.get("sender") == "assistant":
        artifacts = [tool_call("artifact", body.strip()) for tag, body in _ASIDE.findall(text) if tag == "antArtifact"]
        tools = [*tool_turns(blocks), *artifacts]
        source_id = storable.name(message.get("uuid"))
        reply = Turn(
            "assistant",
            _ASIDE.sub("", text),
            calls=calls_among(tools),
            id=ids.exported_chat_id("claude-ai", source_id, conversation),
            source_id=source_id,
            time=time_or_none(message.get("created_at")),
        )
        yield from [*tools, reply] if reply.text.strip() else [reply, *tools]
