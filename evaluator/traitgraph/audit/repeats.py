"""Second opinions on current scores: which to buy, and those that the store has. None is ever promoted.

They are reused until the rubric or the judge changes, so `--repeat 80` after `--repeat 50` pays for 30.
"""

from collections.abc import Iterator, Mapping
from itertools import islice

from traitgraph.audit.sample import LARGEST, SecondOpinion
from traitgraph.errors import InputError
from traitgraph.judges.protocol import Judge, Tier
from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import Fingerprint, JudgeIdentity
from traitgraph.rubric.model import Rubric
from traitgraph.rubric.scales import Value
from traitgraph.scoring.answers import read_answers
from traitgraph.scoring.spec import RunSpec
from traitgraph.selection import Selection, draw
from traitgraph.store.evaluations import StoredEvaluation, read_evaluations
from traitgraph.store.reading.scores import judged_by_command
from traitgraph.store.selecting import cypher_filter, selected_ids
from traitgraph_graph.store import Store

COMMAND = "audit"


def choose(
    store: Store, rubric: Rubric, judge: Judge, selection: Selection, *, repeat: int, router: int, seed: int
) -> dict[Tier, list[str]]:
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
    return {
        "standard": [id for id, tier in repeated if tier == "standard"],
        "deep": [id for id, tier in repeated if tier == "deep"] + unescalated,
    }


def second_opinions(
    store: Store, rubric: Rubric, judge: JudgeIdentity, selection: Selection, seed: int
) -> tuple[list[SecondOpinion], list[SecondOpinion]]:
    """Return the stored second opinions: from the tier that made the scores, and from the deep one where it did not."""
    audited = judged_by_command(store, cypher_filter(store, selection), COMMAND)
    evaluations = list(read_evaluations(store, draw(audited, LARGEST, seed)))
    today = _judged_fingerprints(rubric, judge)
    repeats: list[SecondOpinion] = []
    deepened: list[SecondOpinion] = []
    tiers: list[Tier] = ["standard", "deep"] if judge.deep_model else ["standard"]
    specs = (RunSpec(run="", rubric=rubric, judge=judge, purpose="repeat", tier=tier) for tier in tiers)
    for by_tier in zip(*(read_answers(store, spec, evaluations) for spec in specs), strict=True):
        evaluation = by_tier[0].evaluation
        own_tier, stored = _current(evaluation, today)
        for tier, answers in zip(tiers, by_tier, strict=True):
            again = {name: score.value for name in stored if (score := answers.score(name))}
            if again and tier in (own_tier, "deep"):
                opinion = SecondOpinion(
                    id=evaluation.message.id, stored={name: stored[name] for name in again}, again=again
                )
                (repeats if tier == own_tier else deepened).append(opinion)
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
