"""Links and exports messages."""

from collections.abc import Iterator, Sequence

from traitgraph.message import Message
from traitgraph.signals.measure import Signals
from traitgraph.store.properties import (
    DERIVED,
    FINGERPRINT,
    META,
    SCORE,
    SIGNALS,
)
from traitgraph_graph.store import CypherFilter, Row, Store

_EXPORTED_FIRST = ("traitgraph_id", "source_id", "source", "agent", "conversation", "follows", "created_at")
_CARRIED = ("repeats", "sample_part")
_TEXTS = ("prompt", "content", "evidence")
EXPORTED_ALWAYS = (*_EXPORTED_FIRST, "case", *_TEXTS, *SIGNALS)


def signal_properties(signals: Signals) -> dict[str, object]:
    """Return the signals that an evaluation keeps, by property name."""
    return {name: getattr(signals, name) for name in SIGNALS}


def text_properties(message: Message) -> dict[str, object]:
    """Return a message's texts and their hash, by property name."""
    return {**{name: getattr(message, name) for name in _TEXTS}, "text_hash": message.text_hash}


def link_messages(store: Store, links: Sequence[tuple[str, str]]) -> list[str]:
    """Record that the first message of each pair follows the second. Return those that are not marked as followed."""
    return [row["id"] for row in store.write("evaluations/link", links=links)]


def unlink_messages(store: Store, links: Sequence[tuple[str, str | None]]) -> None:
    """Record that the first message of each pair follows no other than the second."""
    store.write("evaluations/unlink", links=links)


def export_columns(store: Store, within: CypherFilter, order: Sequence[str]) -> list[str]:
    """Return the columns of an export of these messages. Traits and dimensions come in the `order` given."""
    present = {row["name"] for row in store.read("evaluations/keys", within)}
    # A trait that applies to no message has a fingerprint, and no score.
    present |= set(map(SCORE.key, FINGERPRINT.within(dict.fromkeys(present))))
    columns = [*_EXPORTED_FIRST, *["case"] * ("case" in present), *_TEXTS]
    for family in (META, SCORE, *DERIVED, FINGERPRINT):
        candidates = dict.fromkeys([*map(family.key, order), *sorted(present)])
        columns += [name for name in candidates if name in present and name.startswith(family.prefix)]
    return [*columns, *SIGNALS, *(f"traitgraph_{name}" for name in _CARRIED if name in present)]


def export_rows(store: Store, ids: Sequence[str]) -> Iterator[Row]:
    """Yield these messages as rows, by the names that `export_columns` gives."""
    for row in (each["row"] for each in store.stream("evaluations/export", ids=ids)):
        absent = [trait for trait in FINGERPRINT.within(row) if SCORE.key(trait) not in row]
        carried = {f"traitgraph_{name}": row.get(name) for name in _CARRIED}
        yield row | carried | {"traitgraph_not_applicable": ", ".join(absent) or None}


def stored_occurrences(store: Store, ids: Sequence[str], properties: Sequence[str]) -> Iterator[Row]:
    """Yield the messages that have one of these ids, or repeat one. `node` has their meta and these properties."""
    for row in store.stream("evaluations/occurrences", ids=ids, keys=list(properties)):
        yield {"node": dict(zip(row.pop("keys"), row.pop("values"), strict=True)), **row}


def has_agent(store: Store, name: object) -> bool:
    """Say whether any message is by an agent of this name."""
    return bool(store.read("agents/find", name=name))


def busiest_agents(store: Store) -> list[str]:
    """Return the names of the few thousand agents that have the most messages."""
    return [row["name"] for row in store.read("agents/names")]
