"""What some work would take: its calls, their cost, and anything that would stop it before the first."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from traitgraph.errors import InputError
from traitgraph.judges.capabilities import Batching, CostEstimate, Estimating, Estimator, Priced
from traitgraph.judges.protocol import Judge, Request, Tier, WritingRequest
from traitgraph.judges.routing import Router
from traitgraph.message import Message
from traitgraph.rubric.fingerprint import CODE, OFFLINE, JudgeIdentity
from traitgraph.rubric.material import VisibleParts
from traitgraph.rubric.model import Rubric, Unit
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.decide import decide_all, decide_requests
from traitgraph.scoring.lease import Claim
from traitgraph.scoring.spec import RunSpec
from traitgraph.scoring.work import MessageWork
from traitgraph.store.catalog import read_catalog
from traitgraph.store.evaluations import StoredEvaluation
from traitgraph.store.judgments import recent_usage
from traitgraph.store.runs import new_run_id
from traitgraph_graph.store import Store

Result = TypeVar("Result")


@dataclass(frozen=True, kw_only=True)
class Job(ABC, Generic[Result]):
    """What a plan keeps in order to be carried out. It holds no work: that is decided again, a page at a time."""

    command: str
    run: str = field(default_factory=new_run_id)
    claim: Claim = field(default_factory=Claim)

    @abstractmethod
    def do(self, plan: Any, context: RunContext) -> Result:
        """Do what the plan foresaw."""


@dataclass(kw_only=True)
class Forecast(Generic[Result]):
    """The calls and the cost that any plan foresees.

    Under `--tier auto` the plain figures hold if no standard pass escalates, and the `max` ones if all do.
    """

    judge: JudgeIdentity | None = None
    host: str | None = None
    """Where the calls would go."""
    traits: tuple[str, ...] = ()
    messages: int = 0
    conversations: int = 0
    """Those of the `messages` that are to get the scores of the conversation that they end."""
    unit: Unit = "message"
    """`conversation` if all the traits are about those. Every count of messages is then one of conversations."""
    reused: int = 0
    equal: int = 0
    """Those of the `reused` messages that get the answer to another with the same material."""
    checked: int = 0
    """The messages that code checks are run on."""
    needs_context: int = 0
    """The messages that are left out for a trait that sees context, because the store has none for them."""
    shortened: int = 0
    """The messages whose context is too long, and is sent with a gap."""
    call_groups: tuple[tuple[str, ...], ...] = ()
    """The traits that share a call, because they see the same things."""
    calls: int = 0
    calls_max: int = 0
    cost_usd: float | None = 0.0
    """`None` when the price is not known."""
    cost_max_usd: float | None = 0.0
    batch_cost_usd: tuple[float, float] | None = None
    """If every request hits the prompt cache, and if none does."""
    from_usage: bool = False
    """Whether the estimate rests on this store's recorded usage."""
    saved_usd: float | None = None
    refused: int = 0
    """The messages that the judge refused before, and that wait for `--force`."""
    waiting: int = 0
    """The messages that are in a batch already."""
    unjudged: int = 0
    """The messages that are left without some score because there is no judge."""
    no_judge: str | None = None
    """Why there is none, and the ways to get one."""
    obstacle: str | None = None
    """Why this could be planned but cannot be run."""
    in_batches: bool = False
    _job: Job[Result] = field(repr=False, compare=False)

    def carry_out(self, context: RunContext) -> Result:
        """Do what was planned. This is for `Project.apply` to call."""
        if self.obstacle:
            raise InputError(self.obstacle)
        return self._job.do(self, context)


class Forecaster:
    """Adds to a plan what a `RunSession` would do with the same spec and work, and claims that work for its job."""

    def __init__(self, plan: Forecast[Any], job: Job[Any], store: Store | None, context: RunContext) -> None:
        self._plan, self._claim, self._store, self._context = plan, job.claim, store, context

    def score(self, spec: RunSpec, subjects: Iterable[StoredEvaluation], *, limit: int | None = None) -> None:
        """Foresee `RunSession.score`."""
        self.add(spec, decide_all(self._store, spec, subjects, limit=limit))

    def ask(self, spec: RunSpec, requests: Iterable[WritingRequest]) -> None:
        """Foresee `RunSession.ask`."""
        self.add(spec, decide_requests(self._store, spec, requests))

    def add(self, spec: RunSpec, works: Iterable[MessageWork]) -> None:
        """Add the cost of some work, and anything that would stop it."""
        plan, store, judges, judge = self._plan, self._store, self._context.judges, spec.answerer
        usage = recent_usage(store, spec.judge.kind) if store and isinstance(judge, Estimating) else {}
        estimator = judge.estimator(usage) if isinstance(judge, Estimating) else None
        _forecast(plan, self._claiming(spec, works), spec, estimator)
        if not (spec.promotes or spec.batch):
            plan.saved_usd = plan.batch_cost_usd = None
        plan.in_batches, plan.host = spec.batch, judges.host_of(plan.judge)
        if not spec.promotes:
            plan.obstacle = plan.obstacle or obstacle(self._context, judge, spec.rubric, batch=spec.batch)
        plan.obstacle = plan.obstacle or _code_obstacle(self._context, spec.rubric, plan.traits)
        if plan.calls and not plan.obstacle:
            plan.obstacle = judges.unasked_move(spec.judge, read_catalog(store))

    def _claiming(self, spec: RunSpec, works: Iterable[MessageWork]) -> Iterator[MessageWork]:
        for work in works:
            if work.traits or work.calls or work.held == "waiting":
                self._claim.add(work.id, (f"{spec.purpose} {trait}" for trait in work.traits or spec.asked or [""]))
            yield work


