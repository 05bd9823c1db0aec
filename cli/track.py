"""`itinerant track`: follow a recording with a model."""

import json
from pathlib import Path
from typing import Any

import click

from itinerant.cli.folders import refuse_overwriting
from itinerant.cli.recording_options import model_and_arguments, recording_options, save

FILES = ("tracked.json", "tracked.png", "states.csv", "agent_states.csv", "actions.csv", "forecast.csv")


@click.command("track", short_help="Follow a recording, and infer its hidden states.")
@click.argument("model")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--forecast", "steps", type=click.IntRange(1), metavar="STEPS", help="Forecast so many steps.")
@click.option(
    "--intervention",
    "interventions",
    multiple=True,
    metavar="JSON",
    help="""Also forecast with this, as in '{"kind": "pulse_trust", "value": 1.5}'. May be repeated.""",
)
@recording_options
def command(
    model: str,
    file: Path,
    steps: int | None,
    interventions: tuple[str, ...],
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Score MODEL on the recording FILE beside simple baselines, and track its hidden states.

    FILE is a table of actions, with a row for each step and a column for each person, or speaking turns as
    a table or RTTM.
    """
    from itinerant.batch import track

    if interventions and not steps:
        raise ValueError("--intervention needs --forecast STEPS.")
    plan, names = list(map(_read_intervention, interventions)), FILES if steps else FILES[:-1]
    cls, arguments = model_and_arguments(model, options)
    if out:
        refuse_overwriting(out, FILES)
        out.mkdir(parents=True, exist_ok=True)
    tracked = track(cls, file, **arguments)
    summary, ahead = tracked.summary(), tracked.forecast(steps, plan) if steps else None
    if ahead is not None:
        summary["forecast"] = json.loads(ahead.reset_index().to_json(orient="records"))
    click.echo(json.dumps(summary) if as_json else tracked)
    if ahead is not None and not as_json:
        last = ahead.xs(ahead.index[-1][1], level="step").iloc[:, ::3].T.rename_axis(columns=None)
        click.echo(f"\nForecast means, {steps:,} steps on:\n{last.to_string(float_format='{:.3f}'.format)}")
    if out:
        tables = [
            tracked.states.join(tracked.effective_particles),
            tracked.agent_states,
            tracked.actions,
            ahead,
        ]
        save(out, names, summary, tracked.figure(ahead), *tables[: len(names) - 2])


def _read_intervention(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise ValueError(f"--intervention takes JSON, and {text!r} is not: {error}.") from None
