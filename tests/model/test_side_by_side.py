"""Runs that share vectors come out as each does alone."""

import networkx as nx
import numpy as np
import pytest

from itinerant.agents import NetworkAgent, parameter
from itinerant.batch import sweep
from itinerant.model import IsingModel, NetworkModel, WorkshopModel, side_by_side
from itinerant.model.networks import Network
from itinerant.model.particles import InLanes, NeedsPython, particles
from tests.model.leader import Leader
from tests.model.running import same_records


class Person(NetworkAgent):
    spread: float = parameter(0.3, low=0, high=1)
    infected: bool = False
    exposure: int = 0

    def setup(self):
        self.infected = self.random.random() < 0.3

    def perceive(self):
        self.exposure = sum(other.infected for other in self.neighbours)

    def act(self):
        self.infected = self.noise.happens(
            0, 0.7 if self.infected else 1 - (1 - self.spread) ** self.exposure
        )


class Epidemic(NetworkModel):
    agent_class = Person
    n_agents = 12


PULSE = [{"step": 9, "kind": "pulse_trust", "value": 1.5}, {"step": 20, "kind": "remove_agent", "node": 2}]


@pytest.mark.parametrize("summary_only", [True, False])
@pytest.mark.parametrize(
    ("cls", "settings", "varied"),
    [
        (WorkshopModel, {}, "trust_coupling"),
        (WorkshopModel, {"heterogeneity": {"chat_cost": 0.3}, "n_agents": 11}, "mean_degree"),
        (WorkshopModel, {"agent_class": {1: Leader}}, "strength"),
        (WorkshopModel, {"interventions": PULSE}, "hill_strength"),
        (IsingModel, {}, "conformity"),
        (Epidemic, {}, "spread"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_run_is_as_it_is_alone(cls, settings, varied, summary_only):
    cells = [settings | {varied: value, "record_agents": not summary_only} for value in (0.25, 0.5, 1.0)]
    runs, seen = [(seed, cell) for seed in range(15) for cell in cells], 0
    for place, model in side_by_side.finished(cls, runs, 40, 10**6, summary_only):
        (alone := cls(rng=runs[place][0], **runs[place][1])).run_for(40)
        assert model.summary(False) == alone.summary(False)
        if not summary_only:
            model.run_for(3), alone.run_for(3)
            assert same_records(model, alone)
        seen += 1
    assert seen == len(runs)


def test_a_run_that_fails_leaves_the_others_their_rows(monkeypatch):
    class Sharer(Person):
        def perceive(self):
            self.exposure = 6 // len(self.neighbours)

    plan = {"model": Epidemic, "agent_class": Sharer, "seeds": 80, "steps": 5, "set": {"mean_degree": 4.5}}
    tables = []
    for threshold in (0, 10**9):
        monkeypatch.setattr(side_by_side, "WORTH_COMPILING", threshold)
        with pytest.warns(UserWarning, match="ZeroDivisionError"):
            tables.append(sweep(plan, workers=1))
    assert tables[0].equals(tables[1])
    assert 0 < tables[0].error.notna().sum() < 20


@pytest.mark.parametrize(("cls", "state"), [(WorkshopModel, "trust_mean"), (Epidemic, "exposure")])
def test_particles_in_lanes_follow_those_that_are_models(cls, state):
    network, chance = Network.from_graph(nx.path_graph(4)), np.random.default_rng(0)
    fast, slow = (
        particles(lambda seed: cls(rng=seed, network=network), np.arange(40), lanes)
        for lanes in (True, False)
    )
    assert isinstance(fast, InLanes)
    for step in range(12):
        observed, sources = chance.integers(-1, 2, (40, 4) if step % 2 else 4), chance.integers(40, size=40)
        assert np.array_equal(fast.step(observed), slow.step(observed))
        fast.resample(sources), slow.resample(sources)
        assert np.array_equal(fast.agents(state), slow.agents(state))
    for one, other in zip(*(each.as_models(np.array([3, 35])) for each in (fast, slow)), strict=True):
        one.run_for(5), other.run_for(5)
        assert one.steps == 17
        assert np.array_equal(one.column(state), other.column(state))
    with pytest.raises(NeedsPython):
        fast.step(np.full(4, 7))
    with pytest.raises(ValueError, match="recorded as choosing 7"):
        slow.step(np.full(4, 7))


@pytest.mark.parametrize("cls", [WorkshopModel, Epidemic])
def test_summaries_need_no_model_for_each_run(cls):
    runs = [(seed, {"record_agents": False}) for seed in range(20)]
    models = [model for _, model in side_by_side.finished(cls, runs, 5, 10**6, summary_only=True)]
    assert len(models) == 20
    assert len(set(map(id, models))) == 1
