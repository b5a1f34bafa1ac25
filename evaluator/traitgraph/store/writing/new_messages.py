"""Adds messages to the store."""

from collections.abc import Sequence
from typing import NamedTuple

from traitgraph.message import Message
from traitgraph.scratch import ScratchSet
from traitgraph.signals.measure import Signals
from traitgraph.store.context import attach_context, context_properties
from traitgraph.store.messages import signal_properties, text_properties
from traitgraph.store.properties import FINGERPRINT_DIGEST, META, fingerprint_digest
from traitgraph.store.writing.conversations import is_in_conversation
from traitgraph.store.writing.unsampled import sample_properties
from traitgraph_graph.store import Store, Transaction


class NewMessage(NamedTuple):
    """A message that the store is not known to have, and the row that adds it."""

    message: Message
    row: dict[str, object]


def new_message(message: Message, signals: Signals, *, followed: bool) -> NewMessage:
    """Work out a message's node. This is done before its transaction, which so stays short."""
    state = {key: value for key, value in context_properties(message.context).items() if value is not None}
    properties = {
        "source": message.source,
        "source_id": message.source_id,
        "conversation": message.conversation,
        "case": message.case,
        "repeats": message.repeats,
        "followed": followed or None,
        FINGERPRINT_DIGEST: fingerprint_digest(state),
        **state,
        **sample_properties(message.conversation or message.id, message.sample_part),
        **text_properties(message),
        **signal_properties(signals),
        **META.keyed(message.meta),
    }
    created_at = message.created_at and message.created_at.isoformat()
    row = {"id": message.id, "agent": message.agent, "created_at": created_at, "properties": properties}
    return NewMessage(message, {**row, "in_conversation": is_in_conversation(message)})


def add_messages(store: Store, messages: Sequence[NewMessage], stored_turns: ScratchSet, now: object) -> int:
    """Store messages with their context, and return how many were new. `stored_turns` are not sent again."""
    # Sorted, so that two processes that ingest one file lock its nodes in the same order.
    rows = [each.row for each in sorted(messages, key=lambda each: each.message.id)]

    def write(transaction: Transaction) -> tuple[int, list[str]]:
        new = transaction.write("evaluations/add", rows=rows, now=now)[0]["new"]
        return new, attach_context(transaction, (each.message for each in messages), stored_turns)

    new, turns = store.transact(write) if rows else (0, [])
    for id in turns:
        stored_turns.add(id)
    return new
