"""Good settings are taken as meant, bad ones are refused by name, and none gives NaN."""

import copy
import json

import mesa
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from itinerant.model import MODELS, CultureModel, WorkshopModel


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"trust_copling": 1}, "Did you mean 'trust_coupling'"),
        ({"record_agent": False}, "Did you mean 'record_agents'"),
        ({"trust_decay": 1}, "trust_decay must be a number from 0 to below 1, not 1"),
        ({"trust_noise": float("nan")}, "trust_noise must be a number from 0"),
        ({"n_agents": 2.5}, "n_agents must be a whole number from 1"),
        ({"n_agents": 10**9}, "from 1 to 5000000"),
        ({"n_agents": 10**6, "network": "complete"}, "limit is 25,000,000"),
        ({"gating": "triple"}, "one of double, single, none"),
        ({"network": "erdos_reny"}, "Did you mean 'erdos_renyi'"),
        ({"network": nx.Graph()}, "from 1 to"),
        ({"network": nx.path_graph(3), "n_agents": 9}, "network has 3 nodes"),
        ({"heterogeneity": {"chat_cots": 0.1}}, "Did you mean 'chat_cost'"),
        ({"heterogeneity": {"trust_decay": 0.1}}, "not a number that can differ"),
        ({"heterogeneity": {"chat_cost": -1}}, "from 0 to 10"),
        ({"rng": -1}, "seed must be a whole number"),
        ({"rng": 1, "seed": 2}, "rng or seed"),
        ({"agent_class": int}, "subclass of WorkshopAgent"),
        ({"agent_class": {17: WorkshopModel.agent_class}}, "no node 17"),
        ({"interventions": [{"step": 1, "kind": "pulse", "value": 1}]}, "Did you mean 'pulse_trust'"),
        ({"interventions": [{"step": 1, "kind": "pulse_trust", "valeu": 1}]}, "Did you mean 'value'"),
        ({"interventions": [{"step": 1, "kind": "set", "values": {"horizon": 0}}]}, "horizon must be"),
        (
            {"interventions": [{"step": 1, "kind": "set", "values": {"n_agents": 3}}]},
            "cannot change in mid-run",
        ),
        ({"n_agents": 100_000, "summary_at": 10**7}, "record_agents=False"),
        ({"model_reporters": {"trust": "steps"}}, "already has a column"),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, dict) else value,
)
def test_refusals(values, message):
    with pytest.raises(ValueError, match=message):
        WorkshopModel(**values)


def test_refusals_after_the_start():
    model = WorkshopModel(rng=0, n_agents=50_000)
    with pytest.raises(ValueError, match="Did you mean 'chat_cost'"):
        model.set(chat_cots=1)
    with pytest.raises(ValueError, match="chat_cost must be"):
        model.agent_at(0).p.chat_cost = -1
    with pytest.raises(ValueError, match=r"model\.set"):
        model.agent_at(0).p.trust_decay = 0.1
    with pytest.raises(ValueError, match="trust_decay must be"):
        model.trust_decay = 1
    with pytest.raises(ValueError, match="record_agents=False"):
        model.run_for(10**7)
    assert (model.steps, model.interventions) == (0, [])
    with pytest.raises(ValueError, match="Did you mean"):
        mesa.batch_run(WorkshopModel, {"hill_strenght": [0]}, display_progress=False)
    with pytest.raises(ValueError, match="n_rogues must be below"):
        CultureModel(network=nx.path_graph(3), n_rogues=3)


def extreme(declaration):
    if declaration.low is None:
        return st.sampled_from(declaration.choices or [False, True])
    high = declaration.high if declaration.high_included else np.nextafter(declaration.high, 0)
    return st.sampled_from([declaration.kind(x) for x in (declaration.low, high, declaration.default)])


