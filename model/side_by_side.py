"""Takes the steps of many small runs at once, each in one lane of the processor's vectors.

Every run comes out as it would alone. Those that cannot be taken so are left to the caller.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import batched
from typing import Any

import numpy as np

from itinerant.agents.declarations import Parameters
from itinerant.model.base import Model
from itinerant.model.engine.lanes import RUNS, Lanes, lane_program
from itinerant.model.engine.names import AGENT, BOND, TIE, WORLD, ends
from itinerant.model.engine.program import Program
from itinerant.model.engine.views import is_ours, look_up
from itinerant.model.networks import Network, list_neighbours

MOST_AGENTS = 40  # more fill the vectors by themselves
FEWEST = 12  # runs that are worth a block
WORTH_COMPILING = 1000  # runs of one model, done or to come
MOST_CELLS = 2**24  # of one block's history

type Run = tuple[int, Mapping[str, Any]]  # a seed, and the model's other arguments

_runs_seen: Counter[type] = Counter()


def finished(
    cls: type[Model], runs: Sequence[Run], steps: int, expected: int = 0, summary_only: bool = False
) -> Iterator[tuple[int, Model]]:
    """Yields some or all of `runs` after `steps` steps, each with its place among them.

    Args:
        expected: How many runs there will be in all, since a few do not repay the compiling.
        summary_only: Whether a model will only be asked for its `summary`, and before the next is taken.
            One model then stands for each run in turn, which saves building them.
    """
    _runs_seen[cls] += len(runs)
    if max(_runs_seen[cls], expected) < WORTH_COMPILING:
        return
    groups, kinds = defaultdict(list), {}
    for place, (_, settings) in enumerate(runs):
        if id(settings) not in kinds:
            kinds[id(settings)] = tuple(
                (name, None if type(v) is float else id(v) if isinstance(v, Network | type) else repr(v))
                for name, v in settings.items()
            )
        groups[kinds[id(settings)]].append(place)
    for places in (each for each in groups.values() if len(each) >= FEWEST):
        for place, model in _group(cls, [runs[place] for place in places], steps, summary_only):
            yield places[place], model


def _group(
    cls: type[Model], runs: Sequence[Run], steps: int, summary_only: bool
) -> Iterator[tuple[int, Model]]:
    """These runs differ only in their seeds and in parameters that are floats."""
    if runs[0][1].get("n_agents", 0) > MOST_AGENTS or not (first := _built(cls, runs[0])):
        return
    if first.network.size > MOST_AGENTS or not (found := program_of(first)):
        return
    memory = first.memory
    if (
        RUNS * (steps + 1) * (len(memory.layout.recorded) + len(memory.roster.columns) * first.network.size)
        > MOST_CELLS
    ):
        return
    starter = Starter.of(first) if summary_only and _is_summary_ours(first) else None
    for places in (each for each in batched(range(len(runs)), RUNS) if len(each) >= FEWEST):
        block = [runs[place] for place in places]
        taken = starter.finished(block, found, steps) if starter else _whole_models(cls, block, found, steps)
        for lane, model in taken:
            if not _agrees(cls, block[lane], found, model):
                return
            yield places[lane], model


def _built(cls: type[Model], run: Run) -> Model | None:
    with suppress(Exception):  # the caller will meet it again, and report it
        return cls(rng=run[0], **run[1])
    return None


def program_of(model: Model) -> Program | None:
    """The model's step, compiled for runs side by side, if it can be."""
    is_plain = model.running and model.is_undisturbed() and model.is_plain()
    return lane_program(model.memory, model.runner.passes) if is_plain else None


def _fits(found: Program, model: Model) -> bool:
    return all(
        model.memory.fact(*question) == answer
        for question, answer in found.facts.items()
        if question[0] not in ("runs", "large")
    )


def _is_summary_ours(model: Model) -> bool:
    """Ours read no more than the world's history and the network."""
    return not (model.interventions or model.record_agents) and is_ours(look_up(type(model), "summary")[0])  # type: ignore[arg-type]


