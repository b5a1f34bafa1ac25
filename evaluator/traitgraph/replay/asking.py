"""Asks the agents for the turns that are missing, in parallel, and stores each as it arrives.

An agent whose first ten calls fail is not asked further. Secrets in a turn are replaced, `redact` reaches it, and it
goes when a message of its conversation is deleted or replaced.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial

from traitgraph.dispatch.pool import Pool
from traitgraph.readers.values.storable import well_formed
from traitgraph.redactor import Redactor
from traitgraph.replay.points import Cut, cut_at
from traitgraph.replay.targets import AskedAgent
from traitgraph.scoring.context import RunContext
from traitgraph.store.evaluations import evaluations_by_id
from traitgraph.store.replays import AgentTurn, Side, StoredReplay, record_answers
from traitgraph.store.selecting import in_pages
from traitgraph.store.writing.redacting import hidden_texts
from traitgraph_graph.store import Store

_FAILURES_TO_GIVE_UP = 10
_LONGEST_CAUSE = 300


def with_cuts(store: Store, turns: Iterable[StoredReplay]) -> Iterator[tuple[StoredReplay, Cut]]:
    """Yield each turn with the conversation up to its point, unless that has been deleted."""
    for page in in_pages(turns):
        found = evaluations_by_id(store, {each.message for each in page})
        for turn in (each for each in page if each.message in found):
            yield turn, cut_at(found[turn.message].with_context(), turn.position)


class AgentCalls:
    """One run's calls to the agents."""

    def __init__(self, store: Store, agents: Mapping[Side, AskedAgent], context: RunContext) -> None:
        self.made = 0
        self.is_interrupted = False
        self._store, self._agents, self._context = store, agents, context
        self._redactor = Redactor(hidden_texts(store), all_secrets=True)
        self._failures: Counter[Side] = Counter()
        self._have_answered: set[Side] = set()
        self._arrived: dict[str, AgentTurn] = {}

    def make(self, turns: Sequence[StoredReplay]) -> None:
        """Get the answers that these turns lack. Ctrl-C waits for the calls in flight, and a second one does not."""
        self._have_answered = {each.side for each in turns if each.is_answered}
        missing = [each for each in turns if not each.is_answered]
        with closing(Pool[tuple[StoredReplay, AgentTurn]](self._context.settings.concurrency)) as pool:
            try:
                for turn, cut in with_cuts(self._store, missing):
                    pool.submit(partial(self._ask, turn, cut))
                    while pool.full:
                        self._take(pool, len(missing))
                while pool.open:
                    self._take(pool, len(missing))
            except KeyboardInterrupt:
                self.is_interrupted = True
                while pool.open or self._arrived:
                    self._take(pool, len(missing))
        self._context.on_progress("Asking the agent", len(missing), len(missing))

    def _ask(self, turn: StoredReplay, cut: Cut) -> Iterator[tuple[StoredReplay, AgentTurn]]:
        is_broken = turn.side not in self._have_answered and self._failures[turn.side] >= _FAILURES_TO_GIVE_UP
        if not (self.is_interrupted or is_broken):
            answer = self._agents[turn.side].ask(cut, self._context.settings.timeout)
            if answer.cause:
                self._failures[turn.side] += 1
            else:
                self._have_answered.add(turn.side)
            yield turn, answer

    def _take(self, pool: Pool[tuple[StoredReplay, AgentTurn]], total: int) -> None:
        clean = self._redactor.text
        for turn, (content, calls, cause) in pool.take(wait=True):
            cause = cause and clean(well_formed(cause))[:_LONGEST_CAUSE]
            self._arrived[turn.id] = AgentTurn(content and clean(content), list(map(clean, calls)), cause)
            self.made += 1
        record_answers(self._store, self._arrived)
        self._arrived = {}
        self._context.on_progress("Asking the agent", self.made, total)