@pytest.mark.parametrize("cls", MODELS.values(), ids=list(MODELS))
@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(data=st.data())
def test_no_accepted_setting_gives_nan(cls, data):
    declared = cls.description.parameters.declared()
    # Each further value of these would only be compiled anew.
    fixed = ("n_agents", "n_rogues", "heterogeneity", "horizon", "express_tie_information", "complete_model")
    values = {
        name: data.draw(extreme(each), label=name) for name, each in declared.items() if name not in fixed
    }
    if cls is WorkshopModel:
        values |= {"horizon": 50, "express_tie_information": 0.5, "complete_model": True}
    model = cls(rng=data.draw(st.integers(0, 99)), **values)
    model.run_for(55)
    assert np.isfinite(model.datacollector.get_model_vars_dataframe()).all(axis=None)
    assert all(np.isfinite(model.history.agents(name)).all() for name in cls.description.agent_columns)
    json.dumps(model.summary(), allow_nan=False)


@pytest.mark.parametrize("cls", MODELS.values(), ids=list(MODELS))
def test_descriptions_are_consistent(cls):
    about, model = cls.description, cls(rng=0)
    summary = model.summary()
    assert not about.columns.keys() & {*about.parameters.model_fields, *summary}
    assert about.outcomes.keys() <= summary.keys()
    model.run_for(60)
    assert list(model.summary()) == list(summary)
    for each in about.parameters.declared().values():
        assert (
            each.slider is None or each.low <= each.slider[0] <= each.default <= each.slider[1] <= each.high
        )
    for preset in about.presets.values():
        cls.read_parameters(preset)


def test_heterogeneity_has_its_spread_and_stays_in_range():
    spreads = {"self_expression_gain": 0.1, "empowerment_decay": 5, "horizon": 1}
    model = WorkshopModel(rng=0, n_agents=4000, heterogeneity=spreads)
    gain, decay, horizon = (np.array([getattr(a.p, name) for a in model.agents]) for name in spreads)
    assert gain.std() / gain.mean() == pytest.approx(0.1, rel=0.05)
    assert 0 <= decay.min() < decay.max() < 1
    assert horizon.min() == 1
    model.set(self_expression_gain=2 * model.parameters.self_expression_gain)
    assert [a.p.self_expression_gain for a in model.agents] == pytest.approx(2 * gain)


@pytest.mark.parametrize("cls", [WorkshopModel, CultureModel])
def test_any_graph_is_taken_and_left_untouched(cls):
    graph = nx.MultiDiGraph([("Zoë", (1, 2)), ((1, 2), "Zoë"), (7, "Zoë"), (7, 7)])
    graph.add_node("alone", agent="mine")
    before = copy.deepcopy(graph)
    one, other = cls(network=graph, rng=0), cls(network=graph, rng=0)
    one.run_for(5)
    assert [agent.pos for agent in one.grid.get_neighbors("Zoë")] == [(1, 2), 7]
    assert other.grid.get_cell_list_contents(["alone"]) == [other.agent_at("alone")]
    assert list(one.datacollector.get_agent_vars_dataframe().node[:4]) == list(graph)
    assert (one.summary()["n_agents"], one.summary()["n_ties"]) == (4, 2)
    assert nx.utils.graphs_equal(graph, before)


def test_random_graphs_treat_all_pairs_alike():
    counts = np.zeros((6, 6))
    for seed in range(1000):
        counts[*WorkshopModel(rng=seed, mean_degree=2).network.pairs.T] += 1
    assert counts[np.triu_indices(6, 1)] == pytest.approx(400, abs=60)
    assert not np.tril(counts).any()


def test_a_large_model_makes_no_objects_until_asked():
    model = CultureModel(rng=0, n_agents=20_000, record_agents=False)
    model.run_for(2)
    assert model.summary()["n_ties"] == 20_000 * 19_999 // 2
    assert not model.memory.tables["agent"].rows
    assert len(model.agents) == 20_000
    with pytest.raises(ValueError, match="limit"):
        model.grid  # noqa: B018


def test_a_drawn_seed_repeats_the_run():
    for rng in (None, np.random.default_rng(1)):
        model = WorkshopModel(rng=rng)
        again = WorkshopModel(rng=model.seed)
        model.run_for(9), again.run_for(9)
        assert model.world.trust == again.world.trust
