import numpy as np
import pytest

from itinerant.model import CultureModel, IsingModel, WorkshopModel
from itinerant.model.twins import changed_action_twins, nudged_twins


def test_one_changed_action_heals_at_once_if_agents_act_at_random():
    twins = changed_action_twins(WorkshopModel(n_agents=8, action_precision=0, rng=1), steps=8, pairs=4)
    assert twins.disagreement.tolist() == [[0, 1 / 8, 0, 0, 0, 0, 0, 0, 0]] * 4
    assert twins.share_apart == 0
    assert twins.exponent is None


def test_gaps_are_those_of_two_runs_made_by_hand():
    names = list(WorkshopModel.description.agent_columns)
    twins = nudged_twins(WorkshopModel(n_agents=1, rng=3), steps=10, pairs=1, attributes=["empowerment"])
    plain, nudged = WorkshopModel(n_agents=1, rng=3), WorkshopModel(n_agents=1, rng=3)
    size = twins.gaps[0, 0] * np.sqrt(len(names))
    nudged.column("empowerment")[:] += np.copysign(size, 0.5 - plain.column("empowerment"))
    plain.run_for(10)
    nudged.run_for(10)
    by_hand = np.sqrt(np.mean([(nudged.column(name) - plain.column(name)) ** 2 for name in names]))
    assert by_hand > 0
    assert twins.gaps[0, 10] == pytest.approx(by_hand, rel=1e-3, abs=0)


def test_the_model_is_left_as_it_was_and_results_repeat():
    model, untouched = WorkshopModel(rng=2), WorkshopModel(rng=2)
    first, second = (changed_action_twins(model, 10, 2) for _ in range(2))
    assert np.array_equal(first.gaps, second.gaps)
    model.run_for(20)
    untouched.run_for(20)
    assert model.datacollector.get_agent_vars_dataframe().equals(
        untouched.datacollector.get_agent_vars_dataframe()
    )


def test_a_nudge_keeps_beliefs_within_bounds():
    twins = nudged_twins(CultureModel(n_agents=10, rng=1), steps=10, pairs=3)
    assert np.all((twins.gaps[:, 0] > 0) & (twins.gaps[:, 0] < 2e-9))


def test_what_cannot_be_disturbed_says_what_can():
    with pytest.raises(ValueError, match="changed_action_twins"):
        nudged_twins(IsingModel(rng=1))
    with pytest.raises(ValueError, match="nudged_twins"):
        changed_action_twins(CultureModel(n_agents=10, rng=1))
