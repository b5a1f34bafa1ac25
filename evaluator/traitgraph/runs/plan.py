"""A plan: what a run would do and what it would cost. Making one changes nothing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from traitgraph.errors import InputError
from traitgraph.hashing import digest
from traitgraph.judges.claude.judge import KIND, ClaudeJudge
from traitgraph.judges.llm.estimates import Estimate, Estimator, Observed
from traitgraph.judges.protocol import Judge, Priced, Request
from traitgraph.judges.routing import Router
from traitgraph.message import Message
from traitgraph.rubric.fingerprint import OFFLINE, JudgeIdentity
from traitgraph.rubric.model import Rubric
from traitgraph.runs.decide import Goal, Work
from traitgraph.runs.intake import Intake, Staged
from traitgraph.store.catalog import Sourced
from traitgraph.store.runs import Run
from traitgraph.workspace import Workspace
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class Job:
    """What `apply` needs. It holds no message: the work is worked out again, page by page."""

    command: str
    run: str
    sourced: Sourced
    judge: Judge | None
    goal: Goal | None
    work: Callable[[Store], Iterator[Work]]
    request: str | None = None
    take_over: bool = False
    staged: Staged | None = None


@dataclass(kw_only=True)
class Forecast:
    """Under `--tier auto` the plain figures hold if no standard pass escalates, and the `max` ones if all do."""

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


@dataclass(kw_only=True)
class Plan(Forecast):
    rubric: str
    imported: int = 0
    """The imported scores that are left alone because their traits were not named."""
    protected: int = 0
    """The scores that are left alone because the offline screen may not replace them, or `--accept` keep them."""
    abstained: tuple[str, ...] = ()
    refreshes: bool = False
    """Whether derived values or signals are to be recomputed."""
    resumes: str | None = None
    intake: Intake | None = None
    _job: Job = field(repr=False)


def forecast(into: Forecast, works: Iterable[Work], goal: Goal, estimator: Estimator | None) -> None:
    """Add the cost of some work to a forecast."""
    low = high = Estimate(0, *([0.0 if estimator or goal.judge.kind == OFFLINE else None] * 3))
    traits, calls, saved = set(into.traits), 0, 0.0
    for work in works:
        traits.update(work.traits)
        into.messages += bool(work.traits)
        into.reused += work.reuse is not None
        into.refused += work.held == "refused"
        into.waiting += work.held == "waiting"
        if work.task is None:
            continue
        request, calls = work.task.request, calls + 1
        likely = estimator.estimate(request) if estimator else Estimate(1)
        low, high = low + likely, high + likely
        if estimator:
            saved += estimator.saving(request) or 0.0
            if goal.router.may_escalate(request):
                high += estimator.estimate(replace(request, tier="deep"))
    into.traits = tuple(name for name in dict.fromkeys([*goal.rubric.traits, *into.traits]) if name in traits)
    if not calls:
        return
    low += Estimate(into.calls, into.cost_usd, *(into.batch_cost_usd or (0.0, 0.0)))
    high += Estimate(into.calls_max, into.cost_max_usd)
    into.calls, into.calls_max, into.cost_usd, into.cost_max_usd = low.calls, high.calls, low.direct, high.direct
    if estimator and low.batch_cached is not None and low.batch_uncached is not None:
        into.batch_cost_usd = (low.batch_cached, low.batch_uncached)
        into.from_usage, into.saved_usd = estimator.from_usage, saved or None


def estimator_for(store: Store | None, judge: Judge | None) -> Estimator | None:
    if not isinstance(judge, ClaudeJudge):
        return None
    rows = store.read("runs/usage", judge=KIND) if store else []
    return Estimator(judge, {row.pop("model"): Observed(**row) for row in rows})


def obstacle(workspace: Workspace, judge: Judge | None, rubric: Rubric, *, batch: bool = False) -> str | None:
    """What would stop a run before its first call."""
    if isinstance(judge, ClaudeJudge) and not workspace.can_call_claude:
        return "the Claude judge has no credential. Set ANTHROPIC_API_KEY, or pass --judge offline."
    if batch and not isinstance(judge, ClaudeJudge):
        return "--batch needs the Claude judge. Set ANTHROPIC_API_KEY, or leave --batch out."
    if judge is None or judge.identity.kind == OFFLINE or workspace.settings.max_cost is None:
        return None
    if not isinstance(judge, Priced):
        return f"the judge {judge.identity} has no prices, so --max-cost cannot hold it to a budget."
    router = Router(rubric, judge.identity, workspace.settings.tier)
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
    if forecast.obstacle:
        raise InputError(forecast.obstacle)


def unfinished(runs: Sequence[Run], request: str, *, force: bool) -> Run | None:
    """The run that repeating a command continues, so that one `diff` and one `undo` cover all of it."""
    for run in runs:
        if run.request == request:
            just_stopped = run is runs[0] and run.status == "stopped"
            goes_on = just_stopped or run.status == "waiting" or (force and run.status != "finished")
            return run if goes_on and not run.undone_by else None
    return None


def request_key(*parts: object) -> str:
    return digest([str(part) for part in parts])
