"""Means of several columns of numbers for each of some groups, with margins that count cases and not rows.

This is the arithmetic of `shorthand/mean_by_case.cypher` and `library/ranking.cypher`. A test holds them together.

A margin is at least one step of the scale times the share of cases that the sample could miss, so that a few equal
scores do not look like certainty. A pass rate's also reaches the far end of Wilson's interval. None reaches past the
far end of the scale.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from traitgraph.stats.basics import ALPHA, t95, weight_of_cluster

Name = TypeVar("Name", bound=Hashable)
Key = TypeVar("Key", bound=Hashable)
Numbers: TypeAlias = NDArray[np.float64]
"""NaN stands for a number that is absent."""

_Z = 1.96


@dataclass(frozen=True)
class GroupMeans:
    """One column's figures for some groups, each of which has a number in it."""

    n: Numbers
    mean: Numbers
    squares: Numbers
    """The sum of squared distances from the group's mean."""
    margin: Numbers
    """Half of the mean's 95% interval. It takes two cases."""


class _Alone(NamedTuple):
    """Stands in a case's place for all the rows that have none, and have these weights."""

    weights: bytes


class Grouped(Generic[Name]):
    """Running sums of a table's columns, by the group and the case of each row. NaN is no number."""

    def __init__(self, columns: int) -> None:
        self._groups: dict[Name, int] = {}
        self._cases: dict[Hashable, int] = {}
        self._places: dict[tuple[int, int], int] = {}
        self._keys = np.zeros((2, 0), dtype=int)
        self._rows = np.zeros(0)
        self._sums = np.zeros((6, 0, columns))
        """Of the rows that have a number: 1, the number and its square, and the same three with weights."""

    def add(
        self, groups: Sequence[Name], cases: Sequence[Hashable], values: Numbers, weights: Numbers | None = None
    ) -> None:
        """Take in rows of numbers, with the group and the case of each. A row whose case is `None` stands alone.

        `weights` say how many rows each number stands for. Rows that stand alone are summed by their weights.
        """
        weights = np.ones(values.shape) if weights is None else weights
        named = (_Alone(own.tobytes()) if case is None else case for case, own in zip(cases, weights, strict=True))
        keys = [
            (self._groups.setdefault(group, len(self._groups)), self._cases.setdefault(case, len(self._cases)))
            for group, case in zip(groups, named, strict=True)
        ]
        places = np.array([self._places.setdefault(key, len(self._places)) for key in keys], dtype=int)
        if (size := len(self._places)) > len(self._rows):
            room = (0, max(size, 2 * len(self._rows)) - len(self._rows))
            self._rows, self._keys = np.pad(self._rows, room), np.pad(self._keys, ((0, 0), room))
            self._sums = np.pad(self._sums, ((0, 0), room, (0, 0)))
        self._keys[:, places] = np.transpose(keys)
        ones, numbers = 1.0 - np.isnan(values), np.nan_to_num(values)
        weighted = numbers * weights
        np.add.at(self._rows, places, 1)
        for sums, terms in zip(
            self._sums, (ones, numbers, numbers**2, ones * weights, weighted, weighted**2), strict=True
        ):
            np.add.at(sums, places, terms)

    @property
    def sizes(self) -> dict[Name, int]:
        """By group, how many rows it has."""
        return dict(zip(self._groups, map(int, np.bincount(self._keys[0], self._rows)), strict=True))

    def means_of(self, group: Name) -> list[tuple[int, float | None]]:
        """Return one group's count and mean in each column."""
        counts, _, _, masses, sums, _ = self._sums[:, self._keys[0] == self._groups[group]].sum(axis=1).tolist()
        return [(int(n), total / mass if n else None) for n, mass, total in zip(counts, masses, sums, strict=True)]

    def having(self, column: int) -> list[Name]:
        """Return the groups that have a number in this column."""
        names = list(self._groups)
        return [names[at] for at in np.unique(self._keys[0, self._sums[0, :, column] > 0])]

    def means(
        self, column: int, key_of: Callable[[Name], Key | None], *, step: float, ends: tuple[float, float]
    ) -> tuple[list[Key], GroupMeans]:
        """Return one column's figures, with groups that have the same key taken as one. `None` leaves a group out."""
        keys = [key_of(name) for name in self._groups]
        distinct = [key for key in dict.fromkeys(keys) if key is not None]
        numbers = {key: at for at, key in enumerate(distinct)}
        figure = np.array([-1 if key is None else numbers[key] for key in keys], dtype=int)[self._keys[0]]
        present = np.flatnonzero((self._sums[0, :, column] > 0) & (figure >= 0))
        merged, row = np.unique(figure[present] * len(self._cases) + self._keys[1, present], return_inverse=True)
        found, figure = np.unique(merged // len(self._cases), return_inverse=True)
        sums = [np.bincount(row, each).astype(float) for each in self._sums[:, present, column]]
        alone = np.isin(merged % len(self._cases), [at for case, at in self._cases.items() if isinstance(case, _Alone)])
        return [distinct[at] for at in found], _means_by_case(figure, alone, sums, step, ends)


def _means_by_case(
    figure: NDArray[np.int_], alone: NDArray[np.bool_], sums: Sequence[Numbers], step: float, ends: tuple[float, float]
) -> GroupMeans:
    """Sum up entries by their `figure`. Each is one case, or else all the rows that stand `alone`."""

    def summed(values: Numbers) -> Numbers:
        return np.bincount(figure, values).astype(float)

    counts, plain_totals, plain_squares, masses, totals, squares = sums
    sizes, alike = np.where(alone, 1, counts), np.where(alone, counts, 1)
    n, cases, whole, mass = summed(counts), summed(alike), summed(masses), masses / alike
    mean = summed(totals) / whole
    expected = mass * mean[figure]
    apart = np.where(alone, squares, totals**2) - 2 * expected * totals + alike * expected**2
    error = np.sqrt(np.abs(summed(apart / np.maximum(1, whole[figure] - mass) ** 2)) * (cases - 1) / cases)
    # Rows of unequal weights, and cases of unequal sizes, count as fewer.
    worth, variances = whole**2 / summed(alike * mass**2 / sizes), (mass / sizes) ** 2 * weight_of_cluster(sizes)
    freedom = (summed(alike * variances) ** 2 / summed(alike * variances**2) + 1e-9).astype(int) - 1
    by_freedom = np.array([*t95(), _Z], dtype=float)
    # A few equal scores have no variance, and must not pass for certainty.
    margin = np.maximum(by_freedom[freedom.clip(1, len(t95()))] * error, step * (1 - ALPHA ** (n / worth / cases)))
    if (*ends, step) == (0, 1, 1):
        wilsons = _Z**2 * np.abs(mean - 0.5) + _Z * np.sqrt(worth * np.abs(mean * (1 - mean)) + _Z**2 / 4)
        margin = np.maximum(margin, wilsons / (worth + _Z**2))
    margin = np.minimum(margin, np.maximum(mean - ends[0], ends[1] - mean))
    scatter = np.maximum(0, summed(plain_squares) - summed(plain_totals) ** 2 / n)
    return GroupMeans(n, mean, scatter, np.where(cases > 1, margin, np.nan))


def shrunk_means(groups: GroupMeans, step: float) -> tuple[Numbers, Numbers, Numbers]:
    """Return each group's mean pulled toward everyone's, and the two ends of its 95% interval.

    A group may be unlike the rest, so the interval covers that of its own mean too. With one case it has no ends.
    """
    n, k, total = groups.n, len(groups.n), float(groups.n.sum())
    grand = float((n * groups.mean).sum()) / total
    between = float((n * (groups.mean - grand) ** 2).sum())
    squares, freedom = (float(groups.squares.sum()), total - k + 1) if total > k else (between, k)
    noise = (squares + (step / 2) ** 2) / freedom
    spread = max(noise / 20, (between - (k - 1) * noise) / (total - float((n**2).sum()) / total) if k > 1 else noise)
    prior = max(1.0, noise / spread)
    value, pooled = (n * groups.mean + prior * grand) / (n + prior), _Z * np.sqrt(n * noise + prior**2 * spread)
    own, pooled = np.nan_to_num(groups.margin, nan=np.inf), pooled / (n + prior)
    return value, np.minimum(value - pooled, groups.mean - own), np.maximum(value + pooled, groups.mean + own)
