"""Every number in a lesson is a promise about the mean over many seeds."""

import re
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from itinerant.model import MODELS
from itinerant.model.scenario import Scenario
from itinerant.visualization import lessons

pytestmark = pytest.mark.xdist_group("lessons")  # lessons share runs
LESSONS = lessons.load()
RUNS = [
    pytest.param(lesson.model, run, id=f"{number}-{name}")
    for number, lesson in enumerate(LESSONS, start=1)
    for name, run in lesson.runs.items()
]


@cache
def summary(text, diagnose):
    scenario = Scenario.from_json(text)
    model = scenario.build(record_agents=False)
    model.run_for(scenario.steps)
    return model.summary(diagnose)


def outcome(scenario, name):
    return summary(scenario.to_json(), name == "passes_paper_test")[name]


def first_run(name):
    about = MODELS[name].description
    model = MODELS[name](rng=about.look.seed)
    model.run_for(about.steps)
    return model


@pytest.mark.parametrize(("model", "run"), RUNS)
def test_promises_hold_over_many_seeds(model, run):
    scenario = run.scenario(model)
    seeds = range(20_000, 20_100 if scenario.steps <= 400 else 20_040)  # none was used in fitting
    assert run.promises
    for name, promise in run.promises.items():
        values = np.array([outcome(replace(scenario, seed=seed), name) for seed in seeds], dtype=float)
        assert np.nanmean(values) == pytest.approx(promise.about, abs=promise.within), name


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.title)
def test_runs_shown_side_by_side_differ_as_promised(lesson):
    for trial in lesson.trials:
        for runs in combinations(map(lesson.runs.get, trial.runs), 2):
            scenarios = [run.scenario(lesson.model) for run in runs]
            assert scenarios[0].seed == scenarios[1].seed and scenarios[0].model == scenarios[1].model
            for name in runs[0].promises.keys() & runs[1].promises.keys():
                one, other = (run.promises[name] for run in runs)
                if abs(one.about - other.about) > one.within + other.within:
                    shown = outcome(scenarios[0], name) - outcome(scenarios[1], name)
                    assert shown * (one.about - other.about) > 0, (trial.title, name)


def test_each_model_has_three_lessons_whose_percentages_are_all_promises():
    assert [lesson.model for lesson in LESSONS] == ["workshop"] * 3 + ["culture"] * 3
    for lesson in LESSONS:
        assert lesson.notice and lesson.trials and lesson.questions
        assert not re.search(r"\d%[^}]", lesson.model_dump_json())
        assert "{" not in "".join(trial["text"] for trial in lesson.shown()["trials"])


def test_the_first_workshop_wanders():
    model = first_run("workshop")
    assert model.summary()["passes_paper_test"]
    assert model.history.world("chat_rate").max() > 0.5
    quarters = model.history.world("expression_rate")[1:].reshape(4, -1)
    assert (quarters.min(axis=1) == 0).all() and (quarters.max(axis=1) == 1).sum() >= 3


def test_the_first_population_splits_and_the_first_dyad_converges():
    population = first_run("culture").summary()
    assert population["split"] and 0.3 < population["final_novel_share"] < 0.7
    assert population["assortativity"] > 0.25
    assert first_run("dyad").summary()["shared"]
