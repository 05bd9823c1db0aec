"""How the workshop is said to work: chat before expression, gates, free energy and synchrony."""

import numpy as np
from scipy.stats import chi2

import itinerant.batch.replication.workshop_figures as draw
from itinerant.batch.replication.experiment import Batch, Experiment
from itinerant.batch.replication.rule import Bound, Number, Statement, Statistic, Studies
from itinerant.batch.replication.statistics import descending, highest, mean, ranked
from itinerant.model.workshop.outcomes import (
    entrainment,
    induction,
    preference_ratchet,
    shares_at_transitions,
)

EXPRESS_SHARES = (0, 0.25, 0.5, 1)
DEFAULT = "share 0"


def per_ten_runs(outcome: str) -> Statistic:
    return lambda studies: 10 * mean(DEFAULT, outcome)(studies)


def significance(outcome: str) -> Bound:
    def statistic(studies: Studies) -> np.ndarray:
        p_values = studies(DEFAULT, outcome)
        return chi2.sf(-2 * np.log(p_values).sum(axis=1), 2 * p_values.shape[1])

    return Bound("Surrogate p-value of ten runs", statistic, below=0.001, size=10)


FORWARD, BACK = mean(DEFAULT, "entropy_to_express"), mean(DEFAULT, "entropy_to_chat")
ONE_WAY = descending(
    "Chat → Express less the reverse", *map(per_ten_runs, ("chat_to_express", "express_to_chat"))
)
FLOW = descending("Transfer entropy to Express less that to Chat", FORWARD, BACK)

INDUCTION = Experiment(
    "induction",
    "Chat leads to Express (section 5.3)",
    "Transfer entropy is the plug-in estimate with history 1, on the counts of agents chatting and "
    "expressing, averaged over runs. Other binnings give less, and some reverse its direction. Each run's "
    "p-value is from 199 rotations of the source, and ten runs are combined by Fisher's method. The *share* "
    "is how much of Chat's information about ties Express also earns; the paper's results for it are in its "
    "supplement.",
    [
        Batch(
            {f"share {share:g}": {"express_tie_information": share} for share in EXPRESS_SHARES},
            diagnose=False,
            measure=induction,
        )
    ],
    [
        Number(
            "Chat → Express in ten runs",
            "§5.3",
            "164",
            10,
            per_ten_runs("chat_to_express"),
            ONE_WAY,
            fitted=True,
        ),
        Number(
            "Express → Chat in ten runs",
            "§5.3",
            "0",
            10,
            per_ten_runs("express_to_chat"),
            ONE_WAY,
            fitted=True,
        ),
        Number(
            "Correlation of chat with the next rise in expression",
            "§5.3",
            "0.027",
            10,
            mean(DEFAULT, "chat_leads_rise"),
            Bound("Correlation", mean(DEFAULT, "chat_leads_rise"), above=0),
            fitted=True,
        ),
        Number(
            "Transfer entropy from Chat to Express, in bits", "§5.3", "0.111", 10, FORWARD, FLOW, fitted=True
        ),
        Number(
            "Transfer entropy from Express to Chat, in bits", "§5.3", "0.043", 10, BACK, FLOW, fitted=True
        ),
        Number(
            "Ratio of the two transfer entropies",
            "§5.3",
            "2.57",
            10,
            lambda studies: FORWARD(studies) / BACK(studies),
            FLOW,
            fitted=True,
        ),
        Statement("The flow from Chat to Express is significant", "§5.3", significance("p_to_express")),
        Statement("The flow from Express to Chat is significant", "§5.3", significance("p_to_chat")),
        Statement(
            "Agents chat because only Chat informs about ties",
            "§5.3",
            ranked("mean_chat", DEFAULT, "share 1"),
        ),
    ],
    {"If Express also earns information about ties": lambda runs: draw.induction(runs, EXPRESS_SHARES)},
)

GATES = ("double", "single", "none")
TABLE_10 = {
    "ratio": ("Ratchet ratio", ("4.45", "3.82", "3.30"), ranked("ratio", *GATES)),
    "net_change": ("Net change in μ_U", ("0.68", "0.75", "0.72"), None),
    "retracement": ("Deepest retracement", ("0.15", "0.15", "0.14"), None),
    "variance": ("Variance of μ_U", ("0.08", "0.09", "0.08"), None),
}

GATING = Experiment(
    "gating",
    "The gates on preference learning (Table 10)",
    "The ratchet ratio counts every step up or down of every agent's μ_U, drift included. It is several "
    "times higher if small steps are not counted, and the paper does not say which are.",
    [Batch({gate: {"gating": gate} for gate in GATES}, diagnose=False, measure=preference_ratchet)],
    [
        Number(
            f"{title}, gating {gate}",
            "Table 10",
            value,
            5,
            mean(gate, outcome),
            Bound("Net change", mean(gate, outcome), above=0) if outcome == "net_change" else order,
            fitted=gate == "double",
        )
        for outcome, (title, printed, order) in TABLE_10.items()
        for gate, value in zip(GATES, printed, strict=True)
    ],
    {"Each agent's preferred empowerment in the first seed": draw.gating},
)

OTHER_RISKS = highest(mean("default", f"{name}_risk_share") for name in ("empowerment", "stamina", "tie"))

FREE_ENERGY = Experiment(
    "free-energy",
    "The shares of the free energy (section 6.7)",
    "The terms of the action that each agent takes, summed over the steps at which there is a transition. "
    "The paper gives no number of runs, so one is assumed.",
    [Batch({"default": {}}, seeds=80, diagnose=False, measure=shares_at_transitions)],
    [
        Number(
            "Trust's share of the risk",
            "§6.7",
            "62%",
            1,
            mean("default", "trust_risk_share"),
            descending(
                "Its lead over the next largest risk", mean("default", "trust_risk_share"), OTHER_RISKS
            ),
        ),
        Number(
            "Ties' share of the information gain", "§6.7", "44%", 1, mean("default", "tie_information_share")
        ),
    ],
    {"Each term's share at transitions": draw.free_energy},
    fitted=True,
)

SYNCHRONY = Experiment(
    "synchrony",
    "Kuramoto synchrony (section 6.8)",
    "The three actions lie evenly on a circle, and the group is synchronised when R is above 0.7. For a "
    "continuous state, the run's lowest and highest values lie half a turn apart.",
    [Batch({"default": {}}, diagnose=False, measure=entrainment)],
    [
        Number(
            "Switches in and out of synchrony in one run",
            "§6.8",
            "8",
            1,
            mean("default", "synchrony_switches"),
            Bound("Mean number of switches", mean("default", "synchrony_switches"), above=2),
        ),
        Number(
            "Synchrony of empowerment",
            "§6.8",
            "0.99",
            1,
            mean("default", "empowerment_synchrony"),
            Bound("Mean R", mean("default", "empowerment_synchrony"), above=0.9),
        ),
        Number(
            "Synchrony of beliefs about trust",
            "§6.8",
            "0.998",
            1,
            mean("default", "belief_synchrony"),
            Bound("Mean R", mean("default", "belief_synchrony"), above=0.9),
        ),
    ],
    {"The order parameter in the first seed": draw.synchrony},
    fitted=True,  # all are statistics of the default condition
)
