"""Subclasses, worlds and models of one's own compile, and every tool takes them."""

import copy
import json
import pickle
import re
from enum import IntEnum
from typing import Literal

import mesa
import networkx as nx
import pytest
from click.testing import CliRunner

from itinerant.agents import CultureAgent, NetworkAgent, WorkshopAgent, parameter
from itinerant.batch import sweep
from itinerant.batch.calibration import calibrate
from itinerant.cli import main
from itinerant.model import (
    CultureModel,
    CultureWorld,
    DyadModel,
    NetworkModel,
    NetworkWorld,
    WorkshopModel,
    WorkshopWorld,
)
from itinerant.model.timeline import Timeline
from tests.model.grammar import load
from tests.model.leader import Leader
from tests.model.running import ran, same_records

pytestmark = pytest.mark.filterwarnings("error::itinerant.model.RunsInPython")


class Fickle(WorkshopWorld):
    lost: float = 0.0

    def update_trust(self):
        super().update_trust()
        self.lost = 0.1 * self.trust
        self.trust *= 0.9


class Person(NetworkAgent):
    spread: float = parameter(0.1, low=0, high=1)
    recovery: float = parameter(0.2, low=0, high=1)
    infected: bool = False
    exposure: int = 0

    def setup(self):
        self.infected = self.random.random() < 0.1

    def perceive(self):
        self.exposure = sum(other.infected for other in self.neighbours)

    def act(self):
        chance = 1 - self.recovery if self.infected else 1 - (1 - self.spread) ** self.exposure
        self.infected = self.random.random() < chance


class Epidemic(NetworkModel):
    agent_class = Person


def both_ways(cls, steps=40, **arguments):
    """A compiled run, which is checked against the same in Python."""
    compiled, interpreted = (ran(cls(rng=1, interpreted=each, **arguments), steps) for each in (False, True))
    assert compiled.is_compiled and same_records(compiled, interpreted)
    return compiled


