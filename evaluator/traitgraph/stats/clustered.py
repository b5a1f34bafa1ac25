"""Do two agents differ? A paired t test on clusters of pairs, corrected for the number of tests."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from math import ceil, log2, sqrt
from typing import TypeVar

from traitgraph.stats.paired import ALPHA

Name = TypeVar("Name")

POWER = 0.8
_NEGLIGIBLE = 1e-9
_CORRELATION = 0.03
"""Assumed within a cluster, for the degrees of freedom alone: a few large clusters cannot tell their own."""


class ClusteredPairs:
    """Pairs of scores, of which those in one cluster may move together. `step` is the least that a score moves by."""

    def __init__(self, step: float) -> None:
        self.pairs = 0
        self._step = step
        self._total_a = self._total_b = 0.0
        self._sums: dict[Hashable, float] = defaultdict(float)
        self._sizes: Counter[Hashable] = Counter()

    def add(self, a: float, b: float, cluster: Hashable) -> None:
        """Take one more pair into account."""
        self.pairs += 1
        self._total_a += a
        self._total_b += b
        self._sums[cluster] += b - a
        self._sizes[cluster] += 1

    @property
    def clusters(self) -> int:
        return len(self._sizes)

    @property
    def means(self) -> tuple[float, float]:
        """Of a and of b."""
        return round(self._total_a / self.pairs, 12), round(self._total_b / self.pairs, 12)

    @property
    def difference(self) -> float:
        """The mean of b less a."""
        return round((self._total_b - self._total_a) / self.pairs, 12)

    def standard_error(self) -> float | None:
        """Return the standard error of the difference, by a jackknife over clusters. It needs two clusters."""
        if self.clusters < 2:
            return None
        mean, pairs = self.difference, self.pairs
        shifts = ((self._sums[each] - size * mean) / (pairs - size) for each, size in self._sizes.items())
        return sqrt(sum(each * each for each in shifts) * (self.clusters - 1) / self.clusters)

    def least_p_value(self) -> float:
        """Return the p value that the clusters which differ would give if they all went the same way."""
        return min(1.0, 2.0 ** (1 - sum(abs(each) > _NEGLIGIBLE for each in self._sums.values())))

    def p_value(self) -> float:
        """Return the p value of no difference. It is never below `least_p_value`."""
        from scipy.special import stdtr

        error = self.standard_error()
        if error is None or error < _NEGLIGIBLE:
            return self.least_p_value()
        return max(self.least_p_value(), 2 * float(stdtr(self._freedom(), -abs(self.difference) / error)))

    def margin(self) -> float | None:
        """Return half of a 95% interval: at least one step on the share of clusters that so few could miss."""
        if (error := self.standard_error()) is None:
            return None
        return max(self._step * float(1 - ALPHA ** (1 / self.clusters)), self._t(1 - ALPHA / 2) * error)

    def detectable(self, tests: int) -> float | None:
        """Return the smallest difference that would be found four times in five, or `None` if none could be."""
        from scipy.special import gammaincinv

        error, must_differ = self.standard_error(), ceil(1 + log2(tests / ALPHA))
        if error is None or self.clusters < must_differ:
            return None
        # So many clusters must differ on average for `must_differ` of them to do so four times in five.
        fewest = min(self.clusters, float(gammaincinv(must_differ, POWER)))
        return max(self._step * fewest / self.pairs, (self._t(1 - ALPHA / tests / 2) + self._t(POWER)) * error)

    def _freedom(self) -> float:
        """Return the degrees of freedom, by Satterthwaite's rule. Clusters of unequal sizes count as fewer."""
        variances = [size * (1 + (size - 1) * _CORRELATION) for size in self._sizes.values()]
        return max(1.0, sum(variances) ** 2 / sum(each * each for each in variances) - 1)

    def _t(self, quantile: float) -> float:
        from scipy.special import stdtrit

        return float(stdtrit(self._freedom(), quantile))


def differing(tests: Mapping[Name, ClusteredPairs]) -> set[Name]:
    """Return the tests that pass, with at most an `ALPHA` chance that any of them does so by luck.

    This is Holm's method with Tarone's refinement: a test on which too few clusters differ for it ever to pass does
    not count against the others.
    """
    left = {name: (each.p_value(), each.least_p_value()) for name, each in tests.items() if each.pairs}
    passed: set[Name] = set()
    while left:
        counted = next(k for k in range(1, len(left) + 1) if sum(least <= ALPHA / k for _, least in left.values()) <= k)
        passing = {name for name, (p_value, _) in left.items() if p_value <= ALPHA / counted}
        if not passing:
            break
        passed |= passing
        left = {name: each for name, each in left.items() if name not in passing}
    return passed
