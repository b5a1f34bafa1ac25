"""Leases: how a command on any machine tells a live run from a dead one, and what each live run is paying for."""

import os
import socket
import time
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import psutil

from traitgraph.hashing import digest
from traitgraph.store.selecting import in_pages
from traitgraph_graph.store import Row, Store, Transaction

SECONDS = 60
"""How long a lease lasts without being renewed."""
_POLL_SECONDS = 0.1

_ours: set[str] = set()
"""The tokens of the leases that this process holds."""


@dataclass(frozen=True, kw_only=True)
class StoredLease:
    """One command's lease, as others see it."""

    token: str
    run: str
    machine: str
    pid: int
    expired: bool
    traits: Sequence[str]
    """The traits that the run claims."""
    unheard: int
    """How many deleted or redacted messages its holder has yet to learn of."""
    unanswered: int
    """The calls that were in flight or lost when it was last renewed."""

    @property
    def is_alive(self) -> bool:
        """Whether its holder may still be at work. On the holder's own machine, a kill shows at once."""
        if self.expired or self.machine != _this_machine():
            return not self.expired
        if self.pid == os.getpid():
            return self.token in _ours
        try:
            return bool(psutil.Process(self.pid).status() != psutil.STATUS_ZOMBIE)
        except psutil.Error as error:
            return not isinstance(error, psutil.NoSuchProcess)


def all_leases(reader: Store | Transaction) -> list[StoredLease]:
    """Return the leases, with those that dead commands left."""
    return [StoredLease(**row) for row in reader.read("leases/list")]


def live_leases(reader: Store | Transaction) -> list[StoredLease]:
    """Return the leases whose holders are at work."""
    return [each for each in all_leases(reader) if each.is_alive]


def try_to_claim(
    store: Store, token: str, run: str, traits: Collection[str], messages: Collection[int] | None
) -> StoredLease | None:
    """Take or change a lease, unless a live one claims some of these traits on some of these messages: return that.

    `None` for the messages stands for all of them.
    """
    _ours.add(token)

    def overlaps(transaction: Transaction, other: StoredLease) -> bool:
        if other.token == token or set(traits).isdisjoint(other.traits):
            return False
        theirs = (row["messages"] for row in transaction.read("leases/messages", token=other.token))
        return any(each is None or messages is None or not set(each).isdisjoint(messages) for each in theirs)

    def claim(transaction: Transaction) -> StoredLease | None:
        transaction.write("leases/lock")
        for each in all_leases(transaction):
            if not each.is_alive and each.token != token:
                transaction.write("leases/remove", token=each.token, unanswered=each.unanswered)
        if rival := next((each for each in live_leases(transaction) if overlaps(transaction, each)), None):
            return rival
        holder = {"run": run, "machine": _this_machine(), "pid": os.getpid()}
        claimed = {"traits": list(traits), "messages": None if messages is None else list(messages)}
        transaction.write("leases/put", token=token, properties=holder | claimed, seconds=SECONDS)
        return None

    return store.transact(claim)


def renew_lease(store: Store, token: str, unanswered: int) -> list[str] | None:
    """Extend a lease, and return the messages withdrawn since the last time. `None` says that the lease is gone."""

    def renew(transaction: Transaction) -> list[Row]:
        # Or a lease that has just run out could be renewed here, and cleared away by a rival that has seen it so.
        transaction.write("leases/lock")
        return transaction.write("leases/renew", token=token, unanswered=unanswered, seconds=SECONDS)

    rows = store.transact(renew)
    return rows[0]["deleted"] if rows else None


def end_lease(store: Store | None, token: str, unanswered: int) -> None:
    """Give a lease up. With no store to tell, it runs out by itself."""
    _ours.discard(token)
    if store:
        store.write("leases/remove", token=token, unanswered=unanswered)


def announce_change(store: Store, ids: Iterable[str]) -> None:
    """Tell the runs at work that these messages are gone or have lost some text, and wait until each has heard."""
    for page in in_pages(ids) if live_leases(store) else ():
        store.write("leases/tell_deleted", ids=page)
    while any(each.unheard for each in live_leases(store)):
        time.sleep(_POLL_SECONDS)


@cache
def _this_machine() -> str:
    """Return a name for the place in which this process's id means something. Containers can share a host name."""
    namespace = None
    with suppress(OSError):
        namespace = os.stat("/proc/self/ns/pid").st_ino  # noqa: PTH116
    return digest([socket.gethostname(), psutil.boot_time(), namespace])
