"""Short versions of the simulations in `benchmarks/real_logs.py`."""

import numpy as np
import pytest

from benchmarks import mixed_rates, real_logs

PEOPLE = np.repeat([0.0, 0.0, 1.0], [170, 120, 960])
JUDGE = np.repeat([0.0, 1.0, 1.0], [170, 120, 960])


def test_a_mean_counts_cases():
    by_case = [[float(case % 5 < 2)] * (5 + case % 30) for case in range(50)]
    assert real_logs.mean_of_cases(by_case, draws=150) >= 0.9


def test_a_weighted_mean_holds_that_of_the_whole_log():
    parts = mixed_rates.DESIGNS["500 in full, then 2,000 at 1%"]
    assert mixed_rates.weighted_mean(parts, 1, graded=True, draws=150) >= 0.9


def test_an_agent_unlike_the_rest_is_in_its_interval():
    assert real_logs.odd_one_out(20, draws=150) >= 0.9


def test_messages_that_move_together_are_no_shift():
    assert real_logs.false_shifts(graded=True, draws=150) <= 0.08


def test_agents_that_did_not_change_do_not_drift(project, rubric):
    assert real_logs.false_drifts(project, agents=20, conversations=8, length=5, draws=12) <= 0.1


@pytest.mark.parametrize("traits", [1, 6])
def test_the_difference_that_is_named_is_found_four_times_in_five(traits):
    assert 0.72 <= real_logs.power(0.95, traits=traits, draws=200) <= 0.88


@pytest.mark.parametrize("fault", ["unscored", "growth", "skips", "edit"])
def test_an_estimate_holds_peoples_rate(fault):
    held, width = real_logs.labelled_rate(JUDGE, PEOPLE, fault, draws=40)
    assert (held >= 0.87, width <= 0.35) == (True, True)


def test_an_estimate_allows_for_severe_failures_that_the_sample_missed():
    assert real_logs.severe_failures(30, 0.0, draws=100) >= 0.92
