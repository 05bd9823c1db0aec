"""What can be done to a population in mid-run."""

from typing import Any

import numpy as np

from itinerant.model.base import Model
from itinerant.model.culture.world import ROGUE, turn_rogue
from itinerant.model.engine.noise import uniforms
from itinerant.model.interventions import Intervention
from itinerant.model.networks import Network


class AddRogue(Intervention):
    """Turn the agent on `node` into a rogue or, without a node, an ordinary agent drawn at random."""

    kind = "add_rogue"

    node: Any = None

    def check(self, parameters: Any) -> None:
        if self.node is not None:
            network = parameters.network
            (Network(range(parameters.n_agents), None) if isinstance(network, str) else network).index(
                self.node
            )

    def apply(self, model: Model) -> None:
        ordinary = np.flatnonzero(model.column("is_rogue") == 0)
        if len(ordinary) == 1:
            raise ValueError("Another rogue would leave no ordinary agent.")
        drawn = ordinary[uniforms(model.seed, ROGUE, model.network.size)[ordinary].argmin()]
        turn_rogue(model.population[drawn] if self.node is None else model.agent_at(self.node))


class ReleaseRogues(Intervention):
    """Make every rogue an ordinary agent, who keeps its belief but can now be persuaded."""

    kind = "release_rogues"

    def apply(self, model: Model) -> None:
        model.column("is_rogue")[:] = False
