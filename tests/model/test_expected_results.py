"""The defaults give figures that were measured beforehand, on other seeds, within sampling error."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from itinerant.analysis.alternation import mood_switches
from itinerant.analysis.camps import assortativity, is_split
from itinerant.model import CultureModel, DyadModel, IsingModel, WorkshopModel


def summaries(cls, seeds, **settings):
    rows = []
    for seed in range(seeds):
        model = cls(rng=seed, record_agents=False, **settings)
        model.run_for(cls.description.steps)
        rows.append(model.summary())
    return pd.DataFrame(rows).astype(float)


def assert_near(values, expected, runs, rounding=0.005):
    """Within three standard errors of the difference from a mean of `runs` other runs."""
    assert values.mean() == approx(
        expected, abs=rounding + 3 * values.std() * np.sqrt(1 / len(values) + 1 / runs)
    )


def test_the_workshop():
    runs = summaries(WorkshopModel, 400)
    assert_near(runs.passes_paper_test, 0.84, 300)
    assert_near(runs.mean_expression, 0.32, 300)
    assert_near(runs.transitions, 84, 300, rounding=0.5)
    assert_near(runs.action_entropy, 0.41, 300)
    assert_near(runs.preference_rise, 0.80, 300)


def test_the_workshop_keeps_alternating():
    alternating = []
    for seed in range(20):
        model = WorkshopModel(rng=seed, record_agents=False)
        model.run_for(8000)
        alternating.append(mood_switches(model.history.world("expression_rate")[-500:]) >= 4)
    assert np.mean(alternating) >= 0.9


def test_the_baseline_fails_the_papers_test_as_in_the_paper():
    runs = summaries(IsingModel, 50)
    assert runs.passes_paper_test.max() == 0
    assert_near(runs.exponent_sd, 0.029, 300, rounding=0.0005)


def test_the_workshops_variants():
    for settings in ({"hill_strength": 0}, {"complete_model": True}):
        runs = summaries(WorkshopModel, 100, **settings)
        assert runs.mean_expression.max() < 0.005 and runs.passes_paper_test.max() == 0
    assert_near(summaries(WorkshopModel, 150, hill_threshold=0).passes_paper_test, 0.13, 300)
    assert_near(summaries(WorkshopModel, 150, trust_coupling=0.2).passes_paper_test, 0.61, 300)


@pytest.mark.parametrize(
    ("share", "novel", "assorted"), [(0.15, 0.77, 0.23), (0.5, 0.50, 0.35), (0.85, 0.30, 0.42)]
)
def test_the_culture(share, novel, assorted):
    runs = summaries(CultureModel, 300, strong_bias_share=share)
    assert_near(runs.final_novel_share, novel, 500)
    assert_near(runs.assortativity.dropna(), assorted, 500)


@pytest.mark.parametrize(
    ("settings", "novel"),
    [
        ({"expression_sign": "printed"}, 0.50),
        ({"novelty": -0.1}, 0.29),
        ({"valence_learning": "printed"}, 0.51),
        ({"sensitivity_mean": 0}, 0.04),
        ({"equal_sensitivity": True}, 0.60),
        ({"commitment_mean": 0}, 0.02),
        ({"volatile_beliefs": False}, 0.02),
        ({"learning_rate": 0}, 0.20),
        ({"noisy_expression": False}, 0.58),
        ({"expression_habit_precision": 0}, 0.62),
        ({"risk_weight": 0}, 0.87),
        ({"visit_precision": 0, "visit_habit_precision": 0}, 0.85),
        ({"may_stay_home": False}, 0.56),
        ({"memory_days": 0}, 0.58),
        ({"memory_days": 1000}, 0.35),
        ({"rogue_has_strong_bias": False}, 0.79),
        ({"rogue_belief": 0.9}, 0.0),
        ({"n_rogues": 0}, 0.0),
    ],
    ids=str,
)
def test_the_cultures_ablations(settings, novel):
    assert_near(summaries(CultureModel, 60, **settings).final_novel_share, novel, 200)


def test_the_dyad():
    assert summaries(DyadModel, 300).shared.mean() > 0.98
    assert_near(summaries(DyadModel, 300, sensitivity_mean=0.1).kept, 0.87, 500)


def test_the_baseline_settles_at_its_mean_field_equilibrium():
    model = IsingModel(rng=0, n_agents=20_000, precision=1, conformity=2, field=0)
    model.run_for(50)
    assert 2 * model.history.world("expression_rate")[10:].mean() - 1 == approx(-0.957504, abs=0.002)


def test_camps():
    assert is_split(0.5, 0.45)
    assert not is_split(0.95, 0.05)
    assert not is_split(0.3, 0.3)
    assert (assortativity(10, 10, 5, 5), assortativity(8, 4, 4, 4), assortativity(10, 0, 5, 5)) == (1, 0, -1)
    assert assortativity(10, 10, 0, 0) is assortativity(0, 0, 0, 0) is None
