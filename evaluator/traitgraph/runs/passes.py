"""Judge some messages and promote nothing: what trials, controls, repeats and cases have in common."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

from traitgraph.errors import InputError
from traitgraph.hashing import digest
from traitgraph.judges.protocol import Judge
from traitgraph.judges.routing import Router, TierChoice
from traitgraph.rubric.model import Rubric
from traitgraph.runs.apply import conclude
from traitgraph.runs.calls import PlannedCall
from traitgraph.runs.context import RunContext
from traitgraph.runs.decide import MessageWork, RunSpec, deep_enough, plan_call
from traitgraph.runs.direct_calls import DirectCalls
from traitgraph.runs.forecast import Forecast, estimator_for, forecast, obstacle, refuse_obstacle
from traitgraph.runs.outcome import Outcome, recorder_into
from traitgraph.store.catalog import Catalog, read_catalog, save_version
from traitgraph.store.evaluations import StoredEvaluation, read_evaluations
from traitgraph.store.judgments import Purpose
from traitgraph.store.runs import start_run
from traitgraph_graph.store import Store


def draw(ids: Iterable[str], size: int, seed: int) -> list[str]:
    """Return a sample of the ids. Each one's rank depends on the seed alone, so a larger sample holds a smaller."""
    return heapq.nsmallest(size, ids, key=lambda id: digest([seed, id]))


@dataclass(frozen=True)
class JudgingPass:
    """One judge's look at some messages, under one wording."""

    judge: Judge
    spec: RunSpec

    @classmethod
    def new(cls, run: str, judge: Judge, rubric: Rubric, purpose: Purpose, tier: TierChoice) -> Self:
        """Return a pass that belongs to this run."""
        router = Router(rubric, judge.identity, tier)
        return cls(judge, RunSpec(run=run, rubric=rubric, judge=judge.identity, router=router, purpose=purpose))

    def answers(self, evaluation: StoredEvaluation) -> dict[str, str]:
        """Return, by trait, the judgment that answers this very prompt. Any other could not show spillover."""
        spec = self.spec
        return {
            trait: each.id
            for each in reversed(evaluation.judgments)
            if (each.purpose, each.prompt_hash, each.outcome) == (spec.purpose, spec.prompt_hash, "scored")
            and deep_enough(each, spec)
            for trait in each.scored
        }

    def work(self, evaluation: StoredEvaluation) -> MessageWork:
        """Return the call for the traits that have no answer yet, if there are any."""
        spec, answered = self.spec, self.answers(evaluation)
        gaps = [name for name, trait in spec.rubric.traits.items() if name not in answered and spec.judge.covers(trait)]
        if not gaps:
            return MessageWork()
        last = next((each for each in evaluation.judgments if each.judge == spec.judge.kind), None)
        if last and last.outcome == "refused":
            return MessageWork(held="refused")
        return MessageWork(traits=tuple(gaps), call=plan_call(evaluation, gaps, spec))

    def calls(self, evaluations: Iterable[StoredEvaluation]) -> Iterator[PlannedCall]:
        """Yield the calls that these messages need."""
        return (work.call for evaluation in evaluations if (work := self.work(evaluation)).call)


PassesWithIds: TypeAlias = Sequence[tuple[JudgingPass, Sequence[str]]]


def unstored_pass(context: RunContext, rubric: Rubric) -> JudgingPass:
    """Return a pass by today's judge, for messages that are judged in passing, with no store."""
    judge = context.judges.today(Catalog())
    if judge is None:
        raise InputError("this needs a judge, and --judge none names none.")
    return JudgingPass.new("", judge, rubric, "trial", context.settings.tier)


def forecast_unstored(
    context: RunContext, into: Forecast, each: JudgingPass, evaluations: Iterable[StoredEvaluation]
) -> None:
    """Fill in a forecast for a pass that has no store."""
    into.judge, into.obstacle = each.spec.judge, obstacle(context, each.judge, each.spec.rubric)
    forecast(into, map(each.work, evaluations), each.spec, estimator_for(None, each.judge))
    into.batch_cost_usd = None


def forecast_passes(store: Store, context: RunContext, into: Forecast, passes: PassesWithIds) -> None:
    """Fill in a forecast for passes over stored messages."""
    into.judge = passes[0][0].spec.judge
    for each, ids in passes:
        into.obstacle = into.obstacle or obstacle(context, each.judge, each.spec.rubric)
        works = [each.work(evaluation) for evaluation in read_evaluations(store, ids)]
        into.reused += sum(work == MessageWork() for work in works)
        forecast(into, works, each.spec, estimator_for(store, each.judge))
    into.saved_usd = into.batch_cost_usd = None


def run_passes(store: Store, context: RunContext, command: str, planned: Forecast, passes: PassesWithIds) -> Outcome:
    """Make the passes' calls and store their judgments, as one run that is described by the first."""
    refuse_obstacle(planned)
    outcome = Outcome(judge=planned.judge, traits=planned.traits, messages=planned.messages, reused=planned.reused)
    if not planned.calls:
        return outcome
    first, catalog = passes[0][0].spec, read_catalog(store)
    outcome.run = first.run
    versions = [save_version(store, each.spec.rubric) for each, _ in passes]
    start_run(
        store, first.run, command, rubric=first.rubric, judge=first.judge, traits=planned.traits, versions=versions
    )
    recorder, direct = recorder_into(outcome, store, ()), DirectCalls(context, outcome)
    for each, ids in passes:
        if not outcome.stopped:
            direct.into_store(each.judge, each.spec.router, each.calls(read_evaluations(store, ids)), recorder, catalog)
    return conclude(store, outcome)
