"""A folder ends with the table of an unbroken sweep, and never mixes two different ones."""

import errno
import itertools
import json
import os
import shutil
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from pandas.testing import assert_frame_equal

from itinerant.agents import WorkshopAgent
from itinerant.batch import SweepReport, load_sweep, sweep
from itinerant.batch.sweeps import driver, provenance, store
from itinerant.batch.sweeps.jobs import Job
from itinerant.cli import main
from itinerant.model import WorkshopModel
from tests.stored import refresh_sweep

PLAN = {"model": "workshop", "steps": 20, "seeds": 3, "diagnose": False, "vary": {"n_agents": [3, 5]}}
STORED = Path(__file__).parents[1] / "stored" / "sweep_v1"
FUSSY = """
from itinerant.agents import WorkshopAgent

class Fussy(WorkshopAgent):
    def __init__(self, model):
        super().__init__(model)
        if model.seed == 1:
            raise KeyError("not today")
"""


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_folder_records_what_was_run(tmp_path):
    runs = sweep(PLAN, tmp_path)
    assert_frame_equal(runs, sweep(PLAN))
    assert_frame_equal(runs, pd.read_parquet(tmp_path / "runs.parquet"))
    manifest = json.loads((tmp_path / "sweep.json").read_text())
    resolved = dict(WorkshopModel.read_parameters({}))
    del resolved["n_agents"]
    assert manifest["plan"]["conditions"][""]["parameters"] == resolved
    assert manifest["format_version"] == 2 and "mesa" in manifest["environments"][0]
    assert {"agents/workshop/planning.py", "model/workshop/world.py"} <= manifest["equations"].keys()


def test_only_new_seeds_are_run(tmp_path, monkeypatch):
    sweep(PLAN | {"seeds": [2]}, tmp_path)
    expected, seeds, run = sweep(PLAN), [], Job._read
    monkeypatch.setattr(Job, "_read", lambda job, *given: (seeds.append(given[2]), run(job, *given))[1])
    assert_frame_equal(sweep(PLAN, tmp_path, workers=1), expected)
    before = contents(tmp_path)
    assert_frame_equal(sweep(PLAN | {"set": {"gating": "double"}}, tmp_path, workers=1), expected)
    assert seeds == [0, 0, 1, 1] and contents(tmp_path) == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"steps": 21}, "steps was 20 and is now 21"),
        ({"model": "culture"}, "model was"),
        ({"diagnose": True}, "diagnose was false"),
        ({"set": {"hill_strength": 0.123}}, "hill_strength was .* is now 0.123"),
        ({"set": {"heterogeneity": {"chat_cost": 0.1}}}, "heterogeneity was"),
        ({"vary": {"n_agents": [5, 3]}}, r"vary.n_agents was \[3, 5\]"),
        ({"conditions": {"a": {}}}, "conditions was none"),
        ({"interventions": [{"step": 1, "kind": "pulse_trust", "value": 0}]}, "interventions was none"),
        ({"seeds": 2}, "Seeds can only be added"),
    ],
)
def test_a_different_plan_is_refused(change, message, tmp_path):
    sweep(PLAN, tmp_path)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=message):
        sweep(PLAN | change, tmp_path)
    assert contents(tmp_path) == before


def test_edited_equations_are_refused_but_comments_are_not(tmp_path):
    source = (Path(__file__).parents[2] / "examples" / "shy.py").read_text()
    plan, out = PLAN | {"agent_class": f"{tmp_path / 'shy.py'}:Shy"}, tmp_path / "out"
    (tmp_path / "shy.py").write_text(source)
    sweep(plan | {"seeds": 1}, out, workers=1)
    (tmp_path / "shy.py").write_text(source.replace("2.0", "2.5"))
    with pytest.raises(ValueError, match=r"Shy\.expected_free_energy\) has changed"):
        sweep(plan, out)
    assert len(load_sweep(out)) == 2
    (tmp_path / "shy.py").write_text("# Mine\n" + source.replace("costly", "hard"))
    assert len(sweep(plan, out, workers=1)) == 6


