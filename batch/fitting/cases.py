"""A model and a recording, put together: who is which agent, and what each cell means."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from itinerant.files.messages import listed
from itinerant.files.recordings import GAP, Recording, read_recordings
from itinerant.model import Model
from itinerant.model.networks import Network, generate_network, load_network
from itinerant.model.particles import NeedsPython, Particles, particles
from itinerant.model.settings import whole_number
from itinerant.model.user_code import find_classes, find_model, loading_once

TRIAL_STEPS = 12
HOW_TO_DRAW = (
    "Draw the action with `self.noise.choose(0, *probabilities)`, or a yes or no with "
    "`self.noise.happens(0, chance)` in place of `self.random.random() < chance`."
)


@dataclass(frozen=True)
class Choices:
    """What the agents choose between."""

    most: int
    fewest: int
    names: Sequence[str]  # empty if the model has no words for them
    holder: str | None  # the agents' attribute that keeps the choice, if one does


@dataclass(frozen=True)
class Case:
    name: str
    model: type[Model]
    settings: Mapping[str, Any]
    people: Sequence[Hashable]
    actions: np.ndarray  # steps by agents
    choices: Choices
    lapse: float
    unscored: int
    remarks: Sequence[str]
    by_agent: bool = False  # whether the filter weighs and resamples each agent by itself

    @property
    def scored(self) -> np.ndarray:
        """Which cells count as decisions."""
        return (self.actions != GAP) & (np.arange(len(self.actions)) >= self.unscored)[:, None]

    def at(self, values: Mapping[str, float]) -> "Case":
        return replace(self, settings={**self.settings, **values})

    def build(self, seed: int) -> Model:
        return self.model(rng=seed, **self.settings)


def with_particles[T](build: Callable[[int], Model], seeds: np.ndarray, work: Callable[[Particles], T]) -> T:
    """Do `work` in vector lanes or, if a check fails there, again with whole models."""
    try:
        return work(particles(build, seeds))
    except NeedsPython:
        return work(particles(build, seeds, side_by_side=False))


def recordings_in(given: Any, bin_seconds: float | None, noun: str = "Recording") -> list[Recording]:
    """From one source, or from a list of them."""
    is_list = isinstance(given, list | tuple) and all(
        isinstance(each, str | PathLike | pd.DataFrame | Mapping) or np.ndim(np.array(each, object)) == 2
        for each in given
    )
    if not is_list:
        return read_recordings(given, bin_seconds)
    return [
        each
        for place, source in enumerate(given, 1)
        for each in read_recordings(source, bin_seconds, f"{noun} {place}")
    ]


def cases_of(
    model: Any,
    recordings: Sequence[Recording],
    settings: Mapping[str, Any],
    seed: int,
    lapse: float,
    unscored: int,
) -> list[Case]:
    if isinstance(lapse, bool) or not (isinstance(lapse, Real) and 0 <= lapse <= 1):
        raise ValueError(f"lapse is the chance of a random action, from 0 to 1, and cannot be {lapse!r}.")
    unscored = whole_number("unscored", unscored, 0, 10**9)
    with loading_once():
        cls = find_model(model)
        classes = {n: find_classes(settings[n], n) for n in ("agent_class", "world_class") if n in settings}
    settings = {"record_agents": False, **settings, **classes}
    if "network" in settings:
        settings["network"] = load_network(settings["network"])
    return [_case(cls, each, settings, seed, float(lapse), unscored) for each in recordings]


def _case(
    cls: type[Model], recording: Recording, settings: dict[str, Any], seed: int, lapse: float, unscored: int
) -> Case:
    settings = _with_network(cls, recording, settings, seed)
    first = cls(rng=seed, **settings)
    choices = with_particles(
        lambda seed: cls(rng=seed, **settings),
        np.arange(4),
        lambda trial: _try_out(trial, first, len(recording.cells)),
    )
    actions = np.full((len(recording.cells), first.network.size), GAP)
    actions[:, _places(recording, first.network)] = recording.actions(choices.most, choices.names)
    remarks = [f"{recording.name}: {remark}." for remark in recording.remarks]
    if unseen := first.network.size - len(recording.people):
        remarks.append(f"{recording.name}: {unseen:,} of the network's people are not in it, and act unseen.")
    if not choices.holder:
        remarks.append(
            "No attribute of the agents keeps their choice, so the recording is taken to hold "
            "the outcomes of their draws, and not their states."
        )
    case = Case(
        recording.name, cls, settings, first.network.nodes, actions, choices, lapse, unscored, remarks
    )
    if not case.scored.any():
        raise ValueError(f"{recording.name} has no action to score: all are gaps, or left unscored.")
    return case


def _with_network(
    cls: type[Model], recording: Recording, settings: dict[str, Any], seed: int
) -> dict[str, Any]:
    """All are tied, unless the caller names a network or the model's class has a particular one."""
    described = cls.with_classes(settings.get("agent_class"), settings.get("world_class"))
    declared, people = described.description.parameters.declared(), recording.people
    if "network" not in declared:
        return settings
    network = load_network(settings.get("network", declared["network"].default))
    if isinstance(network, Network):
        return settings | {"network": network}
    if "network" not in settings:
        network = "complete"
        for name in settings.keys() & {"mean_degree", "rewiring"}:
            raise ValueError(f"{name} would do nothing, since all are tied unless you give a network.")
    if str(settings.get("n_agents", len(people))) != str(len(people)):
        raise ValueError(
            f"n_agents is {settings['n_agents']}, but {recording.name} has {len(people)} people."
        )
    shape = described.read_parameters({n: settings[n] for n in ("mean_degree", "rewiring") if n in settings})
    drawn = generate_network(network, len(people), shape.mean_degree, shape.rewiring, seed)
    nodes = [int(each) if str(each).isdecimal() and str(int(each)) == each else each for each in people]  # type: ignore[call-overload]
    return settings | {"network": Network(nodes, None if drawn.is_complete else drawn.pairs)}


def _places(recording: Recording, network: Network) -> list[int]:
    places = {str(node): place for place, node in enumerate(network.nodes)}
    if strangers := [each for each in recording.people if each not in places]:
        raise ValueError(
            f"{recording.name} has {listed(strangers)}, whom the network lacks. "
            f"It has {listed(network.nodes)}."
        )
    return [places[str(each)] for each in recording.people]


def _try_out(trial: Particles, model: Model, steps: int) -> Choices:
    """Make the agents choose 0 or 1 at random, and see what they had on offer and where it is kept."""
    about, luck, offers = model.description, np.random.default_rng(0), set[int]()
    holders = [name for name in about.agent_columns if trial.agents(name).dtype.kind in "bif"]
    for step in range(max(steps, TRIAL_STEPS)):
        forced = luck.integers(2, size=(trial.count, model.network.size))
        offered = trial.step(forced)[1]
        if offered.shape != forced.shape:
            continue  # the next step says that agents have come or gone
        offers |= set(offered[offered > 0].tolist())
        holders = [name for name in holders if (trial.agents(name) == forced)[offered > 0].all()]
        if offers and step >= TRIAL_STEPS:
            break
    if not offers:
        raise ValueError(
            f"The agents of {about.title} draw no choice that a recording could hold. {HOW_TO_DRAW}"
        )
    holder, look = next(iter(holders), None), about.look
    is_named = holder == look.colour and not look.graded and len(look.legend) == max(offers)
    return Choices(max(offers), min(offers), look.legend if is_named else (), holder)
