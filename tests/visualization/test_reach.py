"""The page can be handed out, read without the paper, and used on any screen by touch or keyboard."""

import json
from itertools import combinations

import numpy as np
import pytest
from playwright.sync_api import expect

from itinerant.analysis.figures.names import short_names
from itinerant.visualization import lessons
from tests.visualization.checks import NAMES, class_list, script
from tests.visualization.serving import PATIENCE, Tab

pytestmark = pytest.mark.xdist_group("reach")
# The brightness of each part of a canvas, and the time, at every frame.
FILM = """(canvas, seconds) => new Promise((resolve) => {
  const pen = new OffscreenCanvas(60, 60).getContext("2d", { willReadFrequently: true }), frames = [];
  pen.imageSmoothingEnabled = false;
  requestAnimationFrame(function look(now) {
    pen.fillStyle = "white";
    pen.fillRect(0, 0, 60, 60);
    pen.drawImage(canvas, 0, 0, 60, 60);
    frames.push([now, ...pen.getImageData(0, 0, 60, 60).data.filter((_, at) => at % 4 === 1)]);
    now - frames[0][0] > 1000 * seconds ? resolve(JSON.stringify(frames)) : requestAnimationFrame(look);
  });
})"""


@pytest.fixture(scope="module")
def shared_tab(browser, server):
    tab = Tab(browser, server.url, notes_text=True).settle()
    yield tab
    tab.page.close()


@pytest.fixture
def tab(shared_tab):
    shared_tab.page.set_viewport_size({"width": 1366, "height": 768})
    yield shared_tab.press("Two in dialogue").press("Theatre workshop").open("Settings")
    assert shared_tab.press("Pause").problems == []


def follow(tab, address):
    tab.page.evaluate("address => (location.hash = address)", address)
    tab.page.wait_for_function("!location.hash")
    return tab.settle()


def test_a_link_and_a_replay_show_what_the_page_showed(tab, browser, tmp_path):
    follow(tab, "lesson=2&seed=1")
    tab.seek(100).press("Fork").open("Intervene").press("Pulse trust").seek(400).seek(150)
    shown = [each["text"] for each in tab.written("canvas.charts") if "." in each["text"]]
    (tmp_path / "replay.html").write_bytes(tab.download("Save a replay"))
    link = tab.press("Copy a link").field("Link").input_value()

    student = Tab(browser, link, notes_text=True).settle()
    assert student.step == 150 and student.pictures("canvas.charts") == tab.pictures("canvas.charts")
    expect(student.page.get_by_role("heading", name="2. Trust is something believed")).to_be_visible()
    replay = Tab(browser, (tmp_path / "replay.html").as_uri(), notes_text=True).settle().seek(150)
    assert [each["text"] for each in replay.written("canvas.charts") if "." in each["text"]] == shown
    replay.press("Play").wait_for_step(153)
    assert student.problems == replay.problems == []
    student.page.close(), replay.page.close()


def test_an_equation_a_term_and_an_answer_show_when_asked_for(tab):
    follow(tab, "model=workshop&lesson=4")  # whose eq 5 is the other paper's
    expect(tab.page.get_by_text("Nobody takes it up")).to_be_hidden()
    tab.page.get_by_text("Why is hardly anyone undecided?").click()
    dialog = tab.press("eq 5").page.get_by_role("dialog")
    expect(dialog).to_contain_text("Bayes' rule")
    expect(dialog).to_contain_text("def persuaded(")
    assert (
        dialog.get_by_alt_text("logit(x) ← logit(x) + evidence").evaluate("image => image.naturalWidth") > 50
    )
    tab.press("Close").press("rogue")
    expect(dialog).to_contain_text(lessons.terms()["rogue"])
    tab.press("Close")


def test_a_teacher_picks_the_columns_and_sees_the_ties_before_accepting(tab):
    table = b"Pupil,Likes,Avoids\nAnn,Bob,Cy\nBob,Cy,Di\nCy,Ann,Bob\nDi,Ann,Cy\n"
    tab.seek(10).upload("Upload a network", "survey.csv", table)
    expect(tab.button("Use this network")).to_be_disabled()
    tab.choose("Use of Pupil", "Person").choose("Use of Likes", "Tied to")
    expect(tab.page.locator(".preview")).to_contain_text("4 people, 4 ties")
    assert "Di: Ann" in tab.page.locator(".ties li").all_text_contents() and tab.step == 10
    assert tab.press("Use this network").step == 0
    assert b'"Di"' in tab.download("Scenario (JSON)")


def overlap(one, other):
    across = min(one["right"], other["right"]) - max(one["left"], other["left"])
    return across > 1 and min(one["bottom"], other["bottom"]) - max(one["top"], other["top"]) > 1


