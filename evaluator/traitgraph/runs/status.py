"""What is stale, why, and what refreshing it would cost."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from traitgraph.judges.capabilities import Estimating
from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import CODE, MISSING, OFFLINE, Fingerprint, JudgeIdentity
from traitgraph.rubric.material import view_of
from traitgraph.rubric.model import Rubric, Trait, Unit
from traitgraph.runs.rescore import RescoreOrder, plan_rescore_by
from traitgraph.scoring.context import RunContext
from traitgraph.selection import Selection
from traitgraph.store.reading.census import Census, take_census
from traitgraph.store.reading.wordings import Wordings
from traitgraph.store.writing.refresh import needs_refresh
from traitgraph.workspace.view import StoreView

# Beyond this many messages the cost is scaled up from a part, to keep `status` quick.
_PRICED_IN_FULL = 1000
_DUE = ("stale", "missing")


@dataclass(frozen=True)
class Edit:
    """One part of a trait's wording or judge, then and now. An empty text is a part that is not there."""

    part: str
    before: str
    after: str


@dataclass(frozen=True, kw_only=True)
class Staleness:
    """Why some of a trait's scores are stale."""

    messages: int
    edits: tuple[Edit, ...]
    text_changed: bool
    """Whether the message, or the context that the trait sees, has changed."""


@dataclass(frozen=True, kw_only=True)
class TraitStatus:
    """How many of one trait's scores are in each state. The five counts add up to the messages or conversations."""

    dimension: str
    unit: Unit = "message"
    current: int
    stale: int
    imported: int
    missing: int
    unsampled: int = 0
    """Those that have no score as they are outside the sample that is judged."""
    not_applicable: int
    """How many of the `current` answers are that the trait does not apply."""
    hand_corrected: int = 0
    """How many of the `current` scores were set by hand."""
    corrected_before_edit: int = 0
    """How many of those were set under another wording than today's."""
    needs_context: int
    """How many of the `missing` cannot be judged, because the trait sees context that the store does not have."""
    screened: int
    """How many of its scores are the offline screen's."""
    abstains: bool
    why: Sequence[Staleness]


@dataclass(frozen=True, kw_only=True)
class Refreshing:
    """What a plain `rescore` would take."""

    messages: int
    calls: int
    cost_usd: float | None
    cost_max_usd: float | None
    from_usage: bool
    refused: int


@dataclass(frozen=True, kw_only=True)
class Status:
    """How the stored scores stand against a rubric."""

    messages: int
    conversations: int
    """Each branch counts, and so does each row that names no conversation."""
    gaps: int
    """The empty replies and crashed trials."""
    rubric: str
    origin: str
    judge: JudgeIdentity
    """The judge that the scores are compared with."""
    judge_settings: Mapping[str, str]
    """The settings that `rescore` would need in order to use that judge's models."""
    traits: Mapping[str, TraitStatus]
    refreshing: Refreshing | None
    derived_out_of_date: bool
    conflicts: Mapping[str, str]
    other_rubrics: Sequence[str]
    batches: int


def status(view: StoreView, context: RunContext, selection: Selection) -> Status:
    """Count each trait's current, stale, imported and missing scores, and say why those that are stale are."""
    store, catalog, rubric, runs = view.existing_store, view.catalog, view.rubric, view.runs
    judge = context.judges.reference(view)
    census, today = (
        take_census(store, rubric.traits, selection, renames=rubric.renames),
        fingerprint.fingerprints(rubric, judge),
    )
    wordings = store and Wordings(store, runs)
    traits = {}
    for name, trait in rubric.traits.items():
        own = census.in_unit(trait.unit).without_unsampled([] if trait.check else [name])
        stored, states = own.of(name), Counter[str]()
        # A stale score that cannot be refreshed was not given with this context in view, so it is as good as none.
        blind = Counter({each: own.without_context[name, each] for each in stored if each.state(today[name]) in _DUE})
        blind = blind if view_of(rubric, trait).needs_context else Counter()
        stored = stored - blind + Counter({MISSING: blind.total()})
        for each, messages in stored.items():
            states[each.state(today[name])] += messages
        corrections = [each for each in stored if each.is_standing_correction(today[name].scale_mark)]
        traits[name] = TraitStatus(
            dimension=trait.dimension,
            unit=trait.unit,
            **{state: states[state] for state in ("current", "stale", "imported", "missing")},
            unsampled=census.in_unit(trait.unit).messages - own.messages,
            not_applicable=sum(own.not_applicable[name, each] for each in (today[name], *corrections)),
            hand_corrected=sum(stored[each] for each in corrections),
            corrected_before_edit=sum(
                stored[each] for each in corrections if each != Fingerprint.of_correction(rubric, trait)
            ),
            needs_context=blind.total(),
            screened=sum(messages for each, messages in stored.items() if each.is_screen),
            abstains=not judge.covers(trait),
            why=[
                _why(wordings, each, messages, rubric, trait, judge)
                for each, messages in stored.most_common()
                if wordings and each.state(today[name]) == "stale"
            ],
        )
    due = any(each.stale or each.missing > each.needs_context for each in traits.values())
    return Status(
        messages=census.messages,
        conversations=census.in_unit("conversation").messages,
        gaps=census.gaps,
        rubric=rubric.name,
        origin=view.sourced.origin,
        judge=judge,
        judge_settings=context.judges.settings_for(judge, catalog),
        traits=traits,
        refreshing=_refreshing(view, context, judge, selection, census) if store and due else None,
        derived_out_of_date=needs_refresh(catalog, view.sourced, context.settings.filler_phrases),
        conflicts=catalog.conflicts(rubric),
        other_rubrics=[name for name in catalog.rubrics if name != rubric.name],
        batches=sum(run.batches for run in runs),
    )


def _why(
    wordings: Wordings, stored: Fingerprint, messages: int, rubric: Rubric, trait: Trait, judge: JudgeIdentity
) -> Staleness:
    run, edits = wordings.run_behind(stored), []
    if run and run.identity:
        screens = stored.kind == judge.kind == OFFLINE
        edits = [Edit(*each) for each in wordings.edits_since(stored, rubric, trait, screen=screens)]
        if stored.kind != CODE and not trait.check:
            edits = _with_judge_edits(run.identity, judge, edits)
    return Staleness(messages=messages, edits=tuple(edits), text_changed=stored.is_outdated)


def _with_judge_edits(then: JudgeIdentity, now: JudgeIdentity, wording: Sequence[Edit]) -> list[Edit]:
    if then.kind != now.kind:
        return [Edit("judge", str(then), str(now)), *wording]
    parts = ((key, value or "", getattr(now, key) or "") for key, value in asdict(then).items())
    return [*wording, *(Edit(f"judge's {key}", before, after) for key, before, after in parts if before != after)]


def _refreshing(
    view: StoreView, context: RunContext, identity: JudgeIdentity, selection: Selection, census: Census
) -> Refreshing | None:
    judge = context.judges.again(identity)
    if not isinstance(judge, Estimating):
        return None
    part = replace(selection, limit=min(selection.limit or _PRICED_IN_FULL, _PRICED_IN_FULL))
    plan, due = plan_rescore_by(judge, view, context, RescoreOrder(selection=part), census)
    times = due / _PRICED_IN_FULL if plan.messages == _PRICED_IN_FULL else 1.0
    return Refreshing(
        messages=round(plan.messages * times),
        calls=round(plan.calls * times),
        cost_usd=plan.cost_usd and plan.cost_usd * times,
        cost_max_usd=plan.cost_max_usd and plan.cost_max_usd * times,
        from_usage=plan.from_usage,
        refused=plan.refused,
    )
