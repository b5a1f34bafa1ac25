"""Run a rubric's own cases through the judge. Nothing is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from traitgraph.errors import InputError, did_you_mean
from traitgraph.message import Message
from traitgraph.rubric.cases import Case, cases_of
from traitgraph.runs.calls import Change
from traitgraph.runs.direct_calls import judge_unstored
from traitgraph.runs.outcome import Outcome
from traitgraph.runs.passes import Pass, forecast_unstored, unstored_pass
from traitgraph.runs.plan import Forecast, refuse_obstacle
from traitgraph.store.evaluations import Entry
from traitgraph.workspace import Workspace


@dataclass(kw_only=True)
class CasesPlan(Forecast):
    _cases: Sequence[Case] = field(repr=False)
    _pass: Pass = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Miss:
    trait: str
    score: float | None
    expected: tuple[float, float]
    explanation: str
    """The judge's, or why there is no score."""


@dataclass(frozen=True, kw_only=True)
class CaseResult:
    name: str
    result: Literal["passed", "missed", "skipped"]
    """Skipped when the judge abstains on all that the case expects."""
    misses: Sequence[Miss]


@dataclass(frozen=True, kw_only=True)
class Tested:
    cases: Sequence[CaseResult]
    outcome: Outcome

    @property
    def passed(self) -> int:
        return sum(case.result == "passed" for case in self.cases)

    @property
    def missed(self) -> int:
        return sum(case.result == "missed" for case in self.cases)


def plan_cases(workspace: Workspace, names: Sequence[str]) -> CasesPlan:
    rubric = workspace.rubric_without_store().rubric
    cases = {case.name: case for case in cases_of(rubric)}
    if not cases:
        raise InputError(f"the rubric {rubric.name} has no cases. Add some under `cases:`, or in cases.yaml.")
    for name in names:
        if name not in cases:
            raise InputError(f'the rubric {rubric.name} has no case "{name}".{did_you_mean(name, cases)}')
    chosen = [cases[name] for name in dict.fromkeys(names or cases)]
    plan = CasesPlan(_cases=chosen, _pass=unstored_pass(workspace, rubric))
    forecast_unstored(workspace, plan, plan._pass, map(_entry, chosen))
    return plan


def run_cases(workspace: Workspace, plan: CasesPlan) -> Tested:
    refuse_obstacle(plan)
    outcome, goal = Outcome(judge=plan.judge, traits=plan.traits, messages=plan.messages), plan._pass.goal
    judgments: dict[str, Mapping[str, Any]] = {}

    def keep(change: Change) -> None:
        judgments[change.evaluation] = change.judgment or {}

    tasks = plan._pass.tasks(map(_entry, plan._cases))
    judge_unstored(workspace, plan._pass.judge, goal.router, tasks, outcome, keep)
    return Tested(cases=[_result(case, judgments.get(case.name, {}), plan) for case in plan._cases], outcome=outcome)


def _entry(case: Case) -> Entry:
    return Entry(message=Message(id=case.name, content=case.content, prompt=case.prompt, evidence=case.evidence))


def _result(case: Case, judgment: Mapping[str, Any], plan: CasesPlan) -> CaseResult:
    expected = {trait: ends for trait, ends in case.expect.items() if trait in plan.traits}
    misses = [
        Miss(
            trait=trait,
            score=score,
            expected=(low, high),
            explanation=judgment.get(f"why_{trait}") or judgment.get("cause", "The run stopped before this case."),
        )
        for trait, (low, high) in expected.items()
        if (score := judgment.get(f"trait_{trait}")) is None or not low <= score <= high
    ]
    return CaseResult(name=case.name, result="missed" if misses else "passed" if expected else "skipped", misses=misses)
