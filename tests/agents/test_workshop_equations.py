"""Each equation against a case worked by hand."""

from math import exp, log, sqrt, tanh

import networkx as nx
import pytest
from pytest import approx

from itinerant.agents import inference
from itinerant.agents.workshop import dynamics, perception
from itinerant.agents.workshop.dynamics import CHAT, EXPRESS, REST
from itinerant.agents.workshop.parameters import WorkshopParameters
from itinerant.model import WorkshopModel

ROUND = {
    "trust_decay": 0.5,
    "trust_baseline": 0.1,
    "chat_trust_gain": 0.2,
    "hill_threshold": 1,
    "empowerment_decay": 0.5,
    "self_expression_gain": 0.3,
    "vicarious_gain": 0.1,
    "cooperative_gain": 2,
    "rest_recovery": 0.05,
    "chat_cost": 0.01,
    "express_cost": 0.2,
    "cooperative_discount": 0.5,
    "stamina_hill_threshold": 0.5,
    "rest_variance": 0.1,
    "chat_variance": 0.05,
    "express_variance": 0.025,
    "trust_weight": 2,
    "preferred_trust": 1,
    "empowerment_weight": 10,
    "preferred_empowerment": 0.5,
    "stamina_weight": 100,
    "preferred_stamina": 1,
    "initial_trust": 0,
    "initial_empowerment": 0,
}
P = WorkshopParameters(**ROUND)


def test_hill():
    assert dynamics.hill(0.4, 0.4, 4) == 0.5
    assert dynamics.hill(0.8, 0.4, 4) == approx(16 / 17)
    assert (dynamics.hill(0, 0, 4), dynamics.hill(0.01, 0, 4)) == (0, 1)
    assert (dynamics.hill(0.1, 0.2, 1000), dynamics.hill(0.2, 0.1, 1000)) == approx((0, 1))


def test_trust():
    assert dynamics.next_trust(2, dynamics.trust_gain(1, 0.5, P), P) == approx(1 + 0.1 + 0.25 + 0.1)
    assert dynamics.next_variance(0.4, 0.5, 0.1) == approx(0.11)


def test_empowerment():
    assert dynamics.next_empowerment(0, EXPRESS, 0.5, 0.5, P) == approx(0.3 + 0.1 + 0.15)
    assert dynamics.next_empowerment(2, CHAT, 0, 1, P) == approx(1)


def test_stamina():
    assert [dynamics.stamina_change(a, 0.5, P) for a in (REST, CHAT, EXPRESS)] == approx([0.05, -0.01, -0.15])
    assert (dynamics.next_stamina(0.99, 0.05, P), dynamics.next_stamina(0.005, -0.01, P)) == (1, 0)


def test_ties():
    table_2 = [[-0.5, -0.5, -1], [-0.5, 0.5, -1], [-1, -1, 1]]
    assert [[dynamics.synchrony(a, b) for b in range(3)] for a in range(3)] == table_2
    assert dynamics.next_tie_trust(1, -0.5, 0.5, P) == approx(0.8)


def test_the_local_rate_weighs_neighbours_by_trust():
    hub, one, _ = WorkshopModel(network=nx.star_graph(2), rng=0).agents
    one.action, hub.ties[0].bond.strength, hub.ties[1].bond.strength = EXPRESS, 0.9, 0.3
    hub.world.weigh_neighbours(hub)
    assert hub.local_rate == approx(0.75)


def test_kalman_filter():
    assert inference.kalman_update(1, 0.3, 2, 0.1) == approx((1.75, 0.075))
    assert [perception.observation_variance(a, P) for a in (REST, CHAT, EXPRESS)] == [0.1, 0.05, 0.025]


def test_jaakkola_update():
    variance = 1 / (1 / 0.64 + tanh(0.5) / 2)  # ξ = √(0.64 + 0.36) = 1
    assert perception.jaakkola_update(0.6, 0.64, True) == approx((variance * (0.9375 + 0.5), variance))
    assert perception.jaakkola_update(0.6, 0.64, False) == approx((variance * (0.9375 - 0.5), variance))


@pytest.mark.parametrize(
    ("gating", "gain", "mastery"),
    [("double", 0.0255 / 1.0255, 0.5), ("single", 0.0255 / 1.0255, 1), ("none", 0.05 / 1.05, 1)],
)
def test_gates(gating, gain, mastery):
    p = WorkshopParameters(gating=gating)
    assert perception.learning_gain(0.5, p) == approx(gain)
    assert (perception.mastery(0.3, p), perception.mastery(-0.01, p)) == (mastery, 0)


def test_each_term_of_the_free_energy():
    agent = WorkshopModel(network=nx.path_graph(3), horizon=1, rng=0, **ROUND).agent_at(1)
    agent.survey_ties()
    w = 0.01 / 0.19  # the stationary variance of a tie
    assert agent.free_energy_terms(CHAT)._asdict() == approx(
        {
            "trust_risk": 2 * (0.9**2 + 0.025 + 0.0009),
            "empowerment_risk": 10 * 0.25,
            "stamina_risk": 100 * 0.01**2,
            "tie_risk": 0.5 * ((-0.1 - 0.5) ** 2 + w / 2),
            "trust_information": log(sqrt(3)),
            "tie_information": log(sqrt(1 + w / 0.01)),
        }
    )
    express = (2 * (0.65**2 + 0.0259), 10 * 0.04, 100 * 0.04, 0.5 * (0.49 + w / 2), log(sqrt(5)), 0)
    assert agent.free_energy_terms(EXPRESS) == approx(express)
    assert agent.expected_free_energy(EXPRESS) == approx(sum(express[:4]) - express[4])


def test_softmax_does_not_underflow():
    total = 1 + exp(-2) + exp(-4)
    assert inference.softmax(1000, 1001, 1002, 2) == approx((1 / total, exp(-2) / total, exp(-4) / total))