def test_a_new_release_goes_on_only_if_it_gives_the_same_results(tmp_path, monkeypatch):
    sweep(PLAN | {"seeds": 1}, tmp_path)
    monkeypatch.setattr(provenance, "source_digest", lambda: "second release")
    assert_frame_equal(sweep(PLAN, tmp_path), sweep(PLAN))
    assert len(json.loads((tmp_path / "sweep.json").read_text())["environments"]) == 2
    monkeypatch.setattr(provenance, "source_digest", lambda: "third release")
    read = Job._read
    monkeypatch.setattr(Job, "_read", lambda *given: (read(*given)[0] | {"mean_expression": -1.0}, {}))
    with pytest.raises(ValueError, match=r"no longer gives the results.*mean_expression"):
        sweep(PLAN | {"seeds": 4}, tmp_path)


def test_another_measure_is_refused(tmp_path):
    sweep(PLAN, tmp_path, measure=lambda model: {"x": 1})
    with pytest.raises(ValueError, match=r"\(measure\) has changed"):
        sweep(PLAN, tmp_path, measure=lambda model: {"x": 2})


def test_a_patched_equation_is_honoured_and_not_mixed_in(tmp_path, monkeypatch):
    plain = sweep(PLAN, tmp_path)
    monkeypatch.setattr(WorkshopAgent, "expected_free_energy", lambda agent, action: -9.0 * (action == 2))
    assert (sweep(PLAN, workers=2)["mean_expression"] == 1).all() and (plain["mean_expression"] < 1).any()
    with pytest.raises(ValueError, match=r"WorkshopAgent\.expected_free_energy\) has changed"):
        sweep(PLAN | {"seeds": 4}, tmp_path)


def test_a_failed_run_is_recorded_and_the_rest_go_on(tmp_path):
    (tmp_path / "fussy.py").write_text(FUSSY)
    (tmp_path / "plan.toml").write_text(
        'model = "workshop"\nsteps = 20\nseeds = 3\nagent_class = "fussy.py:Fussy"'
    )
    result = CliRunner().invoke(main, ["sweep", str(tmp_path / "plan.toml"), "--out", str(tmp_path)])
    assert result.exit_code == 1 and "1 of 3 runs failed" in result.stderr and "n=2" in result.stdout
    runs = load_sweep(tmp_path)
    assert list(runs["error"].fillna("")) == ["", "fussy.py, line 8: KeyError: 'not today'", ""]
    assert list(runs["mean_chat"].isna()) == [False, True, False]


def test_failed_runs_are_tried_again_and_a_mended_class_may_replace_one_that_never_worked(tmp_path):
    plan = PLAN | {"seeds": [1], "agent_class": f"{tmp_path / 'fussy.py'}:Fussy"}
    (tmp_path / "fussy.py").write_text(FUSSY)
    with pytest.warns(UserWarning, match="2 of 2 runs failed"):
        sweep(plan, tmp_path)
    (tmp_path / "fussy.py").write_text(FUSSY.replace("== 1", "== 99"))
    assert_frame_equal(sweep(plan, tmp_path), sweep(PLAN | {"seeds": [1]}))


@pytest.mark.parametrize(("owner", "name"), [(os, "fsync"), (Path, "unlink")])
def test_a_full_disk_at_any_write_loses_nothing(owner, name, tmp_path, monkeypatch):
    monkeypatch.setattr(driver, "MOST_WAITING", 3)
    monkeypatch.setattr(store, "WINDOW_ROWS", {"runs": 4, "trajectories": 50})
    plan, real = PLAN | {"trajectories": True}, getattr(owner, name)
    expected = sweep(plan, tmp_path / "whole", workers=1), load_sweep(tmp_path / "whole", "trajectories")
    for allowed in itertools.count():
        calls, out = itertools.count(), tmp_path / str(allowed)

        def failing(*arguments, calls=calls, allowed=allowed, **options):
            if next(calls) >= allowed:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments, **options)

        with monkeypatch.context() as patch:
            patch.setattr(owner, name, failing)
            try:
                sweep(plan, out, workers=1)
                break
            except OSError as error:
                assert "No space left" in str(error)
        assert_frame_equal(sweep(plan, out, workers=1), expected[0])
        assert_frame_equal(load_sweep(out, "trajectories"), expected[1])
        assert {path.name for path in out.glob("[!.]*")} == {
            "runs.parquet",
            "trajectories.parquet",
            "sweep.json",
        }
    assert allowed >= 5


