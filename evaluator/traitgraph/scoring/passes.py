"""Judge some messages and promote nothing: what trials, controls, repeats and cases have in common."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self, TypeAlias

from traitgraph.errors import InputError
from traitgraph.hashing import digest
from traitgraph.judges.capabilities import shares_answers
from traitgraph.judges.code import CodeJudge
from traitgraph.judges.protocol import Judge
from traitgraph.judges.routing import Router, TierChoice
from traitgraph.rubric.fingerprint import CODE
from traitgraph.rubric.material import VisibleParts, by_view
from traitgraph.rubric.model import Rubric
from traitgraph.runs.apply import conclude
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.direct_calls import DirectCalls
from traitgraph.scoring.equal_answers import EqualAnswers
from traitgraph.scoring.forecast import (
    Forecast,
    code_obstacle,
    estimator_for,
    forecast,
    note_host,
    obstacle,
    refuse_obstacle,
)
from traitgraph.scoring.lease import Lease
from traitgraph.scoring.outcome import Outcome, recorder_into
from traitgraph.scoring.spec import RunSpec
from traitgraph.scoring.spooled import save_answers_of_dead_runs
from traitgraph.scoring.work import MessageWork, ask_judge, copy_equal_answers, settle_without_judge
from traitgraph.store.catalog import Catalog, read_catalog, save_version
from traitgraph.store.evaluations import StoredEvaluation, read_evaluations
from traitgraph.store.judgments import JudgmentSummary, Purpose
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
    traits: tuple[str, ...] = ()
    """Those to ask for, where that is not all of the rubric's."""

    @classmethod
    def new(cls, run: str, judge: Judge, rubric: Rubric, purpose: Purpose, tier: TierChoice) -> Self:
        """Return a pass that belongs to this run."""
        router = Router(rubric, judge.identity, tier)
        spec = RunSpec(
            run=run,
            rubric=rubric,
            judge=judge.identity,
            router=router,
            purpose=purpose,
            judge_shares=shares_answers(judge),
        )
        return cls(judge, spec)

    def answers(self, evaluation: StoredEvaluation) -> dict[str, str]:
        """Return, by trait, the judgment that answers this very prompt. Any other could not show spillover."""
        spec = self.spec
        return {
            trait.name: each.id
            for view, traits in by_view(spec.rubric, spec.rubric.traits)
            for each in reversed(evaluation.judgments_on(view))
            if (each.purpose, each.prompt_hash, each.outcome) == (spec.purpose, spec.prompt_hash, "scored")
            and self._on_the_right_tier(each)
            for trait in traits
            if each.fingerprint(trait.name) == spec.fingerprints[trait.name]
        }

    def works(
        self, store: Store | None, evaluations: Iterable[StoredEvaluation], *, wait_for_equal: bool = True
    ) -> Iterator[MessageWork]:
        """Yield each message's work: the traits that have no answer yet. `wait_for_equal` is that of `EqualAnswers`."""
        spec, equal = self.spec, EqualAnswers(store, self.spec, wait_for_equal=wait_for_equal)
        # Code always gives the same answer, so it is not worth repeating.
        asked = spec.rubric.judged_traits if spec.purpose == "repeat" else spec.rubric.traits
        asked = {name: asked[name] for name in self.traits or asked}
        for evaluation in equal.through(evaluations):
            work, answered = MessageWork(id=evaluation.message.id), self.answers(evaluation)
            unanswered = (name for name, trait in asked.items() if name not in answered and spec.judge.covers(trait))
            for view, traits in by_view(spec.rubric, unanswered):
                self._fill(work, evaluation, view, [trait.name for trait in traits], equal)
            yield work

    def works_on(self, store: Store, ids: Iterable[str], *, wait_for_equal: bool = True) -> Iterator[MessageWork]:
        """Yield the `works` of stored messages."""
        return self.works(store, read_evaluations(store, ids), wait_for_equal=wait_for_equal)

    def _fill(
        self, work: MessageWork, evaluation: StoredEvaluation, view: VisibleParts, gaps: list[str], equal: EqualAnswers
    ) -> None:
        spec, seen = self.spec, evaluation.material.seen(view.parts)
        if settle_without_judge(work, evaluation, view, gaps, spec):
            return
        gaps = copy_equal_answers(work, evaluation, view, gaps, spec, equal)
        last = next(
            (each for each in evaluation.judgments_on(view) if (each.judge, each.seen) == (spec.judge.kind, seen)), None
        )
        if gaps and last and last.outcome == "refused":
            work.held = "refused"
        elif gaps:
            ask_judge(work, evaluation, view, gaps, spec, equal)

    def _on_the_right_tier(self, judgment: JudgmentSummary) -> bool:
        if self.spec.purpose == "repeat" and judgment.judge != CODE:
            # A deep answer is no repeat of a standard one: the difference would be the tiers' and not noise.
            return judgment.tier == self.spec.router.choice
        return self.spec.is_deep_enough(judgment)


