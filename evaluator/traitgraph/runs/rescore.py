"""Plan a re-score: which stored scores it takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from traitgraph.errors import InputError
from traitgraph.judges.claude.judge import ClaudeJudge
from traitgraph.judges.protocol import Judge
from traitgraph.judges.routing import Router
from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import OFFLINE
from traitgraph.rubric.loading import BUILTIN, load_builtin
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.runs.decide import Goal, Work, decide_all
from traitgraph.runs.plan import Job, Plan, estimator_for, forecast, obstacle, request_key, unfinished
from traitgraph.runs.refresh import needs_refresh
from traitgraph.selection import EVERYTHING, Selection, pages
from traitgraph.store.catalog import Catalog, Sourced
from traitgraph.store.census import Census, take_census
from traitgraph.store.evaluations import read_entries
from traitgraph.store.runs import list_runs, new_run_id
from traitgraph.workspace import Workspace
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class Rescore:
    traits: Sequence[str] = ()
    selection: Selection = EVERYTHING
    force: bool = False
    full: bool = False
    accept: bool = False
    batch: bool = False
    take_over: bool = False


def plan_rescore(workspace: Workspace, order: Rescore) -> Plan:
    if order.accept and (order.force or order.full or order.batch):
        raise InputError("--accept calls no judge, so it does not go with --force, --full or --batch.")
    if from_file := workspace.rubric_file():
        select(from_file.rubric, order.traits)
    _, catalog, sourced = workspace.open()
    select(sourced.rubric, order.traits)
    store = workspace.required_store()
    if not order.take_over:
        catalog.refuse_conflicts(sourced.rubric)
    return plan_with(workspace, store, catalog, sourced, None if order.accept else workspace.judge(catalog), order)


def select(rubric: Rubric, names: Sequence[str]) -> tuple[Trait, ...]:
    """All traits when none is named."""
    try:
        return rubric.select(names) if names else tuple(rubric.traits.values())
    except InputError as error:
        for other in (load_builtin(name) for name in BUILTIN if name != rubric.name):
            if set(names) <= {*other.traits, *(dimension.name for dimension in other.dimensions)}:
                raise InputError(f"{error} It is in another rubric: pass --rubric {other.name}.") from None
        raise


def plan_with(
    workspace: Workspace,
    store: Store,
    catalog: Catalog,
    sourced: Sourced,
    judge: Judge | None,
    order: Rescore,
    census: Census | None = None,
) -> Plan:
    rubric, runs = sourced.rubric, list_runs(store)
    job = Job(
        command="accept" if order.accept else "rescore",
        run=new_run_id(),
        sourced=sourced,
        judge=judge,
        goal=None,
        work=lambda _: iter(()),
        take_over=order.take_over,
    )
    plan = Plan(rubric=rubric.name, refreshes=needs_refresh(workspace, catalog, sourced), _job=job)
    plan.obstacle = obstacle(workspace, judge, rubric, batch=order.batch)
    plan.judge = workspace.reference(catalog, runs, rubric.name) if order.accept else judge.identity if judge else None
    if plan.judge is None:
        return plan

    chosen = select(rubric, order.traits)
    plan.abstained = tuple(trait.name for trait in chosen if not plan.judge.covers(trait))
    traits = [trait.name for trait in chosen if trait.name not in plan.abstained]
    router = Router(rubric, plan.judge, "standard" if order.accept else workspace.settings.tier)
    flags: dict[str, Any] = {"force": order.force, "full": order.full, "accept": order.accept, "batch": order.batch}
    goal = Goal(run=job.run, rubric=rubric, judge=plan.judge, router=router, takes={}, **flags)
    # `--since 7d` is another moment each time that it is typed.
    filters = replace(order.selection, since=None), order.selection.since is None
    request = request_key(goal.prompt_hash, traits, filters, order.force, order.accept, router.choice)
    if earlier := unfinished(runs, request, force=order.force):
        plan.resumes = earlier.id

    unlimited = replace(order.selection, limit=None)
    census = census or take_census(store, traits, unlimited)
    overrule = order.force and workspace.judge_is_named
    takes = {trait: _takes(plan, goal, census, trait, named=bool(order.traits), overrule=overrule) for trait in traits}
    # Batches are collected between this plan and its calls, and may bring scores under an older wording.
    arriving = {each for run in runs if run.batches and run.identity for each in run.fingerprints}
    stale_on_arrival = arriving - set(goal.fingerprints.values()) if isinstance(judge, ClaudeJudge) else set()
    takes = {trait: each | stale_on_arrival for trait, each in takes.items() if each}
    goal = replace(goal, run=plan.resumes or job.run, takes=takes)
    if order.selection.limit and (order.batch or plan.resumes):
        # What this run has done counts towards its limit, so those messages must be seen again.
        takes = {trait: each | {goal.fingerprints[trait]} for trait, each in takes.items()}

    def work(store: Store) -> Iterator[Work]:
        entries = read_entries(store, pages(store, unlimited, takes) if takes else ())
        return decide_all(entries, goal, order.selection.limit)

    plan._job = replace(job, run=goal.run, goal=goal, work=work, request=request)
    if goal.takes:
        total = min(census.taken_by(goal.takes), order.selection.limit or census.messages)
        forecast(plan, _reported(work(store), workspace, total), goal, estimator_for(store, judge))
    return plan


def _takes(plan: Plan, goal: Goal, census: Census, trait: str, *, named: bool, overrule: bool) -> frozenset[str]:
    today, taken = goal.fingerprints[trait], set()
    for stored, messages in census.of(trait).items():
        state, own = fingerprint.state(stored, today), fingerprint.kind_of(stored) == goal.judge.kind
        if goal.accept:
            # A score by another kind of judge, on another scale or of another text is no answer to this wording.
            comparable = own and fingerprint.mark_of(stored) == fingerprint.mark_of(today)
            if state == "stale" and comparable and stored == fingerprint.original(stored):
                taken.add(stored)
            elif state == "stale":
                plan.protected += messages
        elif state == "imported" and not named:
            plan.imported += messages
        elif goal.judge.kind == OFFLINE and state != "missing" and not (own or overrule):
            plan.protected += messages
        elif state != "current" or goal.force or goal.router.choice == "deep":
            taken.add(stored)
    return frozenset(taken)


def _reported(works: Iterator[Work], workspace: Workspace, total: int) -> Iterator[Work]:
    for done, work in enumerate(works):
        if done % 100 == 99:
            workspace.on_progress("Planning", done, total)
        yield work
    workspace.on_progress("Planning", total, total)
