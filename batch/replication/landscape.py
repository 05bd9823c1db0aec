"""The workshop paper's claims about basins, pulses and sensitivity."""

from collections.abc import Callable, Iterable
from itertools import product

import numpy as np

import itinerant.batch.replication.workshop_figures as draw
from itinerant.analysis.basins import basins
from itinerant.batch.replication.experiment import Batch, Experiment, Settings
from itinerant.batch.replication.rule import Bound, Number, Statement, Statistic, Studies
from itinerant.batch.replication.statistics import PASSES, descending, highest, lowest, mean, minus, ranked
from itinerant.model.workshop.outcomes import late_behaviour

STARTS = list(product(np.linspace(0, 1, 4).tolist(), repeat=2))
# The paper's 0.27, 0.557 and 0.70 all lie on this grid.
THRESHOLDS = np.round(0.2 + np.arange(-1, 10) / 14, 3)


def from_every_start(conditions: Settings) -> Batch:
    return Batch(
        {
            f"{name}, start {index}": {**values, "initial_trust": trust, "initial_empowerment": empowerment}
            for name, values in conditions.items()
            for index, (trust, empowerment) in enumerate(STARTS)
        },
        seeds=60,
        diagnose=False,
        measure=late_behaviour,
    )


def basin(condition: str, measure: str) -> Statistic:
    """A measure of the basin map, for which one seed is run from all 16 starts."""

    def of_each_seed(runs: Studies) -> np.ndarray:
        rates = [runs(f"{condition}, start {index}", "late_expression")[0] for index in range(len(STARTS))]
        return getattr(basins(np.stack(rates, axis=-1)), measure)

    return lambda studies: np.nanmean(studies.derived(of_each_seed), axis=1)


def threshold_where(measure: str, choose: Callable[[np.ndarray], np.ndarray]) -> Statistic:
    """The K that `choose` picks by `measure`, in a study with a bistable K."""

    def statistic(studies: Studies) -> np.ndarray:
        values, bistable = (
            np.array([basin(f"K = {k:g}", name)(studies) for k in THRESHOLDS])
            for name in (measure, "bistable")
        )
        return np.where((bistable > 0.5).any(axis=0), THRESHOLDS[choose(values)], np.nan)

    return statistic


BASINS = Experiment(
    "basins",
    "Basins of attraction and the bistable window (section 5.2)",
    "One seed is run from 16 starts, with S₀ and u₀ each at 0, ⅓, ⅔ and 1. A start reaches the *high regime* "
    "if its expression rate over steps 201 to 400 is at least 0.1. The map is *bistable* if each regime has "
    "at least two starts. *Separation* is the gap between the regimes' mean rates, over the sd of all 16.",
    [from_every_start({"default": {}, **{f"K = {k:g}": {"hill_threshold": float(k)} for k in THRESHOLDS}})],
    [
        Statement(
            "Two regimes coexist",
            "§5.2",
            Bound("Share of seeds with a bistable map", basin("default", "bistable"), above=0.5),
        ),
        Number(
            "Starts that reach the high regime",
            "§5.2",
            "75%",
            1,
            basin("default", "high_share"),
            Bound("Share of starts that do", basin("default", "high_share"), above=0.5),
        ),
        Number("Expression rate in the high regime", "§5.2", "0.51", 1, basin("default", "high_level")),
        Number("Expression rate in the low regime", "§5.2", "0.00", 1, basin("default", "low_level")),
        Number("Separation of the regimes", "§5.2", "1.65", 1, basin("default", "separation")),
        Number(
            "Lowest bistable K",
            "§5.2",
            "0.27",
            1,
            threshold_where("bistable", lambda share: np.argmax(share > 0.5, axis=0)),
        ),
        Number(
            "Highest bistable K",
            "§5.2",
            "0.70",
            1,
            threshold_where("bistable", lambda share: -1 - np.argmax(share[::-1] > 0.5, axis=0)),
        ),
        Number(
            "K of the widest separation",
            "§5.2",
            "0.557",
            1,
            threshold_where("separation", lambda separation: np.argmax(separation, axis=0)),
        ),
        Statement(
            "Below the window there is only high activity",
            "§5.2",
            Bound("Share of starts that end high at K = 0.2", basin("K = 0.2", "high_share"), above=0.875),
        ),
        Statement(
            "Above the window there is only low activity",
            "§5.2",
            Bound(
                "Share of starts that end high at K = 0.771", basin("K = 0.771", "high_share"), below=0.125
            ),
        ),
    ],
    {"The basin map, and how it changes with K": lambda runs: draw.basin_map(runs, THRESHOLDS, basin)},
    fitted=True,
)

