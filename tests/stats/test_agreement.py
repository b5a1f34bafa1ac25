import numpy as np
import pytest

from traitgraph.agreement.results import Labelled
from traitgraph.agreement.statistics import measure
from traitgraph.stats.agreement import bootstrap, estimate, kappa, spearman


def ratings(seed, n=60, raters=2):
    random = np.random.default_rng(seed)
    truth = random.normal(3, 1, n)
    return [np.clip(np.round(truth + random.normal(0, 0.7, n)), 1, 5) for _ in range(raters)]


def test_kappa_is_cohens_with_quadratic_weights():
    x, y = ratings(0)
    seen = np.histogram2d(x, y, bins=[np.arange(0.5, 6)] * 2)[0]
    weights = np.subtract.outer(range(5), range(5)) ** 2
    by_chance = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / len(x)
    assert estimate(kappa, x, y) == pytest.approx(1 - (weights * seen).sum() / (weights * by_chance).sum())


def test_spearman_shares_ranks_among_ties():
    assert estimate(spearman, [1, 2, 2, 9], [1, 1, 5, 7]) == pytest.approx(
        np.corrcoef([1, 2.5, 2.5, 4], [1.5, 1.5, 3, 4])[0, 1]
    )


@pytest.mark.parametrize("statistic", [kappa, spearman])
def test_a_weight_counts_a_message_that_many_times(statistic):
    x, y = ratings(1)
    times = np.arange(len(x)) % 4
    weighted = statistic(x, y, times[None, :].astype(float))[0]
    assert weighted == pytest.approx(estimate(statistic, x.repeat(times), y.repeat(times)))


@pytest.mark.parametrize("statistic", [kappa, spearman])
def test_scores_that_never_differ_have_no_agreement_to_measure(statistic):
    same = np.full(5000, 0.7)
    assert estimate(statistic, same, same) is None
    assert bootstrap(lambda weights: statistic(same[:20], same[:20], weights), 20) is None


def test_the_interval_holds_the_true_kappa_about_95_times_in_100():
    true = estimate(kappa, *ratings(0, n=200_000))
    samples = (ratings(seed) for seed in range(1, 61))
    intervals = [bootstrap(lambda weights, x=x, y=y: kappa(x, y, weights), 60) for x, y in samples]
    assert sum(low <= true <= high for low, high in intervals) >= 52


@pytest.mark.parametrize(("shuffled", "verdict"), [(False, "level"), (True, "below")])
def test_a_judge_as_good_as_a_rater_is_level_with_the_ceiling(shuffled, verdict):
    judge, *people = ratings(3, n=200, raters=4)
    scores = judge[::-1] if shuffled else judge
    messages = [
        Labelled(id=str(at), score=score, labels={name: each[at] for name, each in zip("abc", people, strict=True)})
        for at, score in enumerate(scores)
    ]
    assert measure(messages, "abc").ceiling.judge_is == verdict
