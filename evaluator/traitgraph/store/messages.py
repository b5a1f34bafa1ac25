"""Adds, links, exports and deletes messages. Their scores are set through `promotion`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from traitgraph.message import Message
from traitgraph.signals.measure import Signals
from traitgraph.store.properties import DERIVED, FINGERPRINT, META, SCORE, SIGNALS
from traitgraph.store.selecting import Narrowing, in_pages
from traitgraph_graph.store import Row, Store

_EXPORTED_FIRST = ("traitgraph_id", "source_id", "source", "agent", "conversation", "follows", "created_at")
_TEXTS = ("prompt", "content", "evidence")


def signal_properties(signals: Signals) -> dict[str, object]:
    """Return the signals that an evaluation keeps, by property name."""
    return {name: getattr(signals, name) for name in SIGNALS}


def text_properties(message: Message, signals: Signals) -> dict[str, object]:
    """Return a message's texts and what follows from them, by property name."""
    texts = {name: getattr(message, name) for name in _TEXTS}
    return {**texts, "text_hash": message.text_hash, **signal_properties(signals)}


def add_messages(store: Store, messages: Iterable[Message], signals: Mapping[str, Signals]) -> int:
    """Store messages, and return how many were new.

    `signals` has an entry, by id, for each message that the store is not known to have. The others only gain their
    meta, and their texts are not sent again.
    """
    # Sorted, so that two processes that ingest one file lock its nodes in the same order.
    rows = [_row(each, signals.get(each.id)) for each in sorted(messages, key=lambda each: each.id)]
    return int(store.write("evaluations/add", rows=rows)[0]["new"])


def _row(message: Message, signals: Signals | None) -> dict[str, object]:
    origin = {"source": message.source, "source_id": message.source_id, "conversation": message.conversation}
    return {
        "id": message.id,
        "agent": message.agent,
        "created_at": message.created_at and message.created_at.isoformat(),
        "properties": origin | text_properties(message, signals) if signals else None,
        "meta": META.keyed(message.meta),
    }


def link_messages(store: Store, links: Sequence[tuple[str, str]]) -> None:
    """Record that the first message of each pair follows the second."""
    store.write("evaluations/link", links=links)


def delete_messages(store: Store, ids: Iterable[str]) -> int:
    """Remove messages with their judgments and quotes, and return how many there were."""
    return sum(store.write("evaluations/delete", ids=page)[0]["deleted"] for page in in_pages(sorted(ids)))


def export_columns(store: Store, within: Narrowing, order: Sequence[str]) -> list[str]:
    """Return the columns of an export of these messages. Traits and dimensions come in the `order` given."""
    present = {row["name"] for row in store.read("evaluations/keys", within)}
    columns = [*_EXPORTED_FIRST, *_TEXTS]
    for family in (META, SCORE, *DERIVED, FINGERPRINT):
        candidates = dict.fromkeys([*map(family.key, order), *sorted(present)])
        columns += [name for name in candidates if name in present and name.startswith(family.prefix)]
    return [*columns, *SIGNALS]


def export_rows(store: Store, ids: Sequence[str]) -> Iterator[Row]:
    """Yield these messages as rows, by the names that `export_columns` gives."""
    return (row["row"] for row in store.stream("evaluations/export", ids=ids))


def has_agent(store: Store, name: object) -> bool:
    """Say whether any message is by an agent of this name."""
    return bool(store.read("agents/find", name=name))


def busiest_agents(store: Store) -> list[str]:
    """Return the names of the few thousand agents that have the most messages."""
    return [row["name"] for row in store.read("agents/names")]
