"""What some work would take: its calls, their cost, and anything that would stop it before the first."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from traitgraph.errors import InputError
from traitgraph.judges.capabilities import Batching, CostEstimate, Estimating, Estimator, Priced
from traitgraph.judges.protocol import Judge, Request, Tier
from traitgraph.judges.routing import Router
from traitgraph.message import Message
from traitgraph.rubric.fingerprint import CODE, OFFLINE, JudgeIdentity
from traitgraph.rubric.material import VisibleParts
from traitgraph.rubric.model import Rubric
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.lease import Claim
from traitgraph.scoring.spec import RunSpec
from traitgraph.scoring.work import MessageWork
from traitgraph.store.catalog import Catalog
from traitgraph.store.judgments import recent_usage
from traitgraph_graph.store import Store

log = logging.getLogger("traitgraph")


@dataclass(kw_only=True)
class Forecast:
    """The calls and the cost that any plan foresees.

    Under `--tier auto` the plain figures hold if no standard pass escalates, and the `max` ones if all do.
    """

    judge: JudgeIdentity | None = None
    host: str | None = None
    """Where the calls would go."""
    traits: tuple[str, ...] = ()
    messages: int = 0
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
    _claim: Claim = field(default_factory=Claim, repr=False, compare=False)


def forecast(into: Forecast, works: Iterable[MessageWork], spec: RunSpec, estimator: Estimator | None) -> None:
    """Add the cost of some work to a forecast."""
    low = high = CostEstimate(0, *([0.0 if estimator or spec.judge.kind == OFFLINE else None] * 3))
    traits, calls, saved = set(into.traits), 0, 0.0
    groups: dict[VisibleParts, set[str]] = {}
    for work in works:
        traits.update(work.traits)
        if work.traits or work.held == "waiting":
            claimed = work.traits or spec.fingerprints_to_replace
            into._claim.add(work.id, (f"{spec.purpose} {trait}" for trait in claimed))
        into.messages += bool(work.traits)
        into.reused += work.reuses
        into.equal += work.equal is not None
        into.checked += bool(work.checks)
        into.needs_context += work.needs_context
        into.shortened += any(call.request.view.parts and call.request.shown.shortened for call in work.calls)
        into.refused += work.held == "refused"
        into.waiting += work.held == "waiting"
        for request in (call.request for call in work.calls):
            calls += 1
            groups.setdefault(request.view, set()).update(trait.name for trait in request.traits)
            likely = estimator.estimate(request) if estimator else CostEstimate(1)
            low, high = low + likely, high + likely
            if estimator:
                saved += estimator.saving(request) or 0.0
                if spec.router.may_escalate(request):
                    high += estimator.estimate(replace(request, tier="deep"))
    into.call_groups = into.call_groups or tuple(
        tuple(name for name in spec.rubric.traits if name in each) for each in groups.values()
    )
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


def warning_of_absent_columns(works: Iterable[MessageWork]) -> Iterator[MessageWork]:
    """Pass the work on, and then warn of a column or reference that a trait sees and none of its messages has."""
    wanted, lacking = Counter[str](), Counter[tuple[str, str]]()
    for work in works:
        wanted.update(work.traits)
        lacking.update(work.lacks.items())
        yield work
    absent: dict[str, list[str]] = {}
    for (trait, part), messages in lacking.items():
        if part != "ending" and messages == wanted[trait]:
            absent.setdefault(part, []).append(trait)
    for part, traits in absent.items():
        fix = "ingest with --map reference=COLUMN" if part == "reference" else "put that under `sees` in the rubric"
        log.warning(
            "No message to be scored has %s, so %s will be not applicable. If the column has another name, %s.",
            part,
            ", ".join(traits),
            fix,
        )


def estimator_for(store: Store | None, judge: Judge | None) -> Estimator | None:
    """Return an estimator that goes by the store's recorded usage, for a judge that has one."""
    if judge is None or not isinstance(judge, Estimating):
        return None
    return judge.estimator(recent_usage(store, judge.identity.kind) if store else {})


def obstacle(context: RunContext, judge: Judge | None, rubric: Rubric, *, batch: bool = False) -> str | None:
    """Return what would stop a run before its first call, in words for the user."""
    if not rubric.judged_traits:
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


def code_obstacle(context: RunContext, rubric: Rubric, traits: Iterable[str]) -> str | None:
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


def refuse_obstacle(forecast: Forecast) -> None:
    """Raise an error if the plan cannot be run."""
    if forecast.obstacle:
        raise InputError(forecast.obstacle)


def note_host(into: Forecast, context: RunContext, catalog: Catalog) -> None:
    """Add to a forecast where its calls would go, and the obstacle if nobody asked for them to go there."""
    into.host = context.judges.host_of(into.judge)
    if into.judge and into.calls:
        into.obstacle = into.obstacle or context.judges.unasked_move(into.judge, catalog)
