"""`ingest`: read the input, plan what storing it will change and leave to score, then store and score it.

All input is read and planned first, so that a bad file stores nothing and the price is known. A thread then stores the
messages, even if the judging stops early, and the session judges behind it. Scores are written after their message,
even free ones: a failed call then loses no message, and writing both at once was no faster.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from traitgraph.deleted_replies import all_turns
from traitgraph.intake.clashes import named_from
from traitgraph.intake.counts import Intake, filtered
from traitgraph.intake.imports import count_not_taken, scores_to_import, with_imports, with_kept_fingerprints
from traitgraph.intake.joining import joined_to_stored
from traitgraph.intake.pulling import ServiceCursor, ServicePull
from traitgraph.intake.removals import leave_out_deleted, under_their_own_ids, without_hidden_texts
from traitgraph.intake.rereading import Rereading
from traitgraph.intake.staging import StagedMessages
from traitgraph.intake.storing import InputStorer
from traitgraph.intake.storing_meanwhile import StoringMeanwhile
from traitgraph.intake.vanished import count_vanished
from traitgraph.progress import OnProgress
from traitgraph.readers import ReadItem, ReadOptions, read
from traitgraph.readers.files.parts import Pulled
from traitgraph.readers.traces.span import Span
from traitgraph.redactor import Redactor
from traitgraph.rubric.fingerprint import MISSING, Fingerprint, JudgeIdentity, fingerprints
from traitgraph.rubric.material import view_of
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.rubric.precedence import unmet_requirement
from traitgraph.runs.apply import ScoringJob, rubrics_for_import
from traitgraph.runs.plan import Plan, forecast_run, request_key, run_to_continue, spec_for
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.decide import decide_all
from traitgraph.scoring.forecast import obstacle
from traitgraph.scoring.session import RunSession
from traitgraph.scoring.spec import RunSpec
from traitgraph.selection import EVERYTHING, Selection
from traitgraph.services.registry import is_service
from traitgraph.signals.measure import SignalReader
from traitgraph.store.evaluations import StoredEvaluation, evaluations_by_id, read_evaluations
from traitgraph.store.reading.census import take_census
from traitgraph.store.selecting import FIRST_PAGE
from traitgraph.store.writing.deleting import deleted_replies
from traitgraph.store.writing.redacting import hidden_texts
from traitgraph.store.writing.refresh import needs_refresh
from traitgraph.store.writing.revisions import Revision
from traitgraph.store.writing.unsampled import mark_sample
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store

Source: TypeAlias = str | Path | Mapping[str, object]


def read_input(
    view: StoreView,
    sources: Iterable[Source],
    options: ReadOptions,
    selection: Selection,
    context: RunContext,
    *,
    keep_fingerprints: bool = False,
) -> StagedMessages:
    """Read all of the input, with the scores that it has for any rubric that the store could take them for."""
    services: list[ServicePull] = []

    def opened(source: Source) -> Source | Pulled:
        if not is_service(source):
            return source
        services.append(pull := ServicePull(str(source), context.settings, ServiceCursor(), selection.since_utc))
        return pull.records()

    def takes_trace(spans: Sequence[Span], latest: int) -> bool:
        return not services or services[0].takes(spans, latest, waits_for_old_ones=False)

    items = filtered(
        read(map(opened, sources), replace(with_scales(view, options), takes_trace=takes_trace)), selection
    )
    items = with_kept_fingerprints(items, keep_all=keep_fingerprints)
    staged = stage(view, joined_to_stored(items, view.existing_store, None), context.on_progress)
    staged.intake.waiting_traces = sum(each.waiting for each in services)
    # A part of a file says nothing about the rest of it.
    if selection == EVERYTHING and not (options.final_only or options.set or services):
        count_vanished(staged, view.existing_store, view.root)
    return staged


def with_scales(view: StoreView, options: ReadOptions) -> ReadOptions:
    """Return the options with the scales of the traits whose scores a file may bring."""
    return replace(options, scales={name: trait.scale for name, trait in _importable(view).items()})


def stage(view: StoreView, items: Iterable[ReadItem], on_progress: OnProgress) -> StagedMessages:
    """Hold an input on disk, without what has been redacted by hand or deleted in this store."""
    store = view.existing_store
    items = under_their_own_ids(named_from(view.root, items), store)
    items = without_hidden_texts(items, Redactor(hidden_texts(store), all_secrets=False))
    staged = StagedMessages(items, on_progress, store)
    leave_out_deleted(staged, deleted_replies(store))
    return staged


@dataclass(frozen=True, kw_only=True)
class _IngestJob(ScoringJob):
    staged: StagedMessages
    rereading: Rereading
    sample: float | None = None

    def work(self, session: RunSession, store: Store, spec: RunSpec | None, context: RunContext) -> None:
        """Store the input, and judge behind that. A message is in the store before anything is paid for it."""
        reader = SignalReader(context.settings.filler_phrases)
        storer = InputStorer(store, session.catalog, self.run, reader, self.rereading)
        with StoringMeanwhile(storer, self.staged, context.on_progress) as storing:
            # A replaced text changes what later messages show, so their calls must wait for all of the storing.
            if self.rereading.replace_text or self.sample is not None:
                storing.finish()
            if self.sample is not None:
                judged = self.sourced.rubric.judged_traits
                mark_sample(store, self.staged.ids(), self.sample, judged, run=session.outcome.run)
            if spec:
                stored = read_evaluations(store, storing.ids(), first_page=FIRST_PAGE)
                session.score(spec, (each.sampled_at(self.sample) for each in stored))
            session.outcome.intake = storing.finish()
        if spec:
            release_old_ends(session, store, spec, self.staged.followed_elsewhere())


def release_old_ends(session: RunSession, store: Store, spec: RunSpec, ids: Iterable[str]) -> None:
    """Have those of these messages that used to end a conversation, which has now gone on, let go of its scores."""
    if whole := [name for name in spec.asked if name in spec.of_conversations]:
        only_that = replace(spec, fingerprints_to_replace=dict.fromkeys(whole, frozenset()), batch=False, answerer=None)
        session.score(only_that, read_evaluations(store, ids))


def plan_ingest(
    view: StoreView,
    context: RunContext,
    staged: StagedMessages,
    *,
    batch: bool = False,
    take_over: bool = False,
    replace_text: bool = False,
    keep_secrets: bool = False,
    also_stale: bool = False,
    sample: float | None = None,
) -> Plan:
    """Plan storing these messages and scoring what they lack, and with `also_stale` what is stale on them."""
    store, rubric, judge = view.existing_store, view.rubric, context.judges.today(view.catalog)
    if not take_over:
        view.catalog.refuse_conflicts(rubric)
    spec = spec_for(judge, rubric, context, batch=batch)
    stale = _stale(store, rubric, spec.judge) if also_stale else {}
    traits = [name for name, trait in rubric.traits.items() if spec.judge.covers(trait)]
    request = request_key(spec.prompt_hash, staged.key, spec.router.choice)
    scores = not context.judges.is_turned_off and bool(judge or traits)
    earlier = run_to_continue(view, request, force=False) if scores else None
    to_replace = {name: frozenset([MISSING, *stale.get(name, ())]) for name in traits}
    spec = replace(spec, run=earlier.id if earlier else spec.run, fingerprints_to_replace=to_replace)
    redactor = Redactor(hidden_texts(store), all_secrets=True)
    job = _IngestJob(
        command="ingest",
        run=spec.run,
        sourced=view.sourced,
        spec=spec if scores else None,
        request=request if scores else None,
        take_over=take_over,
        imported_traits=staged.traits,
        staged=staged,
        sample=sample,
        rereading=Rereading(redactor=redactor, root=view.root, replace_text=replace_text, keep_secrets=keep_secrets),
    )
    plan = Plan(
        rubric=rubric.name,
        judge=judge.identity if judge else None,
        intake=(intake := replace(staged.intake)),
        obstacle=obstacle(context, judge, rubric, batch=batch),
        refreshes=needs_refresh(view.catalog, view.sourced, context.settings.filler_phrases),
        abstained=tuple(name for name in rubric.traits if judge and name not in traits),
        suggests_discovery=_suggests_discovery(view, staged),
        resumes=earlier.id if earlier else None,
        _job=job,
    )
    evaluations = as_they_will_be(view, staged, intake, job.rereading, context.on_progress)
    evaluations = (each.sampled_at(sample) for each in evaluations)
    if judge is None and not context.judges.is_turned_off:
        evaluations = _counting_unjudged(evaluations, rubric, plan, context.judges.why_none(view.catalog))
    if scores:
        forecast_run(plan, job, spec, decide_all(store, spec, evaluations), store, context)
    deque(evaluations, maxlen=0)
    return plan


def _suggests_discovery(view: StoreView, staged: StagedMessages) -> bool:
    """Say whether the input is an agent's work with tools, and nobody has chosen what to ask of it."""
    if view.is_rubric_chosen or view.catalog.rubrics:
        return False
    contexts = (each.message.context for each in next(staged.pages(), []))
    return any(turn.is_tool for context in contexts for turn in all_turns(context))


