"""The baseline's parameters. The paper gives none of their values."""

from typing import Any

from itinerant.agents.declarations import (
    LARGE,
    Group,
    Parameters,
    agent_count,
    degree,
    rewired_share,
    topology,
)

choice = Group("Choice", personal=True)


# fmt: off
class IsingParameters(Parameters):
    n_agents: int = agent_count(6, slider=(2, 100))
    network: Any = topology("complete")
    mean_degree: float = degree(4.0, "chosen")
    rewiring: float = rewired_share()

    precision: float = choice(1.0, "β", "How surely the better action is taken.", "chosen")
    conformity: float = choice(
        0.5, "J", "Reward for doing what the neighbours did.", "chosen", low=-LARGE, slider=(-1, 3))
    field: float = choice(
        -0.068, "h", "Private reward for expressing.", "calibrated", low=-LARGE, slider=(-1, 1))
