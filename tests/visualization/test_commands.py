"""What the page's server does with each request, without a browser."""

import io
import json

import pandas as pd
import pytest

from itinerant.agents import WorkshopAgent
from itinerant.model import MODELS, WorkshopModel
from itinerant.model.scenario import Scenario
from itinerant.visualization import lessons, limits
from itinerant.visualization.commands import Commands
from itinerant.visualization.session import Session
from itinerant.visualization.view import LiveView, encode


class Viewer:
    def __init__(self, name="workshop", **options):
        self.commands = Commands(Session(MODELS[name], options))
        self.session = self.commands.session
        self.do("show")

    def ask(self, command, file=None, **details):
        reply = self.commands.answer({"do": command, "with": details, "asked": 0}, [file] if file else [])
        encode(reply)
        return reply

    def do(self, command, file=None, **details):
        reply = self.ask(command, file, **details)
        assert "error" not in reply, reply["error"]
        return reply["result"]

    @property
    def model(self):
        return self.session.target.model

    def state(self):
        return self.session.keepsake(), self.do("download", name="model.csv", branch=0)


def scenario(**changes):
    return json.dumps({"format_version": 1, "model": "workshop", "seed": 1, "steps": 5} | changes).encode()


@pytest.mark.parametrize("name", MODELS)
def test_every_preset_intervention_and_lesson_can_be_shown_and_analysed(name):
    viewer, about = Viewer(name), MODELS[name].description
    assert set(about.look.featured) <= set(about.parameters.declared())
    for title in about.presets:
        viewer.do("preset", title=title)
        assert viewer.ask("show")["setup"]["branches"][0]["preset"] == title
        viewer.do("analyse")
        viewer.do("seek", step=60)
        assert viewer.do("analyse")[0]["step"] == 60
    for offer in about.look.offers:
        viewer.do("intervene", kind=offer.kind, details={n: value for n, (_, value) in offer.fields.items()})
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
        ("intervene", None, {"kind": "pulse_trust", "details": {"value": "high"}}, "value"),
        ("intervene", None, {"kind": "add_rogue", "details": {}}, "Unknown intervention"),
        ("network", b"\x89PNG\r\n\x1a\n\x00\x00", {"filename": "photo.png"}, "photo.png"),
        ("network", b"a,b\n" * 600_000, {"filename": "big.csv"}, "at most 2,000,000 bytes"),
        ("scenario", b"print(1)", {"filename": "s"}, "not a scenario"),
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


def test_reset_keeps_the_parameters_in_force_and_undo_brings_back_both_branches():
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
    viewer.do("undo")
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
