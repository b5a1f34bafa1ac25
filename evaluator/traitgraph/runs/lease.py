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
from traitgraph.store.leases import end_lease, renew_lease, try_to_claim
from traitgraph_graph.store import Store

log = logging.getLogger("traitgraph")

_RENEW_EVERY_SECONDS = 1.0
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
    """Shows that a run is alive, for as long as it is entered. Entering waits for any live run with the same work."""

    def __init__(self, store: Store, run: str, claim: Claim) -> None:
        self.deleted: set[str] = set()
        """The messages that were deleted while it was held."""
        self.is_lost = False
        """Whether it ran out, as on a laptop that slept, and another command has since cleared it away."""
        self.count_unanswered: Callable[[], int] = lambda: 0
        """Counts the calls that may have been billed for nothing, were the run to die now."""
        self._store, self._run, self._claim = store, run, claim
        self._token = secrets.token_hex(8)
        self._ended = threading.Event()
        self._renewer = threading.Thread(target=self._keep_renewing, daemon=True)

    def __enter__(self) -> Self:
        self._take(self._claim)
        self._renewer.start()
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self._ended.set()
        store = None if isinstance(error, StoreError) else self._store
        if store:
            self._renewer.join()
        with suppress(StoreError):
            end_lease(store, self._token, self.count_unanswered())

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

    def _keep_renewing(self) -> None:
        while not self._ended.wait(_RENEW_EVERY_SECONDS):
            # The run finds out for itself if the store is gone.
            with suppress(StoreError):
                deleted = renew_lease(self._store, self._token, self.count_unanswered())
                self.is_lost = deleted is None
                self.deleted.update(deleted or ())