def _importable(view: StoreView) -> dict[str, Trait]:
    rubrics = reversed(rubrics_for_import(view.catalog, view.sourced))
    return {name: trait for each in rubrics for name, trait in each.rubric.traits.items()}


def _counting_unjudged(
    evaluations: Iterable[StoredEvaluation], rubric: Rubric, plan: Plan, why: str
) -> Iterator[StoredEvaluation]:
    """Pass the evaluations on, and count in the plan those that lack a score which only a judge can give."""
    for evaluation in evaluations:
        scores = evaluation.renamed(rubric.renames).scores
        if not evaluation.unsampled and any(scores.fingerprint(name) == MISSING for name in rubric.judged_traits):
            plan.unjudged, plan.no_judge = plan.unjudged + 1, why
        yield evaluation


def _stale(store: Store | None, rubric: Rubric, judge: JudgeIdentity) -> dict[str, set[Fingerprint]]:
    """Return, by trait, the fingerprints that this judge may replace: stale now, or once a message has grown."""
    census, today = take_census(store, rubric.traits, renames=rubric.renames), fingerprints(rubric, judge)
    return {
        name: {
            stored
            for held in census.of(name)
            for stored in (held, held.outdated())
            if stored.state(today[name]) == "stale" and not unmet_requirement(stored, today[name])
        }
        for name in rubric.traits
    }


