"""People come and go, and ties form and break."""

import collections
import copy
import itertools
import pickle
import random
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy.stats

from itinerant.agents import NetworkAgent, WorkshopAgent
from itinerant.batch import sweep
from itinerant.model import CultureModel, IsingModel, NetworkModel, NetworkWorld, WorkshopModel, WorkshopWorld
from itinerant.model.contacts import contact_windows
from itinerant.model.scenario import Scenario
from itinerant.model.timeline import Timeline
from tests.model.leader import Leader
from tests.model.running import same_records
from tests.plain import culture, workshop
from tests.plain.luck import NEWCOMERS, SharedLuck


class Person(NetworkAgent):
    warmth: float = 0.0

    def setup(self):
        self.warmth = self.random.random()

    def act(self):
        self.warmth = 0.5 * self.random.random() + 0.1 * sum(other.warmth for other in self.neighbours)


class Warming(NetworkModel):
    agent_class = Person


every_model = pytest.mark.parametrize("cls", [WorkshopModel, CultureModel, IsingModel, Warming])
TWO_GROUPS = nx.disjoint_union(nx.cycle_graph(5), nx.cycle_graph(5))


def tables(model):
    return model.datacollector.get_model_vars_dataframe(), model.datacollector.get_agent_vars_dataframe()


def random_changes(graph, chance, newcomers):
    """A few changes, which are made to `graph`."""
    touched = set()
    for _ in range(chance.randint(0, 3)):
        one, other = sorted(chance.sample(sorted(graph), 2))
        kind = chance.choices(["tie", "add_agent", "remove_agent"], [6, 1, 1])[0]
        if kind == "tie" and (one, other) not in touched:
            touched.add((one, other))
            kind = "remove_tie" if graph.has_edge(one, other) else "add_tie"
            (graph.remove_edge if kind == "remove_tie" else graph.add_edge)(one, other)
            yield kind, (one, other)
        elif kind == "add_agent":
            graph.add_edges_from([(node := next(newcomers), one), (node, other)])
            touched |= {(one, node), (other, node)}
            yield kind, (node, [one, other])
        elif kind == "remove_agent" and len(graph) > 5:
            graph.remove_node(other)
            yield kind, (other,)


def change_plain(plain, kind, arguments, make):
    graph = plain.grid.G
    if kind == "add_tie":
        graph.add_edge(*arguments, w=0.0)
    elif kind == "remove_tie":
        graph.remove_edge(*arguments)
    elif kind == "add_agent":
        graph.add_node(arguments[0], agent=[])
        graph.add_edges_from(((arguments[0], other) for other in arguments[1]), w=0.0)
        plain.grid.place_agent(make(arguments[0]), arguments[0])
    else:
        graph.nodes[arguments[0]]["agent"][0].remove()
        graph.remove_node(arguments[0])


def assert_same_state(model, plain, names, tolerance):
    assert [agent.pos for agent in model.agents] == [agent.pos for agent in plain.agents]
    for ours, theirs in names.items():
        assert model.column(ours) == pytest.approx(plain.agents.get(theirs), abs=tolerance)


@pytest.mark.parametrize("interpreted", [False, True])
def test_the_workshop_follows_the_plain_one(interpreted):
    model = WorkshopModel(rng=2, n_agents=9, interpreted=interpreted, action_precision=1)
    plain = workshop.PlainWorkshop(2, graph := model.network.graph(), SharedLuck, action_precision=1)
    graph, chance, newcomers = nx.Graph(graph.edges), random.Random(0), itertools.count(NEWCOMERS)
    graph.add_nodes_from(range(9))
    for _ in range(120):
        for kind, arguments in random_changes(graph, chance, newcomers):
            getattr(model, kind)(*arguments)
            change_plain(plain, kind, arguments, lambda node: workshop.PlainAgent(plain, plain.p))
        plain.at = {agent.pos: agent for agent in plain.agents}
        for agent in plain.agents:
            known = getattr(agent, "ties", {})
            agent.meet()
            agent.ties = {other: known.get(other, fresh) for other, fresh in agent.ties.items()}
        model.step(), plain.step()
        assert_same_state(model, plain, {"action": "action", "empowerment": "u", "trust_mean": "m"}, 1e-9)
    assert model.mean_stamina == pytest.approx(plain.mean("h"))
    assert nx.utils.edges_equal(model.grid.G.edges, graph.edges)
    assert model.is_compiled is not interpreted


