"""Carry out a plan."""

from collections.abc import Iterator, Sequence

from traitgraph.judges.claude.judge import ClaudeJudge
from traitgraph.judges.protocol import Judge
from traitgraph.judging.throttle import Budget
from traitgraph.runs.batches import BatchRun
from traitgraph.runs.calls import Task
from traitgraph.runs.collect import collect
from traitgraph.runs.direct_calls import judge_into_store
from traitgraph.runs.ingest import rubrics_for_import
from traitgraph.runs.outcome import Interrupted, Outcome
from traitgraph.runs.plan import Job, Plan, refuse_obstacle
from traitgraph.runs.refresh import refresh
from traitgraph.runs.storing import store_messages
from traitgraph.store.batches import open_batches, requests_waiting
from traitgraph.store.catalog import Catalog, Sourced, adopt, read_catalog, version_of
from traitgraph.store.recorder import Recorder
from traitgraph.store.runs import describe_run, finish_run, start_run
from traitgraph.workspace import PINNED, Workspace
from traitgraph_graph.store import Store


def apply(workspace: Workspace, plan: Plan, *, wait: bool = False) -> Outcome:
    refuse_obstacle(plan)
    job, store = plan._job, workspace.store()
    catalog, used = _adopt_rubrics(workspace, store, job)
    outcome = Outcome(judge=plan.judge, traits=plan.traits, messages=plan.messages, saved_usd=plan.saved_usd)
    outcome.refreshed = refresh(workspace, store, catalog)

    intake = plan.intake
    judges = bool(plan.messages or plan.waiting or plan.resumes)
    if judges or (intake and (intake.new or intake.updated or intake.imported)):
        outcome.run = job.run
        judged_by = plan.judge if judges else None
        properties = describe_run(job.sourced.rubric, judged_by, plan.traits) if used else {}
        properties |= {"request": job.request, "force": bool(job.goal and job.goal.force)}
        start_run(store, job.run, job.command, properties, [version_of(each.rubric) for each in used])
    if job.staged:
        outcome.intake = store_messages(workspace, store, catalog, job.staged, job.run)
    recorder = Recorder(store, catalog.derivations(), outcome)

    def tasks() -> Iterator[Task]:
        for work in job.work(store) if judges else ():
            if work.reuse:
                outcome.reused += 1
                outcome.done += work.task is None
                recorder.add(work.reuse)
            if work.task:
                yield work.task

    if job.judge is None or job.goal is None:
        for _ in tasks():
            pass
        recorder.flush()
    elif job.goal.batch and isinstance(job.judge, ClaudeJudge):
        tier = job.goal.router.choice
        run = BatchRun(workspace=workspace, store=store, recorder=recorder, run=job.run, judge=job.judge, tier=tier)
        run.go(tasks, wait=wait)
    else:
        if isinstance(job.judge, ClaudeJudge):
            collect(workspace, store, recorder, own_run=job.run)
        budget = Budget(workspace.settings.max_cost)
        judge_into_store(workspace, catalog, job.judge, job.goal.router, tasks(), recorder, budget)
        if plan.waiting:
            outcome.waiting = requests_waiting(store)
    if job.judge and (outcome.calls > outcome.failed or outcome.submitted):
        _pin_models(store, catalog, job.judge)
    _mark_if_formulas_changed(store, catalog)
    return conclude(store, outcome)


def _mark_if_formulas_changed(store: Store, used: Catalog) -> None:
    """Another process may have put a new weight in force while this run went on writing by the old one."""
    now = {each.rubric.name: each.digest for each in read_catalog(store).derivations()}
    if changed := [each.rubric.name for each in used.derivations() if each.digest != now.get(each.rubric.name)]:
        store.write("catalog/set_derived", rubrics=[{"name": name, "derived": None} for name in changed])


def _pin_models(store: Store, catalog: Catalog, judge: Judge) -> None:
    """A new default in a later release must not make scores stale. Only after an answer, lest a typo be kept."""
    if isinstance(judge, ClaudeJudge) and "model" not in catalog.store:
        store.write("catalog/remember", values={name: getattr(judge.identity, name) for name in PINNED})


def conclude(store: Store, outcome: Outcome) -> Outcome:
    outcome.messages = max(outcome.messages, outcome.done)
    if outcome.run and store.write("runs/discard", id=outcome.run)[0]["discarded"]:
        outcome.run = None
    if outcome.run:
        waits = outcome.waiting and any(batch.run == outcome.run for batch in open_batches(store))
        finish_run(store, outcome.run, "waiting" if waits else "stopped" if outcome.stopped else "finished")
    if outcome.stopped == "interrupted":
        raise Interrupted(outcome)
    return outcome


def _adopt_rubrics(workspace: Workspace, store: Store, job: Job) -> tuple[Catalog, Sequence[Sourced]]:
    """A rubric claims its names only once it has something to do with the store."""
    catalog, chosen = read_catalog(store), job.sourced
    if not job.take_over:
        catalog.refuse_conflicts(chosen.rubric)
    imported = job.staged.traits if job.staged else set()
    candidates = rubrics_for_import(workspace, catalog, chosen) if imported else [chosen]
    in_use = job.goal is not None or job.take_over or chosen.rubric.name in catalog.rubrics
    used = [each for each in candidates if imported & each.rubric.traits.keys() or (each is chosen and in_use)]
    for each in reversed(used):
        catalog = adopt(store, catalog, each)
    return catalog, used
