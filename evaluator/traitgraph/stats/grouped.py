"""Counts, means and spreads of several columns of numbers, for each of some groups, gathered a page at a time."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Name = TypeVar("Name", bound=Hashable)
Numbers: TypeAlias = NDArray[np.float64]
"""NaN stands for a number that is absent."""


@dataclass(frozen=True)
class GroupMoments:
    """One column's figures for some groups, each of which has a number in it."""

    n: Numbers
    mean: Numbers
    squares: Numbers
    """The sum of squared distances from the group's mean."""

    def pooled(self) -> tuple[int, float, float]:
        """Return the count, mean and sum of squares of all the groups taken as one."""
        n = self.n.sum()
        mean = (self.n * self.mean).sum() / n
        return int(n), float(mean), float(self.squares.sum() + (self.n * (self.mean - mean) ** 2).sum())


class Grouped(Generic[Name]):
    """Running sums of a table's columns, by the group of each row. NaN is no number."""

    def __init__(self, columns: int) -> None:
        self._places: dict[Name, int] = {}
        self._rows = np.zeros(0)
        self._sums = np.zeros((3, 0, columns))

    def add(self, groups: Sequence[Name], values: Numbers) -> None:
        """Take in rows of numbers, with the group of each."""
        places = np.array([self._places.setdefault(each, len(self._places)) for each in groups], dtype=int)
        if (size := len(self._places)) > len(self._rows):
            room = max(size, 2 * len(self._rows)) - len(self._rows)
            self._rows, self._sums = np.pad(self._rows, (0, room)), np.pad(self._sums, ((0, 0), (0, room), (0, 0)))
        numbers = np.nan_to_num(values)
        np.add.at(self._rows, places, 1)
        for sums, terms in zip(self._sums, (1.0 - np.isnan(values), numbers, numbers**2), strict=True):
            np.add.at(sums, places, terms)

    @property
    def sizes(self) -> dict[Name, int]:
        """By group, how many rows it has."""
        return {name: int(self._rows[place]) for name, place in self._places.items()}

    def means_of(self, group: Name) -> list[tuple[int, float | None]]:
        """Return one group's count and mean in each column."""
        counts, sums, _ = self._sums[:, self._places[group]].tolist()
        return [(int(n), total / n if n else None) for n, total in zip(counts, sums, strict=True)]

    def column(self, column: int) -> tuple[list[Name], GroupMoments]:
        """Return the groups that have a number in this column, and their figures."""
        present = np.flatnonzero(self._sums[0, :, column])
        n, sums, squares = self._sums[:, present, column]
        names = list(self._places)
        return [names[at] for at in present], GroupMoments(n, sums / n, np.maximum(0, squares - sums**2 / n))


def shrunk_means(groups: GroupMoments, step: float) -> tuple[Numbers, Numbers]:
    """Return each group's mean pulled toward everyone's, and half of its 95% interval.

    This is the arithmetic of `library/ranking.cypher`, which explains it. A test holds the two together.
    """
    n, k = groups.n, len(groups.n)
    total, grand, _ = groups.pooled()
    between = float((n * (groups.mean - grand) ** 2).sum())
    squares, freedom = (float(groups.squares.sum()), total - k + 1) if total > k else (between, k)
    noise = (squares + (step / 2) ** 2) / freedom
    spread = max(noise / 20, (between - (k - 1) * noise) / (total - float((n**2).sum()) / total) if k > 1 else noise)
    prior = max(1.0, noise / spread)
    return (n * groups.mean + prior * grand) / (n + prior), 1.96 * np.sqrt(n * noise + prior**2 * spread) / (n + prior)
