import json

import pandas as pd
import pytest
from click.testing import CliRunner

from itinerant.cli import main
from itinerant.model import IsingModel, WorkshopModel
from itinerant.model.scenario import Scenario
from itinerant.model.user_code import find_model

BIG_SEED = 2**53 - 1
SHY = """
from pathlib import Path
from itinerant.agents import IsingAgent

Path("imported").touch()


class Shy(IsingAgent):
    def act(self):
        self.action = 0
"""


def itinerant(*arguments):
    return CliRunner().invoke(main, ["run", *arguments], catch_exceptions=False)


def hand_in(path, model, steps=20):
    model.run_for(steps)
    path.parent.mkdir(exist_ok=True)
    path.write_text(Scenario.of(model).to_json())
    return model.summary()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "class").mkdir()
    return tmp_path / "class"


def test_each_file_has_a_row_whatever_the_others_hold(folder):
    ann = hand_in(folder / "Ann" / "mine.JSON", WorkshopModel(rng=BIG_SEED, trust_coupling=0.2))
    zoe = hand_in(folder / "Zoë.json.txt", IsingModel(rng=2))
    hand_in(folder / "=1+1.json", IsingModel(rng=3))
    (folder / "Bob.json").write_text('{"format_version": 2, "mod')
    (folder / "Cy.png").write_bytes(b"\x89PNG\xff")
    (folder / ".DS_Store").write_bytes(b"\0")
    result = itinerant("class", "--out", "marks")
    assert result.exit_code == 1 and "2 of 5 files" in result.stderr
    table = pd.read_csv("marks/runs.csv", index_col="file", dtype={"seed": str})
    assert list(table.index) == ["'=1+1.json", "Ann/mine.JSON", "Bob.json", "Cy.png", "Zoë.json.txt"]
    assert list(table["error"].notna()) == [False, False, True, True, False]
    assert list(table.loc["Ann/mine.JSON", ["seed", "changed"]]) == [str(BIG_SEED), "trust_coupling=0.2"]
    assert list(table["mean_expression"].iloc[[1, 4]]) == pytest.approx(
        [ann["mean_expression"], zoe["mean_expression"]]
    )
    assert itinerant("class", "--out", "marks").exit_code == 2


def test_options_hold_for_every_scenario(folder):
    for seed in (1, 2):
        hand_in(folder / f"{seed}.json", IsingModel(rng=seed, conformity=seed / 4))
    result = itinerant("class", "--seed", "7", "--steps", "30", "--set", "field=0.3", "--json")
    assert result.exit_code == 0
    for row, conformity in zip(json.loads(result.stdout), (0.25, 0.5), strict=True):
        model = IsingModel(rng=7, conformity=conformity, field=0.3)
        model.run_for(30)
        assert row.items() >= model.summary().items()


def test_a_class_is_imported_only_if_the_teacher_names_it(folder):
    hand_in(folder / "plain.json", IsingModel(rng=1))
    data = json.loads((folder / "plain.json").read_text()) | {"agent_class": "Shy"}
    (folder / "shy.json").write_text(json.dumps(data))
    (folder / "shy.py").write_text(SHY)
    plain, shy = json.loads(itinerant("class", "--json").stdout)
    assert "--agent-class FILE.py:Shy" in shy["error"] and not (folder.parent / "imported").exists()
    again, shy = json.loads(itinerant("class", "--json", "--agent-class", "class/shy.py:Shy").stdout)
    assert again == plain and plain["mean_expression"] > shy["mean_expression"] == 0


def test_an_empty_folder_is_refused_and_one_named_like_a_model_does_not_hide_it(folder):
    assert "holds no scenarios" in itinerant("class").stderr
    itinerant("ising", "--seed", "1", "--steps", "5", "--out", "ising")
    assert json.loads(itinerant("ising", "--steps", "6", "--json").stdout)["steps"] == 6
    assert [row["steps"] for row in json.loads(itinerant("./ising", "--json").stdout)] == [5]


def test_gallery_models_are_named_as_they_are_elsewhere(folder):
    for name in ("epidemic", "voter"):
        hand_in(folder / f"{name}.json", find_model(name)(rng=1, n_agents=10, interpreted=True), steps=2)
    both = ("--model-class", "voter", "--model-class", "epidemic", "--interpreted")
    rows = json.loads(itinerant("class", "--json", *both).stdout)
    assert [(row["changed"], row["error"]) for row in rows] == [
        ("n_agents=10; Epidemic", None),
        ("n_agents=10; Voting", None),
    ]
    assert "A run has one model" in itinerant("class/voter.json", *both).stderr
