"""Lets calls through: as many at once as the API will take, and as long as the budget lasts."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from typing import Literal, TypeAlias

from traitgraph.dispatch.losses import Losses
from traitgraph.judges.protocol import Tier, Unavailable

StopReason: TypeAlias = Literal["budget", "judge", "store", "interrupted"]

ApproveSpending: TypeAlias = Callable[[float], float | None]
"""Is told the dollars that a run has spent, first 0, and returns how many it may spend in all. `None` stops it."""

_POLL_SECONDS = 0.05
_GIVE_UP_AFTER_MESSAGES = 3
_GIVE_UP_AFTER_REJECTIONS = 10


class Budget:
    """A ceiling on a run's cost. Each call reserves the most that it could cost, and is settled at what it did cost."""

    def __init__(self, cap: float | None, approve: ApproveSpending | None = None) -> None:
        self.cap = cap
        self.committed = 0.0
        self.spent = 0.0
        self.least_reservation = 0.0
        """Twice the cost of the dearest call that cost more than it had reserved."""
        self.losses: dict[Tier, Losses] = {"standard": Losses("standard"), "deep": Losses("deep")}
        """What has lately been spent for nothing."""
        self._approve = approve
        self._approved = (approve(0.0) or 0.0) if approve else inf

    @property
    def is_limited(self) -> bool:
        """Whether there is a cap, or an amount beyond which the run must ask."""
        return self.cap is not None or self._approved < inf

    @property
    def needs_approval(self) -> bool:
        """Whether all that was approved has been spent, so that no call may start before `ask_for_more`."""
        return self.spent > 0 and self.spent >= self._approved

    def ask_for_more(self) -> str | None:
        """Ask for leave to go on. If that is refused, return the cause for which the run stops."""
        approved = self._approve and self._approve(self.spent)
        if approved is None or approved <= self.spent:
            return f"${self.spent:.2f} has been spent, and no more was approved. --yes or --max-cost approves more"
        self._approved = approved
        return None

    def reserve(self, amount: float) -> bool:
        """Set an amount aside, and say whether it fitted."""
        if self.cap is not None and self.committed + amount > self.cap:
            return False
        self.committed += amount
        return True

    def settle(self, reserved: float, cost: float | None) -> None:
        """Replace a reservation with the real cost. A call whose cost is not known keeps its whole reservation."""
        if cost is not None:
            self.committed += cost - reserved
            self.spent += cost
            if self.cap is not None and cost > reserved:
                self.least_reservation = max(self.least_reservation, 2 * cost)


@dataclass(frozen=True)
class Ticket:
    """Leave to make one call."""

    cache: str
    reserved: float
    issued: float


