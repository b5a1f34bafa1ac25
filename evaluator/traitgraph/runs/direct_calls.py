"""Makes a run's calls directly, and not in batches, with or without a store behind them."""

from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

from traitgraph.errors import StoreError
from traitgraph.judges.protocol import Judge
from traitgraph.judges.routing import Router
from traitgraph.judging.dispatch import Dispatcher
from traitgraph.judging.retries import Asker, Exchange
from traitgraph.judging.spool import Spool
from traitgraph.judging.throttle import Budget, Throttle
from traitgraph.rubric.fingerprint import OFFLINE
from traitgraph.runs.calls import AnsweredCall, PlannedCall, answered
from traitgraph.runs.context import RunContext
from traitgraph.runs.outcome import Outcome, count_call
from traitgraph.store.catalog import Catalog
from traitgraph.store.judgments import Judgment
from traitgraph.store.recorder import Recorder


class DirectCalls:
    """Makes calls under one budget, and counts them in one outcome."""

    def __init__(self, context: RunContext, outcome: Outcome) -> None:
        self._context = context
        self._outcome = outcome
        self._budget = Budget(context.settings.max_cost)

    def into_store(
        self, judge: Judge, router: Router, calls: Iterable[PlannedCall], recorder: Recorder, catalog: Catalog
    ) -> None:
        """Make the calls and store their judgments. An answer that may have been paid for goes to disk first."""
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
        self, judge: Judge, router: Router, calls: Iterable[PlannedCall], on_last_word: Callable[[str, Judgment], None]
    ) -> None:
        """Make the calls and store nothing. `on_last_word` is given each message's id and final judgment."""

        def on_answer(call: AnsweredCall) -> None:
            if call.last:
                on_last_word(call.update.evaluation, call.judgment)

        self._dispatch(judge, router, calls, on_answer=on_answer)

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

        try:
            if outcome.messages:
                report(outcome.done)
            Dispatcher(Asker(judge, router, throttle), _AnswerSink(throttle, count, recorder, spool)).run(calls)
        finally:
            report(outcome.messages)
        if throttle.stopped:
            outcome.stopped, outcome.stop_cause = throttle.stopped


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
