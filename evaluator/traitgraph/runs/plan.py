"""A plan: what a run would do and what it would cost. Making one changes nothing."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from traitgraph.hashing import digest
from traitgraph.intake.counts import Intake
from traitgraph.judges.capabilities import Priced
from traitgraph.judges.protocol import Judge
from traitgraph.rubric.fingerprint import CODE_CHECKS
from traitgraph.rubric.model import Rubric
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.forecast import Forecast, Forecaster, Job
from traitgraph.scoring.outcome import Outcome
from traitgraph.scoring.spec import RunSpec
from traitgraph.scoring.work import MessageWork
from traitgraph.store.runs import Run, has_gaps, new_run_id
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store

log = logging.getLogger("traitgraph")


@dataclass(kw_only=True)
class Plan(Forecast[Outcome]):
    """What an ingest or a re-score would do. `Project.apply` carries it out."""

    rubric: str
    imported: int = 0
    """The imported scores that are left alone because their traits were not named."""
    protected: int = 0
    """The scores that are left alone because the offline screen may not replace them, or `--accept` keep them."""
    corrections: int = 0
    """The scores that are left alone because they were set by hand."""
    abstained: tuple[str, ...] = ()
    refreshes: bool = False
    """Whether derived values or signals are to be recomputed."""
    suggests_discovery: bool = False
    """Whether the input is an agent's work with tools, and the rubric only the default, which is about character."""
    resumes: str | None = None
    """The unfinished run that this continues."""
    batch_rounds: int | None = None
    """About how many rounds of batches the ceiling on cost implies. Each can take a day."""
    intake: Intake | None = None
    to_locate: int = 0
    """The failures of conversations that `locate` is to find the turn of."""
    may_locate: int = 0
    """How many more there would be if all that are to be scored failed. Only the upper figures count them."""


def spec_for(judge: Judge | None, rubric: Rubric, context: RunContext, *, batch: bool) -> RunSpec:
    """Return the spec of a new run that scores by this judge or, with none, by code checks alone."""
    return RunSpec(
        run=new_run_id(),
        rubric=rubric,
        judge=judge.identity if judge else CODE_CHECKS,
        answerer=judge,
        tier=context.settings.tier,
        batch=batch,
        low_output_limit=batch and context.settings.max_cost is not None,
    )


def forecast_run(
    plan: Plan, job: Job[Outcome], spec: RunSpec, works: Iterable[MessageWork], store: Store | None, context: RunContext
) -> None:
    """Fill in the forecast of a plan that scores."""
    judge, cap, reserved = spec.answerer, context.settings.max_cost, 0.0

    def reserving(work: MessageWork) -> MessageWork:
        nonlocal reserved
        if spec.low_output_limit and isinstance(judge, Priced):
            reserved += sum(judge.ceiling(call.request, batch=True) or 0.0 for call in work.calls)
        return work

    Forecaster(plan, job, store, context).add(spec, map(reserving, _warning_of_absent_columns(works)))
    if reserved and cap and plan.batch_cost_usd:
        plan.batch_rounds = _rounds(plan.calls, cap, reserved / plan.calls, plan.batch_cost_usd[1] / plan.calls)


def _warning_of_absent_columns(works: Iterable[MessageWork]) -> Iterator[MessageWork]:
    """Pass the work on, and then warn of a column or reference that a trait sees and none of its messages has."""
    wanted, lacking = Counter[str](), Counter[tuple[str, str]]()
    for work in works:
        wanted.update(work.scores)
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


def _rounds(calls: int, cap: float, reserved: float, cost: float) -> int:
    """Return the rounds until the calls or the money run out. Each sends what the rest of the money surely covers."""
    rounds = 0
    while calls > 0 and (sent := int(cap / reserved)) > 0:
        rounds, calls, cap = rounds + 1, calls - sent, cap - sent * min(cost, reserved)
    return rounds


def run_to_continue(view: StoreView, request: str, *, force: bool) -> Run | None:
    """Return the run that repeating a command continues, so that one `diff` and one `undo` cover all of it."""
    run = next((each for each in view.runs if each.request == request), None)
    if run is None or run.undone_by:
        return None
    is_latest = run is view.runs[0]
    if run.status == "finished":
        # `--force` again after a failure is meant for what failed, and not to pay for the rest once more.
        return run if force and is_latest and has_gaps(view.store, run.id) else None
    return run if run.status != "stopped" or force or is_latest else None


def request_key(*parts: object) -> str:
    """Return a hash by which the same command is known when it is given again."""
    return digest([str(part) for part in parts])
