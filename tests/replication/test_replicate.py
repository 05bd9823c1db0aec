import json
import re
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from click.testing import CliRunner

from itinerant.analysis.paper_test import CAVEAT
from itinerant.batch.replication import EXPERIMENTS, FIRST_SEED, chaos, claims_table, group_size, replicate
from itinerant.batch.replication.rule import VERDICTS
from itinerant.cli import main
from itinerant.model import WorkshopModel


def command(*arguments):
    return CliRunner().invoke(main, ["replicate", "--workers", "1", "--effort", "0.01", *map(str, arguments)])


def test_every_experiment_runs_and_is_written_up(tmp_path):
    result = command("--out", tmp_path, "--markdown", tmp_path / "docs" / "page.md")
    assert result.exit_code == 0, result.output
    claims = pd.read_csv(tmp_path / "claims.csv")
    assert len(claims) == sum(len(each.claims) for each in EXPERIMENTS.values()) >= 60
    assert claims["claim"].is_unique
    assert set(claims["verdict"]) == set(VERDICTS)
    numbers = claims[claims["kind"] == "number"]
    inside = numbers["paper"].astype(float).between(numbers["low"], numbers["high"])
    assert inside.equals(numbers["verdict"] == "reproduced")

    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    n_figures = sum(len(each.figures) for each in EXPERIMENTS.values())
    assert re.findall(r'(?:src|href)="(.{14})', html) == ["data:image/png"] * n_figures
    for verdict, count in claims["verdict"].value_counts().items():
        assert html.count(f'<td class="{verdict}"') == count
    for section in html.split("<h2>"):
        assert CAVEAT in section or "Pass rate" not in section
    images = re.findall(r"\]\((images/.*)\)", (tmp_path / "docs" / "page.md").read_text(encoding="utf-8"))
    assert [(tmp_path / "docs" / name).is_file() for name in images] == [True] * n_figures


def test_the_claims_that_were_fitted_say_so():
    claims = claims_table(replicate(["mismatch", "gating", "pulse"], effort=0.01, workers=1))
    expected = claims["experiment"].eq("mismatch") | claims["claim"].str.endswith("gating double")
    assert claims["fitted"].equals(expected)


def test_a_large_calm_group_is_a_cycle_and_a_small_one_is_not():
    found = {}
    for size in (6, 100, 1600):
        model = WorkshopModel(rng=0, record_agents=False, **group_size.settings(size, group_size.CALM))
        model.run_for(2000)
        found[size] = group_size.regularity(model)
    assert found[6]["jitter"] > 0.3 > found[100]["jitter"] > 2 * found[1600]["jitter"]
    assert found[6]["flipping"] > 0.05 and found[1600]["flipping"] == 0
    assert found[1600]["period"] == pytest.approx(40, abs=2)
    assert 0 < found[1600]["gap 9"] < 0.3  # twins half a period apart would give 0.7


def test_the_classifier_alone_cannot_make_a_run_chaotic(monkeypatch):
    monkeypatch.setattr(chaos, "classify", lambda *_: SimpleNamespace(verdict="chaotic_itinerancy"))
    model = WorkshopModel(rng=0)
    model.run_for(400)
    assert chaos.classified(model) == {"verdict": "chaotic_itinerancy", "itinerant": False}


def test_our_value_is_what_the_model_gives():
    rates = []
    for seed in range(FIRST_SEED, FIRST_SEED + 6):
        model = WorkshopModel(rng=seed, network="watts_strogatz")
        model.run_for(400)
        rates.append(model.summary(diagnose=False)["mean_expression"])
    claims = claims_table(replicate(["topologies"], effort=0.02, workers=1)).set_index("claim")
    assert claims.loc["Expression rate, WS", "ours"] == pytest.approx(sum(rates) / 6)


def test_a_calibration_changes_the_verdicts_and_is_named_in_the_report(tmp_path):
    fit = tmp_path / "fit.json"
    fit.write_text(json.dumps({"format_version": 1, "model": "ising", "set": {}, "values": {"field": 2}}))
    assert command("ising", "--out", tmp_path, "--calibration", fit).exit_code == 0
    claims = pd.read_csv(tmp_path / "claims.csv", index_col="claim")
    assert set(claims["experiment"]) == {"ising"}
    assert claims.loc["Expression rate, baseline", "verdict"] == "not_reproduced"
    assert "ising.field = 2" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["puls", "--out", "new"], "Did you mean 'pulse'"),
        (["pulse"], "--out"),
        (["pulse", "--out", "."], "already holds claims.csv"),
        (["pulse", "--out", "new", "--markdown", "claims.csv"], "would be overwritten"),
        (["pulse", "--out", "new", "--calibration", "claims.csv"], "itinerant calibrate"),
        (["pulse", "--out", "new", "--effort", "0"], "effort must be"),
    ],
)
def test_a_mistake_gets_one_message_and_loses_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "claims.csv").write_text("mine")
    result = command(*arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert (tmp_path / "claims.csv").read_text() == "mine"


def test_the_readme_gives_the_counts_of_the_published_report():
    root = Path(__file__).parents[2]
    report, readme = ((root / name).read_text("utf-8") for name in ("docs/replication.md", "README.md"))
    for row in (r"\*\*All\*\*", "Not used in fitting", "Workshop paper", "Culture paper"):
        claims, reproduced = re.search(rf"\| {row} \| (\d+) \| (\d+) ", report).groups()
        assert f" {reproduced} of {claims}" in readme
