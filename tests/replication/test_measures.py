"""Each measure against an answer that is known without it."""

import math

import numpy as np
import pytest

from itinerant.agents import WorkshopAgent
from itinerant.analysis.alternation import burst_intervals, flipping_share, mood_switches
from itinerant.analysis.basins import basins
from itinerant.analysis.correlation import lagged_correlation
from itinerant.analysis.free_energy_shares import free_energy_shares
from itinerant.analysis.hysteresis import hysteresis
from itinerant.analysis.ratchet import ratchet
from itinerant.analysis.synchrony import action_synchrony, kuramoto_order, state_synchrony
from itinerant.analysis.transfer_entropy import transfer_entropy, transfer_entropy_p_value
from itinerant.model import IsingModel, WorkshopModel
from itinerant.model.workshop.outcomes import shares_at_transitions

# The example of rinform's manual.
X, Y = [0, 0, 1, 1, 1, 1, 0, 0, 0], [0, 1, 1, 1, 1, 0, 0, 0, 1]


@pytest.mark.parametrize(
    ("source", "target", "history", "bits"),
    [(Y, X, 1, 0.8112781), (Y, X, 2, 0.6792696), (X, Y, 1, 0.2169172), (X, Y, 2, 0)],
)
def test_transfer_entropy_matches_published_values(source, target, history, bits):
    assert transfer_entropy(source, target, history) == pytest.approx(bits, abs=1e-7)


def test_a_delayed_copy_of_four_symbols_takes_two_bits_one_way():
    source = np.random.default_rng(0).integers(4, size=20_000) / 4
    target = np.roll(source, 1)
    assert transfer_entropy(source, target) == pytest.approx(2, abs=0.01)
    assert transfer_entropy(target, source) < 0.01
    assert transfer_entropy_p_value(source, target, surrogates=99) == 0.01


def test_surrogates_reject_unrelated_slow_series_at_the_stated_rate():
    flips = np.random.default_rng(0).random((300, 2, 200)) < 0.1
    p_values = np.array([transfer_entropy_p_value(*pair, surrogates=39) for pair in flips.cumsum(axis=2) % 2])
    assert 0.02 < np.mean(p_values <= 0.05) < 0.09
    assert p_values.mean() == pytest.approx(0.51, abs=0.05)