PULSES = {
    name: {"interventions": [{"step": 50, "kind": "pulse_trust", "value": value}]}
    for name, value in (("high pulse", 0.9), ("low pulse", 0.1))
}
PULSE_EFFECT = minus(mean("high pulse", "mean_expression"), mean("low pulse", "mean_expression"))

PULSE = Experiment(
    "pulse",
    "A pulse of trust (section 5.2)",
    "After step 50, collective trust and every agent's belief about it are set to 0.9 or to 0.1.",
    [Batch(PULSES, diagnose=False)],
    [
        Number(
            "Difference in expression rate between the pulses",
            "§5.2",
            "0.10",
            5,
            lambda studies: np.abs(PULSE_EFFECT(studies)),
            ranked("mean_expression", *PULSES),
        ),
        Statement(
            "The pulse leaves a lasting trace in preferences", "§5.2", ranked("preference_rise", *PULSES)
        ),
    ],
    {"The mean of the first 50 seeds after each pulse": draw.pulses},
)

RANGES: dict[str, tuple[str, tuple[float, ...]]] = {
    "n": ("hill_coefficient", (2, 3, 4, 6, 8, 10)),
    "K": ("hill_threshold", (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)),
    "λ": ("precision_sharpness", (2, 4, 8, 16)),
    "κ": ("trust_coupling", (0.2, 0.4, 0.6, 0.8, 1.0)),
}
VARIED = {f"{symbol} = {v:g}": {name: v} for symbol, (name, values) in RANGES.items() for v in values}


def between(symbol: str, low: float, high: float) -> list[str]:
    return [f"{symbol} = {value:g}" for value in RANGES[symbol][1] if low <= value <= high]


def rate_range(symbol: str, low: float, high: float, ends: tuple[str, str], size: int) -> list[Number]:
    """A range of pass rates is two claims, one for each end."""
    rates = [mean(condition) for condition in between(symbol, low, high)]
    robust = Bound("Lowest pass rate in the range", lowest(rates), above=0.5)
    return [
        Number(
            f"{word} pass rate for {symbol} from {low:g} to {high:g}",
            "Table 8",
            end,
            size,
            pick(rates),
            robust,
        )
        for word, end, pick in zip(("Lowest", "Highest"), ends, (lowest, highest), strict=True)
    ]


def bistable(text: str, conditions: Iterable[str], expected: bool) -> Statement:
    shares = [basin(condition, "bistable") for condition in conditions]
    if expected:
        return Statement(text, "Table 8", Bound("Least share of bistable seeds", lowest(shares), above=0.5))
    return Statement(text, "Table 8", Bound("Greatest share of bistable seeds", highest(shares), below=0.5))


COUPLING = descending("Pass rate at κ = 0.8 less that at 0.2", mean("κ = 0.8"), mean("κ = 0.2"))

SENSITIVITY = Experiment(
    "sensitivity",
    "Sensitivity to four parameters (Table 8)",
    "The paper gives ranges and no grid or number of seeds. Its rates for n imply 20 seeds, and the others "
    "10. Each end of a range of rates is one claim. Bistability is defined as for the basin map.",
    [Batch(VARIED), from_every_start(VARIED)],
    [
        Number(
            "Pass rate at n = 4",
            "Table 8",
            "85%",
            20,
            mean("n = 4"),
            Bound("Pass rate", mean("n = 4"), above=0.5),
        ),
        *rate_range("n", 4, 10, ("70%", "85%"), 20),
        *rate_range("K", 0.2, 0.6, ("70%", "90%"), 10),
        *rate_range("λ", 2, 16, ("80%", "90%"), 10),
        Number("Pass rate at κ = 0.2", "Table 8", "70%", 10, mean("κ = 0.2"), COUPLING),
        Number("Pass rate at κ = 0.8", "Table 8", "100%", 10, mean("κ = 0.8"), COUPLING),
        Statement("The pass rate rises with κ", "§5.5", ranked(PASSES, *between("κ", 0.2, 0.8)[::-1])),
        bistable("Bistable for n from 4 to 10", between("n", 4, 10), True),
        bistable("Not bistable for n below 4", between("n", 2, 3), False),
        bistable("Bistable for K from 0.3 to 0.7", between("K", 0.3, 0.7), True),
        bistable("Bistable for every λ", between("λ", 2, 16), True),
        bistable("Bistable for κ from 0.4", between("κ", 0.4, 1), True),
        bistable("Not bistable for κ below 0.4", between("κ", 0.2, 0.2), False),
    ],
    {
        "The paper's test and bistability against each parameter": lambda runs: draw.sensitivity(
            runs, RANGES, basin
        )
    },
    fitted=True,
)
