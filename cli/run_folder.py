"""`itinerant run FOLDER`: every scenario in a folder, such as a class's homework, as one table."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from itinerant.cli.folders import RUN_FILES, refuse_overwriting

if TYPE_CHECKING:
    import pandas as pd

    from itinerant.model.scenario import Scenario

TABLE = "runs.csv"
FIRST_COLUMNS = ("file", "model", "seed", "steps", "changed", "error")
LITTER = ("__macosx", "__pycache__", "thumbs.db", "desktop.ini")


def run_folder(
    folder: Path,
    classes: list[type],
    adjust: "Callable[[Scenario], Scenario]",
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Give a row for each file. One that cannot be run has its reason there, and the exit status is 1."""
    from tqdm import tqdm

    from itinerant.files.content import read_bytes
    from itinerant.files.export import write_csv
    from itinerant.model.scenario import Scenario
    from itinerant.model.user_code import slip

    files = _handed_in(folder)
    if out:
        refuse_overwriting(out, (TABLE,))
        out.mkdir(parents=True, exist_ok=True)
    rows, used = [], set[type]()
    for path in tqdm(files, unit="file", disable=None, leave=False):
        row: dict[str, Any] = {"file": _printable(path.relative_to(folder).as_posix())}
        try:
            scenario = adjust(Scenario.from_json(read_bytes(path), classes))
            used.update(scenario.classes)
            rows.append(row | _outcomes(scenario, options))
        except Exception as error:  # whatever it is, the other files still get their rows
            rows.append(row | {"error": _printable(slip(error) or str(error) or type(error).__name__)})
    table = _table(rows)
    if out:
        write_csv(table, out / TABLE)
        click.echo(f"Wrote {out / TABLE}", err=True)
    click.echo(json.dumps(rows) if as_json else _shown(table))
    for name in (cls.__name__ for cls in classes if cls not in used):
        click.echo(f"No scenario that could be read names {name}, so it was not used.", err=True)
    failed = [row for row in rows if row["error"]]
    for row in failed:
        click.echo(f"{row['file']}: {row['error']}", err=True)
    if failed:
        click.echo(f"{len(failed)} of {len(rows)} files could not be run.", err=True)
        raise click.exceptions.Exit(1)


def _handed_in(folder: Path) -> list[Path]:
    """Whatever its ending, so that a student who sent the wrong thing is not passed over in silence."""
    files = [
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(part[0] == "." or part.lower() in LITTER for part in path.relative_to(folder).parts)
        and not (path.name in RUN_FILES[1:] and path.with_name("scenario.json").exists())
        and path.name != TABLE
        and path.suffix.lower() != ".py"
    ]
    if not files:
        raise ValueError(f"The folder {folder} holds no scenarios.")
    return sorted(files, key=lambda path: str(path).casefold())


def _outcomes(scenario: "Scenario", options: dict[str, Any]) -> dict[str, Any]:
    run = scenario.build(record_agents=False, **options)
    run.history.check_fits(scenario.steps)
    run.run_model(scenario.steps)
    row = {"model": scenario.model, "seed": run.seed, "steps": run.steps}
    return row | {"changed": _printable(_changes(scenario, run)), "error": None, **run.summary()}


def _changes(scenario: "Scenario", run: Any) -> str:
    """How the run differs from the model's defaults."""
    from itinerant.model.networks import Network
    from itinerant.visualization.settings import departures

    changes = [
        f"{name}={'own' if isinstance(value, Network) else value}" for name, value in departures(run).items()
    ]
    changes += [cls.__name__ for cls in scenario.classes]
    changes += [f"step {step}: {label}" for step, label in run.marks()]
    if unlabelled := len(run.interventions) - len(run.marks()):
        changes.append(f"other interventions: {unlabelled}")
    return "; ".join(changes)


def _printable(text: str) -> str:
    """A stranger's text must not steer the terminal, and a file's name need not be Unicode."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _table(rows: list[dict[str, Any]]) -> "pd.DataFrame":
    import pandas as pd

    names = dict.fromkeys((*FIRST_COLUMNS, *(name for row in rows for name in row)))
    # Column by column, so that a gap does not turn whole numbers, such as a seed, into floats.
    return pd.DataFrame({name: pd.array([row.get(name) for row in rows]) for name in names})


def _shown(table: "pd.DataFrame") -> str:
    """What fits a terminal: the first outcomes of each model."""
    parts = []
    for _, runs in table.groupby("model", sort=False):
        runs = runs.dropna(axis="columns", how="all")
        runs = runs.drop(columns=["changed", "n_agents", "n_ties"], errors="ignore").iloc[:, :7]
        cells = runs.astype(object).map(lambda value: f"{value:.3f}" if isinstance(value, float) else value)
        parts.append(cells.where(runs.notna(), "").to_string(index=False))
    more = ["--out or --json gives every outcome, and what each scenario changed."] if parts else []
    return "\n\n".join(parts + more)
