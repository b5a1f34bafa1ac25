"""Rows whose cell for the message holds a whole conversation."""

from collections.abc import Mapping

from traitgraph.message import Message
from traitgraph.readers.chats.blocks import text_of
from traitgraph.readers.chats.chat_messages import known_turns, reply_in
from traitgraph.readers.chats.conversation import TurnCollector
from traitgraph.readers.chats.providers import dialogue_in, turn_list
from traitgraph.readers.chats.references import reference_text
from traitgraph.readers.chats.turn_shapes import mended
from traitgraph.readers.chats.turns import Turn
from traitgraph.readers.values import storable
from traitgraph.readers.values.reading import Reading


def turns_in_cell(reading: Reading, cell: object, prompt: str | None) -> list[Turn] | None:
    """Return the turns of a cell that holds more than one reply's message, or `None` for any other cell.

    The row's prompt opens a list in which the user does not speak.
    """
    if said := dialogue_in(cell):
        return known_turns(reading, mended(said))
    if len(said := turn_list(cell) or []) > 1 or any(turn.get("role") == "user" for turn in said):
        return [Turn("user", prompt or ""), *known_turns(reading, mended(said))]
    return None


def replies_in_cell(
    reading: Reading, turns: list[Turn], row: Message, cell: Mapping[str, object], *, was_a_row: bool
) -> list[Message]:
    """Return the replies among a cell's turns. `row` has all that the other cells say, and the id of the row itself.

    Where the row's own text is its last reply, plain or as JSON, that reply has the row's id. Stores rest on this.
    """
    conversation = TurnCollector(
        reading,
        name=row.conversation or row.source_id,
        agent=row.agent,
        time=row.created_at,
        meta=row.meta,
        reference=reference_text(cell.get("reference")),
        trial_key=row.trial_key if row.source_id or row.prompt else None,
        case=row.case,
    )
    replies = [at for at, turn in enumerate(turns) if turn.role == "assistant" and turn.text.strip()]
    if replies:
        last = turns[replies[-1]]
        is_same = len(replies) == 1 or storable.trimmed(reply_in(cell["content"])) == storable.trimmed(last.text)
        turns[replies[-1]] = last._replace(id=row.id if was_a_row and is_same else None, scores=row.scores)
    conversation.add(Turn("system", text_of(cell.get("system")), hashed=""))
    for turn in turns:
        conversation.add(turn._replace(agent=row.agent or turn.agent, source_id=turn.source_id or row.source_id))
    return conversation.take_record()
