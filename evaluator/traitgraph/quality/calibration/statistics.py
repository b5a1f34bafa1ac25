"""One trait's scores against its labels, and its raters against each other."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np

from traitgraph.quality.calibration.results import Agreement, Ceiling, Labelled, RaterPair
from traitgraph.stats import agreement
from traitgraph.stats.agreement import Array, bootstrap, defined, estimate

_FEWEST_SHARED = 5


def measure(messages: Sequence[Labelled], raters: Sequence[str]) -> Agreement:
    """Return how well the scores agree with the labels, and the raters with each other."""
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
    """The mean kappa over several pairs of series with gaps. A pair counts by the messages that it shares."""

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
