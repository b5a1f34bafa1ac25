"""Tables with one row per turn, in which a column says who spoke: the user's rows are prompts, not messages."""

from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from traitgraph.message import Message, MetaValue
from traitgraph.readers.chats import chat_messages
from traitgraph.readers.chats.cells import reply_text
from traitgraph.readers.chats.conversation import TurnCollector
from traitgraph.readers.chats.nested import holds_conversation
from traitgraph.readers.chats.providers import response_in
from traitgraph.readers.chats.references import reference_text
from traitgraph.readers.chats.speakers import SpeakerField, UnclearSpeakers
from traitgraph.readers.chats.turn_shapes import TurnShape, runs_backwards, shape_with, turn_shape
from traitgraph.readers.chats.turns import ROLES, Turn
from traitgraph.readers.tables.columns import NoContentColumn, is_exchange
from traitgraph.readers.values import storable
from traitgraph.readers.values.json_values import as_text
from traitgraph.readers.values.reading import Reading, quoted
from traitgraph.readers.values.storable import plain
from traitgraph.readers.values.trials import case_name, trial_in
from traitgraph.rubric.scales import Value

_SPEAKER_NAMES = ("role", "sender", "speaker", "from", "authorrole", "messagerole", "sendertype", "author", "type")
_OPEN_CONVERSATIONS = 10_000


def shape_of_rows(reading: Reading, sample: Sequence[Mapping[str, object]]) -> TurnShape | None:
    """Return the shape of rows that are turns, or `None` if each is a message. Raises an error if it is unclear."""
    mapping = reading.options.mapping
    column = None if "speaker" in mapping else usual_speaker_column(sample)
    if not (column or mapping.get("speaker")) and is_exchange(sample, mapping):
        return None
    if not column and all(holds_conversation(row, mapping) for row in sample[:3]):
        return None
    try:
        shape = turn_shape(sample, mapping)
    except UnclearSpeakers as error:
        raise NoContentColumn(f"{reading.source}: {error}.") from None
    if column and not (shape and shape.speaker.path == (column,)):
        return shape_with(SpeakerField((column,)), sample, mapping.get("content"))
    return shape


def refuse_newest_first(reading: Reading, shape: TurnShape, sample: Sequence[Mapping[str, object]]) -> None:
    """Raise an error if the turns run backwards, since each reply would get the prompt that came after it."""
    if shape.speaker.voice_of(sample[0]) == "assistant" and runs_backwards(sample):
        raise NoContentColumn(f"{reading.source} has its newest turn first. Sort it by time, with the oldest first.")


def usual_speaker_column(sample: Sequence[Mapping[str, object]]) -> str | None:
    """Return the column that says who spoke by its name as well as by its values, if the table has one.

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

    def __init__(self, reading: Reading, shape: TurnShape) -> None:
        speaker = shape.speaker.name
        self._reading, self._shape, self._speaker = reading, shape, speaker
        reading.roles_filled.add("speaker")
        self._open: OrderedDict[str | None, TurnCollector] = OrderedDict()
        self._trials: dict[str | None, str] = {}
        """By open conversation, the trial that its latest rows are from."""
        self._in_file_order: OrderedDict[str, Message | None] = OrderedDict()
        """A place for each message, which stays empty until it is known whether its conversation ends with it."""
        if reading.mapping.get("agent") == speaker:
            del reading.mapping["agent"]
        reading.notice(f"{quoted(speaker)} says who spoke: the assistant's rows are messages, the user's are prompts")
        if shape.speaker.names_agents:
            reading.notice("speakers with other names are taken for agents")
        if "speaker" not in reading.options.mapping and plain(speaker) not in _SPEAKER_NAMES:
            reading.notice("if every row is a reply, pass --map speaker=")

    def read(
        self,
        row: Mapping[str, object],
        content: str | None,
        cell: Mapping[str, object],
        time: datetime | None,
        meta: Mapping[str, MetaValue],
        scores: Mapping[str, Value],
    ) -> list[Message]:
        """Add a row's turns to its conversation, and return the messages that are now complete.

        `content` is the column that holds the text, if one has a usual name or is mapped.
        """
        name = storable.name(cell.get("conversation"))
        try:
            turns = list(chat_messages.turns_in(self._shape.said(row, content)))
        except chat_messages.UnknownRole:
            if name in self._open and not self._shape.speaker.holds_kinds:
                self._open[name].add(chat_messages.UNKNOWN_TURN)
            raise
        for turn in turns:
            storable.whole(turn.evidence or turn.text)
        if turns and turns[0].role == "assistant" and response_in(cell.get("content")):
            turns[0] = turns[0]._replace(text=reply_text(cell["content"]) or "", hashed=turns[0].text or None)
        reference = reference_text(cell.get("reference"))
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
            if turn.role == "system" and "parts" in row and turn.text.strip() in (conversation.tip.system or ""):
                continue
            if turn.role == "assistant":
                turn = turn._replace(source_id=source_id, time=time, meta=meta, scores=scores, reference=reference)
                turn = turn._replace(agent=agent or turn.agent, case=case_name(cell.get("case")))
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