@pytest.mark.parametrize("interpreted", [False, True])
@pytest.mark.parametrize("network", ["complete", "erdos_renyi"])
def test_culture_follows_the_plain_one(interpreted, network):
    model = CultureModel(rng=2, n_agents=14, n_rogues=2, network=network, interpreted=interpreted)
    plain, graph = culture.PlainCulture(2, like=model), model.network.graph()
    chance, newcomers = random.Random(1), itertools.count(NEWCOMERS)

    def make(node):
        (agent := culture.PlainAgent(plain, False, False)).copy_traits(model.agent_at(node))
        return agent

    for _ in range(35):
        for kind, arguments in random_changes(graph, chance, newcomers):
            getattr(model, kind)(*arguments)
            change_plain(plain, kind, arguments, make)
        plain.ordinary = [agent for agent in plain.agents if not agent.rogue]
        model.step(), plain.step()
        assert_same_state(model, plain, {"belief": "x", "valence": "s"}, 1e-6)
        assert [agent.host.pos for agent in model.agents] == [agent.host.pos for agent in plain.agents]
    assert model.mean_belief == pytest.approx(plain.datacollector.model_vars["mean_belief"][-1])
    assert set(model.visits().visitor) <= set(model.history.nodes)


@every_model
@pytest.mark.parametrize("looks", [False, True])
@pytest.mark.parametrize("network", [TWO_GROUPS, "complete"], ids=["groups", "complete"])
def test_a_change_undone_at_once_changes_nothing(cls, looks, network):
    model, plain = (cls(rng=3, network=network, n_agents=10) for _ in range(2))
    for _ in range(3):
        model.run_for(9), plain.run_for(9)
        model.remove_tie(0, 1)
        assert not looks or model.agent_at(1) not in model.agent_at(0).neighbours
        model.add_tie(1, 0)
        model.add_agent("Cy", ties=[0, 7]).remove()
    for each in (model, plain):
        each.add_agent("Di", ties=[3])
        each.run_for(20)
    assert same_records(model, plain)


@pytest.mark.parametrize(
    "cls", [CultureModel, IsingModel, Warming, type("ByTurns", (Warming,), {"activation": "random"})]
)
def test_a_change_in_one_component_leaves_the_other_alone(cls):
    model, plain = (cls(rng=3, network=TWO_GROUPS) for _ in range(2))
    model.run_for(5), plain.run_for(5)
    model.agent_at(2).remove(), model.add_tie(0, 3), model.add_agent("Cy", ties=[1])
    for each in (model, plain):
        each.add_agent("Di", ties=[7])
        each.run_for(20)
    ours, theirs = (
        table[table.node.isin([*range(5, 10), "Di"])] for table in (tables(model)[1], tables(plain)[1])
    )
    assert ours.to_numpy().tolist() == theirs.to_numpy().tolist()


