"""Does the part of a run's work that needs no judge, and hands on the calls that do."""

from collections.abc import Callable, Iterable, Iterator

from traitgraph.dispatch.retries import Exchange
from traitgraph.judges.checking import checked
from traitgraph.judges.code import CodeJudge
from traitgraph.judges.protocol import Judge
from traitgraph.scoring.calls import AnsweredCall, PlannedCall, answered
from traitgraph.scoring.outcome import Outcome, count_call, count_gap, expect_calls
from traitgraph.scoring.work import MessageWork
from traitgraph.store.updates import EvaluationUpdate


class FreeWork:
    """Promotes earlier answers, runs code checks, and counts both in an outcome."""

    def __init__(self, outcome: Outcome, on_update: Callable[[EvaluationUpdate], None], *, allow_code: bool) -> None:
        self._outcome = outcome
        self._on_update = on_update
        self._code = CodeJudge(allow_code=allow_code)

    def leaving_calls(self, works: Iterable[MessageWork]) -> Iterator[PlannedCall]:
        """Do each message's free work as it is reached, and yield its calls."""
        outcome = self._outcome
        for work in works:
            for update in work.updates:
                self._on_update(update)
            for check in work.checks:
                self._check(check)
            outcome.reused += work.reuses and bool(work.updates)
            outcome.checked += bool(work.checks)
            if work.calls:
                expect_calls(outcome, work.id, len(work.calls))
            elif work.traits and work.equal != "expected":
                outcome.done += 1
            yield from work.calls

    def screen(self, screen: Judge, planned: PlannedCall) -> None:
        """Have the offline screen answer one of the calls that were left."""
        call = _answered_at_once(screen, planned)
        count_call(self._outcome, call)
        self._on_update(call.update)

    def _check(self, check: PlannedCall) -> None:
        call = _answered_at_once(self._code, check)
        count_gap(self._outcome, call)
        self._on_update(call.update)


def _answered_at_once(judge: Judge | CodeJudge, call: PlannedCall) -> AnsweredCall:
    request = call.request
    return answered(call, Exchange(request, checked(judge.judge(request), request), last=True))
