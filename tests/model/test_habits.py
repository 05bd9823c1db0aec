"""What a Mesa user writes from habit works as in Mesa, or is refused with the way to do it."""

import copy
import dataclasses
import pickle

import mesa
import pytest
from mesa.experimental.scenarios import Scenario as MesaScenario

from itinerant.agents import WorkshopAgent
from itinerant.model import MODELS, IsingModel, WorkshopModel
from itinerant.model.engine import allocation
from itinerant.model.scenario import Scenario
from itinerant.model.timeline import Timeline

pytestmark = pytest.mark.filterwarnings("ignore::itinerant.model.RunsInPython")


def table(model, steps=30):
    model.run_for(steps)
    return model.datacollector.get_model_vars_dataframe()


@pytest.mark.parametrize("name", ["workshop", "culture", "ising"])
@pytest.mark.parametrize("style", ["collect first", "collect last", "phases"])
def test_the_tutorials_step(name, style):
    class Own(MODELS[name]):
        def step(self):
            if style == "collect first":
                self.datacollector.collect(self)
            for method in ("perceive", "plan", "act") if style == "phases" else ("step",):
                self.agents.shuffle_do(method)
            if style == "collect last":
                self.datacollector.collect(self)

    assert table(Own(rng=3, n_agents=8)).equals(table(MODELS[name](rng=3, n_agents=8)))


def test_a_step_that_loops_over_the_agents():
    def step(self):
        for agent in self.agents:
            agent.step()

    assert table(type("Own", (WorkshopModel,), {"step": step})(rng=3)).equals(table(WorkshopModel(rng=3)))
    with pytest.raises(ValueError, match="shuffle_do"):
        type("Own", (IsingModel,), {"step": step})().step()


def test_agents_cannot_act_twice_or_between_steps():
    class Twice(WorkshopModel):
        def step(self):
            self.agents.do("step")
            super().step()

    for act in (Twice().step, lambda: WorkshopModel().agents.do("step")):
        with pytest.raises(ValueError, match=r"super\(\)\.step"):
            act()


def test_a_new_seed_changes_the_future_and_is_replayed():
    (model := WorkshopModel(rng=3)).run_for(10)
    forks = [copy.deepcopy(model) for _ in range(3)]
    forks[0].reset_rng(7), forks[1].reset_randomizer(7), forks[2].reset_rng(8)
    one, same, other, unchanged = (table(each).trust for each in (*forks, model))
    assert one.equals(same)
    assert one[:11].equals(unchanged[:11])
    assert len({each[11] for each in (one, other, unchanged)}) == 3
    assert table(Scenario.from_json(Scenario.of(forks[0]).to_json()).build(), 40).trust.equals(one)
    with pytest.raises(ValueError, match="reset_rng"):
        model.seed = 5


def test_a_class_attribute_is_a_default():
    class Strong(WorkshopModel):
        trust_coupling = 0.9
        n_agents = 9

    class Thrifty(WorkshopAgent):
        express_cost = 0.01

    class Tired(WorkshopAgent):
        stamina = 0.1

    assert table(Strong(rng=3)).equals(table(WorkshopModel(rng=3, trust_coupling=0.9, n_agents=9)))
    assert (Strong().trust_coupling, Strong(trust_coupling=0.1).trust_coupling) == (0.9, 0.1)
    assert table(WorkshopModel(rng=3, agent_class=Thrifty)).equals(
        table(WorkshopModel(rng=3, express_cost=0.01))
    )
    assert WorkshopModel(agent_class=Thrifty, express_cost=0.5).agent_at(0).express_cost == 0.5
    assert WorkshopModel(agent_class={1: Thrifty}, express_cost=0.5).agents.get("express_cost")[:3] == [
        0.5,
        0.01,
        0.5,
    ]
    assert WorkshopModel(agent_class={1: Tired}).column("stamina")[:3].tolist() == [1, 0.1, 1]
    Strong.trust_coupling = 0.2
    assert Strong().parameters.trust_coupling == 0.2
    Strong.trust_coupling = -1
    with pytest.raises(ValueError, match="trust_coupling must be"):
        Strong()


def test_a_parameter_is_an_attribute():
    expected, by_agents, by_model = (
        table(WorkshopModel(rng=3, express_cost=0.9)),
        WorkshopModel(rng=3),
        WorkshopModel(rng=3),
    )
    by_agents.agents.set("express_cost", 0.9)
    by_model.express_cost = 0.9
    assert table(by_agents).equals(expected)
    assert table(by_model).equals(expected)
    with pytest.raises(ValueError, match=r"model\.set"):
        by_agents.agents.set("trust_decay", 0.1)
    with pytest.raises(ValueError, match="model's own"):
        by_model.history = []


