"""Seeded simulations of `try`'s statistics, at the noise measured on a real judge."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from traitgraph.rubric.scales import Scale
from traitgraph.stats.paired import ClusteredPairs, clusters_needed, differing, out_of_reach
from traitgraph.stats.shifts import PairedScores, compare, project

NOISE = 0.153 / 2**0.5
UNIT, WHOLE = Scale(), Scale(min=0, max=3, step=1)


def compared(before, after, scale=UNIT):
    traits = {}
    for name, (old, new) in enumerate(zip(before, after, strict=True)):
        traits[str(name)] = PairedScores(scale)
        for pair in zip(old, new, strict=True):
            traits[str(name)].add(*pair)
    return list(compare(traits).values())


def trial(random, shift=0.0, scale=UNIT, size=50):
    """Twelve traits, of which the first is shifted."""
    truth = random.uniform(0.25, 0.65, (12, size))
    before, after = (truth + random.normal(0, NOISE, truth.shape) for _ in range(2))
    after[0] += shift
    both = [np.clip(each, 0, 1) * scale.max for each in (before, after)]
    return compared(*((each.round() if scale.step else each).tolist() for each in both), scale)


@pytest.mark.slow
def test_an_edit_that_changes_nothing_is_reported_as_moving_in_about_5_percent_of_trials():
    random = np.random.default_rng(1)
    assert 0.035 <= np.mean([any(each.moved for each in trial(random)) for _ in range(2000)]) <= 0.065


def test_a_shift_of_a_tenth_is_found_nine_times_in_ten():
    random = np.random.default_rng(2)
    assert np.mean([trial(random, shift=0.1)[0].moved for _ in range(500)]) >= 0.9


@pytest.mark.parametrize("size", [3, 10, 50])
def test_whole_numbers_and_tiny_samples_raise_no_more_false_alarms(size):
    random = np.random.default_rng(3)
    assert np.mean([any(each.moved for each in trial(random, scale=WHOLE, size=size)) for _ in range(400)]) <= 0.065


def test_the_projected_mean_covers_that_of_a_full_rescore():
    random, covered = np.random.default_rng(4), []
    for _ in range(2000):
        truth = random.uniform(0.25, 0.65, 445)
        stored, rescored = (np.clip(truth + shift + random.normal(0, NOISE, 445), 0, 1) for shift in (0, 0.1))
        sample = ClusteredPairs()
        for difference in (rescored - stored)[:50].tolist():
            sample.add_one(difference)
        low, high = project(sample, stored.mean(), 445, UNIT).interval
        covered.append(low <= rescored.mean() <= high)
    assert 0.935 <= np.mean(covered) <= 0.965


def test_constant_scores():
    same, few, many = (compared([[1] * n], [[1 + shift] * n], WHOLE)[0] for n, shift in ((50, 0), (3, 1), (20, 1)))
    assert (same.moved, few.moved, many.moved) == (False, False, True)
    assert same.interval[0] < 0 < same.interval[1]


@pytest.mark.parametrize(("traits", "enough"), [(1, 6), (2, 7), (3, 7), (6, 8), (12, 9)])
def test_a_total_loss_passes_the_test_or_is_known_to_be_out_of_its_reach(traits, enough):
    assert clusters_needed(traits) == enough
    tests = {name: ClusteredPairs() for name in range(traits)}
    for cases in range(1, enough + 1):
        for test in tests.values():
            test.add_one(-1)
        assert (differing(tests), out_of_reach(tests)) == (
            (set(tests), set()) if cases == enough else (set(), set(tests))
        )


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), min_size=1, max_size=30))
def test_the_interval_holds_the_shift_and_a_move_excludes_zero(pairs):
    (shift,) = compared([[old for old, _ in pairs]], [[new for _, new in pairs]])
    assert shift.shift == pytest.approx(sum(new - old for old, new in pairs) / len(pairs), abs=1e-9)
    assert (shift.interval is None) == (len(pairs) == 1)
    if shift.interval:
        assert shift.interval[0] <= shift.shift <= shift.interval[1]
        assert not (shift.moved and shift.interval[0] < 0 < shift.interval[1])
