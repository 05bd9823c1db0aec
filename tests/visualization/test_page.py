"""The page in a real browser, served as the README says, with no internet."""

import json
import time

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from itinerant.analysis.intervals import mean_interval
from itinerant.analysis.paper_test import CAVEAT
from itinerant.cli import main
from itinerant.model import MODELS
from itinerant.model.user_code import find_model
from tests.visualization.checks import assert_shows, script
from tests.visualization.serving import Tab

pytestmark = pytest.mark.xdist_group("page")
LIVE = {"workshop": "trust_coupling", "culture": "risk_weight", "dyad": "log_odds_cap"}
each_model = pytest.mark.parametrize("name", LIVE)


@pytest.fixture(scope="module")
def shared_tab(browser, server):
    return Tab(browser, server.url).settle()


@pytest.fixture
def name():
    return "workshop"


@pytest.fixture
def tab(shared_tab, server, name):
    """The one tab, on the named model's first run. Loading a new one would take seconds."""
    shared_tab.press(MODELS["ising"].description.title).press(MODELS[name].description.title).open("Settings")
    yield shared_tab
    shared_tab.press("Pause")
    problems, shared_tab.problems[:] = list(shared_tab.problems), []
    assert (problems, server.calls_out) == ([], [])
    assert "Traceback" not in server.log.read_text()


def figure(text):
    return float(text.replace("−", "-").split()[0])


@each_model
def test_the_first_screen_fits_and_plays(tab, name):
    expect(tab.page.locator(".sentence")).to_contain_text(MODELS[name].description.sentence)
    for part in (".sentence", "canvas.network", ".legend", "canvas.charts", "footer"):
        expect(tab.page.locator(f".itinerant {part}")).to_be_in_viewport(ratio=0.99)
    expect(tab.page.locator(".speed")).to_have_text("15/s")
    before, start = tab.pictures(".stage .frame canvas"), time.monotonic()
    tab.press("Play").wait_for_step(6)
    step = tab.press("Pause").step
    assert step <= 2 + 15 * (time.monotonic() - start)
    assert not set(before) & set(tab.pictures(".stage .frame canvas"))
    assert tab.press("Step").step == step + 1
    assert tab.press("Reset").step == 0
    assert tab.press("Undo").step == step + 1


def test_speed_does_not_change_the_run(tab):
    tab.field("Speed").fill("9")
    tab.press("Play").wait_for_step(1200)
    tab.press("Pause").field("Speed").fill("4")
    assert_shows(tab, script("workshop", tab.step))


@each_model
def test_a_clicked_agent_gives_the_numbers_that_it_used(tab, name):
    tab.seek(17).seek(12)
    tab.click_agent(1).settle()
    agent = script(name, 12).agent_at(int(tab.field("Agent").input_value()))
    exact = tab.page.locator(".options .chosen.total span").evaluate_all("all => all.map(each => each.title)")
    if name == "workshop":
        action = ("rest", "chat", "express")[agent.action]
        used = [getattr(agent, f"{action}_free_energy"), getattr(agent, f"{action}_probability")]
    else:
        plan = script(name, 11).explain(agent.pos)
        used = next([each.free_energy, each.probability] for each in plan.choices if each.chosen)
    assert list(map(float, exact)) == used
    assert tab.page.locator(".options .eq").count() >= 5
    assert any(cells[2] for cells in tab.table(".beliefs")[1:])  # some belief has its truth beside it


@each_model
def test_live_parameters_apply_in_mid_run_and_the_others_reset(tab, name):
    declared = MODELS[name].description.parameters.declared()
    assert tab.page.locator(".control").count() == len(declared)
    control = tab.page.locator(f".control[data-name={LIVE[name]}]")
    for text in (declared[LIVE[name]].meaning, f"eq {declared[LIVE[name]].equation}", "live"):
        expect(control).to_contain_text(text)
    tab.seek(5).type(LIVE[name], 1.25).seek(15)
    change = {"step": 5, "kind": "set", "values": {LIVE[name]: 1.25}}
    assert_shows(tab, script(name, 15, interventions=[change]))

    fixed = next(each for each in MODELS[name].description.look.featured if not declared[each].live)
    expect(tab.open("Settings").page.locator(f".control[data-name={fixed}]")).to_contain_text("resets")
    value = 9 if fixed == "n_agents" else 0.25
    tab.field(f"{fixed} slider").fill(str(value))
    assert tab.settle().step == 0
    assert_shows(tab.seek(8), script(name, 8, **{LIVE[name]: 1.25, fixed: value}))


