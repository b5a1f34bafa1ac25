"""One agent against another, on replies to the same prompts."""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal, TypeAlias

from traitgraph.errors import InputError
from traitgraph.quality.pairing import Pairing, ReplyPair, check_field, choose_pairing
from traitgraph.queries.answering import require_agent
from traitgraph.rubric.fingerprint import scale_mark
from traitgraph.rubric.model import META_PART, Trait
from traitgraph.rubric.scales import NOT_APPLICABLE, ScaleType, Value
from traitgraph.selection import Selection
from traitgraph.stats.clustered import ClusteredPairs, differing
from traitgraph.store.caveats import caveats
from traitgraph.store.census import take_census
from traitgraph.store.evaluations import evaluations_by_id
from traitgraph.store.judgments import read_judgments
from traitgraph.store.pairs import PairableReply, stream_replies
from traitgraph.store.selecting import narrowing
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store

Direction: TypeAlias = Literal["worse", "better", "changed"]
"""`changed` is for choices, of which none is better than another."""

_DIRECTIONS: tuple[Direction, ...] = ("worse", "better", "changed")


@dataclass(frozen=True, kw_only=True)
class TraitDifference:
    """How agent B differs from agent A on one trait. A trait with choices has `shares` in place of means."""

    type: ScaleType
    pairs: int
    """Those with a score on both sides."""
    clusters: int = 0
    a: float | None = None
    b: float | None = None
    difference: float | None = None
    """b less a."""
    standard_error: float | None = None
    interval: tuple[float, float] | None = None
    """95%, for this trait by itself."""
    detectable: float | None = None
    """The smallest difference that would be found four times in five. `None` with too few clusters to find any."""
    moved: bool = False
    """Whether the difference passes the test, corrected for the number of traits."""
    verdict: Direction | None = None
    """Which way it moved, by the trait's polarity."""
    better: int = 0
    worse: int = 0
    changed: int = 0
    """The pairs that differ at all."""
    not_applicable: int = 0
    unscored: int = 0
    """Pairs in which one side or both have no score. Like those that are not applicable, they are left out."""
    shares: Mapping[str, "TraitDifference"] | None = None
    """By choice."""


@dataclass(frozen=True, kw_only=True)
class ComparedReply:
    """One side of a pair that differs. Of repeats, it is the one that shows the difference best."""

    id: str
    score: float | str
    content: str
    explanation: str | None


@dataclass(frozen=True, kw_only=True)
class ChangedPair:
    """A pair of replies that differ on one trait."""

    trait: str
    direction: Direction
    key: str
    """The id, prompt or meta value that they share."""
    prompt: str | None
    a: ComparedReply
    b: ComparedReply


@dataclass(frozen=True, kw_only=True)
class AgentComparison:
    """Agent B against agent A."""

    passed: bool
    """Whether some trait could be compared, and none got worse."""
    rubric: str
    a: str
    b: str
    pair_by: str
    cluster_by: str
    pairs: int
    repeated: int
    """The pairs in which an agent has several replies, which are averaged."""
    unpaired: Mapping[str, int]
    """By agent, the replies that have no counterpart."""
    unpaired_examples: Mapping[str, Sequence[str]]
    """By agent, the ids of the first few."""
    traits: Mapping[str, TraitDifference]
    changes: Sequence[ChangedPair]
    """The largest of each trait in each direction, the worse ones first."""
    caveats: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class _Change:
    size: float
    key: str
    sides: Sequence[tuple[str, Value]]
    """The id and the score of A's reply, and of B's."""


