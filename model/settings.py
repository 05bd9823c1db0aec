"""Checks what a model is built from: its seed, its parameters and their spread."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import mesa.experimental.scenarios
import numpy as np
from scipy.special import ndtr, ndtri

from itinerant.agents.declarations import Declaration, Parameters
from itinerant.model.networks import check_ties, expected_ties, load_network

MAX_SEED = 2**63 - 1
MAX_STEPS = 100_000_000


def read_seed(rng: Any) -> int:
    """The whole number that stands for `rng`, which may be anything that Mesa takes."""
    if rng is None:
        return int(np.random.default_rng().integers(2**31))  # short enough to type again
    if isinstance(rng, np.random.Generator | np.random.BitGenerator | np.random.SeedSequence | list | tuple):
        return int(np.random.default_rng(rng).integers(MAX_SEED))
    if isinstance(rng, str) and rng.isdecimal():  # as a text box in SolaraViz gives it
        rng = int(rng)
    return whole_number("The seed", rng, 0, MAX_SEED)


def read_scenario(rng: Any, parameters: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The seed and the parameters, with those of a Mesa `Scenario` among them taken in."""
    if "seed" in parameters and rng is not None:
        raise ValueError("Give the seed as rng or seed, not both.")
    given = {"rng": parameters.pop("seed", rng)}
    if (scenario := parameters.pop("scenario", None)) is None:
        return given["rng"], parameters
    if not isinstance(scenario, mesa.experimental.scenarios.Scenario):
        raise ValueError("scenario must be a Mesa Scenario. For one of itinerant's, call its build().")
    values = {name: value for name, value in (given | parameters).items() if value is not None}
    for name, value in scenario:
        if value is not None and values.setdefault(name, value) is not value and values[name] != value:
            raise ValueError(f"{name} is {value!r} in the scenario, and is also given as {values[name]!r}.")
    return values.pop("rng", None), values


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ValueError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")
    return int(value)


def read_parameters[P: Parameters](cls: type[P], values: Mapping[str, Any], lists_all_ties: bool) -> P:
    """Check `values`. A given network is read here, and sets the number of agents."""
    parameters = cls.checked(values)
    if "network" not in cls.model_fields:
        return parameters
    settings = vars(parameters)
    network = load_network(settings["network"])
    if isinstance(network, str):
        if lists_all_ties or network != "complete":
            check_ties(expected_ties(network, settings["n_agents"], settings["mean_degree"]))
        return parameters
    if "n_agents" in values and settings["n_agents"] != network.size:
        raise ValueError(
            f"n_agents is {settings['n_agents']}, but the network has {network.size} nodes. "
            "Leave n_agents out."
        )
    return parameters.changed({"network": network, "n_agents": network.size})


def spread_around(mean: float, variation: float, declaration: Declaration, draws: np.ndarray) -> np.ndarray:
    """Turn uniform `draws` into a normal distribution that is cut off at the parameter's range."""
    assert declaration.low is not None and declaration.high is not None
    deviation = abs(mean) * variation
    if deviation == 0:
        return np.full(len(draws), mean)
    low, high = declaration.low, declaration.high
    below, above = ndtr((low - mean) / deviation), ndtr((high - mean) / deviation)
    values = mean + deviation * ndtri(below + draws * (above - below))
    values = np.clip(values, low, high if declaration.high_included else np.nextafter(high, low))
    return np.round(values) if declaration.kind is int else values
