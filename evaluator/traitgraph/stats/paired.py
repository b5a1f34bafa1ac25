"""The one paired test: a t test on clusters of pairs, which is the plain one where each pair stands alone."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from math import ceil, log2, sqrt
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from traitgraph.stats.basics import ALPHA, least_margin, least_p_value, p_value_of_t, student_t, weight_of_cluster
from traitgraph.stats.grouped import Numbers

Name = TypeVar("Name")

POWER = 0.8
_NEGLIGIBLE = 1e-9


class ClusteredPairs:
    """Pairs of scores, of which those in one cluster may move together."""

    def __init__(self) -> None:
        self.pairs = 0
        self._total_a = self._total_b = self._squares = 0.0
        self._by_cluster = np.zeros((2, 0))
        # Counted by difference, of which a scale has few, so that no list of scores is held.
        self._alone: Counter[float] = Counter()
        self._named: dict[Hashable, tuple[int, float]] = {}

    def add(
        self, a: Sequence[float] | Numbers, b: Sequence[float] | Numbers, clusters: Sequence[int] | NDArray[np.int_]
    ) -> None:
        """Take more pairs into account: their two scores, and the number of each one's cluster, from 0."""
        a, b, clusters = np.asarray(a, dtype=float), np.asarray(b, dtype=float), np.asarray(clusters, dtype=int)
        self.pairs += len(clusters)
        self._total_a += float(a.sum())
        self._total_b += float(b.sum())
        self._squares += float(((b - a) ** 2).sum())
        known = self._by_cluster.shape[1]
        added = np.array([np.bincount(clusters, each, known) for each in (np.ones(len(clusters)), b - a)], dtype=float)
        added[:, :known] += self._by_cluster
        self._by_cluster = added
        vars(self).pop("_kinds", None)

    def add_one(self, difference: float, cluster: Hashable = None) -> None:
        """Take the difference of one more pair, which is a cluster by itself unless it names one."""
        self.pairs += 1
        self._total_b += difference
        self._squares += difference**2
        if cluster is None:
            self._alone[difference] += 1
        else:
            size, total = self._named.get(cluster, (0, 0.0))
            self._named[cluster] = size + 1, total + difference
        vars(self).pop("_kinds", None)

    @cached_property
    def _kinds(self) -> Numbers:
        """Three rows about the clusters: their size, their sum of differences, and how many are like that."""
        known = self._by_cluster[:, self._by_cluster[0] > 0]
        others = [*((1, *each) for each in self._alone.items()), *((*each, 1) for each in self._named.values())]
        return np.hstack([np.vstack([known, np.ones(known.shape[1])]), np.array(others, float).reshape(-1, 3).T])

    @property
    def clusters(self) -> int:
        return int(self._kinds[2].sum())

    @property
    def clusters_that_differ(self) -> int:
        _, sums, counts = self._kinds
        return int(counts[np.abs(sums) > _NEGLIGIBLE].sum())

    @property
    def means(self) -> tuple[float, float]:
        """Of a and of b."""
        return round(self._total_a / self.pairs, 12), round(self._total_b / self.pairs, 12)

    @property
    def difference(self) -> float:
        """The mean of b less a."""
        return round((self._total_b - self._total_a) / max(1, self.pairs), 12)

    def standard_error(self) -> float | None:
        """Return the standard error of the difference, by a jackknife over clusters. It needs two clusters."""
        if self.clusters < 2:
            return None
        sizes, sums, counts = self._kinds
        shifts = (sums - sizes * self.difference) / (self.pairs - sizes)
        return sqrt((counts * shifts**2).sum() * (self.clusters - 1) / self.clusters)

    def least_p_value(self) -> float:
        """Return the p value that the clusters which differ would give if they all went the same way."""
        return least_p_value(self.clusters_that_differ)

    def p_value(self) -> float:
        """Return the p value of no difference.

        It is never below `least_p_value`, or a few equal differences on a whole-number scale would pass for certainty.
        """
        error = self.standard_error()
        if error is None or error < _NEGLIGIBLE:
            return self.least_p_value()
        return max(self.least_p_value(), p_value_of_t(self.difference / error, self._freedom()))

    def margin(self, step: float) -> float | None:
        """Return half of a 95% interval: at least a `step` on the share of clusters that so few could miss."""
        if (error := self.standard_error()) is None:
            return None
        return max(least_margin(step, self.clusters), student_t(self._freedom()) * error)

    def detectable(self, tests: int, step: float, room: float) -> float | None:
        """Return the smallest loss that would be found four times in five, or `None` if none could be.

        It is taken to come as a `step` lost on some of the pairs, whose scores have `room` to fall on average. That
        adds to the scatter, which counts for much where the two sides seldom differ now.
        """
        from scipy.special import gammaincinv

        error, must_differ = self.standard_error(), clusters_needed(tests)
        if error is None or self.clusters < must_differ:
            return None
        # So many clusters must differ on average for `must_differ` of them to do so four times in five.
        fewest = min(self.clusters, float(gammaincinv(must_differ, POWER)))
        errors = student_t(self._freedom(), 1 - ALPHA / tests / 2) + student_t(self._freedom(), POWER)
        variance = max(0.0, self._squares / self.pairs - self.difference**2)
        # What one pair's variance adds to that of the mean. It is more where a cluster's pairs move together.
        share = max(1 / self.pairs, error**2 / variance if variance > _NEGLIGIBLE else 0.0)
        growth = max(0.0, step - variance / max(room, _NEGLIGIBLE))
        # The root of loss ** 2 = errors ** 2 * (error ** 2 + share * (growth * loss - loss ** 2)).
        a, b, c = 1 + errors**2 * share, errors**2 * share * growth, (errors * error) ** 2
        return max(step * fewest / self.pairs, errors * error, (b + sqrt(b * b + 4 * a * c)) / (2 * a))

    def _freedom(self) -> float:
        """Return the degrees of freedom, by Satterthwaite's rule. Clusters of unequal sizes count as fewer."""
        sizes, _, counts = self._kinds
        variances = weight_of_cluster(sizes)
        return max(1.0, float((counts * variances).sum() ** 2 / (counts * variances**2).sum()) - 1)


