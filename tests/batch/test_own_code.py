"""A user's own files, classes and patches: every tool takes them, and no sweep mixes two versions."""

import inspect
import json
import math
import os
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest
from click.testing import CliRunner
from pandas.testing import assert_frame_equal

from itinerant.agents import WorkshopAgent
from itinerant.agents.workshop import planning
from itinerant.batch import load_sweep, sweep
from itinerant.batch.calibration import calibrate, read_calibration
from itinerant.batch.sweeps import fingerprints
from itinerant.batch.sweeps.fingerprints import module_digests, shipped_modules
from itinerant.cli import main
from itinerant.model import WorkshopModel
from itinerant.model.engine.symbols import code_of
from itinerant.model.scenario import Scenario
from itinerant.model.user_code import find, find_model

PLAN = {"model": "workshop", "steps": 10, "seeds": 2, "diagnose": False}
STORED = Path(__file__).parents[1] / "stored"
MINE = """
from itinerant.agents import WorkshopAgent
from itinerant.model import WorkshopModel

class Eager(WorkshopAgent):
    def expected_free_energy(self, action):
        return -99.0 * (action == 2)

class Mine(WorkshopModel):
    def summary(self, diagnose=True):
        return super().summary(diagnose) | {"answer": 42}

def measure(model):
    return {"twice": 2 * model.parameters.chat_cost}
"""
# The penalty acts on no seed that is stored, so repeating runs could not find an edit.
SHY = """
import json, pathlib
from itinerant.agents import WorkshopAgent
DATA = pathlib.Path(__file__).with_name("data.txt")
{top}

class Shy(WorkshopAgent):
    def __init__(self, model):
        super().__init__(model)
        {inside}
        if model.seed > 100:
            self.stamina -= penalty
"""


def itinerant(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MINE)
    yield tmp_path
    sys.modules.pop("config", None)


@pytest.mark.parametrize(
    ("top", "inside", "culprit"),
    [
        ("from config import PENALTY", "penalty = PENALTY", "PENALTY"),
        ("import config", "penalty = config.penalty()", "PENALTY"),
        ("import config", "penalty = getattr(config, 'PEN' + 'ALTY')", "PENALTY"),
        ("", "from config import PENALTY as penalty", "PENALTY"),
        ("TABLE = {'x': json.loads(DATA.read_text())}", "penalty = TABLE['x']", "TABLE"),
        ("import numpy", "penalty = numpy.loadtxt(DATA)", "data.txt, which your code reads"),
        (
            "import functools\nread = functools.cache(lambda: float(open('data.txt').read()))",
            "penalty = read()",
            "data.txt, which your code reads",
        ),
    ],
)
def test_what_the_code_imports_or_reads_must_stay_the_same(top, inside, culprit, here):
    def write(penalty, comment=""):
        Path("config.py").write_text(f"{comment}PENALTY = {penalty}\ndef penalty(): return PENALTY")
        Path("data.txt").write_text(str(penalty))

    Path("shy.py").write_text(SHY.format(top=top, inside=inside))
    plan = PLAN | {"agent_class": "shy.py:Shy"}
    write(0.1)
    sweep(plan, "out", workers=1)
    write(0.2)
    with pytest.raises(ValueError, match=culprit):
        sweep(plan | {"seeds": 3}, "out")
    write(0.1, "# as it was\n")
    assert sweep(plan | {"seeds": 3}, "out")["error"].isna().sum() == 3


def test_a_file_that_changes_in_mid_sweep_stops_it(here):
    def measure(model):
        value = Path("data.txt").read_text()
        if model.seed == 1:
            subprocess.run([sys.executable, "-c", "open('data.txt', 'w').write('new')"], check=True)
        return {"value": value}

    Path("data.txt").write_text("old")
    with pytest.raises(ValueError, match=r"data\.txt, which your code reads, changed during"):
        sweep(PLAN | {"seeds": 4}, "out", workers=1, measure=measure)
    assert set(load_sweep("out")["value"]) <= {"old"}


