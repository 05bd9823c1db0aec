"""The run is never lost and nothing on show is stale, through a relay that delays, drops and cuts."""

import random
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from itinerant.model.scenario import Scenario
from tests.visualization.checks import assert_shows, class_list, script
from tests.visualization.serving import SOLARA_RUN, Proxy, Tab, serve

pytestmark = pytest.mark.xdist_group("resilience")
PULSE = {"step": 30, "kind": "pulse_trust", "value": 1.5}
# Notes every lead sentence and total that Why shows from now on.
WATCH_WHY = """() => {
  const why = document.querySelector(".why"), total = () => why.querySelector(".chosen.total span")?.title;
  window.seen = [];
  const note = () => total() && seen.push([why.querySelector(".lead").textContent, Number(total())]);
  const all = { subtree: true, childList: true, characterData: true, attributes: true };
  new MutationObserver(note).observe(why, all);
}"""


@pytest.fixture(scope="module")
def relayed(browser, server):
    proxy = Proxy(server)
    tab = Tab(browser, proxy.url, notes_text=True).settle()
    yield tab, proxy
    tab.page.close()
    proxy.close()


@pytest.fixture
def proxy(relayed):
    return relayed[1]


@pytest.fixture
def tab(relayed, proxy):
    """The workshop's first run, with replies that are slower than a frame."""
    tab, proxy.delay = relayed[0], 0
    tab.press("Two in dialogue").press("Theatre workshop").open("Settings")
    proxy.delay = 0.04
    yield tab
    proxy.delay = 0
    problems, tab.problems[:] = list(tab.problems), []
    assert [each for each in problems if not re.search("WebSocket|Failed to load resource", each)] == []


def chosen_free_energy(model, node):
    return next(each.free_energy for each in model.explain(node).choices if each.chosen)


def test_why_never_shows_one_agents_numbers_under_anothers_name(tab):
    tab.seek(30).click_agent(1).settle().page.evaluate(WATCH_WHY)
    for node in (2, 3, 1, 4):
        tab.click_agent(node).settle()
    seen, before = tab.page.evaluate("seen"), script("workshop", 29)
    assert len(seen) >= 4
    for lead, free_energy in seen:
        assert free_energy == chosen_free_energy(before, int(re.search(r"agent (\d)", lead)[1]))


def test_a_click_explains_the_agent_of_the_branch_that_was_clicked(tab):
    tab.seek(30).press("Fork").open("Intervene").press("Pulse trust").seek(31).open("Why")
    for branch, interventions in enumerate(([], [PULSE])):
        shown = (
            tab.click_agent(2, branch)
            .settle()
            .page.locator(".chosen.total span")
            .first.get_attribute("title")
        )
        assert float(shown) == chosen_free_energy(script("workshop", 30, interventions=interventions), 2)


def test_typing_is_not_overwritten_and_arrow_keys_make_one_intervention(tab, proxy):
    tab.seek(10)
    proxy.delay = 0.3
    tab.field("hill_strength").fill("0,7")
    tab.field("action_precision").fill("7.")
    tab.settle().page.keyboard.type("5")
    tab.field("trust_coupling slider").focus()
    for _ in range(20):
        tab.page.keyboard.press("ArrowRight")
    expect(tab.page.locator(".ticks span")).to_have_count(3)
    proxy.delay = 0
    values = {"hill_strength": 0.7, "action_precision": 7.5, "trust_coupling": 0.8}
    assert_shows(
        tab.seek(20), script("workshop", 20, interventions=[{"step": 10, "kind": "set", "values": values}])
    )


@pytest.mark.parametrize("lost", ["requests", "replies"])
def test_a_change_that_is_lost_on_the_way_is_made_exactly_once(tab, proxy, lost):
    tab.seek(30).open("Intervene")
    proxy.drops = lost
    tab.button("Pulse trust").click()
    tab.page.wait_for_timeout(200)
    proxy.cut()
    assert tab.settle().page.locator(".marks li").all_inner_texts() == ["At 30\ntrust → 1.5\nRemove"]
    assert_shows(tab.seek(50), script("workshop", 50, interventions=[PULSE]))


def test_play_goes_on_after_a_cut(tab, proxy):
    tab.press("Play").wait_for_step(3)
    proxy.cut()
    tab.wait_for_step(tab.step + 5)
    assert_shows(tab.press("Pause"), script("workshop", tab.step))


@pytest.mark.parametrize(
    "slip",
    [
        lambda tab: tab.button("Reset").dblclick(),
        lambda tab: tab.press("New seed").press("New seed"),
        lambda tab: tab.type("Seed", 5).press("Reset"),
        lambda tab: tab.type("n_agents", 7).type("n_agents", 8),
        lambda tab: tab.button("Keep the fork").dblclick(),
        lambda tab: tab.seek(10).open("Intervene").press("Pulse trust"),
        lambda tab: tab.open("Intervene").button("Remove trust → 1.5 at 30").dblclick(),
    ],
    ids=["reset", "new", "seed", "size", "keep", "past", "remove"],
)
def test_one_undo_mends_a_slip_and_redo_makes_it_again(tab, slip):
    tab.seek(30).press("Fork").open("Intervene").press("Pulse trust").seek(80).open("Settings")
    slip(tab)
    after = tab.settle().step, tab.download("Scenario (JSON)")
    assert "Error" not in tab.message.inner_text()
    assert tab.press("Undo").page.locator(".heading").count() == 2
    assert_shows(tab, script("workshop", 80, interventions=[PULSE]))
    assert (tab.press("Redo").step, tab.download("Scenario (JSON)")) == after


