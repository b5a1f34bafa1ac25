"""The store's record of batches, which lets any later command, on any machine, collect them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from traitgraph.judges.routing import TierChoice
from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph_graph.store import Store
from traitgraph_graph.values import plain


@dataclass(frozen=True, kw_only=True)
class Batch:
    """A batch that a run has sent, or is about to."""

    nonce: str
    """Starts each request's id. The API lets a batch carry no label, so this is how a lost one is recognised."""
    id: str | None
    run: str
    status: Literal["sending", "sent", "collected"]
    size: int
    reserved: float
    tier: TierChoice
    created_at: datetime
    age: float
    """In seconds, by the database's clock."""


@dataclass(frozen=True, kw_only=True)
class BatchAsk:
    """What one request of a batch is for."""

    number: int
    evaluation: str
    call: str
    """The planned call, as JSON."""
    fingerprints: Sequence[Fingerprint]
    """Those that it will answer for, which no other run may buy meanwhile."""
    sent_hash: str | None
    is_unattached: bool = False
    """Whether it is about no stored message. `evaluation` is then its `sent_hash`."""


def all_batches(store: Store) -> list[Batch]:
    """Return every batch, oldest first."""
    return [Batch(**row["batch"], age=row["age"]) for row in plain(store.read("batches/list"))]


def open_batches(store: Store) -> list[Batch]:
    """Return the batches that have yet to be collected."""
    return [batch for batch in all_batches(store) if batch.status != "collected"]


def requests_waiting(store: Store) -> int:
    """Return the number of requests in open batches."""
    return sum(batch.size for batch in open_batches(store))


def intend_batch(
    store: Store, nonce: str, run: str, asks: Sequence[BatchAsk], *, reserved: float, tier: TierChoice
) -> None:
    """Record a batch before it is sent, with the most that it could cost."""
    batch = {"nonce": nonce, "size": len(asks), "reserved": reserved, "tier": tier}
    store.write("batches/intend", run=run, batch=batch, asks=[vars(ask) for ask in asks])


def mark_sent(store: Store, nonce: str, id: str) -> None:
    """Record the API's id for a batch."""
    store.write("batches/sent", nonce=nonce, id=id)


def withdraw_batch(store: Store, nonce: str) -> None:
    """Forget a batch that never reached the API."""
    store.write("batches/withdraw", nonce=nonce)


def close_batch(store: Store, nonce: str) -> None:
    """Mark a batch as collected, which frees its messages."""
    store.write("batches/close", nonce=nonce)


def asks_of(store: Store, nonce: str) -> list[BatchAsk]:
    """Return what each request of an open batch is for, but for those whose message has been deleted."""
    return [BatchAsk(**row) for row in store.read("batches/asks", nonce=nonce)]


def awaited_material(store: Store, prompt_hash: str | None = None) -> Iterator[tuple[str, Sequence[str]]]:
    """Yield the hash of what each request of an open batch was sent, with the fingerprints that it will answer for.

    With `prompt_hash`, only the requests under that prompt count.
    """
    return ((row["sent_hash"], row["fingerprints"]) for row in store.stream("batches/awaited", prompt_hash=prompt_hash))
