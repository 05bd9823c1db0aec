"""Is the workshop chaotic? What a classifier and twin runs find, and how both tests do on known systems."""

from collections import Counter

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from itinerant.analysis.classifier import classify
from itinerant.analysis.figures.style import PALETTE, label
from itinerant.analysis.known_systems import KNOWN_SYSTEMS, judge_systems
from itinerant.analysis.paper_test import paper_test
from itinerant.batch.replication import group_size
from itinerant.batch.replication.charts import add_legend, as_shares, row_of
from itinerant.batch.replication.experiment import Batch, Experiment, Runs
from itinerant.batch.replication.report import markdown_table
from itinerant.batch.replication.rule import Bound, Statement
from itinerant.batch.replication.statistics import PASSES, mean
from itinerant.model import Model
from itinerant.model.outcomes import Outcomes
from itinerant.model.twins import changed_action_twins, nudged_twins

SETTINGS: dict[str, dict[str, float]] = {"workshop": {}, "agents acting at random": {"action_precision": 0.0}}
PANEL_ROWS, PAPER_ROWS, SHORT_SERIES = 5000, 400, 5
TWIN_STEPS, PAIRS = 400, 3


def classified(model: Model) -> Outcomes:
    verdict = classify(model.diagnosed_series(), model.description.diagnosed_columns).verdict
    return {"verdict": verdict, "itinerant": verdict == "chaotic_itinerancy" and nudge_grows(model)}


def nudge_grows(model: Model) -> bool:
    return (nudged_twins(model, TWIN_STEPS, PAIRS).exponent or 0) > 0


def twins(model: Model) -> Outcomes:
    nudged, changed = (follow(model, TWIN_STEPS, PAIRS) for follow in (nudged_twins, changed_action_twins))
    return {
        "exponent": nudged.exponent,
        "nudged_apart": nudged.share_apart,
        "changed_apart": changed.share_apart,
    }


def workshop_findings(runs: Runs) -> pd.DataFrame:
    columns = {}
    for name in SETTINGS:
        verdicts, pairs = Counter(runs[f"{name}, long"]["verdict"]), runs[f"{name}, twins"]
        exponents, passes = pairs["exponent"].astype(float), runs[name][PASSES]
        columns[name.capitalize()] = {
            "Pass our reading of the paper's test, 400 steps": f"{passes.mean():.0%} of {len(passes)}",
            "The classifier's verdicts, 20,000 steps": ", ".join(
                f"{count} {verdict.replace('_', ' ')}" for verdict, count in verdicts.most_common()
            ),
            "Nudged twins: median exponent per step": f"{exponents.median():.4f}",
            "Nudged twins: highest exponent": f"{exponents.max():.4f}",
            "Nudged twins that act differently 300 steps on": f"{pairs['nudged_apart'].mean():.0%}",
            "The same after one changed action": f"{pairs['changed_apart'].mean():.0%}",
        }
    return pd.DataFrame(columns).rename_axis("Finding").reset_index()


def panel_findings(runs: Runs) -> pd.DataFrame:
    systems = KNOWN_SYSTEMS[:: max(round(1 / runs.effort), 1)]
    judged = judge_systems(PANEL_ROWS, [runs.first_seed], systems)
    seeds = range(runs.first_seed, runs.first_seed + SHORT_SERIES)
    judged["short"] = [
        np.mean([paper_test(each.series(PAPER_ROWS, s)).passes for s in seeds]) for each in systems
    ]
    return pd.DataFrame(
        {
            "True kind": str(kind).replace("_", " "),
            "Systems": len(group),
            "Pass our reading of the paper's test, 400 rows": f"{group['short'].mean():.0%}",
            "Pass it, 5,000 rows": f"{group[PASSES].mean():.0%}",
            "Classifier says itinerant": f"{(group['verdict'] == 'chaotic_itinerancy').mean():.0%}",
            "Classifier right / undecided / wrong": " / ".join(
                str((group["outcome"] == outcome).sum()) for outcome in ("right", "undecided", "wrong")
            ),
        }
        for kind, group in judged.groupby("kind", sort=False)
    )


def findings(runs: Runs) -> str:
    held_out = sum(system.held_out for system in KNOWN_SYSTEMS)
    return (
        f"{markdown_table(workshop_findings(runs))}\n\n{group_size.findings(runs)}\n\n"
        "**Both tests on systems whose kind is known.** A sound test of chaotic itinerancy passes the last "
        f"row alone. The classifier sees one series of 5,000 rows from each; {held_out} of the panel's "
        f"{len(KNOWN_SYSTEMS)} systems played no part in setting its thresholds.\n\n"
        f"{markdown_table(panel_findings(runs))}"
    )


def twin_figure(runs: Runs) -> Figure:
    figure, (gaps, actions) = row_of(2, 3)
    for name, colour in zip(SETTINGS, PALETTE, strict=False):
        model, pairs = runs.example(name), min(len(runs[name]), 10)
        gaps.semilogy(
            nudged_twins(model, TWIN_STEPS, pairs).typical_gap, color=colour, label=name.capitalize()
        )
        actions.plot(
            changed_action_twins(model, TWIN_STEPS, pairs).disagreement.mean(axis=0), color=colour, lw=0.8
        )
    gaps.set_ylim(1e-12, 1e-6)
    label(gaps, "Median gap after a nudge; in chaos it grows", "Step")
    label(actions, "Agents who differ after one changed action", "Step")
    as_shares(actions)
    return add_legend(figure)


CHAOS = Experiment(
    "chaos",
    "Is it chaos?",
    "Our reading of the paper's test does not answer this, so other tests do. The *classifier* of "
    "`itinerant diagnose` looks in a long run for a deterministic rule that makes small differences grow. "
    "*Twin runs* get the same noise, and after step 400 either a nudge of 10⁻⁹ or one changed action. In "
    "chaos a nudge grows, and its exponent is positive. Twins that part only after a changed action show "
    "that chance steers the group, which is not chaos. A run counts as chaotic only if both tests agree.",
    [
        Batch(SETTINGS),
        Batch(
            {f"{name}, long": values for name, values in SETTINGS.items()},
            seeds=20,
            steps=20_000,
            diagnose=False,
            measure=classified,
        ),
        Batch(
            {f"{name}, twins": values for name, values in SETTINGS.items()},
            seeds=20,
            diagnose=False,
            measure=twins,
        ),
        group_size.BATCH,
    ],
    [
        Statement(
            "The workshop's dynamics is chaotic itinerancy",
            "Title, §5.1",
            Bound(
                "Share of long runs that the classifier calls so, and in which a nudge grows",
                mean("workshop, long", "itinerant"),
                above=0.5,
            ),
        ),
    ],
    {
        "Twins along the first seed's run": twin_figure,
        "Group size. The three runs, from the first seed, and the gaps are of calm groups": group_size.figure,
    },
    findings,
)
