"""The figure that people would find on all the messages, from the judge's scores and a labelled random sample.

Each label is weighted by the messages that it stands for. Several raters count as their mean, or their commonest
choice. Each side of a grade's interval is at least what the messages that a sample could miss would do at that end of
the scale.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil, sqrt
from typing import Final, Literal, TypeAlias

import numpy as np

from traitgraph.rubric.scales import Scale
from traitgraph.stats.agreement import Array, Interval
from traitgraph.stats.basics import ALPHA, least_margin, student_t

JudgesAnswer: TypeAlias = float | Literal["unscored"] | None
"""What the judge said. `None` says that the trait does not apply."""

UNSCORED: Final = "unscored"
_DRAWS = 10_000
_JEFFREYS = 0.5
_LARGER_SAMPLES = (1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 6.0, 8.0)


@dataclass(frozen=True, kw_only=True, slots=True)
class LabelledScore:
    """One sampled message. A score or a label of `None` says that the trait does not apply."""

    score: JudgesAnswer
    label: float | None
    cluster: Hashable
    weight: float = 1.0
    """In proportion to the number of messages that it stands for."""


@dataclass(frozen=True)
class CorrectedFigure:
    """A mean or a rate as people would find it, with its 95% interval."""

    value: float
    interval: Interval

    @property
    def width(self) -> float:
        return self.interval[1] - self.interval[0]


def corrected_rate(
    verdicts: Mapping[JudgesAnswer, int], sample: Sequence[LabelledScore], *, times: float = 1.0
) -> CorrectedFigure:
    """Return the share of ones that people would find, given how many messages got each of the judge's verdicts.

    The share within each verdict has a Beta posterior from Jeffreys' prior, and the verdicts are weighted by their
    counts. The messages with no score are one more group.
    `times` asks what a sample so many times as large, and otherwise alike, would give.
    """
    random, worth = np.random.default_rng(0), times / _design_effect(sample)
    # Rows: the messages that people would give a one, a zero, and neither.
    found, drawn = np.zeros(3), np.zeros((3, _DRAWS))
    for verdict in (1.0, 0.0, None, UNSCORED):
        if not (messages := verdicts.get(verdict, 0)):
            continue
        counts = _effective_counts([each for each in sample if each.score == verdict]) * worth
        as_judged = np.array([verdict == 1, verdict == 0, verdict is None], float)
        # Unscored messages with no label among them are left to the interval.
        found += messages * (counts / counts.sum() if counts.any() else as_judged)
        prior = _JEFFREYS * (as_judged if verdict is None else np.array([1.0, 1.0, 0.0]))
        shares = random.gamma((counts + prior)[:, None], size=(3, _DRAWS))
        drawn += messages * shares / shares.sum(axis=0)
    value = float(found[0] / found[:2].sum())
    low, high = np.quantile(drawn[0] / drawn[:2].sum(axis=0), [ALPHA / 2, 1 - ALPHA / 2])
    return CorrectedFigure(value, (min(value, float(low)), max(value, float(high))))


def labels_to_halve_rate(verdicts: Mapping[JudgesAnswer, int], sample: Sequence[LabelledScore]) -> int:
    """Return about how many more labels would halve the interval of `corrected_rate`."""
    wanted = corrected_rate(verdicts, sample).width / 2
    enough = (times for times in _LARGER_SAMPLES if corrected_rate(verdicts, sample, times=times).width <= wanted)
    return ceil(len(sample) * (next(enough, _LARGER_SAMPLES[-1]) - 1))


def corrected_mean(judged: float, sample: Sequence[LabelledScore], scale: Scale) -> CorrectedFigure:
    """Return the mean that people would find, given the judge's mean over all the messages.

    This is the regression estimator (PPI++), with a jackknife over clusters and Student's t. The slope is near zero
    for a judge that knows nothing, which leaves the labels' own mean. Every message needs a label. One with no
    score counts as having the judge's mean, so that its label corrects for it.
    """
    x = np.array([judged if each.score == UNSCORED else each.score for each in sample], float) - judged
    y, weights = np.array([each.label for each in sample], float), np.array([each.weight for each in sample])
    clusters = _numbered_clusters(sample)
    sums = np.array([np.bincount(clusters, weights * each) for each in (np.ones_like(x), x, y, x * x, x * y)])
    total, count = sums.sum(axis=1, keepdims=True), sums.shape[1]
    value = float(_intercepts(total)[0])
    error = sqrt((count - 1) * float(_intercepts(total - sums).var()))
    value, scatter = scale.clamped(value), student_t(count - 2) * error
    # A sample can miss the rare messages that the judge is far off on, and they may be at either end of the scale.
    below, above = (
        max(scatter, least_margin(max(scale.notch, room), count)) for room in (value - scale.min, scale.max - value)
    )
    return CorrectedFigure(value, (scale.clamped(value - below), scale.clamped(value + above)))


def with_skipped(
    figure_of: Callable[[Sequence[LabelledScore]], CorrectedFigure],
    sample: Sequence[LabelledScore],
    skipped: Sequence[LabelledScore],
    ends: Interval,
) -> CorrectedFigure:
    """Return the sample's figure, in an interval that holds whether the skipped messages are at one end or the other.

    Raters skip the hard messages, which are not like the rest.
    """
    found = figure_of(sample)
    extremes = [figure_of([*sample, *(replace(each, label=end) for each in skipped)]) for end in ends if skipped]
    lows, highs = zip(*(each.interval for each in (found, *extremes)), strict=True)
    return CorrectedFigure(found.value, (min(lows), max(highs)))


def _intercepts(sums: Array) -> Array:
    """Return the label that a least-squares line expects at the judge's mean score, for each column of sums."""
    x, y, xx, xy = sums[1:] / sums[0]
    spread = xx - x * x
    slope = np.divide(xy - x * y, spread, out=np.zeros_like(x), where=spread > 1e-12)
    intercepts: Array = y - np.maximum(slope, 0) * x
    return intercepts


