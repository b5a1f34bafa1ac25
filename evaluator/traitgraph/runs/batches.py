"""A run in batches: collect what has ended, submit what is left, and go round again if asked to wait."""

import json
import secrets
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from traitgraph.judges.capabilities import Batching, BatchTrouble
from traitgraph.judges.routing import TierChoice
from traitgraph.judging.throttle import Budget
from traitgraph.runs.calls import PlannedCall
from traitgraph.runs.collect import Collector, request_id
from traitgraph.runs.context import RunContext
from traitgraph.store.batches import BatchAsk, intend_batch, mark_sent, open_batches, requests_waiting, withdraw_batch
from traitgraph.store.runs import list_runs

_LONGEST_PAUSE = 60.0


@dataclass
class _Draft:
    """A batch that is being filled."""

    nonce: str = field(default_factory=lambda: secrets.token_hex(8))
    asks: list[BatchAsk] = field(default_factory=list)
    requests: list[dict[str, Any]] = field(default_factory=list)
    bytes: int = 0
    reserved: float = 0.0


class BatchRun:
    """Sends one run's calls in batches. Its store, recorder and outcome are those of its collector."""

    def __init__(self, collector: Collector, context: RunContext, judge: Batching, tier: TierChoice) -> None:
        self._collector = collector
        self._store, self._outcome, self._run = collector.store, collector.outcome, collector.own_run
        self._context = context
        self._judge = judge
        self._service = judge.batches()
        self._tier: TierChoice = tier

    def go(self, calls: Callable[[], Iterable[PlannedCall]], *, wait: bool) -> None:
        """Collect, then submit. With `wait`, go round until no batch is out, asking `calls` anew each time."""
        outcome, recorder = self._outcome, self._collector.recorder
        try:
            self._collector.collect()
            while True:
                self._submit_all(calls())
                recorder.flush()
                if not (wait and requests_waiting(self._store)):
                    break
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
        budget, limits, draft = self._budget(), self._service.limits, _Draft()
        for call in calls:
            ceiling = self._judge.ceiling(call.request, batch=True) or 0.0
            if not budget.reserve(ceiling):
                self._outcome.stopped = "budget"
                self._outcome.stop_cause = f"one more request could cost up to ${ceiling:.2f}"
                break
            request = self._request(draft, call)
            size = len(json.dumps(request)) + len(", ")
            if draft.asks and (len(draft.asks) == limits.requests or draft.bytes + size > limits.bytes):
                self._submit(draft)
                draft = _Draft()
                request = self._request(draft, call)
            ask = BatchAsk(
                number=len(draft.asks),
                evaluation=call.request.message.id,
                call=call.as_json(),
                fingerprints=list(call.wanted.values()),
                sent_hash=call.sent_hash,
            )
            draft.asks.append(ask)
            draft.requests.append(request)
            draft.bytes += size
            draft.reserved += ceiling
        if draft.asks:
            self._submit(draft)

    def _request(self, draft: _Draft, call: PlannedCall) -> dict[str, Any]:
        return self._service.request(request_id(draft.nonce, len(draft.asks)), call.request)

    def _submit(self, draft: _Draft) -> None:
        self._service.prepare()
        intend_batch(self._store, draft.nonce, self._run, draft.asks, reserved=draft.reserved, tier=self._tier)
        try:
            id = self._service.create(draft.requests)
        except BatchTrouble as trouble:
            if not trouble.unclear:
                withdraw_batch(self._store, draft.nonce)
            raise
        mark_sent(self._store, draft.nonce, id)
        self._outcome.submitted += len(draft.requests)
