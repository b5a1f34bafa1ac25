"""A run on Message Batches: collect what has ended, submit what is left, and go round again if asked to wait."""

import json
import secrets
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from traitgraph.judges.claude import batches as api
from traitgraph.judges.claude.judge import ClaudeJudge
from traitgraph.judges.routing import TierChoice
from traitgraph.judging.throttle import Budget
from traitgraph.runs.calls import Task
from traitgraph.runs.collect import collect
from traitgraph.store.batches import intend, open_batches, request_id, requests_waiting
from traitgraph.store.recorder import Recorder
from traitgraph.store.runs import list_runs
from traitgraph.workspace import Workspace
from traitgraph_graph.store import Store

_LONGEST_PAUSE = 60.0
_ENVELOPE_BYTES = 100


@dataclass(frozen=True, kw_only=True)
class BatchRun:
    workspace: Workspace
    store: Store
    recorder: Recorder
    run: str
    judge: ClaudeJudge
    tier: TierChoice

    def go(self, tasks: Callable[[], Iterable[Task]], *, wait: bool) -> None:
        outcome = self.recorder.outcome
        try:
            self._collect()
            while True:
                self._submit_all(tasks())
                self.recorder.flush()
                if not (wait and requests_waiting(self.store)):
                    break
                self._wait_for_one()
                outcome.stopped = outcome.stop_cause = None
        except api.BatchTrouble as trouble:
            outcome.stopped, outcome.stop_cause = "judge", str(trouble)
        except KeyboardInterrupt:
            outcome.stopped, outcome.stop_cause = "interrupted", "Ctrl-C"
        self.recorder.flush()
        outcome.waiting = requests_waiting(self.store)

    def _collect(self, *, needs_all: bool = False) -> bool:
        return collect(self.workspace, self.store, self.recorder, own_run=self.run, needs_all=needs_all)

    def _wait_for_one(self) -> None:
        pause, waiting = 0.5, requests_waiting(self.store)
        while not self._collect(needs_all=True):
            self.workspace.on_progress("Waiting for batches", 0, waiting)
            time.sleep(pause)
            pause = min(_LONGEST_PAUSE, pause * 2)
        self.workspace.on_progress("Waiting for batches", waiting, waiting)

    def _budget(self) -> Budget:
        """Repeating the command is how a batch run goes on, so the cap is on the run and not on one command."""
        budget = Budget(self.workspace.settings.max_cost)
        budget.committed = sum(run.cost_usd or 0 for run in list_runs(self.store) if run.id == self.run)
        budget.committed += sum(batch.reserved for batch in open_batches(self.store) if batch.run == self.run)
        return budget

    def _submit_all(self, tasks: Iterable[Task]) -> None:
        budget, outcome = self._budget(), self.recorder.outcome
        chunk: list[tuple[Task, dict[str, Any], float]] = []
        size = 0
        for task in tasks:
            ceiling = self.judge.ceiling(task.request, batch=True) or 0.0
            if not budget.reserve(ceiling):
                outcome.stopped, outcome.stop_cause = "budget", f"one more request could cost up to ${ceiling:.2f}"
                break
            parameters = self.judge.parameters(task.request)
            more = len(json.dumps(parameters)) + _ENVELOPE_BYTES
            if chunk and (len(chunk) == api.MAX_REQUESTS or size + more > api.MAX_BYTES):
                self._submit(chunk)
                chunk, size = [], 0
            chunk.append((task, parameters, ceiling))
            size += more
        if chunk:
            self._submit(chunk)

    def _submit(self, chunk: list[tuple[Task, dict[str, Any], float]]) -> None:
        nonce = secrets.token_hex(8)
        tasks, bodies, ceilings = zip(*chunk, strict=True)
        requests = [{"custom_id": request_id(nonce, number), "params": body} for number, body in enumerate(bodies)]
        batches = api.Batches(self.judge)
        batches.prepare()
        intend(self.store, nonce, tasks, reserved=sum(ceilings), tier=self.tier)
        try:
            id = batches.create(requests)
        except api.BatchTrouble as trouble:
            if not trouble.unclear:
                self.store.write("batches/withdraw", nonce=nonce)
            raise
        self.store.write("batches/sent", nonce=nonce, id=id)
        self.recorder.outcome.submitted += len(requests)
