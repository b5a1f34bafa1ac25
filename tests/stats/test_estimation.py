"""Short, seeded versions of the simulations in `benchmarks/intervals.py`, and some properties."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.intervals import false_alarms, finds_eight_broken, simulate_estimates
from traitgraph.stats.estimation import LabelledScore, corrected_rate
from traitgraph.stats.paired import ClusteredPairs

VERDICTS = st.sampled_from([0.0, 1.0, None])


def test_intervals_hold_the_truth_and_a_useful_judge_narrows_them():
    people = np.repeat([1.0, 1.0, 0.0], [300, 100, 1600])
    held, width = simulate_estimates(np.repeat([1.0, 0.0], [300, 1700]), people, 100, draws=150)
    assert (held >= 0.9, width < 0.75) == (True, True)
    people = np.random.default_rng(0).integers(1, 5, 2000).astype(float)
    held, width = simulate_estimates(people + np.arange(2000) % 2, people, 30, graded=True, draws=150)
    assert (held >= 0.9, width < 0.75) == (True, True)


def test_errors_that_repeat_within_conversations_widen_the_interval():
    def width(size):
        sample = [LabelledScore(score=1.0, label=float(at < 40), cluster=at // size) for at in range(60)]
        return corrected_rate({1.0: 1000}, sample).width

    assert width(5) > 1.8 * width(1)


def test_equal_agents_are_seldom_told_apart_and_a_broken_one_is():
    assert false_alarms([5] * 20, traits=1, shared=0.8, draws=300) < 0.08
    assert finds_eight_broken(other_traits=11)


@settings(max_examples=40)
@given(st.lists(st.tuples(VERDICTS, VERDICTS, st.integers(0, 5), st.floats(0.1, 50)), max_size=30))
def test_a_rate_lies_within_its_interval_and_that_within_zero_and_one(rows):
    sample = [LabelledScore(score=s, label=label, cluster=c, weight=w) for s, label, c, w in [(1.0, 1.0, 0, 1), *rows]]
    found = corrected_rate(Counter(each.score for each in sample * 3), sample)
    assert 0 <= found.interval[0] <= found.value <= found.interval[1] <= 1


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(1, 5), st.integers(1, 5), st.integers(0, 8)), min_size=1))
def test_swapping_the_agents_changes_only_the_sign(pairs):
    one, other = ClusteredPairs(), ClusteredPairs()
    for a, b, cluster in pairs:
        one.add([a], [b], [cluster])
        other.add([b], [a], [cluster])
    assert (one.difference, one.p_value()) == pytest.approx((-other.difference, other.p_value()))
