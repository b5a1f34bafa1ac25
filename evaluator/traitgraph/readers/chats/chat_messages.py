"""Conversations as lists of `role` and `content`, the form of the OpenAI and Anthropic APIs."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from traitgraph.message import Message
from traitgraph.readers.chats.blocks import CALL_TYPES, call_id_in, text_of, texts_of, tool_turns, unknown_type_in
from traitgraph.readers.chats.conversation import TurnCollector
from traitgraph.readers.chats.finished_calls import calls_around_text
from traitgraph.readers.chats.providers import response_in, tool_definitions_in
from traitgraph.readers.chats.references import reference_in
from traitgraph.readers.chats.turn_shapes import mended
from traitgraph.readers.chats.turns import (
    ROLES,
    Turn,
    action,
    agent_name,
    calls_among,
    error_text,
    tool_call,
    tool_result,
)
from traitgraph.readers.chats.written_calls import calls_written_in
from traitgraph.readers.values import storable
from traitgraph.readers.values.dates import time_or_none
from traitgraph.readers.values.json_values import as_list, as_object, as_text, at, first, objects, reach
from traitgraph.readers.values.reading import BadRecord, Reading, quoted
from traitgraph.readers.values.trials import case_name

_TURN_KEYS = ("messages", "conversation", "conversations", "chosen")
_NAME_KEYS = ("conversation_id", "session_id", "thread_id", "id")
_AGENT_KEYS = ("agent", "model")
_TIME_KEYS = ("created_at", "timestamp", "created")
_REPLY_KEYS = ("chosen", "response", "completion", "output")
_NOT_META = {*_TURN_KEYS, *_NAME_KEYS, *_AGENT_KEYS, *_TIME_KEYS, *_REPLY_KEYS, "rejected", "system", "tools"}
# Ids hash a reply without this form of thinking, and with any other.
_THINKING = re.compile(r"\A\s*<(think|thinking)>.*?</\1>", re.DOTALL)

_TOOLS_RESULT = re.compile(r"\[(\w+)(?: [^\n]*)?\] Result:")
_TYPED = re.compile(r"<(task|feedback|answer|user_message)>\s*(.*?)\s*</\1>", re.DOTALL)

UNKNOWN_TURN = Turn("command", "")
"""Stands for a turn that may have been the user's, so that no later reply gets a prompt that was already answered."""


class UnknownRole(BadRecord):
    """An error for a turn that does not say who spoke in any known way."""


def recognises(record: Mapping[str, object]) -> bool:
    """Return whether the record holds a list of turns that have a `role`."""
    return record.get("messages") == [] or bool(_said(record))


def _said(record: Mapping[str, object]) -> Sequence[object]:
    return next((as_list(record[key]) for key in _TURN_KEYS if is_chat(record.get(key))), ())


def is_chat(value: object) -> bool:
    """Return whether the value is a list of turns that have a `role`."""
    return any("role" in turn for turn in objects(value))


def read_conversation(reading: Reading, record: Mapping[str, object]) -> list[Message]:
    """Return the replies in a record that holds a list of `role` and `content`."""
    said = mended(_said(record))
    # Preference pairs and request logs keep the last reply, or else the prompt, outside the list.
    if said and as_object(said[-1]).get("role") != "assistant":
        reply = reply_in(first(record, *_REPLY_KEYS) or at(record, "choices", "0", "message"))
        response = response_in(first(record, *_REPLY_KEYS) or record)
        last: Sequence[object] = response or ()
        if isinstance(reply, str) and reply.strip():
            last = [{"role": "assistant", "content": reply}]
        elif not (reply or response) and any(key in record for key in _REPLY_KEYS):
            last = [{"role": "assistant", "content": None}]
        if "chosen" not in record and (response or (last and "call_type" in record)):
            return messages_of(reading, record, last, history=said)
        said += last
    elif len(said) == 1 and (prompt := record.get("prompt")):
        said[:0] = as_list(prompt) if is_chat(prompt) else [{"role": "user", "content": prompt}]
    return messages_of(reading, record, said)


