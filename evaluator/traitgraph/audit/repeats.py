"""Second opinions on current scores: which to buy, and those that the store has. None is ever promoted."""

from collections.abc import Iterator, Mapping
from itertools import islice

from traitgraph.audit.sample import LARGEST, SecondOpinion
from traitgraph.errors import InputError
from traitgraph.judges.protocol import Judge, Tier
from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import Fingerprint, JudgeIdentity
from traitgraph.rubric.material import by_view
from traitgraph.rubric.model import Rubric
from traitgraph.rubric.scales import Value
from traitgraph.scoring.passes import JudgingPass, PassesWithIds, draw
from traitgraph.selection import Selection
from traitgraph.store.evaluations import StoredEvaluation, read_evaluations
from traitgraph.store.judgments import read_judgments
from traitgraph.store.reading.scores import judged_by_command
from traitgraph.store.runs import new_run_id
from traitgraph.store.selecting import cypher_filter, in_pages, selected_ids
from traitgraph_graph.store import Store

COMMAND = "audit"


def choose(
    store: Store, rubric: Rubric, judge: Judge, selection: Selection, *, repeat: int, router: int, seed: int
) -> PassesWithIds:
    """Choose the messages to judge again: `repeat` on the tier that scored them, and `router` on the deep tier."""
    today = _judged_fingerprints(rubric, judge.identity)
    current = {trait: [each] for trait, each in today.items()}
    pool = draw(selected_ids(store, selection, current), LARGEST, seed)
    if not pool:
        raise InputError(
            f"no selected message has a current score from {judge.identity}, so there is nothing to compare a second "
            "opinion with. `traitgraph status` says why."
        )

    def tiers() -> Iterator[tuple[str, Tier]]:
        return ((evaluation.message.id, _current(evaluation, today)[0]) for evaluation in read_evaluations(store, pool))

    repeated = list(islice(tiers(), repeat))
    unescalated = list(islice((id for id, tier in tiers() if tier == "standard"), router))
    if router and not unescalated:
        raise InputError("the deep tier scored every selected message, so the router can have missed none.")
    wanted: dict[Tier, list[str]] = {
        "standard": [id for id, tier in repeated if tier == "standard"],
        "deep": [id for id, tier in repeated if tier == "deep"] + unescalated,
    }
    run = new_run_id()
    return [(JudgingPass.new(run, judge, rubric, "repeat", tier), ids) for tier, ids in wanted.items() if ids]


def second_opinions(
    store: Store, rubric: Rubric, judge: JudgeIdentity, selection: Selection, seed: int
) -> tuple[list[SecondOpinion], list[SecondOpinion]]:
    """Return the stored second opinions: from the tier that made the scores, and from the deep one where it did not."""
    audited = judged_by_command(store, cypher_filter(store, selection), COMMAND)
    evaluations = read_evaluations(store, draw(audited, LARGEST, seed))
    today = _judged_fingerprints(rubric, judge)
    prompt_hash = fingerprint.prompt_hash(today)
    repeats: list[SecondOpinion] = []
    deepened: list[SecondOpinion] = []
    for page in in_pages(evaluations):
        found = []
        for evaluation in page:
            tier, stored = _current(evaluation, today)
            found.append((repeats, evaluation.message.id, stored, _answers(evaluation, rubric, prompt_hash, tier)))
            if tier == "standard":
                found.append(
                    (deepened, evaluation.message.id, stored, _answers(evaluation, rubric, prompt_hash, "deep"))
                )
        judgments = read_judgments(store, ((id, each) for _, id, _, answers in found for each in answers.values()))
        for into, id, stored, answers in found:
            if again := {name: judgments[answers[name]].scores[name] for name in stored if name in answers}:
                into.append(SecondOpinion(id=id, stored={name: stored[name] for name in again}, again=again))
    return repeats, deepened


def _judged_fingerprints(rubric: Rubric, judge: JudgeIdentity) -> dict[str, Fingerprint]:
    return {
        name: each for name, each in fingerprint.fingerprints(rubric, judge).items() if name in rubric.judged_traits
    }


def _current(evaluation: StoredEvaluation, today: Mapping[str, Fingerprint]) -> tuple[Tier, dict[str, Value]]:
    """Return the deepest tier behind a message's current scores, and the scores that it gave."""
    by_tier: dict[Tier, dict[str, Value]] = {"standard": {}, "deep": {}}
    for trait, wanted in today.items():
        promotion, score = evaluation.history.standing(trait), evaluation.scores.score(trait)
        if promotion and score is not None and evaluation.scores.fingerprint(trait) == wanted:
            summary = evaluation.judgment(promotion.judgment)
            # That a trait cannot apply for want of a reference is nobody's opinion.
            if not (summary and summary.judge == fingerprint.CODE):
                by_tier["deep" if summary and summary.tier == "deep" else "standard"][trait] = score
    tier: Tier = "deep" if by_tier["deep"] else "standard"
    return tier, by_tier[tier]


def _answers(evaluation: StoredEvaluation, rubric: Rubric, prompt_hash: str, tier: str) -> dict[str, str]:
    return {
        trait.name: each.id
        for view, traits in by_view(rubric, rubric.judged_traits)
        for each in reversed(evaluation.judgments_on(view))
        if (each.purpose, each.prompt_hash, each.outcome, each.tier) == ("repeat", prompt_hash, "scored", tier)
        for trait in traits
        if trait.name in each.scored
    }