def test_conditions_topologies_and_seeds(tab):
    tab.choose("Condition", "Twenty agents").choose("network", "Small world (Watts–Strogatz)")
    tab.type("Seed", 2**60 + 1).seek(20)
    assert_shows(tab, script("workshop", 20, rng=2**60 + 1, n_agents=20, network="watts_strogatz"))


@pytest.mark.parametrize(
    ("name", "button", "data"),
    [
        ("workshop", "Pulse trust", {"kind": "pulse_trust", "value": 1.5}),
        ("culture", "Add a rogue", {"kind": "add_rogue"}),
    ],
)
def test_an_intervention_is_marked_and_is_what_a_script_does(tab, name, button, data):
    before = tab.seek(30).pictures("canvas.charts")
    tab.open("Intervene").press(button)
    assert tab.pictures("canvas.charts") != before
    assert tab.page.locator(".ticks span").get_attribute("title").startswith("Step 30: ")
    assert_shows(tab.seek(60), script(name, 60, interventions=[{"step": 30, **data}]))


@each_model
def test_rewind_and_fork(tab, name):
    early = tab.seek(2).open("Analyse").table(".outcomes")
    assert tab.seek(18).seek(2).table(".outcomes") == early
    original, fork = tab.press("Fork").seek(18).pictures("canvas.charts")
    assert original == fork
    tab.seek(2).open("Settings").type(LIVE[name], 0.1).seek(18)
    expect(tab.page.locator(".heading").last).to_contain_text(f"{LIVE[name]} = 0.1 at 2")
    change = {"step": 2, "kind": "set", "values": {LIVE[name]: 0.1}}
    assert_shows(tab, script(name, 18, interventions=[change]))
    assert_shows(tab.press("Keep the original"), script(name, 18))


def test_dragging_on_the_chart_rewinds(tab):
    chart = tab.seek(400).page.locator("canvas.charts")
    chart.drag_to(chart, source_position={"x": 400, "y": 90}, target_position={"x": 150, "y": 90})
    assert 60 < tab.settle().step < 140


def test_the_papers_test_is_shown_with_its_caveat(tab):
    summary = script("workshop", 400).summary()
    _, ruins, skewness, *_ = tab.seek(400).open("Analyse").table(".indicators")
    assert ruins[1:] == [str(summary["n_ruins"]), "≥ 2", "pass"]
    assert figure(skewness[1]) == round(summary["residence_skewness"], 2)
    expect(tab.page.get_by_text(CAVEAT)).to_be_in_viewport()
    assert len(tab.pictures("canvas.figure")) == 2
    expect(tab.press("Apply the sound test").page.locator(".verdict")).to_contain_text("undecided")


@pytest.mark.parametrize("name", ["culture"])
def test_camps_and_assortativity(tab):
    rows = tab.seek(100).open("Analyse").table(".outcomes")
    assert figure(rows[2][1]) == round(script("culture", 100).summary()["assortativity"], 2)
    expect(tab.page.get_by_role("img", name="Agents by camp")).to_be_visible()


@pytest.mark.parametrize("name", ["culture"])
def test_a_hundred_seeds_run_while_the_page_responds(tab):
    tab.open("Compare").choose("Compare with", "No rogue").type("Length of each run", 5000)
    tab.press("Run 100 seeds")
    assert tab.press("Step").step == 1
    tab.press("Stop")
    expect(tab.page.get_by_role("button", name="Stop")).to_be_hidden()
    expect(tab.page.locator(".seeds")).not_to_have_text("100 of 100 seeds")

    tab.type("Length of each run", 30).press("Run 100 seeds")
    expect(tab.page.locator(".seeds")).to_have_text("100 of 100 seeds")
    shares = [script("culture", 30, rng=seed).summary()["final_novel_share"] for seed in range(100)]
    present, control = tab.page.locator(".outcome").first.locator(".interval").all_inner_texts()
    assert present.strip() == "{:.2f} ({:.2f} to {:.2f})".format(*mean_interval(shares))
    assert figure(control) < 0.01


@each_model
def test_a_run_can_be_taken_away_and_brought_back(tab, name, tmp_path):
    tab.seek(4).type(LIVE[name], 0.5).seek(16)
    table, scenario = tab.download("Time series (CSV)"), tab.download("Scenario (JSON)")
    assert tab.download("Figure (PNG)").startswith(b"\x89PNG")

    namespace = {}
    exec(tab.download("Script (Python)"), namespace)
    assert_shows(tab, namespace["model"])
    (tmp_path / "run.json").write_bytes(scenario)
    result = CliRunner().invoke(main, ["run", str(tmp_path / "run.json"), "--json"])
    assert json.loads(result.stdout).items() >= namespace["model"].summary().items()

    tab.press(MODELS["ising"].description.title).upload("Open a scenario", "run.json", scenario)
    assert tab.step == 16 and tab.download("Time series (CSV)") == table


