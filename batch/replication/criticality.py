"""The workshop paper's analogies with statistical physics (its section 6.10)."""

from typing import Any

import numpy as np

import itinerant.batch.replication.workshop_figures as draw
from itinerant.analysis.hysteresis import hysteresis
from itinerant.batch.replication.experiment import Batch, Experiment, Settings
from itinerant.batch.replication.rule import Bound, Statement, Statistic, Studies
from itinerant.batch.replication.statistics import mean, ranked
from itinerant.model import Model
from itinerant.model.outcomes import Outcomes, series
from itinerant.model.workshop.outcomes import fluctuations

OFFSETS = np.linspace(-0.2, 0.2, 9).round(2)  # from the trust baseline b_S, which acts as an external field
LEG = [*OFFSETS, *OFFSETS[::-1]]
STAGE = 50  # steps


def fields(parameters: Any) -> Settings:
    return {
        f"field {offset:g}": {"trust_baseline": parameters.trust_baseline + float(offset)}
        for offset in OFFSETS
    }


def loops(parameters: Any) -> Settings:
    stages = [{"trust_baseline": parameters.trust_baseline + float(offset)} for offset in LEG]
    changes = [{"step": STAGE * i, "kind": "set", "values": values} for i, values in enumerate(stages)]
    return {
        "learning": {"interventions": changes},
        "no learning": {"interventions": changes, "min_precision": 0.0, "max_precision": 0.0},
    }


def loop(model: Model) -> Outcomes:
    stages = series(model, "expression_rate").reshape(len(LEG), STAGE).mean(axis=1)
    rising, falling = np.split(stages, 2)
    return {"loop": float(hysteresis(rising, falling[::-1]))} | {
        f"stage {i}": rate for i, rate in enumerate(stages)
    }


def by_field(studies: Studies, outcome: str) -> np.ndarray:
    return np.array([mean(name, outcome)(studies) for name in (f"field {offset:g}" for offset in OFFSETS)])


def steepest_share(studies: Studies) -> np.ndarray:
    rates = by_field(studies, "late_expression")
    return np.abs(np.diff(rates, axis=0)).max(axis=0) / np.ptp(rates, axis=0)


def excess_at_transition(outcome: str) -> Statistic:
    def statistic(studies: Studies) -> np.ndarray:
        rates, values = by_field(studies, "late_expression"), by_field(studies, outcome)
        midway = np.abs(rates - (rates.min(axis=0) + rates.max(axis=0)) / 2).argmin(axis=0)
        return np.take_along_axis(values, midway[None], axis=0)[0] - np.maximum(values[0], values[-1])

    return statistic


CRITICALITY = Experiment(
    "criticality",
    "Phase transition, hysteresis and critical slowing (section 6.10)",
    "The paper states these without an experiment. Here the trust baseline b_S is the external field, at "
    "nine levels within 0.2 of its default. For the loop it rises through them and falls again, 50 steps to "
    "a level. Otherwise it is fixed, and steps 201 to 400 count. The *transition* is the level whose "
    "expression rate is nearest midway.",
    [
        Batch(fields, diagnose=False, measure=fluctuations),
        Batch(loops, steps=STAGE * len(LEG), diagnose=False, measure=loop),
    ],
    [
        Statement(
            "Behaviour changes sharply at a critical value",
            "§6.10",
            Bound("Share of the change that falls in one of the eight intervals", steepest_share, above=0.5),
        ),
        Statement(
            "There is hysteresis",
            "§6.10",
            Bound("Expression on the way down, less on the way up", mean("learning", "loop"), above=0),
        ),
        Statement(
            "Preference learning adds to the hysteresis", "§6.10", ranked("loop", "learning", "no learning")
        ),
        Statement(
            "Recovery slows near the transition",
            "§6.10",
            Bound(
                "Lag-1 autocorrelation of trust there, less the higher of the two ends",
                excess_at_transition("trust_autocorrelation"),
                above=0,
            ),
        ),
        Statement(
            "Fluctuations grow near the transition",
            "§6.10",
            Bound(
                "Sd of trust there, less the higher of the two ends",
                excess_at_transition("trust_sd"),
                above=0,
            ),
        ),
    ],
    {"The response to the field": lambda runs: draw.criticality(runs, OFFSETS)},
)
