import numpy as np
import pytest
from scipy import stats

from itinerant.model import CultureModel, WorkshopModel
from itinerant.model.engine import noise

COUNT = 20_000


def along(draw, axis):
    """Draws whose coordinates (seed, step, purpose, index, other) differ only in one."""
    return np.array([draw(*(n if place == axis else 1 for place in range(5))) for n in range(COUNT)])


@pytest.mark.parametrize("axis", range(5))
def test_draws_are_uniform_normal_and_independent_along_every_coordinate(axis):
    uniform, normal = along(noise.uniform, axis), along(noise.normal, axis)
    assert stats.kstest(uniform, "uniform").pvalue > 1e-4
    assert stats.kstest(normal, "norm").pvalue > 1e-4
    assert abs(np.corrcoef(uniform[1:], uniform[:-1])[0, 1]) < 4 / COUNT**0.5
    assert abs(np.corrcoef(normal[1:], normal[:-1])[0, 1]) < 4 / COUNT**0.5


@pytest.mark.parametrize("shape", [1e-3, 0.3, 1, 12])
def test_gamma_draws(shape):
    draws = along(lambda *place: noise.log_gamma(shape, *place), 3)
    assert stats.kstest(draws[draws > -600], lambda x: truncated(x, shape)).pvalue > 1e-4


def truncated(x, shape):
    """SciPy's own distribution underflows below about -700."""
    below = stats.loggamma(shape).cdf(-600)
    return (stats.loggamma(shape).cdf(x) - below) / (1 - below)


def trust_noise(**settings):
    """What is left of eq 11 once all that is certain has been taken away."""
    model = WorkshopModel(rng=4, **settings)
    model.run_for(200)
    table, p = model.datacollector.get_model_vars_dataframe(), model.parameters
    hill = table.expression_rate**4 / (table.expression_rate**4 + 0.4**4)
    certain = p.trust_decay * table.trust.shift() + p.trust_baseline + p.hill_strength * hill
    return (table.trust - certain - p.chat_trust_gain * table.chat_rate)[1:], table.expression_rate


def test_runs_share_their_noise_though_they_act_differently():
    (one, acts), (other, other_acts) = trust_noise(), trust_noise(hill_strength=0, n_agents=9)
    assert not acts.equals(other_acts)
    np.testing.assert_allclose(one, other, atol=1e-12)


def test_an_ablation_leaves_the_other_traits_alone():
    one, other = CultureModel(rng=4), CultureModel(rng=4, sensitivity_shape=0.5, strong_bias_share=0.85)
    assert np.array_equal(one.column("commitment"), other.column("commitment"))
    assert np.all(one.column("has_strong_bias") <= other.column("has_strong_bias"))
