"""Makes a run's calls directly, and not in batches, with or without a store behind them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Protocol

from traitgraph.dispatch.dispatcher import Dispatcher
from traitgraph.dispatch.retries import Exchange, RetryingCaller
from traitgraph.dispatch.spool import Spool
from traitgraph.dispatch.throttle import Budget, Throttle
from traitgraph.errors import StoreError
from traitgraph.judges.capabilities import Priced
from traitgraph.judges.protocol import Judge, Request
from traitgraph.judges.routing import Router
from traitgraph.rubric.fingerprint import OFFLINE
from traitgraph.scoring.calls import AnsweredCall, PlannedCall, answered
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.free_work import FreeWork
from traitgraph.scoring.lease import LOST, Lease
from traitgraph.scoring.outcome import Outcome, count_call
from traitgraph.scoring.spec import RunSpec
from traitgraph.scoring.work import MessageWork
from traitgraph.scratch import ScratchSet
from traitgraph.store.catalog import Catalog
from traitgraph.store.judgments import Judgment
from traitgraph.store.updates import EvaluationUpdate
from traitgraph.store.writing.recorder import Recorder

# When the call that a message waits for fails, the next equal one is asked about. In the last round, all of them are.
_ROUNDS = 4


class WorkAgain(Protocol):
    """Works out anew what some messages need. `wait_for_equal` is that of `EqualAnswers`."""

    def __call__(self, ids: Iterable[str], /, *, wait_for_equal: bool) -> Iterable[MessageWork]: ...


class DirectCalls:
    """Makes calls under one budget, and counts them in one outcome."""

    def __init__(self, context: RunContext, outcome: Outcome, lease: Lease | None = None) -> None:
        self._context = context
        self._lease = lease
        self._outcome = outcome
        self._passed_over: set[str] = set()
        """The messages that were not sent because they had been withdrawn, and are to be read again."""
        self._budget = Budget(context.settings.max_cost, context.approve_spending)

    def into_store(
        self,
        judge: Judge,
        spec: RunSpec,
        works: Iterable[MessageWork],
        again: WorkAgain,
        recorder: Recorder,
        catalog: Catalog,
    ) -> None:
        """Do the work and store its judgments. A message equal to one being asked about waits a round."""
        free = FreeWork(self._outcome, recorder.add, allow_code=self._context.allow_code)
        for round in range(1, _ROUNDS + 1):
            waiting = ScratchSet()
            ready = (work for work in works if work.equal != "expected" or not waiting.add(work.id))
            self._store_answers(judge, spec.router, free.leaving_calls(ready), recorder, catalog)
            while self._lease and self._passed_over:
                waiting.add(id := self._passed_over.pop())
                self._lease.withdrawn.discard(id)
            if not waiting or self._outcome.stopped:
                return
            works = again(waiting, wait_for_equal=round < _ROUNDS - 1)

    def _store_answers(
        self, judge: Judge, router: Router, calls: Iterable[PlannedCall], recorder: Recorder, catalog: Catalog
    ) -> None:
        """Make calls and store their judgments. An answer that may have been paid for goes to disk first."""
        if judge.identity.kind == OFFLINE or not self._outcome.run:
            self._dispatch(judge, router, calls, recorder=recorder)
            return
        home = self._context.home
        home.make()
        with closing(Spool(home.spool_folder(catalog))) as spool:
            try:
                self._dispatch(judge, router, calls, recorder=recorder, spool=spool)
            except StoreError as error:
                raise StoreError(
                    f"{error}\nThe run has stopped. Every answer that was paid for is kept in {home.path}, and is "
                    "saved when the database is back. Then run the same command again."
                ) from error

    def in_passing(
        self,
        judge: Judge,
        router: Router,
        works: Iterable[MessageWork],
        on_done: Callable[[str, dict[str, Judgment]], None],
    ) -> None:
        """Do the work and store nothing. `on_done` is given each message's id and, by trait, its final judgments."""
        found: dict[str, dict[str, Judgment]] = {}
        calls_left: dict[str, int] = {}

        def keep(update: EvaluationUpdate) -> None:
            if update.judgment:
                found[update.evaluation] |= dict.fromkeys(update.judgment.wanted, update.judgment)

        def count_down(id: str) -> None:
            calls_left[id] -= 1
            if not calls_left[id]:
                del calls_left[id]
                on_done(id, found.pop(id))

        def calls() -> Iterator[PlannedCall]:
            free = FreeWork(self._outcome, keep, allow_code=self._context.allow_code)
            for work in works:
                # One more for the free work, which comes first.
                found[work.id], calls_left[work.id] = {}, len(work.calls) + 1
                yield from free.leaving_calls([work])
                count_down(work.id)

        def on_answer(call: AnsweredCall) -> None:
            if call.last:
                keep(call.update)
                count_down(call.update.evaluation)

        self._dispatch(judge, router, calls(), on_answer=on_answer)

    def _dispatch(
        self,
        judge: Judge,
        router: Router,
        calls: Iterable[PlannedCall],
        *,
        recorder: Recorder | None = None,
        spool: Spool | None = None,
        on_answer: Callable[[AnsweredCall], None] = lambda _: None,
    ) -> None:
        outcome, settings, screen = self._outcome, self._context.settings, judge.identity.kind == OFFLINE
        throttle = Throttle(
            concurrency=1 if screen else settings.concurrency, budget=self._budget, patience=settings.patience
        )

        def report(done: int) -> None:
            self._context.on_progress("Screening" if screen else "Judging", done, outcome.messages)

        def count(call: AnsweredCall) -> None:
            count_call(outcome, call)
            report(outcome.done)
            on_answer(call)

        earlier = outcome.possibly_billed

        def count_unanswered() -> int:
            return earlier + (throttle.unanswered if isinstance(judge, Priced) else 0)

        if self._lease:
            self._lease.count_unanswered = count_unanswered

        def still_wanted(request: Request) -> bool:
            if self._lease is None:
                return True
            try:
                if not self._lease.is_held():
                    throttle.stop("store", LOST)
                    return False
            except StoreError as error:
                throttle.stop("store", str(error))
                return False
            if is_withdrawn := request.message.id in self._lease.withdrawn:
                self._passed_over.add(request.message.id)
            return not is_withdrawn

        try:
            if outcome.messages:
                report(outcome.done)
            caller = RetryingCaller(judge, router, throttle, still_wanted)
            Dispatcher(caller, _AnswerSink(throttle, count, recorder, spool)).run(calls)
        finally:
            outcome.possibly_billed = count_unanswered()
            report(outcome.messages)
        if throttle.stopped:
            outcome.stopped, outcome.stop_cause = throttle.stopped
            outcome._stopping_status = throttle.stopping_status


class _AnswerSink:
    """Makes a judgment of each answer, and passes it to the spool and the recorder, where there are such."""

    def __init__(
        self,
        throttle: Throttle,
        on_answer: Callable[[AnsweredCall], None],
        recorder: Recorder | None,
        spool: Spool | None,
    ) -> None:
        self._throttle = throttle
        self._on_answer = on_answer
        self._recorder = recorder
        self._spool = spool

    def keep(self, question: PlannedCall, exchange: Exchange) -> tuple[AnsweredCall, Path | None]:
        call, file = answered(question, exchange), None
        try:
            file = self._spool.keep(call.update.as_document()) if self._spool else None
        except OSError as error:
            self._throttle.stop("store", f"answers cannot be kept on disk: {error}")
        return call, file

    def take(self, kept: tuple[AnsweredCall, Path | None]) -> None:
        call, file = kept
        self._on_answer(call)
        if self._recorder:
            self._recorder.hold(call.update, file)

    def flush_if_due(self) -> None:
        if self._recorder:
            self._recorder.flush_if_due()

    def flush(self) -> None:
        if self._recorder:
            self._recorder.flush()
