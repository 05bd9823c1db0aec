"""Outcomes of a finished workshop beyond its summary, for the replication and for calibration targets."""

import numpy as np

from itinerant.analysis.alternation import mood_switches
from itinerant.analysis.correlation import lagged_correlation
from itinerant.analysis.free_energy_shares import free_energy_shares
from itinerant.analysis.ratchet import ratchet
from itinerant.analysis.synchrony import action_synchrony, state_synchrony
from itinerant.analysis.transfer_entropy import transfer_entropy, transfer_entropy_p_value
from itinerant.model.base import Model
from itinerant.model.outcomes import Outcomes, series

LEAST_SWITCHES = 4  # two bursts and two quiet spells
SYNCHRONISED = 0.7  # R; of six agents, at most one acts differently


def late_behaviour(model: Model) -> Outcomes:
    """The mean rate in the second half of the run, and the switches of mood in its last third."""
    rates = series(model, "expression_rate")
    switches = mood_switches(rates[2 * len(rates) // 3 :])
    return {
        "late_expression": float(rates[len(rates) // 2 :].mean()),
        "late_switches": switches,
        "keeps_alternating": switches >= LEAST_SWITCHES,
    }


def fluctuations(model: Model) -> Outcomes:
    trust = series(model, "trust")[model.steps // 2 :]
    return late_behaviour(model) | {
        "trust_autocorrelation": lagged_correlation(trust, trust),
        "trust_sd": float(trust.std()),
    }


def induction(model: Model) -> Outcomes:
    chat, express = series(model, "chat_rate"), series(model, "expression_rate")
    return {
        "chat_leads_rise": lagged_correlation(chat, np.diff(express, prepend=0)),
        "entropy_to_express": transfer_entropy(chat, express),
        "entropy_to_chat": transfer_entropy(express, chat),
        "p_to_express": transfer_entropy_p_value(chat, express),
        "p_to_chat": transfer_entropy_p_value(express, chat),
    }


def preference_ratchet(model: Model) -> Outcomes:
    return ratchet(model.history.agents("preferred_empowerment")[1:])._asdict()


def entrainment(model: Model) -> Outcomes:
    agents = model.history.agents
    in_step = action_synchrony(agents("action")[1:]) > SYNCHRONISED
    return {
        "synchrony_switches": int(np.count_nonzero(np.diff(in_step))),
        "empowerment_synchrony": float(state_synchrony(agents("empowerment")[1:]).mean()),
        "belief_synchrony": float(state_synchrony(agents("trust_mean")[1:]).mean()),
    }


def shares_at_transitions(model: Model) -> Outcomes:
    """The terms' shares in the actions taken at transitions. The run is repeated, to ask its agents there."""
    again = type(model)(rng=model.seed, interventions=model.interventions, **model.initial_parameters.given())
    chosen = []
    for step in np.flatnonzero(np.diff(series(model, "expression_rate") > 0.5)) + 2:
        again.run_for(int(step) - 1 - again.steps)
        for node in again.network.nodes:
            chosen += [choice.terms for choice in again.explain(node).choices if choice.chosen]
    shares = free_energy_shares(chosen)
    return {
        f"{term}_share": shares.get(term, np.nan) for term in model.population[0].free_energy_terms(0)._fields
    }
