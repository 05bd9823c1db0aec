import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from itinerant.analysis.diagnosis import diagnose
from itinerant.analysis.known_systems import KNOWN_SYSTEMS
from itinerant.analysis.paper_test import CAVEAT
from itinerant.cli import main


def invoke(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


@pytest.fixture
def henon(tmp_path):
    series = next(system for system in KNOWN_SYSTEMS if system.name == "Hénon map").series(2000)
    pd.DataFrame(series, columns=["x", "y"]).rename_axis("step").to_csv(tmp_path / "henon.csv")
    return tmp_path / "henon.csv"


def test_json_files_and_python_agree_and_nothing_is_overwritten(henon, tmp_path):
    out = tmp_path / "out"
    summary = json.loads(invoke("diagnose", henon, "--json", "--out", out).stdout)
    assert (summary["verdict"], summary["n_rows"], summary["columns"]) == ("chaos", 2000, ["x", "y"])
    assert summary == diagnose(henon).summary()
    assert (out / "diagnosis.png").read_bytes().startswith(b"\x89PNG")
    assert invoke("diagnose", henon, "--column", "x", "--out", out).exit_code == 2
    assert json.loads((out / "diagnosis.json").read_text()) == summary


def test_the_report_names_the_columns_and_carries_the_caveat(henon):
    report = invoke("diagnose", henon).stdout
    for words in ("Columns used: x, y", "Left out 'step'", "Verdict: chaos", CAVEAT):
        assert words in " ".join(report.split())


def test_a_runs_folder_gives_the_runs_own_answer(tmp_path):
    run = json.loads(
        invoke("run", "workshop", "--seed", 1, "--steps", 200, "--out", tmp_path, "--json").stdout
    )
    found = diagnose(tmp_path).summary()
    for name in ("passes_paper_test", "n_ruins", "residence_skewness", "exponent_sd"):
        assert found[name] == run[name]
    assert (found["n_rows"], found["verdict"]) == (200, "undecided")
    assert "chat_rate" in diagnose(tmp_path / "model.csv").columns


def test_a_frozen_run_fails_whatever_the_indicators_say(tmp_path):
    stays = [5, 7, 6, 200, 9, 12, 8, 10, 11]
    trust = pd.Series([0, 10, 20] * 3).repeat(stays).reset_index(drop=True)
    trust += np.random.default_rng(0).normal(0, 0.1, len(trust))
    pd.DataFrame(
        {"trust": trust, "stamina": trust + np.random.default_rng(1).normal(0, 0.1, len(trust))}
    ).rename_axis("Step").to_csv(tmp_path / "model.csv")
    (tmp_path / "summary.json").write_text('{"frozen": true}')
    diagnosis = diagnose(tmp_path)
    assert diagnosis.paper_test.passes
    assert diagnosis.summary()["passes_paper_test"] is False


def test_a_missing_file_is_one_message(tmp_path):
    result = invoke("diagnose", tmp_path / "none.csv", "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "There is no file" in result.stderr
