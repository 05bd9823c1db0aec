"""The gallery, models as beginners write them, and people who come and go, without a browser."""

import io
import time

import numpy as np
import pytest
from PIL import Image

from itinerant.agents import NetworkAgent, WorkshopAgent, parameter
from itinerant.analysis.figures.colours import BLUE, VERMILION
from itinerant.model import MODELS, NetworkModel, WorkshopModel
from itinerant.model.contacts import contact_windows
from itinerant.model.side_by_side import finished
from itinerant.model.user_code import find_model, gallery
from itinerant.visualization import frames, limits
from itinerant.visualization.comparison import sides
from itinerant.visualization.view import LiveView
from tests.visualization.checks import Viewer, script

COLOURS = ["red", "blue"]
PICTURES = ("replay.html", "figure.svg", "panel.png", "run.gif")


class Trader(NetworkAgent):
    wealth: int = 5

    def step(self):
        if self.noise.happens(0, 0.8) and self.wealth and self.neighbours:
            self.random.choice(self.neighbours).wealth += 1
            self.wealth -= 1


class Wealth(NetworkModel):
    agent_class = Trader
    activation = "random"
    n_agents = 15

    def step(self):
        super().step()
        self.running = self.steps < 12

    def summary(self, diagnose=True):
        return {"richest": self.column("wealth").max(), "verdict": "unequal"}


class Rabbit(NetworkAgent):
    fertility: float = parameter(0.2, low=0, high=1)
    colour: str = "red"

    def act(self):
        self.colour = self.random.choice(COLOURS)
        if self.random.random() < self.fertility:
            self.model.add_agent(ties=[self])
        elif self.random.random() < 0.15:
            self.remove()


class Warren(NetworkModel):
    agent_class = Rabbit
    n_agents = 14


def compared(viewer, **details):
    viewer.commands.do_compare(**details)
    while (report := viewer.commands.do_progress())["running"]:
        time.sleep(0.01)
    assert (report["error"], report["done"]) == (None, 100)
    return report


@pytest.mark.parametrize("name", gallery())
def test_a_gallery_model_is_what_python_runs_after_a_fork_a_link_and_a_restore(name):
    viewer, other = Viewer(), Viewer()
    viewer.do("model", name=name)
    viewer.do("reset", seed="4")
    viewer.do("seek", step=3)
    viewer.do("fork")
    viewer.do("intervene", kind="remove_agent", details={}, agents={"node": "1"})
    viewer.do("seek", step=8)
    other.do("follow", address=viewer.do("link"))
    other.do("restore", **other.kept())
    model = find_model(name)(rng=4, interventions=[{"step": 3, "kind": "remove_agent", "node": 1}])
    model.run_for(8)
    reply = other.ask("analyse", branch=1)
    assert reply["catalogue"]["name"] == name and other.model.summary() == model.summary()
    assert reply["result"]["outcomes"] and (reply["why"]["choices"] or reply["why"]["changes"])
    assert reply["frames"][1]["people"]["names"] == list(map(str, model.network.nodes))


def test_the_script_of_a_gallery_model_runs():
    viewer, scope = Viewer(), {}
    viewer.do("follow", address="model=voter&step=3")
    exec(viewer.do("download", name="run.py", branch=0)["content"], scope)
    assert scope["model"].summary() == viewer.model.summary()


def test_a_users_model_does_not_stand_in_for_ours_of_the_same_name():
    viewer = Viewer(own := type("Culture", (Wealth,), {}))
    kept = viewer.kept()
    viewer.do("try", lesson=3, trial=0)
    assert type(viewer.model) is MODELS["culture"]
    viewer.do("restore", **kept)
    assert isinstance(viewer.model, own)


def test_a_users_model_is_not_mistaken_for_the_gallerys_of_the_same_name():
    viewer = Viewer(type("Epidemic", (Wealth,), {}))
    viewer.do("restore", **viewer.kept())
    assert isinstance(viewer.model, Wealth) and "epidemic" not in viewer.ask("show")["catalogue"]["examples"]


