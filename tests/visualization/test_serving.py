"""Other ways of serving: to a class, while editing, and through Mesa's own SolaraViz."""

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


def test_a_saved_edit_to_an_equation_replays_the_run_even_after_a_slip(browser, tmp_path):
    copy = tmp_path / "itinerant"
    for folder in ("agents", "analysis", "batch", "model", "visualization"):
        shutil.copytree(ROOT / folder, copy / folder)
    equation = copy / "agents" / "ising" / "agent.py"
    source = equation.read_text("utf-8")
    with serve(*SOLARA_RUN, "visualization/app.py", cwd=copy, PYTHONPATH=str(tmp_path)) as server:
        tab = Tab(browser, server.url).settle().press("Brock-Durlauf baseline").seek(30)
        assert tab.open("Analyse").table(".outcomes")[0][1] != "1"
        equation.write_text(source + "(", "utf-8")
        expect(tab.page.get_by_text("SyntaxError")).to_be_visible()
        equation.write_text(source.replace("sigmoid(2.0 *", "sigmoid(99.0 + 2.0 *"), "utf-8")
        assert tab.settle().step == 30
        assert tab.open("Analyse").table(".outcomes")[0][1] == "1"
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
