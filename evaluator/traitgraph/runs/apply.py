"""Carry out a plan."""

from collections.abc import Sequence

from traitgraph.runs.ingest import rubrics_for_import
from traitgraph.runs.plan import Plan, PlannedRun
from traitgraph.runs.refresh import refresh
from traitgraph.runs.renames import carry_over
from traitgraph.runs.scoring import Scoring, store_and_score
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.forecast import refuse_obstacle
from traitgraph.scoring.lease import Lease
from traitgraph.scoring.outcome import Interrupted, Outcome
from traitgraph.scoring.pins import settle_pin
from traitgraph.scoring.spooled import save_answers_of_dead_runs
from traitgraph.store.batches import open_batches
from traitgraph.store.catalog import Catalog, SourcedRubric, adopt, read_catalog, set_formulas, version_of
from traitgraph.store.runs import RunStatus, discard_if_idle, finish_run, start_run
from traitgraph.store.writing.rubrics_in_force import change_between
from traitgraph.workspace.connection import StoreConnection
from traitgraph_graph.store import Store


def apply(connection: StoreConnection, context: RunContext, plan: Plan, *, wait: bool = False) -> Outcome:
    """Put the rubric in force, store the input, and get the scores. The store is created if there is none."""
    refuse_obstacle(plan)
    store = connection.store()
    with Lease(store, plan._run.id, plan._claim) as lease:
        save_answers_of_dead_runs(store, context.home, lease)
        return _apply(store, context, plan, lease, wait=wait)


def _apply(store: Store, context: RunContext, plan: Plan, lease: Lease, *, wait: bool) -> Outcome:
    run, phrases, before = plan._run, context.settings.filler_phrases, read_catalog(store)
    catalog, used = _adopt_rubrics(store, before, run)
    outcome = Outcome(judge=plan.judge, traits=plan.traits, messages=plan.messages, saved_usd=plan.saved_usd)
    outcome.unjudged, outcome.no_judge = plan.unjudged, plan.no_judge
    outcome.refreshed = refresh(store, catalog, phrases, context.on_progress)
    if any(each is run.sourced for each in used):
        carry_over(store, run.sourced.rubric, catalog.derivations())

    intake = plan.intake
    judges = bool(plan.messages or plan.waiting or plan.resumes)
    if judges or (intake and (intake.new or intake.updated or intake.imported)):
        outcome.run = run.id
        start_run(
            store,
            run.id,
            run.command,
            rubric=run.sourced.rubric if used else None,
            judge=run.spec.judge if judges and run.spec else None,
            host=plan.host,
            traits=plan.traits,
            versions=[version_of(each.rubric) for each in used],
            request=run.request,
            force=bool(run.spec and run.spec.force),
            arrangements=change_between(before, catalog),
        )
    scoring = Scoring(store, context, plan, lease, catalog, outcome, wait)
    if run.staged is None:
        scoring.do(lambda: run.work(store) if judges else iter(()))
    else:
        store_and_score(scoring, run.staged, run.spec if judges else None)
    if run.judge:
        settle_pin(store, catalog, run.judge, run.sourced.rubric, outcome)
    _mark_if_formulas_changed(store, catalog)
    return conclude(store, outcome, lease)


def conclude(store: Store, outcome: Outcome, lease: Lease) -> Outcome:
    """Record how the run ended. If Ctrl-C ended it, raise that now that all is saved."""
    outcome.messages = max(outcome.messages, outcome.done)
    # A run that has lost its lease may have been taken up, and finished, by another command.
    is_ours = lease.is_held()
    if is_ours and outcome.run and discard_if_idle(store, outcome.run):
        outcome.run = None
    if is_ours and outcome.run:
        waits = outcome.waiting and any(batch.run == outcome.run for batch in open_batches(store))
        status: RunStatus = "waiting" if waits else "stopped" if outcome.stopped else "finished"
        finish_run(store, outcome.run, status)
    if outcome.stopped == "interrupted":
        raise Interrupted(outcome)
    return outcome


def _adopt_rubrics(store: Store, catalog: Catalog, run: PlannedRun) -> tuple[Catalog, Sequence[SourcedRubric]]:
    """Put in force the rubrics that the run uses. One claims its names only once it has to do with the store."""
    chosen = run.sourced
    if not run.take_over:
        catalog.refuse_conflicts(chosen.rubric)
    imported = run.staged.traits if run.staged else set()
    candidates = rubrics_for_import(catalog, chosen) if imported else [chosen]
    in_use = run.spec is not None or run.take_over or chosen.rubric.name in catalog.rubrics
    used = [each for each in candidates if imported & each.rubric.traits.keys() or (each is chosen and in_use)]
    for each in reversed(used):
        catalog = adopt(store, catalog, each)
    return catalog, used


def _mark_if_formulas_changed(store: Store, used: Catalog) -> None:
    """Have derived values computed again if another process put a new weight in force while this run wrote."""
    now = {each.rubric.name: each.digest for each in read_catalog(store).derivations()}
    if changed := [each.rubric.name for each in used.derivations() if each.digest != now.get(each.rubric.name)]:
        set_formulas(store, dict.fromkeys(changed))