PassesWithIds: TypeAlias = Sequence[tuple[JudgingPass, Sequence[str]]]


def judge_for(context: RunContext, catalog: Catalog, rubric: Rubric) -> Judge:
    """Return today's judge, for work that is pointless without one. A rubric of code checks alone needs none."""
    if judge := context.judges.today(catalog):
        return judge
    if rubric.judged_traits:
        raise InputError(context.judges.why_none(catalog))
    return CodeJudge(allow_code=context.allow_code)


def unstored_pass(context: RunContext, judge: Judge, rubric: Rubric) -> JudgingPass:
    """Return a pass for messages that are judged with no store."""
    judging = JudgingPass.new("", judge, rubric, "trial", context.settings.tier)
    # With no store, an answer cannot be found again for an equal message.
    return replace(judging, spec=replace(judging.spec, judge_shares=False))


def forecast_unstored(
    context: RunContext, into: Forecast, each: JudgingPass, evaluations: Iterable[StoredEvaluation]
) -> None:
    """Fill in a forecast for a pass that has no store."""
    into.judge, into.obstacle = each.spec.judge, obstacle(context, each.judge, each.spec.rubric)
    forecast(into, each.works(None, evaluations), each.spec, estimator_for(None, each.judge))
    into.obstacle = into.obstacle or code_obstacle(context, each.spec.rubric, into.traits)
    into.batch_cost_usd = None
    note_host(into, context, Catalog())


def forecast_passes(store: Store, context: RunContext, into: Forecast, passes: PassesWithIds) -> None:
    """Fill in a forecast for passes over stored messages."""
    into.judge = passes[0][0].spec.judge
    for each, ids in passes:
        into.obstacle = into.obstacle or obstacle(context, each.judge, each.spec.rubric)
        forecast(into, _counting_answered(each.works_on(store, ids), into), each.spec, estimator_for(store, each.judge))
        into.obstacle = into.obstacle or code_obstacle(context, each.spec.rubric, into.traits)
    into.saved_usd = into.batch_cost_usd = None
    note_host(into, context, read_catalog(store))


def _counting_answered(works: Iterable[MessageWork], into: Forecast) -> Iterator[MessageWork]:
    for work in works:
        into.reused += work == MessageWork(id=work.id)
        yield work


def run_passes(store: Store, context: RunContext, command: str, planned: Forecast, passes: PassesWithIds) -> Outcome:
    """Make the passes' calls and store their judgments, as one run that is described by the first."""
    refuse_obstacle(planned)
    outcome = Outcome(
        judge=planned.judge, traits=planned.traits, messages=planned.messages, reused=planned.reused - planned.equal
    )
    if not planned.messages:
        return outcome
    first, catalog = passes[0][0].spec, read_catalog(store)
    outcome.run = first.run
    versions = [save_version(store, each.spec.rubric) for each, _ in passes]
    with Lease(store, first.run, planned._claim) as lease:
        save_answers_of_dead_runs(store, context.home, lease)
        start_run(
            store, first.run, command, rubric=first.rubric, judge=first.judge, traits=planned.traits, versions=versions
        )
        recorder, direct = recorder_into(outcome, store, ()), DirectCalls(context, outcome, lease)
        for each, ids in passes:
            if not outcome.stopped:
                again = partial(each.works_on, store)
                direct.into_store(each.judge, each.spec, again(ids), again, recorder, catalog)
        return conclude(store, outcome, lease)
