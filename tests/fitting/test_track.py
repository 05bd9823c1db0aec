"""The filter against likelihoods and states that are known without it."""

import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm

from examples.habit import Habitual
from itinerant.agents import NetworkAgent
from itinerant.batch import track
from itinerant.batch.fitting.baselines import RANDOM, REPEAT
from itinerant.batch.fitting.particle_filter import survivors
from itinerant.model import CultureModel, IsingModel, NetworkModel, WorkshopModel
from tests.fitting.recorded import BLUR, LEVELS, WIDTH, Contagion, Station, recorded


def before(actions):
    return np.vstack([np.zeros_like(actions[:1]), actions[:-1]])


def brock_durlauf(actions, ties, lapse):
    chance = expit(2 * (-0.1 + 0.8 * (2 * before(actions) - 1) @ ties / ties.sum(axis=0)))
    return np.log((1 - lapse) * np.where(actions, chance, 1 - chance) + lapse / 2)


@pytest.mark.parametrize("lapse", [0, 0.1])
def test_brock_durlauf_is_exact(lapse):
    graph, actions = nx.lollipop_graph(3, 2), np.random.default_rng(0).integers(2, size=(60, 5))
    exact = brock_durlauf(actions, nx.to_numpy_array(graph), lapse)
    settings = {"network": graph, "conformity": 0.8, "field": -0.1, "lapse": lapse, "particles": 8}
    tracked = track(IsingModel, actions, **settings)
    assert (tracked.log_likelihood, tracked.error) == (pytest.approx(exact.sum(), abs=1e-9), 0)
    assert track(IsingModel, actions, unscored=7, **settings).log_likelihood == pytest.approx(exact[7:].sum())


def test_a_gap_is_summed_over_with_its_lapses():
    actions, ties, total = np.array([[1, 0], [-1, 1], [1, 1], [0, 1]]), 1 - np.eye(2), 0
    for unseen in (0, 1):
        total += np.exp(brock_durlauf(np.where(actions < 0, unseen, actions), ties, 0.4).sum())
    tracked = track(IsingModel, actions, conformity=0.8, field=-0.1, lapse=0.4, particles=20_000, rng=1)
    assert tracked.log_likelihood == pytest.approx(math.log(total), abs=0.005)
    assert tracked.decisions == 7


def test_a_contagion_is_its_hazard_model():
    graph = nx.karate_club_graph()
    infected = recorded(Contagion, 25, "infected", network=graph, rng=2)[1]
    hazard = 1 - 0.98 * 0.95 ** (before(infected) @ nx.to_numpy_array(graph, weight=None))
    exact = np.log(np.where(infected, hazard, 1 - hazard))[before(infected) == 0].sum()
    tracked = track(Contagion, infected, network=graph, lapse=0, particles=4)
    assert tracked.log_likelihood == pytest.approx(exact, abs=1e-9)
    infected[-1, infected[-2].argmax()] = 0  # which the model rules out
    tracked = track(Contagion, infected, network=graph, lapse=0, particles=4)
    assert tracked.log_likelihood == pytest.approx(exact - 708)
    assert "1 of the decisions no chance" in " ".join(tracked.notes)


