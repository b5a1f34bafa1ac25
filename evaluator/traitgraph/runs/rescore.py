"""`rescore`: which stored scores it replaces."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from traitgraph.errors import InputError
from traitgraph.judges.protocol import Judge
from traitgraph.progress import OnProgress
from traitgraph.rubric.fingerprint import Fingerprint, fingerprints
from traitgraph.rubric.loading import BUILTIN_RUBRICS, load_builtin
from traitgraph.rubric.material import view_of
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.rubric.precedence import may_accept, unmet_requirement
from traitgraph.runs.apply import ScoringJob
from traitgraph.runs.locating import Locating
from traitgraph.runs.plan import Plan, forecast_run, request_key, run_to_continue, spec_for
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.decide import decide_all
from traitgraph.scoring.forecast import obstacle
from traitgraph.scoring.session import RunSession
from traitgraph.scoring.spec import RunSpec
from traitgraph.scoring.work import MessageWork
from traitgraph.selection import EVERYTHING, Selection
from traitgraph.store.evaluations import StoredEvaluation, read_evaluations
from traitgraph.store.properties import names_mentioned
from traitgraph.store.reading.census import Census, take_census
from traitgraph.store.selecting import FingerprintsByTrait, ids_by_conversation, narrowed, selected_ids
from traitgraph.store.writing.refresh import needs_refresh
from traitgraph.store.writing.unsampled import mark_sample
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
    locate: bool = False
    sample: float | None = None

    def __post_init__(self) -> None:
        if self.accept and (self.force or self.full or self.batch or self.locate):
            raise InputError("--accept calls no judge, so it does not go with --force, --full, --batch or --locate.")
        if self.accept and self.replace_corrections:
            raise InputError("--accept keeps scores as they are, so it does not go with --replace-corrections.")


@dataclass(frozen=True, kw_only=True)
class RescoreJob(ScoringJob):
    """A re-score of the selected messages that have, for some trait, one of the fingerprints in `to_visit`."""

    selection: Selection
    to_visit: FingerprintsByTrait
    locating: Locating | None = None
    sample: float | None = None

    def messages(self, store: Store) -> Iterator[StoredEvaluation]:
        """Yield the messages to decide on. The selection's limit is for the decider to keep."""
        rubric, unlimited = self.sourced.rubric, replace(self.selection, limit=None)
        sees_turns = any(view_of(rubric, rubric.traits[trait]).needs_turns for trait in self.to_visit)
        if self.sample is None and not any(rubric.traits[trait].check for trait in self.to_visit):
            unlimited = narrowed(unlimited, "e.unsampled IS NULL")
        ids = (ids_by_conversation if sees_turns else selected_ids)(store, unlimited, self.to_visit, rubric.renames)
        return (each.sampled_at(self.sample) for each in read_evaluations(store, ids if self.to_visit else ()))

    def work(self, session: RunSession, store: Store, spec: RunSpec | None, context: RunContext) -> None:
        if self.sample is not None:
            ids = selected_ids(store, replace(self.selection, limit=None))
            mark_sample(store, ids, self.sample, self.sourced.rubric.judged_traits, run=session.outcome.run)
        # With nothing to score, it still collects the batches that have ended.
        if self.spec:
            session.score(self.spec, self.messages(store) if spec else (), limit=self.selection.limit)
        if self.locating:
            self.locating.do(session, store)


def plan_rescore(view: StoreView, context: RunContext, order: RescoreOrder) -> Plan:
    """Plan a re-score by today's judge."""
    _named_traits(view.rubric, order.traits)
    if not order.take_over:
        view.catalog.refuse_conflicts(view.rubric)
    return plan_rescore_by(None if order.accept else context.judges.today(view.catalog), view, context, order)[0]


