"""A sweep's rows are the models' own results, whatever the design."""

import json
import shutil
import subprocess
import sys
import threading
import tomllib
from pathlib import Path

import mesa
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from itinerant.agents import WorkshopAgent
from itinerant.analysis.sensitivity import sensitivity
from itinerant.batch import SweepReport, load_sweep, sweep
from itinerant.batch.sweeps.pools import LocalPool
from itinerant.batch.sweeps.workers import Dealer
from itinerant.cli import main
from itinerant.model import MODELS, CultureModel, WorkshopModel
from itinerant.model.contacts import contact_windows

EXAMPLES = Path(__file__).parents[2] / "examples"
SMALL = {"model": "workshop", "steps": 30, "seeds": 2, "diagnose": False}
PULSE = {"step": 10, "kind": "pulse_trust", "value": -1.0}


class Shy(WorkshopAgent):
    def expected_free_energy(self, action):
        return super().expected_free_energy(action) + 2.0 * (action == 2)


def stepped(cls, steps, diagnose=False, **arguments):
    model = cls(**arguments)
    for _ in range(steps):
        model.step()
    return model.summary(diagnose)


def assert_row(row, summary):
    assert {name: None if pd.isna(row[name]) else row[name] for name in summary} == summary


@pytest.mark.parametrize(
    ("name", "parameter", "values"),
    [
        ("workshop", "n_agents", [4, 9]),
        ("culture", "n_rogues", [0, 3]),
        ("dyad", "first_belief", [0.1, 0.3]),
        ("ising", "n_agents", [5, 8]),
    ],
)
def test_a_row_equals_batch_run_and_a_stepped_model(name, parameter, values):
    runs = sweep({"model": name, "steps": 120, "seeds": [7, 3], "vary": {parameter: values}}, workers=1)
    batch = mesa.batch_run(
        MODELS[name],
        {parameter: values, "summary_at": 120, "record_agents": False},
        rng=[3, 7],
        max_steps=120,
        display_progress=False,
    )
    assert list(zip(runs["seed"], runs[parameter], strict=True)) == [(s, v) for s in (3, 7) for v in values]
    for row in runs.to_dict("records"):
        summary = stepped(MODELS[name], 120, True, rng=row["seed"], **{parameter: row[parameter]})
        (theirs,) = [
            each for each in batch if (each["rng"], each[parameter]) == (row["seed"], row[parameter])
        ]
        assert_row(row, summary)
        assert_row(theirs, summary)


def test_conditions_carry_parameters_interventions_and_classes():
    later = {"step": 20, "kind": "set", "values": {"action_precision": 1}}
    conditions = {
        "full": {},
        "small": {"n_agents": 3},
        "pulse": {"interventions": [PULSE]},
        "shy": {"agent_class": Shy},
    }
    runs = sweep(SMALL | {"set": {"n_agents": 8}, "interventions": [later], "conditions": conditions})
    for row in runs.to_dict("records"):
        arguments = {"n_agents": 8} | conditions[row["condition"]]
        arguments["interventions"] = [later, *arguments.get("interventions", [])]
        assert_row(row, stepped(WorkshopModel, 30, rng=row["seed"], **arguments))
    assert runs["preference_rise"].nunique() == 8


def test_spreads_are_set_and_varied_by_name():
    plan = {
        "set": {"heterogeneity": {"chat_cost": 0.2}},
        "vary": {"heterogeneity": {"trust_weight": [0, 0.5]}},
    }
    row = sweep(SMALL | plan).iloc[-1]
    assert row["heterogeneity.trust_weight"] == 0.5
    assert_row(row, stepped(WorkshopModel, 30, rng=1, heterogeneity={"chat_cost": 0.2, "trust_weight": 0.5}))


