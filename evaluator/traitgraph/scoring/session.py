"""The life of a run, which is the same for all paid work: claim, budget, call, spool, record and conclude."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count
from typing import Any, Self

from traitgraph.dispatch.retries import Exchange
from traitgraph.errors import StoreError
from traitgraph.judges.capabilities import Batching
from traitgraph.judges.checking import checked
from traitgraph.judges.code import CodeJudge
from traitgraph.judges.protocol import WritingRequest
from traitgraph.rubric.model import Rubric
from traitgraph.scoring.answers import Answered, key_of, read_answers, written_answers
from traitgraph.scoring.batches import BatchRun
from traitgraph.scoring.calls import PlannedCall, answered
from traitgraph.scoring.collect import Collector
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.decide import decide_all, decide_requests
from traitgraph.scoring.direct_calls import DirectCalls
from traitgraph.scoring.forecast import Forecast, Job
from traitgraph.scoring.lease import Lease
from traitgraph.scoring.outcome import Interrupted, Outcome, OutcomeCounter
from traitgraph.scoring.spec import RunSpec
from traitgraph.scoring.work import MessageWork
from traitgraph.scratch import ScratchSet
from traitgraph.store.batches import open_batches, requests_waiting
from traitgraph.store.catalog import Catalog, read_catalog, save_version, version_of
from traitgraph.store.evaluations import StoredEvaluation, read_evaluations
from traitgraph.store.judgments import UNATTACHED, Judgment
from traitgraph.store.runs import discard_if_idle, finish_run, start_run
from traitgraph.store.selecting import in_pages
from traitgraph.store.updates import EvaluationUpdate
from traitgraph.store.writing.recorder import Recorder, recover_from_sleepers
from traitgraph_graph.store import Store

# When the call that a message waits for fails, the next equal one is asked about. In the last round, all of them are.
_ROUNDS = 4


class RunSession:
    """Carries out one plan for as long as it is entered. An answer is reused if the store has it, and else kept there.

    With no store nothing is reused or kept. On leaving, Ctrl-C is raised as `Interrupted`, once all is saved.
    """

    def __init__(self, plan: Forecast[Any], job: Job[Any], store: Store | None, context: RunContext) -> None:
        self.outcome = Outcome(
            judge=plan.judge, traits=plan.traits, unit=plan.unit, messages=plan.messages, saved_usd=plan.saved_usd
        )
        self.catalog = Catalog()
        self.counter = OutcomeCounter(self.outcome)
        self._plan, self._job, self._store, self._context = plan, job, store, context
        self._lease = Lease(store, job.run, job.claim) if store else None
        self._direct = DirectCalls(context, self.counter, self._lease)
        self._code = CodeJudge(allow_code=context.allow_code)
        self._wordings: set[str] = set()
        self._heard: Callable[[EvaluationUpdate], None] = lambda _: None

    def __enter__(self) -> Self:
        if self._store and self._lease:
            self._lease.take()
            self.catalog = read_catalog(self._store)
            spool = self._context.connection.home.spool_folder(self.catalog)
            recover_from_sleepers(self._store, spool, self.catalog.derivations(), self._lease.other_live_runs)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self.outcome.messages = max(self.outcome.messages, self.outcome.done)
        if self._store and self._lease:
            try:
                # A run that has lost its lease may have been taken up, and finished, by another command.
                if error is None and self.outcome.run and self._lease.is_held():
                    self._conclude(self._store, self.outcome.run)
            finally:
                self._lease.end(tell_store=not isinstance(error, StoreError))
        if error is None and self.outcome.stopped == "interrupted":
            raise Interrupted(self.outcome)

    def start(self, spec: RunSpec | None, rubrics: Sequence[Rubric] = (), **details: Any) -> None:
        """Record the run as one of this spec, unless it is recorded, and that it uses these wordings or the spec's.

        The first work does this by itself. `details` are those of `start_run`.
        """
        rubrics = [rubric for rubric in rubrics or ([spec.rubric] if spec else []) if rubric.traits]
        if self._store and not (self.outcome.run and self._wordings.issuperset(map(version_of, rubrics))):
            versions = [save_version(self._store, rubric) for rubric in rubrics]
            described: dict[str, Any] = {
                "rubric": next(iter(rubrics), None),
                "judge": spec and spec.judge,
                "host": self._plan.host,
            }
            start_run(
                self._store,
                self._job.run,
                self._job.command,
                versions=versions,
                traits=self._plan.traits,
                **described | details,
            )
            self.outcome.run, self._wordings = self._job.run, {*self._wordings, *versions}

    def begin_task(self, name: str, messages: int) -> None:
        """Report progress from here on under this name, for a run that learns how much there is to do as it goes."""
        self.outcome.messages, self._direct.task = self.outcome.done + messages, (name, self.outcome.done)

    def score(self, spec: RunSpec, subjects: Iterable[StoredEvaluation], *, limit: int | None = None) -> None:
        """Get the answers that these messages lack, up to the limit, and promote them if the spec says so."""

        def again(ids: Iterable[str], wait_for_equal: bool) -> Iterator[MessageWork]:
            stored = read_evaluations(self._store, ids) if self._store else ()
            return decide_all(self._store, spec, stored, wait_for_equal=wait_for_equal)

        self._work(spec, decide_all(self._store, spec, subjects, limit=limit), again)

    def answers(self, spec: RunSpec, subjects: Iterable[StoredEvaluation]) -> Iterator[Answered]:
        """Yield each message with its answers, reused or new. This is `score` for messages that are not stored."""
        for page in in_pages(subjects):
            earlier, new = list(read_answers(self._store, spec, page)), defaultdict[str, dict[str, Judgment]](dict)

            def hear(update: EvaluationUpdate, new: dict[str, dict[str, Judgment]] = new) -> None:
                if (judgment := update.judgment) and judgment.outcome not in ("escalated", "assessed"):
                    new[update.evaluation] |= dict.fromkeys(judgment.wanted, judgment)

            self._heard = hear
            self.score(spec, page)
            yield from (Answered(each, {**judgments, **new[each.message.id]}) for each, judgments in earlier)

    def ask(self, spec: RunSpec, requests: Sequence[WritingRequest]) -> list[Judgment | None]:
        """Return each request's answer, reused or new, with its text as the `assessment`, or its failure.

        `None` stands for one that was not reached, or is still in a batch. This needs a store.
        """
        self._work(
            spec, decide_requests(self._store, spec, requests), lambda *_: decide_requests(self._store, spec, requests)
        )
        keys = [key_of(request, spec) for request in requests]
        return list(map(written_answers(self._store, keys).get, keys))

    def _work(
        self, spec: RunSpec, works: Iterable[MessageWork], again: Callable[[Iterable[str], bool], Iterable[MessageWork]]
    ) -> None:
        """Do the work, directly or in batches. `again` decides anew on some messages, for a later round."""
        if self.outcome.stopped:
            return
        store, judge = self._store, spec.answerer
        recorder = Recorder(store, self.catalog.derivations(), self.counter.committed) if store else None
        if store and recorder and self._lease and isinstance(judge, Batching) and (spec.promotes or spec.batch):
            collector = Collector(store, self._context.judges, recorder, self.counter, self._job.run)
            if spec.batch:
                seen = ScratchSet()
                first = (work for work in works if seen.add(work.id))
                rounds = chain([first], (again(seen, True) for _ in count()))
                calls = (self._free_work_first(spec, each, recorder) for each in rounds)
                BatchRun(collector, self._context, judge, spec.router.choice, self._lease).go(calls)
                return
            collector.collect()
        for round in range(1, _ROUNDS + 1):
            later = ScratchSet()
            ready = (work for work in works if work.equal != "expected" or not later.add(work.id))
            calls_now = self._free_work_first(spec, ready, recorder)
            for id in self._direct.make(spec, calls_now, recorder, self.catalog, self._heard):
                later.add(id)
            if not later or self.outcome.stopped:
                break
            works = again(later, round < _ROUNDS - 1)
        if store and self._plan.waiting:
            self.outcome.waiting = requests_waiting(store)

    def _free_work_first(
        self, spec: RunSpec, works: Iterable[MessageWork], recorder: Recorder | None
    ) -> Iterator[PlannedCall]:
        """Yield each message's calls, having promoted its earlier answers and run its code checks."""
        has_started = False
        for work in works:
            # What is free and about no stored message is not worth keeping.
            keeps = recorder if spec.purpose not in UNATTACHED else None
            if not has_started and (work.calls or (keeps and work.traits)):
                self.start(spec)
                has_started = True
            checks = [
                answered(each, Exchange(each.request, checked(self._code.judge(each.request), each.request), last=True))
                for each in work.checks
            ]
            for check in checks:
                self.counter.last_word(check)
            for update in (*work.updates, *(check.update for check in checks)):
                self._heard(update)
                if keeps:
                    keeps.add(update)
            self.counter.work(work)
            yield from work.calls

    def _conclude(self, store: Store, run: str) -> None:
        if discard_if_idle(store, run):
            self.outcome.run = None
        else:
            waits = self.outcome.waiting and any(batch.run == run for batch in open_batches(store))
            finish_run(store, run, "waiting" if waits else "stopped" if self.outcome.stopped else "finished")