def _effective_counts(sample: Sequence[LabelledScore]) -> Array:
    """Return the weighted numbers of ones, zeros and labels of not applicable, which add up to Kish's sample size.

    They add up to less where the rarer label falls on the messages that stand for the most.
    """
    if not sample:
        return np.zeros(3)
    weights = np.array([each.weight for each in sample])
    labels = np.array([(0, 0, 1) if each.label is None else (each.label, 1 - each.label, 0) for each in sample], float)
    weights = weights / weights.sum()
    shares: Array = weights @ labels
    misses = (labels[:, 0] - shares[0]) ** 2
    by_weight = (weights**2 @ misses) / (weights @ misses) if weights @ misses > 1e-12 else 0.0
    return shares / float(max(weights @ weights, by_weight))


def _design_effect(sample: Sequence[LabelledScore]) -> float:
    """Return how many labels it takes to say as much as one independent label, as errors repeat within clusters."""
    applying = [each for each in sample if each.label is not None]
    clusters = _numbered_clusters(applying)
    count = len(set(clusters))
    if count == len(applying) or count < 2:
        return 1.0
    labels, weights = np.array([each.label for each in applying], float), np.array([each.weight for each in applying])
    errors = np.zeros_like(labels)
    for verdict in {each.score for each in applying}:
        alike = np.array([each.score == verdict for each in applying])
        errors[alike] = weights[alike] * (labels[alike] - np.average(labels[alike], weights=weights[alike]))
    sums, apart = np.bincount(clusters, errors), float(errors @ errors)
    # With no error to go by, assume the worst: that a cluster's messages all say the same.
    effect = float(sums @ sums) / apart * count / (count - 1) if apart > 1e-12 else len(applying) / count
    few_clusters = student_t(count - 1) / student_t(len(applying) - 1)
    return max(1.0, effect * few_clusters**2)


def _numbered_clusters(sample: Sequence[LabelledScore]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(each.cluster, len(numbers)) for each in sample]
