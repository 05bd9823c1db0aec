"""Brock and Durlauf's model of social choice, the workshop paper's baseline (its section 6.13)."""

from __future__ import annotations

from itinerant.agents.ising.agent import ACTION_NAMES, IsingAgent
from itinerant.agents.ising.parameters import IsingParameters
from itinerant.model.description import Belief, Choice, Description, Explanation, Look
from itinerant.model.interventions import SetParameters
from itinerant.model.ising.world import IsingWorld
from itinerant.model.network_interventions import NETWORK_CHANGES
from itinerant.model.workshop.expression import OUTCOMES, ExpressionModel


class IsingModel(ExpressionModel):
    """Agents who rest or express themselves, and only want to do as the others do. All start at rest."""

    passes = (
        "world.count",
        "world.show_mood(agent)",
        "agent.perceive",
        "agent.plan",
        "agent.act",
        "world.measure",
    )
    agent_class = agent_base = IsingAgent
    world_class = world_base = IsingWorld
    action_names = ACTION_NAMES
    description = Description(
        name="ising",
        title="Brock-Durlauf baseline",
        sentence="Each agent rests or expresses itself, leaning towards whatever the others last did.",
        parameters=IsingParameters,
        steps=400,
        columns={"expression_rate": "Share of agents expressing"},
        agent_columns={"action": "0 rest, 1 express"},
        outcomes=OUTCOMES,
        interventions=(SetParameters, *NETWORK_CHANGES),
        look=Look(
            seed=0,
            featured=("conformity", "field", "precision", "n_agents", "network"),
            colour="action",
            legend=ACTION_NAMES,
            links="Neighbours",
            charts={"Share of agents": {"expression_rate": "expressing"}},
        ),
        diagnosed_columns=("expression_rate",),
        presets={"The paper's baseline": {}, "Strong conformity": {"conformity": 2.0, "field": 0.0}},
    )

    def explain_agent(self, agent: IsingAgent) -> Explanation:
        choices = []
        for action, chance in enumerate((1 - agent.express_probability, agent.express_probability)):
            spin = 2 * action - 1
            terms = {"field": -spin * agent.p.field, "conformity": -spin * agent.p.conformity * agent.mood}
            choices.append(
                Choice(ACTION_NAMES[action], terms, sum(terms.values()), chance, agent.action == action)
            )
        beliefs = (Belief("Neighbours' mean action", "", agent.mood),)
        precision = f"{agent.p.precision:.4g}"
        rule = f"Each probability is in proportion to exp(−{precision} × G); {precision} is precision."
        return Explanation(agent.pos, self.world.step, beliefs, tuple(choices), {}, rule)
