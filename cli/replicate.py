"""`itinerant replicate`: regenerate both papers' results, and judge each claim."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from itinerant.cli.folders import refuse_overwriting

if TYPE_CHECKING:
    from itinerant.batch.replication.experiment import Result

FILES = ("claims.csv", "report.html")
FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("replicate", short_help="Regenerate both papers' results, claim by claim.")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Folder for the claims and report."
)
@click.option("--list", "listing", is_flag=True, help="List the experiments' names, and run nothing.")
@click.option(
    "--calibration", multiple=True, type=FILE, help="Use the values that `itinerant calibrate` saved."
)
@click.option("--effort", default=1.0, show_default=True, help="Multiplies the number of seeds.")
@click.option(
    "--first-seed", type=click.IntRange(0, 2**31), help="Default: 1000000, above any used in fitting."
)
@click.option(
    "--markdown", type=FILE, help="Also write the report here, with its figures in images/ beside it."
)
@click.option("--workers", type=click.IntRange(1), help="Default: one for each core.")
def command(
    names: tuple[str, ...],
    out: Path | None,
    listing: bool,
    calibration: tuple[Path, ...],
    effort: float,
    first_seed: int | None,
    markdown: Path | None,
    workers: int | None,
) -> None:
    """Run the experiments called NAME, or all of them, and write claims.csv and report.html."""
    from itinerant.analysis.paper_test import CAVEAT
    from itinerant.batch.calibration import read_calibration
    from itinerant.batch.replication import FIRST_SEED, chosen_experiments, claims_table, replicate
    from itinerant.batch.replication.report import Report, check_page
    from itinerant.files.export import write_csv

    experiments = chosen_experiments(names)
    if listing:
        click.echo("\n".join(f"{each.name:<14} {each.title}" for each in experiments))
        return
    if out is None:
        raise ValueError("Name a folder for the results with --out DIR.")
    refuse_overwriting(out, FILES)
    if markdown:
        check_page(markdown)
    settings = read_calibration(*calibration)
    out.mkdir(parents=True, exist_ok=True)  # now, so that a bad path is found before a long run

    seed = FIRST_SEED if first_seed is None else first_seed
    results = replicate(
        names, settings=settings, effort=effort, first_seed=seed, workers=workers, on_result=_tell
    )
    claims = claims_table(results)
    click.echo("Drawing the report", err=True)
    report = Report(results)
    write_csv(claims, out / FILES[0])
    (out / FILES[1]).write_text(report.html(), encoding="utf-8")
    if markdown:
        report.write_page(markdown)
    for title, group in (
        ("All claims", claims),
        ("Not fitted", claims[~claims.fitted]),
        ("Fitted", claims[claims.fitted]),
    ):
        if len(group):
            click.echo(f"{title}: {_counted(group)}")
    click.echo(CAVEAT)
    click.echo(f"Wrote {' and '.join(FILES)} to {out}", err=True)


def _counted(claims: Any) -> str:
    held, direction = ((claims["verdict"] == verdict).sum() for verdict in ("reproduced", "direction_only"))
    missed = len(claims) - held - direction
    return f"{held} of {len(claims)} reproduced, {direction} in direction only, {missed} not"


def _tell(result: "Result") -> None:
    click.echo(f"{result.experiment.name}: {_counted(result.claims)}", err=True)