def _agrees(cls: type[Model], run: Run, found: Program, model: Model) -> bool:
    """Compare new code, once, with the same run taken alone."""
    if new := [kernel for kernel in found.kernels if kernel.checks_left]:
        (alone := cls(rng=run[0], **run[1])).run_for(model.steps)
        if any(
            alone.history.world(name).tobytes() != model.history.world(name).tobytes()
            for name in alone.description.columns
            if alone.history.world(name).dtype != object
        ):
            return False
        for kernel in new:
            kernel.agreed(for_good=True)
    return True


def most_ties(networks: Sequence[Network], model: Model) -> int:
    """The most that any agent has listed."""
    if model.memory.unlisted:
        return 0
    size = networks[0].size
    if size <= 8:  # counting would cost more than the spare rows
        return size - 1
    return max(int(np.bincount(each.pairs.ravel(), minlength=1).max()) for each in networks)


def _whole_models(
    cls: type[Model], runs: Sequence[Run], found: Program, steps: int
) -> Iterator[tuple[int, Model]]:
    """Build each model as usual, and copy it in and out for the steps between its interventions."""
    models = {lane: model for lane, run in enumerate(runs) if (model := _built(cls, run))}
    while models and (first := next(iter(models.values()))).steps < steps:
        if not (found := program_of(first)):  # type: ignore[assignment]
            return
        models = {lane: each for lane, each in models.items() if is_like(each, first, found)}
        due = {one.step for each in models.values() for one in each.interventions}
        stop = min(step for step in (*due, steps) if step > first.steps)
        lanes = Lanes(first.memory, most_ties([each.network for each in models.values()], first))
        lanes.load(first.memory)
        for lane, model in models.items():
            lanes.load(model.memory, lane)
        if not (
            histories := lanes.take_steps(lanes.calls(found), stop - first.steps, first.history.agent_columns)
        ):
            return
        for lane, model in models.items():
            lanes.store(model.memory, lane)
            model.history.extend(*(each[1:, ..., lane] for each in histories))
            model.keep_time(stop)
            try:
                model.after_step()
            except Exception:  # from an intervention; the caller will meet it again
                return
    yield from models.items()


def _whole_numbers(model: Model) -> list[int]:
    """The parameters that all lanes share."""
    return model.memory.header[model.memory.layout.shared_by_kind[-1][0]].tolist()


def is_like(model: Model, first: Model, found: Program) -> bool:
    return (
        model.memory.layout is first.memory.layout
        and (model.steps, model.network.size, model.summary_at) == (first.steps, first.network.size, None)
        and model.running
        and model.is_undisturbed()
        and model.is_plain()
        and _fits(found, model)
        and _whole_numbers(model) == _whole_numbers(first)
    )


