"""Plain Python is honoured wherever a student may put it."""

import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import mesa
import networkx as nx
import pytest

import itinerant.agents
import itinerant.model
from itinerant.agents import CultureAgent, WorkshopAgent
from itinerant.agents.workshop import dynamics
from itinerant.model import CultureModel, WorkshopModel

pytestmark = pytest.mark.filterwarnings("ignore::itinerant.model.RunsInPython")


class Mute(WorkshopAgent):
    def expected_free_energy(self, action):
        return super().expected_free_energy(action) + 1e3 * (action == 2)


def expressions(model, steps=30):
    """How often each agent expresses in the next steps."""
    model.run_for(steps)
    return (model.history.agents("action")[-steps:] == 2).sum(axis=0)


def test_a_helper_for_all_or_some():
    assert expressions(WorkshopModel(rng=1)).all()
    assert not expressions(WorkshopModel(rng=1, agent_class=Mute)).any()
    counts = expressions(WorkshopModel(rng=1, agent_class={"c": Mute}, network=nx.complete_graph("abcdef")))
    assert list(counts > 0) == [True, True, False, True, True, True]


def test_an_instance_attribute_in_mid_run():
    model = WorkshopModel(rng=1)
    agent = model.agent_at(2)
    model.step()
    agent.act = lambda: setattr(agent, "action", 1)
    model.run_for(5)
    assert list(model.history.agents("action")[2:, 2]) == [1] * 5


def test_monkeypatches(monkeypatch):
    linear = WorkshopModel(rng=1, hill_strength=0, cooperative_discount=0)
    linear.run_for(30)
    with monkeypatch.context() as patch:
        patch.setattr(dynamics, "hill", lambda x, threshold, steepness: 0.0)
        patched = WorkshopModel(rng=1)
        patched.run_for(30)
        assert patched.world.trust == linear.world.trust
    with monkeypatch.context() as patch:
        model = WorkshopModel(rng=1)
        model.step()
        patch.setattr(WorkshopAgent, "act", lambda self: setattr(self, "action", 0))
        assert not expressions(model).any()
    assert expressions(WorkshopModel(rng=1)).all()


def test_own_attributes_reporters_and_parameters():
    class Facilitator(WorkshopAgent):
        reporters = {"turns": "turns", "log": lambda agent: agent.log}

        def __init__(self, model):
            super().__init__(model)
            self.turns, self.log, self.stamina = 0, [], 0.5
            self.p.express_cost = 0

        def act(self):
            self.turns += 1
            self.log.append(self.model.steps)
            self.action = 2

    model = WorkshopModel(
        rng=1, agent_class={0: Facilitator}, model_reporters={"twice": lambda m: 2 * m.steps}
    )
    model.run_for(3)
    table = model.datacollector.get_agent_vars_dataframe()
    own, other = table.xs(1, level="AgentID"), table.xs(2, level="AgentID")
    assert list(own.turns) == [0, 1, 2, 3]
    assert list(own.log) == [[], [1], [1, 2], [1, 2, 3]]
    assert list(own.stamina) == [0.5] * 4
    assert other.turns.isna().all()
    assert other.stamina.iloc[-1] < 1
    assert list(model.datacollector.get_model_vars_dataframe().twice) == [0, 2, 4, 6]


def test_a_parameter_changed_within_a_step_counts_in_that_step():
    class Tireless(WorkshopAgent):
        def act(self):
            self.action, self.p.express_cost = 2, 0

    model = WorkshopModel(rng=1, agent_class=Tireless)
    model.step()
    assert model.world.mean_stamina == 1


