"""Fetch the answers of batches that have ended, and store them under the wording that they were asked with.

After a crash while a batch was being created, it is recognised by its requests' ids once it ends. One that the API does
not list is sent again, when the time allowed for creating it and a minute more have passed: five minutes in all.
"""

import logging
from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import islice

from traitgraph.dispatch.losses import MOST_LOST_CALLS, is_fruitful, is_paid, why_stop
from traitgraph.dispatch.retries import Exchange
from traitgraph.judges.capabilities import Batching, BatchService, BatchTrouble
from traitgraph.judges.checking import checked
from traitgraph.judges.protocol import NEEDS_MORE_ROOM, NO_RUBRIC, Failed, Refused, Tier
from traitgraph.judges.routing import Router
from traitgraph.message import Message
from traitgraph.scoring.calls import PlannedCall, answered
from traitgraph.scoring.outcome import OutcomeCounter
from traitgraph.store.batches import Batch, all_batches, asks_of, close_batch, mark_sent, open_batches, withdraw_batch
from traitgraph.store.catalog import load_version
from traitgraph.store.evaluations import evaluations_by_id
from traitgraph.store.runs import Run, finish_run, list_runs
from traitgraph.store.selecting import in_pages
from traitgraph.store.writing.recorder import Recorder
from traitgraph.workspace.judges import JudgeChoice
from traitgraph_graph.store import Store

log = logging.getLogger("traitgraph")

# For this long after its time limit, another process may still be sending a batch.
_GRACE_SECONDS = 60
_CLOCK_SKEW = timedelta(minutes=10)


def request_id(nonce: str, number: int) -> str:
    """Return the id of a batch's request, which also becomes its judgment's, so that collecting twice stores once."""
    return f"{nonce}-{number}"


@dataclass(frozen=True)
class Collector:
    """Collects every run's batches on behalf of one run, in whose outcome their calls are counted."""

    store: Store
    judges: JudgeChoice
    recorder: Recorder
    counter: OutcomeCounter
    own_run: str
    fruitless: list[str] = field(default_factory=list)
    """For each of its own batches in which a tier was paid for and gave no score, why the run should send no more."""

    def collect(self, *, needs_all: bool = False) -> bool:
        """Store the answers of the batches that have ended, and say whether any was closed. This spends nothing.

        Trouble with another run's batch is only a warning, unless `needs_all`.
        """
        closed: set[str] = set()
        runs = {run.id: run for run in list_runs(self.store)}
        for batch in open_batches(self.store):
            run = runs[batch.run]
            try:
                if self._settle(self._service_of(run), batch, run):
                    closed.add(run.id)
            except BatchTrouble as trouble:
                if needs_all or run.id == self.own_run:
                    raise
                # It may be a teammate's, from another workspace. Its messages stay spoken for.
                log.warning("Run %s keeps waiting: %s", run.id, trouble)
        others = closed - {self.own_run}
        for run in list_runs(self.store) if others else ():
            if run.id in others and not run.batches:
                finish_run(self.store, run.id, "stopped" if run.force else "finished")
        return bool(closed)

    def _service_of(self, run: Run) -> BatchService:
        judge = run.identity and self.judges.build(run.identity)
        if not isinstance(judge, Batching):
            raise BatchTrouble(f"its judge, {run.identity}, cannot be reached from here")
        return judge.batches()

    def _settle(self, service: BatchService, batch: Batch, run: Run) -> bool:
        """Collect one batch, or find that it never was, and say whether it is over."""
        id = batch.id
        if id is None:
            id, undecided = self._look_for(service, batch)
            if id is None:
                if undecided or batch.age < service.limits.create_seconds + _GRACE_SECONDS:
                    log.warning("It is not known yet whether a batch of %d reached the API, so it waits.", batch.size)
                    return False
                withdraw_batch(self.store, batch.nonce)
                return True
            mark_sent(self.store, batch.nonce, id)
        try:
            if not service.ended(id):
                return False
            self._save_answers(service, id, batch, run)
        except BatchTrouble as trouble:
            if not (trouble.gone and timedelta(seconds=batch.age) > timedelta(days=service.limits.kept_days)):
                raise BatchTrouble(f"the batch {id} cannot be collected: {trouble}") from trouble
            log.warning("The API no longer has the answers of batch %s. Its messages will be asked for again.", id)
        close_batch(self.store, batch.nonce)
        return True

    def _look_for(self, service: BatchService, batch: Batch) -> tuple[str | None, bool]:
        """Return the id of a batch whose creation was never confirmed, and whether one in progress could be it."""
        claimed, undecided = {each.id for each in all_batches(self.store)}, False
        for listed in service.created_since(batch.created_at - _CLOCK_SKEW):
            if listed.size == batch.size and listed.id not in claimed:
                if not listed.ended:
                    undecided = True
                elif any(first.request_id.startswith(batch.nonce) for first in islice(service.results(listed.id), 1)):
                    return listed.id, False
        return None, undecided

    def _save_answers(self, service: BatchService, id: str, batch: Batch, run: Run) -> None:
        assert run.identity
        rubric = load_version(self.store, run.rubric_version) if run.rubric_version else NO_RUBRIC
        router = Router(rubric, run.identity, batch.tier)
        asks = {request_id(batch.nonce, ask.number): ask for ask in asks_of(self.store, batch.nonce)}
        lost: dict[Tier, Counter[str]] = {"standard": Counter(), "deep": Counter()}
        scoring: set[Tier] = set()
        for page in in_pages(result for result in service.results(id) if result.request_id in asks):
            stored = evaluations_by_id(self.store, (asks[result.request_id].evaluation for result in page))
            for result in page:
                ask = asks[result.request_id]
                if not (ask.is_unattached or ask.evaluation in stored):
                    continue
                message = (
                    Message(id=ask.evaluation, content="") if ask.is_unattached else stored[ask.evaluation].message
                )
                planned = PlannedCall.from_json(ask.call, message, rubric)
                request = planned.request
                answer = checked(result.answer_to(request), request)
                goes_on = isinstance(answer, Failed) and answer.cause == NEEDS_MORE_ROOM
                exchange = Exchange(request, answer, last=not goes_on and router.after(request, answer) is None)
                call = answered(planned, exchange, id=result.request_id)
                self.counter.call(call, collected=True)
                self.recorder.add(call.update)
                if is_fruitful(request, answer):
                    scoring.add(request.tier)
                elif exchange.last and isinstance(answer, Failed | Refused) and is_paid(answer.receipt):
                    lost[request.tier][answer.cause] += 1
        self.recorder.flush()
        for tier, causes in lost.items():
            if run.id == self.own_run and tier not in scoring and causes.total() >= MOST_LOST_CALLS:
                self.fruitless.append(why_stop(causes, tier))
