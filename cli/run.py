"""`itinerant run`: one run, its summary and, on request, its tables and figure."""

import json
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from itinerant.cli.choices import choose_scenario
from itinerant.cli.folders import refuse_overwriting
from itinerant.cli.network_options import network_as_chosen, network_options

if TYPE_CHECKING:
    from itinerant.model import Model

FILES = ("scenario.json", "summary.json", "model.csv", "agents.csv", "panel.png")


@click.command("run", short_help="Run a model or a scenario file once.")
@click.argument("model")
@click.option("--seed", type=int, help="Default: drawn at random, and printed.")
@click.option("--steps", type=int, help="Default: the length of the paper's runs.")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="See `itinerant params MODEL`.")
@click.option("--agent-class", multiple=True, metavar="FILE.py:Class", help="Your own class of agent.")
@click.option("--world-class", metavar="FILE.py:Class", help="Your own class of world.")
@click.option("--model-class", metavar="FILE.py:Class", help="Your own model, for a scenario that names it.")
@click.option("--interpreted", is_flag=True, help="Run in Python and not compiled, for a debugger.")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Folder for tables and a figure."
)
@network_options
@click.option("--json", "as_json", is_flag=True, help="Print the summary as one JSON object.")
def command(
    model: str,
    seed: int | None,
    steps: int | None,
    settings: tuple[str, ...],
    network: str | None,
    agent_class: tuple[str, ...],
    world_class: str | None,
    model_class: str | None,
    interpreted: bool,
    out: Path | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Run MODEL, which is workshop, culture, dyad, ising, FILE.py, FILE.py:Class or a scenario file."""
    from itinerant.model.settings import MAX_STEPS, read_seed, whole_number

    scenario = choose_scenario(model, model_class, agent_class, world_class)
    values = _read_settings((*settings, f"network={network}") if network else settings)
    values |= network_as_chosen(values.get("network"), reading)
    record_agents = values.pop("record_agents", "true").lower()
    if record_agents not in ("true", "false"):
        raise ValueError(f"record_agents must be true or false, not {record_agents!r}.")
    # A new network sets its own size.
    kept = {k: v for k, v in scenario.parameters.items() if k != "n_agents" or "network" not in values}
    for name, entries in values.items():
        if isinstance(entries, dict) and isinstance(kept.get(name), dict):
            values[name] = kept[name] | entries
    scenario = replace(
        scenario,
        seed=scenario.seed if seed is None else read_seed(seed),
        steps=whole_number("--steps", scenario.steps if steps is None else steps, 0, MAX_STEPS),
        parameters=kept | values,
    )
    if out:
        refuse_overwriting(out, FILES)
    options = {"interpreted": True} if interpreted else {}
    run = scenario.build(record_agents=bool(out) and record_agents == "true", **options)
    run.history.check_fits(scenario.steps)
    if out:
        out.mkdir(parents=True, exist_ok=True)  # now, so that a bad path is found before a long run
    if run.network.note:
        click.echo(run.network.note, err=True)
    run.run_for(scenario.steps)
    summary = {"model": scenario.model, "seed": run.seed, "steps": run.steps, **run.summary()}
    click.echo(json.dumps(summary) if as_json else _report(run, summary))
    if out:
        _save(run, summary, out)
        click.echo(f"Wrote {', '.join(name for name in FILES if (out / name).exists())} to {out}", err=True)


def _read_settings(settings: tuple[str, ...]) -> dict[str, Any]:
    """Values stay text, which the declarations convert. `heterogeneity.NAME=VALUE` fills a table."""
    values: dict[str, Any] = {}
    for setting in settings:
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise ValueError(f"--set takes NAME=VALUE, not {setting!r}.")
        table, dot, entry = name.partition(".")
        if dot and isinstance(values.setdefault(table, {}), dict):
            values[table][entry] = value
        else:
            values[name] = value
    return values


def _report(run: "Model", summary: dict[str, Any]) -> str:
    about = run.description
    lines = [f"{about.title}: {run.network.size:,} agents, {run.network.n_ties:,} ties, {run.steps:,} steps"]
    lines += [f"Seed {run.seed}", ""]
    width = max(map(len, about.outcomes.values()), default=0)
    lines += [f"  {meaning:<{width}}  {_shown(summary[name])}" for name, meaning in about.outcomes.items()]
    return "\n".join(lines + [f"\n{textwrap.fill(remark, 100)}" for remark in run.remarks(summary)])


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "undefined" if value is None else f"{value:.3f}" if isinstance(value, float) else f"{value:,}"


def _save(run: "Model", summary: dict[str, Any], out: Path) -> None:
    from itinerant.files.export import write_csv
    from itinerant.model.scenario import Scenario

    scenario, summary_file, model_table, agent_table, picture = (out / name for name in FILES)
    scenario.write_text(Scenario.of(run).to_json())
    summary_file.write_text(
        json.dumps(summary | {"diagnosed_columns": run.description.diagnosed_columns}, indent=1)
    )
    write_csv(run.datacollector.get_model_vars_dataframe().reset_index(names="Step"), model_table)
    if run.record_agents:
        write_csv(run.datacollector.get_agent_vars_dataframe().reset_index(), agent_table)
    run.figure().savefig(picture)
