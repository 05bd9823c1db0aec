"""What people write without a thought for the compiler is compiled, and gives the bits that Python gives."""

import math
import statistics
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy import special

from itinerant.agents import NetworkAgent, WorkshopAgent
from itinerant.model import NetworkModel, RunsInPython, WorkshopModel
from tests.model.running import ran, same_records

pytestmark = [
    pytest.mark.filterwarnings("error::itinerant.model.RunsInPython"),
    pytest.mark.usefixtures("unchecked"),
]
RATES, LOG_TWO = {0: 0.5, 1: 0.25, 2: 2.0}, np.log(2)


def views(agent):
    return [other.view for other in agent.neighbours]


def best_three(agent):
    best = sorted(agent.neighbours, key=lambda other: (other.party, other.view), reverse=True)[:3]
    return sum(other.view for other in best) / len(best)


def someone_alike(agent):
    alike = [other for other in agent.neighbours if other.party == agent.party]
    return agent.random.choice(alike or agent.neighbours).view


def shuffled(agent):
    group = [agent, agent, *agent.neighbours]
    agent.random.shuffle(group)
    group += agent.neighbours[-2:]
    group.remove(agent)
    return group.pop(1).view - group[-1].view


def counted(agent):
    counts = {}
    for other in agent.neighbours:
        counts[other.party] = counts.get(other.party, 0) + 1
    return max(counts, key=counts.get) + sum(RATES[party] * count for party, count in counts.items())


def softmax(agent):
    energies = {"stay": agent.view, "go": 1 - agent.view, "wait": 0.3}
    weights = [np.exp(-energy) for energy in energies.values()]
    return weights[0] / sum(weights) + (min(energies, key=energies.get) == "go")


def summed_with_numpy(agent):
    """Python's `sum` makes up for rounding only until it meets one of NumPy's numbers."""
    return sum([0.1, agent.view, 0.3, np.sin(agent.view), *views(agent)])


RULES = [
    best_three,
    someone_alike,
    shuffled,
    counted,
    softmax,
    summed_with_numpy,
    lambda agent: Counter(other.party for other in agent.neighbours).most_common(1)[0][0],
    lambda agent: math.prod(1 - 0.1 * view for view in views(agent) + [0.5] * agent.party),
    lambda agent: np.mean(views(agent)) + np.std(views(agent)) - np.median(views(agent)),
    lambda agent: np.sum([other.party for other in agent.neighbours]) // 2 + np.argmin(views(agent)),
    lambda agent: np.clip(np.tanh(agent.view) + np.power(agent.view + 2, 1.3), 0, 3) * LOG_TWO,
    lambda agent: special.expit(agent.view) + special.digamma(1 + agent.party) + np.sign(agent.party),
]


def model_with(rule, **arguments):
    class Follower(NetworkAgent):
        view: float = 0.0
        party: int = 0
        result: float = 0.0

        def perceive(self):
            self.view, self.party = self.random.random(), self.random.randrange(3)

        def act(self):
            self.result = rule(self)

    arguments = {"network": nx.barabasi_albert_graph(200, 3, seed=1), "rng": 1} | arguments
    return type("Crowd", (NetworkModel,), {"agent_class": Follower})(**arguments)


@pytest.mark.parametrize("rule", RULES)
def test_it_is_compiled_and_exact(rule, monkeypatch):
    expected = ran(model_with(rule, interpreted=True), 5)
    model = model_with(rule)
    monkeypatch.setattr(model.runner, "_interpret", None)  # a failed check would hand the step to Python
    assert same_records(ran(model, 5), expected)


def grows_while_walked(agent):
    counts = {0: 1}
    for key in counts:
        counts[key + 1] = 1
    return 0


@pytest.mark.parametrize(
    ("rule", "error"),
    [
        (grows_while_walked, RuntimeError),
        (lambda agent: {0: 1.0, 1: 2.0}[agent.party], KeyError),
        (lambda agent: max((other.party, other) for other in agent.neighbours)[0], TypeError),
        (lambda agent: len(agent.neighbours[1:] + [agent]), TypeError),  # noqa: RUF005
        (lambda agent: (np.exp(agent.view) > 1) - (agent.view > 2), TypeError),
        (lambda agent: np.abs(agent.party + 1) ** -1, ValueError),
    ],
)
def test_errors_are_pythons_and_numpys(rule, error):
    with pytest.raises(error):
        model_with(rule).step()


def test_numpy_warns_as_it_would():
    with pytest.warns(RuntimeWarning, match="divide by zero"):
        assert ran(model_with(lambda agent: np.log(agent.party)), 1).mean_result == -math.inf


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        (lambda agent: statistics.mean(each for each in views(agent)), "call of statistics.mean"),
        (lambda agent: np.array(views(agent))[0], "call of numpy.array"),
        (lambda agent: np.exp(views(agent))[0], "arrays are not compiled"),
        (lambda agent: (np.exp(agent.view) > 1) + (agent.view > 0), r"Put int\(\) around"),
    ],
)
def test_the_rest_runs_in_python_and_says_why(rule, reason):
    with pytest.warns(RunsInPython, match=reason):
        assert same_records(ran(model_with(rule), 2), ran(model_with(rule, interpreted=True), 2))


def test_numpy_in_a_subclass_whose_attribute_is_not_annotated():
    class Moody(WorkshopAgent):
        def perceive(self):
            super().perceive()
            self.mood = np.tanh(self.empowerment)

        def expected_free_energy(self, action):
            return super().expected_free_energy(action) - np.exp(self.mood) * (action == 2)

    model, expected = (ran(WorkshopModel(agent_class=Moody, rng=1, interpreted=each), 50) for each in (0, 1))
    assert model.is_compiled and same_records(model, expected)
    assert repr(model.agent_at(0).mood) == repr(expected.agent_at(0).mood)
