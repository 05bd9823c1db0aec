"""What the culture model gives if one of our departures from its paper, or one of our choices, is undone."""

from typing import Any

import pandas as pd

from itinerant.batch.replication.experiment import Batch, Runs, Settings
from itinerant.batch.replication.report import markdown_table

VARIANTS: dict[str, dict[str, Any]] = {
    "None": {},
    "Eq 9 as printed": {"expression_sign": "printed"},
    "Eq 17 as printed, with a floor": {"valence_learning": "printed"},
    "Eq 12 as printed": {"novelty": -0.1},
    "Hardly a cap on evidence": {"log_odds_cap": 700},
    "Half the cap": {"log_odds_cap": 16},
    "A rogue who is not certain": {"rogue_belief": 0.9},
    "A rogue with weak bias": {"rogue_has_strong_bias": False},
}


def batch(populations: Settings) -> Batch:
    conditions = {
        f"{variant}, {name}": {**population, **change}
        for variant, change in VARIANTS.items()
        if change
        for name, population in populations.items()
    }
    return Batch(conditions, seeds=100, model="culture")


def findings(runs: Runs, populations: Settings) -> str:
    rows = []
    for variant, change in VARIANTS.items():
        tables = {name: runs[f"{variant}, {name}" if change else name] for name in populations}
        shares = {name: f"{table['final_novel_share'].mean():.0%}" for name, table in tables.items()}
        setting = ", ".join(f"`{name}={value!r}`" for name, value in change.items())
        rows.append({"Change": variant, "Setting": setting, **shares})
    return (
        "The share holding the new idea on day 100, after one change and no retuning:\n\n"
        f"{markdown_table(pd.DataFrame(rows))}"
    )
