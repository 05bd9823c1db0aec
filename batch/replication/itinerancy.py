"""The workshop paper's primary results: the default run, the scan, the ablations and the complete model."""

from itertools import product

import numpy as np

from itinerant.analysis.scan_score import scan_score
from itinerant.batch.measures import Outcomes, late_behaviour, series
from itinerant.batch.replication import workshop_figures as draw
from itinerant.batch.replication.experiment import Batch, Experiment
from itinerant.batch.replication.rule import Bound, Number, Statement, Statistic, Studies
from itinerant.batch.replication.statistics import PASSES, descending, lowest, mean, ranked
from itinerant.model import Model


def action_shares(model: Model) -> Outcomes:
    return {"mean_rest": float(np.mean(1 - series(model, "chat_rate") - series(model, "expression_rate")))}


SINGLE_RUN = Experiment(
    "single-run",
    "The default run (section 5.1, Figures 2 to 4)",
    "The paper prints the indicators of one run, so each is compared with the range of our single runs. "
    "A long run *keeps alternating* if its last 1,000 of 3,000 steps hold four or more switches between a "
    "burst (a mean rate over 5 steps of at least 0.5) and quiet (at most 0.1).",
    [
        Batch({"default": {}}, measure=action_shares),
        Batch({"long": {}}, steps=3000, diagnose=False, measure=late_behaviour),
    ],
    [
        Number("Attractor ruins in one run", "§5.1", "8", 1, mean("default", "n_ruins"),
               Bound("Mean number of ruins", mean("default", "n_ruins"), above=2), fitted=True),
        Number("Skewness of residence times in one run", "§5.1", "14.04", 1, mean("default", "residence_skewness"),
               Bound("Mean skewness", mean("default", "residence_skewness"), above=1.5), fitted=True),
        Number("Mean local exponent in one run", "§5.1", "0.025", 1, mean("default", "exponent_mean"),
               Bound("Its mean", mean("default", "exponent_mean"), above=-0.05, below=0.05), fitted=True),
        Number("Sd of the local exponent in one run", "§5.1", "0.128", 1, mean("default", "exponent_sd"),
               Bound("Its mean", mean("default", "exponent_sd"), above=0.05), fitted=True),
        Number("Sign changes of the local exponent in one run", "§5.1", "27.3%", 1,
               mean("default", "exponent_sign_changes"),
               Bound("Their mean", mean("default", "exponent_sign_changes"), above=0.2), fitted=True),
        Statement("Bursts and quiet alternate in the long term", "Figure 3",
                  Bound("Share of runs that keep alternating", mean("long", "keeps_alternating"), above=0.5),
                  fitted=True),
        Statement("The agents use all three actions", "Figure 4",
                  Bound("Share of the rarest action",
                        lowest(mean("default", f"mean_{name}") for name in ("rest", "chat", "expression")),
                        above=0.01), fitted=True),
    ],
    {
        "Figure 2: the diagnostic panel of the first seed": lambda runs: runs.example("default").figure(),
        "Figures 3 and 4: long runs of the first three seeds, and the shares of the actions": draw.long_runs,
    },
)  # fmt: skip

# For each value, Table 6's share of cells and its mean score.
TABLE_6: dict[str, dict[float, tuple[str, str]]] = {
    "β": {1: ("81.2%", "2.69"), 2: ("68.8%", "2.62"), 3: ("81.2%", "2.77"), 5: ("75.0%", "2.77"),
          8: ("87.5%", "2.79")},
    "n": {4: ("85.0%", "2.68"), 6: ("70.0%", "2.65"), 8: ("75.0%", "2.75"), 10: ("85.0%", "2.83")},
    "σ_S": {0.02: ("70.0%", "2.63"), 0.05: ("95.0%", "2.93"), 0.08: ("80.0%", "2.72"), 0.12: ("70.0%", "2.63")},
}  # fmt: skip
CELLS = {str(values): dict(zip(TABLE_6, values, strict=True)) for values in product(*TABLE_6.values())}


def five_indicators(model: Model) -> Outcomes:
    test = model.paper_test().summary()  # type: ignore[attr-defined]
    rates = series(model, "expression_rate")
    return {
        PASSES: bool(test[PASSES] and rates.any()),
        "score": scan_score(test["indicators_passed"], test["share_between_ruins"], rates),
    }


def cells_at(symbol: str = "", value: float = 0) -> list[str]:
    return [name for name, cell in CELLS.items() if not symbol or cell[symbol] == value]


def share_of_cells(cells: list[str]) -> Statistic:
    def statistic(studies: Studies) -> np.ndarray:
        rates = np.array([mean(cell)(studies) for cell in cells])
        # Over more than three trials, the chance that at least two of three pass.
        return np.mean(rates > 0.5 if studies.size == 3 else rates**2 * (3 - 2 * rates), axis=0)

    return statistic


def mean_score(cells: list[str]) -> Statistic:
    return lambda studies: np.mean([mean(cell, "score")(studies) for cell in cells], axis=0)


def most_cells(cells: list[str]) -> Bound:
    return Bound("Share of cells that pass", share_of_cells(cells), above=0.5)


