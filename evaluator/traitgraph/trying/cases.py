"""Run a rubric's own cases through the judge. Nothing is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from traitgraph.errors import InputError, did_you_mean
from traitgraph.judges.protocol import Score
from traitgraph.message import Message
from traitgraph.rubric.cases import Case, cases_of, is_expected
from traitgraph.rubric.model import Rubric
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.direct_calls import DirectCalls
from traitgraph.scoring.forecast import Forecast, refuse_obstacle
from traitgraph.scoring.outcome import Outcome
from traitgraph.scoring.passes import JudgingPass, forecast_unstored, judge_for, unstored_pass
from traitgraph.store.catalog import Catalog
from traitgraph.store.evaluations import StoredEvaluation
from traitgraph.store.judgments import Judgment, NoScore


@dataclass(kw_only=True)
class CasesPlan(Forecast):
    """What running a rubric's cases would take."""

    _cases: Sequence[Case] = field(repr=False)
    _pass: JudgingPass = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Miss:
    """A score that is absent, or outside the range that its case expects."""

    trait: str
    score: float | str | None
    expected: tuple[float, float] | tuple[str, ...]
    """The lowest and the highest score that pass, or the words that do."""
    explanation: str
    """The judge's, or why there is no score."""


@dataclass(frozen=True, kw_only=True)
class CaseResult:
    """How one case went."""

    name: str
    result: Literal["passed", "missed", "skipped"]
    """Skipped when the judge abstains on all that the case expects."""
    misses: Sequence[Miss]


@dataclass(frozen=True, kw_only=True)
class CaseResults:
    """How a rubric's cases went."""

    cases: Sequence[CaseResult]
    outcome: Outcome

    @property
    def passed(self) -> int:
        """The number of cases whose scores were all in range."""
        return sum(case.result == "passed" for case in self.cases)

    @property
    def missed(self) -> int:
        """The number of cases with a miss."""
        return sum(case.result == "missed" for case in self.cases)


def plan_cases(rubric: Rubric, context: RunContext, names: Sequence[str]) -> CasesPlan:
    """Plan judging the cases that are named, or all when none is."""
    cases = {case.name: case for case in cases_of(rubric)}
    if not cases:
        raise InputError(f"the rubric {rubric.name} has no cases. Add some under `cases:`, or in cases.yaml.")
    for name in names:
        if name not in cases:
            raise InputError(f'the rubric {rubric.name} has no case "{name}".{did_you_mean(name, cases)}')
    chosen = [cases[name] for name in dict.fromkeys(names or cases)]
    plan = CasesPlan(_cases=chosen, _pass=unstored_pass(context, judge_for(context, Catalog(), rubric), rubric))
    forecast_unstored(context, plan, plan._pass, map(as_evaluation, chosen))
    return plan


def run_cases(context: RunContext, plan: CasesPlan) -> CaseResults:
    """Judge the cases, and compare each score with what was expected."""
    refuse_obstacle(plan)
    outcome, judging = Outcome(judge=plan.judge, traits=plan.traits, messages=plan.messages), plan._pass
    judgments: dict[str, dict[str, Judgment]] = {}
    works = judging.works(None, map(as_evaluation, plan._cases))
    DirectCalls(context, outcome).in_passing(judging.judge, judging.spec.router, works, judgments.__setitem__)
    return CaseResults(
        cases=[_result(case, judgments.get(case.name, {}), plan) for case in plan._cases], outcome=outcome
    )


def as_evaluation(case: Case) -> StoredEvaluation:
    """Return a case as a message that a pass can judge. Its id is the case's name."""
    message = Message(
        id=case.name,
        content=case.content,
        prompt=case.prompt,
        evidence=case.evidence,
        context=case.context,
        meta=case.meta,
    )
    return StoredEvaluation.unstored(message)


def _result(case: Case, judgments: Mapping[str, Judgment], plan: CasesPlan) -> CaseResult:
    expected = {trait: each for trait, each in case.expect.items() if trait in plan.traits}
    misses = []
    for trait, wanted in expected.items():
        scale = plan._pass.spec.rubric.traits[trait].scale
        match judgments[trait].result_for(trait) if trait in judgments else NoScore(None):
            case Score(value, explanation) if not is_expected(value, wanted, scale):
                score = value if scale.type == "scale" else scale.word_for(value)
                misses.append(Miss(trait=trait, score=score, expected=wanted, explanation=explanation))
            case NoScore(cause):
                why = cause or "The run stopped before this case."
                misses.append(Miss(trait=trait, score=None, expected=wanted, explanation=why))
    return CaseResult(name=case.name, result="missed" if misses else "passed" if expected else "skipped", misses=misses)
