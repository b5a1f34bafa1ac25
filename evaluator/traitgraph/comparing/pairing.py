"""Matches one agent's replies with another's, and counts what is left over."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from traitgraph.errors import InputError
from traitgraph.rubric.model import META_PART
from traitgraph.store.reading.pairs import PairableReply, can_be_paired
from traitgraph_graph.store import CypherFilter, Store

_EXAMPLES = 5


class ReplyPair(NamedTuple):
    """All that each of two agents answered to one id or prompt."""

    key: str
    a: Sequence[PairableReply]
    b: Sequence[PairableReply]
    """Empty where only A has answered. Such a pair counts only in the worst case."""
    cluster: int
    """Clusters are numbered from 0. A pair that names none is a cluster by itself."""
    absent: int = 0
    """How many replies B should have given to it, and has not."""


def check_field(flag: str, given: str, known: Sequence[str]) -> None:
    """Raise an error unless a flag names one of the known fields, or a meta column."""
    if given not in known and not (given.startswith(META_PART) and given != META_PART):
        raise InputError(f'{flag} takes {", ".join(known)} or meta.KEY; not "{given}".')


def choose_pairing(store: Store, within: CypherFilter, agents: Sequence[str], given: str | None) -> str:
    """Return what to pair by: that which is given, else the id if the agents share any, else the prompt."""
    candidates = [given] if given else ["id", "prompt"]
    for field in candidates:
        if can_be_paired(store, within, agents, field):
            return field
    raise InputError(
        f"{agents[0]} and {agents[1]} share no {' and no '.join(candidates)}, so no replies can be paired. "
        "Name a column that they share with --pair-by meta.KEY, or see `traitgraph query compare`."
    )


class Pairing:
    """Makes pairs of replies that come in the order of their keys."""

    def __init__(self, a: str, b: str, gaps_of_b: Mapping[str, int]) -> None:
        self._agents, self._gaps = (a, b), gaps_of_b
        self._clusters = 0
        self._numbers: dict[str, int] = {}
        self.pairs = self.repeated = self.other_prompts = self.clustered = 0
        self.unpaired = Counter({a: 0, b: 0})
        self.unpaired_examples: dict[str, list[str]] = {a: [], b: []}

    def of(self, replies: Iterable[PairableReply]) -> Iterator[ReplyPair]:
        """Yield the pairs, and count the replies that are in none."""
        for key, group in groupby(replies, key=lambda reply: reply.key):
            both = list(group)
            a, b = ([each for each in both if each.agent == agent] for agent in self._agents)
            if key is None or not (a and b):
                self._leave(both)
            if key is None or not a:
                continue
            cluster = next((each.cluster for each in (*a, *b) if each.cluster is not None), None)
            if b:
                prompts = [{each.prompt for each in side if each.prompt} for side in (a, b)]
                self.pairs += 1
                self.repeated += len(both) > 2
                self.other_prompts += all(prompts) and prompts[0].isdisjoint(prompts[1])
                self.clustered += cluster is not None
            number = self._clusters if cluster is None else self._numbers.setdefault(cluster, self._clusters)
            self._clusters += number == self._clusters
            yield ReplyPair(key, a, b, number, absent=self._gaps.get(key, 0 if b else 1))

    def _leave(self, replies: Iterable[PairableReply]) -> None:
        for reply in replies:
            self.unpaired[reply.agent] += 1
            if len(self.unpaired_examples[reply.agent]) < _EXAMPLES:
                self.unpaired_examples[reply.agent].append(reply.id)