class Starter:
    """Sets runs up in their lanes without building a model for each. It uses up the one that it is given."""

    def __init__(self, model: Model, start: Program) -> None:
        self.model, self.start, self._shared = model, start, _whole_numbers(model)
        self._parameters: dict[int, tuple[Any, Parameters]] = {}  # by the `id` of the settings

    @classmethod
    def of(cls, model: Model) -> "Starter | None":
        """None if setting up takes more than the compiled passes."""
        hooks = [
            look_up(type(model), name)[0]
            for name in ("__init__", "build", "make_network", "agent_parameters")
        ]
        if any(each not in Model.__mro__ for each in hooks) or model.has_own_start():
            return None
        start = lane_program(
            model.memory, (*model.blueprint.start, *model.setup_passes(), model.runner.passes[-1])
        )
        return cls(model, start) if start else None

    def _become(self, seed: int, settings: Mapping[str, Any] | None) -> None:
        own = self.model.__dict__
        own["seed"] = seed
        if settings is not None and own.get("_settings") is not settings:
            if id(settings) not in self._parameters:
                changed = {name: value for name, value in settings.items() if type(value) is float}
                self._parameters[id(settings)] = settings, self.model.parameters.changed(changed)
            own["_settings"], own["_parameters"] = self._parameters[id(settings)]
            own["initial_parameters"] = own["_parameters"]
            self.model.memory.set_parameters(own["_parameters"], ())

    def started(
        self,
        runs: Sequence[tuple[int, Mapping[str, Any] | None]],
        found: Program,
        network: Network | None = None,
    ) -> tuple[Lanes, dict[int, Network]] | None:
        """The runs at step 0, and the network of each that could be started. All get `network`, if given."""
        model, memory = self.model, self.model.memory
        networks, settings, is_fit, unlisted = {}, None, False, memory.unlisted
        for place, run in enumerate(runs):
            with suppress(ValueError):
                self._become(*run)
                drawn = network or model.make_network()
                if run[1] is not settings or not place:
                    is_fit = _fits(found, model) and _fits(self.start, model)
                    is_fit, settings = is_fit and _whole_numbers(model) == self._shared, run[1]
                if is_fit and unlisted == (drawn.is_complete and not model.lists_all_ties):
                    networks[place] = drawn
        if not networks:
            return None
        first = next(iter(networks))
        self._become(*runs[first])
        model.clear_to_start(networks[first])
        lanes = Lanes(
            memory,
            most_ties([network] if network else list(networks.values()), model),
            -(-len(runs) // RUNS),
        )
        lanes.load(memory)
        self._place(lanes, runs, networks, network is None and not unlisted)
        return (lanes, networks) if lanes.run(lanes.calls(self.start)) else None

    def _place(
        self, lanes: Lanes, runs: Sequence[Any], networks: dict[int, Network], has_own_ties: bool
    ) -> None:
        """Write what differs from the first run: the seed, the parameters and the ties."""
        model, memory = self.model, self.model.memory
        seeds, first = lanes.raw(WORLD, "seed"), runs[next(iter(networks))][1]
        spreads = getattr(model.parameters, "heterogeneity", {})
        ties = [
            lanes.raw(TIE, name) for name in ("neighbour", "owner", "bond")[: 3 if BOND in lanes.cells else 1]
        ]
        bonds = [lanes.raw(BOND, name) for name in ("first", "second") if BOND in lanes.cells]
        spans = [lanes.raw(AGENT, name) for name in ends(TIE)]
        for place, network in networks.items():
            block, lane = divmod(place, RUNS)
            seeds[block, lane] = runs[place][0]
            if runs[place][1] is not first or spreads:
                self._become(*runs[place])
                for slots, *_ in memory.layout.shared_by_kind:
                    lanes.header[block, slots, lane] = memory.header[slots]
                if memory.own:
                    memory.own.clear()
                    model.seat_agents(slice(None))
                    for name, values in lanes.own.items():
                        values[block, : lanes.size, lane] = memory.personal(name).view(np.int64)
            if has_own_ties:
                lanes.cells[TIE][block, :, :, lane] = 0
                list_neighbours(
                    network.pairs, lanes.room, *(each[block, :, lane] for each in (*spans, *ties))
                )
            if has_own_ties and BOND in lanes.cells:
                lanes.header[block, memory.layout.counts[BOND], lane] = network.n_ties
                for each, ends_of_pairs in zip(bonds, network.pairs.T, strict=True):
                    each[block, : network.n_ties, lane] = ends_of_pairs

    def finished(self, runs: Sequence[Run], found: Program, steps: int) -> Iterator[tuple[int, Model]]:
        if (started := self.started(runs, found)) and (
            histories := started[0].take_steps(started[0].calls(found), steps, ())
        ):
            model, own = self.model, self.model.__dict__
            for lane, network in started[1].items():
                own["seed"], own["steps"], model.changes.network = runs[lane][0], steps, network
                model.history.show(histories[0][:, :, lane])
                yield lane, model
