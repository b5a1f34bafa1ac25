"""Tables with one row per turn, in which a column says who spoke: the user's rows are prompts, not messages."""

from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from traitgraph.message import Message, MetaValue
from traitgraph.readers.chats import chat_messages
from traitgraph.readers.chats.cells import reply_text
from traitgraph.readers.chats.conversation import TurnCollector
from traitgraph.readers.chats.providers import response_in
from traitgraph.readers.chats.references import reference_text
from traitgraph.readers.chats.turns import ROLES, Turn
from traitgraph.readers.values import storable
from traitgraph.readers.values.json_values import as_text
from traitgraph.readers.values.reading import Reading, quoted
from traitgraph.readers.values.storable import plain
from traitgraph.readers.values.trials import case_name, trial_in
from traitgraph.rubric.scales import Value

_SPEAKER_NAMES = ("role", "sender", "speaker", "from", "authorrole", "messagerole", "sendertype", "author", "type")
_OPEN_CONVERSATIONS = 10_000


def speaker_column(sample: Sequence[Mapping[str, object]]) -> str | None:
    """Return the column that says who spoke, if the table has one.

    A `role` column of job titles is not one: most of its values must be roles in a chat, and on both sides.
    """
    for column in dict.fromkeys(column for row in sample for column in row if plain(column) in _SPEAKER_NAMES):
        roles = [ROLES.get(as_text(row.get(column)).strip().lower()) for row in sample]
        if {"user", "assistant"} <= set(roles) and roles.count(None) * 4 < len(roles):
            return column
    return None


class ChatLog:
    """Builds messages from a table with one row per turn.

    Rows of different conversations may be interleaved, as in a log sorted by time.
    """

    UNUSED_ROLES = ("prompt", "evidence", "history")
    """The other rows give these."""

    def __init__(self, reading: Reading, speaker: str) -> None:
        self._reading, self._speaker = reading, speaker
        self._open: OrderedDict[str | None, TurnCollector] = OrderedDict()
        self._trials: dict[str | None, str] = {}
        """By open conversation, the trial that its latest rows are from."""
        self._in_file_order: OrderedDict[str, Message | None] = OrderedDict()
        """A place for each message, which stays empty until it is known whether its conversation ends with it."""
        if reading.mapping.get("agent") == speaker:
            del reading.mapping["agent"]
        reading.notice(f"{quoted(speaker)} says who spoke: the assistant's rows are messages, the user's are prompts")

    def read(
        self,
        row: Mapping[str, object],
        cell: Mapping[str, object],
        time: datetime | None,
        meta: Mapping[str, MetaValue],
        scores: Mapping[str, Value],
    ) -> list[Message]:
        """Add a row's turns to its conversation, and return the messages that are now complete."""
        said = {"role": row.get(self._speaker), "content": cell.get("content"), "tool_calls": row.get("tool_calls")}
        said |= {"tool_call_id": row.get("tool_call_id")}
        turns = list(chat_messages.turns_of(said))
        for turn in turns:
            storable.whole(turn.evidence or turn.text)
        if turns and turns[0].role == "assistant" and response_in(cell.get("content")):
            turns[0] = replace(turns[0], text=reply_text(cell["content"]) or "", hashed=turns[0].text or None)
        reference = reference_text(cell.get("reference"))
        name = storable.name(cell.get("conversation"))
        agent = storable.name(cell.get("agent")) if "agent" in self._reading.mapping else None
        source_id = storable.name(cell.get("id"))
        meta = {key: value for key, value in meta.items() if key != storable.snake_case(self._speaker)}

        conversation = self._open.pop(name, None) or TurnCollector(self._reading, name=name)
        self._open[name] = conversation
        if (trial := trial_in(meta)) and self._trials.setdefault(name, trial) != trial:
            self._trials[name] = trial
            conversation.start_afresh()
        if (system := storable.trimmed(cell.get("system"))) and system not in (conversation.tip.system or ""):
            conversation.add(Turn("system", system, hashed=""))
        for turn in turns:
            if turn.role == "assistant":
                turn = replace(
                    turn, agent=agent, source_id=source_id, time=time, meta=meta, scores=scores, reference=reference
                )
                turn = replace(turn, case=case_name(cell.get("case")))
            before, after = conversation.tip, conversation.add(turn)
            # Under `--final-only` a message takes its place when the next prompt shows that it ended its turn.
            final_only = self._reading.options.final_only
            old, new = (branch.before_prompt if final_only else branch.latest for branch in (before, after))
            if new and new != old:
                self._in_file_order.setdefault(new)
        settled = conversation.take_settled_messages()
        if len(self._open) > _OPEN_CONVERSATIONS:
            oldest = next(iter(self._open))
            settled += self._open.pop(oldest).take_messages()
            self._trials.pop(oldest, None)
        return self._next_in_order(settled)

    def close(self) -> Iterator[Message]:
        """Yield the messages that were still held back when the table ended."""
        for conversation in self._open.values():
            yield from self._next_in_order(conversation.take_messages())
        yield from filter(None, self._in_file_order.values())

    def _next_in_order(self, settled: list[Message]) -> list[Message]:
        """Put messages in their places, and return those that no longer wait for an earlier one."""
        for each in settled:
            # A table that names neither is one long conversation, in which nothing can occur twice.
            if (trial := trial_in(each.meta)) or "conversation" in self._reading.mapping:
                each = replace(each, record=self._reading.record_of_rows(each.conversation, trial))
            self._in_file_order[each.id] = each
        ready = []
        while message := next(iter(self._in_file_order.values()), None):
            del self._in_file_order[message.id]
            ready.append(message)
        return ready
