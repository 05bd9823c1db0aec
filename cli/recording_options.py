"""What `track` and `fit` have in common."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from itinerant.cli.choices import choose_scenario, read_settings
from itinerant.cli.folders import save_figure
from itinerant.cli.network_options import network_as_chosen, network_options

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

OPTIONS = (
    click.option("--seed", type=int, help="Default: drawn at random, and printed."),
    click.option(
        "--set", "settings", multiple=True, metavar="NAME=VALUE", help="See `itinerant params MODEL`."
    ),
    click.option(
        "--bin", "bin_seconds", type=float, metavar="SECONDS", help="A step of speaking turns. Default: 5."
    ),
    click.option("--lapse", type=float, help="The chance of a random action. Default: 0.01."),
    click.option("--particles", type=int, help="More are slower, and more exact."),
    click.option(
        "--unscored", type=int, metavar="STEPS", help="Follow the first steps without scoring them."
    ),
    click.option(
        "--by-agent/--by-group", default=None, help="What the filter weighs. Default: whichever does better."
    ),
    click.option("--agent-class", metavar="FILE.py:Class", help="Your own class of agent."),
    click.option("--world-class", metavar="FILE.py:Class", help="Your own class of world."),
    network_options,
    click.option(
        "--out", type=click.Path(file_okay=False, path_type=Path), help="Folder for tables and a figure."
    ),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else."),
)
PASSED_ON = ("bin_seconds", "lapse", "particles", "unscored", "by_agent")


def recording_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def model_and_arguments(name: str, options: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The model's class, and the arguments that the shared options come to."""
    scenario = choose_scenario(
        name, None, list(filter(None, [options["agent_class"]])), options["world_class"]
    )
    if scenario.parameters or scenario.interventions:
        raise ValueError("A scenario is a run of its own. Name its model, and give parameters with --set.")
    network = [f"network={options['network']}"] if options["network"] else []
    values = read_settings((*options["settings"], *network))
    values |= network_as_chosen(
        values.get("network"), {k: v for k, v in options.items() if k.startswith("network_")}
    )
    # So that an option cannot pass for a parameter
    scenario.base.with_classes(**scenario.class_arguments).read_parameters(values)
    given = {name: options[name] for name in PASSED_ON if options[name] is not None}
    return scenario.base, values | scenario.class_arguments | given | {"rng": options["seed"]}


def save(out: Path, names: tuple[str, ...], summary: Any, figure: "Figure", *tables: "pd.DataFrame") -> None:
    from itinerant.files.export import write_csv

    (out / names[0]).write_text(json.dumps(summary, indent=1) + "\n")
    save_figure(figure, out / names[1])
    for name, table in zip(names[2:], tables, strict=True):
        write_csv(table.reset_index(allow_duplicates=True), out / name)
    click.echo(f"Wrote {', '.join(names)} to {out}", err=True)
