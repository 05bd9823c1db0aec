"""Interventions, and the file that repeats a run."""

import json

import networkx as nx
import numpy as np
import pytest

from itinerant.model import CultureModel, DyadModel, WorkshopModel
from itinerant.model.scenario import Scenario


def eventful_workshop():
    model = WorkshopModel(rng=3, network=nx.grid_2d_graph(2, 3), heterogeneity={"chat_cost": 0.1})
    model.intervene("pulse_trust", value=0.1)
    model.run_for(40)
    model.set(trust_coupling=np.float64(0.9))
    model.intervene("pulse_trust", value=2, step=50)
    model.run_for(30)
    return model


def eventful_culture():
    model = CultureModel(rng=3, network=nx.complete_graph(["<b>", "=1+1", "it's", (1, 2), 5]))
    model.run_for(5)
    model.intervene("release_rogues")
    model.intervene("add_rogue", node=(1, 2))
    model.intervene("add_rogue")
    model.run_for(5)
    return model


def eventful_dyad():
    model = DyadModel(rng=3, first_belief=0.3)
    model.run_for(2)
    model.set(learning_rate=5)
    model.run_for(5)
    return model


@pytest.mark.parametrize("make", [eventful_workshop, eventful_culture, eventful_dyad])
def test_the_file_and_the_script_repeat_the_run(make):
    model = make()
    scenario, namespace = Scenario.from_json(Scenario.of(model).to_json()), {}
    again = scenario.build()
    again.run_for(scenario.steps)
    exec(Scenario.of(model).to_python(), namespace)
    for other in (again, namespace["model"]):
        assert other.datacollector.get_agent_vars_dataframe().equals(
            model.datacollector.get_agent_vars_dataframe()
        )


@pytest.mark.parametrize("beliefs", [True, False])
def test_a_pulse_comes_after_its_row(beliefs):
    pulse = {"step": 50, "kind": "pulse_trust", "value": 5, "beliefs": beliefs}
    plain, pulsed = WorkshopModel(rng=1), WorkshopModel(rng=1, interventions=[pulse])
    plain.run_for(51), pulsed.run_for(51)
    difference = (
        pulsed.datacollector.get_model_vars_dataframe() - plain.datacollector.get_model_vars_dataframe()
    )
    assert not difference[:51].any(axis=None)
    assert difference.trust[51] > 1
    assert (difference.mean_trust_belief[51] > 0) == beliefs


def test_a_new_rogue_never_wavers():
    model = CultureModel(rng=1, n_rogues=0, interventions=[{"step": 5, "kind": "add_rogue", "node": 3}])
    model.run_for(30)
    beliefs = model.history.agents("belief")[:, 3]
    assert beliefs[5] < 1
    assert (beliefs[6:] == 1).all()
    visits = model.visits()
    assert set(visits[visits.Step == 30].itertuples(index=False)) == {
        (30, *pair) for pair in model.links()[0]
    }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 3}, "format version 3"),
        ({"agent_class": "os.py:system"}, "must be the name of a class"),
        ({"agent_class": [1]}, "pairs of a node and a name"),
        ({"world_class": "Fickle"}, "--world-class FILE.py:Fickle"),
        ({"model": "workshp"}, "Did you mean 'workshop'"),
        ({"model": None}, "names no model"),
        ({"sed": 1}, "Did you mean 'seed'"),
        ({"seed": "x"}, "seed must be"),
        ({"parameters": {"network": "ties.csv"}}, "network must be one of"),
        ({"parameters": {"network": {"nodes": [1, 1], "ties": []}}}, "distinct"),
        ({"parameters": {"network": {"nodes": [1], "ties": [[0, 3]]}}}, "pairs of places"),
        ({"parameters": {"agent_class": "os.system"}}, "Unknown parameter"),
        ({"interventions": [{"step": 1, "kind": "set", "values": {"network": "ties.csv"}}]}, "mid-run"),
        ({"interventions": 3}, "must be a list"),
        ({"model": "culture", "interventions": [{"step": 1, "kind": "add_rogue", "node": {}}]}, "no node"),
    ],
    ids=str,
)
def test_bad_scenarios(change, message):
    with pytest.raises(ValueError, match=message):
        Scenario.from_json(json.dumps({"format_version": 1, "model": "workshop", "seed": 1} | change))


def test_a_value_given_twice_is_refused():
    with pytest.raises(ValueError, match="'n_agents' more than once"):
        Scenario.from_json('{"format_version": 1, "parameters": {"n_agents": 4, "n_agents": 9}}')


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", None])
def test_a_scenario_as_notepad_saves_it(encoding):
    network = '{"nodes": ["Zoë", "René"], "ties": [[0, 1]]}'
    text = f'{{"format_version": 2, "model": "workshop", "seed": 1, "parameters": {{"network": {network}}}}}'
    scenario = Scenario.from_json(text.encode(encoding) if encoding else "\ufeff" + text)
    assert list(scenario.parameters["network"].nodes) == ["Zoë", "René"]
