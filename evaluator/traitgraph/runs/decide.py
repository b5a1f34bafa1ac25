"""What one message needs: nothing, an earlier answer, or a call. Pure, so a dry run and a run cannot disagree."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from traitgraph.judges.protocol import Request
from traitgraph.judges.routing import Router
from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import Fingerprint, JudgeIdentity
from traitgraph.rubric.model import Rubric
from traitgraph.runs.calls import PlannedCall
from traitgraph.store.evaluations import StoredEvaluation
from traitgraph.store.judgments import JudgmentSummary, Purpose
from traitgraph.store.updates import EvaluationUpdate, ScoreToPromote


@dataclass(frozen=True, kw_only=True)
class RunSpec:
    """What a run is after: which scores it replaces, under which rubric and judge, and how."""

    run: str
    rubric: Rubric
    judge: JudgeIdentity
    router: Router
    fingerprints_to_replace: Mapping[str, frozenset[Fingerprint]] = field(default_factory=dict)
    """By trait. A score with any other fingerprint is left alone."""
    purpose: Purpose = "score"
    force: bool = False
    full: bool = False
    accept: bool = False
    batch: bool = False

    @cached_property
    def fingerprints(self) -> dict[str, Fingerprint]:
        """By trait, the fingerprint that this run's scores get."""
        return fingerprint.fingerprints(self.rubric, self.judge)

    @cached_property
    def prompt_hash(self) -> str:
        return fingerprint.prompt_hash(self.fingerprints)


@dataclass(frozen=True, kw_only=True)
class MessageWork:
    """What a run will do about one message."""

    traits: tuple[str, ...] = ()
    """Those that are to get a score."""
    reuse: EvaluationUpdate | None = None
    """The promotion of earlier answers."""
    call: PlannedCall | None = None
    held: Literal["refused", "waiting", "done"] | None = None
    """Why a message that needs scores gets no call."""


def decide_all(
    evaluations: Iterable[StoredEvaluation], spec: RunSpec, limit: int | None = None
) -> Iterator[MessageWork]:
    """Yield the work on each message that needs some, up to the limit.

    What this run did before it was interrupted counts towards the limit, and a refused message does not.
    """
    for evaluation in evaluations:
        work = decide(evaluation, spec)
        if work.traits or work.held:
            yield work
        if limit is not None and (work.traits or work.held in ("waiting", "done")):
            limit -= 1
            if limit == 0:
                return


def decide(evaluation: StoredEvaluation, spec: RunSpec) -> MessageWork:
    """Return the work on one message: earlier answers where they fit, and a call for the rest."""
    scores, traits = evaluation.scores, spec.fingerprints_to_replace
    needed = [trait for trait in traits if _needs_score(evaluation, trait, spec)]
    if not needed:
        return MessageWork(held="done" if any(scores.run(trait) == spec.run for trait in traits) else None)
    last = _last_word(evaluation, spec)
    refused = last is not None and last.outcome == "refused" and (not spec.force or last.run == spec.run)
    reused = {
        trait: ScoreToPromote(judgment=judgment, fingerprint=spec.fingerprints[trait], expected_run=scores.run(trait))
        for trait in needed
        if (judgment := _earlier_answer(evaluation, trait, spec, deep_refused=refused))
    }
    work = MessageWork(traits=tuple(reused))
    if reused:
        message = evaluation.message
        update = EvaluationUpdate(evaluation=message.id, run=spec.run, text_hash=message.text_hash, promote=reused)
        work = replace(work, reuse=update)
    gaps = [trait for trait in needed if trait not in reused and not spec.accept]
    asked = [trait for trait in gaps if spec.fingerprints[trait] not in evaluation.awaited]
    if not asked:
        return replace(work, held="waiting" if gaps else None)
    if refused:
        return replace(work, held="refused")
    if spec.batch and last and last.run == spec.run and last.outcome in ("failed", "scored"):
        # A batch run goes round until nothing is left, so it must not take up its own failures.
        return replace(work, held="done")
    return MessageWork(traits=(*reused, *asked), reuse=work.reuse, call=plan_call(evaluation, asked, spec))