def test_numbers_of_any_size_are_shown_and_a_draw_has_its_chances():
    viewer, model = Viewer(Wealth), Wealth(rng=0)
    model.run_for(9)
    wealth, reply = model.history.agents("wealth"), viewer.ask("seek", step=9)
    assert reply["frames"][0]["raster"].tolist() == wealth.tolist() and wealth.max() > 5
    assert reply["why"]["changes"] == [{"name": "Wealth", "before": wealth[8, 0], "after": wealth[9, 0]}]
    chances = {each["label"]: each["probability"] for each in reply["why"]["choices"]}
    assert chances == pytest.approx({"No": 0.2, "Yes": 0.8})
    rows = model.figure().axes[-1]
    assert rows.get_legend().get_texts()[1].get_text() == f"High wealth ({wealth.max()})"
    assert len(np.unique(rows.images[0].get_array().reshape(-1, 3), axis=0)) == len(np.unique(wealth))


def test_a_draw_between_two_options_is_not_called_yes_or_no():
    class Chooser(NetworkAgent):
        side: int = 0

        def act(self):
            self.side = self.noise.choose(0, 0.25, 0.75)

    viewer = Viewer(type("Sides", (NetworkModel,), {"agent_class": Chooser}), interpreted=True)
    assert [each["label"] for each in viewer.ask("seek", step=1)["why"]["choices"]] == [
        "Option 0",
        "Option 1",
    ]


def test_a_model_that_stops_running_ends_there_everywhere():
    viewer = Viewer(Wealth)
    assert "at step 12" in viewer.do("advance", steps=50) and viewer.session.step == viewer.model.steps == 12
    assert "Rewind" in viewer.ask("admit", name="", ties=None, values={})["error"]
    assert Image.open(io.BytesIO(viewer.do("download", name="run.gif", branch=0)["content"])).n_frames == 13
    (richest,) = compared(viewer, steps=30, values={"mean_degree": "2"})["outcomes"]
    runs = [Wealth(rng=seed) for seed in range(100)]
    for each in runs:
        each.run_for(12)
    assert richest["intervals"][0][0] == pytest.approx(np.mean([each.summary()["richest"] for each in runs]))


def test_agents_who_come_and_go_by_themselves_keep_their_rows_and_colours():
    viewer, model = Viewer(Warren), Warren(rng=0)
    model.run_for(8)
    colours, reply = model.history.agents("colour"), viewer.ask("seek", step=8)
    (frame,) = reply["frames"]
    assert reply["catalogue"]["look"]["colours"][:2] == [VERMILION, BLUE]
    assert frame["raster"].tolist() == np.select([colours == "red", colours == "blue"], [0, 1], 255).tolist()
    assert frame["everyone"]["names"] == list(map(str, model.history.nodes)) != frame["people"]["names"]
    assert frames.history(viewer.model, 5)["raster"].tolist() == frame["raster"][5:].tolist()
    assert all(viewer.do("download", name=name, branch=0)["content"] for name in PICTURES)


def test_a_population_cannot_far_outgrow_the_page():
    viewer = Viewer(Warren)
    viewer.do("set", values={"fertility": 1})
    assert "at most 1,000 agents" in viewer.ask("seek", step=100)["error"]
    assert viewer.model.network.size <= 2 * limits.MAX_AGENTS


@pytest.mark.parametrize("name", ["workshop", "culture", "ising"])
def test_the_absent_are_left_blank_in_every_picture(name):
    viewer = Viewer(name)
    viewer.do("set", values={"n_agents": 5})
    viewer.do("seek", step=3)
    viewer.do("admit", name="Zoë", ties=["0"], values={})
    viewer.asked = {"agent": "Zoë", "branch": 0}
    assert "only just joined" in viewer.ask("show")["why"]["note"]
    viewer.do("intervene", kind="remove_agent", details={}, agents={"node": "2"})
    absent = viewer.ask("seek", step=6)["frames"][0]["raster"] == frames.ABSENT
    assert np.argwhere(absent).tolist() == [[0, 5], [1, 5], [2, 5], [3, 5], [4, 2], [5, 2], [6, 2]]
    assert viewer.do("download", name="run.gif", branch=0)["content"]
    viewer.do("seek", step=60)
    assert viewer.do("download", name="panel.png", branch=0)["content"] and viewer.do("analyse", branch=0)