def test_a_subclass_and_a_world():
    model = both_ways(WorkshopModel, agent_class={0: Leader}, world_class=Fickle, strength=3)
    steps, agents = (
        model.datacollector.get_model_vars_dataframe(),
        model.datacollector.get_agent_vars_dataframe(),
    )
    assert steps.lost[1:].tolist() == pytest.approx((steps.trust[1:] / 9).tolist())
    assert agents.bursts[40, 1] == (agents.action.xs(1, level="AgentID") == 2).sum() > 0
    assert agents.bursts.count() == 41
    model.set(strength=1.5)
    assert [choice.terms.get("override", 0) for choice in model.explain(0).choices] == pytest.approx(
        [0, 0, -1.5]
    )
    assert (model.strength, model.agent_at(0).strength, Leader.strength) == (1.5, 1.5, 0.2)
    for twin in (copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        twin.run_for(5)
        assert (twin.is_compiled, twin.strength) == (True, 1.5)
    with pytest.raises(ValueError, match="strength must be a number from 0 to 10"):
        WorkshopModel(agent_class=Leader, strength=11)
    with pytest.raises(ValueError, match="Unknown parameter 'strength'"):
        WorkshopModel(strength=1)


def test_cultures_world_and_agents():
    class Deaf(CultureWorld):
        hearing: float = parameter(0.5)

        def draw_traits(self, agent):
            super().draw_traits(agent)
            agent.sensitivity *= self.hearing

    class Homely(CultureAgent):
        comfort: float = parameter(50)

        def expected_free_energy(self, option):
            return super().expected_free_energy(option) - self.comfort * (option.partner is self)

    model = both_ways(CultureModel, 10, world_class=Deaf, agent_class={3: Homely}, n_agents=12)
    assert model.column("sensitivity") == pytest.approx(
        CultureModel(rng=1, n_agents=12).column("sensitivity") / 2
    )
    assert set(model.history.agents("host")[:, 3]) == {3}
    assert len(both_ways(DyadModel, 5, agent_class=Homely, comfort=0).visits()) == 10


@pytest.mark.parametrize("network", ["erdos_renyi", "complete", "karate_club"])
def test_a_whole_model(network):
    model = both_ways(Epidemic, 15, network=network, heterogeneity={"spread": 0.3})
    infected, graph = model.history.agents("infected"), nx.to_numpy_array(model.grid.G, weight=None)
    assert (model.history.agents("exposure")[1:] == infected[:-1] @ graph).all()
    assert model.history.world("mean_infected") == pytest.approx(infected.mean(axis=1))
    assert model.summary()["final_mean_infected"] == infected[-1].mean() > 0
    assert model.figure().axes


def test_every_tool_takes_it():
    (model := Epidemic(rng=2, spread=0.3, n_agents=30)).run_for(20)
    expected = model.summary()["final_mean_exposure"]
    settings = {"spread": 0.3, "n_agents": 30, "summary_at": 20}
    assert (
        mesa.batch_run(Epidemic, settings, rng=[2], max_steps=20, display_progress=False)[0][
            "final_mean_exposure"
        ]
        == expected
    )
    plan = {
        "model": Epidemic,
        "seeds": [2],
        "steps": 20,
        "set": {"n_agents": 30},
        "vary": {"spread": [0.3, 0.0]},
    }
    assert sweep(plan).final_mean_exposure[0] == expected
    (timeline := Timeline(Epidemic(rng=2, spread=0.3, n_agents=30))).run_for(100)
    assert timeline.at(20).mean_exposure == expected
    assert timeline.why(0, 20).beliefs
    # With no spread, a share of 0.1 (1 - recovery) is left after one step.
    target = {"outcome": "final_mean_infected", "value": 0.05, "tolerance": 0.005}
    targets = {
        "model": Epidemic,
        "fit": {"recovery": [0, 1]},
        "set": {"spread": 0, "n_agents": 1000},
        "steps": 1,
        "target": [target],
        "generations": 12,
    }
    assert calibrate(targets, workers=1).values["recovery"] == pytest.approx(0.5, abs=0.06)


def test_a_subclasss_parameter_is_sampled():
    sample = {"method": "latin_hypercube", "points": 12, "ranges": {"strength": [0, 10]}}
    runs = sweep(
        {"model": "workshop", "agent_class": Leader, "seeds": 1, "diagnose": False, "sample": sample}
    )
    (model := WorkshopModel(rng=0, agent_class=Leader, strength=runs.strength[5])).run_for(400)
    assert runs.preference_rise[5] == model.summary(False)["preference_rise"]
    assert runs.preference_rise.nunique() == 12


def test_random_turns_are_whole_shuffled_and_may_change_a_partner():
    class Clock(NetworkWorld):
        turns: int = 0

    class Trader(NetworkAgent):
        wealth: int = 1
        turn: int = 0

        def step(self):
            self.turn = self.world.turns % 4
            self.world.turns += 1
            if self.wealth:
                self.random.choice(self.neighbours).wealth += 1
                self.wealth -= 1

    class Market(NetworkModel):
        agent_class, world_class, activation, network, n_agents = Trader, Clock, "random", "complete", 4

    model = both_ways(Market, 600)
    orders = [tuple(row) for row in model.history.agents("turn")[1:]]
    assert {tuple(sorted(order)) for order in orders} == {(0, 1, 2, 3)}
    assert 10 < min(map(orders.count, orders)) <= max(map(orders.count, orders)) < 45
    assert len(set(orders)) == 24
    assert set(model.history.world("mean_wealth")) == {1}
    assert model.history.agents("wealth").max() == 4


class Level(IntEnum):
    LOW = 1
    HIGH = 10


WELL, ILL = "well", "ill"


def test_states_with_names():
    class Patient(NetworkAgent):
        manner: str = parameter("calm", choices=["calm", "rash"])
        state: str = WELL
        level: Level = Level.LOW
        side: Literal["left", "right"] = "left"
        score: float = 0.0

        def act(self):
            match self.state:
                case "well" if self.manner == "rash":
                    self.state, self.level = ILL, Level.HIGH
                case _:
                    self.state = WELL
            self.score = self.level * 2 + (self.level > 5)

    model = both_ways(type("Ward", (NetworkModel,), {"agent_class": Patient}), 3, manner="rash", n_agents=3)
    assert model.history.world("share_state_ill").tolist() == [0, 1, 0, 1]
    assert (model.share_level_high, model.share_side_left, model.mean_score) == (1, 1, 21)
    assert pickle.loads(pickle.dumps(model.column("state"))).tolist() == ["ill"] * 3


def agent(**members):
    return type(
        "Mine", (NetworkAgent,), {"act": lambda self: None, "__annotations__": {"x": float}} | members
    )


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({}, "needs its agents' class"),
        ({"agent_class": mesa.Agent}, "subclass of NetworkAgent"),
        ({"agent_class": agent(act=NetworkAgent.act)}, "never acts"),
        ({"agent_class": agent(__annotations__={})}, "no state to record"),
        ({"agent_class": agent(x="much")}, "x is declared as float"),
        ({"agent_class": agent(__annotations__={"pos": float})}, "belongs to the model"),
        ({"agent_class": agent(rate=parameter(2, high=1))}, "rate must be"),
        ({"agent_class": agent(rate=parameter("fast"))}, "choices"),
        ({"agent_class": agent(rewiring=parameter(0.1))}, "uses itself"),
        ({"agent_class": agent(percieve=lambda self: 0)}, "Did you mean perceive"),
        ({"agent_class": agent(__init__=lambda self: None)}, "write `def setup"),
        ({"agent_class": type("Plain", (), {})}, r"class Plain\(NetworkAgent\)"),
        ({"agent_class": agent(), "n_agent": 5}, "Did you mean n_agents"),
        ({"agent_class": agent(plan=lambda: 0)}, "needs `self`"),
        ({"agent_class": agent(), "activation": "shuffled"}, '"phases" or "random"'),
        ({"agent_class": agent(), "passes": ("agent.dance",)}, "does not have"),
        ({"agent_class": agent(), "look": {"color": "x"}}, "Did you mean 'colour'"),
        (
            {"agent_class": agent(), "world_class": type("Sky", (NetworkWorld,), {"step": lambda self: 0})},
            "passes",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_slip_gets_one_message(members, message):
    with pytest.raises(ValueError, match=message):
        type("Mine", (NetworkModel,), members)()


@pytest.mark.parametrize(
    ("in_agent", "in_model", "message"),
    [
        ("def step(self): self.x = 2", "", "Mine.act would never run"),
        ("def update(self): self.x = 2", "", "Nothing calls Mine.update"),
        ("", "def setup(self): self.agents[0].x = 2", "Nothing calls Group.setup. .* the world's"),
    ],
)
def test_a_method_that_would_never_run_is_refused(in_agent, in_model, message):
    source = f"""
from itinerant.agents import NetworkAgent
from itinerant.model import NetworkModel

class Mine(NetworkAgent):
    x: float = 0.0
    def act(self): self.x = 1
    {in_agent}

class Group(NetworkModel):
    agent_class = Mine
    {in_model}
"""
    with pytest.raises(ValueError, match=message):
        load(source, f"<{message}>")["Group"]()


def test_methods_that_something_does_call_are_not_refused():
    class Stepper(NetworkAgent):
        x: float = 0.0

        def step(self):
            super().step()

        def act(self):
            self.x += 1

        def update(self):
            self.x *= 2

    class Listed(NetworkModel):
        agent_class, passes = Stepper, ("agent.act", "agent.update")

    assert ran(Listed(), 2).mean_x == 6


def test_a_forgotten_return_is_named():
    class Shy(WorkshopAgent):
        def expected_free_energy(self, action):  # noqa: RET503
            if action == 2:
                return super().expected_free_energy(action) + 1

    line = Shy.expected_free_energy.__code__.co_firstlineno
    with pytest.raises(ValueError, match=f"line {line}: Shy.expected_free_energy has given None"):
        WorkshopModel(agent_class=Shy).step()


def test_a_choice_is_explained_and_its_probabilities_are_checked():
    class Gambler(NetworkAgent):
        stake: float = parameter(0.25)
        won: int = 0

        def act(self):
            self.won += self.noise.happens(0, 0.5) + self.noise.choose(1, 1 - self.stake, self.stake)

    why = Epidemic(agent_class=Gambler, rng=1).explain(0)
    assert [(each.label, each.probability) for each in why.choices] == [
        ("No", 0.5),
        ("Yes", 0.5),
        ("Option 0", 0.75),
        ("Option 1", 0.25),
    ]
    assert re.search(r"^Option 1.* 0.250$", str(why), re.MULTILINE)
    with pytest.raises(ValueError, match="are below 0"):
        Epidemic(agent_class=Gambler, stake=1.5).step()


def test_a_world_with_a_named_state_is_rewound():
    class Year(NetworkWorld):
        season: str = "winter"

        def update(self):
            self.season = "summer" if self.step % 2 else "winter"

    assert ran(Timeline(Epidemic(world_class=Year, rng=1)), 6).at(3).season == "summer"


def test_a_misspelt_assignment_is_refused():
    class Patient(NetworkAgent):
        infected: bool = False

        def setup(self):
            self.infected0 = self._infected = self.infected_at = self.infected

        def act(self):
            self.infected = True

    class Careless(Patient):
        def act(self):
            self.infectd = True

    model = type("Ward", (NetworkModel,), {"agent_class": Patient})(rng=1)
    model.step()
    assert model.mean_infected == 1
    with pytest.raises(ValueError, match=r"line \d+: nothing reads infectd. Did you mean infected"):
        type(model)(agent_class=Careless)


def test_the_starter_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = CliRunner().invoke
    assert run(main, ["new", "tall_tale"]).exit_code == 0
    summaries = [
        json.loads(run(main, ["run", "tall_tale.py:TallTale", "--seed", "1", "--json", *more]).stdout)
        for more in ([], ["--interpreted"])
    ]
    assert summaries[0] == summaries[1]
    assert summaries[0]["final_mean_believes"] > 0
    assert "would be overwritten" in run(main, ["new", "tall_tale"]).stderr
    assert run(main, ["new", "mine", "--like", "voter"]).exit_code == 0
    assert "first_share" in run(main, ["params", "mine.py"]).stdout
