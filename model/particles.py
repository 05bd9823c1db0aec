"""Many copies of one model, each with its own luck, whose agents can be made to follow a recording."""

import copy
from collections.abc import Callable

import numpy as np

from itinerant.agents.machinery.native import native
from itinerant.model.base import Model
from itinerant.model.engine.lanes import RUNS, Lanes
from itinerant.model.engine.loose import Loose
from itinerant.model.engine.memory import Memory, decoded
from itinerant.model.engine.names import AGENT, LIKELIHOOD, OBSERVED, ON_OFFER, TIE, WORLD
from itinerant.model.side_by_side import Starter, is_like, most_ties, program_of

FIXED_GROUP = (
    "and a recording is of a fixed group. Keep them, and leave gaps for the time that they are away."
)


class NeedsPython(Exception):
    """A check has failed in some lane. Start again with `side_by_side=False`, to get Python's answer."""


def particles(build: Callable[[int], Model], seeds: np.ndarray, side_by_side: bool = True) -> "Particles":
    """`build(seed)` gives a model at step 0. It must have the same network whatever the seed."""
    model = build(int(seeds[0]))
    model.memory.set_tracking(True)
    found = side_by_side and not model.interventions and program_of(model)
    if found and (starter := Starter.of(copy.deepcopy(model))):
        padded = np.resize(seeds, -(-len(seeds) // RUNS) * RUNS).tolist()
        if started := starter.started([(seed, None) for seed in padded], found, model.network):
            return InLanes(model, started[0], len(seeds))
    whole = Particles([build(seed) for seed in seeds.tolist()])
    if not found or len({each.network.pairs.tobytes() for each in whole.models}) > 1:
        return whole
    if not all(is_like(each, model, found) for each in whole.models):
        return whole
    lanes = Lanes(model.memory, most_ties([model.network], model), -(-len(seeds) // RUNS))
    lanes.load(model.memory)
    for place, each in enumerate(whole.models):  # each has been set up in Python
        lanes.load(each.memory, place)
    return InLanes(model, lanes, len(seeds))


class Particles:
    """One model for each particle. It takes any code, and is slow."""

    def __init__(self, models: list[Model]) -> None:
        self.models, self.count = models, len(models)
        for model in models:
            model.memory.set_tracking(True)

    def step(self, observed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Take a step in which each agent chooses as `observed`, or freely where that is -1.

        `observed` is by agent, or particles by agents. So are the results: the chance that each had of
        choosing as it did, and how many choices it had. That is 0 for one who drew no choice.
        """
        for model, choices in zip(
            self.models, np.broadcast_to(observed, (self.count, observed.shape[-1])), strict=True
        ):
            if model.network.size != len(choices):
                raise ValueError(f"Agents have come or gone by step {model.steps}, {FIXED_GROUP}")
            model.memory.raw(AGENT, OBSERVED)[:], model.memory.raw(AGENT, ON_OFFER)[:] = choices, 0
            model.step()
        if len({model.network.size for model in self.models}) > 1:
            raise ValueError(f"Agents have come or gone in step {model.steps}, {FIXED_GROUP}")
        return self.agents(LIKELIHOOD), self.agents(ON_OFFER)

    def agents(self, name: str) -> np.ndarray:
        """One attribute, as particles by agents."""
        return np.array([model.memory.column(AGENT, name) for model in self.models])

    def world(self, name: str) -> np.ndarray:
        """One attribute of each particle's world."""
        return np.array([getattr(model.world, name) for model in self.models])

    def resample(self, sources: np.ndarray) -> None:
        """Give each particle the state of the one that `sources` names for it. It keeps its own luck."""
        old = list(self.models)
        for place in np.flatnonzero(sources != np.arange(self.count)).tolist():
            self.models[place] = _copied(old[sources[place]])
            self.models[place].memory.raw(WORLD, "seed")[0] = old[place].world.seed
            # A generator that began again from the seed would repeat its draws.
            self.models[place].random.setstate(old[place].random.getstate())
            self.models[place].rng.bit_generator.state = old[place].rng.bit_generator.state

    def resample_agent(self, agent: int, sources: np.ndarray) -> None:
        """The same for one agent's numbers and texts, ties and parameters. The rest stays where it is."""
        if len({model.network.pairs.tobytes() for model in self.models}) > 1:
            raise ValueError("An agent cannot move between particles whose ties differ.")
        views = [_cells_of(model.memory, agent) for model in self.models]
        for column in zip(*views, strict=True):
            for cells, values in zip(column, np.array(column)[sources], strict=True):
                cells[:] = values
        for model in self.models:
            model.memory.forget_parameters()

    def as_models(self, chosen: np.ndarray) -> list[Model]:
        """Ordinary models that go on from these particles. Their history until now means nothing."""
        models = [_copied(self.models[place]) for place in chosen.tolist()]
        for model in models:
            model.memory.set_tracking(False)
        return models


def _is_attribute(column: str) -> bool:
    """As against one of the engine's own columns."""
    loose = Loose(column.rpartition(" ")[2])
    return " " not in column or column in (loose.number, loose.tag)


def _cells_of(memory: Memory, agent: int) -> list[np.ndarray]:
    rows = {AGENT: slice(agent, agent + 1), TIE: slice(*(each[agent] for each in memory.spans(TIE)))}
    return [
        memory.raw(table, name)[rows[table]]
        for table in rows
        for name, column in memory.layout.columns[table].items()
        if not column.fixed and _is_attribute(name)
    ] + [memory.own[name][rows[AGENT]] for name in sorted(memory.own)]


def _copied(model: Model) -> Model:
    history = model.history.until(model.steps)
    made = copy.deepcopy(model, {id(model.history): history})
    history.memory = made.memory
    return made


class InLanes(Particles):
    def __init__(self, model: Model, lanes: Lanes, count: int) -> None:
        found = program_of(model)
        assert found
        self.model, self.lanes, self.count, self.calls = model, lanes, count, lanes.calls(found)
        self.state = {
            table: np.array(
                [
                    each.slot if table == WORLD else each.place
                    for name, each in lanes.layout.columns[table].items()
                    if not each.fixed
                    and (_is_attribute(name) or (table, name) in found.written)
                    and name not in (LIKELIHOOD, ON_OFFER)
                ],
                dtype=np.int64,
            )
            for table in (WORLD, *lanes.cells)
        }
        self._observed, self._on_offer = lanes.raw(AGENT, OBSERVED), lanes.raw(AGENT, ON_OFFER)
        self._repeated = np.arange(len(self._observed) * RUNS) % count  # spare lanes repeat the first ones
        self._chances = lanes.raw(AGENT, LIKELIHOOD)

    def step(self, observed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        _show(observed.reshape(-1, self.lanes.size), self._observed, self._on_offer)
        if not self.lanes.run(self.calls, is_step=True):
            raise NeedsPython
        return _by_particle(self._chances, self.count), _by_particle(self._on_offer, self.count)

    def _decoded(self, table: str, name: str) -> np.ndarray:
        return decoded(self.lanes.raw(table, name).view(np.int64), self.lanes.layout.columns[table][name])

    def agents(self, name: str) -> np.ndarray:
        return self._decoded(AGENT, name).swapaxes(1, 2).reshape(-1, self.lanes.size)[: self.count].copy()

    def world(self, name: str) -> np.ndarray:
        return self._decoded(WORLD, name).reshape(-1)[: self.count].copy()

    def resample(self, sources: np.ndarray) -> None:
        self.lanes.resample(sources[self._repeated], self.state)

    def resample_agent(self, agent: int, sources: np.ndarray) -> None:
        self.lanes.resample(sources[self._repeated], self.state, agent)

    def as_models(self, chosen: np.ndarray) -> list[Model]:
        models = Particles([self.model]).as_models(np.zeros_like(chosen))
        for model, place in zip(models, chosen.tolist(), strict=True):
            self.lanes.store(model.memory, place)
            for name, values in self.lanes.own.items():
                own = model.memory.own[name].view(np.int64)
                own[: self.lanes.size] = values[place // RUNS, : self.lanes.size, place % RUNS]
            model.memory.forget_parameters()
            step = model.world.step
            model.history.extend(
                np.zeros((step, len(model.memory.layout.recorded)), np.int64),
                np.zeros((step, 1, 1), np.int64),
            )
            model.history.record()
            model.keep_time(step)
        return models


@native
def _show(choices: np.ndarray, observed: np.ndarray, on_offer: np.ndarray) -> None:
    """`choices` has one row, or one for each particle."""
    for block in range(len(observed)):
        for agent in range(observed.shape[1]):
            for lane in range(RUNS):
                particle = 0 if len(choices) == 1 else (block * RUNS + lane) % len(choices)
                observed[block, agent, lane], on_offer[block, agent, lane] = choices[particle, agent], 0


@native
def _by_particle(cells: np.ndarray, count: int) -> np.ndarray:
    values = np.empty((count, cells.shape[1]), cells.dtype)
    for agent in range(cells.shape[1]):
        for particle in range(count):
            values[particle, agent] = cells[particle // RUNS, agent, particle % RUNS]
    return values
