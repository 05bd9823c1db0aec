"""What every model has in common: how it is built, stepped, changed and asked."""

import copy
import zlib
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import mesa
import numpy as np

from itinerant.agents.base import Agent
from itinerant.agents.declarations import Parameters, unknown_name
from itinerant.model import settings
from itinerant.model.attributes import parameter_attribute, world_attribute
from itinerant.model.description import Description, Explanation
from itinerant.model.engine.collector import Collector, Reporters
from itinerant.model.engine.history import History
from itinerant.model.engine.layout import Layout
from itinerant.model.engine.memory import Memory
from itinerant.model.engine.mesa_model import LazyModel
from itinerant.model.engine.noise import uniforms
from itinerant.model.engine.runner import Runner
from itinerant.model.interventions import Intervention, SetParameters, read_interventions
from itinerant.model.networks import Network, generate_network, list_neighbours

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Model(LazyModel):
    """A fixed population of agents on a network.

    Args:
        rng: The seed. If None, one is drawn; either way it is kept as `seed`.
        agent_class: A subclass for all agents, or a dict that gives one to some nodes.
        interventions: Things to do in mid-run; see `itinerant.model.interventions`.
        summary_at: The step whose row in the collector also gets `summary()`, for `mesa.batch_run`.
        record_agents: Whether to keep every agent's history.
        threads: The most threads that a large population may use; by default, one for each core.
        model_reporters, agent_reporters: Further columns, each a function or an attribute's name.
        parameters: See `itinerant params MODEL`.
    """

    description: ClassVar[Description]
    layout: ClassVar[Layout]
    reporters: ClassVar[Reporters] = {}  # a subclass's further columns
    lists_all_ties: ClassVar[bool] = True  # even those of a complete network
    world_class: type | None = None

    def __init__(
        self,
        *,
        rng: Any = None,
        agent_class: type[Agent] | Mapping[Hashable, type[Agent]] | None = None,
        interventions: Iterable[Any] = (),
        summary_at: int | None = None,
        record_agents: bool = True,
        threads: int | None = None,
        model_reporters: Reporters | None = None,
        agent_reporters: Reporters | None = None,
        **parameters: Any,
    ) -> None:
        scenario = parameters.pop("scenario", None)  # SolaraViz passes one
        if rng is None:
            rng = parameters.pop("seed", getattr(scenario, "rng", None))
        elif "seed" in parameters:
            raise ValueError("Give the seed as rng or seed, not both.")
        self.seed = settings.read_seed(rng)
        self.initial_parameters: Any = self.read_parameters(parameters)
        self._parameters = self.initial_parameters
        self.interventions = self.read_interventions(interventions, self.initial_parameters)
        if summary_at is not None:
            summary_at = settings.whole_number("summary_at", summary_at, 0, settings.MAX_STEPS)
        if record_agents not in (True, False):
            raise ValueError(f"record_agents must be true or false, not {record_agents!r}.")
        if threads is not None:
            threads = settings.whole_number("threads", threads, 1, 1024)
        self.summary_at, self.record_agents = summary_at, bool(record_agents)
        super().__init__(rng=self.seed)

        self.agent_class = agent_class  # as given
        self.network = self.make_network()
        self._usual_class, self._exceptions = settings.read_agent_classes(
            agent_class, self.layout, self.network
        )
        self.agent_classes = list(dict.fromkeys([self._usual_class, *self._exceptions.values()]))
        self._has_agents = False
        self.memory = Memory(self.layout, self.agent_parameters(), self.make_agents)
        self.world = self.memory.world
        self.world.seed = self.seed
        self.memory.create(self.layout.agent, self.network.size)
        self.history = History(self.memory, list(self.description.agent_columns) if record_agents else [])
        self.history.check_fits(summary_at or 0)
        self.runner = Runner(self.memory, self.history, self.on_halt, threads)
        self._spread(getattr(self.parameters, "heterogeneity", {}))
        self.build()
        self.set_up()
        if agent_class is not None:
            self.make_agents()  # now, since their constructors may change their state
        self.runner.take_stock()

        self.datacollector = self._collector = Collector(self, model_reporters or {}, agent_reporters or {})
        self.history.record()
        self._after_step()

    # What each model provides

    def build(self) -> None:
        """Create the model's tables, and fill in what the set-up passes do not."""
        raise NotImplementedError

    def set_up(self) -> None:
        self.runner.set_up()

    def on_halt(self, code: int) -> None:
        """Raise the error that a pass has signalled, or make the room that it needs."""
        raise NotImplementedError

    def summary(self, diagnose: bool = True) -> dict[str, Any]:
        """The run's outcomes so far; None where one is undefined. `diagnose` includes the costly ones."""
        raise NotImplementedError

    @classmethod
    def measures(cls) -> Sequence[Callable[[Any], dict[str, Any]]]:
        """Functions of a finished run that give further outcomes, which a calibration may aim at."""
        return ()

    def remarks(self, summary: Mapping[str, Any]) -> list[str]:
        """What a reader of `summary` needs to be told."""
        return []

    def figure(self) -> "Figure":
        """A picture of the run so far."""
        raise NotImplementedError

    def links(self) -> tuple[np.ndarray, np.ndarray]:
        """What to draw between agents now: pairs of indices, and a weight from 0 to 1 for each."""
        raise NotImplementedError

    def explain_agent(self, agent: Any) -> Explanation:
        """Describe `agent`, which has just acted."""
        raise NotImplementedError

    def make_network(self) -> Network:
        p = self.initial_parameters
        if isinstance(p.network, Network):
            return p.network
        return generate_network(p.network, p.n_agents, p.mean_degree, p.rewiring, self.seed)

    def agent_parameters(self) -> Parameters:
        """What the agents see as `p`."""
        return self.parameters

    def list_neighbours(self, table: type) -> None:
        """Fill each agent's `neighbours` with rows of `table`, unless the network is complete."""
        self.world.is_complete = complete = self.network.is_complete
        self.memory.create(table, 0 if complete else 2 * self.network.n_ties)
        if not complete:
            start, stop = self.column("neighbours_start"), self.column("neighbours_stop")
            agents = self.memory.column(table, "agent")
            list_neighbours(self.network.pairs, start, stop, agents, np.empty_like(agents))

    def blame(self, agent: Agent) -> str:
        """The start of a message about what `agent` did wrong."""
        return f"The {type(agent).__name__} on node {agent.pos!r}, at step {self.world.step},"

    # Settings

    @classmethod
    def with_classes(cls, agent_class: Any = None, world_class: type | None = None) -> type["Model"]:
        """The model whose description and parameters include what these classes declare."""
        return cls

    @classmethod
    def read_parameters(cls, values: Mapping[str, Any]) -> Any:
        """Check parameters without building anything. Raises a ValueError that names the first bad one."""
        known = cls.description.parameters.model_fields
        for name in values:
            if name not in known:
                options = Model.__init__.__kwdefaults__ or ()
                raise unknown_name(name, [*known, *(option for option in options if option != name)])
        return settings.read_parameters(cls.description.parameters, values, cls.lists_all_ties)

    @classmethod
    def read_interventions(cls, given: Iterable[Any], parameters: Parameters) -> list[Intervention]:
        """Check interventions without building anything."""
        return read_interventions(given, cls.description.interventions, parameters)

    @property
    def parameters(self) -> Any:
        """The parameters now in force."""
        return self._parameters

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "description" in vars(cls):
            for name in cls.description.parameters.model_fields.keys() - {"network"}:
                setattr(cls, name, parameter_attribute(name))
            for name in cls.description.columns:
                setattr(cls, name, world_attribute(name))

    def set(self, **values: Any) -> None:
        """Change parameters for all agents from the next step on."""
        self.intervene(SetParameters.kind, values=values)

    def intervene(self, kind: str, **details: Any) -> None:
        """Intervene now, or at a later `step=`. It joins `interventions`, so the run can be repeated."""
        data = {"step": self.history.rows - 1, "kind": kind, **details}
        (intervention,) = self.read_interventions([data], self.initial_parameters)
        if intervention.step < self.history.rows - 1:
            raise ValueError(
                f"Step {intervention.step} is past: this model has reached step {self.history.rows - 1}."
            )
        if intervention.step == self.history.rows - 1:
            intervention.apply(self)
        self.interventions = sorted([*self.interventions, intervention], key=lambda each: each.step)

    def adopt(self, parameters: Parameters, names: Iterable[str]) -> None:
        """Put `parameters` in force, of which `names` are new."""
        self._parameters = parameters
        self.memory.set_parameters(self.agent_parameters(), names)
        spreads = getattr(parameters, "heterogeneity", {})
        self._spread({name: spreads[name] for name in names if name in spreads})

    def _spread(self, spreads: Mapping[str, float]) -> None:
        for name, variation in spreads.items():
            draws = uniforms(self.seed, -1000 - zlib.crc32(name.encode()), self.network.size)
            mean, declaration = getattr(self.parameters, name), self.parameters.declared()[name]
            self.memory.personal(name)[:] = settings.spread_around(mean, variation, declaration, draws)

    # Agents

    def make_agents(self) -> None:
        if not self._has_agents:
            self._has_agents = True
            classes = [self._exceptions.get(index, self._usual_class) for index in range(self.network.size)]
            agents = [self.memory.attach(self.layout.agent, cls, index) for index, cls in enumerate(classes)]
            for agent in agents:
                agent.__init__(self)

    def register_agent(self, agent: mesa.Agent) -> None:
        if isinstance(agent, Agent):
            if "index" not in vars(agent):
                raise ValueError("The population is fixed. Choose its members with n_agents and agent_class.")
            agent.pos = self.network.nodes[agent.index]
        super().register_agent(agent)

    def deregister_agent(self, agent: mesa.Agent) -> None:
        if isinstance(agent, Agent):
            raise ValueError("The population is fixed, so an agent cannot be removed.")
        super().deregister_agent(agent)

    @property
    def population(self) -> Sequence[Any]:
        """The agents, in the order of the network's nodes."""
        return self.world.agents

    def agent_at(self, node: Hashable) -> Any:
        return self.population[self.network.index(node)]

    def column(self, name: str) -> np.ndarray:
        """One attribute of every agent, as an array that can also be written to."""
        if name not in (known := self.layout.columns[self.layout.agent]):
            raise unknown_name(name, known, "attribute")
        return self.memory.column(self.layout.agent, name)

    def marks(self) -> list[tuple[int, str]]:
        """The step and label of each intervention, for a time axis."""
        return [(each.step, each.label()) for each in self.interventions]

    def diagnosed_series(self) -> np.ndarray:
        """What a test of itinerancy is given: steps, from the first, by `description.diagnosed_columns`."""
        return np.column_stack([self.history.world(name)[1:] for name in self.description.diagnosed_columns])

    @cached_property
    def grid(self) -> mesa.space.NetworkGrid:
        """The agents on a NetworkX graph. Changing the graph does not change the model's ties."""
        grid = mesa.space.NetworkGrid(self.network.graph())
        for node, agent in zip(self.network.nodes, self.population, strict=True):
            agent.pos = None
            grid.place_agent(agent, node)
        return grid

    def explain(self, node: Hashable) -> Explanation:
        """How the agent on `node` will weigh its options in the next step. The model is left as it is."""
        index = self.network.index(node)
        ahead = copy.deepcopy(self, {id(self.history): self.history, id(self._collector): self._collector})
        ahead.keep_time(self.steps + 1)
        ahead.runner.look_ahead()
        return ahead.explain_agent(ahead.population[index])

    # Stepping

    def step(self) -> None:
        """Every agent perceives, plans and acts; then the world responds, and the step is recorded."""
        self.runner.all_compiled()
        self.runner.advance(1)
        self._after_step()
        if self.datacollector is not self._collector and type(self).step is Model.step:
            self.datacollector.collect(self)

    def take_steps_at_once(self, steps: int) -> None:
        self.history.check_fits(steps)
        plain = type(self).step is Model.step and self.datacollector is self._collector
        now, last = self.steps, self.steps + steps
        while now < last and plain and not self._collector.has_extras and self.runner.all_compiled():
            stop = self.summary_at if self.summary_at and now < self.summary_at < last else last
            for intervention in self.interventions:
                stop = intervention.step if now < intervention.step < stop else stop
            try:
                self.runner.advance(stop - now)
            finally:
                self.keep_time(now := self.history.rows - 1)
                if now == stop:
                    self._after_step()

    def _after_step(self) -> None:
        step = self.history.rows - 1
        if self._collector.has_extras:
            self._collector.add_extras()
        if step == self.summary_at:
            self._collector.add_summary()
        for intervention in self.interventions:
            if intervention.step == step:
                intervention.apply(self)
