"""Finds the stored judgments that answer what a run asks. Every command reads its answers back here."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from traitgraph.hashing import digest
from traitgraph.judges.protocol import Score, WritingRequest
from traitgraph.rubric.fingerprint import CODE
from traitgraph.rubric.material import VisibleParts, by_view, sent_hash
from traitgraph.rubric.precedence import unmet_requirement
from traitgraph.scoring.spec import RunSpec
from traitgraph.store.evaluations import StoredEvaluation
from traitgraph.store.judgments import (
    FOUND_BY_REQUEST,
    UNATTACHED,
    Judgment,
    JudgmentSummary,
    read_judgments,
    unattached_judgments,
)
from traitgraph.store.selecting import in_pages
from traitgraph_graph.store import Store


class Answered(NamedTuple):
    """A message with, by trait, the judgment that scored it or else the latest that failed to."""

    evaluation: StoredEvaluation
    judgments: Mapping[str, Judgment]

    def score(self, trait: str) -> Score | None:
        """Return the trait's score with its explanation, if it has one."""
        result = self.judgments[trait].result_for(trait) if trait in self.judgments else None
        return result if isinstance(result, Score) else None


def read_answers(store: Store | None, spec: RunSpec, evaluations: Iterable[StoredEvaluation]) -> Iterator[Answered]:
    """Yield each message with the answers that the store has for this spec. This calls nobody."""
    for page in in_pages(evaluations):
        page, judgments = with_unattached_judgments(store, spec, page)
        ids = [_failures(each, spec) | answering(each, spec) for each in page]
        wanted = [(each.message.id, id) for each, own in zip(page, ids, strict=True) for id in own.values()]
        judgments = judgments or (read_judgments(store, wanted) if store else {})
        for evaluation, own in zip(page, ids, strict=True):
            yield Answered(evaluation, {trait: judgments[id] for trait, id in own.items()})


def with_unattached_judgments(
    store: Store | None, spec: RunSpec, page: list[StoredEvaluation]
) -> tuple[list[StoredEvaluation], dict[str, Judgment]]:
    """Give messages that are never stored, such as a rubric's cases, the judgments on their material."""
    if not (store and spec.purpose in UNATTACHED):
        return page, {}
    views = [view for view, _ in by_view(spec.rubric, spec.asked)]
    found = unattached_judgments(
        store, (sent_hash(each.message, each.material, view) for each in page for view in views)
    )
    # Neither an answer nor a refusal outlasts an edit of the prompt.
    summaries = [JudgmentSummary.of(each) for each in found if each.prompt_hash == spec.prompt_hash]
    return [replace(each, judgments=summaries) for each in page], {each.id: each for each in found}


def answering(evaluation: StoredEvaluation, spec: RunSpec) -> dict[str, str]:
    """Return, by trait, the id of the judgment that is the spec's answer for this message.

    Where nothing is promoted it must be an answer to the very same prompt, as no other could show spillover.
    """
    if spec.promotes:
        return {trait: id for trait in spec.rubric.traits if (id := _behind_the_score(evaluation, trait, spec))}
    return {
        trait.name: each.id
        for view, traits in by_view(spec.rubric, spec.rubric.traits)
        for each in reversed(evaluation.judgments_on(view))
        if (each.purpose, each.prompt_hash, each.outcome) == (spec.purpose, spec.prompt_hash, "scored")
        and each.at >= spec.answers_since
        and _is_on_the_right_tier(each, spec)
        for trait in traits
        if each.fingerprint(trait.name) == spec.fingerprints[trait.name]
    }


def key_of(request: WritingRequest, spec: RunSpec) -> str:
    """Return the hash by which the answer to a request is found again. Stores keep it, so it must not change."""
    return digest(
        [request.instructions, request.text, request.tier, spec.judge.as_stored(), *filter(None, [request.schema])]
    )


def written_answers(store: Store | None, keys: Iterable[str]) -> dict[str | None, Judgment]:
    """Return, by the key of each request that has one, its latest answer or failure."""
    return (
        {each.sent_hash: each for each in reversed(unattached_judgments(store, keys, FOUND_BY_REQUEST))}
        if store
        else {}
    )


def _behind_the_score(evaluation: StoredEvaluation, trait: str, spec: RunSpec) -> str | None:
    stored, today = evaluation.scores.fingerprint(trait), spec.fingerprints[trait]
    # The screen leaves a real judge's score alone, so that one counts, if it is of this text.
    left_alone = unmet_requirement(stored, today) and not stored.is_outdated
    current = evaluation.history.standing(trait) if left_alone or stored.state(today) != "stale" else None
    return current.judgment if current else None


def _failures(evaluation: StoredEvaluation, spec: RunSpec) -> dict[str, str]:
    own = (each for each in reversed(evaluation.judgments_on(VisibleParts())) if each.purpose == spec.purpose)
    return {trait: each.id for each in own for trait in each.wanted if trait not in each.scored}


def _is_on_the_right_tier(judgment: JudgmentSummary, spec: RunSpec) -> bool:
    if spec.purpose == "repeat" and judgment.judge != CODE:
        # A deep answer is no repeat of a standard one: the difference would be the tiers' and not noise.
        return judgment.tier == spec.router.choice
    return spec.is_deep_enough(judgment)
