"""`--network`, and the options that say how to read its file."""

from collections.abc import Callable, Mapping
from typing import Any

import click

OPTIONS = {
    "": ("FILE", "A network file, or the name of a network or topology."),
    "-columns": ("SOURCE,TARGET[,WEIGHT]", "The file's columns, by name or by position from 1."),
    "-layout": ("LAYOUT", "edges, nominations, matrix or two-mode."),
    "-header": ("yes|no", "Whether the file's first row names its columns."),
    "-where": ("NAME=VALUE", "Read only such rows. Repeat for more conditions."),
    "-nobody": ("WORD,...", "What stands for nobody, in place of NA and dashes."),
    "-part": ("NAME", "The sheet of a workbook, or the network of a Pajek project."),
}


def network_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for name, (metavar, meaning) in reversed(OPTIONS.items()):
        command = click.option(f"--network{name}", metavar=metavar, help=meaning, multiple=name == "-where")(
            command
        )
    return command


def network_as_chosen(network: str | None, options: Mapping[str, Any]) -> dict[str, Any]:
    """The setting `network`, already read if any of the options was given."""
    from itinerant.model.network_files import chosen_network

    if options.get("network_time"):
        raise ValueError("--network-time goes with --window.")
    graph = chosen_network(network, {name.removeprefix("network_"): value for name, value in options.items()})
    return {} if graph is None else {"network": graph}


def contacts_as_chosen(network: str | None, window: float, options: Mapping[str, Any]) -> Any:
    from itinerant.model.contacts import contact_windows

    if network is None:
        raise ValueError("--window needs --network FILE, with a list of contacts and their times.")
    return contact_windows(
        network, window, **{name.removeprefix("network_"): v for name, v in options.items() if v}
    )
