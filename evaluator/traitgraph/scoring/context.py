"""What every run needs besides a store and a rubric."""

from dataclasses import dataclass

from traitgraph.dispatch.throttle import ApproveSpending
from traitgraph.progress import OnProgress
from traitgraph.settings import Settings
from traitgraph.workspace.home import Home
from traitgraph.workspace.judges import JudgeChoice


@dataclass(frozen=True, kw_only=True)
class RunContext:
    """Who may be asked, within which limits, where answers wait, and who is told how far it has got."""

    judges: JudgeChoice
    settings: Settings
    home: Home
    on_progress: OnProgress
    allow_code: bool = False
    """Whether a rubric's Python checks may run."""
    approve_spending: ApproveSpending | None = None
