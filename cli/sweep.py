"""`itinerant sweep`: every run of a plan, stored so that the same command resumes."""

import signal
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from itinerant.batch.sweeps.store import StoredSweep

SOME_FAILED, INTERRUPTED = 1, 130


@click.command("sweep", short_help="Run a plan: a grid, ablations or a sensitivity analysis.")
@click.argument("plan", metavar="FILE.toml", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--out", required=True, metavar="DIR", type=Path, help="Folder for the runs and the report.")
@click.option("--workers", type=int, help="Processes to use. Default: all cores, unless the sweep is tiny.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@click.option("--csv", "as_csv", is_flag=True, help="Also write the runs as runs.csv.")
def command(plan: Path, out: Path, workers: int | None, scheduler: str | None, as_csv: bool) -> None:
    """Run the plan in FILE.toml. Run the same command again to resume, or after adding seeds.

    Exits with 1 if some runs failed, and with 2 if the plan or the folder is refused.
    """
    from itinerant.batch.sweeps.driver import Sweep
    from itinerant.batch.sweeps.plan import Plan

    runs = Sweep(Plan(plan), workers, scheduler, progress=True)
    as_csv = as_csv or (out / "runs.csv").exists()
    # Slurm ends a job with SIGTERM, which should save as much as Ctrl-C does.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with runs.into(out) as stored:
            failures = _report(stored, as_csv)
    except KeyboardInterrupt:
        click.echo(f"Stopped. The finished runs are in {out}, and the same command will go on.", err=True)
        raise SystemExit(INTERRUPTED) from None
    finally:
        signal.signal(signal.SIGTERM, previous)
    if failures:
        click.echo(failures, err=True)
        raise SystemExit(SOME_FAILED)


def _report(stored: "StoredSweep", as_csv: bool) -> str:
    """Print and save the report. Returns what there is to say about failed runs."""
    from itinerant.batch.sweeps.report import SweepReport, export_runs

    design = stored.design
    labels = [*design["by"], *design["sampled"], "seed"]
    runs = stored.frame(columns=[*labels, *design["outcomes"], "cell", "error"])
    failed, written = runs[runs["error"].notna()], ["runs.parquet"]
    if as_csv:
        export_runs(stored)
        written.append("runs.csv")
    if len(failed) < len(runs):
        report = SweepReport(runs)
        written += report.save(stored.folder)
        click.echo(f"{design['title']}: {len(runs):,} runs of {stored.plan['steps']:,} steps\n\n{report}\n")
    click.echo(f"{stored.folder} holds {', '.join(written)}.", err=True)
    if failed.empty:
        return ""
    where = ", ".join(f"{name} = {failed[name].iloc[0]}" for name in labels)
    return (
        f"{len(failed):,} of {len(runs):,} runs failed; their messages are in the column `error`, and the "
        f"same command will try them again. The first, with {where}:\n{failed['error'].iloc[0]}"
    )
