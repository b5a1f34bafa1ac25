"""A run in batches: collect what has ended, submit what is left, and go round again if asked to wait.

A batch that is refused for its size is split. None is sent after one with ten paid failures and no score. A ceiling on
cost covers all rounds, and an uncollected request counts at the most that it can cost. To fit more in, a request gets a
low limit on output, and is asked again with the full one if it is cut off.
"""

import json
import secrets
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from traitgraph.dispatch.throttle import Budget
from traitgraph.judges.capabilities import Batching, BatchTrouble
from traitgraph.judges.routing import TierChoice
from traitgraph.scoring.calls import PlannedCall
from traitgraph.scoring.collect import Collector, request_id
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.lease import LOST, Lease
from traitgraph.store.batches import BatchAsk, intend_batch, mark_sent, open_batches, requests_waiting, withdraw_batch
from traitgraph.store.judgments import UNATTACHED
from traitgraph.store.runs import list_runs

_LONGEST_PAUSE = 60.0
_LONGEST_ID = request_id("0" * 16, 99_999)


@dataclass(frozen=True)
class _Entry:
    """A call in a batch that is being filled, and the most that it can cost."""

    call: PlannedCall
    reserved: float


class BatchRun:
    """Sends one run's calls in batches. Its store, recorder and outcome are those of its collector."""

    def __init__(
        self, collector: Collector, context: RunContext, judge: Batching, tier: TierChoice, lease: Lease
    ) -> None:
        self._lease = lease
        self._collector = collector
        self._store, self._outcome, self._run = collector.store, collector.counter.outcome, collector.own_run
        self._context = context
        self._judge = judge
        self._service = judge.batches()
        self._tier: TierChoice = tier
        self._spending = Budget(None, context.approve_spending)

    def go(self, rounds: Iterable[Iterable[PlannedCall]]) -> None:
        """Collect, then submit the first round's calls. A run that waits goes on until no batch is out."""
        outcome, recorder = self._outcome, self._collector.recorder
        try:
            self._collector.collect()
            for calls in rounds:
                self._submit_all(calls)
                recorder.flush()
                if not (self._context.waits_for_batches and requests_waiting(self._store)):
                    break
                with self._lease.idle():
                    self._wait_for_one()
                outcome.stopped = outcome.stop_cause = None
        except BatchTrouble as trouble:
            outcome.stopped, outcome.stop_cause = "judge", str(trouble)
        except KeyboardInterrupt:
            outcome.stopped, outcome.stop_cause = "interrupted", "Ctrl-C"
        recorder.flush()
        outcome.waiting = requests_waiting(self._store)

    def _wait_for_one(self) -> None:
        pause, waiting = 0.5, requests_waiting(self._store)
        while not self._collector.collect(needs_all=True):
            self._context.on_progress("Waiting for batches", 0, waiting)
            time.sleep(pause)
            pause = min(_LONGEST_PAUSE, pause * 2)
        self._context.on_progress("Waiting for batches", waiting, waiting)

    def _budget(self) -> Budget:
        """Return what is left of the cap, which is on the run and not on one of the commands that continue it."""
        budget = Budget(self._context.settings.max_cost)
        budget.committed = sum(run.cost_usd or 0 for run in list_runs(self._store) if run.id == self._run)
        budget.committed += sum(batch.reserved for batch in open_batches(self._store) if batch.run == self._run)
        return budget

    def _submit_all(self, calls: Iterable[PlannedCall]) -> None:
        budget, limits = self._budget(), self._service.limits
        draft: list[_Entry] = []
        size, self._spending.spent = 0, self._outcome.cost_usd or 0.0
        for call in calls:
            if self._collector.fruitless:
                raise BatchTrouble(self._collector.fruitless[0])
            if self._spending.needs_approval and (refusal := self._spending.ask_for_more()):
                self._outcome.stopped, self._outcome.stop_cause = "budget", refusal
                break
            ceiling = self._judge.ceiling(call.request, batch=True) or 0.0
            if not budget.reserve(ceiling):
                self._outcome.stopped = "budget"
                self._outcome.stop_cause = f"one more request could cost up to ${ceiling:.2f}"
                break
            more = len(json.dumps(self._service.request(_LONGEST_ID, call.request))) + len(", ")
            if draft and (len(draft) == limits.requests or size + more > limits.bytes):
                self._submit(draft)
                draft, size = [], 0
            draft.append(_Entry(call, ceiling))
            size += more
        self._submit(draft)

    def _submit(self, draft: Sequence[_Entry]) -> None:
        """Send one batch, or its halves if the API refuses it for its size."""
        if not (draft := [each for each in draft if each.call.request.message.id not in self._lease.withdrawn]):
            return
        self._service.prepare()
        if not self._lease.is_held():
            raise BatchTrouble(LOST)
        nonce = secrets.token_hex(8)
        requests = [self._service.request(request_id(nonce, at), each.call.request) for at, each in enumerate(draft)]
        asks = [_ask(at, each.call) for at, each in enumerate(draft)]
        intend_batch(
            self._store, nonce, self._run, asks, reserved=sum(each.reserved for each in draft), tier=self._tier
        )
        try:
            id = self._service.create(requests)
        except BatchTrouble as trouble:
            if not trouble.unclear:
                withdraw_batch(self._store, nonce)
            if not trouble.too_large or len(draft) == 1:
                raise
            self._submit(draft[: len(draft) // 2])
            self._submit(draft[len(draft) // 2 :])
        else:
            mark_sent(self._store, nonce, id)
            self._outcome.submitted += len(draft)


def _ask(number: int, call: PlannedCall) -> BatchAsk:
    return BatchAsk(
        number=number,
        evaluation=call.request.message.id,
        call=call.as_json(),
        fingerprints=list(call.wanted.values()),
        sent_hash=call.sent_hash,
        is_unattached=call.purpose in UNATTACHED,
    )
