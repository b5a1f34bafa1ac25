"""Plans one pass of `watch`, and carries it out."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from traitgraph.errors import InputError, ServiceError
from traitgraph.intake.rereading import Rereading
from traitgraph.intake.storing import InputStorer
from traitgraph.queries.write_back import WrittenBack, write_back
from traitgraph.readers import ReadOptions
from traitgraph.redactor import Redactor
from traitgraph.rubric.fingerprint import MISSING
from traitgraph.runs.apply import ScoringJob
from traitgraph.runs.ingest import as_they_will_be, release_old_ends
from traitgraph.runs.plan import Plan, forecast_run, spec_for
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.decide import decide_all
from traitgraph.scoring.forecast import obstacle
from traitgraph.scoring.lease import Claim, Lease
from traitgraph.scoring.outcome import Outcome
from traitgraph.scoring.session import RunSession
from traitgraph.scoring.spec import RunSpec
from traitgraph.selection import Selection
from traitgraph.services.registry import is_service
from traitgraph.settings import WatchSettings
from traitgraph.signals.measure import SignalReader
from traitgraph.store import watches
from traitgraph.store.evaluations import read_evaluations
from traitgraph.store.ingests import seconds_of_the_store
from traitgraph.store.writing.redacting import hidden_texts
from traitgraph.store.writing.unsampled import mark_sample
from traitgraph.watching.alarms import Alarm, post
from traitgraph.watching.backlog import Backlog
from traitgraph.watching.blame import blame_alarms
from traitgraph.watching.counting import Counting
from traitgraph.watching.order import WatchOrder
from traitgraph.watching.reading import WhatIsNew, name_of, read_new
from traitgraph.watching.state import Baseline, WatchState
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store

_FAILURES_OF_A_SILENT_JUDGE = 3


@dataclass(kw_only=True)
class WatchPlan(Plan):
    """What a pass would do. Its cost is that of all the sample that waits, of which the budget may allow less."""

    source: str
    rate: float
    daily_budget: float | None
    spent_today: float
    baselines: Sequence[Baseline]


@dataclass(kw_only=True)
class WatchOutcome(Outcome):
    """What a pass did, and what it found."""

    judged: int = 0
    """The messages that the judge scored."""
    backlog: int = 0
    """The finished conversations of the sample that still wait for it."""
    alarms: Sequence[Alarm] = ()
    baselines: Sequence[Baseline] = ()
    written_back: WrittenBack | None = None
    problems: list[str] = field(default_factory=list)
    """What a service or the webhook would not do. The next pass tries again."""


@dataclass(frozen=True, kw_only=True)
class _PassJob(ScoringJob):
    watch: watches.StoredWatch
    new: WhatIsNew
    rereading: Rereading
    backlog: Backlog
    no_judge: str | None
    """Why the judge cannot be asked, unless it was turned off."""
    found: WatchOutcome = field(default_factory=WatchOutcome)
    continuing: dict[str, Alarm] = field(default_factory=dict)

    def do(self, plan: Plan, context: RunContext) -> WatchOutcome:
        store, order = context.connection.store(), self.backlog.order
        job = replace(self, found=WatchOutcome(problems=list(filter(None, [self.new.problem]))), continuing={})
        # Passes take turns, since they share the day's budget.
        with Lease(store, self.run, Claim({"watch"}, None)):
            ceiling = order.ceiling(watches.remembered(store)[1], context.settings.max_cost)
            within_budget = replace(context, settings=context.settings.model_copy(update={"max_cost": ceiling}))
            outcome = ScoringJob.do(job, plan, within_budget)
            found = replace(job.found, **vars(outcome))
            found.alarms = job.announce(store, found)
            if order.write_back:
                job.write_back(store, context, found)
        return found

    def work(self, session: RunSession, store: Store, spec: RunSpec | None, context: RunContext) -> None:
        """Store what is new, judge the sample, and count for the alarms."""
        backlog, outcome, source = replace(self.backlog, now=time.time()), session.outcome, self.watch.source
        state = self._store_new(session, store, context)
        works = backlog.to_score(store)
        release_old_ends(
            session,
            store,
            _for_all_traits(backlog.spec),
            chain(self.new.staged.followed_elsewhere(), self.new.staged.ids()),
        )
        for work in (each for each in works if each.is_free):
            session.begin_task("Checking", len(work.ids))
            session.score(replace(work.spec, answerer=None), read_evaluations(store, work.ids))
        paid = [each for each in works if not each.is_free]
        if backlog.spec.answerer:
            blame_alarms(session, store, backlog.spec, source, state)
            session.begin_task("Judging", sum(len(each.ids) for each in paid))
            for work in paid:
                session.score(work.spec, read_evaluations(store, work.ids))
        elif paid:
            outcome.unjudged, outcome.no_judge = sum(len(each.ids) for each in paid), self.no_judge
        if outcome.stopped in ("interrupted", "store"):
            return
        self.found.judged = watches.count_judged(store, outcome.run)
        counting = Counting(store, state, backlog)
        counting.count_conversations()
        is_silent = (
            outcome.stopped == "judge"
            or outcome.unjudged
            or (outcome.failed >= _FAILURES_OF_A_SILENT_JUDGE and not self.found.judged)
        )
        # A judge that has never answered is a mistake in the setup, and whoever runs the first pass is told of it.
        judge_is_out = bool(state.judged) if is_silent else False if self.found.judged else None
        state.judged += self.found.judged
        counting.note_outages(traffic=state.traffic.has_stopped(backlog.now), judge=judge_is_out)
        if backlog.spec.answerer and not outcome.stopped:
            blame_alarms(session, store, backlog.spec, source, state)
        self.continuing.update(counting.continuing)
        self.found.backlog, self.found.baselines = (
            counting.awaited,
            list(state.baselines(source, backlog.spec.rubric.traits)),
        )

    def _store_new(self, session: RunSession, store: Store, context: RunContext) -> WatchState:
        """Store the input, and only then move the cursor. Return the state that the pass goes on from."""
        staged, order, spec = self.new.staged, self.backlog.order, self.backlog.spec
        reader = SignalReader(context.settings.filler_phrases)
        storer = InputStorer(store, session.catalog, self.run, reader, self.rereading)
        intake = session.outcome.intake = storer.store_all(staged, context.on_progress, may_be_a_rerun=False)
        if order.sample < 1:
            # A new rate is for what is new: a pass does not go back to judge more of what has counted.
            mark_sample(store, staged.ids(), order.sample, spec.rubric.judged_traits, only_unwatched=True)
        watches.take_in(store, self.watch.source, chain(staged.ids(), (gap.id for gap in staged.gaps())))
        watches.advance(store, self.watch, self.new.cursor, order.to_remember)
        state = WatchState.from_json(watches.read_watch(store, self.watch.source).state)
        if order.reset:
            state.segments = {}
        state.keep_to(spec.fingerprints, order.by)
        if intake.new or intake.gaps or not state.traffic.arrived:
            state.traffic.arrived = time.time()
        return state

    def announce(self, store: Store, found: WatchOutcome) -> list[Alarm]:
        """Return the alarms that are new or go on, having posted those that the webhook has not had."""
        stored = {node["id"]: node for node in watches.read_alarms(store, self.watch.source)}
        if unposted := [Alarm.stored(node) for node in stored.values() if not node.get("posted")]:
            try:
                post(unposted)
                for alarm in unposted:
                    watches.change_alarm(store, alarm.id, posted=True)
            except ServiceError as error:
                found.problems.append(str(error))
        going_on = [
            replace(again, id=id, raised_at=first.raised_at, cause=first.cause, continues=True)
            for id, again in self.continuing.items()
            if id in stored and (first := Alarm.stored(stored[id])) not in unposted
        ]
        return [*unposted, *going_on]

    def write_back(self, store: Store, context: RunContext, found: WatchOutcome) -> None:
        """Send the service the scores that have changed since the last pass that did."""
        source, until = self.watch.source, seconds_of_the_store(store)
        ids = watches.changed_since_written(store, watches.read_watch(store, source))
        try:
            found.written_back = write_back(store, source, ids, context.settings.timeout, context.on_progress)
            watches.record_written(store, source, until)
        except ServiceError as error:
            found.problems.append(f"no scores could be written back: {error}")


def plan_watch(
    view: StoreView,
    context: RunContext,
    source: str,
    given: WatchSettings,
    options: ReadOptions,
    selection: Selection,
    *,
    reset: bool,
) -> WatchPlan:
    """Read what is new in a source, and plan storing it and judging its sample."""
    store, rubric, name = view.existing_store, view.rubric, name_of(source, view.root)
    (latest, spent), watch = watches.remembered(store), watches.read_watch(store, name)
    order = WatchOrder.of(
        given,
        context.settings.watch,
        of_any_source=latest,
        of_this_source=watch.settings,
        since=selection.since_utc,
        reset=reset,
    )
    if order.write_back and not is_service(source):
        raise InputError(
            "--write-back sends scores to the service that is watched. For files, see `traitgraph export`."
        )
    if selection.limit:
        raise InputError("a limit would pass over the rest for good. To judge less, use --sample.")
    view.catalog.refuse_conflicts(rubric)
    judge, is_off = context.judges.today(view.catalog), context.judges.is_turned_off
    # A key that is lost for a day must not start every baseline again.
    spec = spec_for(judge, rubric, context, batch=False)
    spec = spec if judge or not rubric.judged_traits else replace(spec, judge=context.judges.reference(view))
    new = read_new(source, watch, options, replace(selection, since=order.since), view, context)
    job = _PassJob(
        command="watch",
        run=spec.run,
        sourced=view.sourced,
        spec=spec,
        imported_traits=new.staged.traits,
        watch=watch,
        new=new,
        rereading=Rereading(
            redactor=Redactor(hidden_texts(store), all_secrets=True), root=view.root, keep_secrets=options.keep_secrets
        ),
        backlog=Backlog(source=name, order=order, spec=spec, waits_for_judge=not is_off, now=time.time()),
        no_judge=None if judge or is_off else context.judges.why_none(view.catalog),
    )
    ceiling = order.ceiling(spent, context.settings.max_cost)
    within_budget = replace(context, settings=context.settings.model_copy(update={"max_cost": ceiling}))
    state = WatchState.from_json(watch.state)
    state.keep_to(spec.fingerprints, order.by)
    plan = WatchPlan(
        rubric=rubric.name,
        judge=judge.identity if judge else None,
        intake=(intake := replace(new.staged.intake)),
        obstacle=obstacle(within_budget, judge, rubric),
        source=name,
        rate=order.sample,
        daily_budget=order.daily_budget,
        spent_today=spent,
        baselines=list(state.baselines(name, rubric.traits)),
        _job=job,
    )
    evaluations = as_they_will_be(view, new.staged, intake, job.rereading, context.on_progress)
    whole = _for_all_traits(spec)
    due = (each if each.is_watched else each.sampled_at(order.sample) for each in evaluations if not each.has_counted)
    forecast_run(
        plan,
        job,
        whole,
        decide_all(store, whole, due),
        store,
        context,
    )
    for work in job.backlog.to_score(store) if store else ():
        if store and (judge or work.is_free):
            waiting = read_evaluations(store, (id for id in work.ids if not new.staged.has(id)))
            forecast_run(plan, job, work.spec, decide_all(store, work.spec, waiting), store, context)
    plan.saved_usd = plan.batch_cost_usd = None
    return plan


def _for_all_traits(spec: RunSpec) -> RunSpec:
    """Return the spec that gets every score which is missing, and can be got."""
    traits = [
        name
        for name, trait in spec.rubric.traits.items()
        if trait.check or (spec.answerer and spec.judge.covers(trait))
    ]
    return replace(spec, fingerprints_to_replace=dict.fromkeys(traits, frozenset([MISSING])))
