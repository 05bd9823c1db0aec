"""Many copies of one model, each with its own luck, whose agents can be made to follow a recording."""

import copy
from collections.abc import Callable

import numpy as np

from itinerant.model.base import Model
from itinerant.model.engine.lanes import RUNS, Lanes
from itinerant.model.engine.memory import decoded
from itinerant.model.engine.names import AGENT, LIKELIHOOD, OBSERVED, ON_OFFER, WORLD
from itinerant.model.side_by_side import Starter, program_of


class NeedsPython(Exception):
    """A check has failed in some lane. Start again with `side_by_side=False`, to get Python's answer."""


def particles(build: Callable[[int], Model], seeds: np.ndarray, side_by_side: bool = True) -> "Particles":
    """`build(seed)` gives a model at step 0. It must have the same network whatever the seed."""
    model = build(int(seeds[0]))
    model.memory.tracking, model.memory.epoch = True, model.memory.epoch + 1
    found = side_by_side and not model.interventions and program_of(model)
    if found and (starter := Starter.of(model)):
        padded = np.resize(seeds, -(-len(seeds) // RUNS) * RUNS).tolist()
        if started := starter.started([(seed, None) for seed in padded], found, model.network):
            return InLanes(model, started[0], len(seeds))
    return Particles([build(seed) for seed in seeds.tolist()])


class Particles:
    """One model for each particle. It takes any code, and is slow."""

    def __init__(self, models: list[Model]) -> None:
        self.models, self.count = models, len(models)
        for model in models:
            model.memory.tracking, model.memory.epoch = True, model.memory.epoch + 1

    def step(self, observed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Take a step in which each agent chooses as `observed`, or freely where that is -1.

        `observed` is by agent, or particles by agents. So are the results: the chance that each had of
        choosing as it did, and how many choices it had. That is 0 for one who drew no choice.
        """
        for model, choices in zip(
            self.models, np.broadcast_to(observed, (self.count, observed.shape[-1])), strict=True
        ):
            model.memory.raw(AGENT, OBSERVED)[:], model.memory.raw(AGENT, ON_OFFER)[:] = choices, 0
            model.step()
        return self.agents(LIKELIHOOD), self.agents(ON_OFFER)

    def agents(self, name: str) -> np.ndarray:
        """One attribute, as particles by agents."""
        return np.array([model.memory.column(AGENT, name) for model in self.models])

    def world(self, name: str) -> np.ndarray:
        """One attribute of each particle's world."""
        return np.array([getattr(model.world, name) for model in self.models])

    def resample(self, sources: np.ndarray) -> None:
        """Give each particle the state of the one that `sources` names for it. It keeps its own luck."""
        old, self.models = self.models, [_copied(self.models[source]) for source in sources.tolist()]
        for model, before in zip(self.models, old, strict=True):
            model.adopt_seed(before.world.seed)

    def as_models(self, chosen: np.ndarray) -> list[Model]:
        """Ordinary models that go on from these particles. Their history until now means nothing."""
        models = [_copied(self.models[place]) for place in chosen.tolist()]
        for model in models:
            model.memory.tracking, model.memory.epoch = False, model.memory.epoch + 1
        return models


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
        self.state = [
            (table, name)
            for table in (WORLD, *lanes.cells)
            for name, each in lanes.layout.columns[table].items()
            if not each.fixed and (" " not in name or (table, name) in found.written)
        ]
        self.state = [each for each in self.state if each[1] not in (LIKELIHOOD, ON_OFFER)]
        self._observed, self._on_offer = lanes.raw(AGENT, OBSERVED), lanes.raw(AGENT, ON_OFFER)

    def step(self, observed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        blocks, size, _ = self._observed.shape
        self._observed[:] = (
            observed[:, None]
            if observed.ndim == 1
            else np.resize(observed, (blocks, RUNS, size)).swapaxes(1, 2)
        )
        self._on_offer[:] = 0
        if not self.lanes.run(self.calls, is_step=True):
            raise NeedsPython
        return self.agents(LIKELIHOOD), self.agents(ON_OFFER)

    def _decoded(self, table: str, name: str) -> np.ndarray:
        return decoded(self.lanes.raw(table, name).view(np.int64), self.lanes.layout.columns[table][name])

    def agents(self, name: str) -> np.ndarray:
        return self._decoded(AGENT, name).swapaxes(1, 2).reshape(-1, self.lanes.size)[: self.count].copy()

    def world(self, name: str) -> np.ndarray:
        return self._decoded(WORLD, name).reshape(-1)[: self.count].copy()

    def resample(self, sources: np.ndarray) -> None:
        self.lanes.resample(np.resize(sources, len(self._observed) * RUNS), self.state)

    def as_models(self, chosen: np.ndarray) -> list[Model]:
        models = Particles([self.model]).as_models(np.zeros_like(chosen))
        for model, place in zip(models, chosen.tolist(), strict=True):
            self.lanes.store(model.memory, place)
            step = model.world.step
            model.history.extend(
                np.zeros((step, len(model.memory.layout.recorded)), np.int64),
                np.zeros((step, 1, 1), np.int64),
            )
            model.history.record()
            model.keep_time(step)
        return models