SCAN = Experiment(
    "scan",
    "The parameter scan (Table 6)",
    "80 cells with 20 agents. A cell passes if two of its three trials pass the three primary indicators. "
    "The paper only names the other two indicators of its score. Here they are a share of steps between ruins "
    "from 10% to 50%, and an sd of the expression rate above 0.1.",
    [
        Batch(
            {
                name: {"n_agents": 20, "action_precision": cell["β"], "hill_coefficient": cell["n"],
                       "trust_noise": cell["σ_S"]}
                for name, cell in CELLS.items()
            },
            seeds=40, diagnose=False, measure=five_indicators,
        )
    ],
    [
        Number("Cells that pass, of all 80", "§5.1", "78.8%", 3, share_of_cells(cells_at()),
               most_cells(cells_at()), fitted=True),
        *(
            Number(f"Cells that pass at {symbol} = {value:g}", "Table 6", share, 3,
                   share_of_cells(cells_at(symbol, value)), most_cells(cells_at(symbol, value)), fitted=True)
            for symbol, rows in TABLE_6.items()
            for value, (share, _) in rows.items()
        ),
        *(
            Number(f"Mean score out of five at {symbol} = {value:g}", "Table 6", score, 3,
                   mean_score(cells_at(symbol, value)))
            for symbol, rows in TABLE_6.items()
            for value, (_, score) in rows.items()
        ),
    ],
    {"The share of cells that pass the paper's test": lambda runs: draw.scan(runs, TABLE_6, cells_at, share_of_cells)},
)  # fmt: skip

# The pass rate and mean indicators of ten runs, then the ruins and the share between them in one run.
TABLE_7 = {
    "full": ("80%", "2.40", "10", "23%"),
    "linear": ("20%", "1.20", "2", "56%"),
    "K = 0": ("0%", "0.60", "2", "4%"),
}


def against_full(condition: str, outcome: str) -> Bound:
    """The full model exceeds this ablation or, for the full model itself, both."""
    others = ["linear", "K = 0"] if condition == "full" else [condition]
    name = "pass rate" if outcome == PASSES else outcome.replace("_", " ")
    return descending(
        f"Lead of the full model over {' and '.join(others)} in {name}",
        mean("full", outcome),
        lambda studies: np.max([mean(other, outcome)(studies) for other in others], axis=0),
    )


ABLATIONS = Experiment(
    "ablations",
    "Without the Hill function (Table 7)",
    "The linear model has `hill_strength` 0. A run in which nobody ever expresses fails the paper's test "
    "whatever its indicators say, as section 6.4 argues.",
    [Batch({"full": {}, "linear": {"hill_strength": 0.0}, "K = 0": {"hill_threshold": 0.0}})],
    [
        claim
        for name, (rate, indicators, ruins, between) in TABLE_7.items()
        for claim in (
            Number(f"Pass rate, {name}", "Table 7", rate, 10, mean(name), against_full(name, PASSES), fitted=True),
            Number(f"Mean indicators, {name}", "Table 7", indicators, 10, mean(name, "indicators_passed"),
                   against_full(name, "indicators_passed"), fitted=True),
            Number(f"Ruins in one run, {name}", "§5.4", ruins, 1, mean(name, "n_ruins"), against_full(name, "n_ruins")),
            Number(f"Steps between ruins in one run, {name}", "§5.4", between, 1, mean(name, "share_between_ruins"),
                   ranked("share_between_ruins", "linear", "full", "K = 0")),
        )
    ],
    {"The first seed under each condition": lambda runs: draw.examples(runs, list(TABLE_7))},
)  # fmt: skip

MISMATCH = Experiment(
    "mismatch",
    "Agents with the complete model (Table 9)",
    "A transition is a step at which the majority takes up or gives up expressing.",
    [Batch({"incomplete": {}, "complete": {"complete_model": True}})],
    [
        *(
            Number(f"{title}, {name} model", "Table 9", printed, 5, mean(name, outcome),
                   ranked(outcome, "incomplete", "complete"), fitted=True)
            for title, outcome, name, printed in (
                ("Expression rate", "mean_expression", "incomplete", "0.364"),
                ("Expression rate", "mean_expression", "complete", "0.000"),
                ("Transitions", "transitions", "incomplete", "55.2"),
                ("Transitions", "transitions", "complete", "0.0"),
            )
        ),
        Number("Ruins in one run, complete model", "Table 9", "3", 1, mean("complete", "n_ruins"),
               ranked("n_ruins", "incomplete", "complete")),
        Number("Skewness in one run, complete model", "Table 9", "1.61", 1, mean("complete", "residence_skewness"),
               ranked("residence_skewness", "incomplete", "complete")),
        Number("Sd of the local exponent in one run, complete model", "Table 9", "0.027", 1,
               mean("complete", "exponent_sd"), Bound("Its mean", mean("complete", "exponent_sd"), below=0.05),
               fitted=True),
    ],
    {"The first seed with each model": lambda runs: draw.examples(runs, ["incomplete", "complete"])},
)  # fmt: skip
