"""Brock and Durlauf's model of social choice, the workshop paper's baseline (its section 6.13)."""

from __future__ import annotations

import numpy as np

from itinerant.agents.ising.agent import ACTION_NAMES, IsingAgent
from itinerant.agents.ising.parameters import IsingParameters
from itinerant.model.description import Belief, Choice, Description, Explanation, Look
from itinerant.model.interventions import SetParameters
from itinerant.model.ising.world import LAYOUT, Neighbour
from itinerant.model.workshop.expression import OUTCOMES, ExpressionModel


class IsingModel(ExpressionModel):
    """Agents who rest or express themselves, and only want to do as the others do. All start at rest."""

    layout = LAYOUT
    lists_all_ties = False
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
        interventions=(SetParameters,),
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

    def build(self) -> None:
        self.list_neighbours(Neighbour)

    def on_halt(self, code: int) -> None:
        agent = self.population[code - 1]
        raise ValueError(
            f"{self.blame(agent)} chose action {agent.action}. It must be 0 (rest) or 1 (express)."
        )

    def links(self) -> tuple[np.ndarray, np.ndarray]:
        return self.network.pairs, np.full(self.network.n_ties, 0.5)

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
