"""One agent against another, on replies to the same prompts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from traitgraph.comparing.differences import DIRECTIONS, Direction, TraitDifference
from traitgraph.comparing.doubts import (
    GateVerdict,
    doubt_of_the_screen,
    doubt_of_unlike_judges,
    doubt_of_unlike_rates,
    how_to_fill,
)
from traitgraph.comparing.failure import Loss, account_of_failure
from traitgraph.comparing.pair_tally import PageOfPairs, TraitTally
from traitgraph.comparing.pairing import Pairing, check_field, choose_pairing
from traitgraph.comparing.picked import doubt_of_the_filter, doubt_of_the_unpaired, doubt_of_the_unselected
from traitgraph.comparing.reruns import WhichTrials, check_trials, doubt_of_reruns, without_earlier
from traitgraph.comparing.verdicts import doubted, doubted_unless_worse, gate_result, verdicts
from traitgraph.errors import InputError
from traitgraph.queries.answering import require_agent
from traitgraph.rubric.model import META_PART
from traitgraph.selection import Selection
from traitgraph.store.evaluations import evaluations_by_id
from traitgraph.store.gaps import read_gaps
from traitgraph.store.ingests import earlier_trials
from traitgraph.store.judgments import read_judgments
from traitgraph.store.reading.caveats import caveats
from traitgraph.store.reading.census import Census, take_census
from traitgraph.store.reading.pairs import stream_replies
from traitgraph.store.selecting import cypher_filter
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store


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
    """The case, id, prompt or meta value that they share."""
    prompt: str | None
    a: ComparedReply
    b: ComparedReply


@dataclass(frozen=True, kw_only=True)
class AgentComparison:
    """Agent B against agent A."""

    passed: bool
    result: GateVerdict
    """`fail` if a trait got worse. Else `cannot_tell` if one has a `doubt`, or none could be compared."""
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

    def assert_no_worse(self) -> None:
        """Raise an `AssertionError` that lists what got worse, or why that cannot be told, unless it has `passed`."""
        __tracebackhide__ = True
        examples = [
            Loss(each.trait, each.b.id, each.prompt or each.key, each.b.content, each.b.explanation)
            for each in self.changes
            if each.direction == "worse"
        ]
        if not self.passed:
            raise AssertionError(account_of_failure(self.a, self.b, self.traits, examples))


def compare_agents(
    view: StoreView,
    judges: JudgeChoice,
    agents: tuple[str, str],
    selection: Selection,
    *,
    traits: Sequence[str],
    pair_by: str | None,
    cluster_by: str,
    trials: WhichTrials | None,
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
    check_field("--pair-by", pair_by or "id", ("case", "id", "conversation", "opening", "prompt"))
    check_field("--cluster-by", cluster_by, ("case", "conversation", "prompt", "none"))
    check_trials(trials)
    chosen = rubric.select(traits) if traits else tuple(rubric.traits.values())
    store, tallies = view.store, {trait.name: TraitTally(trait, at, top) for at, trait in enumerate(chosen)}
    for agent in agents:
        require_agent(store, agent)
    within = cypher_filter(store, selection)

    def censuses_of(chosen: Selection) -> list[Census]:
        return [take_census(store, tallies, replace(chosen, agent=agent)) for agent in agents]

    with ThreadPoolExecutor(1) as beside:
        counting = beside.submit(censuses_of, selection)
        key = choose_pairing(store, within, agents, pair_by)
        earlier = {} if trials == "all" else earlier_trials(store, within, agents, key)
    (of_a, of_b), reruns = counting.result(), doubt_of_reruns(earlier)
    if earlier and trials == "latest":
        selection, reruns = without_earlier(selection, earlier), None
        (of_a, of_b), within = censuses_of(selection), cypher_filter(store, selection)
    census = of_a.plus(of_b)
    gaps = Counter(filter(None, map(key.of_gap, read_gaps(store, replace(selection, agent=b)))))
    pairing = Pairing(a, b, gaps, prompt_is_case=cluster_by == "case")
    replies = stream_replies(store, within, agents, chosen, census, key=key, cluster_by=cluster_by)
    for page in map(PageOfPairs, pairing.pages(replies)):
        for tally in tallies.values():
            tally.add(page)
    if cluster_by.startswith(META_PART) and not pairing.clustered:
        raise InputError(f"--cluster-by: no paired reply has {cluster_by}. `traitgraph show ID` lists a message's.")
    found = verdicts(tallies, b, _how_to_fill)
    is_partial = pairing.unanswered > gaps.total()
    for name, tally in tallies.items():
        unlike = doubt_of_unlike_judges(of_a, of_b, tally.trait)
        unsound = unlike or (None if judges.names_the_screen else doubt_of_the_screen(census, [tally.trait]))
        picked = doubt_of_the_filter(selection, rubric, tally.trait) or doubt_of_unlike_rates((of_a, of_b), tally.trait)
        picked = picked or (doubt_of_the_unpaired(tally, a, b) if is_partial else None)
        if found[name].verdict and not picked:
            picked = doubt_of_the_unselected(store, selection, rubric, tally, agents, of_b.messages)
        # A gain may be the judge's. Even a loss may be chance's, or that of a version which has since been replaced.
        found[name] = doubted(doubted_unless_worse(found[name], unsound), reruns or picked)
    result = gate_result(found.values())
    return AgentComparison(
        passed=result == "pass",
        result=result,
        rubric=rubric.name,
        a=a,
        b=b,
        pair_by=key.name,
        cluster_by=cluster_by,
        pairs=pairing.pairs,
        repeated=pairing.repeated,
        unpaired=dict(pairing.unpaired),
        unpaired_examples=pairing.unpaired_examples,
        traits=found,
        changes=list(_explained(store, tallies)),
        caveats=[*_caveats(pairing, found), *caveats(census, rubric, judges.reference(view))],
    )


def _how_to_fill(tally: TraitTally) -> str:
    remedy = how_to_fill(unscored=tally.unscored_of_b, gaps=tally.absent_of_b)
    return f"{remedy}, or filter both sides" if tally.applies_to_b else remedy


def _caveats(pairing: Pairing, traits: Mapping[str, TraitDifference]) -> Iterator[str]:
    if pairing.other_prompts:
        yield f"The two sides have different prompts in {pairing.other_prompts:,} of the pairs. See --pair-by."
    if unscored := [f"{name} {each.unscored:,}" for name, each in traits.items() if each.unscored]:
        yield f"Pairs that lack a score are left out: {', '.join(unscored)}."
    figures = {name: next(iter(each.shares.values())) if each.shares else each for name, each in traits.items()}
    if few := [name for name, each in figures.items() if each.pairs and each.detectable is None and not each.moved]:
        yield f"There are too few independent pairs to find a difference in {', '.join(few)}. See --cluster-by."


def _explained(store: Store, tallies: Mapping[str, TraitTally]) -> Iterator[ChangedPair]:
    """Yield the pairs that differ most, with their texts and the judge's reasons."""
    changes = [
        (name, way, each) for way in DIRECTIONS for name, tally in tallies.items() for each in tally.largest[way]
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
