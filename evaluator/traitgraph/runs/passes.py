"""Judge a sample of the store and promote nothing: what trials, controls and repeats have in common."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from traitgraph.errors import InputError
from traitgraph.hashing import digest
from traitgraph.judges.protocol import Judge
from traitgraph.judges.routing import Router, TierChoice
from traitgraph.judging.throttle import Budget
from traitgraph.rubric.model import Rubric
from traitgraph.runs.apply import conclude
from traitgraph.runs.calls import Purpose, Task
from traitgraph.runs.decide import Goal, Work, deep_enough, task_for
from traitgraph.runs.direct_calls import judge_into_store
from traitgraph.runs.outcome import Outcome
from traitgraph.runs.plan import Forecast, estimator_for, forecast, obstacle, refuse_obstacle
from traitgraph.selection import in_pages
from traitgraph.store.catalog import Catalog, read_catalog, save_version
from traitgraph.store.evaluations import Entry, read_entries
from traitgraph.store.recorder import Recorder
from traitgraph.store.runs import describe_run, start_run
from traitgraph.workspace import Workspace
from traitgraph_graph.store import Store


def draw(ids: Iterable[str], size: int, seed: int) -> list[str]:
    """Each message's rank depends on its id and the seed alone, so a larger sample contains a smaller one."""
    return heapq.nsmallest(size, ids, key=lambda id: digest([seed, id]))


def sampled_entries(store: Store, ids: Sequence[str]) -> Iterator[Entry]:
    return read_entries(store, in_pages(ids))


@dataclass(frozen=True)
class Pass:
    """One judge's look at the sample, under one wording."""

    judge: Judge
    goal: Goal

    def answers(self, entry: Entry) -> dict[str, str]:
        """By trait, the judgment that answers this very prompt. Any other could not show spillover."""
        goal = self.goal
        return {
            trait: past.id
            for past in reversed(entry.judgments)
            if (past.purpose, past.prompt_hash, past.outcome) == (goal.purpose, goal.prompt_hash, "scored")
            and deep_enough(past, goal)
            for trait in past.scored
        }

    def work(self, entry: Entry) -> Work:
        goal, answered = self.goal, self.answers(entry)
        gaps = [name for name, trait in goal.rubric.traits.items() if name not in answered and goal.judge.covers(trait)]
        if not gaps:
            return Work()
        last = next((past for past in entry.judgments if past.judge == goal.judge.kind), None)
        if last and last.outcome == "refused":
            return Work(held="refused")
        return Work(traits=tuple(gaps), task=task_for(entry, gaps, goal))

    def tasks(self, entries: Iterable[Entry]) -> Iterator[Task]:
        return (work.task for entry in entries if (work := self.work(entry)).task)


def new_pass(run: str, judge: Judge, rubric: Rubric, purpose: Purpose, tier: TierChoice) -> Pass:
    router = Router(rubric, judge.identity, tier)
    return Pass(judge, Goal(run=run, rubric=rubric, judge=judge.identity, router=router, takes={}, purpose=purpose))


def unstored_pass(workspace: Workspace, rubric: Rubric) -> Pass:
    """For messages that are judged in passing, with no store."""
    judge = workspace.judge(Catalog())
    if judge is None:
        raise InputError("this needs a judge, and --judge none names none.")
    return new_pass("", judge, rubric, "trial", workspace.settings.tier)


def forecast_unstored(workspace: Workspace, into: Forecast, each: Pass, entries: Iterable[Entry]) -> None:
    into.judge, into.obstacle = each.goal.judge, obstacle(workspace, each.judge, each.goal.rubric)
    forecast(into, map(each.work, entries), each.goal, estimator_for(None, each.judge))
    into.batch_cost_usd = None


def forecast_passes(
    workspace: Workspace, store: Store, into: Forecast, passes: Sequence[tuple[Pass, Sequence[str]]]
) -> None:
    into.judge = passes[0][0].goal.judge
    for each, ids in passes:
        into.obstacle = into.obstacle or obstacle(workspace, each.judge, each.goal.rubric)
        works = [each.work(entry) for entry in sampled_entries(store, ids)]
        into.reused += sum(work == Work() for work in works)
        forecast(into, works, each.goal, estimator_for(store, each.judge))
    into.saved_usd = into.batch_cost_usd = None


def run_passes(
    workspace: Workspace, store: Store, command: str, planned: Forecast, passes: Sequence[tuple[Pass, Sequence[str]]]
) -> Outcome:
    """The run is described by its first pass."""
    refuse_obstacle(planned)
    outcome = Outcome(judge=planned.judge, traits=planned.traits, messages=planned.messages, reused=planned.reused)
    if not planned.calls:
        return outcome
    first, catalog = passes[0][0].goal, read_catalog(store)
    outcome.run = first.run
    versions = [save_version(store, each.goal.rubric) for each, _ in passes]
    start_run(store, first.run, command, describe_run(first.rubric, first.judge, planned.traits), versions)
    recorder, budget = Recorder(store, (), outcome), Budget(workspace.settings.max_cost)
    for each, ids in passes:
        if not outcome.stopped:
            tasks = each.tasks(sampled_entries(store, ids))
            judge_into_store(workspace, catalog, each.judge, each.goal.router, tasks, recorder, budget)
    return conclude(store, outcome)
