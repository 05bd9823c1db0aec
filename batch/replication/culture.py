"""The culture paper's claims. Its text gives no numbers, so each has a stated test."""

import pandas as pd

import itinerant.batch.replication.culture_figures as draw
from itinerant.batch.replication import culture_variants
from itinerant.batch.replication.experiment import Batch, Experiment, Runs
from itinerant.batch.replication.report import markdown_table
from itinerant.batch.replication.rule import Bound, Statement
from itinerant.batch.replication.statistics import descending, lowest, mean, minus, ranked
from itinerant.model import Model
from itinerant.model.culture.outcomes import late_drift
from itinerant.model.outcomes import Outcomes, series

SHARE = "final_novel_share"
SENSITIVITIES = (0.1, 0.5, 1.2, 3)

DYAD = Experiment(
    "dyad",
    "Two in dialogue (Figure 8)",
    "Two agents start at 0.1 and 0.9, and talk 18 times. The last three conversations count. The low and "
    "high sensitivities, 0.1 and 3, were chosen to show the two outcomes.",
    [Batch({f"sensitivity {s:g}": {"sensitivity_mean": s} for s in SENSITIVITIES}, seeds=500, model="dyad")],
    [
        Statement(
            "With low sensitivity each keeps its belief",
            "Figure 8",
            Bound("Share of pairs that do", mean("sensitivity 0.1", "kept"), above=0.5),
            fitted=True,
        ),
        Statement(
            "With high sensitivity they come to share one",
            "Figure 8",
            Bound("Share of pairs that do", mean("sensitivity 3", "shared"), above=0.5),
            fitted=True,
        ),
        Statement(
            "Sensitivity sets how far beliefs converge",
            "§4.1.1",
            ranked("final_gap", *(f"sensitivity {s:g}" for s in SENSITIVITIES)),
        ),
    ],
    {"Figure 8: the first seed at low and at high sensitivity": draw.dialogues},
)

BIASED = {"15% biased": 0.15, "50% biased": 0.5, "85% biased": 0.85}
FEW, HALF, MOST = BIASED
POPULATIONS = {name: {"strong_bias_share": share} for name, share in BIASED.items()}


def first_day(model: Model) -> Outcomes:
    beliefs = model.history.agents("belief", 0)[~model.history.agents("is_rogue", 0)]
    return {"first_range": float(beliefs.max() - beliefs.min()) * bool(beliefs.max() < 0.5)}


CULTURE = Experiment(
    "culture",
    "The spread of an idea (Figures 6 and 9, section 4.2)",
    "Beliefs are pooled over days 91 to 100 and visits over days 81 to 100, without the rogue. A run is "
    "*split* if the beliefs below ⅓ and those above ⅔ are each at least a tenth, and more than those "
    "between. *Assortativity* is 0 for random visits and 1 if none leaves its camp. Figure 9A is read as "
    "50%: its caption says both 5% and half. The control without a rogue is ours.",
    [
        Batch(POPULATIONS | {"no rogue": {"n_rogues": 0}}, model="culture", measure=first_day),
        culture_variants.batch(POPULATIONS),
    ],
    [
        Statement(
            "At first all but the rogue hold the old idea, more or less firmly",
            "Figure 6",
            Bound("Range of the first beliefs, or 0 if any is above ½", mean(HALF, "first_range"), above=0.2),
            fitted=True,
        ),
        *(
            Statement(
                f"The population splits in two, {name}",
                f"Figure 9{panel}",
                Bound("Share of runs that split", mean(name, "split"), above=0.5),
                fitted=True,
            )
            for name, panel in zip(BIASED, "BAC", strict=True)
        ),
        Statement(
            "With half biased, the camps are about equal",
            "Figure 9A",
            Bound("Share holding the new idea", mean(HALF, SHARE), above=0.4, below=0.6),
            fitted=True,
        ),
        Statement(
            "With few biased, the new idea wins",
            "Figure 9B",
            Bound("Share holding the new idea", mean(FEW, SHARE), above=0.5),
            fitted=True,
        ),
        Statement(
            "With most biased, the old idea holds",
            "Figure 9C",
            Bound("Share holding the new idea", mean(MOST, SHARE), below=0.5),
            fitted=True,
        ),
        Statement("Confirmation bias holds back adoption", "§4.2.2", ranked(SHARE, *BIASED), fitted=True),
        Statement(
            "Agents prefer to visit their own camp",
            "§4.2.1",
            Bound(
                "Least assortativity of the three",
                lowest(mean(name, "assortativity") for name in BIASED),
                above=0,
            ),
        ),
        Statement(
            "The camps become isolated",
            "§4.2.1",
            Bound("Assortativity with half biased", mean(HALF, "assortativity"), above=0.5),
        ),
        Statement(
            "Confirmation bias deepens the segregation", "§4.2.2", ranked("assortativity", MOST, HALF, FEW)
        ),
        Statement(
            "Confirmation bias suppresses novelty seeking",
            "§3.3.3, §4.2.2",
            ranked("final_stranger_share", *BIASED),
        ),
        Statement(
            "Without the rogue there is no split",
            "§4.2.1, our control",
            Bound("Share of runs that split", mean("no rogue", "split"), below=0.05),
            fitted=True,
        ),
    ],
    {
        "Figure 6: the square of the first seed, with half biased": draw.squares,
        "Figure 9: the first seed above, and the outcome of every seed below": draw.populations,
    },
    lambda runs: culture_variants.findings(runs, POPULATIONS),
)