@pytest.mark.parametrize("size", [(390, 740), (1024, 768)])
def test_forty_names_and_many_marks_are_whole_and_apart(tab, size):
    tab.upload_network("class.csv", class_list(40)).open("Intervene")
    for step in (5, 9, 150, 390):
        tab.seek(step).press("Pulse trust")
    tab.page.set_viewport_size({"width": size[0], "height": size[1]})
    tab.press("Fork" if size[0] > 400 else "Step")
    for canvas in ("network", "charts"):
        texts = [each for each in tab.written(f".branch:first-child .{canvas}") if each["text"] != "▼"]
        assert all(name in " ".join(each["text"] for each in texts) for name in short_names(NAMES))
        assert not [(a["text"], b["text"]) for a, b in combinations(texts, 2) if overlap(a, b)]
        assert all(each["size"] >= 10 and each["squeeze"] > 0.8 for each in texts)
        assert all(each["left"] >= -1 and each["right"] <= each["room"] + 1 for each in texts)


def test_the_camps_are_counted_as_the_chart_counts_them(tab):
    follow(tab, "model=culture&n_rogues=11&step=5")
    holders = round(39 * script("culture", 5, n_rogues=11).novel_share)
    assert f"New idea: {holders} + 11 rogues" in [each["text"] for each in tab.written(".network")]


@pytest.mark.parametrize(
    ("canvas", "speed", "motion", "most"),
    [("network", 4, None, 3), ("charts", 5, None, 3), ("charts", 9, None, 3), ("network", 4, "reduce", 1)],
)
def test_a_group_that_flips_at_every_step_does_not_flash(tab, canvas, speed, motion, most):
    tab.page.emulate_media(reduced_motion=motion or "no-preference")
    follow(tab, "model=culture&expression_sign=printed&n_rogues=0&network=watts_strogatz&step=700")
    tab.field("Speed").fill(str(speed))
    film = np.array(json.loads(tab.press("Play").page.locator(f"canvas.{canvas}").evaluate(FILM, 2)))
    assert tab.press("Pause").step > 705
    tab.field("Speed").fill("4")
    tab.page.emulate_media(reduced_motion="no-preference")
    seconds, changes = (film[-1, 0] - film[0, 0]) / 1000, np.diff(film[:, 1:], axis=0)
    flashes = np.minimum((changes > 25).sum(axis=0), (changes < -25).sum(axis=0)) / seconds
    assert abs(changes).max() > 25 and np.mean(flashes > most) < 0.02


def test_the_keyboard_reaches_a_lesson_and_plays_it(tab):
    follow(tab, "lesson=1").press("← All lessons").open("Settings").button("Theatre workshop").focus()
    keys = tab.page.keyboard
    for name, most in (("Lessons", 7), ("A group finds its rhythm", 7), ("Watch one workshop", 10)):
        presses = (
            keys.press("Tab") or tab.page.evaluate("document.activeElement.textContent") for _ in range(most)
        )
        assert any(text.endswith(name) for text in presses)
        keys.press("Enter")
    tab.wait_for_step(2)
    keys.press("k")
    step = tab.settle().step
    keys.press("j")
    assert tab.settle().step == step - 1


def test_on_a_phone_a_swipe_scrolls_and_every_lesson_plays_in_view(browser, server):
    phone = browser.browser.new_context(
        viewport={"width": 390, "height": 740}, has_touch=True, is_mobile=True
    )
    phone.set_default_timeout(PATIENCE * 1000)
    tab = Tab(phone, server.url).settle().seek(300)
    touch, stage = phone.new_cdp_session(tab.page), tab.page.locator(".stage")

    def swipe(across, down):
        for move in range(9):
            point = {"x": 320 + across * move / 8, "y": 300 + down * move / 8}
            kind = "touchMove" if move else "touchStart"
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return tab.settle().step

    assert swipe(-80, 3) < 200
    assert tab.seek(300) and swipe(-6, -120) == 300 and stage.evaluate("stage => stage.scrollTop") > 50
    for number, lesson in enumerate(lessons.load(), start=1):
        follow(tab, f"lesson={number}").button(lesson.trials[0].title).tap()
        tab.wait_for_step(1)
        tab.button("Pause").tap()
        for part in (".tabs", "footer", ".stage", ".panel"):
            expect(tab.page.locator(f".itinerant {part}")).to_be_in_viewport(ratio=0.99)
        expect(tab.page.locator("canvas.charts").last).to_be_in_viewport(ratio=0.15)
    assert tab.problems == []
    phone.close()
