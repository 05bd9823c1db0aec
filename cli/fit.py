"""`itinerant fit`: estimate parameters from recordings."""

import json
from pathlib import Path
from typing import Any

import click

from itinerant.cli.folders import refuse_overwriting
from itinerant.cli.recording_options import model_and_arguments, recording_options, save

FILES = ("fitted.json", "fitted.png", "comparison.csv")
ENDINGS = (".csv", ".tsv", ".rttm", ".xlsx", ".parquet")


@click.command("fit", short_help="Estimate parameters from recordings.")
@click.argument("model")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--free",
    multiple=True,
    required=True,
    metavar="NAME=LOW:HIGH",
    help="A parameter to estimate. Repeat for more.",
)
@click.option(
    "--held-out",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A recording, or a folder of them, to score on and not to fit. May be repeated.",
)
@click.option("--no-intervals", is_flag=True, help="Skip the intervals, which take most of the time.")
@recording_options
def command(
    model: str,
    files: tuple[Path, ...],
    free: tuple[str, ...],
    held_out: tuple[Path, ...],
    no_intervals: bool,
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Fit MODEL to the recordings FILES, or to all in a folder, and set it beside simple baselines."""
    from itinerant.batch import fit

    ranges = _read_free(free)
    cls, arguments = model_and_arguments(model, options)
    if out:
        refuse_overwriting(out, FILES)
        out.mkdir(parents=True, exist_ok=True)  # now, so that a bad path is found before a long search
    fitted = fit(
        cls, _files(files), ranges, held_out=_files(held_out), intervals=not no_intervals, **arguments
    )
    click.echo(json.dumps(fitted.summary()) if as_json else fitted)
    if out:
        save(out, FILES, fitted.summary(), fitted.figure(), fitted.comparison.rename_axis("predictor"))


def _read_free(entries: tuple[str, ...]) -> dict[str, tuple[float, float]]:
    ranges = {}
    for entry in entries:
        name, _, ends = (part.strip() for part in entry.partition("="))
        if name in ranges:
            raise ValueError(f"--free gives {name} twice.")
        try:
            low, high = map(float, ends.split(":"))
        except ValueError:
            raise ValueError(f"--free takes NAME=LOW:HIGH, not {entry!r}.") from None
        ranges[name] = low, high
    return ranges


def _files(paths: tuple[Path, ...]) -> list[Path]:
    found = []
    for path in paths:
        inside = sorted(each for each in path.glob("[!.~]*") if each.suffix.lower() in ENDINGS)
        if path.is_dir() and not inside:
            raise ValueError(f"{path} holds no file that ends in {', '.join(ENDINGS)}.")
        found += inside or [path]
    return found
