"""How well two series of scores agree.

Each statistic takes a matrix of weights with one row per resample and one column per message, so that an estimate
and its bootstrap are the same code. A statistic that is undefined, as for a constant series, is NaN in its row.
"""

from collections.abc import Callable, Hashable, Sequence
from math import ceil
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Interval: TypeAlias = tuple[float, float]
Statistic: TypeAlias = Callable[[Array, Array, Array], Array]

FEWEST_FOR_INTERVAL = 10
FEWEST_RARE = 10
"""With fewer of the rarer answer, one message more or less swings a kappa."""
_ROUNDS, _RESAMPLES_A_ROUND = 10, 100
_NO_VARIANCE = 1e-12


def spearman(x: Array, y: Array, weights: Array) -> Array:
    """Return Spearman's rank correlation."""
    x, y = _centred_ranks(x, weights), _centred_ranks(y, weights)
    spread = np.sqrt((weights * x * x).sum(axis=1) * (weights * y * y).sum(axis=1))
    return _ratio((weights * x * y).sum(axis=1), spread)


def kappa(x: Array, y: Array, weights: Array) -> Array:
    """Return Cohen's kappa with quadratic weights. Written in moments, it takes fractions too."""
    x, y = x - x[0], y - x[0]
    total, sum_x, sum_y, squares, observed = (
        weights @ each for each in (np.ones_like(x), x, y, x * x + y * y, (x - y) ** 2)
    )
    return 1 - _ratio(observed, squares - 2 * _ratio(sum_x * sum_y, total))


def plain_kappa(x: Array, y: Array, weights: Array) -> Array:
    """Return Cohen's kappa for categories, to which any two that differ are equally far apart."""
    total = weights.sum(axis=1)
    by_chance = sum(((weights @ (x == each)) * (weights @ (y == each)) for each in np.unique(x)), np.zeros_like(total))
    return 1 - _ratio(weights @ (x != y), total - _ratio(by_chance, total))


def mismatch(x: Array, y: Array, weights: Array) -> Array:
    """Return the share of messages on which two series of categories differ."""
    return _ratio(weights @ (x != y), weights.sum(axis=1))


def mean_error(x: Array, y: Array, weights: Array) -> Array:
    """Return the mean absolute difference."""
    return _ratio(weights @ np.abs(x - y), weights.sum(axis=1))


def bias(x: Array, y: Array, weights: Array) -> Array:
    """Return how much higher `x` is than `y` on average."""
    return _ratio(weights @ (x - y), weights.sum(axis=1))


def estimate(statistic: Statistic, x: Sequence[float] | Array, y: Sequence[float] | Array) -> float | None:
    """Return the statistic on the data as they are, or `None` where it is undefined."""
    if not len(x):
        return None
    return defined(statistic(np.asarray(x, float), np.asarray(y, float), np.ones((1, len(x))))[0])


def rarer_answers(x: Sequence[float] | Array, y: Sequence[float] | Array) -> int:
    """Return how often two series of categories depart from their commonest one, in the series that does so more.

    Many on either side are enough for a kappa: a judge that misses all of thirty failures has a clear one.
    """
    both = np.array([x, y], float)
    if not both.size:
        return 0
    answers, times = np.unique(both.round(), return_counts=True)
    # Raters who split on pass or fail have a mean between the two.
    return int((np.abs(both - answers[times.argmax()]) >= 0.5).sum(axis=1).max())


def more_needed(rarer: int, n: int) -> str:
    """Say what it would take to have enough of the rarer answer, when `n` messages have this many."""
    lacking = FEWEST_RARE - rarer
    rate = f", or about {ceil(lacking * n / rarer):,} more messages at this rate" if rarer else ""
    return f"It takes {FEWEST_RARE}: {lacking} more{rate}"


def bootstrap(statistic: Callable[[Array], Array], n: int, clusters: Sequence[Hashable] = ()) -> Interval | None:
    """Return a 95% percentile interval from resampling `n` messages. It is seeded, so it never varies.

    Messages with the same entry in `clusters` are drawn together, and count as one.
    """
    numbers: dict[Hashable, int] = {}
    cluster_of = [numbers.setdefault(each, len(numbers)) for each in clusters or range(n)]
    if (size := len(numbers)) < FEWEST_FOR_INTERVAL:
        return None
    random, found = np.random.default_rng(0), []
    for _ in range(_ROUNDS):
        counts = [np.bincount(random.integers(size, size=size), minlength=size) for _ in range(_RESAMPLES_A_ROUND)]
        found.append(statistic(np.array(counts, float)[:, cluster_of]))
    values = np.concatenate(found)
    # The statistic then rests on a message or two, and the resamples that hold them would look certain.
    if np.isnan(values).mean() > 0.05:
        return None
    low, high = np.nanquantile(values, [0.025, 0.975])
    return float(low), float(high)


def defined(value: float) -> float | None:
    """Return the value, or `None` for NaN."""
    return None if np.isnan(value) else float(value)


def _centred_ranks(values: Array, weights: Array) -> Array:
    """Return ranks around zero. Tied values share the middle of their ranks."""
    _, group, sizes = np.unique(values.round(10), return_inverse=True, return_counts=True)
    tied = np.add.reduceat(weights[:, np.argsort(group)], np.cumsum(sizes) - sizes, axis=1)
    ranks: Array = tied.cumsum(axis=1) - tied / 2 - tied.sum(axis=1, keepdims=True) / 2
    return ranks[:, group]


def _ratio(above: Array, below: Array) -> Array:
    ratio: Array = np.divide(above, below, out=np.full_like(above, np.nan), where=below > _NO_VARIANCE)
    return ratio
