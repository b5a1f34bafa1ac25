"""Scores new messages on their way into the store, in a run that pays for no call."""

from collections.abc import Sequence

from traitgraph.judges.protocol import Judge
from traitgraph.rubric.fingerprint import OFFLINE
from traitgraph.scoring.decide import decide_all
from traitgraph.scoring.free_work import FreeWork
from traitgraph.scoring.outcome import Outcome, count_committed
from traitgraph.scoring.spec import RunSpec
from traitgraph.scratch import ScratchSet
from traitgraph.store.evaluations import StoredEvaluation
from traitgraph.store.updates import EvaluationUpdate
from traitgraph.store.writing.promotion import Committed
from traitgraph_graph.store import Store


class FirstScores:
    """Runs the code checks and the offline screen on messages that are not stored yet, and counts that in an outcome.

    A message that needs a model after all is left whole, to be scored once it is safe in the store.
    """

    def __init__(self, store: Store, spec: RunSpec, judge: Judge | None, outcome: Outcome, *, allow_code: bool) -> None:
        self.finished = ScratchSet()
        """The ids of the messages that need nothing more."""
        self._store, self._spec, self._outcome = store, spec, outcome
        self._screen = judge if judge and judge.identity.kind == OFFLINE else None
        self._updates: list[EvaluationUpdate] = []
        self._free = FreeWork(outcome, self._updates.append, allow_code=allow_code)

    def of(self, evaluations: Sequence[StoredEvaluation]) -> list[EvaluationUpdate]:
        """Return the updates that score these messages."""
        self._updates.clear()
        left = set()
        for work in decide_all(self._store, evaluations, self._spec):
            if work.held or work.equal == "expected" or (work.calls and self._screen is None):
                left.add(work.id)
                continue
            for call in self._free.leaving_calls([work]):
                assert self._screen
                self._free.screen(self._screen, call)
        for each in evaluations:
            if each.message.id not in left:
                self.finished.add(each.message.id)
        return list(self._updates)

    def count(self, committed: Committed) -> None:
        """Note that some of the updates have been written."""
        count_committed(self._outcome, committed)
