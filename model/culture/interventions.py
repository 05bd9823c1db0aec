"""What can be done to a population in mid-run."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from itinerant.model.base import Model
from itinerant.model.culture.world import ROGUE
from itinerant.model.engine.noise import uniforms
from itinerant.model.interventions import Intervention


class AddRogue(Intervention):
    """Turn the agent on `node` into a rogue or, without a node, an ordinary agent drawn at random."""

    kind = "add_rogue"

    node: Any = None

    def people(self) -> Sequence[Hashable]:
        return () if self.node is None else (self.node,)

    def apply(self, model: Model) -> None:
        model.world.turn_rogue(self._agent(model))

    def settled(self, model: Model) -> Intervention:
        agent = self._agent(model)
        if agent.is_rogue:
            raise ValueError(f"Agent {agent.pos} is a rogue already.")
        return self.model_copy(update={"node": agent.pos})

    def label(self) -> str:
        return "add a rogue" if self.node is None else f"agent {self.node} turns rogue"

    def _agent(self, model: Model) -> Any:
        ordinary = np.flatnonzero(model.column("is_rogue") == 0)
        if len(ordinary) == 1:
            raise ValueError("Another rogue would leave no ordinary agent.")
        drawn = ordinary[uniforms(model.seed, ROGUE, model.memory.lucks()[ordinary]).argmin()]
        return model.population[drawn] if self.node is None else model.agent_at(self.node)


class ReleaseRogues(Intervention):
    """Make every rogue an ordinary agent, who keeps its belief but can now be persuaded."""

    kind = "release_rogues"

    def apply(self, model: Model) -> None:
        model.column("is_rogue")[:] = False

    def settled(self, model: Model) -> Intervention:
        if not model.column("is_rogue").any():
            raise ValueError("There is no rogue to release.")
        return self
