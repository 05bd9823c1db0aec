"""`itinerant run`: one run, its summary and, on request, its tables and figure."""

import json
import textwrap
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from itinerant.cli.choices import choose_scenario, names_a_folder, offered_classes, read_settings
from itinerant.cli.folders import RUN_FILES, refuse_existing, refuse_overwriting
from itinerant.cli.network_options import contacts_as_chosen, network_as_chosen, network_options
from itinerant.cli.run_folder import run_folder

if TYPE_CHECKING:
    from itinerant.model import Model
    from itinerant.model.contacts import ContactWindows
    from itinerant.model.scenario import Scenario


@click.command("run", short_help="Run a model, a scenario file or a folder of them.")
@click.argument("model")
@click.option("--seed", type=int, help="Default: drawn at random, and printed.")
@click.option("--steps", type=int, help="Default: the scenario's, or the model's usual length.")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="See `itinerant params MODEL`.")
@click.option("--agent-class", multiple=True, metavar="FILE.py:Class", help="Your own class of agent.")
@click.option("--world-class", multiple=True, metavar="FILE.py:Class", help="Your own class of world.")
@click.option(
    "--model-class",
    multiple=True,
    metavar="MODEL",
    help="For a scenario that names it: FILE.py, FILE.py:Class or one of the gallery.",
)
@click.option("--interpreted", is_flag=True, help="Run in Python and not compiled, for a debugger.")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Folder for tables and a figure."
)
@click.option(
    "--save",
    "pictures",
    multiple=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="A replay (.html), an animation (.gif) or a figure (.pdf, .svg, .png). May be repeated.",
)
@network_options
@click.option(
    "--window",
    type=float,
    metavar="LENGTH",
    help="Take --network as contacts with times, a window to a step.",
)
@click.option("--network-time", metavar="COLUMN", help="With --window: the column of times.")
@click.option("--json", "as_json", is_flag=True, help="Print the summary as one JSON object.")
def command(
    model: str,
    seed: int | None,
    steps: int | None,
    settings: tuple[str, ...],
    network: str | None,
    agent_class: tuple[str, ...],
    world_class: tuple[str, ...],
    model_class: tuple[str, ...],
    interpreted: bool,
    out: Path | None,
    pictures: tuple[Path, ...],
    as_json: bool,
    window: float | None,
    **reading: Any,
) -> None:
    """Run MODEL: workshop, culture, dyad, ising, one of the gallery, FILE.py[:Class] or a scenario file.

    A folder of scenarios gives one table, with a row for each file.
    """
    values = read_settings((*settings, f"network={network}") if network else settings)
    for name in values.keys() & {"seed", "steps"}:
        raise ValueError(f"Write --{name} {values[name]}, and not --set {name}={values[name]}.")
    contacts = None
    if window is None:
        values |= network_as_chosen(values.get("network"), reading)
    else:
        contacts = contacts_as_chosen(values.get("network"), window, reading)
        values["network"] = contacts.network
    record_agents = str(values.pop("record_agents", "true")).lower()
    if record_agents not in ("true", "false"):
        raise ValueError(f"record_agents must be true or false, not {record_agents!r}.")
    adjust = _adjustment(values, seed, steps, contacts)
    options = {"interpreted": True} if interpreted else {}
    if names_a_folder(model):
        if pictures:
            raise ValueError("--save is for one scenario, and not for a folder of them.")
        classes = offered_classes(model_class, agent_class, world_class)
        run_folder(Path(model), classes, adjust, out, as_json, **options)
        return
    scenario = adjust(
        choose_scenario(model, _one(model_class, "model"), agent_class, _one(world_class, "world"))
    )
    if out:
        refuse_overwriting(out, RUN_FILES)
        if clash := {path.resolve() for path in pictures} & {(out / name).resolve() for name in RUN_FILES}:
            raise ValueError(f"--out writes {clash.pop()} too. Give --save another name.")
    run = scenario.build(record_agents=bool(out) and record_agents == "true", **options)
    run.history.check_fits(scenario.steps)
    if pictures:
        _check_pictures(run, scenario.steps, pictures)
    if out:
        out.mkdir(parents=True, exist_ok=True)  # now, so that a bad path is found before a long run
    if run.network.note:
        click.echo(run.network.note, err=True)
    run.run_model(scenario.steps)
    summary = {"model": scenario.model, "seed": run.seed, "steps": run.steps, **run.summary()}
    click.echo(json.dumps(summary) if as_json else _report(run, summary))
    if out or pictures:
        _save(run, summary, out, pictures)


