"""The model that yours is built on. Its columns, summary, figure and look all follow from its agents."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from enum import Enum
from math import nan
from typing import TYPE_CHECKING, Any, ClassVar, Literal, get_args, get_origin

from itinerant.agents.base import Agent, Fixed, NetworkAgent
from itinerant.agents.declarations import Parameters, agent_count, degree, population, rewired_share, topology
from itinerant.agents.validation import unknown_name
from itinerant.model.base import Model
from itinerant.model.blueprint import Blueprint, first_sentence, in_words
from itinerant.model.cast import Cast
from itinerant.model.description import Belief, Choice, Description, Explanation, Look
from itinerant.model.engine.names import AGENT, WORLD
from itinerant.model.engine.rows import World
from itinerant.model.engine.shuffling import take_turns
from itinerant.model.engine.views import annotations, look_up
from itinerant.model.interventions import SetParameters
from itinerant.model.named_states import states_of
from itinerant.model.network_interventions import NETWORK_CHANGES
from itinerant.model.networks import Network
from itinerant.model.portrait import run_figure_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PHASES = ("agent.perceive", "agent.plan", "agent.act")


class NetworkParameters(Parameters):
    n_agents: int = agent_count(100, slider=(2, 500), source="chosen")
    network: Any = topology("erdos_renyi", "chosen")
    mean_degree: float = degree(6.0, "chosen")
    rewiring: float = rewired_share()
    heterogeneity: dict[str, float] = population(
        {}, "CV", "Parameters that differ between agents, each with its coefficient of variation.", "chosen"
    )


class NetworkWorld(World):
    """The world of a model of your own. Subclass it for state that no agent owns."""

    measured: ClassVar[Sequence[tuple[str, str, Any, Any]]] = ()  # column, attribute, state counted, classes
    _founders: Fixed[int]  # how many agents there were at the start

    def update(self) -> None:
        """Respond to what the agents have done in this step."""

    def take_turns(self) -> None:
        take_turns(self, self._founders)

    def measure(self) -> None:
        """Give each column its value. An override calls this, and only reads the agents."""
        for column, name, state, classes in self.measured:
            total = count = 0
            for agent in self.agents:
                if isinstance(agent, classes):
                    total += getattr(agent, name) if state is None else getattr(agent, name) == state
                    count += 1
            setattr(self, column, total / count if count else nan)


class NetworkModel(Model):
    """A model of your own: name its `agent_class`, and it is whole.

    Each number among the agents' annotated attributes gets a column `mean_NAME`, and each named state
    `share_STATE`. The summary has the last value of every column, as `final_COLUMN`.

    Attributes:
        agent_class: A subclass of `NetworkAgent`.
        world_class: A subclass of `NetworkWorld`, if there is state that no agent owns.
        activation: "phases" has all agents `perceive`, then all `plan`, then all `act`. "random" has them
            take whole turns, with `step`, one by one in a shuffled order.
        steps: The usual length of a run.
        look: Entries of `Look` to replace, such as `{"colour": "opinion"}`.

    Examples:
        >>> class Voter(NetworkAgent):
        ...     opinion: bool = True
        ...
        ...     def step(self):
        ...         if self.neighbours:
        ...             self.opinion = self.random.choice(self.neighbours).opinion
        >>> class Voting(NetworkModel):
        ...     agent_class = Voter
        ...     activation = "random"
        ...     n_agents = 50
        >>> model = Voting(rng=1, interpreted=True)
        >>> model.run_for(3)
        >>> model.summary()["final_mean_opinion"]
        1.0
    """

    activation: ClassVar[str] = "phases"
    steps = 100
    look: ClassVar[Mapping[str, Any]] = {}
    passes: ClassVar[Sequence[str]] = ()
    agent_base = NetworkAgent
    world_class = world_base = NetworkWorld
    parameter_class = NetworkParameters

    @classmethod
    def passes_for(cls, cast: Cast) -> Sequence[str]:
        if cls.activation not in ("phases", "random"):
            raise ValueError(f'activation must be "phases" or "random", not {cls.activation!r}.')
        if cast.agents == (NetworkAgent,):
            raise ValueError(f"{cls.__name__} needs its agents' class, as in `agent_class = Person`.")
        if cls.passes and cls.activation == "random":
            raise ValueError(
                f'{cls.__name__} has its own passes. For random turns, list "world.take_turns" there.'
            )
        acts = [
            getattr(each, name) is not getattr(Agent, name)
            for each in cast.agents
            for name in ("perceive", "plan", "act", "step")
        ]
        if not (
            any(acts)
            or cls.passes
            or cls.step is not Model.step
            or look_up(cast.world, "update")[0] is not NetworkWorld
        ):  # type: ignore[attr-defined]
            raise ValueError(
                f"{cast.agents[0].__name__} never acts. Give it a method called perceive, plan, act or step."
            )
        passes = cls.passes or (
            *(("world.take_turns",) if cls.activation == "random" else PHASES),
            "world.update",
        )
        return (*(each for each in passes if each != "world.measure"), "world.measure")

    def clear_to_start(self, network: Network) -> None:
        super().clear_to_start(network)
        self.memory.raw(WORLD, "_founders")[0] = network.size

    @classmethod
    def world_for(cls, blueprint: Blueprint) -> type[World]:
        world, measured = blueprint.cast.world, tuple(_measures(blueprint))
        members = {
            "__annotations__": {column: float for column, *_ in measured},
            "__module__": __name__,
            "__reduce_ex__": lambda self, protocol: (_new_world, (blueprint,), vars(self)),
            "measured": measured,
        }
        for name in {name for _, name, _ in annotations(world)} & members["__annotations__"].keys():  # type: ignore[attr-defined]
            raise ValueError(f"{world.__name__} declares {name}, which the model measures itself.")
        return type(world.__name__, (world,), members)

    @classmethod
    def describe_classes(cls, blueprint: Blueprint) -> Description:
        measured = blueprint.layout.classes[WORLD][0].measured  # type: ignore[attr-defined]
        columns, charts = {}, {}  # type: ignore[var-annotated]
        for column, name, state, _ in measured:
            is_share = state is not None or blueprint.layout.columns[AGENT][name].kind is bool
            words = in_words(name if state is None else _word(state)).lower()
            columns[column] = f"{'Share' if is_share else 'Mean'} {words}"
            charts.setdefault("Share of agents" if is_share else in_words(name), {})[column] = (
                words if is_share else "mean"
            )
        if not (outcomes := columns | blueprint.own_state(WORLD)):
            raise ValueError(
                f"{blueprint.cast.agents[0].__name__} has no state to record. "
                "Annotate it, as in `infected: bool = False`."
            )
        about = Description(
            name=_name_for(cls),
            title=cls.__name__,
            sentence=first_sentence(cls),
            parameters=NetworkParameters,
            steps=cls.steps,
            columns=columns,
            agent_columns={},
            outcomes={f"final_{name}": f"{words} at the end" for name, words in outcomes.items()},
            interventions=(SetParameters, *NETWORK_CHANGES),
            look=Look(
                0,
                ("n_agents", "network", "mean_degree"),
                links="Neighbours",
                charts=charts,
                **_colouring(blueprint, cls.look.get("colour")),
            ),
        )
        about = blueprint.extend(about)
        for name in cls.look.keys() - vars(about.look).keys():
            raise unknown_name(name, vars(about.look), "entry of look")
        return replace(about, look=replace(about.look, **cls.look))

    def summary(self, diagnose: bool = True) -> dict[str, Any]:
        finals = {
            f"final_{name}": self.history.world(name)[-1:].tolist()[0] for name in self.description.columns
        }
        finals = {
            name: None if value != value else _word(value) if isinstance(value, Enum) else value
            for name, value in finals.items()
        }
        return {"n_agents": self.network.size, "n_ties": self.network.n_ties, **finals}

    def figure(self) -> "Figure":
        return run_figure_of(self)

    def explain_agent(self, agent: Any) -> Explanation:
        """Its state once it has acted and, if it drew a choice from `noise`, the chance of each."""
        state = {name: getattr(agent, name, None) for name in self.description.agent_columns}
        beliefs = [
            Belief(in_words(name), "", float(value))
            for name, value in state.items()
            if isinstance(value, int | float)
        ]
        choices = [
            Choice(label, {}, nan, chance, place == chosen, draw=draw)
            for draw, (chosen, chances) in enumerate(self.memory.choices.get(id(agent), ()))
            for place, (label, chance) in enumerate(chances.items())
        ]
        return Explanation(agent.pos, self.world.step, tuple(beliefs), tuple(choices), {})


def _new_world(blueprint: Blueprint) -> World:
    return object.__new__(blueprint.layout.classes[WORLD][0])


def _word(state: Any) -> str:
    return state.name.lower() if isinstance(state, Enum) else str(state)


def _measures(blueprint: Blueprint) -> Iterator[tuple[str, str, Any, Any]]:
    notes: dict[str, Any] = {}
    for cls in blueprint.cast.agents:
        notes |= {
            name: note for _, name, note in annotations(cls) if name not in blueprint.parameters.model_fields
        }
    named = {
        name: states
        for name, note in notes.items()
        if (states := states_of(blueprint.cast.agents, name, note))
    }
    for name, note in notes.items():
        classes = tuple(
            cls for cls in blueprint.cast.all_agents if any(each == name for _, each, _ in annotations(cls))
        )
        for state in named.get(name, ()) if name[0] != "_" else ():
            yield (
                f"share_{name + '_' if len(named) > 1 else ''}{_word(state)}".replace(" ", "_"),
                name,
                state,
                classes,
            )
        kind = type(get_args(note)[0]) if get_origin(note) is Literal else note
        if any(kind is each for each in (float, int, bool)) and name[0] != "_":
            yield f"mean_{name}", name, None, classes


def _name_for(cls: type) -> str:
    """Never a shipped model's, whose scenarios and lessons would then run on this class."""
    from itinerant.model import MODELS  # which imports this module

    name = cls.__name__.lower()
    return f"my_{name}" if name in MODELS else name


