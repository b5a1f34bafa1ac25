"""What every run needs besides a rubric."""

from dataclasses import dataclass

from traitgraph.dispatch.throttle import ApproveSpending
from traitgraph.errors import InputError
from traitgraph.judges.code import CodeJudge
from traitgraph.judges.protocol import Judge
from traitgraph.progress import OnProgress
from traitgraph.rubric.model import Rubric
from traitgraph.settings import Settings
from traitgraph.store.catalog import Catalog
from traitgraph.workspace.connection import StoreConnection
from traitgraph.workspace.judges import JudgeChoice


@dataclass(frozen=True, kw_only=True)
class RunContext:
    """Where the store is, who may be asked, within which limits, and who is told how far it has got."""

    connection: StoreConnection
    judges: JudgeChoice
    settings: Settings
    on_progress: OnProgress
    allow_code: bool = False
    """Whether a rubric's Python checks may run."""
    approve_spending: ApproveSpending | None = None
    waits_for_batches: bool = False

    def judge_for(self, rubric: Rubric, catalog: Catalog) -> Judge:
        """Return today's judge, for work that is pointless without one. A rubric of code checks alone needs none."""
        if judge := self.judges.today(catalog):
            return judge
        if rubric.judged_traits:
            raise InputError(self.judges.why_none(catalog))
        return CodeJudge(allow_code=self.allow_code)
