"""One agent against another, on replies to the same prompts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from traitgraph.comparing.differences import DIRECTIONS, Direction, TraitDifference
from traitgraph.comparing.doubts import GateVerdict, doubt_of_the_screen, doubt_of_unlike_judges, how_to_fill, worst_of
from traitgraph.comparing.pair_tally import PageOfPairs, TraitTally
from traitgraph.comparing.pairing import Pairing, check_field, choose_pairing
from traitgraph.comparing.reruns import WhichTrials, check_trials, doubt_of_reruns, without_earlier
from traitgraph.errors import InputError
from traitgraph.queries.answering import require_agent
from traitgraph.rubric.model import META_PART, Trait
from traitgraph.selection import Selection
from traitgraph.stats.paired import differing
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

_FEWEST_CASES = 6
"""With fewer, not even a loss on every one of them passes the test."""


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
    tests = {
        (name, choice): test for name, each in tallies.items() for choice, test in each.tests.items() if test.pairs
    }
    moved = differing(tests)
    found = {
        name: each.result({choice for trait, choice in moved if trait == name}, tests) for name, each in tallies.items()
    }
    moved_at_worst = differing(
        tests | {(name, None): each.at_worst for name, each in tallies.items() if each.at_worst.pairs}
    )
    for trait in chosen:
        unlike = doubt_of_unlike_judges(of_a, of_b, trait)
        unsound = unlike or (None if judges.names_the_screen else doubt_of_the_screen(census, [trait]))
        doubt = unsound or _doubt_of_gaps(tallies[trait.name], b, fails_at_worst=(trait.name, None) in moved_at_worst)
        each = found[trait.name]
        # A gain that may be the judge's, or that the replies which B lacks could undo, is not reported as one.
        doubt = None if each.verdict == "worse" else doubt or _doubt_of_too_few(each, trait, b)
        # Nor is a loss that may be that of a version which has since been replaced.
        if doubt := reruns or doubt:
            found[trait.name] = replace(each, doubt=doubt, verdict=None, moved=False)
    result = worst_of(
        "fail" if each.verdict == "worse" else "cannot_tell" if each.doubt else "pass"
        for each in found.values()
        if each.pairs or each.doubt
    )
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


def _doubt_of_too_few(found: TraitDifference, trait: Trait, b: str) -> str | None:
    """Return why B cannot be said to be no worse, if it is lower on so few cases that no test could fail it."""
    is_lower = (found.difference or 0.0) * (1 if trait.polarity == "positive" else -1) < 0
    if is_lower and found.clusters < _FEWEST_CASES:
        return (
            f"{b} does less well, and it takes {_FEWEST_CASES} cases to tell that from chance, where "
            f"{found.clusters} can be paired. To settle it, run both agents on more"
        )
    return None


def _doubt_of_gaps(tally: TraitTally, b: str, *, fails_at_worst: bool) -> str | None:
    """Return why B cannot be said to be no worse, if that hangs on the scores that it lacks."""
    lacking = tally.unscored_of_b + tally.absent_of_b
    remedy = how_to_fill(unscored=tally.unscored_of_b, gaps=tally.absent_of_b)
    if tally.longer_of_b and ((fails_at_worst and tally.is_lower_at_worst) or not tally.applies_to_b):
        return (
            f"{tally.longer_of_b:,} conversations of {b} go on after the paired reply, so their scores are in no pair. "
            "To settle it, pair whole conversations with --pair-by case, opening or meta.KEY"
        )
    if tally.applies_to_a and not tally.applies_to_b:
        return f"no reply of {b} has a score for it. " + (
            remedy if lacking else "To leave it out, name the others with --traits"
        )
    if lacking and fails_at_worst and tally.is_lower_at_worst:
        return f"{b} lacks {lacking:,} scores, and with the worst it would fail. {remedy}, or filter both sides"
    return None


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
