"""A model's agents and ties: how they are laid out in memory, found, and changed."""

import zlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import mesa
import numpy as np

from itinerant.agents.base import Agent
from itinerant.agents.declarations import Parameters
from itinerant.agents.validation import unknown_name
from itinerant.model import settings
from itinerant.model.blueprint import Blueprint, blueprint_of
from itinerant.model.changes import Changes
from itinerant.model.engine import requests
from itinerant.model.engine.history import History, Roster
from itinerant.model.engine.memory import Memory
from itinerant.model.engine.mesa_model import LazyModel
from itinerant.model.engine.names import AGENT, BOND, CLASS, TIE, WORLD
from itinerant.model.engine.noise import uniforms
from itinerant.model.engine.passes import Pass, read_pass
from itinerant.model.engine.rows import World
from itinerant.model.engine.runner import Runner
from itinerant.model.grid import Grid
from itinerant.model.networks import Network, list_neighbours

STOCK_INIT = mesa.Agent.__init__
SETUPS = (read_pass("agent.setup"), Agent.setup), (read_pass("world.setup"), World.setup)


def compiled_as(stand_in: Any) -> Any:
    """Compiled code calls `stand_in` with the world, in place of this method of the model."""

    def mark(method: Any) -> Any:
        method.compiled_as = stand_in
        return method

    return mark


