"""`network_columns` and its like in a plan: they say how to read the file that `network` names."""

from collections.abc import Mapping
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

from itinerant.files.network_listing import Choices
from itinerant.model.network_files import chosen_network

KEYS = {f"network_{field.name}": field.name for field in fields(Choices)}


def with_networks_read(plan: Any, folder: Path) -> Any:
    """`plan` with a graph for each such file. Choices under [set] hold unless a condition has its own."""
    if not isinstance(plan, Mapping):
        return plan
    shared, vary, conditions = (plan.get(name, {}) for name in ("set", "vary", "conditions"))
    tables = [shared, vary, *(conditions.values() if isinstance(conditions, Mapping) else [None])]
    if not all(isinstance(table, Mapping) for table in tables):
        return plan  # the plan's own checks say what is wrong
    if misplaced := sorted(KEYS.keys() & {*plan, *vary}):
        raise ValueError(f"{misplaced[0]} belongs under [set], or in a table under [conditions].")
    if all(KEYS.keys().isdisjoint(table) for table in tables):
        return plan

    def read(network: Any, table: Mapping[str, Any]) -> Any:
        path = folder / Path(network).expanduser() if isinstance(network, str | PathLike) else network
        graph = chosen_network(path, {name: {**shared, **table}.get(key) for key, name in KEYS.items()})
        graph.name = str(network)
        return graph

    def settled(table: Mapping[str, Any]) -> dict[str, Any]:
        rest = {key: value for key, value in table.items() if key not in KEYS}
        network = table.get("network", shared.get("network"))
        if KEYS.keys().isdisjoint([*shared, *table]) or (network is None and len(rest) == len(table)):
            return rest
        return rest | {"network": read(network, table)}

    rest = {key: value for key, value in shared.items() if key not in KEYS and key != "network"}
    if "network" in vary and "network" not in shared and len(rest) < len(shared):
        return {
            **plan,
            "set": rest,
            "vary": {**vary, "network": [read(each, {}) for each in vary["network"]]},
        }
    if any("network" in table for table in tables) and conditions:
        return {**plan, "set": rest, "conditions": {name: settled(each) for name, each in conditions.items()}}
    return {**plan, "set": settled(shared)}
