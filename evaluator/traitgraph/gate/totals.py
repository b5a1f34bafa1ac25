"""The means and counts that a gate's thresholds are tested on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from traitgraph.gate.thresholds import Thresholds
from traitgraph.rubric.derived import Derivation
from traitgraph.rubric.model import Rubric
from traitgraph.store.catalog import Catalog
from traitgraph.store.reading.census import Census
from traitgraph.store.reading.measures import Weights, of_dimension, of_trait, on_scale, weight_of, weights
from traitgraph.store.reading.scores import TraitMean, count_flags_and_verdicts, count_shares, means_of, stream_scores
from traitgraph_graph.store import CypherFilter, Store

_FLAGS, _VERDICTS = "(flags)", "(verdicts)"
"""Their names among the weights, which no trait or dimension can have."""


@dataclass
class _WeightedMean:
    """A running mean, in which each message counts for all that it stands for."""

    n: int = 0
    total: float = 0.0
    weight: float = 0.0

    def add(self, value: float, messages: int, weight: float) -> None:
        self.n += messages
        self.total += value * messages * weight
        self.weight += messages * weight

    @property
    def mean(self) -> float:
        return self.total / self.weight if self.n else 0.0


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
        self.flagged = _WeightedMean()
        """The share that has a flag, of the messages that have all the scores that flags need."""
        self.flags: Counter[str] = Counter()
        self.verdicts = {name: _WeightedMean() for name in thresholds.max_verdict}
        """Each one's share of the messages that have a verdict."""
        rules = rubric.verdicts.rules if rubric.verdicts else ()
        by_part = weights(rubric, census)
        self._weights: Weights = {
            **by_part,
            _FLAGS: census.weights(rubric.numeric_traits),
            _VERDICTS: census.weights(name for rule in rules for name in rule.mean_of),
        }
        shared = {name.partition(".")[0] for name in (*thresholds.min_share, *thresholds.max_share)}
        self.choices = count_shares(store, within, (rubric.traits[name] for name in shared), by_part) if shared else {}

        names = {*thresholds.min_mean, *thresholds.max_mean}
        dimensions = names - rubric.traits.keys()
        wants_flags = thresholds.max_flagged is not None or bool(thresholds.max_verdict)
        if (dimensions or wants_flags) and not catalog.follows(rubric):
            self._derive_anew(store, within, Derivation.of_whole(rubric), sorted(dimensions))
            names, wants_flags = names - dimensions, False
        if wants_flags:
            for counted in count_flags_and_verdicts(store, within, rubric):
                self._count(*counted)
        wanted = [of_trait(trait) for name, trait in rubric.traits.items() if name in names]
        wanted += [of_dimension(each) for each in rubric.dimensions if each.name in names & dimensions]
        if wanted:
            self.means |= means_of(store, within, wanted, by_part, on_scale(rubric.traits.values(), census))

    def _derive_anew(self, store: Store, within: CypherFilter, today: Derivation, dimensions: Sequence[str]) -> None:
        means: dict[str, _WeightedMean] = defaultdict(_WeightedMean)
        for scores, part in stream_scores(store, within, today.rubric.traits):
            derived = today.values(scores)
            self._count(derived.flags, derived.verdict, 1, part)
            for name in dimensions:
                if (value := derived.dimensions[name]) is not None:
                    means[name].add(value, 1, weight_of(part, name, self._weights))
        self.means |= {name: TraitMean(each.n, each.mean) for name, each in means.items()}

    def _count(self, flags: Sequence[str] | None, verdict: str | None, messages: int, part: str | None) -> None:
        if flags is not None:
            self.flagged.add(bool(flags), messages, weight_of(part, _FLAGS, self._weights))
            self.flags.update(dict.fromkeys(flags, messages))
        if verdict is not None:
            for name, share in self.verdicts.items():
                share.add(name == verdict, messages, weight_of(part, _VERDICTS, self._weights))
