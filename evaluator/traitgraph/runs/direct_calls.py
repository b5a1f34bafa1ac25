"""Ask a judge directly for a series of tasks, with or without a store behind it."""

from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

from traitgraph.judges.protocol import Judge
from traitgraph.judges.routing import Router
from traitgraph.judging.dispatch import Dispatcher, Sink
from traitgraph.judging.retries import Asker
from traitgraph.judging.spool import Spool
from traitgraph.judging.throttle import Budget, Throttle
from traitgraph.rubric.fingerprint import OFFLINE
from traitgraph.runs.calls import Change, Task
from traitgraph.runs.outcome import Outcome
from traitgraph.store.catalog import Catalog
from traitgraph.store.recorder import Recorder
from traitgraph.workspace import Workspace
from traitgraph_graph.errors import StoreError


def judge_into_store(
    workspace: Workspace,
    catalog: Catalog,
    judge: Judge,
    router: Router,
    tasks: Iterable[Task],
    recorder: Recorder,
    budget: Budget,
) -> None:
    """How it went is in the recorder's outcome."""
    if judge.identity.kind == OFFLINE or not recorder.outcome.run:
        _dispatch(workspace, judge, router, tasks, recorder, budget, None)
        return
    workspace.make_home()
    with closing(Spool(workspace.spool_folder(catalog))) as spool:
        try:
            _dispatch(workspace, judge, router, tasks, recorder, budget, spool)
        except StoreError as error:
            raise StoreError(
                f"{error}\nThe run has stopped. Every answer that was paid for is kept in {workspace.home}, and is "
                "saved when the database is back. Then run the same command again."
            ) from error


def judge_unstored(
    workspace: Workspace,
    judge: Judge,
    router: Router,
    tasks: Iterable[Task],
    outcome: Outcome,
    on_last_word: Callable[[Change], None],
) -> None:
    budget = Budget(workspace.settings.max_cost)
    _dispatch(workspace, judge, router, tasks, _Unstored(outcome, on_last_word), budget, None)


class _Unstored:
    def __init__(self, outcome: Outcome, on_last_word: Callable[[Change], None]) -> None:
        self.outcome = outcome
        self._on_last_word = on_last_word

    def hold(self, change: Change, spooled: Path | None) -> None:
        if change.judgment and change.judgment["outcome"] not in ("assessed", "escalated"):
            self._on_last_word(change)

    def flush_if_due(self) -> None:
        pass

    def flush(self) -> None:
        pass


def _dispatch(
    workspace: Workspace,
    judge: Judge,
    router: Router,
    tasks: Iterable[Task],
    sink: Sink,
    budget: Budget,
    spool: Spool | None,
) -> None:
    outcome, screen, settings = sink.outcome, judge.identity.kind == OFFLINE, workspace.settings
    throttle = Throttle(concurrency=1 if screen else settings.concurrency, budget=budget, patience=settings.patience)
    task_name = "Screening" if screen else "Judging"

    def on_done() -> None:
        workspace.on_progress(task_name, outcome.done, outcome.messages)

    try:
        if outcome.messages:
            on_done()
        Dispatcher(Asker(judge, router, throttle), sink, spool, on_done).run(tasks)
    finally:
        workspace.on_progress(task_name, outcome.messages, outcome.messages)
    if throttle.stopped:
        outcome.stopped, outcome.stop_cause = throttle.stopped
