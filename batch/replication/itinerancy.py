"""The workshop paper's primary results: the default run, the ablations and the complete model."""

import numpy as np
import pandas as pd

import itinerant.batch.replication.workshop_figures as draw
from itinerant.analysis.alternation import mood_switches
from itinerant.batch.replication.experiment import Batch, Experiment, Runs
from itinerant.batch.replication.report import markdown_table
from itinerant.batch.replication.rule import Bound, Number, Statement
from itinerant.batch.replication.statistics import PASSES, descending, highest, in_words, lowest, mean, ranked
from itinerant.model import Model
from itinerant.model.outcomes import Outcomes, series
from itinerant.model.workshop.outcomes import LEAST_SWITCHES, late_behaviour

HORIZONS = (3000, 8000, 10_000, 20_000)


def action_shares(model: Model) -> Outcomes:
    return {"mean_rest": float(np.mean(1 - series(model, "chat_rate") - series(model, "expression_rate")))}


def lasting(model: Model) -> Outcomes:
    rates = series(model, "expression_rate")
    return {f"at {end}": mood_switches(rates[end - 1000 : end]) >= LEAST_SWITCHES for end in HORIZONS}


def lasting_findings(runs: Runs) -> str:
    longest = runs["longest"]
    shares = {f"{end:,}": [f"{longest[f'at {end}'].mean():.0%}"] for end in HORIZONS}
    return markdown_table(pd.DataFrame({"Step": [f"Still alternating, of {len(longest)} runs"], **shares}))


SINGLE_RUN = Experiment(
    "single-run",
    "The default run (section 5.1, Figures 2 to 4)",
    "The paper prints the indicators of one run, so each is compared with the range of our single runs. A "
    "long run *keeps alternating* if its last 1,000 of 3,000 steps hold four or more switches between a "
    "burst (a mean rate over 5 steps of at least 0.5) and quiet (at most 0.1).",
    [
        Batch({"default": {}}, measure=action_shares),
        Batch({"long": {}}, steps=3000, diagnose=False, measure=late_behaviour),
        Batch({"longest": {}}, 100, steps=HORIZONS[-1], diagnose=False, measure=lasting, record_agents=False),
    ],
    [
        Number(
            "Attractor ruins in one run",
            "§5.1",
            "8",
            1,
            mean("default", "n_ruins"),
            Bound("Mean number of ruins", mean("default", "n_ruins"), above=2),
        ),
        Number(
            "Skewness of residence times in one run",
            "§5.1",
            "14.04",
            1,
            mean("default", "residence_skewness"),
            Bound("Mean skewness", mean("default", "residence_skewness"), above=1.5),
        ),
        Number(
            "Mean local exponent in one run",
            "§5.1",
            "0.025",
            1,
            mean("default", "exponent_mean"),
            Bound("Its mean", mean("default", "exponent_mean"), above=-0.05, below=0.05),
        ),
        Number(
            "Sd of the local exponent in one run",
            "§5.1",
            "0.128",
            1,
            mean("default", "exponent_sd"),
            Bound("Its mean", mean("default", "exponent_sd"), above=0.05),
        ),
        Number(
            "Sign changes of the local exponent in one run",
            "§5.1",
            "27.3%",
            1,
            mean("default", "exponent_sign_changes"),
            Bound("Their mean", mean("default", "exponent_sign_changes"), above=0.2),
        ),
        Statement(
            "Bursts and quiet alternate in the long term",
            "Figure 3",
            Bound("Share of runs that keep alternating", mean("long", "keeps_alternating"), above=0.5),
        ),
        Statement(
            "The agents use all three actions",
            "Figure 4",
            Bound(
                "Share of the rarest action",
                lowest(mean("default", f"mean_{name}") for name in ("rest", "chat", "expression")),
                above=0.01,
            ),
        ),
    ],
    {
        "Figure 2: the diagnostic panel of the first seed": lambda runs: runs.example("default").figure(),
        "Figures 3 and 4: long runs of the first three seeds, and the shares of the actions": draw.long_runs,
    },
    lasting_findings,
    fitted=True,
)

# The pass rate and mean indicators of ten runs, then the ruins and the share between them in one run.
TABLE_7 = {
    "full": ("80%", "2.40", "10", "23%"),
    "linear": ("20%", "1.20", "2", "56%"),
    "K = 0": ("0%", "0.60", "2", "4%"),
}


def against_full(condition: str, outcome: str) -> Bound:
    """The full model exceeds this ablation or, for the full model itself, both."""
    others = ["linear", "K = 0"] if condition == "full" else [condition]
    return descending(
        f"Lead of the full model over {' and '.join(others)} in {in_words(outcome)}",
        mean("full", outcome),
        highest(mean(other, outcome) for other in others),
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
            Number(f"Pass rate, {name}", "Table 7", rate, 10, mean(name), against_full(name, PASSES)),
            Number(
                f"Mean indicators, {name}",
                "Table 7",
                indicators,
                10,
                mean(name, "indicators_passed"),
                against_full(name, "indicators_passed"),
            ),
            Number(
                f"Ruins in one run, {name}",
                "§5.4",
                ruins,
                1,
                mean(name, "n_ruins"),
                against_full(name, "n_ruins"),
            ),
            Number(
                f"Steps between ruins in one run, {name}",
                "§5.4",
                between,
                1,
                mean(name, "share_between_ruins"),
                ranked("share_between_ruins", "linear", "full", "K = 0"),
            ),
        )
    ],
    {"The first seed under each condition": lambda runs: draw.examples(runs, list(TABLE_7))},
    fitted=True,
)

MISMATCH = Experiment(
    "mismatch",
    "Agents with the complete model (Table 9)",
    "A transition is a step at which the majority takes up or gives up expressing.",
    [Batch({"incomplete": {}, "complete": {"complete_model": True}})],
    [
        *(
            Number(
                f"{title}, {name} model",
                "Table 9",
                printed,
                5,
                mean(name, outcome),
                ranked(outcome, "incomplete", "complete"),
            )
            for title, outcome, name, printed in (
                ("Expression rate", "mean_expression", "incomplete", "0.364"),
                ("Expression rate", "mean_expression", "complete", "0.000"),
                ("Transitions", "transitions", "incomplete", "55.2"),
                ("Transitions", "transitions", "complete", "0.0"),
            )
        ),
        Number(
            "Ruins in one run, complete model",
            "Table 9",
            "3",
            1,
            mean("complete", "n_ruins"),
            ranked("n_ruins", "incomplete", "complete"),
        ),
        Number(
            "Skewness in one run, complete model",
            "Table 9",
            "1.61",
            1,
            mean("complete", "residence_skewness"),
            ranked("residence_skewness", "incomplete", "complete"),
        ),
        Number(
            "Sd of the local exponent in one run, complete model",
            "Table 9",
            "0.027",
            1,
            mean("complete", "exponent_sd"),
            Bound("Its mean", mean("complete", "exponent_sd"), below=0.05),
        ),
    ],
    {"The first seed with each model": lambda runs: draw.examples(runs, ["incomplete", "complete"])},
    fitted=True,
)
