"""What a report says of a sweep, against answers known beforehand."""

import numpy as np
import pytest

from itinerant.analysis.intervals import share_interval, wilson
from itinerant.analysis.two_groups import two_groups
from itinerant.batch import SweepReport, load_sweep, sweep

SMALL = {"model": "workshop", "steps": 1, "seeds": 3, "diagnose": False}


@pytest.mark.parametrize("high", [2, 3, 4, 10])
def test_morris_gives_a_whole_number_the_effect_of_its_range(high):
    sample = {"method": "morris", "points": 6, "ranges": {"n_agents": [1, high], "chat_cost": [0, 0.5]}}
    runs = sweep(
        SMALL | {"seeds": 1, "sample": sample},
        measure=lambda model: {"y": model.parameters.n_agents + model.parameters.chat_cost},
    )
    assert list(SweepReport(runs, "y").sensitivity["estimate"]) == pytest.approx([high - 1, 0, 0.5, 0])


def test_seeds_that_all_agree_are_no_certainty():
    sample = {"method": "sobol", "points": 4, "ranges": {"chat_cost": [0, 1]}}
    plan = SMALL | {"sample": sample, "conditions": {"a": {}, "b": {}}}
    report = SweepReport(sweep(plan, measure=lambda model: {"rate": False, "mean": 0.1}), ["rate", "mean"])
    intervals = report.summary[["estimate", "low", "high"]].to_numpy()
    assert intervals[0] == pytest.approx(wilson(0, 3))
    assert np.isnan(intervals[1, 1:]).all() and report.differences["high"].isna().all()


@pytest.mark.parametrize(("a", "b"), [(1, 9), (5, 5), (0.3, 3)])
def test_the_interval_of_shares_covers_their_mean(a, b):
    rng = np.random.default_rng(0)
    intervals = [share_interval(rng.binomial(16, rng.beta(a, b, 10)) / 16) for _ in range(1000)]
    assert np.mean([low <= a / (a + b) <= high for _, low, high in intervals]) > 0.88


def test_the_order_of_the_rows_changes_nothing():
    runs = sweep(SMALL | {"steps": 20, "conditions": {"z": {}, "a": {"action_precision": 0.1}}})
    assert str(SweepReport(runs.sort_values("condition"))) == str(SweepReport(runs))
    assert set(SweepReport(runs[1:]).differences["baseline"]) == {"z"}


@pytest.mark.parametrize("size", [20, 100, 2000])
@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, size: rng.normal(size=size),
        lambda rng, size: rng.uniform(size=size),
        lambda rng, size: rng.lognormal(size=size),
        lambda rng, size: rng.binomial(6, 0.3, size) / 6,
    ],
)
def test_one_peak_is_seldom_taken_for_two(draw, size):
    rng = np.random.default_rng(0)
    assert sum(two_groups(draw(rng, size)) is not None for _ in range(300)) <= 12


def test_the_report_shows_the_two_groups_that_a_mean_hides(tmp_path):
    def measure(model):
        is_high = model.parameters.n_agents == 4 and model.seed % 3 == 0
        return {"y": is_high + 0.001 * model.seed, "count": model.seed % 2}

    runs = sweep(SMALL | {"seeds": 30, "vary": {"n_agents": [3, 4]}}, measure=measure)
    report = SweepReport(runs, ["y", "count"])
    assert report.two_groups.to_numpy().tolist() == [
        [4, "y", 20, pytest.approx(0.015), 10, pytest.approx(1.0135)]
    ]
    assert "20 runs around 0.015" in str(report) and "two_groups.csv" in report.save(tmp_path)


def test_a_report_is_saved_in_a_new_folder_named_by_text(tmp_path):
    names = SweepReport(sweep(SMALL)).save(f"{tmp_path}/new/report")
    assert sorted(names) == sorted(path.name for path in (tmp_path / "new/report").iterdir())


def test_a_column_of_words_is_no_outcome():
    with pytest.raises(ValueError, match="mood holds neither numbers"):
        SweepReport(sweep(SMALL, measure=lambda model: {"mood": "calm"}), "mood")


@pytest.mark.parametrize("name", ["error", "cell"])
def test_a_measure_cannot_take_one_of_the_tables_own_columns(name):
    with pytest.raises(ValueError, match=f"returns '{name}'.*Rename it"):
        sweep(SMALL, measure=lambda model: {name: 0.5})


def test_a_measure_may_give_nothing_or_an_empty_dict(tmp_path):
    def measure(model):
        return [{}, {"never": {}, "counts": {}}, {"counts": {"a": 1}}][model.seed]

    for _ in range(2):
        sweep(SMALL, tmp_path, measure=measure)
    assert list(load_sweep(tmp_path)["counts"].dropna()) == [{"a": 1}]
    assert load_sweep(tmp_path)["never"].isna().all()