class Throttle:
    """Decides when the next call may start, and when the run must stop."""

    def __init__(self, *, concurrency: int, budget: Budget, patience: float) -> None:
        self.concurrency = concurrency
        self.budget = budget
        self.stopped: tuple[StopReason, str] | None = None
        self.stopping_status: int | None = None
        """The HTTP status of the response that stopped the run at once, if one did."""
        self._passed_over: str | None = None
        self._awaits_approval = False
        self._maybe_billed = 0
        self._patience = patience
        self._changed = threading.Condition()
        self._limit = float(concurrency)
        self._active = 0
        self._warm: set[str] = set()
        self._warming: set[str] = set()
        self._paused_until = 0.0
        self._slowed_at = 0.0
        self._trouble_since: float | None = None
        self._lost = 0.0

    @property
    def unanswered(self) -> int:
        """The calls that are in flight, and those that may have been billed although they got no answer."""
        return self._active + self._maybe_billed

    def stop(self, why: StopReason, cause: str) -> None:
        """Let no more calls start. The first cause is reported. A signal handler may call this: it takes no lock."""
        self.stopped = self.stopped or (why, cause)

    @contextmanager
    def opening(self, tier: Tier, *, failed_before: bool) -> Iterator[bool]:
        """Wait until a message may start on a tier, and yield whether it is to be asked about."""
        losses = self.budget.losses[tier]
        with self._changed:
            while not (self.stopped or losses.has_room):
                self._changed.wait(_POLL_SECONDS)
            passed_over = losses.skips_old_failures if failed_before else None
            self._passed_over = passed_over or self._passed_over
            losses.open_messages += 1
        try:
            yield not passed_over
        finally:
            with self._changed:
                losses.open_messages -= 1
                self._changed.notify_all()

    def count_score(self, tier: Tier) -> None:
        """Note that a tier has given what it was paid for."""
        with self._changed:
            self.budget.losses[tier].clear()

    def count_loss(self, tier: Tier, calls: int, cause: str, *, failed_before: bool) -> None:
        """Note that some paid calls gave no score, and stop the run if too many in a row have."""
        with self._changed:
            if why := self.budget.losses[tier].add(calls, cause, failed_before=failed_before):
                self.stop("judge", why)

    def conclude(self) -> None:
        """Mark the run as stopped if it has left out messages that failed before."""
        if self._passed_over:
            self.stop("judge", self._passed_over)

    def enter(self, cache: str, ceiling_now: Callable[[], float]) -> Ticket | None:
        """Wait for a turn. The first call for each prompt `cache` goes alone, so that the rest can read it.

        The most that the call can cost is asked for only then, as the calls before it may show that it is more.
        """
        with self._changed:
            while not self.stopped:
                now = time.monotonic()
                if self.budget.needs_approval:
                    self._awaits_approval = True
                elif now >= self._paused_until and self._active < int(self._limit) and cache not in self._warming:
                    ceiling = max(ceiling_now(), self.budget.least_reservation)
                    if self.budget.reserve(ceiling):
                        self._active += 1
                        if cache not in self._warm:
                            self._warming.add(cache)
                        return Ticket(cache, ceiling, now)
                    if not self._active:
                        self.stop("budget", f"one more call could cost up to ${ceiling:.2f}")
                        break
                self._changed.wait(_POLL_SECONDS)
        return None

    def seek_approval(self) -> None:
        """Ask whether to go on, if a call waits for that and none is in flight. This is for the run's own thread."""
        if self._awaits_approval and not (self._active or self.stopped):
            if refusal := self.budget.ask_for_more():
                self.stop("budget", refusal)
            with self._changed:
                self._awaits_approval = False

    def leave(self, ticket: Ticket, cost: float | None, trouble: Unavailable | None) -> None:
        """End a turn: settle its cost, and speed up or slow down by how it went."""
        with self._changed:
            self.hand_back(ticket, cost)
            if trouble:
                self._maybe_billed += trouble.maybe_billed
                self._note(trouble, ticket)
            else:
                self._warm.add(ticket.cache)
                self._trouble_since, self._lost = None, 0
                self._limit = min(self.concurrency, self._limit + 1 / self._limit)

    def hand_back(self, ticket: Ticket, cost: float | None = 0.0) -> None:
        """End a turn, and draw no conclusion about the judge."""
        with self._changed:
            self._active -= 1
            self._warming.discard(ticket.cache)
            self.budget.settle(ticket.reserved, cost)
            self._changed.notify_all()

    def give_up_on_one(self, trouble: Unavailable, *, failed_before: bool) -> None:
        """Count a message as lost. A few in a row mean that the judge is at fault, unless they are known to fail."""
        with self._changed:
            if failed_before and trouble.maybe_the_message:
                self._trouble_since = None
                return
            self._lost += 1 / (_GIVE_UP_AFTER_REJECTIONS if trouble.maybe_the_message else _GIVE_UP_AFTER_MESSAGES)
            if round(self._lost, 6) >= 1:
                self.stop("judge", trouble.cause)

    def sleep(self, seconds: float) -> None:
        """Wait this long, or until the run stops."""
        until = time.monotonic() + seconds
        while not self.stopped and (left := until - time.monotonic()) > 0:
            time.sleep(min(left, _POLL_SECONDS))

    def _note(self, trouble: Unavailable, ticket: Ticket) -> None:
        now = time.monotonic()
        self._trouble_since = self._trouble_since or now
        if trouble.remedy == "stop":
            self.stopping_status = self.stopping_status if self.stopped else trouble.status
            self.stop("judge", trouble.cause)
        elif trouble.wait and trouble.wait > self._patience:
            self.stop("judge", f"{trouble.cause}, and asks to wait {trouble.wait:.0f} seconds")
        elif now - self._trouble_since > self._patience:
            self.stop("judge", f"{trouble.cause}, and nothing has come through for {self._patience:g} seconds")
        elif trouble.remedy == "slow down":
            self._paused_until = max(self._paused_until, now + (trouble.wait or 0))
            # Calls that were already under way at the last cut say nothing about the new limit.
            if ticket.issued > self._slowed_at:
                self._limit, self._slowed_at = max(1.0, self._limit / 2), now