def as_they_will_be(
    view: StoreView, staged: StagedMessages, intake: Intake, rereading: Rereading, on_progress: OnProgress
) -> Iterator[StoredEvaluation]:
    """Yield the input's evaluations as they will stand once stored, and count in `intake` what storing will do."""
    importable, done = _importable(view), 0
    for page in staged.pages():
        known = evaluations_by_id(view.existing_store, (each.message.id for each in page))
        for each in page:
            evaluation, clashes = known.get(each.message.id), False
            if evaluation is None:
                intake.new += 1
                evaluation = StoredEvaluation.unstored(each.message, followed=each.followed)
            else:
                reread = rereading.of(each, evaluation, intake)
                evaluation, clashes = reread.stored, reread.clashes
                if reread.revision:
                    evaluation = _revised(evaluation, reread.revision, view.rubric, intake)
            if each.message.scores and not clashes:
                intake.not_taken += count_not_taken(each.message, evaluation, importable)
                intake.imported += len(scores_to_import(each.message, evaluation, importable))
                evaluation = with_imports(each.message, evaluation, importable)
            yield evaluation
        done += len(page)
        on_progress("Planning", done, staged.count)
    intake.known = intake.read - intake.new


def _revised(stored: StoredEvaluation, revision: Revision, rubric: Rubric, intake: Intake) -> StoredEvaluation:
    before = replace(stored.material, followed=False) if revision.ends_now else stored.material
    material = before.revised(revision.message, new_words=revision.new_words, followed=revision.followed)
    fingerprints = {}
    for name, trait in rubric.traits.items():
        was = stored.scores.fingerprint(name)
        fingerprints[name] = stored.history.fingerprint_now(
            name, was, material, evidence=view_of(rubric, trait).evidence
        )
        intake.outdated += fingerprints[name].is_outdated and not was.is_outdated
    scores = stored.scores.assuming(fingerprints)
    return replace(stored, message=revision.message, material=material, scores=scores, contexts=None)
