"""A plan: what a run would do and what it would cost. Making one changes nothing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from traitgraph.hashing import digest
from traitgraph.judges.protocol import Judge
from traitgraph.runs.forecast import Forecast
from traitgraph.runs.intake import Intake
from traitgraph.runs.spec import RunSpec
from traitgraph.runs.staging import StagedMessages
from traitgraph.runs.work import MessageWork
from traitgraph.store.catalog import SourcedRubric
from traitgraph.store.runs import Run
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
    request: str | None = None
    take_over: bool = False
    replace_text: bool = False
    staged: StagedMessages | None = None


@dataclass(kw_only=True)
class Plan(Forecast):
    """What an ingest or a re-score would do. `Project.apply` carries it out."""

    rubric: str
    imported: int = 0
    """The imported scores that are left alone because their traits were not named."""
    protected: int = 0
    """The scores that are left alone because the offline screen may not replace them, or `--accept` keep them."""
    abstained: tuple[str, ...] = ()
    refreshes: bool = False
    """Whether derived values or signals are to be recomputed."""
    resumes: str | None = None
    """The unfinished run that this continues."""
    intake: Intake | None = None
    _run: PlannedRun = field(repr=False)


def run_to_continue(runs: Sequence[Run], request: str, *, force: bool) -> Run | None:
    """Return the run that repeating a command continues, so that one `diff` and one `undo` cover all of it."""
    for run in runs:
        if run.request == request:
            just_stopped = run is runs[0] and run.status == "stopped"
            goes_on = just_stopped or run.status == "waiting" or (force and run.status != "finished")
            return run if goes_on and not run.undone_by else None
    return None


def request_key(*parts: object) -> str:
    """Return a hash by which the same command is known when it is given again."""
    return digest([str(part) for part in parts])
