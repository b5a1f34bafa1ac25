"""Carry out a tuning: search, test the one best candidate, and write it if that was asked for and it earned it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from traitgraph.agreement.results import Agreement
from traitgraph.hashing import digest
from traitgraph.labels.tuned import tunable_words
from traitgraph.rubric.scales import Scale, ScaleType
from traitgraph.runs.apply import conclude
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.forecast import refuse_obstacle
from traitgraph.scoring.lease import Lease
from traitgraph.scoring.outcome import Outcome
from traitgraph.store.tunings import consultations, past_tunings, record_candidate, record_consultations
from traitgraph.tuning.answers import StoredAnswers
from traitgraph.tuning.bench import JudgingBench
from traitgraph.tuning.examples import Example
from traitgraph.tuning.planning import TuningPlan
from traitgraph.tuning.rewording import diff_of, write_wording
from traitgraph.tuning.search import Search, TuningRound
from traitgraph.tuning.spending import Halted, TuningRun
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
    """Of the present wording on those."""
    rounds: Sequence[TuningRound]
    held_out: HeldOut
    verdict: Conclusion | Literal["no_candidate", "stopped"]
    recommended: bool
    diff: str
    """Of the rubric's YAML. Empty with no candidate."""
    file: Path | None
    """The one that holds the trait. `None` for a rubric that is built in, or only in the store."""
    applied: bool
    outcome: Outcome


def run_tuning(store: Store, context: RunContext, plan: TuningPlan) -> Tuning:
    """Search on the learning part and test on the held-out part. No score changes."""
    refuse_obstacle(plan)
    subject = plan._subject
    trait, parts, present = subject.trait, subject.parts, subject.present
    candidate, test = None, None
    with Lease(store, subject.run, plan._claim) as lease:
        run = TuningRun(store, context, lease, subject.pass_under(present), [each.id for each in parts.learning])
        answers, outcome = StoredAnswers(store, run, trait.name), run.outcome
        bench = JudgingBench(subject, answers)
        search = Search(bench, present, parts.learning, trait.scale)
        try:
            if candidate := search.run(plan.rounds):
                _record_test(store, run, subject, candidate)
                bench.task = "Testing on the held-out part"
                test = try_on_held_out(bench, present, candidate, parts, trait.scale)
            _forget_mended_failures(outcome, answers)
        except Halted as halted:
            if not outcome.stopped:
                outcome.stopped, outcome.stop_cause = "judge", str(halted)
            outcome.messages = max(outcome.messages, plan.messages)
        conclude(store, outcome, lease)

    recommended, diff = test is not None and test.conclusion == "recommended", ""
    if candidate and test:
        diff = diff_of(subject.rubric, subject.rubric_with(candidate), trait)
        if recommended and plan._writes and plan._file:
            write_wording(plan._file, subject.rubric, subject.rubric_with(candidate))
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
        file=plan._file,
        applied=recommended and plan._writes,
        outcome=outcome,
    )


def _record_test(store: Store, run: TuningRun, subject: TuningSubject, candidate: Wording) -> None:
    """Record the candidate and its look at the held-out part, unless this only repeats an earlier tuning."""
    trait, parts = subject.trait, subject.parts
    fingerprint = subject.pass_under(candidate).spec.fingerprints[trait.name]
    test = f"{fingerprint} {digest([each.id for each in parts.held_out])}"
    words, learning = tunable_words(candidate.given_to(trait)), {each.id for each in parts.learning}
    is_known = any(each.tuned_to == words and learning <= each.learned_from for each in past_tunings(store, trait))
    if not is_known or test not in consultations(store, trait):
        record_candidate(store, run.start(), tuned_from=tunable_words(trait), tuned_to=words)
        record_consultations(store, run.start(), [(trait.name, test)])


def _forget_mended_failures(outcome: Outcome, answers: StoredAnswers) -> None:
    """Leave in the outcome only the failures that a second try did not make good."""
    outcome.failed = min(outcome.failed, len({id for _, id in answers.unanswered}))
    if not outcome.failed:
        outcome.causes.clear()


def _with_figures(held_out: HeldOut, test: HeldOutTest, scale: Scale) -> HeldOut:
    # Here, so that other commands do not wait for numpy.
    from traitgraph.agreement.statistics import measure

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
