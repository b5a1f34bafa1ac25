"""Plan a re-score: which stored scores it replaces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from traitgraph.errors import InputError
from traitgraph.judges.capabilities import shares_answers
from traitgraph.judges.protocol import Judge
from traitgraph.judges.routing import Router
from traitgraph.progress import OnProgress
from traitgraph.rubric.fingerprint import CODE_CHECKS, Fingerprint, fingerprints
from traitgraph.rubric.loading import BUILTIN_RUBRICS, load_builtin
from traitgraph.rubric.material import view_of
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.rubric.precedence import may_accept, unmet_requirement
from traitgraph.runs.plan import Plan, PlannedRun, forecast_run, request_key, run_to_continue
from traitgraph.runs.refresh import needs_refresh
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.decide import decide_all
from traitgraph.scoring.forecast import code_obstacle, obstacle
from traitgraph.scoring.spec import RunSpec
from traitgraph.scoring.work import MessageWork
from traitgraph.selection import EVERYTHING, Selection
from traitgraph.store.evaluations import read_evaluations
from traitgraph.store.reading.census import Census, take_census
from traitgraph.store.runs import new_run_id
from traitgraph.store.selecting import ids_by_conversation, selected_ids
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class RescoreOrder:
    """What the user asked `rescore` for."""

    traits: Sequence[str] = ()
    selection: Selection = EVERYTHING
    force: bool = False
    full: bool = False
    accept: bool = False
    batch: bool = False
    take_over: bool = False
    replace_corrections: bool = False

    def __post_init__(self) -> None:
        if self.accept and (self.force or self.full or self.batch):
            raise InputError("--accept calls no judge, so it does not go with --force, --full or --batch.")
        if self.accept and self.replace_corrections:
            raise InputError("--accept keeps scores as they are, so it does not go with --replace-corrections.")


def plan_rescore(view: StoreView, context: RunContext, order: RescoreOrder) -> Plan:
    """Plan a re-score by today's judge."""
    _named_traits(view.rubric, order.traits)
    if not order.take_over:
        view.catalog.refuse_conflicts(view.rubric)
    return plan_rescore_by(None if order.accept else context.judges.today(view.catalog), view, context, order)


def plan_rescore_by(
    judge: Judge | None, view: StoreView, context: RunContext, order: RescoreOrder, census: Census | None = None
) -> Plan:
    """Plan a re-score by this judge. A census that the caller has taken already saves a scan."""
    store, rubric, command = view.store, view.rubric, "accept" if order.accept else "rescore"
    run = PlannedRun(command=command, id=new_run_id(), sourced=view.sourced, judge=judge, take_over=order.take_over)
    plan = Plan(rubric=rubric.name, _run=run)
    plan.refreshes = needs_refresh(view.catalog, view.sourced, context.settings.filler_phrases)
    chosen = _named_traits(rubric, order.traits)
    plan.obstacle = (
        None if all(trait.check for trait in chosen) else obstacle(context, judge, rubric, batch=order.batch)
    )
    plan.judge = context.judges.reference(view) if order.accept else judge.identity if judge else None
    if plan.judge is None and context.judges.is_turned_off:
        return plan
    if plan.judge is None:
        _count_unjudged(plan, view, context, order, [trait.name for trait in chosen if not trait.check])
    identity = plan.judge or CODE_CHECKS
    traits = [trait.name for trait in chosen if identity.covers(trait)]
    if not (plan.judge or traits):
        return plan

    plan.abstained = tuple(trait.name for trait in chosen if plan.judge and not plan.judge.covers(trait))
    spec = RunSpec(
        run=run.id,
        rubric=rubric,
        judge=identity,
        router=Router(rubric, identity, "standard" if order.accept else context.settings.tier),
        judge_shares=shares_answers(judge),
        force=order.force,
        full=order.full,
        accept=order.accept,
        batch=order.batch,
        low_output_limit=order.batch and context.settings.max_cost is not None,
    )
    # `--since 7d` is another moment each time that it is typed.
    filters = replace(order.selection, since=None), order.selection.since is None
    request = request_key(spec.prompt_hash, traits, filters, order.force, order.accept, spec.router.choice)
    if earlier := run_to_continue(view, request, force=order.force):
        plan.resumes = earlier.id
        if earlier.status == "finished" and earlier.ended_at:
            spec = replace(spec, retries_until=earlier.ended_at.timestamp())

    unlimited = replace(order.selection, limit=None)
    census = census or take_census(store, traits, unlimited, renames=rubric.renames)
    insisted = order.force and context.judges.is_named
    found = {
        each: _to_replace(
            plan,
            spec,
            census,
            each,
            named=bool(order.traits),
            insisted=insisted,
            replace_corrections=order.replace_corrections,
        )
        for each in traits
    }
    # Between this plan and its calls, batches and live runs may bring scores under an older wording.
    arriving = {each for run in view.runs if run.batches or run.alive for each in run.fingerprints}
    arriving -= set(spec.fingerprints.values())
    to_visit = to_replace = {
        trait: stored | {each for each in arriving if _may_replace(each, spec, trait)}
        for trait, stored in found.items()
        if stored
    }
    spec = replace(spec, run=plan.resumes or run.id, fingerprints_to_replace=to_replace)
    if order.selection.limit and (order.batch or plan.resumes):
        # What this run has done counts towards its limit, so those messages must be seen again.
        to_visit = {trait: each | {spec.fingerprints[trait]} for trait, each in to_replace.items()}

    sees_turns = any(view_of(rubric, rubric.traits[trait]).needs_turns for trait in to_visit)

    def work(store: Store) -> Iterator[MessageWork]:
        ids = (ids_by_conversation if sees_turns else selected_ids)(store, unlimited, to_visit, rubric.renames)
        return decide_all(store, read_evaluations(store, ids if to_visit else ()), spec, limit=order.selection.limit)

    plan._run = replace(run, id=spec.run, spec=spec, work=work, request=request)
    if to_replace:
        total = min(census.having(to_replace), order.selection.limit or census.messages)
        forecast_run(plan, _reported(work(store), context.on_progress, total), view, context)
    plan.obstacle = plan.obstacle or code_obstacle(context, rubric, plan.traits)
    return plan


