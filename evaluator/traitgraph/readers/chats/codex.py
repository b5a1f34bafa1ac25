"""Codex CLI sessions: JSON Lines whose `response_item`s are the conversation. Its `event_msg`s only repeat them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from traitgraph.message import Message
from traitgraph.readers.chats.blocks import CALL_TYPES, texts_of
from traitgraph.readers.chats.branch import Branch
from traitgraph.readers.chats.chat_messages import turns_in
from traitgraph.readers.chats.conversation import TurnCollector
from traitgraph.readers.chats.turns import Turn, error_text
from traitgraph.readers.values import storable
from traitgraph.readers.values.dates import time_or_none
from traitgraph.readers.values.json_values import as_object, as_text, at
from traitgraph.readers.values.reading import BadRecord, MessageOrRejection, Reading, Record, Rejected

_LINE_TYPES = ("session_meta", "response_item", "turn_context", "event_msg")
# Codex sends these in the user's name.
_INSTRUCTIONS = re.compile(r"\s*(?:<(?:environment_context|user_instructions|skill)>|# AGENTS\.md instructions)")
_NOT_TYPED = re.compile(r"\s*</?(?:turn_aborted|user_shell_command|user_action|subagent_notification|image)\b")


def recognises(lines: Sequence[Mapping[str, object]]) -> bool:
    """Return whether any of a file's first lines is one that Codex writes."""
    return any(line.get("type") in _LINE_TYPES and isinstance(line.get("payload"), Mapping) for line in lines)


def read_session(reading: Reading, records: Iterable[Record | Rejected]) -> Iterator[MessageOrRejection]:
    """Yield the replies in a session, and a `Rejected` for each bad line."""
    session = _CodexSession(reading)
    for are_calls, stretch in groupby(records, _is_call):
        # Calls that are made together are one turn.
        for lines in [list(stretch)] if are_calls else ([record] for record in stretch):
            if isinstance(lines[0], Rejected):
                yield lines[0]
                continue
            reading.where = lines[0].where
            try:
                session.add([as_object(line.value) for line in lines if isinstance(line, Record)])
            except BadRecord as error:
                yield reading.reject(lines[0].where, error)
    messages = session.conversation.take_messages()
    reading.scratch.run("CREATE TABLE IF NOT EXISTS codex_replies (id TEXT PRIMARY KEY)")
    if session.fork:
        reading.held_back = partial(_own_replies, reading, session.fork, messages)
        return
    for message in messages:
        _is_new(reading, message)
        yield message


def _is_new(reading: Reading, message: Message) -> bool:
    """Note a reply, and return whether no other session of the input has had it."""
    return reading.scratch.run("INSERT OR IGNORE INTO codex_replies VALUES (?)", (message.id,)).rowcount == 1


def _own_replies(reading: Reading, fork: str, messages: list[Message]) -> list[Message]:
    """Return a fork's replies without those that it copied. Nothing in its file marks where the copy ends."""
    own = {message.id: message for message in messages if _is_new(reading, message)}
    return [
        replace(message, conversation=fork, follows=message.follows if message.follows in own else None)
        for message in own.values()
    ]


def _is_call(record: Record | Rejected) -> bool:
    line = as_object(record.value) if isinstance(record, Record) else {}
    return line.get("type") == "response_item" and at(line, "payload", "type") in CALL_TYPES


class _CodexSession:
    def __init__(self, reading: Reading) -> None:
        self._reading, self._model, self._is_left_out = reading, "codex", False
        self.conversation = TurnCollector(reading)
        self.fork: str | None = None
        """The session's name, if it opens with a copy of another session."""
        self._about: Mapping[str, object] = {}
        self._before_prompts: list[Branch] = []

    def add(self, lines: Sequence[Mapping[str, object]]) -> None:
        """Add one line, or several that are calls."""
        kind, payload = lines[0].get("type"), as_object(lines[0].get("payload"))
        if kind is None:
            raise BadRecord("not a line of a Codex session: it has no type")
        if kind == "session_meta" and self._about.get("forked_from_id") and not self._before_prompts:
            # The copied replies get the ids that they have in the session that they are from.
            self.fork = storable.name(self._about.get("id"))
            self._start({**self._about, "id": payload.get("id"), "base_instructions": payload.get("base_instructions")})
        elif kind == "session_meta" and self.conversation.tip is self.conversation.root:
            self._start(payload)
            self._about = payload
        elif kind == "event_msg" and payload.get("type") == "thread_rolled_back":
            self._roll_back(payload.get("num_turns"))
        elif kind == "turn_context":
            self._model = storable.name(payload.get("model")) or self._model
        elif kind == "event_msg" and payload.get("type") == "error" and self.conversation.tip.prompt:
            time = time_or_none(lines[0].get("timestamp"))
            self.conversation.add(Turn("assistant", "", error=error_text(payload), agent=self._model, time=time))
        elif kind == "response_item" and not self._is_left_out:
            time = time_or_none(lines[0].get("timestamp"))
            said = _typed(payload) if payload.get("role") == "user" else turns_in(line.get("payload") for line in lines)
            for turn in said:
                if turn.role == "user":
                    self._before_prompts.append(self.conversation.tip)
                self.conversation.add(turn._replace(agent=self._model, time=time))

    def _roll_back(self, turns: object) -> None:
        if isinstance(turns, int) and turns > 0 and (taken_back := self._before_prompts[-turns:]):
            self.conversation.go_back(taken_back[0])
            del self._before_prompts[-turns:]

    def _start(self, about: Mapping[str, object]) -> None:
        is_subagent = "subagent" in as_object(about.get("source"))
        self._is_left_out = is_subagent and not self._reading.takes_subagents()
        meta = {"folder": about.get("cwd"), "git_branch": at(about, "git", "branch"), "subagent": is_subagent or None}
        self.conversation = TurnCollector(self._reading, name=storable.name(about.get("id")), meta=storable.meta(meta))
        self.conversation.add(Turn("system", as_text(at(about, "base_instructions", "text"))))


def _typed(message: Mapping[str, object]) -> Iterator[Turn]:
    """Yield what the user typed as a prompt, and what Codex sent in their name as a system prompt."""
    texts = list(texts_of(message.get("content")))
    yield from (Turn("system", text) for text in texts if _INSTRUCTIONS.match(text))
    typed = [text for text in texts if not (_INSTRUCTIONS.match(text) or _NOT_TYPED.match(text))]
    if typed or not texts:
        yield Turn("user", "\n\n".join(typed))