def test_other_peoples_files_are_not_overwritten(tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(ValueError, match=r"already holds summary\.csv"):
        sweep(PLAN, tmp_path)
    assert contents(tmp_path) == {tmp_path / "summary.csv": b"mine"}


def test_a_damaged_file_is_named_and_its_runs_are_redone(tmp_path):
    expected = sweep(PLAN, tmp_path)
    (tmp_path / "runs.parquet").write_bytes(b"PAR1")
    with pytest.raises(ValueError, match=r"runs\.parquet is damaged"):
        sweep(PLAN, tmp_path)
    (tmp_path / "runs.parquet").unlink()
    assert_frame_equal(sweep(PLAN, tmp_path), expected)


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_sweep_opens_whole(version):
    """It was interrupted while being extended, so it has both merged runs and parts."""
    folder = STORED.with_name(f"sweep_v{version}")
    runs = load_sweep(folder)
    expected = pd.read_csv(folder.with_suffix(".csv"))
    assert len(runs) == 10 and list(folder.glob("parts/runs-*"))
    assert_frame_equal(runs.drop(columns="error"), expected, rtol=1e-13)
    assert len(load_sweep(folder, "trajectories")) == 10 * 6
    assert len(load_sweep(folder, "agents")) == runs["n_agents"].sum() * 6
    assert list(SweepReport(runs).differences["condition"].unique()) == ["pulse"]


def test_a_sweep_of_format_1_goes_on_with_its_own_defaults_if_its_runs_repeat(tmp_path):
    def measure(model):
        return {"final_trust": model.world.trust}

    folder, plan = shutil.copytree(STORED, tmp_path / "out"), refresh_sweep.PLAN | {"seeds": 3}
    with pytest.raises(ValueError, match=r"putting these under \[set\]") as refusal:
        sweep(plan, folder, measure=measure)
    plan["set"] = tomllib.loads(str(refusal.value).partition("\n")[2])
    with pytest.raises(ValueError, match=r"no longer gives.*final_trust"):
        sweep(plan, folder, measure=lambda model: {"final_trust": 0.0})
    resumed = sweep(plan, folder, measure=measure)
    assert_frame_equal(resumed, sweep(plan, tmp_path / "new", measure=measure), rtol=1e-9)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda found: found["equations"].pop("agents/workshop/planning.py"), r"planning\.py has changed"),
        (lambda found: found["equations"].update({"agents/gone.py": "0"}), r"gone\.py has changed"),
        (lambda found: found["plan"]["conditions"][""]["parameters"].update(gone=1), "gone was 1"),
        (lambda found: found["plan"]["conditions"][""]["parameters"].pop("horizon"), "horizon was none"),
    ],
)
def test_a_key_that_one_side_lacks_never_passes_silently(edit, message, tmp_path):
    plan = PLAN | {"set": {"horizon": 3}}
    sweep(plan, tmp_path)
    manifest = json.loads((tmp_path / "sweep.json").read_text())
    edit(manifest)
    (tmp_path / "sweep.json").write_text(json.dumps(manifest))
    with pytest.raises(ValueError, match=message):
        sweep(plan | {"seeds": 4}, tmp_path)


def test_a_later_format_is_refused_by_name(tmp_path):
    (tmp_path / "sweep.json").write_text('{"format_version": 3}')
    with pytest.raises(ValueError, match="format version 3"):
        load_sweep(tmp_path)