def _one(classes: tuple[str, ...], kind: str) -> str | None:
    if len(classes) > 1:
        raise ValueError(f"A run has one {kind}. Repeat --{kind}-class only for a folder of scenarios.")
    return classes[0] if classes else None


def _adjustment(
    values: dict[str, Any], seed: int | None, steps: int | None, contacts: "ContactWindows | None"
) -> "Callable[[Scenario], Scenario]":
    """What the options do to a scenario."""
    from itinerant.model.settings import MAX_STEPS, read_seed, whole_number

    given: dict[str, Any] = {} if contacts is None else {"steps": contacts.steps}
    if seed is not None:
        given["seed"] = read_seed(seed)
    if steps is not None:
        given["steps"] = whole_number("--steps", steps, 0, MAX_STEPS)
    ties = [each.as_data() for each in contacts.interventions] if contacts else []

    def adjust(scenario: "Scenario") -> "Scenario":
        # A new network sets its own size.
        kept = {k: v for k, v in scenario.parameters.items() if k != "n_agents" or "network" not in values}
        for name, value in values.items():
            is_table = isinstance(value, dict) and isinstance(kept.get(name), dict)
            kept[name] = kept[name] | value if is_table else value
        return replace(scenario, parameters=kept, interventions=(*scenario.interventions, *ties), **given)

    return adjust


def _report(run: "Model", summary: dict[str, Any]) -> str:
    about = run.description
    lines = [f"{about.title}: {run.network.size:,} agents, {run.network.n_ties:,} ties, {run.steps:,} steps"]
    lines += [f"Seed {run.seed}", ""]
    width = max(map(len, about.outcomes.values()), default=0)
    lines += [f"  {meaning:<{width}}  {_shown(summary[name])}" for name, meaning in about.outcomes.items()]
    return "\n".join(lines + [f"\n{textwrap.fill(remark, 100)}" for remark in run.remarks(summary)])


def _shown(value: Any) -> str:
    if isinstance(value, bool | str):
        return "yes" if value is True else "no" if value is False else value
    return "undefined" if value is None else f"{value:.3f}" if isinstance(value, float) else f"{value:,}"


def _check_pictures(run: "Model", steps: int, pictures: tuple[Path, ...]) -> None:
    """Before the run, so that a long one is not wasted."""
    from itinerant.visualization.downloads import BY_ENDING
    from itinerant.visualization.replay import check_size

    for path in pictures:
        ending = path.suffix.lower()
        if ending not in BY_ENDING:
            raise ValueError(f"--save takes a file that ends in one of {', '.join(BY_ENDING)}, not {path}.")
        refuse_existing(path)
        if ending in (".html", ".gif"):
            check_size(run, steps if ending == ".html" else 0)
    for path in pictures:
        path.parent.mkdir(parents=True, exist_ok=True)


def _save(run: "Model", summary: dict[str, Any], out: Path | None, pictures: tuple[Path, ...]) -> None:
    from itinerant.model.scenario import Scenario
    from itinerant.visualization.downloads import BY_ENDING, Export

    export = Export(run, Scenario.build)
    if out:
        writers = (
            export.scenario,
            lambda: export.summary(summary),
            export.model_table,
            export.agent_table,
            export.panel,
        )
        files = {
            name: write
            for name, write in zip(RUN_FILES, writers, strict=True)
            if run.record_agents or name != "agents.csv"
        }
        for name, write in files.items():
            (out / name).write_bytes(write())
        click.echo(f"Wrote {', '.join(files)} to {out}", err=True)
    for path in pictures:
        path.write_bytes(BY_ENDING[path.suffix.lower()](export))
        click.echo(f"Wrote {path}", err=True)
