"""The workshop paper's comparisons: other networks, unlike agents, and the Brock-Durlauf baseline."""

from math import atanh
from typing import Any

import numpy as np

import itinerant.batch.replication.workshop_figures as draw
from itinerant.batch.replication.experiment import Batch, Experiment, Settings
from itinerant.batch.replication.rule import Bound, Number, Statement, Statistic, Studies
from itinerant.batch.replication.statistics import PASSES, descending, mean, ranked

NETWORKS = {"ER": "erdos_renyi", "WS": "watts_strogatz", "BA": "barabasi_albert"}
TABLE_12 = {
    PASSES: ("Pass rate", ("70%", "50%", "40%"), ("ER", "WS", "BA")),
    "indicators_passed": ("Mean indicators", ("2.6", "2.5", "2.3"), ("ER", "WS", "BA")),
    "mean_expression": ("Expression rate", ("0.28", "0.36", "0.25"), ("WS", "ER", "BA")),
    "transitions": ("Transitions", ("90.4", "145.1", "86.1"), ("WS", "ER", "BA")),
    "action_entropy": ("Action entropy", ("0.28", "0.37", "0.23"), ("WS", "ER", "BA")),
}

TOPOLOGIES = Experiment(
    "topologies",
    "Other networks (Table 12)",
    "Erdős-Rényi (ER), Watts-Strogatz (WS) and Barabási-Albert (BA). The action entropy is that of the three "
    "actions' shares within a step, in bits, averaged over steps.",
    [Batch({name: {"network": network} for name, network in NETWORKS.items()})],
    [
        Number(
            f"{title}, {name}",
            "Table 12",
            value,
            10,
            mean(name, outcome),
            ranked(outcome, *order),
            fitted=name == "ER",
        )
        for outcome, (title, printed, order) in TABLE_12.items()
        for name, value in zip(NETWORKS, printed, strict=True)
    ],
    {"The three networks": lambda runs: draw.topologies(runs, TABLE_12)},
)

SPREADS = (0.02, 0.04, 0.08, 0.12, 0.2, 0.3)
# The parameter, its widest spread (Table 14), and the pass rate and expression rate there (Table 13).
TABLE_13 = {
    "μ_U": ("preferred_empowerment", "0.08", "80%", "0.32"),
    "β": ("action_precision", "0.20", "70%", "0.28"),
    "η_self": ("self_expression_gain", "0.02", "80%", "0.36"),
}
UNLIKE = {
    f"{symbol} CV {spread:g}": {"heterogeneity": {name: spread}}
    for symbol, (name, *_) in TABLE_13.items()
    for spread in SPREADS
}


def widest_spread(symbol: str) -> Statistic:
    def statistic(studies: Studies) -> np.ndarray:
        rates = np.array([mean(f"{symbol} CV {spread:g}")(studies) for spread in SPREADS])
        kept = rates >= mean("alike")(studies)
        return np.max(kept * np.array(SPREADS)[:, None], axis=0)

    return statistic


TOLERANCE_ORDER = ranked(PASSES, "β CV 0.2", "μ_U CV 0.2", "η_self CV 0.2")

HETEROGENEITY = Experiment(
    "heterogeneity",
    "Agents who differ (Tables 13 and 14)",
    "One parameter is drawn for each agent, with a coefficient of variation (CV) from 0.02 to 0.3. The "
    "*widest spread* is the largest CV at which the pass rate is at least that of agents who are alike. Ten "
    "seeds can put it anywhere on the grid, so those three numbers test little, and the last two claims test "
    "more.",
    [Batch({"alike": {}, **UNLIKE})],
    [
        *(
            claim
            for symbol, (_, spread, rate, expression) in TABLE_13.items()
            for name in [f"{symbol} CV {float(spread):g}"]
            for claim in (
                Number(
                    f"Pass rate, {name}",
                    "Table 13",
                    rate,
                    10,
                    mean(name),
                    Bound("Pass rate", mean(name), above=0.5),
                ),
                Number(f"Expression rate, {name}", "Table 13", expression, 10, mean(name, "mean_expression")),
                Number(
                    f"Widest spread of {symbol}",
                    "Table 14",
                    spread,
                    10,
                    widest_spread(symbol),
                    TOLERANCE_ORDER,
                ),
            )
        ),
        Statement("Spread in β matters least, and in η_self most", "Table 14", TOLERANCE_ORDER),
        Statement(
            "A wide spread in η_self ends the itinerancy",
            "§6.12",
            Bound("Pass rate at CV 0.3", mean("η_self CV 0.3"), below=0.5),
        ),
    ],
    {"The paper's test against each spread": lambda runs: draw.heterogeneity(runs, TABLE_13, SPREADS)},
)

CONFORMITIES = (0, 0.25, 0.5, 0.75, 1, 1.25)


def conformists(parameters: Any) -> Settings:
    """The baseline, and others whose field gives the same rate of 0.44 in the mean-field limit."""
    mood = 2 * 0.44 - 1
    return {"baseline": {}} | {
        f"βJ = {j:g}": {"precision": 1.0, "conformity": j, "field": atanh(mood) - j * mood}
        for j in CONFORMITIES
    }


def spread_of_rates(condition: str) -> Statistic:
    return lambda studies: studies(condition, "mean_expression").std(axis=1)


ISING = Experiment(
    "ising",
    "The Brock-Durlauf baseline (Table 15)",
    "`IsingModel`, with its field fitted to the mean rate alone, as in the paper. The paper gives no value "
    "of β, J or h, and does not say to which columns it applied its test. Here the one column is the "
    "expression rate. Its pass rate counts as fitted, since it led us to leave steps of length 0 out of the "
    "local exponent.",
    [Batch({"workshop": {}}), Batch(conformists, model="ising")],
    [
        Number(
            "Pass rate, baseline",
            "Table 15",
            "0%",
            10,
            mean("baseline"),
            ranked(PASSES, "workshop", "baseline"),
            fitted=True,
        ),
        Number(
            "Expression rate, baseline",
            "Table 15",
            "0.44",
            10,
            mean("baseline", "mean_expression"),
            fitted=True,
        ),
        Number(
            "Sd of that rate between runs",
            "Table 15",
            "0.02",
            10,
            spread_of_rates("baseline"),
            descending(
                "The workshop's sd less the baseline's", *map(spread_of_rates, ("workshop", "baseline"))
            ),
        ),
        Number(
            "Transitions, baseline",
            "Table 15",
            "72.7",
            10,
            mean("baseline", "transitions"),
            ranked("transitions", "workshop", "baseline"),
        ),
        Number(
            "Action entropy, baseline",
            "Table 15",
            "0.82",
            10,
            mean("baseline", "action_entropy"),
            ranked("action_entropy", "baseline", "workshop"),
        ),
    ],
    {
        "The baseline's first seed, and other strengths of conformity": lambda runs: draw.ising(
            runs, CONFORMITIES
        )
    },
)
