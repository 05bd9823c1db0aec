"""The workshop paper's scan of three parameters (its Table 6)."""

from itertools import product

import numpy as np
import pandas as pd

import itinerant.batch.replication.workshop_figures as draw
from itinerant.analysis.alternation import mood_switches
from itinerant.batch.replication.experiment import Batch, Experiment, Runs
from itinerant.batch.replication.report import markdown_table
from itinerant.batch.replication.rule import Bound, Number, Statistic, Studies
from itinerant.batch.replication.statistics import PASSES, mean
from itinerant.model import Model
from itinerant.model.outcomes import Outcomes, series

# For each value, Table 6's share of cells and its mean score.
TABLE_6: dict[str, dict[float, tuple[str, str]]] = {
    "β": {
        1: ("81.2%", "2.69"),
        2: ("68.8%", "2.62"),
        3: ("81.2%", "2.77"),
        5: ("75.0%", "2.77"),
        8: ("87.5%", "2.79"),
    },
    "n": {4: ("85.0%", "2.68"), 6: ("70.0%", "2.65"), 8: ("75.0%", "2.75"), 10: ("85.0%", "2.83")},
    "σ_S": {
        0.02: ("70.0%", "2.63"),
        0.05: ("95.0%", "2.93"),
        0.08: ("80.0%", "2.72"),
        0.12: ("70.0%", "2.63"),
    },
}
CELLS = {str(values): dict(zip(TABLE_6, values, strict=True)) for values in product(*TABLE_6.values())}
QUIET_SETTINGS: dict[str, dict[str, float]] = {
    "The defaults": {},
    "20 agents, σ_S = 0.12": {"n_agents": 20, "trust_noise": 0.12},
    "κ = 0.2": {"trust_coupling": 0.2},
    "K = 0.6": {"hill_threshold": 0.6},
}


def opening_only(model: Model) -> Outcomes:
    """The end of the opening burst is one switch, and a second burst would be another."""
    return {"one_burst": mood_switches(series(model, "expression_rate")) <= 1}


def cheap_passes(runs: Runs) -> str:
    rows = [
        {
            "Setting": name,
            "Pass": f"{runs[name][PASSES].mean():.0%}",
            "Pass with no second burst": f"{(runs[name][PASSES] & runs[name].one_burst).mean():.0%}",
            "Expression rate": f"{runs[name]['mean_expression'].mean():.2f}",
        }
        for name in QUIET_SETTINGS
    ]
    return f"**A pass can come from the opening burst alone.**\n\n{markdown_table(pd.DataFrame(rows))}"


def cells_at(symbol: str = "", value: float = 0) -> list[str]:
    return [name for name, cell in CELLS.items() if not symbol or cell[symbol] == value]


def share_of_cells(cells: list[str]) -> Statistic:
    def statistic(studies: Studies) -> np.ndarray:
        rates = np.array([mean(cell)(studies) for cell in cells])
        # Over more than three trials, the chance that at least two of three pass.
        return np.mean(rates > 0.5 if studies.size == 3 else rates**2 * (3 - 2 * rates), axis=0)

    return statistic


def mean_score(cells: list[str]) -> Statistic:
    return lambda studies: np.mean([mean(cell, "indicators_passed")(studies) for cell in cells], axis=0)


def most_cells(cells: list[str]) -> Bound:
    return Bound("Share of cells that pass", share_of_cells(cells), above=0.5)


SCAN = Experiment(
    "scan",
    "The parameter scan (Table 6)",
    "80 cells with 20 agents. A cell passes if two of its three trials pass the three primary indicators. "
    "The table's caption speaks of five indicators, but no score in it exceeds 3, and the scores go with "
    "the pass rate as the three indicators do in Table 12. So a score is read as the count of those three. "
    "That reading was made after our results were seen.",
    [
        Batch(
            {
                name: {
                    "n_agents": 20,
                    "action_precision": cell["β"],
                    "hill_coefficient": cell["n"],
                    "trust_noise": cell["σ_S"],
                }
                for name, cell in CELLS.items()
            },
            seeds=40,
        ),
        Batch(QUIET_SETTINGS, measure=opening_only, record_agents=False),
    ],
    [
        Number(
            "Cells that pass, of all 80",
            "§5.1",
            "78.8%",
            3,
            share_of_cells(cells_at()),
            most_cells(cells_at()),
        ),
        *(
            Number(
                f"Cells that pass at {symbol} = {value:g}",
                "Table 6",
                share,
                3,
                share_of_cells(cells_at(symbol, value)),
                most_cells(cells_at(symbol, value)),
            )
            for symbol, rows in TABLE_6.items()
            for value, (share, _) in rows.items()
        ),
        *(
            Number(
                f"Mean score at {symbol} = {value:g}",
                "Table 6",
                score,
                3,
                mean_score(cells_at(symbol, value)),
            )
            for symbol, rows in TABLE_6.items()
            for value, (_, score) in rows.items()
        ),
    ],
    {
        "The share of cells that pass the paper's test": lambda runs: draw.scan(
            runs, TABLE_6, lambda *where: share_of_cells(cells_at(*where))
        )
    },
    cheap_passes,
    fitted=True,
)
