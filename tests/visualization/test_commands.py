"""What the page's server does with each request, without a browser."""

import io
import json
import re
from enum import Enum
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from itinerant.agents import NetworkAgent, WorkshopAgent, parameter
from itinerant.model import MODELS, NetworkModel, WorkshopModel
from itinerant.model.scenario import Scenario
from itinerant.visualization import lessons, limits
from itinerant.visualization.view import LiveView
from tests.visualization.checks import Viewer, class_list, script


def scenario(**changes):
    return json.dumps({"format_version": 1, "model": "workshop", "seed": 1, "steps": 5} | changes).encode()


@pytest.mark.parametrize("name", MODELS)
def test_every_preset_intervention_and_lesson_can_be_shown_and_analysed(name):
    viewer, about = Viewer(name), MODELS[name].description
    assert set(about.look.featured) <= set(about.parameters.declared())
    for title in about.presets:
        viewer.do("preset", title=title)
        assert viewer.ask("show")["setup"]["branches"][0]["preset"] == title
        viewer.do("analyse", branch=0)
        viewer.do("seek", step=60)
        assert viewer.do("analyse", branch=0)["step"] == 60
    for place, offer in enumerate(about.look.offers):
        values = {name: value for name, (_, value) in offer.fields.items()}
        if offer.newcomer:
            viewer.do("admit", name="", ties=None, values=values, offer=place)
        else:
            viewer.do("intervene", kind=offer.kind, details=values)
    assert len(viewer.model.interventions) == len(about.look.offers)
    for number, lesson in enumerate(lessons.load()):
        for trial in range(len(lesson.trials)) if lesson.model == name else ():
            viewer.do("try", lesson=number, trial=trial)
            assert len(viewer.session.branches) == len(lesson.trials[trial].runs)


