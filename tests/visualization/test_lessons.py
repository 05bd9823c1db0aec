"""A lesson's figures hold for the run on show and over many seeds, and its sentences are true of that run."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from itinerant.model import MODELS
from itinerant.model.equations import equations, numbers_in
from itinerant.model.scenario import Scenario
from itinerant.visualization import lessons, typeset

pytestmark = pytest.mark.xdist_group("lessons")  # lessons share runs
LESSONS = lessons.load()
each_run = pytest.mark.parametrize(
    ("model", "run"),
    [
        pytest.param(lesson.model, run, id=f"{number}-{name}")
        for number, lesson in enumerate(LESSONS, start=1)
        for name, run in lesson.runs.items()
    ],
)


def played(scenario, **options):
    model = scenario.build(**options)
    model.run_for(scenario.steps)
    return model


@cache
def summary(text, diagnose):
    return played(Scenario.from_json(text), record_agents=False).summary(diagnose)


def outcome(scenario, name):
    return summary(scenario.to_json(), name == "passes_paper_test")[name]


def shown(number, run, column):
    lesson = LESSONS[number - 1]
    return played(lesson.runs[run].scenario(lesson.model)).history.world(column)


def starts(is_on):
    return np.flatnonzero(is_on[1:] & ~is_on[:-1])


@each_run
def test_figures_hold_for_the_run_on_show(model, run):
    assert run.figures
    for name, figure in run.figures.items():
        assert round(outcome(run.scenario(model), name), 2) == figure.shown, name


@each_run
def test_figures_hold_over_many_seeds(model, run):
    scenario = run.scenario(model)
    count = (
        10 if "n_agents" in run.set and run.set["n_agents"] > 100 else 100 if scenario.steps <= 400 else 40
    )
    seeds = range(20_000, 20_000 + count)  # none was used in fitting
    for name, figure in run.figures.items():
        values = np.array([outcome(replace(scenario, seed=seed), name) for seed in seeds], dtype=float)
        assert np.nanmean(values) == pytest.approx(figure.mean, abs=figure.within), name


def test_lesson_1_shows_bursts_two_spells_of_chat_and_wants_that_rise_in_bursts():
    expressing, chatting = (shown(1, "usual", name) for name in ("expression_rate", "chat_rate"))
    assert len(starts(np.convolve(expressing, np.ones(9) / 9, "same") > 0.7)) >= 6
    spells = starts(np.convolve(chatting, np.ones(31) / 31, "same") > 0.6)
    assert len(spells) == 2 and chatting[210:].mean() < 0.05
    rises = np.diff(shown(1, "usual", "mean_preferred_empowerment"))
    assert rises[expressing[:-1] > 0.5].sum() > 0.8 * rises.sum()
    assert (shown(1, "tireless", "expression_rate")[1:] == 1).all()
    crowd = shown(1, "crowd", "expression_rate")
    assert len(starts(crowd > 0.9)) >= 6 and np.std(np.diff(crowd)) < np.std(np.diff(expressing))


def test_lesson_2_shows_a_stuck_group_that_only_a_believed_pulse_frees():
    assert shown(2, "alone", "expression_rate")[40:375].max() < 0.5
    assert all(part.max() == 1 for part in shown(2, "believed", "expression_rate")[101:].reshape(5, -1))
    assert (shown(2, "unnoticed", "expression_rate") == shown(2, "alone", "expression_rate")).all()
    assert np.allclose(shown(2, "unnoticed", "trust")[108:], shown(2, "alone", "trust")[108:], atol=0.02)


def test_lesson_3_shows_a_plain_cycle_only_in_the_large_group():
    assert (
        not shown(3, "linear", "expression_rate").any() and not shown(3, "foresight", "expression_rate").any()
    )
    few, many = (shown(3, run, "expression_rate")[150:] for run in ("few", "many"))
    assert np.diff(starts(many > 0.5)) == pytest.approx(36, abs=1)
    assert np.corrcoef(many[36:], many[:-36])[0, 1] > 0.98
    assert max(np.corrcoef(few[lag:], few[:-lag])[0, 1] for lag in range(10, 100)) < 0.8


def test_lessons_4_to_6_show_what_they_say():
    assert shown(4, "usual", "novel_share")[-1] == pytest.approx(0.5, abs=0.05)
    released = shown(4, "released", "novel_share")
    assert 0 < released[-1] < released[30]
    assert 0.3 < shown(6, "fearless", "novel_share")[30] < 0.7
    assert 0.3 < shown(6, "forgetful", "novel_share")[-1] < 0.7
    assert shown(6, "listening", "belief_1")[3:].min() > 0.5
    share = shown(6, "printed", "novel_share")
    assert np.mean(abs(share - 0.5) < 0.05) < 0.1 and np.mean(np.diff(share > 0.5)) > 0.9
    assert np.diff(played(LESSONS[5].scenarios(3)[0]).history.agents("belief") > 0.5, axis=0).mean() > 0.9


def test_lesson_7_shows_an_effect_that_outlasts_a_facilitator_and_none_of_a_guest():
    alone, visit, early, late, guest = (shown(7, run, "expression_rate") for run in LESSONS[6].runs)
    assert visit[101:111].max() == 1 and not visit[165:190].any() and late[251:261].max() == 1
    assert alone[40:375].max() < 0.5 and late[40:250].max() < 0.5 and guest[100:].max() < 0.5
    assert len(starts(np.convolve(visit, np.ones(31) / 31, "same")[160:375] > 0.4)) == 2
    assert all(part.max() == 1 for part in early[1:].reshape(5, -1))
    wanted = [shown(7, run, "mean_preferred_empowerment")[151:] for run in ("alone", "visit")]
    assert (wanted[1] > wanted[0]).all() and visit[151:].mean() > alone[151:].mean()

    def rates(run):
        scenario = LESSONS[6].runs[run].scenario("workshop")
        runs = (played(replace(scenario, seed=seed), record_agents=False) for seed in range(20_000, 20_200))
        return np.array([each.history.world("expression_rate") for each in runs])

    gain = rates("visit") - rates("alone")
    assert gain[:, 151:].mean() > 0.02 and gain[:, 200:300].mean() > gain[:, 300:].mean()


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.title)
def test_a_lesson_types_in_no_figure_and_names_charts_that_exist(lesson):
    assert not re.search(
        r"\d%|\d\.\d", " ".join(each.ask + each.answer for each in (*lesson.trials, *lesson.questions))
    )
    look = MODELS[lesson.model].description.look
    assert set(re.findall(r"charts? \*\*(.+?)\*\*", " ".join(lesson.notice))) <= {
        *look.charts,
        look.rows_title,
    }
    for place, trial in enumerate(lesson.shown()["trials"]):
        scenarios = lesson.scenarios(place)
        assert trial["figures"] and len({(each.model, each.seed) for each in scenarios}) == 1
        assert trial["chart"] in ("", *MODELS[scenarios[0].model].description.look.charts)


@pytest.mark.parametrize("name", MODELS)
def test_every_equation_that_the_page_cites_can_be_shown_typeset(name):
    model = MODELS[name](rng=1)
    why, prose = model.explain(0), " ".join(each.model_dump_json() for each in LESSONS if each.model == name)
    citations = [each.equation for each in (*model.parameters.declared().values(), *why.beliefs)]
    citations += [*why.equations.values(), *re.findall(r"eqs? (\d+(?:(?:-| and )\d+)*)", prose)]
    stated = equations(model)
    assert set(numbers_in(" ".join(citations))) <= {number for each in stated for number in each.numbers}
    assert all(typeset.picture(formula) for each in stated for formula in each.formulas)


def test_the_first_workshop_wanders():
    model = played(Scenario("workshop", MODELS["workshop"].description.look.seed, 400, {}))
    quarters = model.history.world("expression_rate")[1:].reshape(4, -1)
    assert (quarters.min(axis=1) == 0).all() and (quarters.max(axis=1) == 1).sum() >= 3
