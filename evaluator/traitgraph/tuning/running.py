"""Carry out a tuning: search, test the one best candidate, and write it if that was asked for and it earned it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from traitgraph.agreement.results import Agreement
from traitgraph.agreement.statistics import measure
from traitgraph.hashing import digest
from traitgraph.labels.tuned import tunable_words
from traitgraph.rubric.scales import Scale, ScaleType
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.forecast import Forecast, Job
from traitgraph.scoring.outcome import Outcome
from traitgraph.scoring.session import RunSession
from traitgraph.store.tunings import consultations, past_tunings, record_candidate, record_consultations
from traitgraph.tuning.answers import Halted, StoredAnswers
from traitgraph.tuning.bench import JudgingBench
from traitgraph.tuning.examples import Example
from traitgraph.tuning.rewording import diff_of, write_wording
from traitgraph.tuning.search import Search, TuningRound
from traitgraph.tuning.subject import TuningSubject
from traitgraph.tuning.verdict import Conclusion, HeldOutTest, try_on_held_out
from traitgraph.tuning.wording import Wording
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """How the wordings did on the labels that the search never saw. With no candidate there are no figures."""

    n: int
    consulted: int
    """How often these labels have been used to test a wording, this time included."""
    before: Agreement | None = None
    shifted: Agreement | None = None
    """The present wording with `shift` added to each score. `None` for pass/fail and choices."""
    after: Agreement | None = None
    shift: float | None = None
    gain: float | None = None
    """By how much the candidate's error is lower. A dispute over whether the trait applies counts as the largest."""
    interval: tuple[float, float] | None = None
    """95%, for `gain`."""


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """What a search for a better wording found, and whether that held up."""

    trait: str
    type: ScaleType
    learning: int
    """The number of labelled messages that the search used."""
    learning_error: float | None
    """The error of the present wording on the labels that the search learned from."""
    rounds: Sequence[TuningRound]
    held_out: HeldOut
    verdict: Conclusion | Literal["no_candidate", "stopped"]
    recommended: bool
    diff: str
    """The change to the rubric's YAML, as a diff. Empty with no candidate."""
    file: Path | None
    """The one that holds the trait. `None` for a rubric that is built in, or only in the store."""
    applied: bool
    outcome: Outcome


@dataclass(frozen=True, kw_only=True)
class TuningJob(Job[Tuning]):
    """Searches on the learning part and tests on the held-out part. No score changes."""

    subject: TuningSubject
    rounds: int
    file: Path | None
    writes: bool

    def do(self, plan: Forecast[Tuning], context: RunContext) -> Tuning:
        return _tune(plan, self, context.connection.required_store(), context)


def _tune(plan: Forecast[Tuning], job: TuningJob, store: Store, context: RunContext) -> Tuning:
    subject = job.subject
    trait, parts, present = subject.trait, subject.parts, subject.present
    candidate, test = None, None
    with RunSession(plan, job, store, context) as session:
        answers, outcome = StoredAnswers(store, subject, session), session.outcome
        bench = JudgingBench(subject, answers)
        search = Search(bench, present, parts.learning, trait.scale)
        try:
            if candidate := search.run(job.rounds):
                _record_test(store, answers, subject, candidate)
                bench.task = "Testing on the held-out part"
                test = try_on_held_out(bench, present, candidate, parts, trait.scale)
            outcome.messages = outcome.done
            _forget_mended_failures(outcome, answers)
        except Halted as halted:
            if not outcome.stopped:
                outcome.stopped, outcome.stop_cause = "judge", str(halted)
            outcome.messages = max(outcome.messages, plan.messages)

    recommended, diff = test is not None and test.conclusion == "recommended", ""
    if candidate and test:
        diff = diff_of(subject.rubric, subject.rubric_with(candidate), trait)
        if recommended and job.writes and job.file:
            write_wording(job.file, subject.rubric, subject.rubric_with(candidate))
    held_out = HeldOut(n=len(parts.held_out), consulted=len(consultations(store, trait)))
    return Tuning(
        trait=trait.name,
        type=trait.scale.type,
        learning=len(parts.learning),
        learning_error=search.present_error,
        rounds=search.rounds,
        held_out=_with_figures(held_out, test, trait.scale) if test else held_out,
        verdict=test.conclusion if test else "stopped" if outcome.stopped else "no_candidate",
        recommended=recommended,
        diff=diff,
        file=job.file,
        applied=recommended and job.writes,
        outcome=outcome,
    )


def _record_test(store: Store, answers: StoredAnswers, subject: TuningSubject, candidate: Wording) -> None:
    """Record the candidate and its look at the held-out part, unless this only repeats an earlier tuning."""
    trait, parts = subject.trait, subject.parts
    fingerprint = subject.spec_under(candidate).fingerprints[trait.name]
    test = f"{fingerprint} {digest([each.id for each in parts.held_out])}"
    words, learning = tunable_words(candidate.given_to(trait)), {each.id for each in parts.learning}
    is_known = any(each.tuned_to == words and learning <= each.learned_from for each in past_tunings(store, trait))
    if not is_known or test not in consultations(store, trait):
        answers.started()
        record_candidate(store, subject.run, tuned_from=tunable_words(trait), tuned_to=words)
        record_consultations(store, subject.run, [(trait.name, test)])


def _forget_mended_failures(outcome: Outcome, answers: StoredAnswers) -> None:
    """Leave in the outcome only the failures that a second try did not make good."""
    outcome.failed = min(outcome.failed, len(answers.unanswered))
    if not outcome.failed:
        outcome.causes.clear()


def _with_figures(held_out: HeldOut, test: HeldOutTest, scale: Scale) -> HeldOut:
    def agreement(examples: Sequence[Example]) -> Agreement:
        return measure(examples, sorted({rater for each in examples for rater in each.labels}), scale)

    return replace(
        held_out,
        n=len(test.before),
        before=agreement(test.before),
        shifted=agreement(test.shifted) if test.shifted else None,
        after=agreement(test.after),
        shift=test.shift,
        gain=test.gain,
        interval=test.interval,
    )
