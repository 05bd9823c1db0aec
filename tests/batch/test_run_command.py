import json
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

from itinerant.cli import main
from itinerant.model import MODELS, WorkshopModel


def itinerant(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("name", MODELS)
def test_run_writes_what_python_gives_and_can_be_repeated(name, tmp_path):
    printed = json.loads(itinerant("run", name, "--seed", 4, "--out", tmp_path, "--json").stdout)
    model = MODELS[name](rng=4)
    model.run_for(model.description.steps)
    assert printed == {"model": name, "seed": 4, "steps": model.steps, **model.summary()}
    table = pd.read_csv(tmp_path / "model.csv", index_col="Step", engine="pyarrow")
    assert (table == model.datacollector.get_model_vars_dataframe()).all(axis=None)
    assert len(pd.read_csv(tmp_path / "agents.csv")) == (model.steps + 1) * model.network.size
    assert (tmp_path / "panel.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads(itinerant("run", tmp_path / "scenario.json", "--json").stdout) == printed


def test_the_printed_seed_repeats_the_run():
    first = itinerant("run", "workshop").stdout
    assert "not evidence of chaos" in first
    assert itinerant("run", "workshop", "--seed", first.split("Seed ")[1].split()[0]).stdout == first


def test_settings_and_a_short_run(tmp_path):
    settings = (
        "--set",
        "n_agents=9",
        "--set",
        "heterogeneity.chat_cost=0.5",
        "--set",
        "complete_model=false",
    )
    printed = json.loads(
        itinerant(
            "run", "workshop", "--seed", 1, "--steps", 20, *settings, "--json", "--out", tmp_path
        ).stdout
    )
    model = WorkshopModel(rng=1, n_agents=9, heterogeneity={"chat_cost": 0.5})
    model.run_for(20)
    assert printed["preference_rise"] == model.summary()["preference_rise"]
    assert printed["passes_paper_test"] is None


def test_names_stay_text(tmp_path):
    (tmp_path / "ties.csv").write_text("source,target\n=1+1,$a^$\n$a^$,Ada\n")
    result = itinerant("run", "workshop", "--network", tmp_path / "ties.csv", "--out", tmp_path / "out")
    assert "3 agents, 2 ties" in result.stdout
    assert set(pd.read_csv(tmp_path / "out/agents.csv").node) == {"'=1+1", "$a^$", "Ada"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run workshp", "Did you mean 'workshop'"),
        ("params cultur", "Did you mean 'culture'"),
        ("run workshop --set horizn=3", "Did you mean 'horizon'"),
        ("run workshop --set horizon=0", "from 1 to 50"),
        ("run workshop --set horizon", "NAME=VALUE"),
        ("run workshop --set rng=3", "Unknown parameter 'rng'"),
        ("run workshop --steps -1", "--steps must be"),
        ("run workshop --network missing.csv", "missing.csv"),
        ("run dyad --network karate_club", "Unknown parameter 'network'"),
        ("run missing.json", "missing.json"),
        ("run workshop --set seed=3", "Write --seed 3"),
        ("app run.json", "open it under Save"),
        ("new signal", "would hide the module signal"),
        ("new mesa", "would hide the module mesa"),
    ],
)
def test_mistakes(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = itinerant(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("mine", "", "write mine.py"),
        ("mine.py", "class Shy(IsingAgent): pass", "`ising --agent-class mine.py:Shy`"),
        ("mine.py", "class Shy(NetworkAgent): pass", "subclass of NetworkModel"),
    ],
)
def test_a_file_that_is_no_model_gets_what_to_type(name, text, advice, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(f"from itinerant.agents import IsingAgent, NetworkAgent\n{text}")
    assert advice in itinerant("run", name).stderr


def test_a_copy_from_the_gallery_is_not_taken_for_the_gallerys(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    itinerant("new", "voter", "--like", "voter")
    for model, out in (("voter", "ours"), ("voter.py", "own")):
        itinerant("run", model, "--steps", 0, "--interpreted", "--out", out)
    assert "add `--model-class voter`" in itinerant("run", "ours/scenario.json").stderr
    refusal = itinerant("run", "own/scenario.json").stderr
    assert "FILE.py:MyVoter" in refusal and "gallery" not in refusal


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "model.csv").write_text("mine")
    assert itinerant("run", "dyad", "--out", tmp_path).exit_code == 2
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("model.csv", "mine")]


@pytest.mark.parametrize("name", MODELS)
def test_params_lists_every_parameter(name):
    listing = itinerant("params", name).stdout
    assert all(
        f"  {parameter} = " in listing for parameter in MODELS[name].description.parameters.model_fields
    )


def test_help_imports_nothing_heavy():
    script = "import sys; from itinerant.cli import main\n"
    script += "main(['--help'], standalone_mode=False); print(*sys.modules)"
    words = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "diagnose" in words
    assert not {"numpy", "pandas", "mesa", "numba", "pydantic", "matplotlib"} & set(words)


def test_setting_one_spread_keeps_a_scenarios_others(tmp_path):
    itinerant(
        "run", "workshop", "--steps", 1, "--set", "heterogeneity.chat_cost=0.5", "--out", tmp_path / "a"
    )
    itinerant(
        "run", tmp_path / "a/scenario.json", "--set", "heterogeneity.tie_weight=0.1", "--out", tmp_path / "b"
    )
    saved = json.loads((tmp_path / "b/scenario.json").read_text())
    assert saved["parameters"]["heterogeneity"] == {"chat_cost": 0.5, "tie_weight": 0.1}


def test_output_in_a_code_page_without_greek():
    result = CliRunner(charset="cp1252").invoke(main, ["params", "workshop"])
    assert result.exit_code == 0 and "KAPPA" in result.stdout


@pytest.mark.parametrize(
    "command", ["run", "calibrate", "sweep --out out", "replicate --out out --calibration"]
)
def test_a_huge_file_is_refused_unread(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with open("huge.file", "wb") as file:
        file.truncate(2 * 10**9)
    result = itinerant(*command.split(), "huge.file")
    assert result.exit_code == 2 and "2,000 MB, and the limit" in result.stderr


def test_a_replay_an_animation_and_figures_can_be_saved(tmp_path):
    pulse = {"step": 10, "kind": "pulse_trust", "value": 1.5}
    scenario = {"format_version": 1, "model": "workshop", "seed": 1, "steps": 20, "interventions": [pulse]}
    (tmp_path / "run.json").write_text(json.dumps(scenario))
    starts = {"html": b"<!doctype", "gif": b"GIF89a", "pdf": b"%PDF", "svg": b"<?xml", "png": b"\x89PNG"}
    options = [word for ending in starts for word in ("--save", tmp_path / f"new/run.{ending}")]
    assert itinerant("run", tmp_path / "run.json", *options).exit_code == 0
    assert all(
        (tmp_path / f"new/run.{ending}").read_bytes().startswith(start) for ending, start in starts.items()
    )
    drawing = (tmp_path / "new/run.svg").read_text("utf-8")
    assert (
        'width="244.8pt"' in drawing
        and "step 10: trust → 1.5" in drawing
        and "expression_rate" not in drawing
    )
    animation = Image.open(tmp_path / "new/run.gif")
    assert (animation.n_frames, animation.info["duration"]) == (21, 250)
    assert "would be overwritten" in itinerant("run", "dyad", *options[:2]).stderr
    assert "ends in one of" in itinerant("run", "dyad", "--save", tmp_path / "run.mp4").stderr
    assert (
        "at most 20,000 steps"
        in itinerant("run", "dyad", "--steps", 10**7, "--save", tmp_path / "a.html").stderr
    )