def differing(tests: Mapping[Name, ClusteredPairs]) -> set[Name]:
    """Return the tests that pass, with at most an `ALPHA` chance that any of them does so by luck.

    This is Holm's method with Tarone's refinement: a test on which too few clusters differ for it ever to pass does
    not count against the others.
    """
    return _passing(_p_values(tests))


def out_of_reach(tests: Mapping[Name, ClusteredPairs]) -> set[Name]:
    """Return the tests that would not pass beside the others even if all their clusters differed the same way."""
    few = {name: each for name, each in tests.items() if each.clusters < clusters_needed(len(tests))}
    found, at_best = _p_values(tests), {name: least_p_value(each.clusters) for name, each in few.items()}
    return {name for name, least in at_best.items() if name not in _passing(found | {name: (least, least)})}


def clusters_needed(tests: int) -> int:
    """Return how many clusters that differ the same way pass among so many tests, whatever the others find."""
    return ceil(1 + log2(tests / ALPHA))


def _p_values(tests: Mapping[Name, ClusteredPairs]) -> dict[Name, tuple[float, float]]:
    """Return each test's p value, and the least that it could be."""
    return {name: (each.p_value(), each.least_p_value()) for name, each in tests.items() if each.pairs}


def _passing(left: Mapping[Name, tuple[float, float]]) -> set[Name]:
    passed: set[Name] = set()
    while left:
        counted = _that_count([least for _, least in left.values()])
        passing = {name for name, (p_value, _) in left.items() if p_value <= ALPHA / counted}
        if not passing:
            break
        passed |= passing
        left = {name: each for name, each in left.items() if name not in passing}
    return passed


def tests_beside(tests: Mapping[Name, ClusteredPairs], name: Name) -> int:
    """Return the number of tests that `differing` would correct for, if this one had a clear difference."""
    return _that_count([0.0, *(each.least_p_value() for other, each in tests.items() if other != name)])


def _that_count(least_p_values: Sequence[float]) -> int:
    sizes = range(1, len(least_p_values) + 1)
    return next(k for k in sizes if sum(least <= ALPHA / k for least in least_p_values) <= k)
