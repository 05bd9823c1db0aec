import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from itinerant.analysis.intervals import mean_interval, paired_interval, paired_rate_interval, wilson
from itinerant.analysis.sweep_tables import paired_differences, summarise


@pytest.mark.parametrize(("successes", "n"), [(0, 20), (1, 29), (81, 263), (10, 10)])
def test_wilson_agrees_with_scipy(successes, n):
    expected = stats.binomtest(successes, n).proportion_ci(method="wilson")
    assert wilson(successes, n) == pytest.approx((successes / n, expected.low, expected.high))


def test_impossible_counts_and_unequal_pairs_are_refused():
    with pytest.raises(ValueError, match="3 successes in 2"):
        wilson(3, 2)
    with pytest.raises(ValueError, match="Cannot pair"):
        paired_interval([1, 2], [1])


def test_means_and_differences_agree_with_scipy_and_skip_undefined_values():
    a, b = np.random.default_rng(0).normal(size=(2, 12))
    assert mean_interval([*a, None, math.nan]) == pytest.approx(
        (a.mean(), *stats.ttest_1samp(a, 0).confidence_interval())
    )
    assert paired_interval([*a, None], [*b, 5]) == pytest.approx(
        ((a - b).mean(), *stats.ttest_rel(a, b).confidence_interval())
    )


def test_what_the_data_cannot_tell_is_nan():
    assert np.isnan([*wilson(0, 0), *mean_interval([]), *paired_rate_interval([None], [True])]).all()
    assert mean_interval([2.0]) == pytest.approx((2.0, math.nan, math.nan), nan_ok=True)


def test_paired_rates_that_always_agree_still_leave_doubt():
    assert paired_rate_interval([0] * 10, [0] * 10) == pytest.approx(
        (0, -wilson(0, 10).high, wilson(0, 10).high)
    )


def test_paired_rates_cover_the_true_difference():
    rng, covered = np.random.default_rng(1), 0
    for _ in range(2000):
        shared = rng.normal(size=40)
        a, b = (shared + rng.normal(size=(2, 40))) / math.sqrt(2) < stats.norm.ppf([[0.7], [0.5]])
        _, low, high = paired_rate_interval(a, b)
        covered += low <= 0.2 <= high
    assert 0.935 < covered / 2000 < 0.975


def test_tables_use_wilson_for_rates_and_pair_by_seed():
    runs = pd.DataFrame(
        {
            "condition": ["z", "z", "z", "a", "a", "a"],
            "seed": [0, 1, 2, 2, 0, 1],
            "size": [10, 20, 30, 33, 11, None],
            "won": [True, False, None, True, True, True],
        }
    )
    summary = summarise(runs, ["condition"], ["size", "won"]).to_numpy().tolist()
    assert summary[0] == ["z", "size", 3, *mean_interval([10, 20, 30])]
    assert summary[1] == ["z", "won", 2, *wilson(1, 2)]
    (difference,) = paired_differences(runs, [], ["size"]).to_numpy().tolist()
    assert difference == ["a", "z", "size", 2, *mean_interval([1, 3])]
