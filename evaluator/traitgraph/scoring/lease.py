"""Holds a run's lease while it works, so that no two runs pay for the same answer."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Self

from traitgraph.errors import StoreError
from traitgraph.hashing import digest
from traitgraph.store.leases import end_lease, live_leases, renew_lease, try_to_claim
from traitgraph_graph.store import Store

log = logging.getLogger("traitgraph")

LOST = "it was silent for so long that another command took it for dead"
"""Why a run stops once its lease is no longer held."""

_RENEW_EVERY_SECONDS = 1.0
_TRUSTED_SECONDS = 1.5
"""How long after a renewal a call may start without asking the store whether the lease still stands."""
_POLL_SECONDS = 0.5
# A larger run claims all messages, so that a plan's size stays bounded.
_MOST_MESSAGES = 50_000


@dataclass
class Claim:
    """The work that a run keeps for itself: some traits on some messages."""

    traits: set[str] = field(default_factory=set)
    messages: set[int] | None = field(default_factory=set)
    """Short hashes of their ids. `None` stands for all."""

    def add(self, id: str, traits: Iterable[str]) -> None:
        """Take in one message's work."""
        self.traits.update(traits)
        if self.messages is not None:
            self.messages.add(int(digest(id, 15), 16))
            if len(self.messages) > _MOST_MESSAGES:
                self.messages = None


class Lease:
    """Shows that a run is alive, from `take` to `end`, or for as long as it is entered."""

    def __init__(self, store: Store, run: str, claim: Claim) -> None:
        self.withdrawn: set[str] = set()
        """The messages that were deleted or redacted while it was held, and must not be sent as they were read."""
        self.count_unanswered: Callable[[], int] = lambda: 0
        """Counts the calls that may have been billed for nothing, were the run to die now."""
        self._store, self._run, self._claim = store, run, claim
        self._token = secrets.token_hex(8)
        self._is_lost = False
        self._renewed_at = 0.0
        """By the wall clock, as the monotonic one stands still while a laptop sleeps."""
        self._renewing = threading.Lock()
        self._ended = threading.Event()
        self._renewer = threading.Thread(target=self._keep_renewing, daemon=True)

    def take(self) -> Self:
        """Claim the work, having waited for any live run that has some of it."""
        self._take(self._claim)
        self._renewer.start()
        return self

    def end(self, *, tell_store: bool = True) -> None:
        """Give the claim up. If the store cannot be told, it runs out by itself."""
        self._ended.set()
        if tell_store:
            self._renewer.join()
        with suppress(StoreError):
            end_lease(self._store if tell_store else None, self._token, self.count_unanswered())

    __enter__ = take

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self.end(tell_store=not isinstance(error, StoreError))

    def is_held(self) -> bool:
        """Say whether the claim still stands. It is lost if the run slept, and another command took it for dead."""
        if not self._is_fresh():
            with self._renewing:
                if not (self._is_lost or self._is_fresh()):
                    self._renew()
        return not self._is_lost

    def other_live_runs(self) -> set[str]:
        """Return the ids of the runs that other commands are at work on."""
        return {each.run for each in live_leases(self._store) if each.token != self._token}

    @contextmanager
    def idle(self) -> Iterator[None]:
        """Claim nothing meanwhile. A run that waits for its batches must not hold others up for a day."""
        self._take(Claim())
        yield
        self._take(self._claim)

    def _take(self, claim: Claim) -> None:
        told = None
        while rival := try_to_claim(self._store, self._token, self._run, claim.traits, claim.messages):
            if rival.run != told:
                log.warning("Waiting for run %s, which is at work on the same messages and traits.", rival.run)
                told = rival.run
            time.sleep(_POLL_SECONDS)
        self._is_lost, self._renewed_at = False, time.time()

    def _is_fresh(self) -> bool:
        return 0 <= time.time() - self._renewed_at < _TRUSTED_SECONDS

    def _keep_renewing(self) -> None:
        while not self._ended.wait(_RENEW_EVERY_SECONDS):
            # The run finds out for itself if the store is gone.
            with suppress(StoreError), self._renewing:
                self._renew()

    def _renew(self) -> None:
        asked_at = time.time()
        deleted = renew_lease(self._store, self._token, self.count_unanswered())
        self.withdrawn.update(deleted or ())
        self._is_lost, self._renewed_at = deleted is None, asked_at
