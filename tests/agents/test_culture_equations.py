"""Each equation against a case worked by hand."""

from math import log

import numpy as np
from pytest import approx
from scipy import stats

from itinerant.agents.culture import expression, learning, planning
from itinerant.agents.culture.parameters import CultureParameters
from itinerant.agents.elementary import sigmoid
from itinerant.model import CultureModel

P = CultureParameters()


def test_valence_and_precision():
    agent = CultureModel(rng=0).agent_at(0)
    agent.old_positive, agent.old_negative, agent.new_positive, agent.new_negative = 3, 1, 1, 3
    agent.belief = 0.2
    agent.perceive()
    assert agent.valence == approx(0.65)
    assert (expression.confidence(0, P), expression.confidence(1, P)) == (0.5, 4)


def test_meaning():
    assert expression.meaning(0.8, 2, 3, P) == approx(2 * log(4) + 0.1 * log(3))
    assert expression.meaning(0.8, 2, 1, CultureParameters(expression_sign="printed")) == approx(-2 * log(4))
    assert expression.meaning(1, 4, 1, P) == 32


def test_wording_is_a_beta_draw():
    agents = CultureModel(rng=0, n_agents=5000).population
    remarks = [sigmoid(expression.wording(log(3), agents[0].noise, listener, P)) for listener in agents]
    assert stats.kstest(remarks, stats.beta(9, 3).cdf).pvalue > 0.001


def test_risk():
    assert planning.preferred_remark(0.25, 0.9, 0.8) == approx(0.275)
    assert planning.divergence(0.5, 0.2) == approx(log(1.25))
    assert planning.divergence(0.3, 0.3) == 0


def test_terms_for_home_stranger_and_acquaintance():
    model = CultureModel(rng=0, memory_days=2)
    model.step()
    agent = next(agent for agent in model.agents if len(agent.options) > 2)
    agent.belief, agent.old_bias, agent.new_bias = 0.2, 1, 1
    stranger, home, known = agent.options[:3]
    known.heard, model.memory.raw("world", "step")[0] = 0.5, 3
    assert agent.free_energy_terms(stranger) == approx((log(1.25), 0.1))
    assert agent.free_energy_terms(home) == approx((0, 0))
    assert agent.expected_free_energy(known) == approx(log(1.25))
    model.memory.raw("world", "step")[0] = 4  # three days on, it is forgotten
    assert agent.expected_free_energy(known) == approx(log(1.25) - 0.1)


def test_belief_update():
    assert learning.persuaded(0.2, log(16)) == approx(0.8)
    assert [learning.softened(x, 0.1) for x in (0, 0.5, 1)] == approx([0.1, 0.5, 0.9])


def test_valence_counts():
    printed = CultureParameters(valence_learning="printed")
    assert learning.counted(2, 0.25, 0.8, P) == approx(2.2)
    assert learning.counted(2, 0.25, 0.8, printed) == approx(2 + 0.8 * log(0.25))
    assert learning.counted(0.5, 0.25, 0.8, printed) == 1e-6


def test_traits_follow_their_distributions():
    model = CultureModel(rng=1, n_agents=4001, strong_bias_share=0.15)
    ordinary = model.column("is_rogue") == 0
    strong = ordinary & (model.column("has_strong_bias") == 1)
    assert (ordinary.sum(), strong.sum()) == (4000, 600)
    cases = [
        (1 - 2 * model.column("belief")[ordinary], stats.beta(4, 1.5)),
        (model.column("sensitivity"), stats.gamma(5, scale=1.2 / 5)),
        (model.column("commitment"), stats.gamma(10, scale=0.4)),
        (np.log(1 / model.column("volatility") - 1), stats.gamma(20, scale=0.1)),
        (model.column("old_positive")[ordinary] / 5, stats.beta(2, 2)),
        (model.column("old_bias")[strong], stats.beta(99, 1)),
        (model.column("new_bias")[ordinary & ~strong], stats.beta(65, 35)),
    ]
    for sample, distribution in cases:
        assert stats.kstest(sample, distribution.cdf).pvalue > 0.001
