"""`itinerant calibrate`: fit parameters to the statistics in a target file."""

from pathlib import Path

import click

from itinerant.cli.folders import refuse_existing


@click.command("calibrate", short_help="Fit parameters to target statistics.")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="A JSON file for the result.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="The optimiser's seed.")
@click.option("--workers", type=click.IntRange(1), help="Default: one for each core.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
def command(file: Path, out: Path | None, seed: int, workers: int | None, as_json: bool) -> None:
    """Fit the parameters that the TOML FILE names to its targets, and check the fit on fresh seeds."""
    from itinerant.batch.calibration import calibrate

    def tell(generation: int, generations: int, loss: float) -> None:
        click.echo(f"Generation {generation} of {generations}: median loss {loss:.3g}", err=True)

    if out:
        refuse_existing(out)
        out.parent.mkdir(parents=True, exist_ok=True)  # now, so that a bad path is found before a long search
    result = calibrate(file, seed=seed, workers=workers, on_generation=tell)
    click.echo(result.to_json() if as_json else repr(result))
    if out:
        out.write_text(result.to_json() + "\n")