def test_mesas_scenario():
    model = WorkshopModel(scenario=MesaScenario(rng=4, n_agents=20))
    assert (model.seed, len(model.agents)) == (4, 20)
    with pytest.raises(ValueError, match="Did you mean 'n_agents'"):
        WorkshopModel(scenario=MesaScenario(agents=20))
    with pytest.raises(ValueError, match="also given"):
        WorkshopModel(scenario=MesaScenario(n_agents=20), n_agents=5)


def test_a_patch_holds_before_any_agent_object_exists(monkeypatch):
    def tired(self, model):
        mesa.Agent.__init__(self, model)
        self.stamina = 0.25

    with monkeypatch.context() as patch:
        patch.setattr(WorkshopAgent, "step", lambda self: setattr(self, "action", 1), raising=False)
        assert table(WorkshopModel()).chat_rate[1:].eq(1).all()
    with monkeypatch.context() as patch:
        patch.setattr(WorkshopAgent, "__init__", tired)
        assert WorkshopModel().mean_stamina == 0.25
    assert table(WorkshopModel(rng=3)).expression_rate.any()


def test_an_override_that_moves_from_agent_to_agent():
    model = WorkshopModel(rng=3, action_precision=0)
    for agent in model.agents:
        agent.act = lambda agent=agent: setattr(agent, "action", 1)
        model.run_for(10)
        del agent.act
        assert (model.history.agents("action")[-10:] == 1).all(axis=0).tolist() == [
            each is agent for each in model.agents
        ]


def test_a_dataclass_is_refused():
    with pytest.raises(ValueError, match="Take @dataclass off"):
        WorkshopModel(agent_class=dataclasses.dataclass(type("Data", (WorkshopAgent,), {})))


def test_a_copy_gets_its_own_of_a_patched_closure():
    model, calls = WorkshopModel(rng=3), []
    agent = model.agent_at(0)
    usual = agent.act

    def act():
        usual()
        calls.append(1)
        agent.stamina = 0.5

    agent.act = act
    model.explain(0), Timeline(copy.deepcopy(model)).run_for(3)
    (fork := copy.deepcopy(model)).run_for(5)
    assert (agent.stamina, agent.action, calls) == (1, 0, [])
    assert table(model, 5).equals(table(fork, 0))


@pytest.mark.parametrize(
    ("max_steps", "period", "stop"), [(60, -1, None), (130, -1, None), (100, 7, None), (100, -1, 55)]
)
def test_batch_run_has_its_outcomes_wherever_the_run_ends(max_steps, period, stop):
    class Stopping(WorkshopModel):
        def step(self):
            super().step()
            self.running = self.steps != stop

    options = {"max_steps": max_steps, "data_collection_period": period, "display_progress": False}
    last = mesa.batch_run(Stopping, {"summary_at": 100, "record_agents": False}, rng=[3], **options)[-1]
    (model := Stopping(rng=3)).run_model(max_steps)
    assert (last["Step"], last["mean_expression"]) == (stop or max_steps, model.summary()["mean_expression"])


def test_mesas_collector_and_its_reporters():
    model = WorkshopModel(
        rng=3,
        model_reporters={"sum": [max, [1, 2]]},
        agent_reporters={"scaled": [lambda a, k: a.unique_id * k, [10]]},
    )
    assert table(model, 2)["sum"].tolist() == [2] * 3
    assert model.datacollector.get_agent_vars_dataframe().scaled.iloc[-1] == 60
    model.datacollector = mesa.DataCollector({"trust": "trust"})
    for _ in range(10):
        model.step()
        model.datacollector.collect(model)
    assert model.datacollector.model_vars["trust"] == model.history.world("trust")[3:].tolist()
    with pytest.raises(ValueError, match="What is recorded: action"):
        pickle.loads(pickle.dumps(WorkshopModel())).history.agents("trust_variance")


@pytest.mark.parametrize(
    ("line", "file"),
    [("0::/jobs/7", "jobs/memory.max"), ("4:memory:/jobs/7", "memory/jobs/7/memory.limit_in_bytes")],
)
def test_a_containers_limit_counts(monkeypatch, tmp_path, line, file):
    (tmp_path / "self").write_text(line)
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text("300000000\n")
    monkeypatch.setattr(allocation, "CGROUPS", tmp_path)
    monkeypatch.setattr(allocation, "MEMBERSHIP", tmp_path / "self")
    with pytest.raises(ValueError, match="can be had"):
        WorkshopModel(n_agents=1000).run_for(10_000)
