"""Plan an ingest: what storing the input will change, and what is then left to score."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from traitgraph.judges.routing import Router
from traitgraph.readers import ReadOptions, read
from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import MISSING, OFFLINE, JudgeIdentity
from traitgraph.rubric.loading import BUILTIN
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.runs.decide import Goal, Work, decide_all
from traitgraph.runs.intake import Intake, Staged, filtered
from traitgraph.runs.plan import Job, Plan, estimator_for, forecast, obstacle, request_key, unfinished
from traitgraph.runs.refresh import needs_refresh
from traitgraph.runs.storing import has_grown, importable_scores, known_entries
from traitgraph.selection import Selection
from traitgraph.store.catalog import Catalog, Sourced
from traitgraph.store.census import take_census
from traitgraph.store.evaluations import Entry, anonymous, read_entries
from traitgraph.store.runs import list_runs, new_run_id
from traitgraph.workspace import Workspace
from traitgraph_graph.store import Store

Source = str | Path | Mapping[str, object]


@dataclass(frozen=True, kw_only=True)
class Ingest:
    sources: Iterable[Source]
    options: ReadOptions
    selection: Selection
    batch: bool = False
    take_over: bool = False


def plan_ingest(workspace: Workspace, order: Ingest) -> Plan:
    store, catalog, sourced = workspace.open()
    scales = {name: trait.scale for name, trait in _importable(workspace, catalog, sourced).items()}
    items = read(order.sources, replace(order.options, scales=scales))
    staged = Staged(filtered(items, order.selection), workspace.on_progress)
    return plan_staged(workspace, store, catalog, sourced, staged, batch=order.batch, take_over=order.take_over)


def plan_staged(
    workspace: Workspace,
    store: Store | None,
    catalog: Catalog,
    sourced: Sourced,
    staged: Staged,
    *,
    batch: bool = False,
    take_over: bool = False,
    also_stale: bool = False,
) -> Plan:
    rubric, judge = sourced.rubric, workspace.judge(catalog)
    if not take_over:
        catalog.refuse_conflicts(rubric)
    importable = _importable(workspace, catalog, sourced)
    job = Job(
        command="ingest",
        run=new_run_id(),
        sourced=sourced,
        judge=judge,
        goal=None,
        work=lambda _: iter(()),
        take_over=take_over,
        staged=staged,
    )
    plan = Plan(rubric=rubric.name, judge=judge.identity if judge else None, intake=replace(staged.intake), _job=job)
    plan.obstacle = obstacle(workspace, judge, rubric, batch=batch)
    plan.refreshes = needs_refresh(workspace, catalog, sourced)
    entries = _as_they_will_be(store, staged, importable, plan.intake or Intake(), workspace)
    if judge is None:
        for _ in entries:
            pass
        return plan

    plan.abstained = tuple(name for name, trait in rubric.traits.items() if not judge.identity.covers(trait))
    router = Router(rubric, judge.identity, workspace.settings.tier)
    stale = _stale(store, rubric, judge.identity) if also_stale else {}
    takes = {name: frozenset([MISSING, *stale.get(name, ())]) for name in rubric.traits if name not in plan.abstained}
    goal = Goal(run=job.run, rubric=rubric, judge=judge.identity, router=router, takes=takes, batch=batch)
    request = request_key(goal.prompt_hash, staged.key, router.choice)
    if earlier := unfinished(list_runs(store), request, force=False):
        plan.resumes, goal = earlier.id, replace(goal, run=earlier.id)

    def work(store: Store) -> Iterator[Work]:
        return decide_all(read_entries(store, ([each.id for each in page] for page in staged.pages())), goal)

    plan._job = replace(job, run=goal.run, goal=goal, work=work, request=request)
    forecast(plan, decide_all(entries, goal), goal, estimator_for(store, judge))
    return plan


def rubrics_for_import(workspace: Workspace, catalog: Catalog, chosen: Sourced) -> list[Sourced]:
    """The rubrics whose scores a file may bring: the chosen one, the store's, and built-ins that clash with none."""
    found = [
        chosen,
        *(Sourced(each.rubric, each.origin) for each in catalog.rubrics.values() if each.name != chosen.rubric.name),
    ]
    catalog = catalog.adopting(chosen)
    unused = (workspace.rubric_named(name, catalog) for name in BUILTIN if name not in catalog.rubrics)
    return [each for each in (*found, *unused) if not catalog.conflicts(each.rubric)]


def _importable(workspace: Workspace, catalog: Catalog, chosen: Sourced) -> dict[str, Trait]:
    rubrics = reversed(rubrics_for_import(workspace, catalog, chosen))
    return {name: trait for each in rubrics for name, trait in each.rubric.traits.items()}


def _stale(store: Store | None, rubric: Rubric, judge: JudgeIdentity) -> dict[str, set[str]]:
    """By trait, the fingerprints, stale now or once a message has grown, that this judge may replace."""
    census, today = take_census(store, rubric.traits), fingerprint.fingerprints(rubric, judge)
    return {
        name: {
            stored
            for held in census.of(name)
            for stored in (held, fingerprint.outdated(held))
            if fingerprint.state(stored, today[name]) == "stale"
            and (judge.kind != OFFLINE or fingerprint.kind_of(stored) == OFFLINE)
        }
        for name in rubric.traits
    }


def _as_they_will_be(
    store: Store | None, staged: Staged, importable: Mapping[str, Trait], intake: Intake, workspace: Workspace
) -> Iterator[Entry]:
    """The input's entries as they will stand once stored. Counts what storing them will do, on the way."""
    done = 0
    for page in staged.pages():
        known = known_entries(store, page)
        for message in page:
            entry = known.get(message.id) or Entry(message=anonymous(message))
            intake.new += message.id not in known
            if has_grown(message, entry):
                intake.updated += 1
                entry = Entry(message=anonymous(message), properties=entry.properties)
            imports = importable_scores(message, entry, importable)
            intake.imported += len(imports)
            yield replace(entry, properties={**entry.properties, **{f"fp_{t}": fp for t, fp in imports.items()}})
        done += len(page)
        workspace.on_progress("Planning", done, staged.count)
    intake.known = intake.read - intake.new
