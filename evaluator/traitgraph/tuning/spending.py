"""The run behind a tuning: its calls share one budget, and each answer is spooled and stored like any other."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from traitgraph.scoring.context import RunContext
from traitgraph.scoring.direct_calls import DirectCalls, WorkAgain
from traitgraph.scoring.lease import Lease
from traitgraph.scoring.outcome import Outcome, recorder_into
from traitgraph.scoring.passes import JudgingPass
from traitgraph.scoring.work import MessageWork
from traitgraph.store.catalog import read_catalog, save_version
from traitgraph.store.runs import start_run
from traitgraph.store.tunings import record_learning
from traitgraph_graph.store import Store

COMMAND = "tune"


class Halted(Exception):
    """The tuning can go no further for now. A cause is given where the run's outcome does not have one yet."""


class Spender(Protocol):
    """Gets the answers that the store does not have yet."""

    def spend(self, task: str, judging: JudgingPass, works: Sequence[MessageWork], again: WorkAgain) -> None:
        """Do the work and store its judgments, or raise `Halted`. `task` names it in the progress."""


class NoSpending:
    """Halts at the first call, which tells a plan how far the stored answers go."""

    def spend(self, task: str, judging: JudgingPass, works: Sequence[MessageWork], again: WorkAgain) -> None:
        raise Halted


class TuningRun:
    """Makes a tuning's calls. The run is recorded only once it has something to record."""

    def __init__(
        self, store: Store, context: RunContext, lease: Lease, control: JudgingPass, learning: Sequence[str]
    ) -> None:
        self.outcome = Outcome(judge=control.spec.judge, traits=control.traits)
        self._store, self._spec, self._learning = store, control.spec, learning
        self._on_progress, self._task, self._done_before = context.on_progress, "", 0
        self._direct = DirectCalls(replace(context, on_progress=self._report), self.outcome, lease)
        self._recorder, self._catalog = recorder_into(self.outcome, store, ()), read_catalog(store)

    def start(self) -> str:
        """Record the run and what it learns from, if that is not done yet, and return its id."""
        spec = self._spec
        if self.outcome.run is None:
            versions, traits = [save_version(self._store, spec.rubric)], self.outcome.traits
            start_run(
                self._store, spec.run, COMMAND, rubric=spec.rubric, judge=spec.judge, traits=traits, versions=versions
            )
            record_learning(self._store, spec.run, self._learning)
            self.outcome.run = spec.run
        return spec.run

    def spend(self, task: str, judging: JudgingPass, works: Sequence[MessageWork], again: WorkAgain) -> None:
        outcome, run = self.outcome, self.start()
        if judging.spec.purpose == "trial":
            # The run goes on, and from now on uses this wording too.
            start_run(self._store, run, COMMAND, versions=[save_version(self._store, judging.spec.rubric)])
        self._task, self._done_before = task, outcome.done
        outcome.messages = outcome.done + len(works)
        self._direct.into_store(judging.judge, judging.spec, works, again, self._recorder, self._catalog)
        if outcome.stopped:
            raise Halted

    def _report(self, _task: str, done: int, total: int | None) -> None:
        self._on_progress(self._task, done - self._done_before, total and total - self._done_before)
