"""One agent against another, on replies to the same prompts."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from traitgraph.errors import InputError
from traitgraph.quality.differences import DIRECTIONS, Direction, TraitDifference
from traitgraph.quality.pairing import Pairing, check_field, choose_pairing
from traitgraph.queries.answering import require_agent
from traitgraph.rubric.model import META_PART
from traitgraph.selection import Selection
from traitgraph.store.caveats import caveats
from traitgraph.store.census import Census, take_census
from traitgraph.store.evaluations import evaluations_by_id
from traitgraph.store.judgments import read_judgments
from traitgraph.store.pairs import stream_replies
from traitgraph.store.selecting import in_pages, narrowing
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store

if TYPE_CHECKING:
    from traitgraph.quality.pair_tally import TraitTally

_PAIRS_AT_ONCE = 5000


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
    # Here, so that other commands do not wait for numpy.
    from traitgraph.quality.pair_tally import PageOfPairs, TraitTally
    from traitgraph.stats.clustered import differing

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
    store, tallies = view.store, {trait.name: TraitTally(trait, at, top) for at, trait in enumerate(chosen)}
    for agent in agents:
        require_agent(store, agent)
    within, pairing = narrowing(store, selection), Pairing(a, b)
    with ThreadPoolExecutor(1) as beside:
        censuses = beside.map(lambda agent: take_census(store, tallies, replace(selection, agent=agent)), agents)
        pair_by = choose_pairing(store, within, agents, pair_by)
    census = Census.plus(*censuses)
    clusters = pair_by if cluster_by == "none" else cluster_by
    replies = stream_replies(store, within, agents, chosen, census, pair_by=pair_by, cluster_by=clusters)
    for page in map(PageOfPairs, in_pages(pairing.of(replies), _PAIRS_AT_ONCE)):
        for tally in tallies.values():
            tally.add(page)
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
        caveats=[*_doubts(pairing, found), *caveats(census, rubric, judges.reference(view))],
    )


def _doubts(pairing: Pairing, traits: Mapping[str, TraitDifference]) -> Iterator[str]:
    if pairing.other_prompts:
        yield f"The two sides have different prompts in {pairing.other_prompts:,} of the pairs. See --pair-by."
    if unscored := [f"{name} {each.unscored:,}" for name, each in traits.items() if each.unscored]:
        yield f"Pairs that lack a score are left out: {', '.join(unscored)}."
    figures = {name: next(iter(each.shares.values())) if each.shares else each for name, each in traits.items()}
    if few := [name for name, each in figures.items() if each.pairs and each.detectable is None and not each.moved]:
        yield f"There are too few independent pairs to find a difference in {', '.join(few)}. See --cluster-by."


def _explained(store: Store, tallies: Mapping[str, "TraitTally"]) -> Iterator[ChangedPair]:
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