def plan_rescore_by(
    judge: Judge | None, view: StoreView, context: RunContext, order: RescoreOrder, census: Census | None = None
) -> tuple[Plan, int]:
    """Plan a re-score by this judge, and count the messages that are due whatever the limit.

    A census that the caller has taken already saves a scan.
    """
    if order.sample is not None and names_mentioned(order.selection.where or ""):
        raise InputError("messages that are picked by a score are not random, so --sample cannot go with this --where.")
    store, rubric, chosen = view.store, view.rubric, _named_traits(view.rubric, order.traits)
    spec = replace(spec_for(judge, rubric, context, batch=order.batch), force=order.force, full=order.full)
    if order.accept:
        spec = replace(spec, judge=context.judges.reference(view), tier="standard", accept=True)
    is_off = context.judges.is_turned_off and not order.accept
    traits = [trait.name for trait in chosen if spec.judge.covers(trait) and not is_off]
    has_judge = bool(judge or order.accept)
    # `--since 7d` is another moment each time that it is typed.
    filters = replace(order.selection, since=None), order.selection.since is None
    request = request_key(
        spec.prompt_hash, traits, filters, order.force, order.accept, spec.router.choice, *filter(None, [order.sample])
    )
    if earlier := run_to_continue(view, request, force=order.force):
        ended = earlier.ended_at if earlier.status == "finished" else None
        spec = replace(spec, run=earlier.id, retries_until=ended.timestamp() if ended else 0.0)

    census = census or take_census(store, traits, replace(order.selection, limit=None), renames=rubric.renames)
    left_alone, insisted = Counter[str](), order.force and context.judges.is_named
    found = {trait: _to_replace(spec, census, trait, order, left_alone, insisted=insisted) for trait in traits}
    # Between this plan and its calls, batches and live runs may bring scores under an older wording.
    arriving = {each for run in view.runs if run.batches or run.alive for each in run.fingerprints}
    arriving -= set(spec.fingerprints.values())
    to_visit = to_replace = {
        trait: stored | {each for each in arriving if _may_replace(each, spec, trait)}
        for trait, stored in found.items()
        if stored
    }
    spec = replace(spec, fingerprints_to_replace=to_replace)
    if order.selection.limit and (order.batch or earlier):
        # What this run has done counts towards its limit, so those messages must be seen again.
        to_visit = {trait: each | {spec.fingerprints[trait]} for trait, each in to_replace.items()}
    job = RescoreJob(
        command="accept" if order.accept else "rescore",
        run=spec.run,
        sourced=view.sourced,
        spec=spec if has_judge or traits else None,
        request=request,
        take_over=order.take_over,
        selection=order.selection,
        to_visit=to_visit,
        sample=order.sample,
        locating=Locating.of(spec, chosen, order.selection) if order.locate else None,
    )
    plan = Plan(
        rubric=rubric.name,
        judge=spec.judge if has_judge else None,
        obstacle=None if all(trait.check for trait in chosen) else obstacle(context, judge, rubric, batch=order.batch),
        refreshes=needs_refresh(view.catalog, view.sourced, context.settings.filler_phrases),
        abstained=tuple(trait.name for trait in chosen if has_judge and trait.name not in traits),
        resumes=earlier.id if earlier else None,
        imported=left_alone["named"],
        corrections=left_alone["uncorrected"],
        protected=left_alone.total() - left_alone["named"] - left_alone["uncorrected"],
        _job=job,
    )
    if not (has_judge or is_off):
        _count_unjudged(plan, view, context, order, [trait.name for trait in chosen if not trait.check])
    judged = [] if order.sample is not None else [name for name in to_replace if name in rubric.judged_traits]
    due = census.in_unit(rubric.unit_of(to_replace)).without_unsampled(judged).having(to_replace)
    if census.having(to_replace):
        works = decide_all(store, spec, job.messages(store), limit=order.selection.limit)
        works = _reported(works, context.on_progress, min(due, order.selection.limit or due))
        forecast_run(plan, job, spec, works, store, context)
    if job.locating:
        plan.to_locate, plan.may_locate = job.locating.foresee(plan, job, store, context)
    return plan, due


def _count_unjudged(
    plan: Plan, view: StoreView, context: RunContext, order: RescoreOrder, traits: Sequence[str]
) -> None:
    """Count in the plan the messages on which the store's judge would have had work, were it at hand."""
    census = take_census(view.store, traits, order.selection, renames=view.rubric.renames).without_unsampled(traits)
    today = fingerprints(view.rubric, context.judges.reference(view))
    due = {"stale", "missing", *["imported"] * bool(order.traits), *["current"] * order.force}
    plan.unjudged = census.in_unit(view.rubric.unit_of(traits)).having(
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
    spec: RunSpec, census: Census, trait: str, order: RescoreOrder, left_alone: Counter[str], *, insisted: bool
) -> frozenset[Fingerprint]:
    """Return one trait's stored fingerprints that the run replaces, and count the rest by what they would need."""
    today, replaced = spec.fingerprints[trait], set()
    counted = census.in_unit(spec.rubric.traits[trait].unit).of(trait)
    for stored in census.of(trait):
        if spec.accept:
            is_due, unmet = stored.state(today) == "stale", None if may_accept(stored, today) else "never"
            unmet = unmet if is_due else None
        else:
            is_due = stored != today or spec.force or spec.router.choice == "deep"
            unmet = unmet_requirement(
                stored,
                today,
                named=bool(order.traits),
                insisted=insisted,
                replace_corrections=order.replace_corrections,
            )
        if unmet:
            left_alone[unmet] += counted[stored]
        elif is_due:
            replaced.add(stored)
    return frozenset(replaced)


def _may_replace(stored: Fingerprint, spec: RunSpec, trait: str) -> bool:
    return not spec.accept and not unmet_requirement(stored, spec.fingerprints[trait])


def _reported(works: Iterator[MessageWork], on_progress: OnProgress, total: int) -> Iterator[MessageWork]:
    done = 0
    for work in works:
        done += bool(work.scores)
        if done % 100 == 99:
            on_progress("Planning", min(done, total), total)
        yield work
    on_progress("Planning", total, total)
