"""What a run will do about one message, and how the traits that no earlier answer covers are got."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from traitgraph.judges.protocol import NEEDS_MORE_ROOM, Request
from traitgraph.rubric.fingerprint import CODE, OFFLINE
from traitgraph.rubric.material import Material, VisibleParts, sent_hash, traits_beside
from traitgraph.rubric.scales import NOT_APPLICABLE
from traitgraph.scoring.calls import PlannedCall
from traitgraph.scoring.equal_answers import EqualAnswers
from traitgraph.scoring.spec import RunSpec
from traitgraph.store.evaluations import StoredEvaluation
from traitgraph.store.judgments import Judgment, JudgmentSummary
from traitgraph.store.updates import EvaluationUpdate, storing


@dataclass(kw_only=True)
class MessageWork:
    """What a run will do about one message."""

    id: str
    traits: list[str] = field(default_factory=list)
    """The traits that are to get a score."""
    of_conversations: Collection[str] = ()
    """Those of the run's traits that are about whole conversations."""
    is_followed: bool = False
    updates: list[EvaluationUpdate] = field(default_factory=list)
    """What takes no call: earlier answers, copies of an equal message's, and traits that cannot apply."""
    checks: list[PlannedCall] = field(default_factory=list)
    calls: list[PlannedCall] = field(default_factory=list)
    """One for each group of traits that see the same things."""
    reuses: bool = False
    """Whether an answer that was paid for before is used."""
    equal: Literal["copied", "expected"] | None = None
    """Whether it has the answer to an equal message, or is to have one that this run has yet to get."""
    needs_context: bool = False
    lacks: dict[str, str] = field(default_factory=dict)
    """By trait, the part that the message lacks, and without which that trait does not apply."""
    held: Literal["refused", "waiting", "done"] | None = None
    """Why some scores that it needs get no call."""

    @property
    def scores(self) -> list[str]:
        """Its `traits` without those that only mark it as not the last message of its conversation."""
        return [name for name in self.traits if name not in self.of_conversations] if self.is_followed else self.traits


def settle_without_judge(
    work: MessageWork, evaluation: StoredEvaluation, view: VisibleParts, gaps: Sequence[str], spec: RunSpec
) -> bool:
    """Deal with traits of one view that no judge is to be asked about, and say whether these are such."""
    if evaluation.material.lacks_context_for(view):
        work.needs_context = True
        return True
    if lacking := evaluation.material.lacks(view):
        work.updates.append(_not_applicable(evaluation, view, gaps, lacking, spec))
        work.lacks |= dict.fromkeys(gaps, lacking)
    elif spec.rubric.traits[gaps[0]].check:
        work.checks.append(_plan_call(evaluation, view, gaps, spec))
    else:
        return False
    work.traits += gaps
    return True


def copy_equal_answers(
    work: MessageWork,
    evaluation: StoredEvaluation,
    view: VisibleParts,
    gaps: Sequence[str],
    spec: RunSpec,
    equal: EqualAnswers,
) -> list[str]:
    """Give traits the answers that another message with the same material got, and return the traits that are left."""
    left = list(gaps)
    for source in equal.to(evaluation, view):
        if covered := [
            name for name in left if name in source.scores and source.wanted.get(name) == spec.fingerprints[name]
        ]:
            work.updates.append(_stored(evaluation, _copy(source, evaluation, covered, spec)))
            work.traits += covered
            work.reuses, work.equal = True, work.equal or "copied"
            left = [name for name in left if name not in covered]
    return left


def ask_judge(
    work: MessageWork,
    evaluation: StoredEvaluation,
    view: VisibleParts,
    gaps: Sequence[str],
    spec: RunSpec,
    equal: EqualAnswers,
) -> None:
    """Plan the call for traits of one view, unless the same call is being made for an equal message."""
    match equal.claim(evaluation, view, gaps):
        case "ours":
            work.calls.append(_plan_call(evaluation, view, gaps, spec))
            work.traits += gaps
        case "in this run":
            work.reuses, work.equal = True, "expected"
            work.traits += gaps
        case "in a batch":
            work.held = "waiting"


