"""One trait's scores against its labels, and its raters against each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from statistics import fmean
from typing import Literal

import numpy as np

from traitgraph.stats import agreement
from traitgraph.stats.agreement import Array, Interval, bootstrap, defined, estimate

_FEWEST_SHARED = 5


@dataclass(frozen=True, kw_only=True, slots=True)
class Labelled:
    """One message, for one trait."""

    id: str
    labels: Mapping[str, float]
    """By rater."""
    score: float | None = None
    judgment: str | None = None

    @property
    def label(self) -> float:
        return fmean(self.labels.values())


@dataclass(frozen=True, kw_only=True)
class RaterPair:
    raters: tuple[str, str]
    n: int
    kappa: float | None


@dataclass(frozen=True, kw_only=True)
class Ceiling:
    """A mean of raters is steadier than one rater, so here the judge meets each alone, as they meet each other."""

    kappa: float | None
    """The mean over pairs of raters."""
    interval: Interval | None
    pairs: Sequence[RaterPair]
    judge_kappa: float | None
    """The mean over raters of the judge's kappa with each."""
    judge_is: Literal["below", "level", "above"] | None
    """`level` when the interval of the difference, on the messages that are scored, includes zero."""


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """The judge against the mean of each message's labels."""

    n: int
    labelled: int
    """The messages that have a label. `n` of them have a score too."""
    spearman: float | None
    kappa: float | None
    mean_error: float | None
    """Absolute, on the trait's own scale."""
    bias: float | None
    """Above zero when the judge scores higher than the labels."""
    intervals: Mapping[str, Interval | None]
    """95%, for each of the four above."""
    ceiling: Ceiling | None
    """`None` unless two raters labelled some of the same messages."""


def measure(messages: Sequence[Labelled], raters: Sequence[str]) -> Agreement:
    scored = [each for each in messages if each.score is not None]
    scores, labels = np.array([each.score for each in scored], float), np.array([each.label for each in scored], float)
    statistics = {
        "spearman": agreement.spearman,
        "kappa": agreement.kappa,
        "mean_error": agreement.mean_error,
        "bias": agreement.bias,
    }
    values = {name: estimate(each, scores, labels) for name, each in statistics.items()}
    if len(scored) < 3:
        # Any two points lie on a line.
        values |= {"spearman": None, "kappa": None}
    return Agreement(
        n=len(scored),
        labelled=len(messages),
        **values,
        intervals={name: bootstrap(partial(each, scores, labels), len(scored)) for name, each in statistics.items()},
        ceiling=_ceiling(messages, scored, raters),
    )


class _MeanKappa:
    """Over several pairs of series with gaps. A pair counts by the number of messages that it shares."""

    def __init__(self, pairs: Sequence[tuple[Array, Array]]) -> None:
        shared = ((x, y, np.flatnonzero(~np.isnan(x + y))) for x, y in pairs)
        self._pairs = [(x[at], y[at], at) for x, y, at in shared if len(at) >= _FEWEST_SHARED]

    def __call__(self, weights: Array) -> Array:
        total, shares = np.zeros(len(weights)), np.zeros(len(weights))
        for x, y, at in self._pairs:
            kappas = agreement.kappa(x, y, weights[:, at])
            total += np.nan_to_num(kappas) * len(at)
            shares += ~np.isnan(kappas) * len(at)
        mean: Array = np.divide(total, shares, out=np.full_like(total, np.nan), where=shares > 0)
        return mean

    def over(self, n: int) -> float | None:
        return defined(self(np.ones((1, n)))[0])


def _ceiling(messages: Sequence[Labelled], scored: Sequence[Labelled], raters: Sequence[str]) -> Ceiling | None:
    series, pairs = _series(messages, raters), []
    for one, other in combinations(raters, 2):
        both = ~np.isnan(series[one] + series[other])
        if both.sum() >= _FEWEST_SHARED:
            kappa = estimate(agreement.kappa, series[one][both], series[other][both])
            pairs.append(RaterPair(raters=(one, other), n=int(both.sum()), kappa=kappa))
    if not pairs:
        return None
    among = _MeanKappa([(series[pair.raters[0]], series[pair.raters[1]]) for pair in pairs])
    # Like with like: only the messages on which the judge and at least two raters all have a say.
    shared = [each for each in scored if len(each.labels) > 1]
    series, scores = _series(shared, raters), np.array([each.score for each in shared], float)
    people = _MeanKappa([(series[pair.raters[0]], series[pair.raters[1]]) for pair in pairs])
    judge = _MeanKappa([(scores, each) for each in series.values()])
    gap = bootstrap(lambda weights: judge(weights) - people(weights), len(shared))
    return Ceiling(
        kappa=among.over(len(messages)),
        interval=bootstrap(among, len(messages)),
        pairs=pairs,
        judge_kappa=judge.over(len(shared)),
        judge_is=None if gap is None else "below" if gap[1] < -1e-9 else "above" if gap[0] > 1e-9 else "level",
    )


def _series(messages: Sequence[Labelled], raters: Sequence[str]) -> dict[str, Array]:
    return {rater: np.array([each.labels.get(rater, np.nan) for each in messages], float) for rater in raters}
