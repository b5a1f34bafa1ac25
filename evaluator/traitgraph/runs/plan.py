"""A plan: what a run would do and what it would cost. Making one changes nothing."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from traitgraph.hashing import digest
from traitgraph.intake.counts import Intake
from traitgraph.intake.rereading import Rereading
from traitgraph.intake.staging import StagedMessages
from traitgraph.judges.capabilities import Priced
from traitgraph.judges.protocol import Judge
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.forecast import Forecast, estimator_for, forecast, note_host, warning_of_absent_columns
from traitgraph.scoring.spec import RunSpec
from traitgraph.scoring.work import MessageWork
from traitgraph.store.catalog import SourcedRubric
from traitgraph.store.runs import Run, has_gaps
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class PlannedRun:
    """What `apply` needs of a plan. It holds no message: the work is worked out again, page by page."""

    command: str
    id: str
    sourced: SourcedRubric
    judge: Judge | None
    spec: RunSpec | None = None
    """`None` when nothing is to be scored."""
    work: Callable[[Store], Iterator[MessageWork]] = lambda _: iter(())
    """For a run on stored messages. An ingest has `staged` instead."""
    request: str | None = None
    take_over: bool = False
    rereading: Rereading | None = None
    staged: StagedMessages | None = None


@dataclass(kw_only=True)
class Plan(Forecast):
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
    resumes: str | None = None
    """The unfinished run that this continues."""
    batch_rounds: int | None = None
    """About how many rounds of batches the ceiling on cost implies. Each can take a day."""
    intake: Intake | None = None
    _run: PlannedRun = field(repr=False)


def forecast_run(plan: Plan, works: Iterable[MessageWork], view: StoreView, context: RunContext) -> None:
    """Fill in the forecast of a plan that scores."""
    judge, spec, cap = plan._run.judge, plan._run.spec, context.settings.max_cost
    assert spec
    reserved = 0.0

    def reserving(work: MessageWork) -> MessageWork:
        nonlocal reserved
        if spec.low_output_limit and isinstance(judge, Priced):
            reserved += sum(judge.ceiling(call.request, batch=True) or 0.0 for call in work.calls)
        return work

    forecast(plan, map(reserving, warning_of_absent_columns(works)), spec, estimator_for(view.existing_store, judge))
    note_host(plan, context, view.catalog)
    if reserved and cap and plan.batch_cost_usd:
        plan.batch_rounds = _rounds(plan.calls, cap, reserved / plan.calls, plan.batch_cost_usd[1] / plan.calls)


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
