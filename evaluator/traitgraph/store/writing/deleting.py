"""Removes messages, finds the others that repeat them, and remembers which were removed from a conversation."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from traitgraph.store.context import detach_context, remove_unneeded
from traitgraph.store.replays import forget_replays
from traitgraph.store.selecting import in_pages
from traitgraph.store.tunings import forget_proposals
from traitgraph.store.writing.conversations import settle_conversations, unsettle
from traitgraph.store.writing.notes import blank_notes, sync_notes_if_any
from traitgraph_graph.store import Store, Transaction


class MessagePlace(NamedTuple):
    """Where a message stands in its conversation."""

    id: str
    conversation: str | None
    agent: str | None
    follows: Sequence[str]
    followers: Sequence[str]


def read_places(store: Store, ids: Iterable[str]) -> dict[str, MessagePlace]:
    """Return the places of those of these messages that are stored, by id."""
    return {row["id"]: MessagePlace(**row) for page in in_pages(ids) for row in store.read("deleting/places", ids=page)}


def messages_after(store: Store, ids: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield each message that comes after any of these in its conversation, with those that it comes after."""
    return ((row["id"], row["after"]) for row in store.stream("deleting/later", ids=ids))


def messages_with_turns(store: Store, texts: Collection[str]) -> list[str]:
    """Return the ids of the messages that have one of these texts as an agent's turn. This scans the turns."""
    return [row["id"] for row in store.read("deleting/quoting", texts=list(texts))] if texts else []


def messages_saying(store: Store, texts: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yield the id and the text of each message that is one of these texts. This scans the store."""
    return ((row["id"], row["text"]) for row in store.stream("deleting/saying", texts=list(texts)))


def remember_deleted(store: Store, keepers: Mapping[str, str], turns: Mapping[str, Collection[str]]) -> None:
    """Record, by reply, the hashes of its turns, for as long as the message that is its keeper is stored."""
    replies = [{"id": id, "keeper": keeper, "turns": sorted(turns.get(id, ()))} for id, keeper in keepers.items()]
    store.write("deleting/remember", replies=replies)


def deleted_replies(store: Store | None) -> dict[str, list[str]]:
    """Return, by id, what `remember_deleted` has recorded."""
    return {row["id"]: row["turns"] for row in store.stream("deleting/remembered")} if store else {}


def delete_messages(store: Store, ids: Collection[str]) -> int:
    """Remove messages with their judgments, their quotes and the context that no other needs. Return how many."""

    def delete(page: Sequence[str], transaction: Transaction) -> int:
        unsettle(transaction, page)
        released = detach_context(transaction, page)
        forget_proposals(transaction, page)
        blank_notes(transaction, page)
        forget_replays(transaction, page)
        deleted: int = transaction.write("evaluations/delete", ids=page)[0]["deleted"]
        remove_unneeded(transaction, released)
        return deleted

    deleted = sum(store.transact(partial(delete, page)) for page in in_pages(sorted(ids)))
    store.write("deleting/forget")
    settle_conversations(store, after_deleting=True)
    sync_notes_if_any(store)
    return deleted