class _TraitTally:
    """One trait's pairs: a test for its mean or for each choice's share, and the pairs that differ most."""

    def __init__(self, trait: Trait, top: int) -> None:
        scale = trait.scale
        step = scale.step or ((scale.max - scale.min) / 4 if scale.is_numeric else 1.0)
        figures: Sequence[str | None] = scale.choices or [None]
        self.tests = {choice: ClusteredPairs(step) for choice in figures}
        self.largest: dict[Direction, list[_Change]] = defaultdict(list)
        self._trait, self._mark, self._top = trait, scale_mark(trait), top
        self._sign = 1 if trait.polarity == "positive" else -1
        self._counts: Counter[str] = Counter()

    def add(self, pair: ReplyPair) -> None:
        answered = self._answers(pair.a), self._answers(pair.b)
        a, b = ([each for each in side if each[1] != NOT_APPLICABLE] for side in answered)
        if not (a and b):
            self._counts["not_applicable" if all(answered) else "unscored"] += 1
            return
        steps = {}
        for choice, test in self.tests.items():
            before, after = (fmean(_as_number(score, choice) for _, score in side) for side in (a, b))
            test.add(before, after, pair.cluster)
            steps[choice] = round(after - before, 10)
        choice = max(steps, key=lambda each: abs(steps[each]))
        if step := steps[choice]:
            direction: Direction = "changed" if choice else "better" if step * self._sign > 0 else "worse"
            self._counts[direction] += 1
            sides = [
                pick(side, key=lambda each: step * _as_number(each[1], choice)) for pick, side in ((min, a), (max, b))
            ]
            kept = self.largest[direction]
            insort(kept, _Change(size=abs(step), key=pair.key, sides=sides), key=lambda each: -each.size)
            del kept[self._top :]

    def result(self, moved: set[str | None], tests: int) -> TraitDifference:
        """Return the trait's figures, given which of its tests passed and how many tests there were in all."""
        first, counts = next(iter(self.tests.values())), self._counts
        plain = TraitDifference(type=self._trait.scale.type, pairs=first.pairs, clusters=first.clusters)
        whole = plain
        if first.pairs and self._trait.scale.is_numeric:
            whole = self._figure(plain, None, moved, tests)
        elif first.pairs:
            shares = {choice: self._figure(plain, choice, moved, tests) for choice in self._trait.scale.choices}
            whole = replace(plain, shares=shares, moved=bool(moved), verdict="changed" if moved else None)
        return replace(
            whole,
            better=counts["better"],
            worse=counts["worse"],
            changed=sum(counts[each] for each in _DIRECTIONS),
            not_applicable=counts["not_applicable"],
            unscored=counts["unscored"],
        )

    def _figure(
        self, plain: TraitDifference, choice: str | None, moved: set[str | None], tests: int
    ) -> TraitDifference:
        test, width = self.tests[choice], self._trait.scale.max - self._trait.scale.min
        (a, b), difference, margin = test.means, test.difference, test.margin()
        verdict: Direction = "changed" if choice else "better" if difference * self._sign > 0 else "worse"
        return replace(
            plain,
            a=a,
            b=b,
            difference=difference,
            standard_error=test.standard_error(),
            interval=None if margin is None else (max(-width, difference - margin), min(width, difference + margin)),
            detectable=test.detectable(tests),
            moved=choice in moved,
            verdict=verdict if choice in moved else None,
        )

    def _answers(self, replies: Sequence[PairableReply]) -> list[tuple[str, Value]]:
        name = self._trait.name
        on_scale = (each for each in replies if each.scores.fingerprint(name).scale_mark == self._mark)
        return [(each.id, score) for each in on_scale if (score := each.scores.score(name)) is not None]


def _as_number(score: Value, choice: str | None) -> float:
    return float(score == choice) if isinstance(score, str) else score


