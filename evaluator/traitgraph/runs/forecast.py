"""What some work would take: its calls, their cost, and anything that would stop it before the first."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from traitgraph.errors import InputError
from traitgraph.judges.capabilities import Batching, CostEstimate, Estimating, Estimator, Priced
from traitgraph.judges.protocol import Judge, Request
from traitgraph.judges.routing import Router
from traitgraph.message import Message
from traitgraph.rubric.fingerprint import OFFLINE, JudgeIdentity
from traitgraph.rubric.model import Rubric
from traitgraph.runs.context import RunContext
from traitgraph.runs.decide import MessageWork, RunSpec
from traitgraph.store.judgments import recent_usage
from traitgraph_graph.store import Store


@dataclass(kw_only=True)
class Forecast:
    """The calls and the cost that any plan foresees.

    Under `--tier auto` the plain figures hold if no standard pass escalates, and the `max` ones if all do.
    """

    judge: JudgeIdentity | None = None
    traits: tuple[str, ...] = ()
    messages: int = 0
    reused: int = 0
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
    obstacle: str | None = None
    """Why this could be planned but cannot be run."""


def forecast(into: Forecast, works: Iterable[MessageWork], spec: RunSpec, estimator: Estimator | None) -> None:
    """Add the cost of some work to a forecast."""
    low = high = CostEstimate(0, *([0.0 if estimator or spec.judge.kind == OFFLINE else None] * 3))
    traits, calls, saved = set(into.traits), 0, 0.0
    for work in works:
        traits.update(work.traits)
        into.messages += bool(work.traits)
        into.reused += work.reuse is not None
        into.refused += work.held == "refused"
        into.waiting += work.held == "waiting"
        if work.call is None:
            continue
        request, calls = work.call.request, calls + 1
        likely = estimator.estimate(request) if estimator else CostEstimate(1)
        low, high = low + likely, high + likely
        if estimator:
            saved += estimator.saving(request) or 0.0
            if spec.router.may_escalate(request):
                high += estimator.estimate(replace(request, tier="deep"))
    into.traits = tuple(name for name in dict.fromkeys([*spec.rubric.traits, *into.traits]) if name in traits)
    if not calls:
        return
    low += CostEstimate(into.calls, into.cost_usd, *(into.batch_cost_usd or (0.0, 0.0)))
    high += CostEstimate(into.calls_max, into.cost_max_usd)
    into.calls, into.calls_max, into.cost_usd, into.cost_max_usd = low.calls, high.calls, low.direct, high.direct
    if estimator and low.batch_cached is not None and low.batch_uncached is not None:
        into.batch_cost_usd = (low.batch_cached, low.batch_uncached)
    if estimator and low.direct is not None:
        into.from_usage, into.saved_usd = estimator.from_usage, saved or None


def estimator_for(store: Store | None, judge: Judge | None) -> Estimator | None:
    """Return an estimator that goes by the store's recorded usage, for a judge that has one."""
    if judge is None or not isinstance(judge, Estimating):
        return None
    return judge.estimator(recent_usage(store, judge.identity.kind) if store else {})


def obstacle(context: RunContext, judge: Judge | None, rubric: Rubric, *, batch: bool = False) -> str | None:
    """Return what would stop a run before its first call, in words for the user."""
    if judge and (cannot_call := context.judges.obstacle(judge)):
        return cannot_call
    if batch and not isinstance(judge, Batching):
        if judge and judge.identity.model:
            return f"--batch needs Claude on Anthropic's own API. Leave it out to call {judge.identity} directly."
        return "--batch needs the Claude judge. Set ANTHROPIC_API_KEY, or leave --batch out."
    if judge is None or judge.identity.kind == OFFLINE or context.settings.max_cost is None:
        return None
    if not isinstance(judge, Priced):
        return f"the judge {judge.identity} has no prices, so --max-cost cannot hold it to a budget."
    router = Router(rubric, judge.identity, context.settings.tier)
    probe = Request(message=Message(id="", content=""), rubric=rubric, traits=())
    probes = [(judge.identity.model, probe), (judge.identity.deep_model, replace(probe, tier="deep"))]
    for model, request in probes[: 1 if router.choice == "standard" else 2]:
        if judge.ceiling(request) is None:
            return (
                f"the price of {model} is not known, so --max-cost cannot be kept. Give it in traitgraph.toml, in "
                f'dollars per million tokens:\n[prices."{model}"]\ninput = 2.0\noutput = 10.0'
            )
    return None


def refuse_obstacle(forecast: Forecast) -> None:
    """Raise an error if the plan cannot be run."""
    if forecast.obstacle:
        raise InputError(forecast.obstacle)
