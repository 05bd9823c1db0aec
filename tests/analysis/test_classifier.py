from collections import Counter

import numpy as np
import pandas as pd
import pytest

from itinerant.analysis.classifier import classify
from itinerant.analysis.known_systems import KNOWN_SYSTEMS, judge_systems
from itinerant.analysis.rough_data import TRANSFORMS
from itinerant.model import WorkshopModel

SYSTEMS = {system.name: system for system in KNOWN_SYSTEMS}


def test_held_out_systems_are_mostly_right_and_never_wrong_at_5000_rows():
    results = [(s.kind, classify(s.series(5000, seed=7)).verdict) for s in KNOWN_SYSTEMS if s.held_out]
    assert min(Counter(kind for kind, _ in results).values()) >= 4
    assert np.mean([kind == verdict for kind, verdict in results]) >= 0.75
    assert all(verdict in (kind, "undecided") for kind, verdict in results)


@pytest.mark.parametrize(
    "name",
    [
        "AR(1), 0.9",
        "Brusselator",
        "double well",
        "logistic map, two bands",
        "3 coupled maps",
        "cubic map past its crisis",
    ],
)
def test_rough_data_gets_no_wrong_verdict(name):
    runs = judge_systems(6000, [0], [SYSTEMS[name]], TRANSFORMS).set_index("transform")
    assert runs.outcome["clean"] == "right"
    assert runs.verdict[runs.outcome == "wrong"].to_dict() == {}


@pytest.mark.parametrize(
    "gauge",
    [
        lambda x: np.clip(50 + 35 * x, 0, 100),
        lambda x: np.clip(np.round(4 + 1.6 * x), 1, 7),
        lambda x: 60 * x % 360,
    ],
    ids=["slider", "seven points", "bearing"],
)
def test_a_gauge_does_not_make_regimes_of_one(gauge):
    assert classify(gauge(SYSTEMS["AR(1), 0.9"].series(5000)[:, 0])).verdict == "one_regime"


def test_held_rows_count_once():
    series = SYSTEMS["logistic map, two bands"].series(3000)
    assert classify(series.repeat(3, axis=0)).verdict == "chaos"
    assert classify(series[:1000].repeat(3, axis=0)).rows_needed == 6000


def test_a_large_quiet_workshop_is_a_cycle_whose_timing_drifts():
    quiet = {"preferred_empowerment": 1.2, "trust_noise": 0, "preference_noise": 0}
    model = WorkshopModel(n_agents=500, rng=2, record_agents=False, **quiet)
    model.run_for(6000)
    assert classify(np.asarray(model.diagnosed_series())[1000:]).verdict == "periodic"


@pytest.mark.parametrize(
    "name",
    [
        "logistic map, offset switched at random",
        "chaotic wells, shaken",
        "AR(1) rounded to few values",
        "five-point ratings",
        "rare jumps of any size",
        "binary Markov chain",
        "AR(1) after a long transient",
        "switching variance",
        "Hénon map beside noise",
        "3 coupled maps beside noise",
        "3 coupled maps, 2% noise",
        "5 coupled maps",
        "10 coupled maps",
        "3 synchronised maps",
        "Lorenz, x alone, 5% noise",
        "noise-shaken limit cycle",
    ],
)
def test_hard_cases(name):
    assert classify(SYSTEMS[name].series(20_000)).verdict == SYSTEMS[name].kind


def test_chaos_on_a_drift_is_not_called_itinerant():
    system = SYSTEMS["logistic map on a random drift"]
    assert {classify(system.series(10_000, seed)).verdict for seed in range(3)} <= {"chaos", "undecided"}


@pytest.mark.parametrize("name", ["3 coupled maps", "double well", "Hénon map beside noise"])
def test_order_scale_and_sign_of_columns_do_not_matter(name):
    table = pd.DataFrame(SYSTEMS[name].series(5000)).add_prefix("x")
    other = table * [1e-12, -1e9, 3, 7][: table.shape[1]] + [0, 1e10, -50, 1][: table.shape[1]]
    assert classify(other.iloc[:, ::-1]) == classify(table)


def test_a_short_series_is_undecided_and_says_what_it_needs():
    result = classify(SYSTEMS["logistic map"].series(400))
    assert (result.verdict, result.rows_needed) == ("undecided", 2000)
    assert "2,000 rows" in result.evidence[-1]


def test_more_rows_are_asked_for_only_where_they_would_help():
    walk = classify(np.random.default_rng(0).normal(size=5000).cumsum())
    assert (walk.verdict, walk.rows_needed) == ("undecided", None)
    slow = classify(SYSTEMS["AR(1), 0.98"].series(2000))
    assert slow.verdict == "undecided"
    assert classify(SYSTEMS["AR(1), 0.98"].series(4 * slow.rows_needed)).verdict == "one_regime"


@pytest.mark.parametrize("series", [np.ones((3000, 2)), np.exp(-np.arange(3000) / 10)])
def test_a_fixed_point_is_one_regime(series):
    assert classify(series).verdict == "one_regime"


@pytest.mark.parametrize("row", [0, 1, 1500, 2999])
def test_a_lone_spike_is_neither_chaos_nor_switching(row):
    assert classify(np.arange(3000) == row).verdict in ("one_regime", "undecided")


def test_gaps_are_refused():
    with pytest.raises(ValueError, match="finite"):
        classify([1.0, np.nan] * 2000)


def test_names_must_be_as_many_as_the_columns():
    with pytest.raises(ValueError, match="2 columns, and `names` has 3"):
        classify(np.zeros((10, 2)), pd.Index(["a", "b", "c"]))


def test_the_panel_reports_both_tests():
    runs = judge_systems(2000, [0], [SYSTEMS["white noise"], SYSTEMS["Hénon map"]])
    assert runs.verdict.tolist() == ["one_regime", "chaos"]
    assert runs.outcome.tolist() == ["right", "right"]
    assert runs.passes_paper_test.dtype == bool
