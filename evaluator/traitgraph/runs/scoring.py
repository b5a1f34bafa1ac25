"""The middle of a run: storing its input, and getting its scores."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from traitgraph.intake.first_scores import FirstScores
from traitgraph.intake.staging import StagedMessages
from traitgraph.intake.storing import InputStorer
from traitgraph.intake.storing_meanwhile import StoringMeanwhile
from traitgraph.judges.capabilities import Batching
from traitgraph.rubric.fingerprint import OFFLINE
from traitgraph.runs.ingest import work_on_input
from traitgraph.runs.plan import Plan
from traitgraph.scoring.batches import BatchRun
from traitgraph.scoring.calls import PlannedCall
from traitgraph.scoring.collect import Collector
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.decide import decide_all
from traitgraph.scoring.direct_calls import DirectCalls
from traitgraph.scoring.free_work import FreeWork
from traitgraph.scoring.lease import Lease
from traitgraph.scoring.outcome import Outcome, recorder_into
from traitgraph.scoring.spec import RunSpec
from traitgraph.scoring.work import MessageWork
from traitgraph.signals.measure import SignalReader
from traitgraph.store.batches import requests_waiting
from traitgraph.store.catalog import Catalog
from traitgraph.store.evaluations import read_evaluations
from traitgraph_graph.store import Store


@dataclass(frozen=True)
class Scoring:
    """All that a started run needs in order to get its scores."""

    store: Store
    context: RunContext
    plan: Plan
    lease: Lease
    catalog: Catalog
    outcome: Outcome
    wait: bool

    def do(self, works: Callable[[], Iterator[MessageWork]]) -> None:
        """Do the work, by direct calls or in batches. A batch run asks for the work anew in each round."""
        store, context, run, outcome = self.store, self.context, self.plan._run, self.outcome
        recorder = recorder_into(outcome, store, self.catalog.derivations())

        def calls() -> Iterator[PlannedCall]:
            return FreeWork(outcome, recorder.add, allow_code=context.allow_code).leaving_calls(works())

        def again(ids: Iterable[str], *, wait_for_equal: bool) -> Iterator[MessageWork]:
            assert run.spec
            return decide_all(store, read_evaluations(store, ids), run.spec, wait_for_equal=wait_for_equal)

        collector = Collector(store=store, judges=context.judges, recorder=recorder, outcome=outcome, own_run=run.id)
        if run.judge is None or run.spec is None:
            for _ in calls():
                pass
            recorder.flush()
        elif run.spec.batch and isinstance(run.judge, Batching):
            BatchRun(collector, context, run.judge, run.spec.router.choice, self.lease).go(calls, wait=self.wait)
        else:
            if isinstance(run.judge, Batching):
                collector.collect()
            direct = DirectCalls(context, outcome, self.lease)
            direct.into_store(run.judge, run.spec, works(), again, recorder, self.catalog)
            if self.plan.waiting:
                outcome.waiting = requests_waiting(store)


def store_and_score(scoring: Scoring, staged: StagedMessages, spec: RunSpec | None) -> None:
    """Store an input and score it. A message is in the store before anything is paid for it."""
    store, context, outcome, run = scoring.store, scoring.context, scoring.outcome, scoring.plan._run
    pays = scoring.plan.calls > 0 and run.judge is not None and run.judge.identity.kind != OFFLINE
    first = FirstScores(store, spec, run.judge, outcome, allow_code=context.allow_code) if spec and not pays else None
    reader = SignalReader(context.settings.filler_phrases)
    assert run.rereading
    storer = InputStorer(store, scoring.catalog, run.id, reader, run.rereading, first_scores=first)
    # A replaced text changes what later messages show, so their calls must wait for all of the storing.
    if spec and pays and not (spec.batch or run.rereading.replace_text):
        with StoringMeanwhile(storer, staged, context.on_progress) as storing:
            scoring.do(lambda: work_on_input(store, spec, staged, storing.ids()))
            outcome.intake = storing.finish()
        return
    outcome.intake = storer.store_all(staged, context.on_progress)

    def work_left() -> Iterator[MessageWork]:
        ids = (id for id in staged.ids() if not (first and id in first.finished))
        return work_on_input(store, spec, staged, ids) if spec else iter(())

    scoring.do(work_left)
