"""What every model has in common: how it is built and asked."""

import copy
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from itinerant.agents.base import Agent
from itinerant.agents.declarations import Parameters
from itinerant.agents.machinery.native import IS_COMPILING
from itinerant.agents.validation import unknown_name
from itinerant.model import settings
from itinerant.model.blueprint import Blueprint, blueprint_of, first_sentence
from itinerant.model.cast import Cast, classes_of
from itinerant.model.changes import Changes
from itinerant.model.copying import rebind_functions
from itinerant.model.description import Description, Explanation
from itinerant.model.engine.collector import Collector, Reporters
from itinerant.model.engine.history import History
from itinerant.model.engine.memory import Memory
from itinerant.model.engine.names import AGENT, CLASS, WORLD
from itinerant.model.engine.rows import Contact, World
from itinerant.model.engine.runner import Runner
from itinerant.model.engine.views import is_ours
from itinerant.model.interventions import Intervention, check_people, read_interventions
from itinerant.model.network_interventions import newcomer_classes
from itinerant.model.networks import Network, generate_network
from itinerant.model.steering import Steering

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Attributes that a subclass might otherwise assign to for its own ends, each with the way to do that.
_KEPT = "blueprint changes description grid history memory network parameters population runner world"
RESERVED = dict.fromkeys(
    _KEPT.split(), "Choose another name; or to give the model a network, pass network= to its constructor"
) | {"seed": "Give rng= to the constructor, or call model.reset_rng(seed)"}


class FromBlueprint:
    """A model's description or, on its class, that with the class's own agent and world."""

    def __get__(self, model: Any, cls: Any) -> Description:
        return (blueprint_of(cls.cast_of()) if model is None else model.blueprint).description


