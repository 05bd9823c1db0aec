import itertools
import pickle

import numpy as np
import pytest

from itinerant.agents import WorkshopAgent
from itinerant.model import MODELS, CultureModel, WorkshopModel
from itinerant.model import timeline as module
from itinerant.model.timeline import Timeline
from tests.model.running import ran, same_records


def timeline(model, steps):
    return ran(Timeline(model), steps)


def assert_same(one, other):
    assert same_records(one, other)
    assert all(map(np.array_equal, one.links(), other.links()))


@pytest.mark.parametrize("cls", MODELS.values())
def test_any_step_is_what_a_fresh_run_reaches(cls):
    run = timeline(cls(rng=3), 600)
    for step in (600, 0, 513, 512, 511, 64, 63, 65, 599):
        assert_same(run.at(step), ran(cls(rng=3), step))
        assert_same(run.peek(step), ran(cls(rng=3), step))


@pytest.mark.parametrize("cls", MODELS.values())
@pytest.mark.parametrize("step", [0, 100, 520])
def test_a_fork_with_no_change_is_identical(cls, step):
    run = timeline(cls(rng=3), 600)
    assert_same(ran(run.fork(step), 600 - step).model, run.model)


@pytest.mark.parametrize("step", [0, 64, 70])
def test_a_changed_fork_equals_a_script_and_leaves_the_original_alone(step):
    run = timeline(CultureModel(rng=2), 150)
    fork = run.fork(step)
    fork.model.intervene("add_rogue")
    fork.run_for(150 - step)
    for shown in (150, step, step + 1, max(step - 1, 0)):
        script = ran(CultureModel(rng=2, interventions=[{"step": step, "kind": "add_rogue"}]), shown)
        assert_same(fork.at(shown), script)
        assert fork.at(shown).column("is_rogue").sum() == 1 + (shown >= step)
    assert_same(run.model, ran(CultureModel(rng=2), 150))


def test_interventions_are_replayed_even_if_the_model_was_stepped_directly():
    run = Timeline(WorkshopModel(rng=1))
    run.model.set(trust_coupling=0.9)
    run.model.run_for(30)
    run.model.intervene("pulse_trust", value=2.0)
    run.model.run_for(30)
    assert_same(ran(run.fork(10), 50).model, run.model)


def test_why_gives_the_numbers_that_were_used():
    run, model = timeline(WorkshopModel(rng=4), 90), WorkshopModel(rng=4)
    for step in range(1, 91):
        model.step()
        agent, (rest, _, express) = model.agent_at(2), run.why(2, step).choices
        assert (rest.free_energy, express.probability) == (agent.rest_free_energy, agent.express_probability)
        assert express.chosen == (agent.action == 2)


def test_subclasses_keep_their_own_state_and_reporters():
    class Counting(WorkshopAgent):
        reporters = {"turns": "turns"}
        turns = 0

        def act(self):
            super().act()
            self.turns += 1

    run = timeline(WorkshopModel(rng=1, agent_class={0: Counting}), 80)
    assert run.at(70).agent_at(0).turns == 70
    assert_same(ran(run.fork(70), 10).model, run.model)


def test_checkpoints_are_bounded_in_number_and_in_bytes(monkeypatch):
    assert len(timeline(WorkshopModel(rng=1), 20_000)._checkpoints) <= module.MAX_CHECKPOINTS
    monkeypatch.setattr(module, "MAX_BYTES", 1_000_000)
    run = timeline(CultureModel(rng=1, record_agents=False), 1500)
    assert len(pickle.dumps(run._checkpoints)) < 1_100_000
    assert run.at(1400).summary() == ran(CultureModel(rng=1), 1400).summary()


def test_a_failed_step_leaves_a_model_that_can_go_on():
    class Fragile(WorkshopAgent):
        def plan(self):
            if self.world.step == 70 and self.p.trust_coupling > 0.5:
                raise ZeroDivisionError
            super().plan()

    run = timeline(WorkshopModel(rng=1, agent_class={0: Fragile}, trust_coupling=0.6), 50)
    with pytest.raises(ZeroDivisionError):
        run.run_for(50)
    assert run.steps == 50
    run.model.set(trust_coupling=0.4)
    assert ran(run, 50).at(90).steps == 90


def test_a_past_that_cannot_be_replayed_is_an_error():
    calls = itertools.count()

    class Erratic(WorkshopAgent):
        def perceive(self):
            self.empowerment = next(calls)

    run = timeline(WorkshopModel(rng=1, agent_class={0: Erratic}), 10)
    with pytest.raises(ValueError, match="cannot be replayed"):
        run.at(5)


def test_steps_outside_the_run_are_refused():
    run = timeline(ran(WorkshopModel(rng=1), 5), 5)
    for step in (4, 11, 7.5):
        with pytest.raises(ValueError, match="from 5 to 10"):
            run.at(step)
    with pytest.raises(ValueError, match="No step has been taken"):
        Timeline(WorkshopModel(rng=1)).why(0)
