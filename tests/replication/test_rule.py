"""The judging rule, on made-up runs whose answers follow from the binomial and normal distributions."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, norm

from itinerant.batch.replication.rule import Bound, Number, Statement
from itinerant.batch.replication.statistics import PASSES, mean, minus, ranked

NORMAL = norm.ppf((np.arange(1000) + 0.5) / 1000)
RUNS = {
    "often": pd.DataFrame({PASSES: np.arange(1000) < 800, "x": NORMAL + 5}),
    "seldom": pd.DataFrame({PASSES: np.arange(1000) < 100, "x": NORMAL, "rare": [1.0] * 10 + [None] * 990}),
}


def judged(printed, size, statistic, direction=None):
    return Number("A claim", "Table 1", printed, size, statistic, direction).judge(RUNS)


def test_the_range_of_a_rate_is_binomial():
    row = judged("70%", 10, mean("often"))
    assert (row["low"], row["high"]) == tuple(binom.ppf([0.025, 0.975], 10, 0.8) / 10)
    assert (row["paper"], row["ours"], row["verdict"]) == ("0.70", 0.8, "reproduced")


def test_the_range_is_that_of_a_study_of_the_papers_size():
    row = judged("5.70", 5, mean("often", "x"))
    assert (row["low"], row["high"]) == pytest.approx(5 + np.array([-1.96, 1.96]) / 5**0.5, abs=0.06)
    assert row["verdict"] == "reproduced"
    assert judged("5.70", 20, mean("often", "x"))["verdict"] == "not_reproduced"


@pytest.mark.parametrize(
    ("printed", "order", "verdict"),
    [
        ("50%", ("seldom", "often"), "reproduced"),
        ("40%", ("often", "seldom"), "direction_only"),
        ("40%", ("seldom", "often"), "not_reproduced"),
        ("40%", ("often", "often"), "not_reproduced"),
    ],
)
def test_direction_counts_only_if_the_number_misses_and_the_order_holds(printed, order, verdict):
    assert judged(printed, 10, mean("often"), ranked(PASSES, *order))["verdict"] == verdict


def test_conditions_share_their_seeds():
    row = judged("5.00", 3, minus(mean("often", "x"), mean("seldom", "x")))
    assert (row["low"], row["high"]) == (5, 5)


def test_a_statistic_that_most_studies_lack_reproduces_nothing():
    row = judged("1.0", 1, mean("seldom", "rare"))
    assert np.isnan(row["low"])
    assert row["verdict"] == "not_reproduced"


@pytest.mark.parametrize(
    ("limits", "verdict"),
    [
        ({"above": 0.75}, "reproduced"),
        ({"above": 0.79}, "not_reproduced"),  # the estimate is above it, and its interval is not
        ({"above": 0.75, "below": 0.81}, "not_reproduced"),
        ({"above": 0.75, "size": 10}, "not_reproduced"),
    ],
)
def test_a_statement_needs_its_whole_interval(limits, verdict):
    assert (
        Statement("A claim", "§1", Bound("Rate", mean("often"), **limits)).judge(RUNS)["verdict"] == verdict
    )