RELEASE_DAY = 30


def since_release(model: Model) -> Outcomes:
    share = series(model, "novel_share")
    return {"gain": float(share[-1] - share[RELEASE_DAY - 1])}


def who_converts(runs: Runs) -> str:
    rows = [
        {
            "Population": name,
            "Conversions on meeting the rogue": f"{runs[name]['conversions_by_rogue'].mean():.0f}",
            "Others": f"{runs[name]['conversions_by_others'].mean():.0f}",
            "Lapses": f"{runs[name]['lapses'].mean():.0f}",
            "New idea, day 100": f"{runs[name][SHARE].mean():.0%}",
            "Day 1,000": f"{runs[f'{name}, day 1,000'][SHARE].mean():.0%}",
        }
        for name in POPULATIONS
    ]
    return f"Conversions and lapses are counted over 100 days.\n\n{markdown_table(pd.DataFrame(rows))}"


PERSISTENCE = Experiment(
    "persistence",
    "Is the split an equilibrium, and who spreads the idea? (abstract, section 4.2.2)",
    "The three populations are run to day 1,000. In another run, with 15% biased, the rogue becomes an "
    "ordinary agent after day 30.",
    [
        Batch(
            {f"{name}, day 1,000": values for name, values in POPULATIONS.items()},
            seeds=60,
            model="culture",
            steps=1000,
            measure=late_drift,
        ),
        Batch(
            POPULATIONS
            | {
                "released": POPULATIONS[FEW]
                | {"interventions": [{"step": RELEASE_DAY, "kind": "release_rogues"}]}
            },
            model="culture",
            measure=since_release,
        ),
    ],
    [
        Statement(
            "The split is an equilibrium",
            "Abstract, §6",
            Bound(
                "Change in the share from day 100 to 1,000, with half biased",
                mean(f"{HALF}, day 1,000", "drift_after_day_100"),
                above=-0.1,
                below=0.1,
            ),
        ),
        Statement(
            "Converts spread the idea",
            "§4.2.2",
            Bound("Change in the share after the rogue yields", mean("released", "gain"), above=0),
        ),
        Statement(
            "Converts win over more agents than lapse",
            "§4.2.2",
            descending(
                "Conversions away from the rogue less lapses, 15% biased",
                mean(FEW, "conversions_by_others"),
                mean(FEW, "lapses"),
            ),
        ),
        Statement(
            "Confirmation bias hinders spread by converts",
            "§4.2.2",
            Bound(
                "Conversions away from the rogue with 15% biased, less with 85%",
                minus(mean(FEW, "conversions_by_others"), mean(MOST, "conversions_by_others")),
                above=0,
            ),
        ),
    ],
    {"The mean of the first 20 seeds": draw.long_run},
    who_converts,
)
