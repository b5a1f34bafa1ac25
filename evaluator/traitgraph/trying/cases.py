"""Run a rubric's own cases through the judge. Where there is a store, their answers are kept in it and reused.

A case is paid for again only if it failed or was refused, or after an edit to it, the rubric or the judge.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from traitgraph.errors import InputError, did_you_mean
from traitgraph.judges.protocol import Score
from traitgraph.message import Message
from traitgraph.rubric.cases import Case, cases_of, is_expected
from traitgraph.rubric.fingerprint import OFFLINE
from traitgraph.rubric.model import Rubric
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.forecast import Forecast, Forecaster, Job
from traitgraph.scoring.outcome import Interrupted, Outcome
from traitgraph.scoring.session import RunSession
from traitgraph.scoring.spec import RunSpec
from traitgraph.store.catalog import read_catalog
from traitgraph.store.evaluations import StoredEvaluation
from traitgraph.store.judgments import Judgment, NoScore
from traitgraph.store.runs import new_run_id


@dataclass(kw_only=True)
class CasesPlan(Forecast["CaseResults"]):
    """What running a rubric's cases would take."""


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
    """Skipped when the judge abstains on all that the case expects, or the run stopped before it."""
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


@dataclass(frozen=True, kw_only=True)
class _CasesJob(Job[CaseResults]):
    cases: Sequence[Case]
    spec: RunSpec
    uses_store: bool

    def do(self, plan: CasesPlan, context: RunContext) -> CaseResults:
        session = RunSession(plan, self, context.connection.store() if self.uses_store else None, context)
        with suppress(Interrupted), session:
            answers = list(session.answers(self.spec, map(as_evaluation, self.cases)))
        stopped, pairs = bool(session.outcome.stopped), zip(self.cases, answers, strict=True)
        results = [_result(case, each.judgments, self.spec, stopped=stopped) for case, each in pairs]
        return CaseResults(cases=results, outcome=session.outcome)


def plan_cases(rubric: Rubric, context: RunContext, names: Sequence[str]) -> CasesPlan:
    """Plan judging the cases that are named, or all when none is."""
    cases = {case.name: case for case in cases_of(rubric)}
    if not cases:
        raise InputError(f"the rubric {rubric.name} has no cases. Add some under `cases:`, or in cases.yaml.")
    for name in names:
        if name not in cases:
            raise InputError(f'the rubric {rubric.name} has no case "{name}".{did_you_mean(name, cases)}')
    chosen = [cases[name] for name in dict.fromkeys(names or cases)]
    # Where nothing can be paid for, it is not worth starting a server.
    store = (
        context.connection.existing_store() if rubric.judged_traits and not context.judges.names_the_screen else None
    )
    judge = context.judge_for(rubric, read_catalog(store))
    spec = RunSpec.asking(new_run_id(), judge, rubric, "case", context.settings.tier)
    # A refusal fails the case, and `test` has no --force.
    spec = replace(spec, asks_after_refusal=True)
    job = _CasesJob(
        command="test", run=spec.run, cases=chosen, spec=spec, uses_store=bool(store) and judge.identity.kind != OFFLINE
    )
    plan = CasesPlan(judge=judge.identity, _job=job)
    Forecaster(plan, job, store, context).score(spec, map(as_evaluation, chosen))
    return plan


def as_evaluation(case: Case) -> StoredEvaluation:
    """Return a case as a message that can be judged. Its id is the case's name."""
    message = Message(
        id=case.name,
        content=case.content,
        prompt=case.prompt,
        evidence=case.evidence,
        context=case.context,
        meta=case.meta,
    )
    return StoredEvaluation.unstored(message)


def _result(case: Case, judgments: Mapping[str, Judgment], spec: RunSpec, *, stopped: bool) -> CaseResult:
    expected = {trait: each for trait, each in case.expect.items() if trait in spec.asked}
    misses, is_whole = [], bool(expected)
    for trait, wanted in expected.items():
        scale = spec.rubric.traits[trait].scale
        match judgments[trait].result_for(trait) if trait in judgments else NoScore(None):
            case Score(value, explanation) if not is_expected(value, wanted, scale):
                score = value if scale.type == "scale" else scale.word_for(value)
                misses.append(Miss(trait=trait, score=score, expected=wanted, explanation=explanation))
            case NoScore(cause) if cause or not stopped:
                misses.append(Miss(trait=trait, score=None, expected=wanted, explanation=cause or "It got no answer."))
            case NoScore():
                is_whole = False
    return CaseResult(name=case.name, result="missed" if misses else "passed" if is_whole else "skipped", misses=misses)
