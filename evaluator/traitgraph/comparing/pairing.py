"""Matches one agent's replies with another's, and counts what is left over.

An agent's replies with one key are averaged. If over ten of its conversations go different ways from one opening, such
as "Hi", all of the user's words must match. Beside cases, replies with none are matched among themselves. Pairs are
clustered by A's case or conversation or, for lone rows, by the prompt, unless most pairs share it.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from traitgraph.errors import InputError
from traitgraph.rubric.model import META_PART
from traitgraph.store.reading.pairs import PairableReply, PairKey, can_be_paired, read_users_words
from traitgraph.store.selecting import in_pages
from traitgraph_graph.store import CypherFilter, Store

_EXAMPLES = 5
_PAIRS_AT_ONCE = 5000
_MOST_TRIALS = 10
"""An opening from which more of one agent's conversations go their own ways is a greeting, and no task."""


class ReplyPair(NamedTuple):
    """All that each of two agents answered to one case, id or prompt."""

    key: str
    a: Sequence[PairableReply]
    b: Sequence[PairableReply]
    """Empty where only A has answered. Such a pair counts only in the worst case."""
    absent: int = 0
    """How many replies B should have given to it, and has not."""
    cluster: int = 0
    """Clusters are numbered from 0."""


def check_field(flag: str, given: str, known: Sequence[str]) -> None:
    """Raise an error unless a flag names one of the known fields, or a meta column."""
    if given not in known and not (given.startswith(META_PART) and given != META_PART):
        raise InputError(f'{flag} takes {", ".join(known)} or meta.KEY; not "{given}".')


def choose_pairing(store: Store, within: CypherFilter, agents: Sequence[str], given: str | None) -> PairKey:
    """Return what to pair by: that which is given, else the case, else the files' own ids, else how the user opened."""
    cases = PairKey(None, by_case=True)
    by_case = given in (None, "case") and can_be_paired(store, within, agents, cases)
    for by in ("id", "conversation", "opening") if given is None else () if given == "case" else (given,):
        key = _by_opening(store, within, agents) if by == "opening" else PairKey(by)
        if can_be_paired(store, within, agents, key := replace(key, by_case=by_case)):
            return key
    if by_case:
        return cases
    raise InputError(
        f"{agents[0]} and {agents[1]} share no {given or 'case, no id and no opening prompt'}, so no replies can be "
        "paired. Name a column that they share with --pair-by meta.KEY, or see `traitgraph query compare`."
    )


def _by_opening(store: Store, within: CypherFilter, agents: Sequence[str]) -> PairKey:
    """Return the pairing of whole conversations by the user's first words or, after a greeting, by all of them."""
    conversations = [each for each in read_users_words(store, within, agents) if each.prompts]
    ways: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
    for each in conversations:
        ways[each.agent, each.prompts[0]].add(hash(each.prompts))
    greetings = {opening for (_, opening), found in ways.items() if len(found) > _MOST_TRIALS}
    return PairKey(
        "opening" if conversations else "prompt",
        openings={
            each.key: " / ".join(each.prompts) if each.prompts[0] in greetings else each.prompts[0]
            for each in conversations
        },
        keys_by_name={(each.agent, each.name): each.key for each in conversations},
    )


class Pairing:
    """Makes pairs of replies that come in the order of their keys.

    With `prompt_is_case`, pairs that name no cluster are trials of one case if they share their prompt.
    """

    def __init__(self, a: str, b: str, gaps_of_b: Mapping[str, int], *, prompt_is_case: bool) -> None:
        self._agents, self._gaps, self._prompt_is_case = (a, b), gaps_of_b, prompt_is_case
        self._numbers: dict[Hashable, int] = {}
        self._instructions: set[str | None] = {None}
        self._clusters = 0
        self.pairs = self.repeated = self.other_prompts = self.clustered = 0
        self.unanswered = 0
        """The keys that only A has replies to."""
        self.unpaired = Counter({a: 0, b: 0})
        self.unpaired_examples: dict[str, list[str]] = {a: [], b: []}

    def pages(self, replies: Iterable[PairableReply]) -> Iterator[list[ReplyPair]]:
        """Yield the pairs a page at a time, and count the replies that are in none."""
        for number, page in enumerate(in_pages(self._pairs(replies), _PAIRS_AT_ONCE)):
            if number == 0:
                # A prompt that most pairs share is an instruction, such as "Write a poem", and names no case.
                prompts = Counter(pair.a[0].prompt for pair in page)
                self._instructions.update(prompt for prompt, pairs in prompts.items() if 2 * pairs > len(page))
            yield [ReplyPair(*pair[:-1], self._cluster_of(pair)) for pair in page]

    def _pairs(self, replies: Iterable[PairableReply]) -> Iterator[ReplyPair]:
        for key, group in groupby(replies, key=lambda reply: reply.key):
            both = list(group)
            a, b = ([each for each in both if each.agent == agent] for agent in self._agents)
            if key is None or not (a and b):
                self._leave(both)
            if key is None or not a:
                continue
            self.unanswered += not b
            if b:
                prompts = [{each.prompt for each in side if each.prompt} for side in (a, b)]
                # The user of a conversation may be a model, whose words differ each time.
                differ = all(prompts) and prompts[0].isdisjoint(prompts[1]) and not any(each.followed for each in both)
                self.pairs += 1
                self.repeated += len(both) > 2
                self.other_prompts += differ
            yield ReplyPair(key, a, b, absent=self._gaps.get(key, 0 if b else 1))

    def _cluster_of(self, pair: ReplyPair) -> int:
        cluster: Hashable = next((each.cluster for each in (*pair.a, *pair.b) if each.cluster is not None), None)
        self.clustered += cluster is not None and bool(pair.b)
        if cluster is None and self._prompt_is_case and pair.a[0].prompt not in self._instructions:
            cluster = (pair.a[0].prompt,)
        number = self._clusters if cluster is None else self._numbers.setdefault(cluster, self._clusters)
        self._clusters += number == self._clusters
        return number

    def _leave(self, replies: Iterable[PairableReply]) -> None:
        for reply in replies:
            self.unpaired[reply.agent] += 1
            if len(self.unpaired_examples[reply.agent]) < _EXAMPLES:
                self.unpaired_examples[reply.agent].append(reply.id)