def test_a_counter_a_log_and_a_moved_project_are_no_edits(here):
    inside = "Shy.made += 1; penalty = float(DATA.read_text()); DATA.with_name('log').write_text('x')"
    source = SHY.format(top="", inside=inside) + "    made = 0\n"
    Path("one").mkdir()
    Path("one/shy.py").write_text(source)
    Path("one/data.txt").write_text("0.1")
    plan = PLAN | {"agent_class": find("one/shy.py:Shy", "")}
    sweep(plan, "one/out", workers=1)
    assert len(sweep(plan | {"seeds": 3}, "one/out", workers=1)) == 3
    Path("one").rename("two")
    assert len(sweep(PLAN | {"seeds": 4, "agent_class": "two/shy.py:Shy"}, "two/out", workers=1)) == 4


def test_a_docstring_is_no_edit_but_a_constant_is():
    def digest(body):
        namespace = {"__name__": "__main__"}
        exec(f"def f(x):\n    {body}", namespace)
        return fingerprints.OwnCode([("f", namespace["f"])]).digests

    assert digest("x.a = 2") == digest("'Why.'\n    x.a = 2") != digest("x.a = 3")


def process(model):
    return {"process": os.getpid()}


@pytest.mark.xdist_group("workers")
@pytest.mark.parametrize(
    ("owner", "name", "patch"),
    [
        (WorkshopModel, "step", lambda model: None),
        (WorkshopAgent, "expected_free_energy", lambda agent, action: -9.0 * (action == 2)),
        (nx, "watts_strogatz_graph", lambda size, *others, seed: nx.path_graph(size)),
        (planning, "A_NEW_CONSTANT", 3),
    ],
)
def test_a_patch_holds_for_every_run(owner, name, patch, monkeypatch):
    plan = PLAN | {"seeds": 12}
    monkeypatch.setattr(owner, name, patch, raising=False)
    shared = sweep(plan, workers=2, measure=process)
    assert set(shared["process"]) == {os.getpid()}
    assert_frame_equal(shared, sweep(plan, workers=1, measure=process))


@pytest.mark.xdist_group("workers")
def test_workers_get_classes_as_they_are_with_their_text_and_the_environment(here, monkeypatch):
    def measure(model):
        text = inspect.getsource(type(model.population[0])) + inspect.getsource(model.summary)
        return process(model) | {"text": text, "variable": os.environ["MOOD"]}

    model, eager = find_model("mine.py"), find("mine.py:Eager", "")
    Path("mine.py").unlink()
    plan = PLAN | {"model": model, "agent_class": eager, "seeds": 4}
    monkeypatch.setenv("MOOD", "calm")
    runs = sweep(plan, workers=2, measure=measure)
    assert os.getpid() not in set(runs["process"])
    assert (runs["answer"] == 42).all() and (runs["mean_expression"] == 1).all()
    assert all("-99.0" in text and "42" in text for text in runs["text"])
    del eager.expected_free_energy
    monkeypatch.setenv("MOOD", "tense")
    runs = sweep(plan, workers=2, measure=measure)
    assert list(runs["mean_expression"]) == list(sweep(PLAN | {"seeds": 4})["mean_expression"])
    assert set(runs["variable"]) == {"tense"}


def test_a_plan_names_its_model_class_and_measure(here):
    Path("plan.toml").write_text(
        'model = "mine.py"\nagent_class = "mine.py:Eager"\nmeasure = "mine.py:measure"\n'
        "seeds = 1\nsteps = 5\n"
        "[vary]\nchat_cost = { from = 0.1, to = 0.4, steps = 4 }\nn_agents = { from = 9, to = 3, steps = 3 }"
    )
    runs = sweep("plan.toml", "out", workers=1)
    assert list(runs["chat_cost"].unique()) == [0.1, 0.2, 0.3, 0.4]
    assert list(runs["n_agents"].unique()) == [9, 6, 3]
    assert (runs["twice"] == 2 * runs["chat_cost"]).all()
    assert (runs["answer"] == 42).all() and (runs["mean_expression"] == 1).all()


