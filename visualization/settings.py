"""The parameters that follow from what a viewer chooses."""

from collections.abc import Mapping
from typing import Any

from itinerant.agents.declarations import GENERATED_NETWORKS
from itinerant.agents.validation import unknown_name
from itinerant.model import Model
from itinerant.model.network_files import NAMED_NETWORKS
from itinerant.model.networks import Network

NETWORKS = (*GENERATED_NETWORKS, *NAMED_NETWORKS)


def departures(model: Model) -> dict[str, Any]:
    """The first parameters of `model` that are not the defaults."""
    declared = model.initial_parameters.declared()
    return {name: value for name, value in model.initial_parameters if value != declared[name].default}


def overlaid(parameters: Any, values: Mapping[str, Any]) -> dict[str, Any]:
    """`parameters` with a viewer's `values`, which may name a network but never a file on the server."""
    wanted = {**dict(parameters), **values}
    if "network" in values:
        network = values["network"]
        if not isinstance(network, Network) and network not in NETWORKS:
            raise unknown_name(network, NETWORKS, "network")
        if "network" not in dict(parameters):
            raise ValueError("This model has no network to choose.")
        if network not in GENERATED_NETWORKS and "n_agents" not in values:
            wanted.pop("n_agents", None)  # the network sets it
    return wanted


def preset(model: Model, title: str) -> dict[str, Any]:
    """A condition's parameters. A given network stays, unless the condition is about the population."""
    presets = model.description.presets
    if title not in presets:
        raise unknown_name(title, presets, "preset")
    network = getattr(model.initial_parameters, "network", None)
    if isinstance(network, Network) and not presets[title].keys() & {"network", "n_agents"}:
        return {**presets[title], "network": network, "n_agents": network.size}
    return dict(presets[title])