@every_model
def test_a_bad_change_is_refused_and_changes_nothing(cls):
    model, plain = (cls(rng=3, network=nx.path_graph(["Ann", "Bob", "Cy"])) for _ in range(2))
    model.run_for(3)
    for change, message in [
        (lambda: model.add_tie("Ann", "Zed"), "no node 'Zed'"),
        (lambda: model.add_tie("Ann", "Ann"), "tied to itself"),
        (lambda: model.add_tie("Ann", "Bob"), "tied already"),
        (lambda: model.remove_tie("Ann", "Cy"), "not tied"),
        (lambda: model.add_agent("Bob"), "already"),
        (lambda: model.add_agent("Di", ties=["Ann", "Zed"]), "no node 'Zed'"),
        (lambda: model.add_agent("Di", ties="Ann"), "must be a list"),
        (lambda: model.add_agent("Di", agent_class=int), "must be a subclass"),
        (lambda: model.add_agent("Di", values={"n_agents": 3}), "shared by the whole"),
        (lambda: model.intervene("remove_agent", node="Zed", step=9), "no node 'Zed'"),
        (lambda: model.grid.G.add_edge("Ann", "Cy"), "model.add_tie"),
        (lambda: model.grid.remove_agent(model.agent_at("Ann")), "model.add_tie"),
        (lambda: model.grid.move_agent(model.agent_at("Ann"), "Cy"), "model.add_tie"),
        (model.remove_all_agents, "at least one"),
    ]:
        with pytest.raises(ValueError, match=message):
            change()
    model.run_for(3), plain.run_for(6)
    assert same_records(model, plain)
    assert not model.interventions
    model.agents.remove(model.agent_at("Ann")), model.agent_at("Cy").remove()
    with pytest.raises(ValueError, match="last agent"):
        model.agent_at("Bob").remove()
    model.step()
    assert len(model.agents) == len(model.grid.G) == 1


def test_one_continuous_history():
    model = WorkshopModel(rng=1, network=nx.path_graph(["Ann", "Bob", "Cy"]))
    grid, bob = model.grid, model.agent_at("Bob")
    model.run_for(2)
    stamina = bob.stamina
    bob.remove()
    di = model.add_agent("Di", ties=["Ann"], agent_class=Leader, values={"strength": 3})
    assert (di.stamina, di.strength, di.ties[0].bond.trust, bob.stamina) == (1, 3, 0, stamina)
    assert grid.get_neighbors("Ann") == [di]
    model.run_for(2)
    steps, agents = tables(model)
    assert (
        agents.groupby("Step").node.agg(list).tolist()
        == [["Ann", "Bob", "Cy"]] * 3 + [["Ann", "Cy", "Di"]] * 2
    )
    assert agents.loc[4].index.tolist() == [1, 3, 4] == model.agents.get("unique_id")
    assert steps.mean_stamina.tolist() == pytest.approx(agents.groupby("Step").stamina.mean().tolist())
    assert agents.bursts.notna().tolist() == (agents.node == "Di").tolist()
    assert np.isnan(model.history.agents("stamina")).tolist() == [[0, 0, 0, 1]] * 3 + [[0, 1, 0, 0]] * 2
    assert model.history.nodes == ["Ann", "Bob", "Cy", "Di"]


CHANGES = [
    {"step": 5, "kind": "remove_tie", "nodes": [0, 1]},
    {"step": 5, "kind": "add_agent", "node": "Cy", "ties": [0, 4], "agent_class": Leader},
    {"step": 8, "kind": "set", "values": {"strength": 2}},
    {"step": 70, "kind": "add_tie", "nodes": ["Cy", 2]},
    {"step": 75, "kind": "remove_agent", "node": 3},
]


def test_a_stored_scenario_with_every_kind_of_change_opens():
    text = (Path(__file__).parents[1] / "stored" / "scenario-2-changes.json").read_bytes()
    scenario = Scenario.from_json(text)
    model = scenario.build()
    model.run_for(scenario.steps)
    assert sorted(map(sorted, model.grid.G.edges)) == [["Ann", "Di"], ["Cy", "Di"]]
    assert model.agent_at("Di").express_cost == 0.03


def test_changes_are_stored_rewound_copied_and_swept():
    model = WorkshopModel(rng=4, network=TWO_GROUPS)
    (timeline := Timeline(model)).run_for(0)
    for change in CHANGES:
        timeline.run_for(change["step"] - model.steps)
        model.intervene(**change)
    timeline.run_for(15)
    text = Scenario.of(model).to_json()
    with pytest.raises(ValueError, match="Leader"):
        Scenario.from_json(text)
    others = [
        Scenario.from_json(text, [Leader]).build(),
        timeline.at(2),
        timeline.at(72),
        pickle.loads(pickle.dumps(timeline.at(7))),
    ]
    for other in (*others, copy.deepcopy(model)):
        other.run_for(90 - other.steps)
        assert same_records(other, model)
    assert timeline.why("Cy", 80).node == "Cy"
    plan = {
        "model": "workshop",
        "seeds": [4],
        "steps": 90,
        "interventions": CHANGES,
        "set": {"network": TWO_GROUPS},
    }
    assert sweep(plan).preference_rise[0] == model.summary()["preference_rise"]
    assert model.figure().axes