def test_a_model_subclass_and_a_stock_collector():
    class Draining(WorkshopModel):
        def step(self):
            super().step()
            self.column("stamina")[:] = 0
            self.datacollector.collect(self)

    class Stock(WorkshopModel):
        def __init__(self, **settings):
            super().__init__(**settings)
            self.datacollector = mesa.DataCollector(
                {name: name for name in self.description.columns},
                {"node": "pos", **{name: name for name in self.description.agent_columns}},
            )
            self.datacollector.collect(self)

        def step(self):
            super().step()
            self.datacollector.collect(self)

    model = Draining(rng=1)
    model.run_for(3)
    assert list(model.datacollector.get_model_vars_dataframe().mean_stamina) == [1, 0, 0, 0]
    options = {"rng": [1, 2], "max_steps": 9, "data_collection_period": 2, "display_progress": False}
    assert mesa.batch_run(Stock, {"n_agents": [3]}, **options) == mesa.batch_run(
        WorkshopModel, {"n_agents": [3]}, **options
    )


@pytest.mark.parametrize(("cls", "base"), [(WorkshopModel, WorkshopAgent), (CultureModel, CultureAgent)])
@pytest.mark.parametrize("value", [math.nan, -math.inf, math.inf])
def test_a_free_energy_that_is_not_finite_names_the_agent(cls, base, value):
    broken = type("Broken", (base,), {"expected_free_energy": lambda self, option: value})
    model = cls(rng=1, agent_class={3: broken})
    with pytest.raises(ValueError, match=r"Broken on node 3, at step 1, .* not finite"):
        model.step()
    with pytest.raises(RuntimeError, match="broken off"):
        model.step()


def test_impossible_choices_are_refused():
    class Dancer(WorkshopAgent):
        def act(self):
            self.action = 3

    class Wanderer(CultureAgent):
        def act(self):
            self.host = self.model.agent_at(4)

    with pytest.raises(ValueError, match="chose action 3"):
        WorkshopModel(agent_class=Dancer).step()
    with pytest.raises(ValueError, match=r"node 0, .* visit 4, who is not its neighbour"):
        CultureModel(network=nx.path_graph(5), agent_class={0: Wanderer}).step()
    with pytest.raises(ValueError, match="add_agent"):
        WorkshopAgent(WorkshopModel())


@pytest.mark.parametrize("cls", [WorkshopModel, CultureModel])
def test_an_explanation_gives_the_numbers_of_the_next_step(cls):
    base = cls.agent_class
    shifted = type(
        "Shifted", (base,), {"expected_free_energy": lambda s, o: base.expected_free_energy(s, o) + 2}
    )
    model = cls(rng=1, agent_class={2: shifted})
    model.run_for(12)
    why = model.explain(2)
    model.step()
    agent, (chosen,) = model.agent_at(2), [choice for choice in why.choices if choice.chosen]
    assert why.step == 13
    assert sum(choice.probability for choice in why.choices) == pytest.approx(1)
    assert all(choice.terms["override"] == pytest.approx(2) for choice in why.choices)
    assert sum(chosen.terms.values()) == pytest.approx(chosen.free_energy)
    if cls is WorkshopModel:
        assert why.choices[agent.action] is chosen
        assert why.choices[1].free_energy == agent.chat_free_energy
    else:
        assert (chosen.free_energy, chosen.probability) in [
            (o.free_energy, o.probability) for o in agent.options
        ]


def test_editing_an_equation_takes_effect_on_the_next_run(tmp_path):
    for package in (itinerant.agents, itinerant.model):
        source = Path(package.__file__).parent
        shutil.copytree(
            source, tmp_path / "itinerant" / source.name, ignore=shutil.ignore_patterns("__pycache__")
        )
    script = "from itinerant.model import IsingModel\n"
    script += "m = IsingModel(rng=1); m.run_for(50); print(m.world.expression_rate)"

    def run():
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
        done = subprocess.run(
            [sys.executable, "-c", script], env=environment, cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return float(done.stdout), done.stderr

    def edit(name, old, new):
        path = tmp_path / "itinerant/agents" / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    assert 0 < run()[0] < 1
    # A callee in another file, which numba's own cache would miss.
    edit("elementary.py", "below / (below + above)", "1.0")
    assert run() == (1, "")
    edit("ising/agent.py", "sigmoid(2.0 *", "__import__('statistics').mean([0.0]) * (2.0 *")
    rate, warning = run()
    assert rate == 0
    assert "IsingAgent.plan runs in Python" in warning
