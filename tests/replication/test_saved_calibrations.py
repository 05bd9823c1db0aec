"""A saved fit gives the runs that it gave, whatever has become of the defaults."""

import json
from pathlib import Path

import numpy as np
import pytest

from itinerant.batch.calibration import calibrate, read_calibration
from itinerant.batch.calibration.saved import FORMAT_VERSION
from itinerant.batch.calibration.targets import read_targets
from itinerant.model import WorkshopModel

STORED = Path(__file__).parents[1] / "stored"
EXAMPLES = Path(__file__).parents[2] / "examples" / "calibration"


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_fit_gives_the_result_that_it_recorded(version):
    path = STORED / f"calibration-{version}.json"
    saved, rates = json.loads(path.read_text()), []
    first, last = saved["fresh_seeds"]
    for seed in range(first, last + 1):
        model = WorkshopModel(rng=seed, **read_calibration(path)["workshop"])
        model.run_for(400)
        rates.append(model.summary(diagnose=False)["mean_expression"])
    assert np.mean(rates) == pytest.approx(saved["targets"][0]["after"], abs=1e-9)


def test_one_files_defaults_do_not_undo_anothers_fit(tmp_path):
    other = tmp_path / "other.json"
    other.write_text(
        json.dumps({"format_version": 1, "model": "workshop", "set": {}, "values": {"trust_decay": 0.2}})
    )
    both = read_calibration(other, STORED / "calibration-1.json")["workshop"]
    assert both == read_calibration(STORED / "calibration-1.json")["workshop"] | {"trust_decay": 0.2}


def test_a_default_that_has_changed_since_the_fit_is_given_and_no_other(tmp_path):
    target = {"outcome": "mean_expression", "value": 0.5, "tolerance": 0.1}
    plan = {"model": "ising", "generations": 0, "fresh_seeds": 2, "fit": {"field": [-9, 9]}}
    saved = json.loads(calibrate(plan | {"target": [target]}, workers=1).to_json())
    saved["defaults"]["conformity"] = 0.75
    (tmp_path / "fit.json").write_text(json.dumps(saved))
    assert read_calibration(tmp_path / "fit.json") == {"ising": {"conformity": 0.75, "field": -0.068}}


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "fit.json").write_text(json.dumps({"format_version": 99, "model": "ising"}))
    with pytest.raises(ValueError, match="format version 99"):
        read_calibration(tmp_path / "fit.json")


def test_the_shipped_score_is_of_the_present_defaults_and_targets():
    saved = json.loads((EXAMPLES / "workshop-score.json").read_text())
    targets = read_targets(EXAMPLES / "workshop.toml")
    declared = WorkshopModel.description.parameters.declared()
    calibrated = {name: each.default for name, each in declared.items() if each.source == "calibrated"}
    assert saved["values"] | {"horizon": calibrated["horizon"]} == calibrated
    assert [row["target"] for row in saved["targets"]] == [target.label for target in targets.target]