def _count_unjudged(
    plan: Plan, view: StoreView, context: RunContext, order: RescoreOrder, traits: Sequence[str]
) -> None:
    """Count in the plan the messages on which the store's judge would have had work, were it at hand."""
    census = take_census(view.store, traits, order.selection, renames=view.rubric.renames)
    today = fingerprints(view.rubric, context.judges.reference(view))
    due = {"stale", "missing", *["imported"] * bool(order.traits), *["current"] * order.force}
    plan.unjudged = census.having(
        {name: [each for each in census.of(name) if each.state(today[name]) in due] for name in traits}
    )
    plan.no_judge = context.judges.why_none(view.catalog) if plan.unjudged else None


def _named_traits(rubric: Rubric, names: Sequence[str]) -> tuple[Trait, ...]:
    """Return the traits that these names stand for, or all when there is no name."""
    try:
        return rubric.select(names) if names else tuple(rubric.traits.values())
    except InputError as error:
        for other in (load_builtin(name) for name in BUILTIN_RUBRICS if name != rubric.name):
            if set(names) <= {*other.traits, *(dimension.name for dimension in other.dimensions)}:
                raise InputError(f"{error} It is in another rubric: pass --rubric {other.name}.") from None
        raise


def _to_replace(
    plan: Plan, spec: RunSpec, census: Census, trait: str, *, named: bool, insisted: bool, replace_corrections: bool
) -> frozenset[Fingerprint]:
    """Return the stored fingerprints of one trait that the run replaces, and count in the plan what it leaves alone."""
    today, replaced = spec.fingerprints[trait], set()
    for stored, messages in census.of(trait).items():
        state = stored.state(today)
        if spec.accept:
            if state == "stale" and may_accept(stored, today):
                replaced.add(stored)
            elif state == "stale":
                plan.protected += messages
        elif (
            unmet := unmet_requirement(
                stored, today, named=named, insisted=insisted, replace_corrections=replace_corrections
            )
        ) == "named":
            plan.imported += messages
        elif unmet == "uncorrected":
            plan.corrections += messages
        elif unmet:
            plan.protected += messages
        elif stored != today or spec.force or spec.router.choice == "deep":
            replaced.add(stored)
    return frozenset(replaced)


def _may_replace(stored: Fingerprint, spec: RunSpec, trait: str) -> bool:
    return not spec.accept and not unmet_requirement(stored, spec.fingerprints[trait])


def _reported(works: Iterator[MessageWork], on_progress: OnProgress, total: int) -> Iterator[MessageWork]:
    for done, work in enumerate(works):
        if done % 100 == 99:
            on_progress("Planning", done, total)
        yield work
    on_progress("Planning", total, total)