def messages_of(
    reading: Reading, record: Mapping[str, object], said: Iterable[object], history: Sequence[object] = ()
) -> list[Message]:
    """Return the replies among the turns. `history` is what a logged request sent before them: only context."""
    conversation = collector_for(reading, record, is_request=bool(history))
    for turn in known_turns(reading, history, is_history=True):
        conversation.add(turn._replace(is_recalled=turn.role == "assistant"))
    is_awaited = True
    for turn in known_turns(reading, said):
        conversation.add(turn)
        is_awaited = turn.role != "assistant" or not turn.text.strip()
    if is_awaited and (error := error_text(record.get("error"))):
        conversation.add(Turn("assistant", "", error=error))
    return conversation.take_record()


def collector_for(reading: Reading, record: Mapping[str, object], *, is_request: bool = False) -> TurnCollector:
    """Start the conversation in a record, which gives its name, agent, time, meta and system prompt."""
    mapping = reading.options.mapping

    def value_for(role: str, *usual_keys: str) -> object:
        if role not in mapping:
            return first(record, *usual_keys)
        wanted = storable.snake_case(mapping[role])
        key = next((key for key in record if storable.snake_case(str(key)) == wanted), mapping[role])
        if (value := reach(record, key) if key else None) is not None:
            reading.mapping[role] = mapping[role]
            reading.roles_filled.add(role)
        return value

    value_for("reference")
    agent = agent_name(value_for("agent", *_AGENT_KEYS))
    conversation = TurnCollector(
        reading,
        name=storable.name(value_for("id")) or storable.name(value_for("conversation", *_NAME_KEYS)),
        agent=agent,
        overrules_turns=bool(mapping.get("agent") or isinstance(record.get("agent"), Mapping)),
        is_request=is_request,
        time=time_or_none(value_for("time", *_TIME_KEYS)),
        meta=storable.meta(
            {
                str(key): value
                for key, value in {**as_object(record.get("metadata")), **record}.items()
                if key not in _NOT_META and isinstance(value, str | int | float)
            }
        ),
        reference=reference_in(record, mapping),
        case=case_name(value_for("case")),
        tool_definitions=tool_definitions_in(record),
    )
    conversation.add(Turn("system", text_of(value_for("system", "system")), hashed=text_of(record.get("system"))))
    return conversation


def known_turns(reading: Reading, said: Iterable[object], *, is_history: bool = False) -> list[Turn]:
    """Return what `turns_in` does, with a notice in place of each turn whose speaker is not known.

    Raises `UnknownRole` if that leaves no reply, as those turns may be the replies.
    """
    turns: list[Turn] = []
    faults = []
    for message in _with_calls_joined(said):
        try:
            turns += turns_of(message)
        except UnknownRole as fault:
            faults.append(fault)
            turns.append(UNKNOWN_TURN)
    if faults and not (is_history or any(turn.role == "assistant" for turn in turns)):
        raise faults[0]
    for each in faults:
        reading.notice_of_kind("unknown role", f"{each}: such turns were left out")
    return turns


def turns_in(said: Iterable[object]) -> Iterator[Turn]:
    """Yield the turns in a list of API messages. Calls that stand in it by themselves are one turn of the assistant."""
    for message in _with_calls_joined(said):
        yield from turns_of(message)


def _with_calls_joined(said: Iterable[object]) -> Iterator[object]:
    for are_calls, items in groupby(said, lambda item: at(item, "type") in CALL_TYPES and not at(item, "role")):
        stretch = list(items)
        yield from [{"role": "assistant", "content": stretch}] if are_calls else stretch