class Turnover(WorkshopWorld):
    def update_trust(self):
        super().update_trust()
        if self.step % 3 == 0:
            self.random.choice(self.agents).remove()
            self.add_agent(ties=self.random.sample(self.agents, 2))


class Restless(WorkshopAgent):
    def act(self):
        super().act()
        other = self.random.choice(self.world.agents)
        if other is not self and self.action == 2:
            self.model.add_tie(self, other)
        elif self.neighbours and self.random.random() < 0.1:
            self.world.remove_tie(self, self.neighbours[0])


def test_agents_and_worlds_ask_for_changes_and_stay_compiled():
    compiled, interpreted = (
        WorkshopModel(rng=1, agent_class=Restless, world_class=Turnover, interpreted=each)
        for each in (False, True)
    )
    compiled.run_for(60), interpreted.run_for(60)
    assert compiled.is_compiled
    assert same_records(compiled, interpreted)
    assert len(compiled.history.nodes) == 6 + 19  # the last newcomer has yet to be recorded
    assert compiled.memory.count("agent") == 6
    assert not compiled.interventions


def test_a_change_asked_for_waits_for_the_end_of_the_step():
    class Leaver(Person):
        def act(self):
            self.warmth = len(self.neighbours)
            if self.unique_id == 1:
                self.remove()

    (model := Warming(agent_class=Leaver, network="complete", n_agents=4)).run_for(2)
    assert model.history.world("mean_warmth")[1:].tolist() == [3, 2]


def test_what_a_models_own_code_changes_is_not_done_twice_in_a_repeat():
    class Growing(Warming):
        def __init__(self, **arguments):
            super().__init__(**arguments)
            self.add_agent("Hub", ties=range(3))

        def step(self):
            super().step()
            self.add_agent(ties=["Hub"])

    (model := Growing(rng=1, n_agents=5)).run_for(4)
    (again := Scenario.of(model).build()).run_for(4)
    assert same_records(again, model)
    assert len(model.agent_at("Hub").neighbours) == 7


def test_contacts_drive_the_network(tmp_path):
    (path := tmp_path / "contacts.csv").write_text("time,source,target\n100,A,B\n105,B,A\n110,B,C\n135,A,C\n")
    days = contact_windows(path, 10)
    model, seen = CultureModel(network=days.network, interventions=days.interventions), []
    for _ in range(days.steps):
        seen.append(sorted(map("".join, model.grid.G.edges)))
        model.step()
    assert seen == [["AB"], ["BC"], [], ["AC"]]
    with pytest.raises(ValueError, match="above 0"):
        contact_windows(path, 0)


@pytest.mark.parametrize("changed", [False, True])
def test_every_order_of_random_turns_is_equally_likely(changed):
    class Queuer(NetworkAgent):
        place: int = 0

        def step(self):
            self.place = self.world.served % 3
            self.world.served += 1

    class Counter(NetworkWorld):
        served: int = 0

    class Queue(NetworkModel):
        agent_class, world_class, activation = Queuer, Counter, "random"

    model = Queue(rng=1, network=nx.path_graph(3))
    if changed:
        model.remove_agent(0), model.remove_agent(1), model.add_agent("a"), model.add_agent("b")
    orders = collections.Counter()
    for _ in range(3000):
        model.step()
        orders[tuple(model.column("place"))] += 1
    assert model.is_compiled
    assert len(orders) == 6
    assert scipy.stats.chisquare(list(orders.values())).pvalue > 0.001
