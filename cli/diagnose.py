"""`itinerant diagnose`: what kind of dynamics made a table of series?"""

import json
from pathlib import Path
from typing import Any

import click

from itinerant.cli.folders import save_figure


@click.command("diagnose", short_help="Tell chaos from noise and cycles in a table of series.")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--column", "columns", multiple=True, metavar="NAME", help="Use this column only. Repeat for more."
)
@click.option("--where", multiple=True, metavar="NAME=VALUE", help="Use only such rows, as of one person.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, where 1.008 is unclear.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
@click.option("--close-gaps", is_flag=True, help="Drop rows with a gap, and treat the rest as evenly spaced.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write diagnosis.png (the panel) and diagnosis.json here.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
def command(file: Path, columns: tuple[str, ...], out: Path | None, as_json: bool, **options: Any) -> None:
    """Tell noise, cycles, switching, chaos and chaotic itinerancy apart.

    FILE is a table with a row for each step (CSV, TSV, Parquet or xlsx), or the folder that
    `itinerant run --out` wrote.
    """
    from itinerant.analysis.diagnosis import diagnose

    diagnosis = diagnose(file, columns, **options)
    summary = json.dumps(diagnosis.summary(), indent=2)
    if out:
        record, panel = out / "diagnosis.json", out / "diagnosis.png"
        repeated = record.is_file() and record.read_bytes() == summary.encode()
        if not repeated and (record.exists() or panel.exists()):
            raise ValueError(f"{out} already holds another diagnosis. Delete that, or choose another --out.")
        out.mkdir(parents=True, exist_ok=True)
        record.write_bytes(summary.encode())
        save_figure(diagnosis.panel(), panel)
    click.echo(summary if as_json else diagnosis)
    if out or not as_json:
        click.echo(
            f"\nWrote {panel} and {record}." if out else "\nAdd --out DIR to draw the panel.", err=True
        )
