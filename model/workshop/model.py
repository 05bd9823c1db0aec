"""The theatre workshop as a Mesa model. Its equations are in `agents/workshop/` and `world.py`."""

from collections.abc import Callable, Sequence
from math import sqrt
from types import MappingProxyType
from typing import Any

import numpy as np

from itinerant.agents.workshop.agent import Bond, Tie, WorkshopAgent
from itinerant.agents.workshop.dynamics import ACTION_NAMES
from itinerant.agents.workshop.parameters import WorkshopParameters
from itinerant.model.description import Belief, Choice, Description, Explanation, Look, Offer, itemised
from itinerant.model.interventions import SetParameters
from itinerant.model.network_interventions import NETWORK_CHANGES
from itinerant.model.workshop.expression import OUTCOMES, ExpressionModel
from itinerant.model.workshop.interventions import PulseTrust
from itinerant.model.workshop.world import WorkshopWorld

EQUATIONS = {
    "trust_risk": "41",
    "empowerment_risk": "44",
    "stamina_risk": "46",
    "tie_risk": "51",
    "trust_information": "53",
    "tie_information": "54",
    "free energy": "55",
    "probability": "57",
}


class WorkshopModel(ExpressionModel):
    """A group whose members rest, chat or express themselves, and which wanders between moods.

    Examples:
        >>> model = WorkshopModel(n_agents=12, trust_coupling=0.8, rng=1)
        >>> model.run_for(100)
        >>> model.history.agents("stamina").shape
        (101, 12)
    """

    start_passes = (
        "world.start",
        "world.start_agent(agent)",
        "world.start_tie(tie)",
        "world.start_bond(bond)",
    )
    passes = (
        "agent.perceive",
        "agent.plan",
        "agent.act",
        "world.see_actions",
        "world.weigh_neighbours(agent)",
        "world.affect(agent)",
        "world.strain(bond)",
        "world.update_trust",
        "world.measure",
    )
    agent_class = agent_base = WorkshopAgent
    world_class = world_base = WorkshopWorld
    row_classes = MappingProxyType({"tie": Tie, "bond": Bond})
    lists_all_ties = True
    action_names = ACTION_NAMES
    description = Description(
        name="workshop",
        title="Theatre workshop",
        sentence="Each participant rests, chats or expresses itself, and the group drifts between moods.",
        parameters=WorkshopParameters,
        steps=400,
        columns={
            "expression_rate": "Share of agents expressing",
            "chat_rate": "Share of agents chatting",
            "trust": "Collective trust",
            "mean_empowerment": "Mean empowerment",
            "mean_stamina": "Mean stamina",
            "mean_trust_belief": "Mean belief about collective trust",
            "mean_preferred_empowerment": "Mean preferred empowerment",
        },
        agent_columns={
            "action": "0 rest, 1 chat, 2 express",
            "empowerment": "Empowerment",
            "stamina": "Stamina",
            "trust_mean": "Belief about collective trust",
            "preferred_empowerment": "Preferred empowerment",
        },
        outcomes=OUTCOMES,
        interventions=(SetParameters, PulseTrust, *NETWORK_CHANGES),
        look=Look(
            seed=13,
            featured=("hill_strength", "trust_coupling", "action_precision", "n_agents", "network"),
            colour="action",
            legend=ACTION_NAMES,
            links="Trust between two",
            gauge=("stamina", "Stamina"),
            tallies={
                "mean_chat": "Mean share of agents chatting",
                "preference_rise": "Rise in the empowerment wanted",
            },
            charts={
                "Share of agents": {"expression_rate": "expressing", "chat_rate": "chatting"},
                "Collective trust": {"trust": "true", "mean_trust_belief": "believed"},
                "Empowerment": {"mean_empowerment": "felt", "mean_preferred_empowerment": "wanted"},
                "Stamina": {"mean_stamina": "mean"},
            },
            offers=(
                Offer(
                    "pulse_trust",
                    "Pulse trust",
                    "Set collective trust at a stroke, as a good warm-up or a harsh remark might.",
                    {"value": ("New level of trust", 1.5), "beliefs": ("The agents believe it too", True)},
                ),
                Offer(
                    "add_agent",
                    "Bring in a facilitator",
                    "A newcomer who is tied to everyone and, at 0, never tires of expressing.",
                    {"express_cost": ("Stamina it spends on expressing", 0.0)},
                    newcomer="Facilitator",
                ),
            ),
        ),
        diagnosed_columns=("expression_rate", "trust", "mean_empowerment", "mean_stamina"),
        presets={
            "Full model": {},
            "Linear (no Hill term)": {"hill_strength": 0.0},
            "No threshold (K = 0)": {"hill_threshold": 0.0},
            "Complete (more foresight)": {"complete_model": True},
            "Twenty agents": {"n_agents": 20},
        },
    )

    def summary(self, diagnose: bool = True) -> dict[str, Any]:
        history = self.history
        preference = history.world("mean_preferred_empowerment")
        return super().summary(diagnose) | {
            "mean_chat": self.time_average("chat_rate"),
            "chat_to_express": int(history.world("chats_to_express").sum()),
            "express_to_chat": int(history.world("expresses_to_chat").sum()),
            "preference_rise": float(preference[-1] - preference[min(1, len(preference) - 1)]),
        }

    @classmethod
    def measures(cls) -> Sequence[Callable[[Any], dict[str, Any]]]:
        from itinerant.model.workshop import outcomes

        return outcomes.late_behaviour, outcomes.induction, outcomes.preference_ratchet, outcomes.entrainment

    def links(self) -> tuple[np.ndarray, np.ndarray]:
        return self.network.pairs, self.memory.column("bond", "strength").copy()

    def explain_agent(self, agent: WorkshopAgent) -> Explanation:
        beliefs = [
            Belief(
                "Collective trust", "21-25", agent.trust_mean, sqrt(agent.trust_variance), self.world.trust
            ),
            Belief("Share of neighbours expressing", "19", agent.observation, truth=agent.local_rate),
            Belief("Empowerment", "12", agent.empowerment),
            Belief("Empowerment wanted", "29", agent.preferred_empowerment),
            Belief("Stamina", "14", agent.stamina),
        ]
        for tie in agent.ties:
            name = f"Trust with {tie.neighbour.pos}"
            beliefs.append(Belief(name, "15", tie.mean, sqrt(tie.variance), tie.bond.trust))
        choices = []
        for action, name in enumerate(ACTION_NAMES):
            free_energy, probability = _planned(agent, name)
            terms = agent.free_energy_terms(action)._asdict()
            signed = {
                term: -value if term.endswith("information") else value for term, value in terms.items()
            }
            choices.append(
                Choice(name, itemised(signed, free_energy), free_energy, probability, agent.action == action)
            )
        precision = f"{agent.p.action_precision:.4g}"
        rule = f"Each probability is in proportion to exp(−{precision} × G); {precision} is action_precision."
        return Explanation(agent.pos, self.world.step, tuple(beliefs), tuple(choices), EQUATIONS, rule)


def _planned(agent: WorkshopAgent, action: str) -> tuple[float, float]:
    return getattr(agent, f"{action.lower()}_free_energy"), getattr(agent, f"{action.lower()}_probability")