def test_a_constant_source_transfers_nothing():
    assert transfer_entropy([1] * 9, X) == pytest.approx(0)
    assert transfer_entropy_p_value([1] * 9, X) == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: transfer_entropy(X, Y[1:]), "same length"),
        (lambda: transfer_entropy(X, Y, 9), "history"),
        (lambda: transfer_entropy_p_value(X, Y, surrogates=0), "surrogates"),
        (lambda: lagged_correlation(X, Y, 9), "lag"),
        (lambda: hysteresis([1], [2]), "two or more"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_kuramoto_order():
    assert kuramoto_order([0, np.pi / 2]) == pytest.approx(math.sqrt(0.5))
    steps = [[2] * 6, [0, 0, 1, 1, 2, 2], [0, 0, 0, 2, 2, 2], [0, 0, 0, 0, 0, 1]]
    assert action_synchrony(steps) == pytest.approx([1, 0, 0.5, math.sqrt(21) / 6])
    assert state_synchrony([[3, 3], [3, 7], [5, 7]]) == pytest.approx([1, 0, math.sqrt(0.5)])
    assert state_synchrony([[3, 3]]) == pytest.approx([1])


def test_ratchet():
    found = ratchet(np.transpose([[0, 2, 1, 5], [0, 0, 0, 4]]))
    assert found == pytest.approx((3, 4.5, 0.5, (3.5 + 3) / 2))
    assert math.isnan(ratchet([0, 1, 2]).ratio)


def test_basins():
    found = basins([[0.5] * 12 + [0] * 4, [0.5] * 15 + [0], [0.4, 0.6] * 8])
    assert found.high_share == pytest.approx([0.75, 15 / 16, 1])
    assert found.high_level == pytest.approx([0.5] * 3)
    assert found.low_level == pytest.approx([0, 0, np.nan], nan_ok=True)
    assert found.separation == pytest.approx([4 / math.sqrt(3), 16 / math.sqrt(15), 0])  # 1 / sqrt(p (1 - p))
    assert found.bistable.tolist() == [True, False, False]


def test_mood_switches_count_bursts_and_ignore_hovering():
    assert mood_switches(([0] * 10 + [1] * 10) * 3) == 5
    assert mood_switches(([1 / 3] * 10 + [2 / 3] * 10) * 3) == 0
    assert mood_switches([0] * 10 + [1] + [0] * 10) == 0
    assert mood_switches([0, 1]) == 0


def test_hysteresis_of_a_relay_is_its_width_times_its_height():
    control = np.linspace(0, 1, 1001)
    assert hysteresis(2 * (control > 0.7), 2 * (control > 0.4)) == pytest.approx(0.6, abs=0.003)
    assert hysteresis(control, control) == 0


def test_the_intervals_between_bursts_are_the_period_even_between_steps():
    rates = 0.5 + 0.5 * np.sin(2 * np.pi * np.arange(400) / 41.3)
    assert burst_intervals(rates) == pytest.approx([41.3] * 8, abs=0.01)
    assert burst_intervals(np.repeat([0, 1, 0, 1, 0, 1], [10, 10, 20, 7, 60, 9])).tolist() == [30, 67]
    assert burst_intervals([0.3] * 50).size == burst_intervals([1, 0]).size == 0


def test_flipping_is_a_jump_that_is_at_once_reversed():
    assert flipping_share([0, 1] * 10) == 1
    assert flipping_share([0, 0, 1, 1] * 5) == flipping_share([0, 0.5] * 10) == 0
    assert flipping_share([0, 0, 0, 1, 0, 0]) == 0.25


def test_lagged_correlation():
    noise = np.random.default_rng(0).normal(size=20_000)
    moving_average = noise + np.roll(noise, 1)
    assert lagged_correlation(moving_average, moving_average) == pytest.approx(0.5, abs=0.02)
    assert lagged_correlation(noise, -np.roll(noise, 3), 3) == pytest.approx(-1)
    assert math.isnan(lagged_correlation([1] * 9, X))


def test_free_energy_shares():
    choices = [{"a_risk": 1, "b_risk": 2, "a_information": -1}, {"a_risk": 5, "b_information": -3}]
    expected = {"a_risk": 0.75, "b_risk": 0.25, "a_information": 0.25, "b_information": 0.75}
    assert free_energy_shares(choices) == expected


def test_shares_at_transitions_are_those_of_the_agents_as_they_chose():
    noted = {}

    class Noting(WorkshopAgent):
        def act(self):
            super().act()
            noted.setdefault(self.world.step, []).append(self.free_energy_terms(self.action))

    WorkshopModel(rng=3, action_precision=0, agent_class=Noting).run_for(25)
    model = WorkshopModel(rng=3, action_precision=0)
    model.run_for(25)
    majority = model.history.world("expression_rate") > 0.5
    sums = np.sum([noted[t] for t in range(2, 26) if majority[t] != majority[t - 1]], axis=(0, 1))
    found = shares_at_transitions(model)
    assert found["trust_risk_share"] == pytest.approx(sums[0] / sums[:4].sum())
    assert found["tie_information_share"] == pytest.approx(sums[5] / sums[4:].sum())


def test_the_baseline_settles_at_brock_and_durlaufs_equilibrium():
    model = IsingModel(n_agents=2000, precision=1, conformity=2, field=0, rng=0, record_agents=False)
    model.run_for(100)
    assert 2 * model.summary(False)["mean_expression"] - 1 == pytest.approx(-0.957504, abs=0.003)
