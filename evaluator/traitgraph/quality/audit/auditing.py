"""Plan an audit, buy the second opinions that it asks for, and run every check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from traitgraph.errors import InputError
from traitgraph.judges.claude.judge import KIND
from traitgraph.judges.protocol import Judge
from traitgraph.quality.audit import calls, consistency, indicators, intent, scores
from traitgraph.quality.audit.finding import AuditFinding
from traitgraph.quality.audit.repeats import COMMAND, Passes, choose, second_opinions
from traitgraph.quality.audit.sample import LARGEST, Sample, observe
from traitgraph.rubric.fingerprint import OFFLINE, JudgeIdentity
from traitgraph.rubric.model import Rubric
from traitgraph.runs.caveats import caveats
from traitgraph.runs.outcome import Outcome
from traitgraph.runs.passes import forecast_passes, run_passes
from traitgraph.runs.plan import Forecast
from traitgraph.selection import Selection
from traitgraph.store.catalog import Catalog
from traitgraph.store.census import Census, take_census
from traitgraph.store.runs import list_runs
from traitgraph.workspace import Workspace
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
"""One that does not apply to the rubric or the judge returns `None`."""


@dataclass(kw_only=True)
class AuditPlan(Forecast):
    _rubric: Rubric = field(repr=False)
    _reference: JudgeIdentity = field(repr=False)
    _selection: Selection = field(repr=False)
    _census: Census = field(repr=False)
    _seed: int = field(repr=False)
    _passes: Passes = field(default=(), repr=False)


@dataclass(frozen=True, kw_only=True)
class Audit:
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


def audit_findings(workspace: Workspace, selection: Selection) -> list[AuditFinding]:
    """Calls no judge. Second opinions that an earlier audit paid for are used."""
    _, catalog, sourced = workspace.open()
    store = workspace.required_store()
    judge = workspace.reference(catalog, list_runs(store), sourced.rubric.name)
    return examine(_load(store, sourced.rubric, judge, selection, seed=0))


def examine(sample: Sample) -> list[AuditFinding]:
    return [finding for check in CHECKS if (finding := check(sample))]


def plan_audit(workspace: Workspace, selection: Selection, *, repeat: int, router: int, seed: int) -> AuditPlan:
    if not (0 <= repeat <= LARGEST and 0 <= router <= LARGEST):
        raise InputError(f"--repeat and --router take up to {LARGEST:,} messages.")
    _, catalog, sourced = workspace.open()
    store, rubric = workspace.required_store(), sourced.rubric
    reference = workspace.reference(catalog, list_runs(store), rubric.name)
    census = take_census(store, rubric.traits, selection)
    if not census.messages:
        raise InputError("no message is selected, so there is nothing to audit.")
    plan = AuditPlan(_rubric=rubric, _reference=reference, _selection=selection, _census=census, _seed=seed)
    if repeat or router:
        judge = _judge_again(workspace, catalog, reference)
        if router and reference.deep_model is None:
            raise InputError(f"{reference} has no deep tier, so there is no router to test.")
        if router and all(trait.polarity == "positive" for trait in rubric.traits.values()):
            raise InputError(f"the router looks for faults, and the rubric {rubric.name} has no negative trait.")
        plan._passes = choose(store, rubric, judge, selection, repeat=repeat, router=router, seed=seed)
        forecast_passes(workspace, store, plan, plan._passes)
    return plan


def _judge_again(workspace: Workspace, catalog: Catalog, reference: JudgeIdentity) -> Judge:
    today = workspace.judge(catalog)
    if today is None:
        raise InputError("--repeat and --router need a judge, and --judge none names none.")
    if reference.kind == OFFLINE:
        raise InputError("the offline screen always gives the same answer. --repeat and --router are for Claude.")
    if today.identity == reference:
        return today
    if reference.kind != KIND:
        raise InputError(f"the stored scores are from {reference}, which cannot be asked again here.")
    return workspace.claude(reference)


def run_audit(workspace: Workspace, plan: AuditPlan) -> Audit:
    store = workspace.required_store()
    outcome = run_passes(workspace, store, COMMAND, plan, plan._passes)
    sample = _load(store, plan._rubric, plan._reference, plan._selection, plan._seed)
    return Audit(
        rubric=plan._rubric.name,
        judge=None if sample.imported else plan._reference,
        messages=plan._census.messages,
        examined=len(sample.messages),
        scored={name: len(sample.scores(name)) for name in plan._rubric.traits},
        findings=examine(sample),
        caveats=caveats(plan._census, plan._rubric, plan._reference),
        outcome=outcome,
    )


def _load(store: Store, rubric: Rubric, judge: JudgeIdentity, selection: Selection, seed: int) -> Sample:
    repeats, deepened = second_opinions(store, rubric, judge, selection, seed)
    messages = observe(store, rubric, judge, selection, seed)
    return Sample(rubric=rubric, judge=judge, messages=messages, repeats=repeats, deepened=deepened)