def compare_agents(
    view: StoreView,
    judges: JudgeChoice,
    agents: tuple[str, str],
    selection: Selection,
    *,
    traits: Sequence[str],
    pair_by: str | None,
    cluster_by: str,
    top: int,
) -> AgentComparison:
    """Pair two agents' replies, and test each trait for a difference."""
    (a, b), rubric = agents, view.rubric
    if a == b:
        raise InputError(f"{a} cannot be compared with itself. Name two agents.")
    if selection.agent is not None:
        raise InputError("compare names its two agents itself, so it takes no --agent.")
    if top < 0:
        raise InputError(f"--top takes 0 or more, not {top}.")
    check_field("--pair-by", pair_by or "id", ("id", "prompt"))
    check_field("--cluster-by", cluster_by, ("conversation", "prompt", "none"))
    chosen = rubric.select(traits) if traits else tuple(rubric.traits.values())
    store, tallies = view.store, {trait.name: _TraitTally(trait, top) for trait in chosen}
    for agent in agents:
        require_agent(store, agent)
    within, pairing = narrowing(store, selection), Pairing(a, b)
    pair_by = choose_pairing(store, within, agents, pair_by)
    clusters = pair_by if cluster_by == "none" else cluster_by
    for pair in pairing.of(stream_replies(store, within, agents, tallies, pair_by=pair_by, cluster_by=clusters)):
        for tally in tallies.values():
            tally.add(pair)
    if cluster_by.startswith(META_PART) and not pairing.clustered:
        raise InputError(f"--cluster-by: no paired reply has {cluster_by}. `traitgraph show ID` lists a message's.")
    tests = {
        (name, choice): test for name, each in tallies.items() for choice, test in each.tests.items() if test.pairs
    }
    moved = differing(tests)
    found = {
        name: each.result({choice for trait, choice in moved if trait == name}, len(tests))
        for name, each in tallies.items()
    }
    censuses = [take_census(store, tallies, replace(selection, agent=agent)) for agent in agents]
    return AgentComparison(
        passed=bool(tests) and all(each.verdict != "worse" for each in found.values()),
        rubric=rubric.name,
        a=a,
        b=b,
        pair_by=pair_by,
        cluster_by=cluster_by,
        pairs=pairing.pairs,
        repeated=pairing.repeated,
        unpaired=dict(pairing.unpaired),
        unpaired_examples=pairing.unpaired_examples,
        traits=found,
        changes=list(_explained(store, tallies)),
        caveats=[*_doubts(pairing, found), *caveats(censuses[0].plus(censuses[1]), rubric, judges.reference(view))],
    )


def _doubts(pairing: Pairing, traits: Mapping[str, TraitDifference]) -> Iterator[str]:
    if pairing.other_prompts:
        yield f"The two sides have different prompts in {pairing.other_prompts:,} of the pairs. See --pair-by."
    if unscored := [f"{name} {each.unscored:,}" for name, each in traits.items() if each.unscored]:
        yield f"Pairs that lack a score are left out: {', '.join(unscored)}."
    figures = {name: next(iter(each.shares.values())) if each.shares else each for name, each in traits.items()}
    if few := [name for name, each in figures.items() if each.pairs and each.detectable is None and not each.moved]:
        yield f"There are too few independent pairs to find a difference in {', '.join(few)}. See --cluster-by."


def _explained(store: Store, tallies: Mapping[str, _TraitTally]) -> Iterator[ChangedPair]:
    """Yield the pairs that differ most, with their texts and the judge's reasons."""
    changes = [
        (name, way, each) for way in _DIRECTIONS for name, tally in tallies.items() for each in tally.largest[way]
    ]
    wanted = {(id, name) for name, _, each in changes for id, _ in each.sides}
    evaluations = evaluations_by_id(store, {id for id, _ in wanted})
    sources = {
        (id, name): promotion.judgment
        for id, name in wanted
        if (promotion := evaluations[id].history.standing(name)) and promotion.judgment
    }
    judgments = read_judgments(store, ((id, judgment) for (id, _), judgment in sources.items()))
    for name, direction, change in changes:
        a, b = (
            ComparedReply(
                id=id,
                score=score,
                content=evaluations[id].message.content,
                explanation=judgments[sources[id, name]].explanations.get(name) if (id, name) in sources else None,
            )
            for id, score in change.sides
        )
        prompt = evaluations[b.id].message.prompt
        yield ChangedPair(trait=name, direction=direction, key=change.key, prompt=prompt, a=a, b=b)
