"""Both models follow the trajectories of plain per-agent versions, given the same noise."""

import networkx as nx
import numpy as np
import pytest

from itinerant.model import CultureModel, DyadModel, WorkshopModel
from tests.plain.culture import PlainCulture
from tests.plain.luck import SharedLuck
from tests.plain.workshop import PlainWorkshop


def assert_same_records(model, plain, tolerance):
    for table in ("get_model_vars_dataframe", "get_agent_vars_dataframe"):
        ours, theirs = getattr(model.datacollector, table)(), getattr(plain.datacollector, table)()
        first = 0 if table == "get_model_vars_dataframe" else len(plain.agents)
        for name in theirs:
            np.testing.assert_allclose(
                ours[name].iloc[first:], theirs[name].iloc[first:], atol=tolerance, err_msg=name
            )


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"hill_strength": 0},
        {"hill_threshold": 0},
        {"complete_model": True},
        {"gating": "single"},
        {"gating": "none"},
        {"horizon": 12, "action_precision": 0.5},
        {"express_tie_information": 0.5, "tie_baseline": 0.05},
        {"n_agents": 21, "mean_degree": 1.5, "action_precision": 1},
        {"n_agents": 1},
        {"network": "watts_strogatz"},
        {"network": "barabasi_albert", "n_agents": 9},
        {
            "heterogeneity": {
                "self_expression_gain": 0.3,
                "action_precision": 0.5,
                "preferred_empowerment": 0.2,
            }
        },
    ],
    ids=lambda value: "-".join(value) if isinstance(value, dict) else value,
)
def test_workshop(settings):
    model = WorkshopModel(rng=3, **settings)
    own = {
        a.pos: {name: getattr(a.p, name) for name in settings.get("heterogeneity", {})} for a in model.agents
    }
    plain = PlainWorkshop(rng=3, graph=model.network.graph(), luck=SharedLuck, own=own, **settings)
    model.run_for(400)
    plain.run_for(400)
    assert_same_records(model, plain, 1e-9)
    expected, summary = plain.summary(), model.summary()
    assert {name: summary[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    for ours, theirs in zip(model.agents, plain.agents, strict=True):
        assert [ours.rest_free_energy, ours.chat_free_energy, ours.express_free_energy] == pytest.approx(
            theirs.g
        )


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"network": "erdos_renyi", "mean_degree": 3, "n_rogues": 4},
        {"network": nx.star_graph(15), "may_stay_home": False},
        {"n_agents": 400, "n_rogues": 8, "memory_days": 3},
        {"valence_learning": "printed", "novelty": -0.1, "n_agents": 20},
        {"expression_sign": "printed", "n_agents": 20},
        {"noisy_expression": False, "volatile_beliefs": False, "n_agents": 20},
        {"valence_sets_visits": False, "valence_sets_expression": False, "risk_weight": 0.5, "n_agents": 20},
    ],
    ids=lambda value: "-".join(value) if isinstance(value, dict) else value,
)
def test_culture(settings):
    model = CultureModel(rng=5, **settings)
    plain = PlainCulture(rng=5, like=model)
    # Rounding differences grow from day to day, so the comparison cannot be arbitrarily long.
    days = 6 if model.network.size > 100 else 45
    model.run_for(days)
    plain.run_for(days)
    assert_same_records(model, plain, 1e-6)
    assert model.summary()["assortativity"] == pytest.approx(plain.summary()["assortativity"])


def test_dyad():
    model = DyadModel(rng=2)
    plain = PlainCulture(rng=2, like=model)
    model.run_for(18)
    plain.run_for(18)
    assert model.column("belief") == pytest.approx([agent.x for agent in plain.agents])


def test_the_pooled_choice_equals_the_dense_softmax():
    model = CultureModel(rng=8, n_agents=60, memory_days=10)
    plain = PlainCulture(rng=8, like=model)
    model.run_for(30)
    plain.run_for(30)
    for ours, theirs in zip(model.agents, plain.agents, strict=True):
        for agent in (ours, theirs):
            agent.perceive()
            agent.plan()
        assert ours.options[0].people > 0
        for other, weight in zip(theirs.options, theirs.weights, strict=True):
            option = model.world.option_for(model.agent_at(other.pos), ours)
            assert option.probability / option.people == pytest.approx(weight / sum(theirs.weights), rel=1e-8)


def test_making_room_for_acquaintances_changes_nothing(monkeypatch):
    roomy = CultureModel(rng=5)
    monkeypatch.setattr("itinerant.model.culture.options.FIRST_ROOM", (1, 1))
    cramped = CultureModel(rng=5)
    before = cramped.memory.count("option")
    roomy.run_for(100)
    cramped.run_for(100)
    assert before < cramped.memory.count("option")
    assert np.array_equal(roomy.history.agents("belief"), cramped.history.agents("belief"))