def test_a_scenario_names_its_classes_and_needs_them(here):
    first = itinerant(
        "run", "mine.py", "--agent-class", "mine.py:Eager", "--steps", 9, "--out", "a", "--json"
    )
    assert (json.loads(first.stdout)["answer"], json.loads(first.stdout)["mean_expression"]) == (42, 1)
    refused = itinerant("run", "a/scenario.json")
    assert refused.exit_code == 2 and "FILE.py:Mine --agent-class FILE.py:Eager" in refused.stderr
    classes = "--model-class", "mine.py:Mine", "--agent-class", "mine.py:Eager"
    assert itinerant("run", "a/scenario.json", *classes, "--json").stdout == first.stdout
    assert "chat_cost" in itinerant("params", "mine.py:Mine", "--agent-class", "mine.py:Eager").stdout


def test_classes_by_node_replay_from_the_scenario_its_file_and_its_script(here):
    classes = find_model("mine.py"), find("mine.py:Eager", "")
    model = classes[0](rng=1, agent_class={2: classes[1]})
    model.run_for(30)
    scenario = Scenario.of(model)
    for again in (scenario.build(), Scenario.from_json(scenario.to_json(), classes).build()):
        again.run_for(30)
        assert again.summary() == model.summary()
    Path("script.py").write_text(scenario.to_python())
    printed = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, check=True)
    assert printed.stdout.strip() == str(model.summary())


def test_stored_scenarios_open(here):
    assert not Scenario.from_json((STORED / "scenario-1.json").read_bytes()).classes
    mine, eager = find_model("mine.py"), find("mine.py:Eager", "")
    model = Scenario.from_json((STORED / "scenario-2.json").read_bytes(), [mine, eager]).build()
    assert [isinstance(agent, eager) for agent in model.population] == [False, False, True, False]
    assert isinstance(model, mine) and model.seed == 5


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(self, action):", "(self, action)", "mine.py, line 6: SyntaxError: expected ':'"),
        ("import WorkshopAgent", "import WorkshopAgnt", "mine.py, line 2: ImportError"),
        ("Mine(WorkshopModel)", "Mine(Workshop)", "mine.py, line 9: NameError"),
        ("(action == 2)", "(acton == 2)", "mine.py, line 7: NameError"),
        ("Mine(WorkshopModel)", "Mine", "defines no model"),
        ("def measure", "class Other(Mine): pass\ndef measure", "several models (Mine, Other)"),
        ("class Eager", "class Eagre", "Did you mean 'Eagre'"),
    ],
)
def test_a_slip_gets_one_line(old, new, message, here):
    Path("mine.py").write_text(MINE.replace(old, new))
    result = itinerant("run", "mine.py", "--agent-class", "mine.py:Eager", "--steps", 2)
    assert result.exit_code == 2 and message in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr


def test_calibration_takes_own_classes_a_measure_and_paths_from_its_file(here):
    Path("study").mkdir()
    Path("mine.py").rename("study/mine.py")
    Path("study/ties.csv").write_text("source,target\nAna,Bo\nBo,Cy\n")
    Path("study/targets.toml").write_text(
        'model = "workshop"\nagent_class = "mine.py:Eager"\nmeasure = "mine.py:measure"\n'
        "steps = 2\nseeds = 2\nfresh_seeds = 2\ngenerations = 20\n"
        'set.network = "ties.csv"\nfit.chat_cost = [0, 1]\n'
        'target = [{ outcome = "twice", value = 0.6, tolerance = 0.02 },\n'
        '{ outcome = "n_agents", value = 3, tolerance = 0.1 }, '
        '{ outcome = "mean_expression", value = 1, tolerance = 0.01 }]'
    )
    result = calibrate("study/targets.toml", workers=1)
    assert math.isclose(result.values["chat_cost"], 0.3, abs_tol=0.01) and result.table["met"].all()
    assert type(WorkshopModel(**result.settings, **result.values).population[0]).__name__ == "Eager"
    Path("fit.json").write_text(result.to_json().replace('"Eager"', '"mine.py:Eager"'))
    with pytest.raises(ValueError, match="never code to run"):
        read_calibration("fit.json")


def test_a_state_named_by_text_is_no_patch_to_our_code():
    before = module_digests(shipped_modules())
    code_of("a state that no other test has")
    assert module_digests(before) == before