def plan_call(evaluation: StoredEvaluation, wanted: list[str], spec: RunSpec) -> PlannedCall:
    """Return the call that asks for these traits, on the tier that the router, or an earlier call, chose."""
    traits, message = spec.rubric.traits, evaluation.message
    asked = [trait for name, trait in traits.items() if name in wanted or (spec.full and spec.judge.covers(trait))]
    request = spec.router.first(Request(message=message, rubric=spec.rubric, traits=tuple(asked)))
    if unfinished := _unfinished_deep_judgment(evaluation, wanted, spec):
        request = replace(request, tier="deep", reason=unfinished.reason, assessment=unfinished.assessment)
    return PlannedCall(
        request=request,
        run=spec.run,
        purpose=spec.purpose,
        judge=spec.judge.kind,
        prompt_hash=spec.prompt_hash,
        text_hash=message.text_hash,
        wanted={trait: spec.fingerprints[trait] for trait in wanted},
        expected_runs={trait: evaluation.scores.run(trait) for trait in wanted},
    )


def deep_enough(judgment: JudgmentSummary | None, spec: RunSpec) -> bool:
    """Say whether a judgment is from a tier that satisfies this run."""
    return spec.router.choice != "deep" or (judgment is not None and judgment.tier == "deep")


def _needs_score(evaluation: StoredEvaluation, trait: str, spec: RunSpec) -> bool:
    stored = evaluation.scores.fingerprint(trait)
    if stored not in spec.fingerprints_to_replace[trait] or evaluation.scores.run(trait) == spec.run:
        return False
    if stored == spec.fingerprints[trait] and not spec.force:
        # Only `--tier deep` replaces current scores, and then only those of the standard tier.
        current = evaluation.history.standing(trait)
        return not (current and deep_enough(evaluation.judgment(current.judgment), spec))
    return True


def _earlier_answer(evaluation: StoredEvaluation, trait: str, spec: RunSpec, *, deep_refused: bool) -> str | None:
    """Return the id of a judgment whose score the trait can have without a call."""
    if spec.accept:
        current = evaluation.history.standing(trait)
        return current.judgment if current else None
    if spec.force:
        return None
    wanted = spec.fingerprints[trait]
    # An undo's notes count too, so this is the score that was last current, and not just last bought.
    for promotion in reversed(evaluation.history.of(trait)):
        same = promotion.fingerprint == wanted and promotion.text_hash == evaluation.text_hash
        judgment = evaluation.judgment(promotion.judgment)
        # To undo an `--accept` is to withdraw the claim that the old answer fits the new wording.
        withdrawn = not promotion.stands and (judgment is None or judgment.fingerprint(trait) != wanted)
        if same and not withdrawn and deep_enough(judgment, spec):
            return promotion.judgment
    outcomes = ("scored", "escalated") if spec.router.choice == "standard" or deep_refused else ("scored",)
    for each in evaluation.judgments:
        counts = each.purpose == "score" or (each.purpose == "trial" and each.prompt_hash == spec.prompt_hash)
        if counts and each.outcome in outcomes and each.fingerprint(trait) == wanted and deep_enough(each, spec):
            return each.id
    return None


def _last_word(evaluation: StoredEvaluation, spec: RunSpec) -> JudgmentSummary | None:
    ours = (spec.rubric.name, spec.judge.kind)
    return next((each for each in evaluation.judgments if (each.rubric, each.judge) == ours), None)


def _unfinished_deep_judgment(evaluation: StoredEvaluation, wanted: list[str], spec: RunSpec) -> JudgmentSummary | None:
    """Return a paid first step of the deep tier that an earlier call left: an assessment, or the choice to go deep."""
    if spec.router.choice == "standard":
        return None
    purposes = ("score", "trial") if spec.purpose == "score" else (spec.purpose,)
    for each in evaluation.judgments:
        if (
            each.outcome in ("assessed", "escalated")
            and each.purpose in purposes
            and each.prompt_hash == spec.prompt_hash
            and set(wanted) <= set(each.wanted)
            and (each.run == spec.run or not spec.force)
        ):
            return each if each.outcome == "assessed" else replace(each, reason="the standard pass of an earlier call")
    return None
