"""One trait's scores against its labels, and its raters against each other.

Intervals are from 1,000 seeded resamples of cases. Choices get plain kappa, against the raters' commonest choice.
Messages that either side calls not applicable are left out and counted, and are a disagreement if only one side does.
There is no kappa when judge and labels each have under ten of the rarer answer, and those are under a quarter of the
messages, as it would be 1 or 0 by luck.

The ceiling is the mean kappa over pairs of raters, weighted by their shared messages (at least five). Beside it the
judge is compared with one rater at a time, since a steadier mean would favour it. It is below them if the interval of
the difference is under zero.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations

import numpy as np

from traitgraph.agreement.results import Agreement, Ceiling, Labelled, RaterFigures, RaterPair
from traitgraph.rubric.scales import NOT_APPLICABLE, ZERO_TO_ONE, Scale, Value
from traitgraph.stats import agreement
from traitgraph.stats.agreement import (
    FEWEST_RARE,
    Array,
    Statistic,
    bootstrap,
    defined,
    estimate,
    more_needed,
    rarer_answers,
)

_FEWEST_SHARED = 5
_RARE = 0.25
"""An answer is rare when under this share of the messages have it."""
_OF_NUMBERS: Mapping[str, Statistic] = {
    "spearman": agreement.spearman,
    "kappa": agreement.kappa,
    "mean_error": agreement.mean_error,
    "bias": agreement.bias,
}
_OF_CHOICES: Mapping[str, Statistic] = {"kappa": agreement.plain_kappa, "mean_error": agreement.mismatch}


def measure(messages: Sequence[Labelled], raters: Sequence[str], scale: Scale = ZERO_TO_ONE) -> Agreement:
    """Return how well the scores agree with the labels, and the raters with each other."""
    answered = [each for each in messages if each.score is not None]
    absent = [(each.score, each.label).count(NOT_APPLICABLE) for each in answered]
    scored = [each for each, times in zip(answered, absent, strict=True) if not times]
    scores, labels = _numbers([each.score for each in scored], scale), _numbers([each.label for each in scored], scale)
    statistics = _OF_NUMBERS if scale.is_numeric else _OF_CHOICES
    values = {name: estimate(each, scores, labels) for name, each in statistics.items()}
    if len(scored) < 3:
        # Any two points lie on a line.
        values |= {"spearman": None, "kappa": None}
    clusters = _clusters(scored)
    intervals = {
        name: bootstrap(partial(each, scores, labels), len(scored), clusters) for name, each in statistics.items()
    }
    if why_no_kappa := too_rare_for_kappa(scores, labels, scale):
        values |= {"spearman": None, "kappa": None}
        intervals |= {"spearman": None, "kappa": None}
    return Agreement(
        n=len(scored),
        labelled=len(messages),
        spearman=values.get("spearman"),
        kappa=values["kappa"],
        why_no_kappa=why_no_kappa,
        mean_error=values["mean_error"],
        bias=values.get("bias"),
        intervals={name: intervals.get(name) for name in _OF_NUMBERS},
        ceiling=_ceiling(messages, scored, raters, scale, statistics["kappa"]),
        not_applicable=sum(map(bool, absent)),
        disputed=absent.count(1),
        confusion=None if scale.type == "scale" else _confusion(scored, scale),
        raters={rater: own for rater in raters if (own := _own_figures(answered, rater, scale, statistics["kappa"]))},
    )


def too_rare_for_kappa(one: Array, other: Array, scale: Scale) -> str | None:
    """Return why two series of verdicts or choices give no kappa, or `None` if they do.

    The rarer answer must be both few and rare. A dozen messages of which half fail give a rough kappa, whereas
    two failures in a hundred give 1 or 0 by luck.
    """
    rarer, n = rarer_answers(one, other), len(one)
    if scale.type == "scale" or rarer >= min(FEWEST_RARE, _RARE * n):
        return None
    what = "answers other than the commonest"
    if scale.type == "pass_fail":
        what = "failures" if np.mean([one, other]) >= 0.5 else "passes"
    found = f"more than {rarer}" if rarer else "any"
    return f"Too few {what}: neither side has {found} in {n:,} messages. {more_needed(rarer, n)}."


def _own_figures(answered: Sequence[Labelled], rater: str, scale: Scale, kappa: Statistic) -> RaterFigures | None:
    own = [each for each in answered if NOT_APPLICABLE not in (each.score, each.labels.get(rater, NOT_APPLICABLE))]
    if not own:
        return None
    scores, labels = _numbers([each.score for each in own], scale), _series(own, [rater], scale)[rater]

    def shares(answers: Array) -> dict[str, float]:
        return {choice: float(np.mean(answers == at)) for at, choice in enumerate(scale.choices)}

    return RaterFigures(
        n=len(own),
        mean=float(labels.mean()) if scale.is_numeric else None,
        judge_mean=float(scores.mean()) if scale.is_numeric else None,
        shares=shares(labels),
        judge_shares=shares(scores),
        kappa=None if len(own) < 3 or too_rare_for_kappa(scores, labels, scale) else estimate(kappa, scores, labels),
    )


def _clusters(messages: Sequence[Labelled]) -> list[str | int]:
    return [each.cluster or at for at, each in enumerate(messages)]


def kappa_with_labels(messages: Sequence[Labelled], scale: Scale) -> float | None:
    """Return the kappa of `measure` alone, without the time that its intervals take.

    It is never withheld: it guards against a wording that gives up on rare failures, and is not shown.
    """
    scores, labels = (
        _numbers([each.score for each in messages], scale),
        _numbers([each.label for each in messages], scale),
    )
    both = ~np.isnan(scores + labels)
    return estimate((_OF_NUMBERS if scale.is_numeric else _OF_CHOICES)["kappa"], scores[both], labels[both])


def _confusion(scored: Sequence[Labelled], scale: Scale) -> dict[str, dict[str, int]]:
    """Count the judge's answers by the raters'. A message on which pass and fail tie is left out."""
    table: dict[str, Counter[str]] = defaultdict(Counter)
    for each in scored:
        if each.score is not None and (label := each.label) != 0.5:
            table[scale.word_for(label if isinstance(label, str) else round(label))][scale.word_for(each.score)] += 1
    return {label: dict(table[label].most_common()) for label in sorted(table)}


def _numbers(values: Sequence[Value | None], scale: Scale) -> Array:
    """Return scores as numbers, with NaN where there is none or the trait does not apply."""
    return np.array(
        [np.nan if each is None or each == NOT_APPLICABLE else scale.as_number(each) for each in values], float
    )


class _MeanKappa:
    """The mean kappa over several pairs of series with gaps. A pair counts by the messages that it shares.

    It is undefined if no pair has enough of the rarer answer. To leave out only some pairs would bias it.
    """

    def __init__(self, kappa: Statistic, scale: Scale, pairs: Sequence[tuple[Array, Array]]) -> None:
        self._kappa = kappa
        shared = ((x, y, np.flatnonzero(~np.isnan(x + y))) for x, y in pairs)
        self._pairs = [(x[at], y[at], at) for x, y, at in shared if len(at) >= _FEWEST_SHARED]
        if all(too_rare_for_kappa(x, y, scale) for x, y, _ in self._pairs):
            self._pairs = []

    def __call__(self, weights: Array) -> Array:
        total, shares = np.zeros(len(weights)), np.zeros(len(weights))
        for x, y, at in self._pairs:
            kappas = self._kappa(x, y, weights[:, at])
            total += np.nan_to_num(kappas) * len(at)
            shares += ~np.isnan(kappas) * len(at)
        mean: Array = np.divide(total, shares, out=np.full_like(total, np.nan), where=shares > 0)
        return mean

    def over(self, n: int) -> float | None:
        return defined(self(np.ones((1, n)))[0])


def _ceiling(
    messages: Sequence[Labelled], scored: Sequence[Labelled], raters: Sequence[str], scale: Scale, statistic: Statistic
) -> Ceiling | None:
    series, pairs = _series(messages, raters, scale), []
    for one, other in combinations(raters, 2):
        both = ~np.isnan(series[one] + series[other])
        if both.sum() >= _FEWEST_SHARED:
            x, y = series[one][both], series[other][both]
            kappa = None if too_rare_for_kappa(x, y, scale) else estimate(statistic, x, y)
            pairs.append(RaterPair(raters=(one, other), n=int(both.sum()), kappa=kappa))
    if not pairs:
        return None
    among = _MeanKappa(statistic, scale, [(series[pair.raters[0]], series[pair.raters[1]]) for pair in pairs])
    # Like with like: only the messages on which the judge and at least two raters all have a say.
    shared = [each for each in scored if len(each.labels) > 1]
    series, scores = _series(shared, raters, scale), _numbers([each.score for each in shared], scale)
    people = _MeanKappa(statistic, scale, [(series[pair.raters[0]], series[pair.raters[1]]) for pair in pairs])
    judge = _MeanKappa(statistic, scale, [(scores, each) for each in series.values()])
    gap = bootstrap(lambda weights: judge(weights) - people(weights), len(shared), _clusters(shared))
    return Ceiling(
        kappa=among.over(len(messages)),
        interval=bootstrap(among, len(messages), _clusters(messages)),
        pairs=pairs,
        judge_kappa=judge.over(len(shared)),
        judge_is=None if gap is None else "below" if gap[1] < -1e-9 else "above" if gap[0] > 1e-9 else "level",
    )


def _series(messages: Sequence[Labelled], raters: Sequence[str], scale: Scale) -> dict[str, Array]:
    return {rater: _numbers([each.labels.get(rater) for each in messages], scale) for rater in raters}