def turns_of(message: object) -> Iterator[Turn]:
    """Yield the turns in one API message.

    There can be several: it may carry tool results, text and tool calls together.
    """
    if not isinstance(message, Mapping):
        raise UnknownRole(f"a turn is {quoted(message)}, not an object with a role")
    if "role" not in message and "type" in message:
        yield from tool_turns([message])
        return
    spelled, content = as_text(message.get("role")).strip().lower(), message.get("content", message.get("parts"))
    role = ROLES.get(spelled)
    if role is None:
        raise UnknownRole(
            f"a turn has the role {quoted(message.get('role'))}, which is not user, assistant, system or tool"
        )
    if role == "tool_call":
        yield from action(Turn("assistant", ""), tool_call(None, content))
    elif role == "tool_result":
        whole = tool_result(
            text_of(content) or content,
            failed=bool(message.get("error")),
            tool=first(message, "name", "function"),
            call_id=call_id_in(message),
        )
        results = [turn for turn in tool_turns(content) if turn.hashed == ""] or [whole]
        yield results[0]._replace(hashed=whole.hashed, call_id=results[0].call_id or whole.call_id)
        yield from results[1:]
    elif role == "assistant":
        text = _THINKING.sub("", text_of(content) or as_text(message.get("refusal")))
        tools = list(tool_turns(content))
        for call in objects(message.get("tool_calls")) + objects([message.get("function_call")]):
            function = as_object(call.get("function")) or call
            name, arguments = first(function, "name", "function"), function.get("arguments")
            hashed = tool_call(name, arguments, call_id_in(call))
            # LangChain's key is `args`, which ids leave out. Stored scores rest on that.
            langchain = arguments is None and function.get("args")
            shown = tool_call(name, langchain, call_id_in(call)) if langchain else hashed
            tools.append(shown._replace(hashed=hashed.hashed) if langchain else shown)
        # Ids still hash the text of calls that were written as a reply.
        written = [call._replace(hashed="") for call in calls_written_in(text)]
        earlier, later = ([], []) if tools else calls_around_text(message)
        tools = tools or later or written
        yield from earlier
        yield Turn(
            role,
            "" if written else text,
            hashed=text if written else None,
            calls=calls_among(tools),
            unknown_block=unknown_type_in(content),
            source_id=storable.name(message.get("id")),
            agent=agent_name(first(message, "model", "name")),
            time=time_or_none(first(message, *_TIME_KEYS)),
        )
        yield from tools
    else:
        results = list(tool_turns(content))
        yield from results
        if (text := text_of(content)).strip() or not results:
            turn = _in_the_users_name(text, content) if role == "user" else Turn(role, text)
            yield turn._replace(unknown_block=kind) if (kind := unknown_type_in(content)) else turn


def _in_the_users_name(text: str, content: object) -> Turn:
    """Return a user's turn, without what Cline and its forks send in it: a tool's result, and the editor's state."""
    if not isinstance(content, list) or not (text.startswith("[") or "<environment_details>" in text):
        return Turn("user", text)
    typed = "\n\n".join(part for part in texts_of(content) if not part.startswith("<environment_details>"))
    if result := _TOOLS_RESULT.match(typed):
        if feedback := _TYPED.search(typed):
            return Turn("user", feedback[2], hashed=text)
        return tool_result(typed[result.end() :], tool=result[1])
    task = _TYPED.fullmatch(typed)
    return Turn("user", task[2] if task else typed, hashed=text)


def reply_in(cell: object) -> object:
    """Return the text of a cell that holds an API's response, message or blocks.

    Any other cell is returned as it is.
    """
    if isinstance(cell, str) or not isinstance(cell, list | Mapping):
        return cell
    message = at(cell, "choices", "0", "message") or (objects(cell)[-1] if is_chat(cell) else cell)
    if "role" in as_object(message):
        return None if at(message, "role") == "user" else text_of(at(message, "content"))
    if any(block.get("type") in ("text", "output_text") for block in objects(cell)):
        return text_of(cell)
    return cell or None


def prompt_in(cell: object) -> object:
    """Return what the user said last, in a cell that holds a chat. Any other cell is returned as it is."""
    if isinstance(cell, str) or not is_chat(cell):
        return cell
    asked = [text_of(turn.get("content")) for turn in objects(cell) if turn.get("role") == "user"]
    return next(filter(None, reversed(asked)), None)
