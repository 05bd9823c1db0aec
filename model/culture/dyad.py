"""Two agents in dialogue (the culture paper's Figure 8). They are the population's agents, unchanged."""

from typing import TYPE_CHECKING, Any

import numpy as np

from itinerant.agents.culture.agent import CultureAgent
from itinerant.agents.culture.parameters import CultureParameters, DyadParameters
from itinerant.agents.declarations import Parameters
from itinerant.model.culture.conversation import AGENT_COLUMNS, ConversationModel
from itinerant.model.culture.world import CultureWorld, swap_ideas
from itinerant.model.description import Description, Look
from itinerant.model.engine.rows import position
from itinerant.model.interventions import SetParameters
from itinerant.model.networks import Network

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LAST_STEPS = 3  # over which the summary judges


class DyadsView(CultureParameters, DyadParameters):
    """What the two agents see as `p`."""


class DyadWorld(CultureWorld):
    def draw_traits(self, agent: CultureAgent) -> None:
        super().draw_traits(agent)
        agent.belief = agent.p.second_belief if position(agent) else agent.p.first_belief  # type: ignore[attr-defined]
        if agent.belief > 0.5:
            swap_ideas(agent)


class DyadModel(ConversationModel):
    """Two agents who start far apart, and have one conversation a step."""

    world_class = world_base = DyadWorld
    agent_parameter_class = DyadsView
    description = Description(
        name="dyad",
        title="Two in dialogue",
        sentence="Two agents start with opposite beliefs, and converge only if they listen to each other.",
        parameters=DyadParameters,
        steps=18,
        columns={"belief_1": "First agent's belief", "belief_2": "Second agent's belief"},
        agent_columns={name: AGENT_COLUMNS[name] for name in ("belief", "valence", "host")},
        outcomes={
            "shared": "Both hold the same idea at the end",
            "kept": "Both keep the idea that they began with",
            "final_gap": "Distance between their beliefs at the end",
        },
        interventions=(SetParameters,),
        look=Look(
            seed=3,
            featured=("sensitivity_mean", "commitment_mean", "noisy_expression", "log_odds_cap"),
            colour="belief",
            legend=("Old idea", "New idea"),
            graded=True,
            scale=(0.0, 1.0),
            camps=True,
            links="Conversation",
            charts={"Belief in the new idea": {"belief_1": "agent 0", "belief_2": "agent 1"}},
        ),
        presets={
            "Sensitive (Figure 8, right)": {},
            "Insensitive (Figure 8, left)": {"sensitivity_mean": 0.1},
        },
    )

    def make_network(self) -> Network:
        return Network(range(2), None)

    def agent_parameters(self) -> Parameters:
        fixed = {"n_agents": 2, "n_rogues": 0, "may_stay_home": False}
        return self.blueprint.layout.parameters.checked({**dict(self.parameters), **fixed})

    def summary(self, diagnose: bool = True) -> dict[str, Any]:
        beliefs = np.column_stack([self.history.world(name) for name in self.description.columns])
        last, camps = beliefs[-LAST_STEPS:], beliefs > 0.5
        return {
            "n_agents": 2,
            "n_ties": 1,
            "kept": bool((camps[-LAST_STEPS:] == camps[0]).all()),
            "shared": bool((camps[-LAST_STEPS:, 0] == camps[-LAST_STEPS:, 1]).all()),
            "final_gap": float(np.abs(last[:, 0] - last[:, 1]).mean()),
            "final_novel_share": float(camps[-LAST_STEPS:].mean()),
        }

    def figure(self) -> "Figure":
        from itinerant.analysis.figures.beliefs import dyad_figure

        title = (
            f"{self.description.title}: sensitivity {self.parameters.sensitivity_mean:g}, seed {self.seed}"
        )
        return dyad_figure(
            self.history.world("belief_1"), self.history.world("belief_2"), title, self.marks()
        )