def test_a_reload_and_a_new_server_bring_back_the_run_and_its_history(tab, proxy, server):
    tab.upload_network("class.csv", class_list(8)).seek(30).press("Fork").open("Intervene").press(
        "Pulse trust"
    )
    before = tab.seek(90).seek(60).pictures("canvas.charts"), tab.download("Time series (CSV)")
    proxy.delay = 0
    tab.page.reload()
    assert (tab.settle().pictures("canvas.charts"), tab.download("Time series (CSV)")) == before
    with serve(*SOLARA_RUN, "visualization/app.py", "--production") as proxy.server:
        tab.page.locator(".itinerant").evaluate("root => root.classList.add('old')")
        proxy.cut()
        tab.page.locator(".itinerant:not(.old)").wait_for()
        assert (tab.settle().pictures("canvas.charts"), tab.download("Time series (CSV)")) == before
        assert tab.step == 60 and tab.press("Undo").step == 30
        proxy.server = server
        proxy.cut()
        tab.page.reload()
    assert tab.settle().step == 30


def test_a_comparison_covers_a_late_change_and_ends_with_its_run(tab):
    tab.seek(400).press("Fork").type("hill_strength", 0).seek(600).open("Compare")
    expect(tab.field("Length of each run")).to_have_value("600")
    tab.button("Run 100 seeds").click()
    expect(tab.page.locator(".outcome .hint").first).to_contain_text("Difference: −0.1")
    tab.button("Keep the original").click()
    expect(tab.page.locator(".results")).to_be_hidden()
    expect(tab.page.locator(".tabs .running")).to_have_count(0)


def test_a_random_walk_over_the_controls_always_shows_pythons_replay(tab, proxy):
    rng, proxy.delay = random.Random(1), 0.01

    def if_there(locator):
        if locator.count() and locator.first.is_enabled():
            rng.choice([locator.first.click, locator.first.dblclick])()

    def on_someone(*buttons):
        menu = tab.open("Intervene").field("Person")
        menu.select_option(index=rng.randrange(1, menu.locator("option").count()))
        for name in buttons:
            if_there(tab.settle().page.get_by_role("button", name=re.compile(name)))

    actions = [
        lambda: on_someone("Tie them|Cut the tie"),
        lambda: on_someone("Send home"),
        lambda: on_someone(rng.choice(["Bring in a newcomer", "Bring in a facilitator"])),
        lambda: tab.seek(rng.randrange(100)),
        lambda: tab.seek(rng.randrange(100)),
        lambda: tab.press("Play").press("Pause"),
        lambda: tab.open("Settings").type("hill_strength", rng.choice([0.2, 0.7, "x"])),
        lambda: tab.open("Settings").type("n_agents", rng.randrange(3, 9)),
        lambda: tab.open("Settings").choose(
            "Condition", rng.choice(["Full model", "Complete (more foresight)"])
        ),
        lambda: tab.open("Intervene").press("Pulse trust"),
        lambda: if_there(tab.open("Intervene").page.get_by_role("button", name="Remove")),
        lambda: if_there(tab.button(rng.choice(["Keep the fork", "Keep the original"]))),
        lambda: tab.type("Seed", rng.randrange(50)),
        *(
            lambda name=name: if_there(tab.button(name))
            for name in ("Step", "Reset", "Fork", "Undo", "Undo", "Redo")
        ),
    ]
    for action in rng.sample(actions, len(actions)):
        action()
        tab.settle().open("Save")
        for branch, name in enumerate(tab.page.locator(".heading b").all_inner_texts() or [None]):
            if name:
                tab.page.get_by_role("radio", name=name).check()
            scenario = Scenario.from_json(tab.download("Scenario (JSON)"))
            model = replace(scenario, steps=0).build()
            model.run_for(tab.step)
            written = [each["text"] for each in tab.written(f".branch:nth-child({branch + 1}) canvas.charts")]
            for chart in model.description.look.charts.values():
                for column, label in chart.items():
                    shown = float(written[written.index(f"{label} ") + 1].replace("−", "-"))
                    assert shown == pytest.approx(model.history.world(column)[-1], abs=0.0051)
            drawn = tab.written(f".branch:nth-child({branch + 1}) canvas.network")
            assert sorted(each["text"] for each in drawn) == sorted(map(str, model.network.nodes))
            assert tab.field("Seed").input_value() == str(scenario.seed) and scenario.steps >= tab.step
        assert (
            float(tab.open("Settings").field("hill_strength").input_value()) == model.parameters.hill_strength
        )
