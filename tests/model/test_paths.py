"""One seed gives one result, bit for bit, whichever way the model is run."""

import copy
import pickle
import subprocess
import sys

import mesa
import numpy as np
import pytest

from itinerant.model import MODELS, CultureModel, WorkshopModel
from tests.model.running import ran, same_records

STEPS = 70
pytestmark = pytest.mark.filterwarnings("ignore::itinerant.model.RunsInPython")
every_model = pytest.mark.parametrize("cls", MODELS.values(), ids=list(MODELS))


def rewritten(cls, names=("perceive", "plan", "act")):
    """An agent class that does as the usual one does, in a way that cannot be compiled."""

    def copy_of(name):
        return lambda self, *arguments: eval(
            "getattr(base, name)(self, *arguments)",
            {"base": cls.agent_class, "name": name, "self": self, "arguments": arguments},
        )

    return type("Interpreted", (cls.agent_class,), {name: copy_of(name) for name in names})


def assert_identical(one, other):
    assert one.steps == other.steps == one.time == other.time
    assert same_records(one, other)
    for table in one.memory.cells:
        for name in one.memory.layout.public(table):
            assert np.array_equal(one.memory.raw(table, name), other.memory.raw(table, name))


def whole_run(cls, steps=STEPS, **settings):
    return ran(cls(rng=7, **settings), steps)


@every_model
def test_stepwise(cls):
    model = cls(rng=np.int64(7))
    for _ in range(STEPS):
        model.step()
    assert_identical(model, whole_run(cls))


@every_model
@pytest.mark.parametrize("mixed", [False, True])
def test_interpreted_and_mixed(cls, mixed):
    interpreted = rewritten(cls)
    assert_identical(whole_run(cls, agent_class={1: interpreted} if mixed else interpreted), whole_run(cls))


@every_model
def test_an_overridden_step(cls):
    assert_identical(whole_run(cls, agent_class={0: rewritten(cls, ["step"])}), whole_run(cls))


@every_model
def test_all_in_python(cls):
    compiled, interpreted = whole_run(cls, 20), whole_run(cls, 20, interpreted=True)
    assert (compiled.is_compiled, interpreted.is_compiled) == (True, False)
    assert_identical(interpreted, compiled)


def test_wide_and_narrow_vectors_agree_with_python():
    settings = {"n_agents": 300, "heterogeneity": {"action_precision": 0.5, "horizon": 0.3}}
    assert_identical(
        whole_run(WorkshopModel, 12, interpreted=True, **settings), whole_run(WorkshopModel, 12, **settings)
    )


@pytest.mark.parametrize("cls", [WorkshopModel, CultureModel])
def test_threads(cls):
    threaded = whole_run(cls, 12, n_agents=30_003, threads=3)
    assert threaded.runner.threads == 3
    assert_identical(threaded, whole_run(cls, 12, n_agents=30_003, threads=1))


@every_model
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model, 5))])
@pytest.mark.parametrize("with_objects", [False, True])
def test_copies_go_on_alone(cls, duplicate, with_objects):
    original = whole_run(cls, 30)
    if with_objects:
        assert len(original.grid.get_all_cell_contents()) == original.network.size
        original.agent_at(0).plan()
    twin = duplicate(original)
    twin.run_for(STEPS - 30)
    assert_identical(twin, whole_run(cls))
    assert original.steps == original.world.step == 30
    assert twin.agent_at(0).model is twin
    original.run_for(STEPS - 30)
    assert_identical(original, twin)


def test_a_pickle_goes_on_in_another_process():
    model = whole_run(WorkshopModel, 30, heterogeneity={"chat_cost": 0.2})
    script = (
        "import pickle, sys; m = pickle.load(sys.stdin.buffer); m.run_for(40); print(repr(m.world.trust))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps(model), capture_output=True, check=True
    )
    model.run_for(40)
    assert float(done.stdout) == model.world.trust


@every_model
def test_looking_changes_nothing(cls):
    model = cls(rng=7)
    for _ in range(STEPS // 10):
        model.explain(1), model.links(), model.summary(), model.grid
        model.run_for(10)
    assert_identical(model, whole_run(cls))


@every_model
def test_batch_run(cls):
    rows = mesa.batch_run(cls, {"summary_at": STEPS}, rng=[7], max_steps=STEPS, display_progress=False)
    summary = whole_run(cls).summary()
    assert len(rows) == summary["n_agents"]
    assert {name: rows[0][name] for name in summary} == summary


def test_mesas_events_are_honoured():
    model, seen = WorkshopModel(rng=7), []

    def look():
        seen.append(model.steps)

    model.run_for(10)
    model.schedule_event(look, at=25.5)
    model.run_for(30.5)
    model.run_until(STEPS)
    assert seen == [25]
    assert_identical(model, whole_run(WorkshopModel))


def test_history_is_whole_across_its_blocks():
    long, short = whole_run(WorkshopModel, 1100), whole_run(WorkshopModel, 511)
    short = copy.deepcopy(short)
    for _ in range(1100 - 511):
        short.step()
    assert_identical(long, short)
    assert np.array_equal(long.history.agents("stamina")[-1], long.column("stamina"))


def test_ctrl_c_waits_for_the_end_of_the_step():
    # In a process of its own, since only the main thread hears signals.
    script = """
import signal
from itinerant.model import WorkshopModel

class Interrupted(WorkshopModel.agent_class):
    def act(self):
        super().act()
        if self.model.steps == 5:
            signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
pulse = [{"step": 5, "kind": "pulse_trust", "value": 0.1}]
model = WorkshopModel(rng=7, agent_class={2: Interrupted}, interventions=pulse)
try:
    model.run_for(70)
except KeyboardInterrupt:
    print(model.steps)
model.run_for(65)
print(repr(model.trust))
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.split()
    expected = whole_run(WorkshopModel, interventions=[{"step": 5, "kind": "pulse_trust", "value": 0.1}])
    assert list(map(float, printed)) == [5, expected.trust]
