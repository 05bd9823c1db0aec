"""Other ways of serving: to a class, while editing, and through Mesa's own SolaraViz."""

import json
import re
import shutil
import socket
import sys

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from itinerant.cli import main
from tests.visualization.serving import ROOT, SOLARA_RUN, Tab, serve

pytestmark = pytest.mark.xdist_group("serving")


def test_itinerant_app_gives_each_tab_its_own_model_in_a_students_folder(browser, tmp_path):
    """`benchmarks/page.py` opens twenty tabs, which takes most of a minute."""
    for name in ("model.py", "agents.py"):
        (tmp_path / name).write_text("raise SystemExit('This is the student\\'s own file.')")
    command = (sys.executable, "-c", "from itinerant.cli import main; main()", "app")
    with serve(*command, cwd=tmp_path) as server:
        tabs = [Tab(browser, server.url).settle().seek(10 + number) for number in range(2)]
        for tab in tabs:
            tab.page.get_by_role("button", name="Step", exact=True).dispatch_event("click")
        for number, tab in enumerate(tabs):
            expect(tab.counter).to_have_text(str(11 + number))
            assert tab.problems == []
            tab.page.close()
        assert server.calls_out == []


def test_a_port_in_use_is_one_clear_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(
            main, ["app", "--host", "127.0.0.1", "--port", str(taken.getsockname()[1])]
        )
    assert result.exit_code == 2 and "Try another --port" in result.stderr


def test_a_saved_edit_replays_the_whole_run_even_after_slips(browser, tmp_path):
    copy = tmp_path / "itinerant"
    for folder in ("agents", "analysis", "batch", "files", "model", "visualization"):
        shutil.copytree(ROOT / folder, copy / folder)
    equation, defaults = (copy / "agents" / "ising" / name for name in ("agent.py", "parameters.py"))
    source = equation.read_text("utf-8")
    line = source[: source.index("sigmoid(2.0 *")].count("\n") + 1
    with serve(*SOLARA_RUN, "visualization/app.py", cwd=copy, PYTHONPATH=str(tmp_path)) as server:
        tab = Tab(browser, f"{server.url}/#model=ising&step=30").settle().seek(20)
        assert tab.open("Analyse").table(".outcomes")[0][1] != "1"
        for slip in ("sigmoid(2.0 * *", "sigmod(2.0 *"):
            equation.write_text(source.replace("sigmoid(2.0 *", slip), "utf-8")
            expect(tab.page.locator("body")).to_contain_text(slip)
            expect(tab.page.locator("body")).to_contain_text(f"{equation}, line {line}")
        defaults.write_text(
            re.sub(r"(field: float = \w+\(\s*)[-\d.]+", r"\g<1>0.25", defaults.read_text("utf-8")), "utf-8"
        )
        equation.write_text(source.replace("sigmoid(2.0 *", "sigmoid(99.0 + 2.0 *"), "utf-8")
        expect(tab.page.locator(".outcomes td").first).to_have_text("1")
        assert tab.settle().step == 20
        expect(tab.open("Settings").field("field")).to_have_value("0.25")
        assert json.loads(tab.download("Scenario (JSON)"))["steps"] == 30
        tab.page.close()


def test_itinerant_app_replays_the_run_when_a_students_file_is_saved(browser, tmp_path):
    file = tmp_path / "mine.py"
    source = "from itinerant.agents import IsingAgent\n"
    source += "class Mine(IsingAgent):\n    def act(self):\n        self.action = 0\n"
    file.write_text(source)
    command = (sys.executable, "-c", "from itinerant.cli import main; main()", "app", "ising")
    with serve(*command, "--agent-class", "mine.py:Mine", cwd=tmp_path) as server:
        tab = Tab(browser, server.url).settle().seek(10).open("Analyse")
        assert tab.table(".outcomes")[0][1] == "0"
        file.write_text(source.replace("= 0", "= zero"))
        expect(tab.page.locator(".slip")).to_contain_text("mine.py, line 4")
        file.write_text(source.replace("= 0", "= 1"))
        expect(tab.page.locator(".outcomes td").first).to_have_text("1")
        assert tab.step == 10
        tab.page.close()


def test_the_models_work_in_stock_solaraviz(browser):
    app = "tests/visualization/stock_app.py"
    with serve(*SOLARA_RUN, app, "--production", SOLARA_TELEMETRY_MIXPANEL_ENABLE="false") as server:
        tab = Tab(browser, server.url)  # the manual's example, which is the workshop
        for name, title in (
            ("home", "Workshop"),
            ("culture", "Culture"),
            ("dyad", "Dyad"),
            ("ising", "Ising"),
        ):
            tab.page.get_by_role("tab", name=name).click()
            expect(tab.page.get_by_text(f"{title}Model")).to_be_visible()
            for button, time in (("Step", "Time: 1"), ("Reset", "Time: 0")):
                tab.page.get_by_role("button", name=button).click()
                expect(tab.page.get_by_text(time)).to_be_visible()
            expect(tab.page.locator("img.widget-image")).to_have_count(2)
        assert tab.problems == [] and "Traceback" not in server.log.read_text()
        tab.page.close()
