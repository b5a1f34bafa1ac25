"""ShareGPT data sets: conversations as lists of `from` and `value`."""

from collections.abc import Mapping, Sequence

from traitgraph.message import Message
from traitgraph.readers.chats.chat_messages import messages_of
from traitgraph.readers.chats.turn_shapes import mended
from traitgraph.readers.values.json_values import as_list, objects
from traitgraph.readers.values.reading import Reading


def recognises(record: Mapping[str, object]) -> bool:
    """Return whether the record holds a list of turns with `from` and `value`."""
    return record.get("conversations") == [] or bool(_said(record))


def _said(record: Mapping[str, object]) -> Sequence[object]:
    for key in ("conversations", "conversation", "messages", "items"):
        if any("from" in turn and "value" in turn for turn in objects(record.get(key))):
            return as_list(record[key])
    return ()


def read_conversation(reading: Reading, record: Mapping[str, object]) -> list[Message]:
    """Return the conversation's replies, ending with the chosen one if it is a preference pair."""
    said = list(_said(record))
    if chosen := record.get("chosen"):
        said += [{"from": "gpt", "value": chosen}] if isinstance(chosen, str) else as_list(chosen)[-1:] or [chosen]
    return messages_of(reading, record, mended([_as_api_message(turn) for turn in said]))


def _as_api_message(turn: object) -> object:
    """Return a turn of `from` and `value` as one of `role` and `content`. Anything else is returned as it is."""
    if isinstance(turn, Mapping) and "from" in turn:
        return {"role": turn.get("from"), "content": turn.get("value")}
    return turn