def test_files_are_found_beside_the_plan(tmp_path):
    (tmp_path / "ties.csv").write_text("source,target\nAna,Bo\nBo,Cy\n")
    shutil.copy(EXAMPLES / "shy.py", tmp_path)
    text = 'model = "workshop"\nsteps = 30\nseeds = 1\nagent_class = "shy:Shy"\n'
    text += '[vary]\nnetwork = ["ties.csv", "karate_club"]'
    (tmp_path / "plan.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    runs = sweep(tmp_path / "plan.toml", tmp_path / "out", workers=1)
    assert list(runs["network"]) == ["ties.csv", "karate_club"]
    assert_row(
        runs.iloc[0], stepped(WorkshopModel, 30, rng=0, agent_class=Shy, network=tmp_path / "ties.csv")
    )
    (tmp_path / "ties.csv").write_text("source,target\nAna,Bo\nAna,Cy\n")
    with pytest.raises(ValueError, match=r"different plan: vary\.network"):
        sweep(tmp_path / "plan.toml", tmp_path / "out")


CONTACTS = "time,source,target\n0,Ann,Bob\n20,Bob,Cy\n4000,Ann,Cy\n8000,Bob,Cy\n11000,Ann,Bob\n"


@pytest.mark.parametrize(("steps", "taken"), [(None, 7), (2, 2), (30, 30)])
def test_a_list_of_contacts_gives_the_models_own_runs_and_resumes(steps, taken, tmp_path):
    (file := tmp_path / "contacts.csv").write_text(CONTACTS)
    pulse, out = PULSE | {"step": 1}, tmp_path / "out"
    conditions = {"hours": {}, "halves": {"network_window": 1800}, "fixed": {"network": "complete"}}
    shared = {"network": str(file), "network_window": 3600, "network_time": "time"}
    plan = SMALL | {"steps": steps, "set": shared, "conditions": conditions, "interventions": [pulse]}
    sweep(plan | {"seeds": 1}, out, workers=1)
    rows = sweep(plan, out, workers=1).to_dict("records")[3:]
    for row, window in zip(rows[:2], (3600, 1800), strict=True):
        found = contact_windows(file, window)
        arguments = {"network": found.network, "interventions": [pulse, *found.interventions]}
        assert_row(row, stepped(WorkshopModel, taken, rng=1, **arguments))
    assert_row(rows[2], stepped(WorkshopModel, taken, rng=1, network="complete", interventions=[pulse]))
    file.write_text(CONTACTS.replace("4000,Ann", "4000,Bob"))
    with pytest.raises(ValueError, match=r"different plan: hours\.interventions"):
        sweep(plan, out)


def test_choices_under_set_leave_named_networks_alone(tmp_path):
    (file := tmp_path / "ties.csv").write_text("name,friend,rival\nAna,Bo,Cy\nBo,Ana,Di\n")
    plan = {"set": {"network_columns": ["name", "rival"]}, "vary": {"network": [file, "karate_club"]}}
    assert list(sweep(SMALL | plan | {"seeds": 1})["n_agents"]) == [4, 34]


def test_numpy_values_and_graphs_can_be_given():
    vary = {"network": [nx.path_graph(4), nx.star_graph(4)], "trust_coupling": np.linspace(0, 1, 2)}
    runs = sweep(SMALL | {"seeds": np.array([5]), "vary": vary})
    assert_row(runs.iloc[-1], stepped(WorkshopModel, 30, rng=5, network=nx.star_graph(4), trust_coupling=1))


def test_measure_adds_columns_and_sees_agents_only_on_request():
    def measure(model):
        return {"last": model.history.world("trust")[-1], "recorded": model.record_agents}

    model = WorkshopModel(rng=1)
    model.run_for(30)
    assert_row(sweep(SMALL, measure=measure).iloc[1], {"last": model.world.trust, "recorded": False})
    assert sweep(SMALL | {"record_agents": True}, measure=measure)["recorded"].all()
    with pytest.raises(ValueError, match="measure returns 'seed'"):
        sweep(SMALL, measure=lambda model: {"seed": 1})


def test_trajectories_equal_the_collectors_tables_even_after_more_seeds(tmp_path):
    plan = {
        "model": "culture",
        "steps": 5,
        "seeds": [4],
        "trajectories": "agents",
        "vary": {"n_agents": [4, 7]},
    }
    sweep(plan, tmp_path)
    sweep(plan | {"seeds": [2, 4]}, tmp_path)
    model = CultureModel(rng=2, n_agents=7)
    model.run_for(5)
    collector = model.datacollector
    expected = {
        "trajectories": collector.get_model_vars_dataframe().reset_index(names="Step"),
        "agents": collector.get_agent_vars_dataframe().reset_index(),
    }
    for name, rows in (("trajectories", 2 * 2 * 6), ("agents", 2 * 11 * 6)):
        table = load_sweep(tmp_path, name)
        assert len(table) == rows
        ours = table.query("seed == 2 and cell == 1").drop(columns=["cell", "seed"]).reset_index(drop=True)
        pd.testing.assert_frame_equal(ours, expected[name])


def test_runs_that_a_slow_job_leaves_are_dealt_again(monkeypatch):
    expected = sweep(SMALL | {"seeds": 30})
    monkeypatch.setattr("itinerant.batch.sweeps.jobs.LONGEST_SECONDS", 0)
    pd.testing.assert_frame_equal(sweep(SMALL | {"seeds": 30}, workers=1), expected)


def test_by_default_a_measure_that_cannot_be_sent_stays_in_this_process(monkeypatch):
    monkeypatch.setattr("itinerant.batch.sweeps.workers.WARM_SECONDS", 0)
    monkeypatch.setattr("itinerant.batch.sweeps.workers.START_SECONDS", 0)
    lock = threading.Lock()
    assert list(sweep(SMALL, measure=lambda model: {"held": lock.locked()})["held"]) == [False, False]


def test_a_tiny_sweep_starts_no_workers_and_help_imports_nothing_heavy(monkeypatch):
    monkeypatch.setattr(LocalPool, "idle", {})
    monkeypatch.setattr(Dealer, "spent", 0.0)
    monkeypatch.delattr(LocalPool, "_start")
    assert len(sweep(SMALL | {"seeds": 20})) == 20
    code = "import sys, itinerant.cli.sweep; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("method", ["latin_hypercube", "sobol"])
def test_samples_fill_every_stratum(method):
    sample = {"method": method, "points": 16, "ranges": {"trust_coupling": [1, 3], "n_agents": [3, 6]}}
    runs = sweep(SMALL | {"seeds": 1, "sample": sample})
    assert sorted(((runs["trust_coupling"] - 1) * 8).astype(int)) == list(range(16))
    assert runs["n_agents"].value_counts().to_dict() == dict.fromkeys([3, 4, 5, 6], 4)
    row = runs.to_dict("records")[5]
    assert_row(
        row, stepped(WorkshopModel, 30, rng=0, n_agents=row["n_agents"], trust_coupling=row["trust_coupling"])
    )


@pytest.mark.parametrize(
    ("method", "points", "index", "expected"),
    [
        ("sobol_indices", 256, "first_order", [0.2, 0.8, 0]),
        ("sobol_indices", 256, "total", [0.2, 0.8, 0]),
        ("morris", 8, "mu_star", [2, 4, 0]),
        ("sobol", 256, "rank_correlation", [0.425, -0.9, 0]),
    ],
)
def test_sensitivity_of_a_linear_outcome_is_the_analytic_one(method, points, index, expected):
    ranges = {"trust_coupling": [0, 2], "hill_strength": [0, 1], "chat_cost": [0, 1]}
    runs = sweep(
        SMALL | {"steps": 1, "seeds": 1, "sample": {"method": method, "points": points, "ranges": ranges}},
        workers=1,
        measure=lambda model: {"y": model.parameters.trust_coupling - 4 * model.parameters.hill_strength},
    )
    report = SweepReport(runs, ["y"])
    found = report.sensitivity[report.sensitivity["index"] == index]
    assert list(found["parameter"]) == list(ranges)
    assert list(found["estimate"]) == pytest.approx(expected, abs=0.03)
    assert "hill_strength" in str(report) and report.figure().axes


@pytest.mark.parametrize("outcome", [[1.0] * 6, [1, 2, np.nan, 4, 5, 6]])
def test_indices_are_undefined_for_a_constant_or_gappy_outcome(outcome):
    assert (
        sensitivity("sobol_indices", pd.DataFrame({"x": range(6)}), np.array(outcome))["estimate"]
        .isna()
        .all()
    )


@pytest.mark.parametrize(
    ("design", "images", "lines"),
    [
        ({"vary": {"n_agents": [3, 4, 5], "hill_strength": [0, 0.5, 1]}}, 1, 0),
        ({"vary": {"n_agents": [3, 4, 5], "gating": ["double", "single", "none"]}}, 0, 3),
        ({"vary": {"n_agents": [2, 5, 100]}, "diagnose": True}, 0, 1),
        ({}, 0, 1),
    ],
)
def test_the_design_chooses_the_figure(design, images, lines):
    figure = SweepReport(sweep(SMALL | design)).figure()
    figure.draw_without_rendering()
    axes = figure.axes[0]
    assert (len(axes.images), len(axes.lines)) == (images, lines)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_example_plans_run(path, tmp_path):
    shutil.copy(EXAMPLES / "shy.py", tmp_path)
    text = path.read_text().replace("points = 256", "points = 4")
    (tmp_path / "plan.toml").write_text(text.replace(f"seeds = {tomllib.loads(text)['seeds']}", "seeds = 2"))
    result = CliRunner().invoke(
        main, ["sweep", str(tmp_path / "plan.toml"), "--out", str(tmp_path), "--workers", "1"]
    )
    assert result.exit_code == 0, result.output
    runs = pd.read_parquet(tmp_path / "runs.parquet")
    assert len(runs) == 2 * json.loads((tmp_path / "sweep.json").read_text())["n_cells"]
    assert "95% intervals" in result.stdout and (tmp_path / "figure.png").stat().st_size > 10_000


def test_users_text_stays_text(tmp_path, monkeypatch):
    monkeypatch.setattr("itinerant.batch.sweeps.store.WINDOW_ROWS", {"runs": 4})
    text = 'model = "dyad"\nseeds = 5\n[conditions."=1+1"]\n'
    text += '[conditions."$\\\\frac$\\u001b[2J"]\nsensitivity_mean = 0.1'
    (tmp_path / "plan.toml").write_text(text)
    with pytest.warns(UserWarning, match="Glyph 27"):
        result = CliRunner().invoke(
            main, ["sweep", str(tmp_path / "plan.toml"), "--out", str(tmp_path), "--csv"], color=True
        )
    assert result.exit_code == 0 and "\x1b" not in result.stdout
    for name, column in (("runs", "condition"), ("summary", "condition"), ("differences", "baseline")):
        assert pd.read_csv(tmp_path / f"{name}.csv")[column][0] == "'=1+1"
    exported = pd.read_csv(tmp_path / "runs.csv")
    assert list(exported["final_gap"]) == pytest.approx(list(load_sweep(tmp_path)["final_gap"]), rel=1e-13)


def sampled(**entries):
    return {"sample": {"method": "sobol", "points": 4, "ranges": {"hill_strength": [0, 1]}} | entries}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": "worksop"}, "Did you mean 'workshop'"),
        ({"seed": 3}, "Did you mean 'seeds'"),
        ({"n_agents": 3}, r"n_agents is a parameter.*\[set\]"),
        ({"seeds": 0}, "seeds.*not 0"),
        ({"seeds": []}, "seeds is an empty list"),
        ({"seeds": [1, 1]}, "seeds lists 1 twice"),
        ({"seeds": [1, -1]}, "seeds.*not -1"),
        ({"steps": 1.5}, "steps must be a whole number"),
        ({"diagnose": "no"}, "diagnose must be true or false"),
        ({"set": {"n_agent": 3}}, r"\[set\].*Did you mean 'n_agents'"),
        ({"set": {"steps": 3}}, "top of the plan"),
        ({"set": {"n_agents": [3, 4]}}, r"n_agents.*list.*\[vary\]"),
        ({"set": {"network": "missing.csv"}}, r"\[set\].*missing.csv"),
        ({"set": {"window": 60}}, "Did you mean 'network_window'"),
        ({"network_window": 60}, r"belongs under \[set\]"),
        ({"set": {"network_window": 60}}, "network_window can be chosen only for a file"),
        (
            {"conditions": {"a": {"network": "complete", "network_window": 60}}},
            r"conditions.a.*only for a file",
        ),
        ({"set": {"network": "a.csv", "network_time": "day"}}, "goes with network_window"),
        ({"set": {"network": "a.csv", "network_window": 0}}, "window must be a length of time"),
        ({"vary": {"network_window": [60]}}, r"under \[conditions\]"),
        ({"set": {"network_window": 60}, "vary": {"network": ["a.csv"]}}, r"under \[conditions\]"),
        ({"vary": {"trust_decay": [0.5, 1.5]}}, "trust_decay must be.*not 1.5"),
        ({"vary": {"trust_decay": [float("nan")]}}, "trust_decay must be"),
        ({"vary": {"trust_decay": []}}, "trust_decay is an empty list"),
        ({"vary": {"trust_decay": 0.5}}, "trust_decay must be a list"),
        ({"vary": {"hill_strength": [1, 1.0]}}, "lists a value twice"),
        ({"vary": {"interventions": [[]]}}, r"under \[conditions\]"),
        ({"vary": {"n_agents": [3]}, "set": {"n_agents": 4}}, r"both \[set\] and \[vary\]"),
        ({"vary": {"n_agents": [3]}, "conditions": {"a": {"n_agents": 4}}}, r"both \[conditions.a\]"),
        ({"vary": dict.fromkeys(["n_agents", "chat_cost", "tie_weight"], range(1, 1000))}, "limits are"),
        ({"vary": {"n_agents": range(1, 10**12)}}, "limits are"),
        (
            {"model": "culture", "vary": {"n_agents": [9, 3], "n_rogues": [1, 5]}},
            "n_agents = 3, n_rogues = 5",
        ),
        ({"conditions": {}}, "is empty"),
        ({"conditions": {"a": 1}}, "conditions.a must be a table"),
        ({"conditions": {"a": {}, "b": {"gating": "triple"}}}, "condition = b: gating must be"),
        ({"interventions": [PULSE | {"step": 30}]}, "would do nothing"),
        ({"interventions": [PULSE | {"kind": "pulse"}]}, "pulse_trust"),
        ({"agent_class": "Shy"}, "must name a file"),
        ({"agent_class": "missing.py:Shy"}, "no file missing.py"),
        ({"agent_class": "pathlib:Path"}, "subclass of WorkshopAgent"),
        ({"agent_class": {99: Shy}}, "no node 99"),
        ({"vary": {"chat_cost": {"from": 0, "to": 1}}}, "chat_cost: The entry steps is missing"),
        ({"vary": {"chat_cost": {"from": 0, "to": 1, "step": 0.1}}}, "Did you mean 'steps'"),
        ({"vary": {"n_agents": {"from": 2, "to": 5, "steps": 3}}}, "whole number.*not 3.5"),
        ({"steps": True}, "steps must be a whole number from 1 to 100,000,000, not True"),
        ({"set": {1: 2}}, "names in set must be text"),
        ({"sample": 3}, "sample must be a table"),
        ({"model": Shy}, "A model must be"),
        ({"interventions": [{"step": 1, "kind": "pulse_trust"}]}, "setting value is missing"),
        ({"interventions": [PULSE | {"step": -1}]}, "step must be a whole number from 0, not -1"),
        (sampled(point=4), "Did you mean 'points'"),
        (sampled(ranges={"hill_strength": ["a", 1]}), r"hill_strength must be \[low, high\]"),
        (sampled(method="lhs"), "method must be one of .* not 'lhs'"),
        (sampled(points=100), "power of two"),
        (sampled(points=2**30), "limits are"),
        (sampled(ranges={"hill_strength": [1, 0]}), "low first"),
        (sampled(ranges={"trust_decay": [0, 1]}), "trust_decay must be"),
        (sampled(ranges={"complete_model": [0, 1]}), "not a number"),
    ],
)
def test_bad_plans_are_refused_before_anything_is_written(change, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        sweep(SMALL | change, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_broken_file_is_a_mistake_with_its_line(tmp_path):
    (tmp_path / "plan.toml").write_text("seeds = 2\nmodel = workshop")
    result = CliRunner().invoke(main, ["sweep", str(tmp_path / "plan.toml"), "--out", str(tmp_path / "out")])
    assert result.exit_code == 2 and "line 2" in result.stderr
