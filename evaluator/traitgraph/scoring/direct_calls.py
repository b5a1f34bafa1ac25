"""Makes a run's calls directly, and not in batches, with or without a store behind them."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass

from traitgraph.dispatch.dispatcher import Dispatcher
from traitgraph.dispatch.retries import Exchange, RetryingCaller
from traitgraph.dispatch.spool import Spool, SpoolFile
from traitgraph.dispatch.throttle import Budget, Throttle
from traitgraph.errors import StoreError
from traitgraph.judges.capabilities import Priced
from traitgraph.judges.code import CodeJudge
from traitgraph.judges.protocol import Request
from traitgraph.rubric.fingerprint import CODE, OFFLINE
from traitgraph.scoring.calls import AnsweredCall, PlannedCall, answered
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.lease import LOST, Lease
from traitgraph.scoring.outcome import OutcomeCounter
from traitgraph.scoring.spec import RunSpec
from traitgraph.store.catalog import Catalog
from traitgraph.store.updates import EvaluationUpdate
from traitgraph.store.writing.recorder import Recorder


class DirectCalls:
    """Makes calls under one budget, and counts them in one outcome."""

    def __init__(self, context: RunContext, counter: OutcomeCounter, lease: Lease | None) -> None:
        self.task: tuple[str, int] | None = None
        """What the progress calls the work at hand, and how many messages were done before it."""
        self._context, self._counter, self._lease = context, counter, lease
        self._budget = Budget(context.settings.max_cost, context.approve_spending)

    def make(
        self,
        spec: RunSpec,
        calls: Iterable[PlannedCall],
        recorder: Recorder | None,
        catalog: Catalog,
        on_answer: Callable[[EvaluationUpdate], None],
    ) -> set[str]:
        """Make the calls and record their answers. Return the messages that were withdrawn, and so not sent.

        An answer that may have been paid for goes to disk first.
        """
        judge, settings, lease = spec.answerer or CodeJudge(allow_code=False), self._context.settings, self._lease
        is_free, home, outcome = (
            spec.judge.kind in (OFFLINE, CODE),
            self._context.connection.home,
            self._counter.outcome,
        )
        throttle = Throttle(
            concurrency=1 if is_free else settings.concurrency, budget=self._budget, patience=settings.patience
        )
        (task, before), billed_before = self.task or ("Screening" if is_free else "Judging", 0), outcome.possibly_billed
        withdrawn: set[str] = set()

        def report(done: int) -> None:
            self._context.on_progress(task, done - before, outcome.messages - before)

        def count(call: AnsweredCall) -> None:
            self._counter.call(call)
            report(outcome.done)
            on_answer(call.update)

        def count_unanswered() -> int:
            return billed_before + (throttle.unanswered if isinstance(judge, Priced) else 0)

        def still_wanted(request: Request) -> bool:
            try:
                if lease and not lease.is_held():
                    throttle.stop("store", LOST)
                    return False
            except StoreError as error:
                throttle.stop("store", str(error))
                return False
            if is_withdrawn := bool(lease and request.message.id in lease.withdrawn):
                withdrawn.add(request.message.id)
            return not is_withdrawn

        if lease:
            lease.count_unanswered = count_unanswered
        with ExitStack() as stack:
            spool = None
            if recorder and spec.answerer and not is_free:
                home.make()
                spool = stack.enter_context(closing(Spool(home.spool_folder(catalog))))
            try:
                if outcome.messages:
                    report(outcome.done)
                caller = RetryingCaller(judge, spec.router, throttle, still_wanted)
                Dispatcher(caller, _AnswerSink(throttle, count, recorder, spool)).run(calls)
            except StoreError as error:
                if not spool:
                    raise
                raise StoreError(
                    f"{error}\nThe run has stopped. Every answer that was paid for is kept in {home.path}, and is "
                    "saved when the database is back. Then run the same command again."
                ) from error
            finally:
                outcome.possibly_billed = count_unanswered()
                report(outcome.messages)
        if throttle.stopped:
            outcome.stopped, outcome.stop_cause = throttle.stopped
            self._counter.stopping_status = throttle.stopping_status
        if lease:
            lease.withdrawn -= withdrawn
        return withdrawn


@dataclass(frozen=True)
class _AnswerSink:
    """Makes a judgment of each answer, and passes it to the spool and the recorder, where there are such."""

    throttle: Throttle
    on_answer: Callable[[AnsweredCall], None]
    recorder: Recorder | None
    spool: Spool | None

    def keep(self, question: PlannedCall, exchange: Exchange) -> tuple[AnsweredCall, SpoolFile | None]:
        call, file = answered(question, exchange), None
        try:
            file = self.spool.keep(call.update.as_document()) if self.spool else None
        except OSError as error:
            self.throttle.stop("store", f"answers cannot be kept on disk: {error}")
        return call, file

    def take(self, kept: tuple[AnsweredCall, SpoolFile | None]) -> None:
        call, file = kept
        self.on_answer(call)
        if self.recorder:
            self.recorder.hold(call.update, file)

    def flush_if_due(self) -> None:
        if self.recorder:
            self.recorder.flush_if_due()

    def flush(self) -> None:
        if self.recorder:
            self.recorder.flush()