@pytest.mark.parametrize(
    ("command", "file", "details", "cause"),
    [
        ("set", None, {"values": {"trust_decay": "1"}}, "below 1"),
        ("set", None, {"values": {"trust_decay": "nan"}}, "trust_decay must be"),
        ("set", None, {"values": {"trust_decy": 0.5}}, "trust_decay"),
        ("set", None, {"values": {"n_agents": 1001}}, "at most 1,000 agents"),
        ("set", None, {"values": {"n_agents": 300, "network": "complete"}}, "at most 20,000 ties"),
        ("set", None, {"values": {"network": __file__}}, "Unknown network"),
        ("compare", None, {"steps": 10, "values": {"network": __file__}}, "Unknown network"),
        ("compare", None, {"steps": "many"}, "whole number"),
        ("compare", None, {"steps": 1000, "values": {"n_agents": 1000}}, "at most 500,000"),
        ("reset", None, {"seed": "-3"}, "The seed must be"),
        ("seek", None, {"step": 20_001}, "at most 20,000 steps"),
        ("intervene", None, {"kind": "pulse_trust", "details": {"value": "high"}}, "New level of trust must"),
        ("set", None, {"values": {"n_agents": "0"}}, "from 1 to 1,000, not '0'"),
        ("follow", None, {"address": "run=eNqrVkrLL8pNLIk"}, "cut short"),
        ("follow", None, {"address": "model=workshop&step=soon"}, "The link's step"),
        ("follow", None, {"address": "lesson=99"}, "The link's lesson"),
        ("follow", None, {"address": "horizn=3"}, "Did you mean 'horizon'"),
        ("follow", None, {"address": "record_agents=1"}, "Unknown"),
        ("follow", None, {"address": f"network={__file__}"}, "Unknown network"),
        ("intervene", None, {"kind": "add_rogue", "details": {}}, "Unknown intervention"),
        ("network", b"\x89PNG\r\n\x1a\n\x00\x00", {"filename": "photo.png"}, "photo.png"),
        ("network", b"a,b\n" * 600_000, {"filename": "big.csv"}, "at most 2,000,000 bytes"),
        ("scenario", b"print(1)", {"filename": "s"}, "not a scenario"),
        ("intervene", None, {"kind": "remove_agent", "details": {}, "agents": {"node": "9"}}, "not here"),
        ("intervene", None, {"kind": "add_tie", "details": {}, "agents": {"nodes": ["1", "1"]}}, "itself"),
        ("admit", None, {"name": " 3", "ties": None, "values": {}}, "an agent 3 already"),
        ("admit", None, {"name": "", "ties": [], "values": {"express_cost": "x"}, "offer": 1}, "Stamina it"),
        ("scenario", b"[1]", {"filename": "s"}, "not a scenario"),
        ("scenario", scenario(format_version=3), {"filename": "s"}, "format version 3"),
        ("scenario", scenario(model="os.system"), {"filename": "s"}, "Unknown model"),
        ("scenario", scenario(steps=10**7), {"filename": "s"}, "at most 20,000 steps"),
        ("scenario", scenario(parameters={"n_agents": 10**6}), {"filename": "s"}, "at most 1,000 agents"),
        ("scenario", scenario(parameters={"network": __file__}), {"filename": "s"}, "network must be one of"),
        ("scenario", scenario(parameters={"model_reporters": {"a": "b"}}), {"filename": "s"}, "Unknown"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_gives_its_cause_and_leaves_the_run_intact(command, file, details, cause):
    viewer = Viewer()
    viewer.do("seek", step=20)
    before = viewer.state()
    assert cause in viewer.ask(command, file, **details)["error"]
    assert viewer.state() == before


def test_a_change_in_the_past_forks_and_can_be_changed_again():
    viewer = Viewer()
    viewer.do("seek", step=50)
    viewer.do("seek", step=0)
    for value in (0.1, 0.2):
        viewer.do("set", values={"trust_coupling": value})
        assert viewer.model.parameters.trust_coupling == value
    original = viewer.session.branches[0].model
    assert (original.steps, original.interventions) == (50, [])


def test_reset_keeps_the_parameters_in_force_and_a_keepsake_brings_back_both_branches():
    viewer = Viewer()
    viewer.do("seek", step=30)
    viewer.do("fork")
    viewer.do("set", values={"trust_coupling": "0.9"})
    viewer.do("seek", step=80)
    viewer.do("seek", step=60)
    before = viewer.state()
    viewer.do("reset")
    assert (viewer.model.steps, viewer.model.interventions) == (0, [])
    assert viewer.model.initial_parameters.trust_coupling == 0.9
    viewer.do("restore", **before[0])
    assert viewer.state() == before


def test_networks_can_follow_one_another():
    viewer = Viewer("culture")
    for network, size in (("karate_club", 34), ("florentine_families", 15), ("watts_strogatz", 15)):
        viewer.do("set", values={"network": network})
        viewer.do("advance", steps=3)
        assert viewer.model.network.size == size


def test_a_large_population_is_not_recorded_yet_can_be_saved():
    viewer, size = Viewer(), limits.MAX_RECORDED_AGENTS + 1
    viewer.do("set", values={"n_agents": size})
    viewer.do("seek", step=10)
    assert not viewer.model.record_agents
    saved = pd.read_csv(io.BytesIO(viewer.do("download", name="agents.csv", branch=0)["content"]))
    assert saved.groupby("Step")["stamina"].mean().tolist() == pytest.approx(
        viewer.model.history.world("mean_stamina")
    )


def test_a_slip_in_a_subclass_is_shown_and_the_run_survives():
    class Clumsy(WorkshopAgent):
        def act(self):
            self.action = 0 // (self.world.step - 5)

    viewer = Viewer(agent_class={0: Clumsy})
    viewer.do("seek", step=4)
    assert "ZeroDivisionError" in viewer.ask("advance", steps=1)["error"]
    assert viewer.model.steps == 4
    assert viewer.do("download", name="run.py", branch=0)["content"].startswith(
        b"# This run used your own Clumsy"
    )


def test_a_misspelt_attribute_is_shown_with_the_nearest_name():
    class Hasty(WorkshopAgent):
        def act(self):
            self.action = int(self.stamna)

    error = Viewer(agent_class=Hasty, interpreted=True).ask("advance", steps=1)["error"]
    assert re.search(r"Did you mean:? '\.?stamina'", error) and "int(self.stamna)" in error


def test_the_notebook_view_runs_what_a_script_would():
    arguments = {"rng": 7, "n_agents": 9, "interventions": [{"step": 3, "kind": "pulse_trust", "value": 2}]}
    view, model = LiveView(WorkshopModel, **arguments), WorkshopModel(**arguments)
    view.run_for(20)
    model.run_for(20)
    assert Scenario.of(view.model) == Scenario.of(model) and view.model.summary() == model.summary()
    with pytest.raises(ValueError, match="class and arguments"):
        LiveView(model)
    with pytest.raises(ValueError, match="n_agents"):
        LiveView("workshop", n_agent=3)


def test_many_changes_at_one_step_are_one_intervention_or_none():
    viewer = Viewer()
    viewer.do("seek", step=64)
    for value in range(20):
        viewer.do("set", values={"trust_coupling": value / 100})
    change = {"step": 64, "kind": "set", "values": {"trust_coupling": 0.19}}
    viewer.do("seek", step=150)
    assert Scenario.of(viewer.model).interventions == (change,)
    assert viewer.model.summary() == script("workshop", 150, interventions=[change]).summary()
    viewer.do("set", values={"trust_coupling": 1})
    viewer.do("set", values={"trust_coupling": 0.19})
    assert Scenario.of(viewer.model).interventions == (change,)


@pytest.mark.parametrize("place", range(3))
def test_one_intervention_can_be_removed_and_a_second_click_removes_no_other(place):
    pulses = [{"step": step, "kind": "pulse_trust", "value": 1.5} for step in (0, 64, 100)]
    viewer = Viewer()
    viewer.do("scenario", scenario(steps=200, interventions=pulses), filename="s")
    viewer.do("seek", step=30)
    revision = viewer.session.revision
    for _ in range(2):
        viewer.do("remove", branch=0, place=place, revision=revision)
    del pulses[place]
    assert viewer.session.step == 30
    assert viewer.model.summary() == script("workshop", 200, rng=1, interventions=pulses).summary()


def test_an_intervention_that_would_do_nothing_is_refused_and_a_mark_names_its_agent():
    viewer = Viewer("culture")
    rogue = int(viewer.model.column("is_rogue").argmax())
    assert "already" in viewer.ask("intervene", kind="add_rogue", details={}, agents={"node": rogue})["error"]
    viewer.do("intervene", kind="release_rogues", details={})
    assert "no rogue" in viewer.ask("intervene", kind="release_rogues", details={})["error"]
    viewer.do("intervene", kind="add_rogue", details={})
    drawn = viewer.model.column("is_rogue").argmax()
    assert viewer.model.marks() == [(0, "release rogues"), (0, f"agent {drawn} turns rogue")]


def test_a_class_outlasts_a_condition_and_a_restore():
    viewer = Viewer()
    note = viewer.do("network", class_list(26), filename="class.csv")
    viewer.do("preset", title="Complete (more foresight)")
    viewer.do("restore", **viewer.kept())
    (branch,) = viewer.ask("show")["setup"]["branches"]
    assert (len(branch["people"]["names"]), branch["preset"], branch["note"]) == (
        26,
        "Complete (more foresight)",
        note,
    )


def test_a_comparison_that_would_miss_a_change_is_refused():
    viewer = Viewer()
    viewer.do("seek", step=400)
    viewer.do("fork")
    viewer.do("set", values={"hill_strength": 0})
    assert "would miss “hill_strength = 0.0” at step 400" in viewer.ask("compare", steps=400)["error"]


@pytest.mark.parametrize(("power", "written"), [(1, "habit"), (0.5, "habit^0.5")])
def test_cultures_probabilities_follow_from_what_why_shows(power, written):
    viewer = Viewer("culture")
    viewer.do("set", values={"visit_habit_precision": power})
    why = viewer.ask("seek", step=30)["why"]
    sureness = float(re.search(re.escape(written) + r" × exp\(−(\S+) × G", why["rule"])[1])
    people = [int((re.findall(r"Any of (\d+)", each["label"]) or [1])[0]) for each in why["choices"]]
    weights = people * np.array(
        [c["habit"] ** power * np.exp(-sureness * c["free_energy"]) for c in why["choices"]]
    )
    assert max(people) > 1
    assert weights / weights.sum() == pytest.approx(
        [each["probability"] for each in why["choices"]], abs=2e-3
    )


def test_only_the_failing_row_of_the_papers_test_is_marked():
    viewer = Viewer()
    viewer.do("set", values={"hill_strength": 0})
    viewer.do("seek", step=400)
    marks = {name: passes for name, _, _, passes in viewer.do("analyse", branch=0)["test"]["measures"]}
    assert marks["Mean local exponent"] and not marks["its spread"]


def test_the_sound_test_never_asks_for_more_steps_than_the_page_takes():
    viewer = Viewer()
    viewer.do("seek", step=5000)
    found = viewer.do("classify", branch=0)
    asked = [int(each.replace(",", "")) for each in re.findall(r"\d+,\d{3}", found["evidence"])]
    assert found["meaning"] and "rows" not in found["evidence"] and max(asked, default=0) <= limits.MAX_STEPS


def test_a_link_written_by_hand_and_a_stored_one_open():
    viewer = Viewer()
    assert viewer.do("follow", address="lesson=4&seed=7&n_rogues=2&step=20") == 4
    assert viewer.model.summary() == script("culture", 20, rng=7, n_rogues=2).summary()
    assert (
        viewer.do("follow", address=(Path(__file__).parents[1] / "stored" / "link.txt").read_text().strip())
        == 2
    )
    pulse = {"step": 100, "kind": "pulse_trust", "value": 1.5, "beliefs": True}
    assert (viewer.session.step, len(viewer.session.branches), viewer.model.seed) == (150, 2, 1)
    assert Scenario.of(viewer.model).interventions == (pulse,)


def test_the_agents_table_opens_in_excel_and_counts_as_the_page_does():
    viewer = Viewer()
    assert viewer.do("download", name="agents.csv", branch=0)["content"].startswith(b'"Step","node"')
    viewer.do("network", class_list(5), filename="class.csv")
    assert viewer.do("download", name="agents.csv", branch=0)["content"].startswith(b"\xef\xbb\xbf")


class Health(Enum):
    WELL, ILL, IMMUNE = "well", "ill", "immune"


class Person(NetworkAgent):
    contagion: float = parameter(0.2, low=0, high=1)
    health: Health = Health.WELL

    def act(self):
        if self.health == Health.ILL:
            self.health = Health.IMMUNE
        elif self.health == Health.WELL and self.random.random() < self.contagion:
            self.health = Health.ILL


class Epidemic(NetworkModel):
    agent_class = Person


def test_a_model_of_ones_own_is_shown_changed_restored_and_saved():
    viewer = Viewer(Epidemic)
    viewer.do("seek", step=2)
    viewer.do("set", values={"contagion": "0.5"})
    viewer.do("seek", step=4)
    viewer.do("restore", **viewer.kept())
    model = Epidemic(rng=0, interventions=[{"step": 2, "kind": "set", "values": {"contagion": 0.5}}])
    model.run_for(4)
    colours = viewer.ask("show")["frames"][0]["colours"]
    assert colours.tolist() == [list(Health).index(agent.health) for agent in model.population]
    assert len(set(colours)) == 3
    for name in ("replay.html", "figure.svg", "run.gif"):
        assert viewer.do("download", name=name, branch=0)["content"]
