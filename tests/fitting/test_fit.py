"""Estimates and intervals against those worked out directly, and the two commands."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.optimize import brentq, minimize, minimize_scalar
from scipy.special import log_expit

from itinerant.batch import fit, track
from itinerant.cli import main
from itinerant.model import IsingModel, WorkshopModel
from tests.fitting.recorded import Contagion, recorded

FREE = {"conformity": (-1, 2), "field": (-1, 1)}


def test_brock_durlauf_gets_the_exact_profile_intervals():
    recordings = [recorded(IsingModel, 80, rng=seed)[1] for seed in (0, 1)]
    spins = 2 * np.array(recordings) - 1
    last = np.concatenate([-np.ones((2, 1, 6)), spins[:, :-1]], axis=1)
    mood = (last.sum(axis=2, keepdims=True) - last) / 5

    def loss(conformity, field):
        return -log_expit(2 * spins * (field + conformity * mood)).sum()

    best, fitted = minimize(lambda x: loss(*x), [0, 0]), fit(IsingModel, recordings, FREE, lapse=0, rng=1)

    def excess(conformity):
        return minimize_scalar(lambda field: loss(conformity, field)).fun - best.fun - 1.9207

    assert list(fitted.values.values()) == pytest.approx(best.x, abs=1e-3)
    assert fitted.log_likelihood == pytest.approx(-best.fun, abs=1e-4)
    exact = [brentq(excess, best.x[0], end) for end in (-1, 2)]
    assert fitted.intervals["conformity"] == pytest.approx(exact, abs=2e-3)
    assert not fitted.undetermined


def test_intervals_cover_the_truth():
    """With true coverage of 95%, fewer than 35 of 40 has a chance of 1.4%."""
    found = [
        fit(IsingModel, recorded(IsingModel, 40, rng=seed)[1], {"conformity": (-1, 2)}, lapse=0, rng=1)
        for seed in range(40)
    ]
    assert sum(low < 0.5 < high for low, high in (each.intervals["conformity"] for each in found)) >= 35


def test_a_parameter_behind_hidden_states():
    actions = recorded(WorkshopModel, 120, rng=0, n_agents=4, action_precision=2.0)[1]
    fitted = fit(WorkshopModel, [actions], free={"action_precision": (0.5, 10)}, rng=1, lapse=0)
    low, high = fitted.intervals["action_precision"]
    assert low < 2 < high
    assert not fitted.undetermined


def test_what_the_data_leave_open_is_named():
    """Only the products of precision with the other two matter."""
    free = {"precision": (0.2, 5), "conformity": (0, 2), "field": (-1, 1)}
    fitted = fit(IsingModel, recorded(IsingModel, 150, rng=0, field=-0.2)[1], free, lapse=0, rng=1)
    assert fitted.undetermined == list(free)
    graph = nx.karate_club_graph()
    infected = recorded(Contagion, 20, "infected", network=graph, rng=2)[1]
    fitted = fit(Contagion, infected, {"spread": (0, 1), "unused": (0, 5)}, network=graph, lapse=0, rng=1)
    assert (fitted.undetermined, fitted.intervals["unused"]) == (["unused"], (0, 5))
    assert "do not determine unused" in repr(fitted)


def test_the_search_gets_clear_of_chances_that_underflow():
    actions, free = recorded(IsingModel, 100, rng=0)[1], "precision"
    narrow, wide = (fit(IsingModel, actions, {free: (0, top)}, lapse=0, rng=1) for top in (3, 1000))
    assert wide.values[free] == pytest.approx(narrow.values[free], abs=0.02)
    assert wide.intervals[free] == pytest.approx(narrow.intervals[free], abs=0.02)


def test_held_out_recordings_are_scored_and_not_fitted():
    known, new = (recorded(IsingModel, 60, rng=seed, field=field)[1] for seed, field in ((0, -0.5), (1, 0.5)))
    fitted = fit(IsingModel, known, FREE, held_out=new, rng=1, intervals=False)
    assert fitted.values == fit(IsingModel, known, FREE, rng=1, intervals=False).values
    assert fitted.held_out_log_likelihood == pytest.approx(
        track(IsingModel, new, **fitted.values).log_likelihood
    )
    rate = (known.sum() + 0.5) / (known.size + 1)
    expected = np.log(np.where(new, rate, 1 - rate)).sum()
    assert fitted.baselines["Each action at its overall rate"] == pytest.approx(expected)
    with pytest.raises(ValueError, match="not held out"):
        fit(IsingModel, [known, new], FREE, held_out=new)


@pytest.mark.parametrize(
    ("free", "message"),
    [
        ({}, "free must give"),
        ({"feild": (0, 1)}, "field"),
        ({"field": (1, 0)}, "from low to high"),
        ({"field": 3}, r"must be \(low, high\)"),
        ({"precision": (-1, 1)}, "precision"),
        ({"n_agents": (2, 9)}, "cannot be fitted"),
        ({"conformity": (0, 1)}, "both set and free"),
    ],
)
def test_mistakes(free, message):
    with pytest.raises(ValueError, match=message):
        fit(IsingModel, np.zeros((5, 3)), free, conformity=1)


def test_the_commands(tmp_path):
    actions, file = recorded(IsingModel, 50, rng=0, n_agents=3)[1], tmp_path / "a.csv"
    pd.DataFrame(actions, columns=["Ann", "=Bob", "$Cy$"]).to_csv(file, index=False)

    def run(command, *more):
        return CliRunner().invoke(
            main, [command, "ising", str(file), "--seed", "1", "--json", *map(str, more)]
        )

    change = ["--forecast", 3, "--intervention", '{"kind": "set", "values": {"field": 50}}']
    tracked = json.loads(
        run("track", "--set", "field=0.1", "--lapse", 0, *change, "--out", tmp_path / "t").stdout
    )
    assert tracked["log_likelihood"] == track(IsingModel, actions, field=0.1, lapse=0).log_likelihood
    assert (
        pd.read_csv(tmp_path / "t/forecast.csv").query("scenario == 'with'").expression_rate.tolist()
        == [1] * 3
    )
    assert "'=Bob" in (tmp_path / "t/agent_states.csv").read_text()
    fitted = json.loads(run("fit", "--free", "field=-1:1", "--out", tmp_path / "f").stdout)
    assert fitted["values"] == fit(IsingModel, actions, {"field": (-1, 1)}, rng=1).values
    for refused in (
        run("track", "--out", tmp_path / "t"),
        run("track", "--set", "lapse=0.5"),
        run("track", *change[2:]),
        run("fit", "--free", "field"),
    ):
        assert (refused.exit_code, refused.stdout) == (2, "")
