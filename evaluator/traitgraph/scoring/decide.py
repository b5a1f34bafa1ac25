"""What each message or request needs. A dry run and a run both ask here, so they cannot disagree."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from traitgraph.hashing import digest
from traitgraph.judges.protocol import NEEDS_MORE_ROOM, WritingRequest
from traitgraph.message import Message
from traitgraph.rubric.material import VisibleParts, by_view
from traitgraph.scoring.answers import answering, key_of, with_unattached_judgments, written_answers
from traitgraph.scoring.calls import PlannedCall
from traitgraph.scoring.equal_answers import EqualAnswers
from traitgraph.scoring.spec import RunSpec
from traitgraph.scoring.work import MessageWork, ask_judge, copy_equal_answers, settle_without_judge
from traitgraph.store.batches import awaited_material
from traitgraph.store.evaluations import StoredEvaluation
from traitgraph.store.judgments import JudgmentSummary
from traitgraph.store.selecting import FIRST_PAGE, in_pages
from traitgraph.store.updates import EvaluationUpdate, ScoreToPromote
from traitgraph_graph.store import Store


def decide_all(
    store: Store | None,
    spec: RunSpec,
    subjects: Iterable[StoredEvaluation],
    *,
    limit: int | None = None,
    wait_for_equal: bool = True,
) -> Iterator[MessageWork]:
    """Yield the work on each message that needs some, up to the limit. `wait_for_equal` is that of `EqualAnswers`.

    What this run did before it was interrupted counts towards the limit, and a refused message does not.
    """
    equal = EqualAnswers(store, spec, wait_for_equal=wait_for_equal)
    for page in in_pages(subjects, first=FIRST_PAGE):
        page = equal.look_at(with_unattached_judgments(store, spec, page)[0])
        for work in (_decide(each.renamed(spec.rubric.renames), spec, equal) for each in page):
            if work.traits or work.held or work.needs_context or work.reuses:
                yield work
            if limit is not None and (work.scores or work.held in ("waiting", "done")):
                limit -= 1
                if limit == 0:
                    return


def decide_requests(store: Store | None, spec: RunSpec, requests: Iterable[WritingRequest]) -> Iterator[MessageWork]:
    """Yield the work on each distinct request: a call, unless it has been answered or refused, or is in a batch."""
    by_key = {key_of(request, spec): request for request in requests}
    earlier, awaited = written_answers(store, by_key), {key for key, _ in awaited_material(store)} if store else set()
    for key, request in by_key.items():
        last = earlier.get(key)
        if last and last.outcome != "failed" and (last.assessment is None or request.is_usable(last.assessment)):
            yield MessageWork(id=key, reuses=True)
        elif key in awaited:
            yield MessageWork(id=key, held="waiting")
        elif not (spec.batch and last and last.run == spec.run):
            call = PlannedCall(
                request=request if request.message.id else replace(request, message=Message(id=key, content="")),
                run=spec.run,
                purpose=spec.purpose,
                judge=spec.judge.kind,
                prompt_hash=digest(request.instructions),
                text_hash=request.message.text_hash if request.message.id else key,
                seen=request.seen,
                sent_hash=key,
                wanted={},
            )
            yield MessageWork(id=key, calls=[call])


def _decide(evaluation: StoredEvaluation, spec: RunSpec, equal: EqualAnswers) -> MessageWork:
    is_followed = evaluation.material.followed
    work = MessageWork(id=evaluation.message.id, of_conversations=spec.of_conversations, is_followed=is_followed)
    own = [trait for trait in spec.asked if trait not in spec.of_conversations] if is_followed else spec.asked
    if spec.promotes:
        needed = [trait for trait in spec.asked if _needs_score(evaluation, trait, spec)]
        if evaluation.unsampled:
            # To let go of an outdated score of a conversation that has gone on is free.
            needed = [
                each for each in needed if spec.rubric.traits[each].check or _is_left_behind(evaluation, each, spec)
            ]
        if not needed and any(evaluation.scores.run(trait) == spec.run for trait in own):
            work.held = "done"
    else:
        answered = answering(evaluation, spec)
        needed = [trait for trait in spec.asked if trait not in answered]
        work.reuses = bool(answered and own) and not needed
    for view, group in by_view(spec.rubric, needed):
        _decide_view(work, evaluation, view, [trait.name for trait in group], spec, equal)
    return work


def _decide_view(
    work: MessageWork,
    evaluation: StoredEvaluation,
    view: VisibleParts,
    needed: Sequence[str],
    spec: RunSpec,
    equal: EqualAnswers,
) -> None:
    """Plan traits that see the same things: earlier answers where they fit, and one call for the rest."""
    judgments, ours = evaluation.judgments_on(view), (spec.rubric.name, spec.judge.kind)
    seen = evaluation.material.seen(view.parts)
    alike = (each for each in judgments if (each.rubric, each.judge) == ours and each.seen == seen)
    last = next(filter(spec.asks_model_of, alike), None)
    own = last is not None and last.run == spec.run and last.at > spec.retries_until
    refused = last is not None and last.outcome == "refused" and (own or not (spec.force or spec.asks_after_refusal))
    reused = {
        trait: ScoreToPromote(
            judgment=judgment.id,
            fingerprint=spec.fingerprints[trait],
            expected_run=evaluation.scores.run(trait),
            seen=judgment.seen,
        )
        for trait in (needed if spec.promotes and judgments and not spec.force else ())
        if (judgment := _earlier_answer(evaluation, judgments, trait, spec, deep_refused=refused))
    }
    if reused:
        text_hash = evaluation.material.text_hash
        work.updates.append(EvaluationUpdate(evaluation=work.id, run=spec.run, text_hash=text_hash, promote=reused))
        work.traits += reused
        work.reuses = bool(work.scores)
    gaps = [trait for trait in needed if trait not in reused and not spec.accept]
    if not gaps or settle_without_judge(work, evaluation, view, gaps, spec):
        return
    gaps = copy_equal_answers(work, evaluation, view, gaps, spec, equal)
    asked = [trait for trait in gaps if not (spec.promotes and spec.fingerprints[trait] in evaluation.awaited)]
    if not asked:
        work.held = "waiting" if gaps else work.held
    elif refused:
        work.held = "refused"
    elif spec.batch and last and own and last.outcome in ("failed", "scored") and last.cause != NEEDS_MORE_ROOM:
        # A batch run goes round until nothing is left, so it must not take up its own failures.
        work.held = work.held or "done"
    else:
        ask_judge(work, evaluation, view, asked, spec, equal)


def _needs_score(evaluation: StoredEvaluation, trait: str, spec: RunSpec) -> bool:
    stored = evaluation.scores.fingerprint(trait)
    if _is_left_behind(evaluation, trait, spec):
        # A conversation that has grown must not be counted twice, and letting go of its old score is free.
        return not spec.accept
    if stored not in spec.fingerprints_to_replace[trait] or evaluation.scores.run(trait) == spec.run:
        return False
    if stored == spec.fingerprints[trait] and not spec.force:
        # Only `--tier deep` replaces current scores, and then only those of the standard tier.
        current = evaluation.history.standing(trait)
        return not (current and spec.is_deep_enough(evaluation.judgment(current.judgment)))
    return True


def _is_left_behind(evaluation: StoredEvaluation, trait: str, spec: RunSpec) -> bool:
    """Say whether a message holds the score of a conversation that it no longer ends."""
    is_followed = trait in spec.of_conversations and evaluation.material.followed
    return is_followed and evaluation.scores.fingerprint(trait).is_outdated


def _earlier_answer(
    evaluation: StoredEvaluation, judgments: Sequence[JudgmentSummary], trait: str, spec: RunSpec, *, deep_refused: bool
) -> JudgmentSummary | None:
    """Return one of the judgments on the present material whose score the trait can have without a call."""
    by_id: dict[str | None, JudgmentSummary] = {each.id: each for each in judgments}
    if spec.accept:
        current = evaluation.history.standing(trait)
        return by_id.get(current.judgment) if current else None
    wanted = spec.fingerprints[trait]
    # An undo's notes count too, so this is the score that was last current, and not just last bought.
    for promotion in reversed(evaluation.history.of(trait)):
        if promotion.fingerprint == wanted and (judgment := by_id.get(promotion.judgment)):
            # To undo an `--accept` is to withdraw the claim that the old answer fits the new wording.
            withdrawn = not promotion.stands and judgment.fingerprint(trait) != wanted
            if not withdrawn and spec.is_deep_enough(judgment):
                return judgment
    outcomes = ("scored", "escalated") if spec.router.choice == "standard" or deep_refused else ("scored",)
    usable = (each for each in judgments if each.outcome in outcomes and each.fingerprint(trait) == wanted)
    return next((each for each in usable if spec.may_reuse(each)), None)