def _colouring(blueprint: Blueprint, name: str | None) -> dict[str, Any]:
    """By default, the first attribute that has named states or is a truth value, or else the first number."""
    columns = {each: blueprint.layout.columns[AGENT][each] for each in blueprint.own_state(AGENT)}
    kinds = {each: column.kind for each, column in columns.items() if not column.target}
    if name is not None and name not in kinds:
        raise unknown_name(name, kinds, "attribute to colour by")
    measured = blueprint.layout.classes[WORLD][0].measured  # type: ignore[attr-defined]
    drawable = {each: kinds[each] for _, each, _, _ in measured if each in kinds}
    if name is not None and name not in drawable:
        raise ValueError(f"To colour by {name}, list its states: annotate it with an Enum or a Literal.")
    name = name or min(drawable, key=lambda each: kinds[each] in (int, float), default="")
    words = in_words(name)
    if not name:
        return {"colour": "", "legend": ("Agent",)}
    if kinds[name] is bool:
        return {"colour": name, "legend": (f"{words}: no", f"{words}: yes")}
    if states := tuple(state for _, each, state, _ in measured if each == name and state is not None):
        return {"colour": name, "legend": tuple(in_words(_word(state)) for state in states), "states": states}
    return {"colour": name, "legend": (f"Low {words.lower()}", f"High {words.lower()}"), "graded": True}
