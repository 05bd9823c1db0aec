"""A plan's networks, each read once. `network_columns` and its like say how to read a file."""

from collections.abc import Mapping
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

from itinerant.agents.declarations import GENERATED_NETWORKS
from itinerant.batch.entries import network_from
from itinerant.files.network_listing import Choices
from itinerant.model.contacts import ContactWindows, contact_windows
from itinerant.model.network_files import NAMED_NETWORKS, chosen_network
from itinerant.model.networks import Network, load_network

CHOICES = {f"network_{name}": name for name in (*(field.name for field in fields(Choices)), "window")}


def choices_in(table: Mapping[str, Any]) -> dict[str, Any]:
    return {name: table[key] for key, name in CHOICES.items() if table.get(key) is not None}


class Networks:
    """The choices in `shared` hold for every file, unless a condition has its own."""

    def __init__(self, folder: Path, shared: Mapping[str, Any]) -> None:
        self.folder, self.shared = folder, choices_in(shared)
        self._found: dict[Any, Network | str | ContactWindows] = {}
        self._has_file = False

    def read(self, given: Any, own: Mapping[str, Any]) -> Network | str | ContactWindows:
        """`own` are a condition's choices."""
        source = network_from(self.folder, given)
        is_file = isinstance(source, str) and source not in (*GENERATED_NETWORKS, *NAMED_NETWORKS)
        self._has_file |= is_file
        if own and not is_file:
            raise _needs_a_file(own)
        choices = {**self.shared, **own} if is_file else {}
        key = given if isinstance(given, str | PathLike) else id(given), repr(choices)
        if key not in self._found:
            self._found[key] = _read(source, choices)
        return self._found[key]

    def check_used(self) -> None:
        if self.shared and not self._has_file:
            raise _needs_a_file(self.shared)


def _read(source: Any, choices: dict[str, Any]) -> Network | str | ContactWindows:
    if "window" in choices:
        return contact_windows(source, **choices)
    if "time" in choices:
        raise ValueError("network_time goes with network_window.")
    return load_network(chosen_network(source, choices))


def _needs_a_file(choices: Mapping[str, Any]) -> ValueError:
    return ValueError(f"network_{next(iter(choices))} can be chosen only for a file that `network` names.")
