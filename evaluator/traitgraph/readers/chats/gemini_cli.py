"""Gemini CLI sessions: one JSON object, or JSON Lines in which a later line can restate a message."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from traitgraph.readers.chats.blocks import text_of
from traitgraph.readers.chats.branch import Branch
from traitgraph.readers.chats.conversation import TurnCollector
from traitgraph.readers.chats.turns import Turn, calls_among, tool_call, tool_result
from traitgraph.readers.values import ids, storable
from traitgraph.readers.values.dates import time_or_none
from traitgraph.readers.values.json_values import as_object, as_text, at, first, objects
from traitgraph.readers.values.reading import BadRecord, MessageOrRejection, Reading, Record, Rejected


def recognises(records: Sequence[Mapping[str, object]]) -> bool:
    """Return whether any of a file's first records opens a session, or is from the log of prompts beside them."""
    return any(
        "sessionId" in record
        and (
            ("projectHash" in record and "startTime" in record)
            or any(message.get("type") == "gemini" for message in objects(record.get("messages")))
        )
        for record in records
    ) or (bool(records) and all(map(_is_logged_prompt, records)))


def _is_logged_prompt(record: Mapping[str, object]) -> bool:
    return record.keys() == {"sessionId", "messageId", "type", "message", "timestamp"} and record["type"] == "user"


def read_sessions(reading: Reading, records: Iterable[Record | Rejected]) -> Iterator[MessageOrRejection]:
    """Yield the replies in the file's sessions, and a `Rejected` for each bad line or message."""
    session: Mapping[str, object] = {}
    said: dict[str, Record] = {}
    for record in records:
        if isinstance(record, Rejected):
            yield record
            continue
        line = as_object(record.value)
        if "sessionId" in line and line["sessionId"] != session.get("sessionId"):
            yield from _messages(reading, session, said.values())
            session, said = line, {}
        messages = objects(line.get("messages") or at(line, "$set", "messages"))
        if said and any(map(_is_summary, messages)):
            # Compression restates the latest turns under new ids.
            messages = [message for message in messages if as_text(message.get("id")) in said]
        for message in [line] if "type" in line or "$rewindTo" in line else messages:
            said[as_text(message.get("id")) or f"#{len(said)}"] = Record(record.where, message)
    yield from _messages(reading, session, said.values())


def _is_summary(message: Mapping[str, object]) -> bool:
    return message.get("type") == "user" and text_of(message.get("content")).lstrip().startswith("<state_snapshot>")


def _messages(reading: Reading, session: Mapping[str, object], said: Iterable[Record]) -> Iterator[MessageOrRejection]:
    is_subagent = session.get("kind") == "subagent"
    if is_subagent and not reading.takes_subagents():
        return
    name = storable.name(session.get("sessionId"))
    conversation = TurnCollector(reading, name=name, meta={"subagent": True} if is_subagent else {})
    agent: str | None = "gemini-cli"
    before: dict[str, Branch] = {}
    follows_summary = False
    for record in said:
        reading.where, message = record.where, as_object(record.value)
        if branch := before.get(as_text(message.get("$rewindTo")) or "no id"):
            conversation.go_back(branch)
        before[as_text(message.get("id"))] = conversation.tip
        # The program itself answers a summary, in the model's name.
        is_canned = follows_summary and text_of(message.get("content")).startswith("Got it. Thanks for the additional")
        follows_summary = _is_summary(message)
        if is_canned:
            continue
        try:
            for turn in _turns(message, name):
                conversation.add(turn)
                agent = turn.agent or agent
            if message.get("type") == "error" and conversation.tip.prompt:
                error, time = text_of(message.get("content")), time_or_none(message.get("timestamp"))
                conversation.add(Turn("assistant", "", error=error, agent=agent, time=time))
        except BadRecord as error:
            yield reading.reject(record.where, error)
    yield from conversation.take_messages()


def _turns(message: Mapping[str, object], session: str | None) -> list[Turn]:
    """Return the turns in a message. Those of the types `info`, `warning` and `error` are the program's own."""
    content = message.get("content")
    if message.get("type") == "user":
        only_repeats_results = any("functionResponse" in part for part in objects(content))
        return [] if only_repeats_results else [Turn("user", text_of(message.get("displayContent") or content))]
    if message.get("type") != "gemini":
        return []
    tools = []
    for call in objects(message.get("toolCalls")):
        response = at(call, "result", "0", "functionResponse", "response")
        output = first(as_object(response), "output", "error") or response or first(call, "result", "resultDisplay")
        tools.append(tool_call(call.get("name"), call.get("args")))
        tools.append(tool_result(output, failed=call.get("status") in ("error", "cancelled")))
    source_id = storable.name(message.get("id"))
    reply = Turn(
        "assistant",
        text_of(content),
        calls=calls_among(tools),
        id=ids.exported_chat_id("gemini-cli", source_id, session),
        source_id=source_id,
        agent=storable.name(message.get("model")) or "gemini-cli",
        time=time_or_none(message.get("timestamp")),
    )
    return [reply, *tools]