def test_a_change_that_would_break_a_later_one_is_refused():
    viewer = Viewer()
    viewer.do("seek", step=5)
    viewer.do("admit", name="Ann", ties=[], values={})
    viewer.do("seek", step=20)
    viewer.do("intervene", kind="add_tie", details={}, agents={"nodes": ["Ann", "1"]})
    viewer.do("seek", step=10)
    before = viewer.state()
    reply = viewer.ask("intervene", kind="remove_agent", details={}, agents={"node": "1"})
    assert "“tie Ann – 1” at step 20" in reply["error"]
    assert (
        "needs that one" in viewer.ask("remove", branch=0, place=0, revision=viewer.session.revision)["error"]
    )
    assert viewer.state() == before


def test_a_cut_tie_is_compared_on_the_network_in_which_it_was_cut():
    viewer = Viewer()
    network = viewer.model.network
    cut = {"step": 2, "kind": "remove_tie", "nodes": network.pairs[0].tolist()}
    viewer.do("seek", step=2)
    viewer.do("fork")
    viewer.do("intervene", kind=cut["kind"], details={}, agents={"nodes": cut["nodes"]})
    report = compared(viewer, steps=30)
    runs = (script("workshop", 30, rng=seed, network=network, interventions=[cut]) for seed in range(100))
    expected = np.mean([each.summary()["mean_expression"] for each in runs])
    assert report["outcomes"][0]["intervals"][1][0] == pytest.approx(expected) and len(report["notes"]) == 1


def test_a_comparison_of_one_parameter_keeps_the_newcomers_as_they_are():
    viewer = Viewer()
    viewer.do("seek", step=2)
    viewer.do("admit", name="", ties=None, values={"express_cost": "0"}, offer=1)
    viewer.do("admit", name="Ann", ties=None, values={})
    viewer.do("set", values={"express_cost": 0.3})
    present, other = sides(viewer.session, 30, None, {"express_cost": "0.2"}).values()
    assert len(present.interventions) == 3 and other.interventions == present.interventions[:2]


def test_a_comparison_is_the_same_side_by_side(monkeypatch):
    viewer, reports, taken = Viewer("ising"), [], []
    counting = lambda *given, **more: (taken.append(one) or one for one in finished(*given, **more))  # noqa: E731
    monkeypatch.setattr("itinerant.visualization.comparison.finished", counting)
    for least in (10**9, 0):
        monkeypatch.setattr("itinerant.model.side_by_side.WORTH_COMPILING", least)
        reports.append(compared(viewer, steps=20, values={"conformity": "2"}))
    assert reports[0] == reports[1] and len(taken) > 150


def test_contacts_drive_the_picture_and_leave_no_marks():
    days = contact_windows([(day, "Ann", ("Bob", "Cy")[day % 2]) for day in range(600)], window=1)
    view = LiveView(Wealth, network=days.network, interventions=days.interventions)
    for step in range(1, 4):
        reply = view._commands.answer({"do": "seek", "with": {"step": step}}, [])
        assert reply["frames"][0]["pairs"].tolist() == [[0, 1 + step % 2]]
    assert reply["setup"]["branches"][0]["marks"] == []


def test_a_newcomers_own_class_is_named_in_why_and_outlasts_a_restore():
    class Keen(WorkshopAgent):
        zeal: float = parameter(2.0, low=0, high=5)

        def expected_free_energy(self, action):
            return super().expected_free_energy(action) - self.zeal * (action == 2)

    joins = {"step": 2, "kind": "add_agent", "node": "Kim", "ties": [0], "agent_class": Keen}
    viewer = Viewer()
    viewer.commands = LiveView(WorkshopModel, interventions=[joins], zeal=3.0)._commands
    viewer.session, viewer.asked = viewer.commands.session, {"agent": "Kim", "branch": 0}
    viewer.do("restore", **viewer.kept())
    why = viewer.ask("seek", step=4)["why"]
    assert why["added"]["by"] == "Keen" and why["choices"][2]["terms"][why["added"]["term"]] == pytest.approx(
        -3
    )
    viewer.do("reset")
    assert viewer.model.interventions == []