class Model(Steering):
    """Agents on a network.

    Args:
        rng: The seed. If None, one is drawn; either way it is kept as `seed`.
        agent_class: A subclass for all agents, or a dict that gives one to some nodes.
        world_class: A subclass of the model's world.
        interventions: Things to do in mid-run, each a dict with `step`, `kind` and its entries.
        summary_at: The step whose row in the collector also gets `summary()`, as does the last row.
        record_agents: Whether to keep every agent's history.
        threads: The most threads that a large population may use; by default, one for each core.
        interpreted: Whether to run everything in Python, so that breakpoints work.
        model_reporters: Further columns, each a function or an attribute's name.
        agent_reporters: The same for the agents' table.
        **parameters: See `itinerant params MODEL`.
    """

    description: Description = FromBlueprint()  # type: ignore[assignment]
    agent_class: Any = None
    world_class: Any = None
    start_passes: ClassVar[Sequence[str]] = ()  # the passes that set the world and each new row up
    passes: ClassVar[Sequence[str]]  # those of a step, of which the last only measures
    reporters: ClassVar[Reporters] = {}  # a subclass's further columns

    agent_base: ClassVar[type[Agent]]
    world_base: ClassVar[type[World]]
    row_classes: ClassVar[Mapping[str, type]] = {"tie": Contact}  # the class of each further table
    lists_all_ties: ClassVar[bool] = False  # even those of a complete network
    parameter_class: ClassVar[type[Parameters]]
    agent_parameter_class: ClassVar[type[Parameters] | None] = None  # if agents see other parameters

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if isinstance(about := vars(cls).get("description"), Description):
            cls._about, cls.parameter_class = about, about.parameters
            del cls.description
        for name in (name for name in RESERVED.keys() - {"network"} if name in vars(cls)):
            raise ValueError(f"{cls.__name__}.{name} would hide the model's own. {RESERVED[name]}.")

    def __init__(
        self,
        *,
        rng: Any = None,
        agent_class: type[Agent] | Mapping[Hashable, type[Agent]] | None = None,
        world_class: type[World] | None = None,
        interventions: Iterable[Any] = (),
        summary_at: int | None = None,
        record_agents: bool = True,
        threads: int | None = None,
        interpreted: bool = False,
        model_reporters: Reporters | None = None,
        agent_reporters: Reporters | None = None,
        **parameters: Any,
    ) -> None:
        rng, parameters = settings.read_scenario(rng, parameters)
        if summary_at is not None:
            summary_at = settings.whole_number("summary_at", summary_at, 0, settings.MAX_STEPS)
        for name, flag in (("record_agents", record_agents), ("interpreted", interpreted)):
            if flag not in (True, False):
                raise ValueError(f"{name} must be true or false, not {flag!r}.")
        if threads is not None:
            threads = settings.whole_number("threads", threads, 1, 1024)
        interventions = list(interventions) if hasattr(interventions, "__next__") else interventions
        own = self.__dict__
        own.update(agent_class=agent_class or self.agent_class, world_class=world_class or self.world_class)
        blueprint = blueprint_of(self.cast_of(self.agent_class, self.world_class, interventions))
        initial = _read_parameters(blueprint, parameters)
        own.update(seed=settings.read_seed(rng), summary_at=summary_at, record_agents=bool(record_agents))
        own.update(initial_parameters=initial, _parameters=initial, blueprint=blueprint)
        self.interventions = _read_interventions(blueprint, interventions, initial)
        self._given = list(self._interventions_at(0))
        super().__init__(rng=self.seed)

        network = self.make_network()
        memory = Memory(self, blueprint.layout, self.agent_parameters())
        own.update(changes=Changes(self, network), memory=memory, world=memory.world, history=History(memory))
        self.clear_to_start(network)
        self.history.check_fits(summary_at or 0)
        own["runner"] = Runner(
            memory, self.history, blueprint.passes, threads, bool(interpreted) or not IS_COMPILING
        )
        self.start_rows()
        self.changes.take_requests()

        self.datacollector = self._collector = Collector(self, model_reporters or {}, agent_reporters or {})
        self.history.record()
        self.after_step()

    _stock_init = __init__

    def clear_to_start(self, network: Network) -> None:
        """Make the memory what it is before the passes in `start_passes`."""
        memory, self.changes.network = self.memory, network
        memory.header[memory.layout.slots[WORLD]] = 0
        memory.own.clear()
        memory.raw(WORLD, "seed")[0] = self.seed
        memory.apply_defaults(WORLD)
        memory.create(AGENT, network.size)
        memory.raw(AGENT, "unique_id")[:] = np.arange(1, network.size + 1)
        self.agent_id_counter = network.size + 1
        for node, cls in self.agent_class.items() if isinstance(self.agent_class, Mapping) else ():
            memory.raw(AGENT, CLASS)[network.index(node)] = self.blueprint.cast.agents.index(cls)
        self.seat_agents(slice(None))
        self.lay_out_ties()
        self.build()

    # What each model provides

    def build(self) -> None:
        """Create the model's further tables, and fill in what the passes in `start_passes` do not."""

    def attend_to_pause(self) -> None:
        """Do what a pass has paused for."""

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
        return self.network.pairs, np.full(self.network.n_ties, 0.5)

    def explain_agent(self, agent: Any) -> Explanation:
        """Describe `agent`, which has just acted."""
        raise NotImplementedError

    def make_network(self) -> Network:
        p = self.initial_parameters
        if isinstance(p.network, Network):
            return p.network
        return generate_network(p.network, p.n_agents, p.mean_degree, p.rewiring, self.seed)

    @classmethod
    def describe_classes(cls, blueprint: Blueprint) -> Description:
        about = blueprint.extend(cls._about)
        is_own = cls.__doc__ and not is_ours(cls)
        return replace(about, title=cls.__name__, sentence=first_sentence(cls)) if is_own else about

    @classmethod
    def passes_for(cls, cast: Cast) -> Sequence[str]:
        return cls.passes

    @classmethod
    def world_for(cls, blueprint: Blueprint) -> type[World]:
        """The class of the world itself."""
        return blueprint.cast.world

    # Classes

    @classmethod
    def cast_of(cls, agent_class: Any = None, world_class: Any = None, interventions: Any = ()) -> Cast:
        given = agent_class or cls.agent_class
        some = given.values() if isinstance(given, Mapping) else ()
        usual = next(
            (each for each in (given, cls.agent_class) if each and not isinstance(each, Mapping)),
            cls.agent_base,
        )
        agents = tuple(dict.fromkeys(classes_of([usual, *some], cls.agent_base, "agent_class")))
        (world,) = classes_of([world_class or cls.world_class], cls.world_base, "world_class")
        return reduce(Cast.joined_by, newcomer_classes(interventions), Cast(cls, agents, world))

    @classmethod
    def with_classes(
        cls, agent_class: Any = None, world_class: Any = None, interventions: Any = ()
    ) -> type["Model"]:
        """The model whose description and parameters include what these classes, and newcomers', declare."""
        if (cast := cls.cast_of(agent_class, world_class, interventions)) == cls.cast_of():
            return cls
        return _with_cast(
            cast, tuple(agent_class.items()) if isinstance(agent_class, Mapping) else agent_class
        )

    def adopt_blueprint(self, blueprint: Blueprint) -> None:
        own = self.__dict__
        for name in ("initial_parameters", "_parameters"):
            own[name] = blueprint.parameters.checked(own[name].given())
        own.update(blueprint=blueprint)
        self.memory.adopt_layout(blueprint.layout, self.agent_parameters())
        self.take_roster()
        self._collector.meet_classes()

    # Settings

    @classmethod
    def read_parameters(cls, values: Mapping[str, Any]) -> Any:
        """Check parameters without building anything. Raises a ValueError that names the first bad one."""
        return _read_parameters(blueprint_of(cls.cast_of()), values)

    @classmethod
    def read_interventions(cls, given: Iterable[Any], parameters: Parameters) -> list[Intervention]:
        """Check interventions without building anything."""
        return _read_interventions(blueprint_of(cls.cast_of()), given, parameters)

    @property
    def parameters(self) -> Any:
        """The parameters now in force."""
        return self._parameters

    def __getattr__(self, name: str) -> Any:
        """Parameters and the world's columns are attributes, as in any Mesa model."""
        own = self.__dict__
        if "blueprint" in own and name in own["blueprint"].attributes:
            return getattr(own["world"] if name in self.blueprint.layout.recorded else self._parameters, name)
        return object.__getattribute__(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        blueprint = self.__dict__.get("blueprint")
        if name in RESERVED:
            raise ValueError(f"model.{name} is the model's own. {RESERVED[name]}.")
        if name not in (blueprint.attributes if blueprint else self.parameter_class.model_fields):
            object.__setattr__(self, name, value)
        elif not blueprint or "runner" not in self.__dict__:
            raise ValueError(f"Give {name} to the constructor, as in super().__init__({name}=...).")
        elif name in blueprint.layout.recorded:
            setattr(self.world, name, value)
        elif value != getattr(self._parameters, name):
            self.set(**{name: value})

    # Asking

    def marks(self) -> list[tuple[int, str]]:
        """The step and label of each intervention, for a time axis."""
        return [(each.step, label) for each in self.interventions if (label := each.label())]

    def diagnosed_series(self) -> np.ndarray:
        """What a test of itinerancy is given: steps, from the first, by `description.diagnosed_columns`."""
        return np.column_stack([self.history.world(name)[1:] for name in self.description.diagnosed_columns])

    def explain(self, node: Hashable) -> Explanation:
        """How the agent on `node` will weigh its options in the next step. The model is left as it is.

        Examples:
            >>> from itinerant.model import WorkshopModel
            >>> [choice.label for choice in WorkshopModel(rng=1).explain(0).choices]
            ['Rest', 'Chat', 'Express']
        """
        index = self.network.index(node)
        ahead = copy.deepcopy(self, {id(self.history): self.history, id(self._collector): self._collector})
        ahead.look_ahead(agent := ahead.population[index])
        return ahead.explain_agent(agent)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        made = memo[id(self)] = object.__new__(type(self))
        made.__dict__.update(copy.deepcopy(self.__dict__, memo))
        rows = [memo.get(id(row)) for table in self.memory.tables.values() for row in table.rows.values()]
        rebind_functions([made, *filter(lambda row: row is not None, rows)], memo)
        return made


def _read_parameters(blueprint: Blueprint, values: Mapping[str, Any]) -> Any:
    known = blueprint.parameters.declared()
    for name in values:
        if name not in known:
            options = Model.__init__.__kwdefaults__ or ()
            raise unknown_name(name, [*known, *(option for option in options if option != name)])
    return settings.read_parameters(blueprint.parameters, values, blueprint.cast.model.lists_all_ties)


def _read_interventions(blueprint: Blueprint, given: Iterable[Any], parameters: Any) -> list[Intervention]:
    found = read_interventions(given, blueprint.description.interventions, parameters)
    network = getattr(parameters, "network", None)
    check_people(found, network if isinstance(network, Network) else ())
    return found


@lru_cache(128)
def _with_cast(cast: Cast, given: Any) -> type[Model]:
    """Calling it gives a plain `cast.model` with these classes, which can be pickled."""
    classes = {"agent_class": dict(given) if isinstance(given, tuple) else given, "world_class": cast.world}
    members = {
        "__new__": lambda cls, **arguments: cast.model(**classes | arguments),
        "cast_of": classmethod(
            lambda cls, *arguments: cast if not any(arguments) else cast.model.cast_of(*arguments)
        ),
        "__module__": __name__,
    }
    return type(cast.model.__name__, (cast.model,), members)
