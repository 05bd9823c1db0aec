import json
import math
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from itinerant.batch import conditions
from itinerant.batch.calibration import calibrate, read_calibration
from itinerant.batch.calibration.targets import read_targets
from itinerant.cli import main
from itinerant.model import WorkshopModel

EXAMPLES = sorted((Path(__file__).parents[2] / "examples" / "calibration").glob("*.toml"))
# Without conformity, the rate is the logistic function of twice the field.
FIELD = """
model = "ising"
steps = 200
seeds = 4
fresh_seeds = 10
generations = 20
set = { conformity = 0 }
fit = { field = [-2, 2] }
target = [{ outcome = "mean_expression", value = 0.8, tolerance = 0.02 }]
"""


def command(tmp_path, text, *options):
    (tmp_path / "targets.toml").write_text(text)
    return CliRunner().invoke(main, ["calibrate", str(tmp_path / "targets.toml"), "--workers", "1", *options])


def test_the_command_recovers_an_analytic_value_and_saves_it(tmp_path):
    out = tmp_path / "fit.json"
    result = command(tmp_path, FIELD, "--json", "--out", str(out))
    found = json.loads(result.stdout)
    assert found["values"]["field"] == pytest.approx(math.log(4) / 2, abs=0.04)
    assert [(row["met_before"], row["met"]) for row in found["targets"]] == [(False, True)]
    assert read_calibration(out) == {"ising": {"conformity": 0, **found["values"]}}

    saved = out.read_text()
    again = command(tmp_path, FIELD, "--out", str(out))
    assert (again.exit_code, out.read_text()) == (2, saved)


def test_two_workshop_parameters_are_recovered_from_their_own_statistics():
    truth, fixed = {"action_precision": 0.12, "rest_recovery": 0.1}, {"n_agents": 10}
    summaries = []
    for seed in range(900_000, 900_060):
        model = WorkshopModel(rng=seed, record_agents=False, **truth, **fixed)
        model.run_for(150)
        summaries.append(model.summary(diagnose=False))
    targets = [
        {"outcome": name, "value": np.mean([each[name] for each in summaries]), "tolerance": 0.01}
        for name in ("mean_expression", "action_entropy", "mean_chat")
    ]
    bounds = {"action_precision": [0.05, 5], "rest_recovery": [0.02, 0.3]}
    plan = {
        "model": "workshop",
        "steps": 150,
        "seeds": 8,
        "fresh_seeds": 20,
        "generations": 25,
        "population": 8,
    }
    result = calibrate(plan | {"set": fixed, "fit": bounds, "target": targets}, workers=1)
    assert result.values == pytest.approx(truth, rel=0.2)


def test_the_report_uses_seeds_that_the_search_never_saw_and_repeats(tmp_path, monkeypatch):
    seeds, sweep = [], conditions.sweep

    def noting(plan, **options):
        seeds.append(set(plan["seeds"]))
        return sweep(plan, **options)

    monkeypatch.setattr(conditions, "sweep", noting)
    text = FIELD.replace("generations = 20", "generations = 3")
    first = command(tmp_path, text)
    assert [len(each) for each in seeds] == [4, 4, 4, 10]
    assert len(set.union(*seeds)) == 22
    assert "10 fresh seeds" in first.stdout
    assert command(tmp_path, text).stdout == first.stdout != command(tmp_path, text, "--seed", "1").stdout


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("field =", "feild =", "Did you mean 'field'"),
        ("[-2, 2]", "[2, -2]", "must rise"),
        ("[-2, 2]", "1", "two bounds"),
        ("[-2, 2]", "[-2, 2000]", "field must be"),
        ("field =", "network =", "not a number"),
        ("mean_expression", "mean_expresion", "Did you mean 'mean_expression'"),
        ("tolerance = 0.02", "tolerance = 0", "Target 1, tolerance"),
        ("value = 0.8", "value = [0.9, 0.8]", "lower end first"),
        ("value = 0.8", "value = 0.8, set = { field = 1 }", "every target sets it"),
        ("generations", "generation", "Did you mean 'generations'"),
        ('"ising"', "ising", "not valid TOML"),
    ],
)
def test_a_mistake_gets_one_clear_message(tmp_path, old, new, message):
    result = command(tmp_path, FIELD.replace(old, new))
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_target_that_no_run_can_give_stops_the_search(tmp_path):
    text = FIELD.replace("steps = 200", "steps = 10").replace("mean_expression", "passes_paper_test")
    result = command(tmp_path, text)
    assert result.exit_code == 2
    assert "no value in any run" in result.stderr


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_no_example_fits_a_value_that_a_paper_gives(path):
    targets = read_targets(path)
    declared = targets.model.description.parameters.declared()
    assert all(declared[name].source != "paper" for name in targets.fit)