def kalman(readings):
    """The log-likelihood, and the level's mean and deviation after each step."""
    mean, variance, total, levels = 0.0, 0.0, 0.0, []
    for row in (readings - LEVELS // 2) * WIDTH:
        for reading in row:
            spread = variance + BLUR**2
            total += norm.logpdf(reading, mean, spread**0.5) + math.log(WIDTH)
            mean, variance = mean + variance / spread * (reading - mean), variance * BLUR**2 / spread
        mean, variance = 0.8 * mean, 0.64 * variance + 0.25
        levels.append((mean, variance**0.5))
    return total, *np.transpose(levels)


def test_a_linear_model_agrees_with_the_kalman_filter():
    readings = recorded(Station, 60, "reading", n_agents=3, rng=0)[1]
    exact, mean, deviation = kalman(readings)
    tracked = track(Station, readings, lapse=0, particles=4000, rng=1)
    assert 0 < tracked.error < 0.2
    assert tracked.log_likelihood == pytest.approx(exact, abs=0.3)
    for ending, deviations in (("", 0), ("_low", -1.96), ("_high", 1.96)):
        assert abs(tracked.states[f"level{ending}"] - mean - deviations * deviation).mean() < 0.04
    few = [track(Station, readings, lapse=0, particles=64, rng=seed) for seed in range(20)]
    assert not any(each.summary()["by_agent"] for each in few)
    assert 0.6 < np.std([each.log_likelihood for each in few]) / np.mean([each.error for each in few]) < 1.6


def test_weighing_each_agent_is_right_for_private_states():
    class Coin(NetworkAgent):
        heads: bool = False

        def setup(self):
            self.bias = self.random.random()

        def act(self):
            self.heads = self.noise.happens(0, self.bias)

    class Coins(NetworkModel):
        agent_class = Coin

    chance = np.random.default_rng(0)
    heads = chance.random((20, 30)) < chance.random(30)
    exact = -sum(math.log(21 * math.comb(20, count)) for count in heads.sum(axis=0))
    tracked = track(Coins, heads, lapse=0, particles=2000, rng=1)
    assert tracked.summary()["by_agent"]
    assert tracked.log_likelihood == pytest.approx(exact, abs=0.5)


def test_bands_cover_the_true_trust():
    shares = []
    for seed in range(6):
        model, actions = recorded(WorkshopModel, 200, rng=seed, n_agents=4)
        tracked, true = track(WorkshopModel, actions, rng=9, repeats=1), model.history.world("trust")[1:]
        shares.append(((tracked.states.trust_low <= true) & (true <= tracked.states.trust_high)).mean())
        assert tracked.verdict.startswith("The model beats")
    assert 0.92 < np.mean(shares) < 0.98


@pytest.mark.parametrize("by_agent", [False, True])
def test_whole_models_give_what_lanes_give(by_agent):
    actions = recorded(WorkshopModel, 12, rng=0, n_agents=3)[1]
    actions[4:6, 1] = -1
    settings = {
        "rng": 1,
        "particles": 10,
        "repeats": 1,
        "by_agent": by_agent,
        "heterogeneity": {"stamina_weight": 1},
    }
    fast, slow = (track(WorkshopModel, actions, interpreted=each, **settings) for each in (False, True))
    assert fast.effective_particles.min() < 5
    assert fast.log_likelihood == slow.log_likelihood
    assert fast.agent_states.equals(slow.agent_states)
    assert fast.forecast(3, runs=5).equals(slow.forecast(3, runs=5))


def test_survivors_keep_their_places_and_their_share():
    sources = survivors(np.array([0, 3, 0, 1, 0, 2.0]), 0.5)
    assert Counter(sources.tolist()) == {1: 3, 3: 1, 5: 2}
    assert sources[[1, 3, 5]].tolist() == [1, 3, 5]


def test_baselines_and_a_loss_in_plain_words():
    actions = (np.random.default_rng(0).random((500, 4)) < 0.1).cumsum(axis=0) % 3
    tracked = track(WorkshopModel, actions, particles=32, rng=1, agent_class=Habitual)
    assert tracked.baselines[RANDOM] == pytest.approx(-2000 * math.log(3))
    assert tracked.baselines[REPEAT] / 2000 == pytest.approx(
        0.9 * math.log(0.9) + 0.1 * math.log(0.1), abs=0.03
    )
    assert tracked.verdict.startswith("The model loses to every baseline")
    assert math.isfinite(
        track(WorkshopModel, actions, particles=4, lapse=0, action_precision=1000).log_likelihood
    )


def test_one_decision_is_enough():
    tracked = track(IsingModel, [[1]], lapse=0, field=0)
    assert tracked.comparison.log_likelihood.tolist() == pytest.approx([math.log(0.5)] * 6)


def test_a_forecast_with_and_without_an_intervention():
    actions = recorded(WorkshopModel, 30, rng=0, n_agents=4)[1]
    tracked = track(WorkshopModel, actions, rng=1, particles=64)
    ahead = tracked.forecast(4, {"step": 31, "kind": "pulse_trust", "value": 5, "beliefs": False}, runs=20)
    assert ahead.loc["without"].equals(tracked.forecast(4, runs=20).loc["without"])
    assert not ahead.loc["effect", 31].any()
    assert ahead.trust["effect", 32] == pytest.approx(0.548 * (5 - ahead.trust["without", 31]))
    assert tracked.forecast(2, {"kind": "remove_agent", "node": 1}, runs=3).notna().all(axis=None)
    with pytest.raises(ValueError, match="step from 30"):
        tracked.forecast(4, {"step": 3, "kind": "pulse_trust", "value": 5})


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        (CultureModel, {}, r"draw no choice.*noise\.choose"),
        (IsingModel, {"lapse": 2}, "lapse"),
        (IsingModel, {"particles": 0}, "number of particles"),
        (IsingModel, {"n_agents": 5}, "has 3 people"),
        (IsingModel, {"mean_degree": 2}, "would do nothing"),
        (IsingModel, {"conformty": 1}, "conformity"),
        (IsingModel, {"network": nx.path_graph("abc")}, "whom the network lacks"),
        (IsingModel, {"bin_seconds": 2}, "table of actions"),
        (IsingModel, {"interventions": [{"step": 2, "kind": "remove_agent", "node": 1}]}, "fixed group"),
    ],
)
def test_mistakes(model, settings, message):
    with pytest.raises(ValueError, match=message):
        track(model, np.zeros((5, 3)), **settings)
