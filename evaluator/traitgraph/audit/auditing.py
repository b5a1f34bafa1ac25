"""Plan an audit, buy the second opinions that it asks for, and run every check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from traitgraph.audit import calls, consistency, indicators, intent, scores
from traitgraph.audit.finding import AuditFinding
from traitgraph.audit.repeats import COMMAND, choose, second_opinions
from traitgraph.audit.sample import LARGEST, AuditSample, observe
from traitgraph.errors import InputError
from traitgraph.judges.protocol import Judge
from traitgraph.rubric.fingerprint import OFFLINE, JudgeIdentity
from traitgraph.rubric.model import Rubric
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.forecast import Forecast
from traitgraph.scoring.outcome import Outcome
from traitgraph.scoring.passes import PassesWithIds, forecast_passes, run_passes
from traitgraph.selection import Selection
from traitgraph.store.reading.caveats import caveats
from traitgraph.store.reading.census import Census, take_census
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store

CHECKS = (
    scores.bunching,
    scores.length,
    scores.duplicates,
    indicators.silent_indicators,
    indicators.balance,
    intent.persona,
    intent.dimension_gap,
    calls.dropped_quotes,
    calls.failures,
    consistency.self_agreement,
    consistency.router_misses,
)
"""Each is a function of a sample. One that does not apply to the rubric or the judge returns `None`."""


@dataclass(kw_only=True)
class AuditPlan(Forecast):
    """What an audit would take. It costs nothing unless second opinions are asked for."""

    _rubric: Rubric = field(repr=False)
    _reference: JudgeIdentity = field(repr=False)
    _selection: Selection = field(repr=False)
    _census: Census = field(repr=False)
    _seed: int = field(repr=False)
    _passes: PassesWithIds = field(default=(), repr=False)


@dataclass(frozen=True, kw_only=True)
class Audit:
    """What an audit found."""

    rubric: str
    judge: JudgeIdentity | None
    """`None` when every score is imported."""
    messages: int
    examined: int
    """Fewer than `messages` when a sample was drawn."""
    scored: Mapping[str, int]
    """By trait, how many of the examined messages have a score on today's scale."""
    findings: Sequence[AuditFinding]
    caveats: Sequence[str]
    outcome: Outcome


def audit_findings(view: StoreView, judge: JudgeIdentity, selection: Selection) -> list[AuditFinding]:
    """Run every check on this judge's scores, calling nobody. Second opinions that were paid for before are used."""
    return examine(_load(view.store, view.rubric, judge, selection, seed=0))


def examine(sample: AuditSample) -> list[AuditFinding]:
    """Run every check that applies."""
    return [finding for check in CHECKS if (finding := check(sample))]


def plan_audit(
    view: StoreView, context: RunContext, selection: Selection, *, repeat: int, router: int, seed: int
) -> AuditPlan:
    """Plan an audit, with second opinions on `repeat` messages and deep ones on `router` messages."""
    if not (0 <= repeat <= LARGEST and 0 <= router <= LARGEST):
        raise InputError(f"--repeat and --router take up to {LARGEST:,} messages.")
    rubric, store, reference = view.rubric, view.store, context.judges.reference(view)
    census = take_census(store, rubric.traits, selection)
    if not census.messages:
        raise InputError("no message is selected, so there is nothing to audit.")
    plan = AuditPlan(_rubric=rubric, _reference=reference, _selection=selection, _census=census, _seed=seed)
    if repeat or router:
        judge = _second_judge(context.judges, reference)
        if router and reference.deep_model is None:
            raise InputError(f"{reference} has no deep tier, so there is no router to test.")
        if router and all(trait.polarity == "positive" for trait in rubric.traits.values()):
            raise InputError(f"the router looks for faults, and the rubric {rubric.name} has no negative trait.")
        plan._passes = choose(store, rubric, judge, selection, repeat=repeat, router=router, seed=seed)
        forecast_passes(store, context, plan, plan._passes)
    return plan


def _second_judge(judges: JudgeChoice, reference: JudgeIdentity) -> Judge:
    """Return the judge behind the stored scores, or say why it can give no second opinion."""
    if judges.is_turned_off:
        raise InputError("--repeat and --router need a judge, and --judge none names none.")
    if reference.kind == OFFLINE:
        raise InputError("the offline screen always gives the same answer. --repeat and --router are for a model.")
    if judge := judges.again(reference):
        return judge
    raise InputError(f"the stored scores are from {reference}, which cannot be asked again here.")


def run_audit(store: Store, context: RunContext, plan: AuditPlan) -> Audit:
    """Buy the planned second opinions, and run every check."""
    outcome = run_passes(store, context, COMMAND, plan, plan._passes)
    sample = _load(store, plan._rubric, plan._reference, plan._selection, plan._seed)
    return Audit(
        rubric=plan._rubric.name,
        judge=None if sample.imported else plan._reference,
        messages=plan._census.messages,
        examined=len(sample.messages),
        scored={name: sample.answered(name) for name in plan._rubric.traits},
        findings=examine(sample),
        caveats=caveats(plan._census.without_corrections(), plan._rubric, plan._reference),
        outcome=outcome,
    )


def _load(store: Store, rubric: Rubric, judge: JudgeIdentity, selection: Selection, seed: int) -> AuditSample:
    repeats, deepened = second_opinions(store, rubric, judge, selection, seed)
    messages = observe(store, rubric, judge, selection, seed)
    return AuditSample(rubric=rubric, judge=judge, messages=messages, repeats=repeats, deepened=deepened)
