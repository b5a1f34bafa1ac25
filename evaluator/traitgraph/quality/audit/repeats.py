"""Second opinions on current scores: which to buy, and those that the store has. None is ever promoted."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import TypeAlias

from traitgraph.errors import InputError
from traitgraph.judges.protocol import Judge, Tier
from traitgraph.quality.audit.sample import LARGEST, SecondOpinion
from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import JudgeIdentity
from traitgraph.rubric.model import Rubric
from traitgraph.runs.passes import Pass, draw, new_pass, sampled_entries
from traitgraph.selection import PAGE, Selection, bounded, pages
from traitgraph.store.evaluations import Entry, read_judgments, standing
from traitgraph.store.runs import new_run_id
from traitgraph_graph.store import Store

COMMAND = "audit"
Passes: TypeAlias = Sequence[tuple[Pass, Sequence[str]]]


class _OneTier(Pass):
    def answers(self, entry: Entry) -> dict[str, str]:
        """A deep answer is no repeat of a standard one: the difference would be the tiers' and not noise."""
        return _answers(entry, self.goal.prompt_hash, self.goal.router.choice)


def choose(
    store: Store, rubric: Rubric, judge: Judge, selection: Selection, *, repeat: int, router: int, seed: int
) -> Passes:
    """A message is repeated on the tier that scored it."""
    today = fingerprint.fingerprints(rubric, judge.identity)
    takes = {trait: [each] for trait, each in today.items()}
    pool = draw((id for page in pages(store, selection, takes) for id in page), LARGEST, seed)
    if not pool:
        raise InputError(
            f"no selected message has a current score from {judge.identity}, so there is nothing to compare a second "
            "opinion with. `traitgraph status` says why."
        )

    def tiers() -> Iterator[tuple[str, Tier]]:
        return ((entry.message.id, _current(entry, today)[0]) for entry in sampled_entries(store, pool))

    repeated = list(islice(tiers(), repeat))
    unescalated = list(islice((id for id, tier in tiers() if tier == "standard"), router))
    if router and not unescalated:
        raise InputError("the deep tier scored every selected message, so the router can have missed none.")
    wanted: dict[Tier, list[str]] = {
        "standard": [id for id, tier in repeated if tier == "standard"],
        "deep": [id for id, tier in repeated if tier == "deep"] + unescalated,
    }
    run = new_run_id()
    return [
        (_OneTier(judge, new_pass(run, judge, rubric, "repeat", tier).goal), ids) for tier, ids in wanted.items() if ids
    ]


def second_opinions(
    store: Store, rubric: Rubric, judge: JudgeIdentity, selection: Selection, seed: int
) -> tuple[list[SecondOpinion], list[SecondOpinion]]:
    """Those from the tier that made the stored scores, and those from the deep tier where it did not."""
    rows = store.stream("analysis/judged_by_command", command=COMMAND, **bounded(store, selection))
    entries = sampled_entries(store, draw((row["id"] for row in rows), LARGEST, seed))
    today = fingerprint.fingerprints(rubric, judge)
    prompt_hash = fingerprint.prompt_hash(today)
    repeats: list[SecondOpinion] = []
    deepened: list[SecondOpinion] = []
    while page := list(islice(entries, PAGE)):
        found = []
        for entry in page:
            tier, stored = _current(entry, today)
            found.append((repeats, entry.message.id, stored, _answers(entry, prompt_hash, tier)))
            if tier == "standard":
                found.append((deepened, entry.message.id, stored, _answers(entry, prompt_hash, "deep")))
        judgments = read_judgments(store, ((id, each) for _, id, _, answers in found for each in answers.values()))
        for into, id, stored, answers in found:
            if again := {name: judgments[answers[name]][f"trait_{name}"] for name in stored if name in answers}:
                into.append(SecondOpinion(id=id, stored={name: stored[name] for name in again}, again=again))
    return repeats, deepened


def _current(entry: Entry, today: Mapping[str, str]) -> tuple[Tier, dict[str, float]]:
    """The deepest tier behind a message's current scores, and the scores that it gave."""
    by_tier: dict[Tier, dict[str, float]] = {"standard": {}, "deep": {}}
    for trait, wanted in today.items():
        promotion, score = standing(entry.promotions(trait)), entry.score(trait)
        if promotion and score is not None and entry.fingerprint(trait) == wanted:
            past = entry.judgment(promotion.judgment)
            by_tier["deep" if past and past.tier == "deep" else "standard"][trait] = score
    tier: Tier = "deep" if by_tier["deep"] else "standard"
    return tier, by_tier[tier]


def _answers(entry: Entry, prompt_hash: str, tier: str) -> dict[str, str]:
    return {
        trait: past.id
        for past in reversed(entry.judgments)
        if (past.purpose, past.prompt_hash, past.outcome, past.tier) == ("repeat", prompt_hash, "scored", tier)
        for trait in past.scored
    }