class Populated(LazyModel):
    blueprint: Blueprint
    memory: Memory
    history: History
    runner: Runner
    changes: Changes
    made_grid: Grid | None = None
    agent_id_counter: int
    _has_agents = False

    def adopt_blueprint(self, blueprint: Blueprint) -> None:
        raise NotImplementedError

    def apply_change(self, kind: str, **details: Any) -> None:
        raise NotImplementedError

    # What each model may provide

    def rewired(self, places: np.ndarray) -> None:
        """Fit the model's further tables to new ties or members. `places` are the old agents' new ones."""

    def agent_parameters(self) -> Parameters:
        """What the agents see as `p`."""
        return self.parameters

    # Finding

    def present_network(self) -> Network:
        self.changes.carry_out()
        return self.changes.network

    network = property(present_network, doc="Who is present, and who is tied to whom.")

    @property
    def agent_classes(self) -> list[type[Agent]]:
        return list(self.blueprint.cast.all_agents)

    @property
    def population(self) -> Sequence[Any]:
        """The agents who are present, in the order of the network's nodes."""
        return self.world.agents

    def agent_at(self, node: Hashable) -> Any:
        """The agent on `node`, which is its name or number in the network."""
        return self.population[self.network.index(node)]

    def column(self, name: str) -> np.ndarray:
        """The attribute `name` of every agent present. Numbers and truth values can also be written to.

        Examples:
            >>> from itinerant.model import WorkshopModel
            >>> WorkshopModel(n_agents=3, rng=1).column("stamina")
            array([1., 1., 1.])
        """
        self.changes.carry_out()
        if name not in (known := self.memory.layout.public(AGENT)):
            raise unknown_name(name, known, "attribute")
        return self.memory.column(AGENT, name)

    @property
    def grid(self) -> mesa.space.NetworkGrid:
        """The agents on a NetworkX graph, which follows the model's ties."""
        if self.made_grid is None:
            self.made_grid = Grid(self.network.graph(), self.population)
        return self.made_grid

    # Changing

    def _node_of(self, someone: Any) -> Hashable:
        if isinstance(someone, Agent) and (someone.model is not self or someone._removed):
            raise ValueError(f"The agent that was on {someone.pos!r} is not in this model.")
        return someone.pos if isinstance(someone, Agent) else someone

    def _agent_of(self, someone: Any) -> Any:
        return self.agent_at(self._node_of(someone))

    @compiled_as(requests.add_tie)
    def add_tie(self, one: Any, other: Any) -> None:
        """Tie `one` to `other`, each an agent or its node: at once or, during a step, at its end."""
        if self.runner.holds_changes:
            return requests.add_tie(self.world, self._agent_of(one), self._agent_of(other))
        return self.apply_change("add_tie", nodes=(self._node_of(one), self._node_of(other)))

    @compiled_as(requests.remove_tie)
    def remove_tie(self, one: Any, other: Any) -> None:
        """Cut the tie between `one` and `other`, as `add_tie` makes one."""
        if self.runner.holds_changes:
            return requests.remove_tie(self.world, self._agent_of(one), self._agent_of(other))
        return self.apply_change("remove_tie", nodes=(self._node_of(one), self._node_of(other)))

    @compiled_as(requests.add_agent)
    def add_agent(
        self,
        node: Hashable = None,
        ties: Iterable[Any] = (),
        agent_class: Any = None,
        values: Mapping[str, Any] | None = None,
    ) -> Any:
        """Bring in a newcomer, and return it. During a step, it joins at the end, and None is returned.

        Args:
            node: Its name; by default the next unused number.
            ties: The agents or nodes that it is tied to.
            agent_class: Its class; by default that of most agents.
            values: Parameters in which it differs from the others.

        Examples:
            >>> from itinerant.model import WorkshopModel
            >>> model = WorkshopModel(rng=1)
            >>> len(model.add_agent("Cy", ties=[0, 1]).neighbours)
            2
        """
        if isinstance(ties, str | Agent) or not isinstance(ties, Iterable):
            raise ValueError(f"ties must be a list of nodes or agents, not {ties!r}.")
        if self.runner.holds_changes:
            return requests.add_agent(self.world, node, list(map(self._agent_of, ties)), agent_class, values)
        node = self.changes.unused_number() if node is None else node
        self.apply_change(
            "add_agent",
            node=node,
            ties=list(map(self._node_of, ties)),
            agent_class=agent_class,
            values=values or {},
        )
        return self.agent_at(node)

    @compiled_as(requests.remove_agent)
    def remove_agent(self, someone: Any) -> None:
        """The same as `agent.remove()`. `someone` is an agent or its node."""
        if isinstance(someone, Agent) and someone._removed:
            return None
        if self.runner.holds_changes:
            return requests.remove_agent(self.world, self._agent_of(someone))
        return self.apply_change("remove_agent", node=self._node_of(someone))

    def remove_all_agents(self) -> None:
        raise ValueError("A model needs at least one agent. Build a new model instead.")

    def admit_class(self, cls: Any) -> type:
        """A newcomer's class, for which the model makes room if it is a new one."""
        cast = self.blueprint.cast
        if cls is None:
            return cast.agents[0]
        if cls not in cast.all_agents:
            self.adopt_blueprint(blueprint_of(cast.joined_by(cls)))
        return cls

    # Laying out

    def lay_out_ties(self) -> None:
        memory, network = self.memory, self.changes.network
        memory.unlisted = network.is_complete and not self.lists_all_ties
        pairs = np.empty((0, 2), dtype=np.int64) if memory.unlisted else network.pairs
        memory.create(TIE, 2 * len(pairs))
        names = ("neighbour", "owner", "bond") if BOND in memory.tables else ("neighbour",)
        start, stop = memory.spans(TIE)
        list_neighbours(pairs, 0, start, stop, *(memory.raw(TIE, name) for name in names))
        if BOND in memory.tables:
            memory.create(BOND, len(pairs))
            memory.raw(BOND, "first")[:], memory.raw(BOND, "second")[:] = pairs.T
        memory.sort_by_degree()

    def seat_agents(self, rows: slice, values: Sequence[Mapping[str, Any]] = ()) -> None:
        """Give new rows their defaults and their own parameters, and tell the history who is present."""
        memory, classes = self.memory, self.blueprint.cast.all_agents
        memory.apply_defaults(AGENT, rows, links=True)
        self.spread_parameters(getattr(self.parameters, "heterogeneity", {}), rows)
        for cls, own in self.blueprint.own_values.items():
            for name, value in own.items():
                memory.personal(name)[rows][memory.raw(AGENT, CLASS)[rows] == classes.index(cls)] = value
        for index, given in enumerate(values, rows.start or 0):
            for name, value in given.items():
                memory.personal(name)[index] = value
        self.take_roster()

    def take_roster(self) -> None:
        memory, layout = self.memory, self.memory.layout
        columns = {
            name: layout.columns[AGENT][name] for name in self.description.agent_columns if self.record_agents
        }
        lacks = {
            name: np.array([name not in layout.cells[cls] for cls in layout.classes[AGENT]])
            for name in columns
        }
        lacking = {name: each[memory.raw(AGENT, CLASS)] for name, each in lacks.items() if each.any()}
        ids = memory.raw(AGENT, "unique_id")[: None if columns else 0].copy()
        memory.roster = Roster(self.changes.network.nodes if columns else (), ids, columns, lacking)
        self.history.renew()

    def spread_parameters(self, spreads: Mapping[str, float], rows: slice = slice(None)) -> None:
        for name, variation in spreads.items():
            draws = uniforms(self.seed, -1000 - zlib.crc32(name.encode()), self.memory.lucks()[rows])
            mean, declaration = getattr(self.parameters, name), self.parameters.declared()[name]
            self.memory.personal(name)[rows] = settings.spread_around(mean, variation, declaration, draws)

    def _has_own_init(self) -> bool:
        return any(cls.__init__ is not STOCK_INIT for cls in self.blueprint.cast.all_agents)

    def has_own_start(self) -> bool:
        """Whether anything but passes sets the model up."""
        return self._has_own_init() or self.blueprint.resets_state

    def setup_passes(self) -> tuple[Pass, ...]:
        classes = self.memory.layout.classes
        return tuple(
            each
            for each, stock in SETUPS
            if any(getattr(cls, each.name) is not stock for cls in classes[each.owner])
        )

    def start_rows(self, rows: dict[str, np.ndarray] | None = None) -> None:
        """Set up all rows or only these: first as the world has it, and then as the classes do."""
        memory = self.memory
        new = range(memory.count(AGENT)) if rows is None else rows[AGENT].tolist()
        if rows is not None and not any(map(len, rows.values())):
            return
        if self._has_own_init() and not self._has_agents and new:
            self._has_agents = True
            self._register(self._attach(range(new[0])), STOCK_INIT)
        agents = self._attach(new) if self._has_agents else []
        start = self.blueprint.start
        if agents or self.blueprint.resets_state:
            self.runner.run_once(start, rows)
            start = ()
            memory.apply_defaults(AGENT, slice(new[0] if new else memory.count(AGENT), None))
            if rows is None:
                memory.apply_defaults(WORLD)
            with self.runner.holding_changes():
                self._register(agents)
        self.runner.run_once((*start, *self.setup_passes(), *self.runner.passes[-1:] * (rows is None)), rows)

    # Agent objects

    def make_agents(self) -> None:
        if not self._has_agents and "runner" in vars(self):
            self.changes.carry_out()
            if not self._has_agents:
                self._has_agents = True
                self._register(self._attach(range(self.memory.count(AGENT))), STOCK_INIT)

    def _attach(self, indices: Iterable[int]) -> list[Any]:
        table, classes = self.memory.tables[AGENT], self.blueprint.cast.all_agents
        kinds, nodes, agents = table.views[CLASS], self.changes.network.nodes, []
        for index in indices:
            agents.append(agent := table.attach(classes[kinds[index]], index))
            vars(agent).update(model=self, pos=nodes[index])
            if self.made_grid:
                self.made_grid.show_agent(agent.pos, agent)
        return agents

    def _register(self, agents: Sequence[Any], initialise: Any = None) -> None:
        for agent in agents:
            (initialise or type(agent).__init__)(agent, self)
            if agent not in self._agents:
                raise ValueError(f"{type(agent).__name__}.__init__ must call super().__init__(model).")

    def register_agent(self, agent: mesa.Agent) -> None:
        if not isinstance(agent, Agent):
            return super().register_agent(agent)
        counter, self.agent_id_counter = self.agent_id_counter, agent.unique_id
        try:
            agent.pos = self.changes.network.nodes[vars(agent)["_itinerant_index"]]
            return super().register_agent(agent)
        finally:
            self.agent_id_counter = counter

    def deregister_agent(self, agent: mesa.Agent) -> None:
        if isinstance(agent, Agent) and not self._is_dismissing:
            return self.remove_agent(agent)
        return super().deregister_agent(agent)
