"""Plan an audit, buy the second opinions that it asks for, and run every check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from traitgraph.audit import calls, consistency, indicators, intent, scores
from traitgraph.audit.finding import AuditFinding
from traitgraph.audit.repeats import COMMAND, choose, second_opinions
from traitgraph.audit.sample import LARGEST, AuditSample, observe
from traitgraph.errors import InputError
from traitgraph.judges.protocol import Judge
from traitgraph.rubric.fingerprint import OFFLINE, JudgeIdentity
from traitgraph.rubric.model import Rubric
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.forecast import Forecast, Forecaster, Job
from traitgraph.scoring.outcome import Outcome
from traitgraph.scoring.session import RunSession
from traitgraph.scoring.spec import RunSpec
from traitgraph.selection import Selection
from traitgraph.store.evaluations import read_evaluations
from traitgraph.store.reading.caveats import caveats
from traitgraph.store.reading.census import Census, take_census
from traitgraph.store.runs import new_run_id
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
class AuditPlan(Forecast["Audit"]):
    """What an audit would take. It costs nothing unless second opinions are asked for."""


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


@dataclass(frozen=True, kw_only=True)
class _AuditJob(Job[Audit]):
    rubric: Rubric
    reference: JudgeIdentity
    selection: Selection
    census: Census
    seed: int
    second_opinions: Sequence[tuple[RunSpec, Sequence[str]]]
    """Each tier that is to give some, with the ids of its messages."""

    def do(self, plan: AuditPlan, context: RunContext) -> Audit:
        store, outcome = context.connection.required_store(), Outcome()
        if self.second_opinions:
            with RunSession(plan, self, store, context) as session:
                for spec, ids in self.second_opinions:
                    session.score(spec, read_evaluations(store, ids))
            outcome = session.outcome
        sample = _load(store, self.rubric, self.reference, self.selection, self.seed)
        return Audit(
            rubric=self.rubric.name,
            judge=None if sample.imported else self.reference,
            messages=self.census.messages,
            examined=len(sample.messages),
            scored={name: sample.answered(name) for name in self.rubric.traits},
            findings=examine(sample),
            caveats=caveats(self.census.without_corrections(), self.rubric, self.reference),
            outcome=outcome,
        )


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
    run, wanted = new_run_id(), []
    if repeat or router:
        judge = _second_judge(context.judges, reference)
        if router and reference.deep_model is None:
            raise InputError(f"{reference} has no deep tier, so there is no router to test.")
        if router and all(trait.polarity == "positive" for trait in rubric.traits.values()):
            raise InputError(f"the router looks for faults, and the rubric {rubric.name} has no negative trait.")
        by_tier = choose(store, rubric, judge, selection, repeat=repeat, router=router, seed=seed)
        wanted = [(RunSpec.asking(run, judge, rubric, "repeat", tier), ids) for tier, ids in by_tier.items() if ids]
    job = _AuditJob(
        command=COMMAND,
        run=run,
        rubric=rubric,
        reference=reference,
        selection=selection,
        census=census,
        seed=seed,
        second_opinions=wanted,
    )
    plan = AuditPlan(judge=reference if wanted else None, _job=job)
    for spec, ids in wanted:
        Forecaster(plan, job, store, context).score(spec, read_evaluations(store, ids))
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


def _load(store: Store, rubric: Rubric, judge: JudgeIdentity, selection: Selection, seed: int) -> AuditSample:
    repeats, deepened = second_opinions(store, rubric, judge, selection, seed)
    messages = observe(store, rubric, judge, selection, seed)
    return AuditSample(rubric=rubric, judge=judge, messages=messages, repeats=repeats, deepened=deepened)
