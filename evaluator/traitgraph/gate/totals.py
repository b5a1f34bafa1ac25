"""The means and counts that a gate's thresholds are tested on."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from traitgraph.gate.thresholds import Thresholds
from traitgraph.rubric.derived import Derivation
from traitgraph.rubric.model import Rubric
from traitgraph.stats.basics import Moments
from traitgraph.store.catalog import Catalog
from traitgraph.store.reading.census import Census
from traitgraph.store.reading.measures import of_dimension, of_trait, on_scale
from traitgraph.store.reading.scores import TraitMean, count_flags_and_verdicts, count_shares, means_of, stream_scores
from traitgraph_graph.store import CypherFilter, Store


class Totals:
    """What the thresholds ask about, by today's rubric, so that a new weight or threshold counts before any re-score.

    Neo4j does the counting. Only while the stored dimensions, flags and verdicts follow an older formula are the
    scores read, and those derived here.
    """

    def __init__(
        self,
        store: Store,
        within: CypherFilter,
        rubric: Rubric,
        catalog: Catalog,
        census: Census,
        thresholds: Thresholds,
    ) -> None:
        self.means: dict[str, TraitMean] = {}
        self.flaggable = self.flagged = 0
        """The messages that have all the scores that flags need, and those of them that have a flag."""
        self.flags: Counter[str] = Counter()
        self.verdicts: Counter[str] = Counter()
        shared = {name.partition(".")[0] for name in (*thresholds.min_share, *thresholds.max_share)}
        self.choices = count_shares(store, within, (rubric.traits[name] for name in shared)) if shared else {}

        names = {*thresholds.min_mean, *thresholds.max_mean}
        dimensions = names - rubric.traits.keys()
        wants_flags = thresholds.max_flagged is not None or bool(thresholds.max_verdict)
        if (dimensions or wants_flags) and not catalog.follows(rubric):
            self._derive_anew(store, within, Derivation.of_whole(rubric), sorted(dimensions))
            names, wants_flags = names - dimensions, False
        if wants_flags:
            for flags, verdict, messages in count_flags_and_verdicts(store, within, rubric):
                self._count(flags, verdict, messages)
        wanted = [of_trait(trait) for name, trait in rubric.traits.items() if name in names]
        wanted += [of_dimension(each) for each in rubric.dimensions if each.name in names & dimensions]
        if wanted:
            self.means |= means_of(store, within, wanted, on_scale(rubric.traits.values(), census))

    def _derive_anew(self, store: Store, within: CypherFilter, today: Derivation, dimensions: Sequence[str]) -> None:
        moments: dict[str, Moments] = defaultdict(Moments)
        for derived in map(today.values, stream_scores(store, within, today.rubric.traits)):
            self._count(derived.flags, derived.verdict, 1)
            for name in dimensions:
                if (value := derived.dimensions[name]) is not None:
                    moments[name].add(value)
        self.means |= {name: TraitMean(each.n, each.mean) for name, each in moments.items()}

    def _count(self, flags: Sequence[str] | None, verdict: str | None, messages: int) -> None:
        if flags is not None:
            self.flaggable += messages
            self.flagged += messages if flags else 0
            self.flags.update(dict.fromkeys(flags, messages))
        if verdict is not None:
            self.verdicts[verdict] += messages
