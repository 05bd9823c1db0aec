"""Each model of the gallery against its known theory."""

import math

import networkx as nx
import numpy as np
import pytest
from scipy import optimize, stats

from itinerant.model import WorkshopModel
from itinerant.model.user_code import find_model, gallery

pytestmark = pytest.mark.filterwarnings("error::itinerant.model.RunsInPython")


def ran(cls, steps, seed=0, **arguments):
    (model := cls(rng=seed, record_agents=False, **arguments)).run_for(steps)
    return model


@pytest.mark.parametrize("name", gallery())
def test_it_is_short_and_compiled_and_the_same_in_python(name):
    compiled, interpreted = (ran(find_model(name), 25, interpreted=each) for each in (False, True))
    assert compiled.is_compiled
    assert compiled.summary() == interpreted.summary()
    assert len(gallery()[name].read_text("utf-8").splitlines()) < 50


def test_a_view_wins_as_often_as_it_is_held():
    cls = find_model("voter")
    ends = [
        ran(cls, 150, seed, n_agents=10, network="complete", first_share=0.3).mean_in_favour
        for seed in range(1000)
    ]
    assert set(ends) == {0, 1}
    assert stats.binomtest(int(sum(ends)), 1000, 0.3).pvalue > 0.001


@pytest.mark.parametrize("spread", [0.02, 0.08, 0.2])
def test_the_epidemics_final_size_is_that_of_percolation(spread):
    passed_on = spread / (1 - (1 - spread) * (1 - 0.2))  # to one neighbour, before recovering
    expected = optimize.brentq(lambda size: 1 - 0.95 * math.exp(-6 * passed_on * size) - size, 0, 1)
    assert ran(find_model("epidemic"), 150, n_agents=50_000, spread=spread).share_recovered == pytest.approx(
        expected, abs=0.01
    )


@pytest.mark.parametrize(("confidence", "camps"), [(0.5, 1), (0.2, 2), (0.1, 5)])
def test_bounded_confidence_keeps_its_mean_and_leaves_its_camps(confidence, camps):
    cls, found = find_model("bounded_confidence"), []
    for seed in range(9):
        model = ran(cls, 300, seed, n_agents=1000, confidence=confidence)
        assert np.ptp(model.history.world("mean_opinion")) < 1e-12
        opinions = np.sort(model.column("opinion"))
        groups = np.split(opinions, np.flatnonzero(np.diff(opinions) > confidence / 2) + 1)
        found.append(sum(len(group) > 50 for group in groups))
    assert np.median(found) == pytest.approx(camps, rel=0.21)


@pytest.mark.parametrize("degree", [0.5, 3, 9, 14])
def test_a_cascade_ends_where_the_tree_approximation_says(degree):
    """Gleeson and Cahalane (2007); on a Poisson network, an agent and a neighbour differ only by one tie."""
    early, counts = 0.01, np.arange(60)

    def adopting(share, others):
        needed = np.floor(0.18 * (counts + others))
        return early + (1 - early) * stats.poisson.pmf(counts, degree) @ stats.binom.sf(needed, counts, share)

    share = early
    for _ in range(200):
        share = adopting(share, 1)
    model = ran(find_model("cascade"), 100, n_agents=100_000, mean_degree=degree, early_share=early)
    assert model.mean_adopted == pytest.approx(adopting(share, 0), abs=0.005)
    assert (model.mean_adopted > 0.5) == (1 < degree < 10)


def test_transmission_follows_boyd_and_richersons_recursion():
    settings = {
        "n_agents": 200_000,
        "network": "complete",
        "conformity": 0.4,
        "innovation": 0.02,
        "first_share": 0.6,
    }
    shares = ran(find_model("transmission"), 20, **settings).history.world("mean_new_custom")
    learnt = shares + 0.4 * shares * (1 - shares) * (2 * shares - 1)
    assert shares[1:] == pytest.approx((learnt * 0.98 + (1 - learnt) * 0.02)[:-1], abs=0.004)
    assert shares[-1] > 0.9


def test_the_adaptive_voter_fragments_above_its_threshold():
    """With four neighbours each, the threshold is near 0.43 (Durrett et al. 2012)."""
    cls = find_model("adaptive_voter")
    for shunning, splits in ((0.1, False), (0.75, True)):
        model = ran(cls, 60 if splits else 1500, n_agents=200, shunning=shunning)
        views, pairs = model.column("in_favour"), model.network.pairs
        assert (views[pairs[:, 0]] == views[pairs[:, 1]]).all()
        assert (min(views.mean(), 1 - views.mean()) > 0.3) == splits
        assert (max(map(len, nx.connected_components(model.grid.G))) < 140) == splits
        assert len(pairs) == pytest.approx(cls(rng=0, n_agents=200).network.n_ties, rel=0.03)


def test_a_facilitator_is_a_hub_and_lifts_the_group():
    cls = find_model("facilitator")
    assert len(cls(rng=0).agent_at(0).neighbours) == 7

    def expression(cls, **arguments):
        return [ran(cls, 400, seed, **arguments).summary(False)["mean_expression"] for seed in range(30)]

    assert (
        stats.ttest_rel(
            expression(cls), expression(WorkshopModel, n_agents=8, mean_degree=3), alternative="greater"
        ).pvalue
        < 0.001
    )


def test_subgroups_matter_only_if_they_are_separate():
    cls, plain = find_model("subgroups"), ran(WorkshopModel, 100, n_agents=10)
    assert (
        ran(cls, 100, separation=0).mean_empowerment
        == plain.mean_empowerment
        != ran(cls, 100).mean_empowerment
    )


def test_ties_break_and_form_between_friends_of_friends():
    model, changes = find_model("shifting_ties")(rng=0, n_agents=20, restlessness=0.3), np.zeros(2)
    for _ in range(300):
        before = model.grid.G.copy()
        model.step()
        made, cut = nx.difference(model.grid.G, before).edges, nx.difference(before, model.grid.G).edges
        assert all(set(before[one]) & set(before[other]) for one, other in made)
        changes += len(made), len(cut)
    assert changes.all()