def _forecast(into: Forecast[Any], works: Iterable[MessageWork], spec: RunSpec, estimator: Estimator | None) -> None:
    low = high = CostEstimate(0, *([0.0 if estimator or spec.judge.kind == OFFLINE else None] * 3))
    traits, calls, saved = set(into.traits), 0, 0.0
    groups: dict[VisibleParts, set[str]] = {}
    for work in works:
        traits.update(work.traits)
        into.messages += bool(work.scores or work.calls)
        into.conversations += not spec.of_conversations.isdisjoint(work.scores)
        into.reused += work.reuses
        into.equal += work.equal is not None
        into.checked += bool(work.checks)
        into.needs_context += work.needs_context
        into.shortened += any(call.shortened for call in work.calls)
        into.refused += work.held == "refused"
        into.waiting += work.held == "waiting"
        for request in (call.request for call in work.calls):
            calls += 1
            groups.setdefault(request.view, set()).update([trait.name for trait in request.traits])
            likely = estimator.estimate(request) if estimator else CostEstimate(1)
            low, high = low + likely, high + likely
            if estimator:
                saved += estimator.saving(request) or 0.0
                if spec.router.may_escalate(request):
                    high += estimator.estimate(replace(request, tier="deep"))
    into.call_groups = into.call_groups or tuple(
        tuple(name for name in spec.rubric.traits if name in each) for each in groups.values() if each
    )
    into.traits = tuple(name for name in dict.fromkeys([*spec.rubric.traits, *into.traits]) if name in traits)
    into.unit = spec.rubric.unit_of(into.traits) if spec.rubric.traits else into.unit
    if not calls:
        return
    low += CostEstimate(into.calls, into.cost_usd, *(into.batch_cost_usd or (0.0, 0.0)))
    high += CostEstimate(into.calls_max, into.cost_max_usd)
    into.calls, into.calls_max, into.cost_usd, into.cost_max_usd = low.calls, high.calls, low.direct, high.direct
    if estimator and low.batch_cached is not None and low.batch_uncached is not None:
        into.batch_cost_usd = (low.batch_cached, low.batch_uncached)
    if estimator and low.direct is not None:
        into.from_usage, into.saved_usd = estimator.from_usage, saved or None


def obstacle(context: RunContext, judge: Judge | None, rubric: Rubric, *, batch: bool = False) -> str | None:
    """Return what would stop a run before its first call, in words for the user."""
    if rubric.traits and not rubric.judged_traits:
        return None
    if judge and (cannot_call := context.judges.obstacle(judge)):
        return cannot_call
    if batch and not isinstance(judge, Batching):
        if judge and judge.identity.model:
            return f"--batch needs Claude on Anthropic's own API. Leave it out to call {judge.identity} directly."
        return "--batch needs the Claude judge. Set ANTHROPIC_API_KEY, or leave --batch out."
    if judge is None or judge.identity.kind in (OFFLINE, CODE) or context.settings.max_cost is None:
        return None
    if not isinstance(judge, Priced):
        return f"the judge {judge.identity} has no prices, so --max-cost cannot hold it to a budget."
    router = Router(rubric, judge.identity, context.settings.tier)
    tiers: list[tuple[str | None, Tier]] = [(judge.identity.model, "standard"), (judge.identity.deep_model, "deep")]
    for model, tier in tiers[: 1 if router.choice == "standard" else 2]:
        if not has_price(judge, rubric, tier):
            return (
                f"the price of {model} is not known, so --max-cost cannot be kept. Give it in traitgraph.toml, in "
                f'dollars per million tokens:\n[prices."{model}"]\ninput = 2.0\noutput = 10.0'
            )
    return None


def has_price(judge: Judge, rubric: Rubric, tier: Tier) -> bool:
    """Say whether the price of the judge's model for this tier is known."""
    probe = Request(message=Message(id="", content=""), rubric=rubric, traits=(), tier=tier)
    return isinstance(judge, Priced) and judge.ceiling(probe) is not None


def _code_obstacle(context: RunContext, rubric: Rubric, traits: Iterable[str]) -> str | None:
    """Return why these traits cannot be scored, if some are Python checks that the user has not allowed."""
    in_python = [
        name for name in traits if (trait := rubric.traits.get(name)) and trait.check and trait.check.kind == "python"
    ]
    if context.allow_code or not in_python:
        return None
    return (
        f"the rubric checks {', '.join(in_python)} with its own Python code, which would run with your rights. "
        "If you trust it, pass --allow-code or set TRAITGRAPH_ALLOW_CODE=1."
    )