def _plan_call(evaluation: StoredEvaluation, view: VisibleParts, wanted: Sequence[str], spec: RunSpec) -> PlannedCall:
    """Return the call that asks for these traits, on the tier that the router, or an earlier call, chose."""
    rubric, message, material = spec.rubric, evaluation.message, evaluation.material
    if view.needs_context:
        # Hashed anew, so that the record is of what is sent even if another command has just changed it.
        message = evaluation.with_context()
        material = Material.of(message, followed=material.followed)
    traits = [trait for name, trait in rubric.traits.items() if name in wanted]
    by_code, seen = traits[0].check is not None, material.seen(view.parts)
    if spec.full and not by_code:
        traits = [trait for trait in traits_beside(rubric, traits[0]) if spec.judge.covers(trait)]
    earlier = evaluation.judgments_on(view)
    low_output_limit = spec.low_output_limit and all(each.cause != NEEDS_MORE_ROOM for each in earlier)
    request = Request(message=message, rubric=rubric, traits=tuple(traits), low_output_limit=low_output_limit)
    if not by_code:
        request = spec.router.first(request)
        if unfinished := _unfinished_deep_judgment(evaluation, view, wanted, spec):
            request = replace(request, tier="deep", reason=unfinished.reason, assessment=unfinished.assessment)
    return PlannedCall(
        request=request,
        run=spec.run,
        purpose=spec.purpose,
        judge=CODE if by_code else spec.judge.kind,
        prompt_hash=spec.prompt_hash,
        text_hash=material.text_hash,
        seen=seen,
        sent_hash=None if by_code or spec.judge.kind == OFFLINE else sent_hash(message, material, view),
        wanted={trait: spec.fingerprints[trait] for trait in wanted},
        expected_runs={trait: evaluation.scores.run(trait) for trait in wanted},
        failed_before=bool(earlier) and earlier[0].outcome == "failed",
        shortened=bool(view.parts) and request.shown.shortened,
    )


def _unfinished_deep_judgment(
    evaluation: StoredEvaluation, view: VisibleParts, wanted: Sequence[str], spec: RunSpec
) -> JudgmentSummary | None:
    """Return a paid first step of the deep tier that an earlier call left: an assessment, or the choice to go deep."""
    if spec.router.choice == "standard":
        return None
    purposes = ("score", "trial") if spec.purpose == "score" else (spec.purpose,)
    for each in evaluation.judgments_on(view):
        if (
            each.outcome in ("assessed", "escalated")
            and each.purpose in purposes
            and each.prompt_hash == spec.prompt_hash
            and set(wanted) <= set(each.wanted)
            and (each.run == spec.run or not spec.force)
        ):
            return each if each.outcome == "assessed" else replace(each, reason="the standard pass of an earlier call")
    return None


def _not_applicable(
    evaluation: StoredEvaluation, view: VisibleParts, traits: Sequence[str], lacking: str, spec: RunSpec
) -> EvaluationUpdate:
    judgment = Judgment(
        run=spec.run,
        purpose=spec.purpose,
        judge=CODE,
        prompt_hash=spec.prompt_hash,
        text_hash=evaluation.material.text_hash,
        seen=evaluation.material.seen([lacking]),
        wanted={trait: spec.fingerprints[trait] for trait in traits},
        scores=dict.fromkeys(traits, NOT_APPLICABLE),
        explanations=dict.fromkeys(traits, evaluation.material.why_not_applicable(view) or ""),
    )
    return _stored(evaluation, judgment)


def _copy(source: Judgment, evaluation: StoredEvaluation, traits: Sequence[str], spec: RunSpec) -> Judgment:
    return Judgment(
        run=spec.run,
        purpose=spec.purpose,
        judge=source.judge,
        copy_of=source.copy_of or source.id,
        text_hash=evaluation.material.text_hash,
        seen=source.seen,
        sent_hash=source.sent_hash,
        wanted={trait: source.wanted[trait] for trait in traits},
        scores={trait: source.scores[trait] for trait in traits},
        explanations={trait: source.explanations.get(trait, "") for trait in traits},
        detections=[each for trait in traits for each in source.detections_of(trait)],
        intent=source.intent,
        shortened=source.shortened,
        rubric=spec.rubric.name,
        prompt_hash=source.prompt_hash,
        tier=source.tier,
        reason=source.reason,
    )


def _stored(evaluation: StoredEvaluation, judgment: Judgment) -> EvaluationUpdate:
    expected_runs = {trait: evaluation.scores.run(trait) for trait in judgment.wanted}
    return storing(evaluation.message.id, judgment, expected_runs if judgment.purpose == "score" else None)
