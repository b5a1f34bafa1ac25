"""What the tests and intervals share: Student's t, running moments, and Holm's correction."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import sqrt
from typing import Any

ALPHA = 0.05
_CORRELATION = 0.03
"""Assumed within a cluster, for the degrees of freedom alone: a few large clusters cannot tell their own."""


@cache
def t95() -> list[float | None]:
    """Return Student's t for a 95% interval, by degrees of freedom, for Cypher. Past the end it is 1.96."""
    from scipy.special import stdtrit

    return [None, *map(float, stdtrit(range(1, 1000), 0.975))]


def p_value_of_t(t: float, freedom: float) -> float:
    """Return the two-sided p value of Student's t."""
    from scipy.special import stdtr

    return 2 * float(stdtr(freedom, -abs(t)))


def student_t(freedom: float, quantile: float = 1 - ALPHA / 2) -> float:
    """Return a quantile of Student's t (default: the one for a 95% interval)."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, quantile))


def weight_of_cluster(size: Any) -> Any:
    """Return the variance of a cluster's sum for Satterthwaite's rule, by which unequal clusters count as fewer."""
    return size * (1 + (size - 1) * _CORRELATION)


def least_p_value(differing: int) -> float:
    """Return the p value of so many coin tosses that all fall the same way."""
    return min(1.0, 2.0 ** (1 - differing))


def least_margin(step: float, n: int) -> float:
    """Return how far a mean would move by one step on the share of messages that a sample of `n` could miss."""
    return step * float(1 - ALPHA ** (1 / n))


@dataclass
class Moments:
    """A running mean and variance (Welford's), so that no list of scores is held."""

    n: int = 0
    mean: float = 0.0
    squares: float = 0.0

    def add(self, value: float) -> None:
        """Take one more value into account."""
        self.n += 1
        step = value - self.mean
        self.mean += step / self.n
        self.squares += step * (value - self.mean)

    @property
    def error(self) -> float:
        """The standard error of the mean. It needs two values."""
        return sqrt(max(0.0, self.squares) / (self.n - 1) / self.n)

    @property
    def root_mean_square(self) -> float:
        return sqrt(max(0.0, self.squares) / self.n + self.mean**2)


def holm(p_values: Mapping[str, float]) -> set[str]:
    """Return the tests that pass, with at most an `ALPHA` chance that any of them does so by luck."""
    passed: set[str] = set()
    for name in sorted(p_values, key=p_values.__getitem__):
        if p_values[name] > ALPHA / (len(p_values) - len(passed)):
            break
        passed.add(name)
    return passed