def test_a_lesson_loads_its_setting_and_plays_it(tab):
    assert tab.open("Lessons").page.locator(".lesson").count() == 7
    tab.page.get_by_role("button", name="What keeps the camps apart?").click()
    tab.page.get_by_text("Why does an echo chamber need").click()
    expect(tab.page.get_by_text("everyone is a stranger")).to_be_visible()
    tab.page.get_by_role("button", name="Stop listening").click()
    tab.wait_for_step(18)
    assert_shows(tab.settle(), script("dyad", 18, sensitivity_mean=0.1))


def test_a_gallery_model_is_shown_with_its_states_and_outlasts_a_reload(tab):
    model = find_model("epidemic")(rng=0)
    model.run_for(5)
    before = [agent.health.name.lower() for agent in model.population]
    model.step()
    who = next(at for at, agent in enumerate(model.population) if agent.health.name.lower() != before[at])
    tab.choose("Gallery of models", "Epidemic").seek(6).click_agent(who).settle().page.reload()
    assert tab.settle().table(".changes")[1] == [
        "Health",
        before[who],
        model.agent_at(who).health.name.lower(),
    ]
    expect(tab.page.locator(".legend")).to_have_text("SusceptibleInfectedRecoveredNeighbours")
    expect(tab.field("Gallery of models")).to_have_value("epidemic")
    assert_shows(tab, model)


def test_a_facilitator_is_brought_in_asked_why_and_sent_home(tab):
    tab.seek(10).open("Intervene").button("Bring in a facilitator").dblclick()
    tab.settle().seek(15).click_agent("Facilitator").settle().choose("Other person", "2 (tied)")
    tab.press("Cut the tie").seek(20).press("Send home").seek(30).open("Why")
    expect(tab.page.locator(".why")).to_contain_text("Facilitator is not here")
    expect(tab.seek(18).page.locator(".why")).to_contain_text("agent Facilitator chose")
    joins = {"node": "Facilitator", "ties": range(6), "values": {"express_cost": 0}}
    changes = [
        {"step": 10, "kind": "add_agent", **joins},
        {"step": 15, "kind": "remove_tie", "nodes": ["Facilitator", 2]},
        {"step": 20, "kind": "remove_agent", "node": "Facilitator"},
    ]
    assert_shows(tab, script("workshop", 30, interventions=changes))


def test_bad_values_and_files_give_a_message_and_leave_the_run_intact(tab, tmp_path):
    secret = tmp_path / "private.csv"
    secret.write_text("Hidden,Person\n")
    base = {"format_version": 1, "model": "workshop", "seed": 1}
    reading = base | {"parameters": {"network": str(secret)}}
    running = base | {"parameters": {"trust_decay": f"open({str(tmp_path / 'made')!r}, 'w')"}}

    tab.seek(25).type("hill_strength", "lots")
    expect(tab.message).to_contain_text("hill_strength must be a number")
    expect(tab.field("hill_strength")).to_have_value(str(script("workshop", 0).parameters.hill_strength))
    expect(tab.type("n_agents", 5000).message).to_contain_text("at most 1,000 agents")
    expect(tab.upload("Upload a network", "empty.csv", b"").message).to_contain_text("empty.csv")
    expect(tab.upload("Upload a network", "big.csv", b"a" * 2_000_001).message).to_contain_text("too large")
    tab.open("Save")
    for data, cause in ((reading, "network must be one of"), (running, "trust_decay must be a number")):
        expect(tab.upload("Open a scenario", "s.json", json.dumps(data).encode()).message).to_contain_text(
            cause
        )
    assert not (tmp_path / "made").exists()
    assert_shows(tab, script("workshop", 25))


def test_names_stay_text(tab):
    names = ["<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "=1+1"]
    ties = "source,target\n" + "".join(f"{names[at]},{names[at - 1]}\n" for at in range(3))
    tab.upload_network("<b>class.csv", ties.encode())
    expect(tab.page.locator(".control .note")).to_contain_text("<b>class.csv")
    tab.press("Step").open("Why").choose("Agent", names[0])
    expect(tab.page.locator(".why")).to_contain_text(f"agent {names[0]} chose")
    expect(tab.page.locator(".beliefs")).to_contain_text(names[1])
    assert b"'=1+1" in tab.download("Agents (CSV)")
    assert tab.page.locator(".itinerant script, .itinerant img").count() == 0
