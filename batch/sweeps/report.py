"""A sweep's runs, for people: tables with 95% intervals, and the figure that suits the design."""

import math
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from itinerant.agents.validation import unknown_name
from itinerant.analysis.sensitivity import INDICES, sensitivity
from itinerant.analysis.sweep_tables import (
    as_numbers,
    groups,
    is_rate,
    paired_differences,
    split_cells,
    summarise,
)
from itinerant.batch.sweeps.store import StoredSweep, as_frame, atomically
from itinerant.files.export import csv_bytes, write_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_LINES = 40
TABLES = ("summary", "two_groups", "differences", "sensitivity")


class SweepReport:
    """Sums up what `sweep` or `load_sweep` returned. Failed runs and undefined outcomes are left out.

    Args:
        runs: The table of runs.
        outcomes: Any of its numeric or true-or-false columns; by default, the model's main ones.

    Print it to read it. Its tables are `summary`, `two_groups`, `differences` and `sensitivity`.

    Examples:
        >>> from itinerant.batch import sweep
        >>> runs = sweep({"model": "ising", "steps": 20, "seeds": 3, "vary": {"field": [-9, 9]}})
        >>> SweepReport(runs, ["mean_expression"]).summary["estimate"].tolist()
        [0.0, 1.0]
    """

    def __init__(self, runs: pd.DataFrame, outcomes: Sequence[str] | None = None) -> None:
        if "design" not in runs.attrs or runs.empty:
            raise ValueError("A report needs some runs, in the table that sweep or load_sweep returns.")
        self.design = runs.attrs["design"]
        self.by, self.sampled, meanings = (self.design[name] for name in ("by", "sampled", "outcomes"))
        names = [outcomes] if isinstance(outcomes, str) else outcomes or [n for n in meanings if n in runs]
        for name in names:
            if name not in runs:
                raise unknown_name(name, runs.columns, "outcome")
            try:
                as_numbers(runs[name])
            except (ValueError, TypeError):
                raise ValueError(
                    f"{name} holds neither numbers nor true and false, so it has no mean."
                ) from None
        if not names:
            raise ValueError("No run has succeeded, so there is nothing to report.")
        self.outcomes = {name: meanings.get(name, name) for name in names}
        # In the plan's order, which says what the baseline is.
        self.runs = runs.sort_values([name for name in ("cell", "seed") if name in runs], ignore_index=True)

    def _means(self, keys: Sequence[str]) -> pd.DataFrame:
        numbers = pd.DataFrame({name: as_numbers(self.runs[name]) for name in self.outcomes}, self.runs.index)
        return numbers.groupby([self.runs[key] for key in keys], sort=False).mean().reset_index()

    @cached_property
    def _replicates(self) -> pd.DataFrame:
        """A row for each seed of each group. Sampled points share their seeds, so they are averaged."""
        return self._means([*self.by, "seed"]) if self.sampled else self.runs

    @cached_property
    def _points(self) -> pd.DataFrame:
        return self._means([*self.by, "cell", *self.sampled]).sort_values("cell")

    @cached_property
    def summary(self) -> pd.DataFrame:
        shares = [name for name in self.outcomes if self.sampled and is_rate(self.runs[name])]
        return summarise(self._replicates, self.by, list(self.outcomes), shares)

    @cached_property
    def two_groups(self) -> pd.DataFrame | None:
        """The cells and outcomes whose runs fall into two groups. None if none do, or with a sample."""
        found = None if self.sampled else split_cells(self.runs, self.by, list(self.outcomes))
        return None if found is None or found.empty else found

    @cached_property
    def differences(self) -> pd.DataFrame | None:
        """Each condition minus the first, on paired seeds. None unless there are several conditions."""
        if "condition" not in self.by or self.runs["condition"].nunique() < 2:
            return None
        return paired_differences(self._replicates, self.by[1:], list(self.outcomes))

    @cached_property
    def sensitivity(self) -> pd.DataFrame | None:
        """How each outcome's mean over the seeds depends on each sampled parameter. None without a sample."""
        if not self.sampled:
            return None
        method, tables = self.design["method"], []
        for key, rows in groups(self._points, self.by):
            points = self._points.iloc[rows]
            if method in INDICES and len(points) < self.design["points"]:
                raise ValueError("Sensitivity indices need every sampled point. Finish the sweep first.")
            for name in self.outcomes:
                table = sensitivity(
                    method, points[self.sampled], points[name].to_numpy(), self.design["ranges"]
                )
                labels = dict(zip([*self.by, "outcome"], [*key, name], strict=True))
                tables.append(table.assign(**labels)[[*labels, *table.columns]])
        return pd.concat(tables, ignore_index=True)

    def figure(self) -> "Figure":
        """Heat maps, curves, points or bars, whichever suits what was varied."""
        from itinerant.analysis.figures.sweeps import grid_figure, scatter_figure, sensitivity_figure

        seeds = self.runs["seed"].nunique()
        title = f"{self.design['title']}, {seeds:,} seed{'s' * (seeds > 1)}"
        if self.sensitivity is None:
            return grid_figure(self._marked_summary(), self.by, self.outcomes, title)
        if self.design["method"] in INDICES:
            return sensitivity_figure(self.sensitivity, self.by, self.outcomes, title)
        strength = self.sensitivity["estimate"].abs().groupby(self.sensitivity["parameter"]).max()
        strongest = list(strength.sort_values(ascending=False).index)
        return scatter_figure(self._points, strongest, self.by, self.outcomes, title)

    def _marked_summary(self) -> pd.DataFrame:
        if self.two_groups is None:
            return self.summary
        return self.summary.merge(self.two_groups, how="left", on=[*self.by, "outcome"])

    def __str__(self) -> str:
        seeds = self.runs["seed"].nunique()
        over = " over all sampled points" * bool(self.sampled)
        blocks = [
            f"Means and rates{over}, with 95% intervals over seeds",
            _text(self.summary, self.by, seeds),
        ]
        if self.two_groups is not None:
            blocks += ["These means hide two groups of runs", _split_text(self.two_groups, self.by)]
        if self.differences is not None and len(self.differences):
            baseline = _printable(self.differences["baseline"].iloc[0])
            blocks += [
                f"Differences from {baseline}, on paired seeds",
                _text(self.differences, self.by, seeds, "+"),
            ]
        if self.sensitivity is not None:
            blocks += ["Sensitivity", _text(self.sensitivity, [*self.by, "parameter", "index"], seeds)]
        if meanings := [f"{k}: {_printable(v)}" for k, v in self.outcomes.items() if k != v]:
            blocks.append("\n".join(meanings))
        return "\n\n".join(blocks)

    def save(self, folder: str | os.PathLike[str]) -> list[str]:
        """Write the tables as CSV and the figure as PNG, and return the files' names.

        Args:
            folder: It is made if need be. An earlier report in it is replaced.
        """
        (folder := Path(folder).expanduser()).mkdir(parents=True, exist_ok=True)
        tables = {f"{name}.csv": getattr(self, name) for name in TABLES}
        tables = {name: table for name, table in tables.items() if table is not None}
        for name, table in tables.items():
            with atomically(folder / name) as file:
                write_csv(table, file)
        with atomically(folder / "figure.png") as file:
            self.figure().savefig(file, format="png")
        return [*tables, "figure.png"]


def export_runs(stored: StoredSweep) -> None:
    """Write runs.csv, without holding all the runs at once."""
    with atomically(stored.folder / "runs.csv") as file:
        for place, table in enumerate(stored.windows()):
            frame = as_frame(table)
            for name in (field.name for field in table.schema if field.type == "bool"):
                frame[name] = frame[name].astype("boolean")  # written alike whether or not some are missing
            file.write(csv_bytes(frame)[len(csv_bytes(frame[:0])) if place else 0 :])


def _text(table: pd.DataFrame, by: Sequence[str], seeds: int, sign: str = "") -> str:
    """One line for each group, and a column for each outcome."""
    found = list(groups(table, by))
    is_large = table["estimate"].abs().groupby(table["outcome"]).max() >= 10
    lines = [[*by, *table["outcome"].unique()]]
    for key, rows in found[:MOST_LINES]:
        cells = [
            _cell(row, seeds, sign, 1 if is_large[row["outcome"]] else 3)
            for _, row in table.iloc[rows].iterrows()
        ]
        lines.append([*map(_printable, key), *cells])
    return _aligned(lines, len(found))


def _split_text(table: pd.DataFrame, by: Sequence[str]) -> str:
    lines = [[*by, "outcome", "lower group", "upper group"]]
    for row in table[:MOST_LINES].to_dict("records"):
        sides = [
            f"{row[f'{side}_n']:,} runs around {row[f'{side}_mean']:z.3g}" for side in ("lower", "upper")
        ]
        lines.append([*(_printable(row[name]) for name in (*by, "outcome")), *sides])
    return _aligned(lines, len(table))


def _aligned(lines: Sequence[Sequence[str]], total: int) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    text = ["  " + "   ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
    return "\n".join(text + [f"  ... and {total - MOST_LINES:,} more"] * (total > MOST_LINES))


def _cell(row: pd.Series, seeds: int, sign: str, digits: int) -> str:
    if math.isnan(row["estimate"]):
        return "undefined"
    interval = "" if math.isnan(row["low"]) else f" [{row['low']:z.{digits}f}, {row['high']:z.{digits}f}]"
    return f"{row['estimate']:{sign}z.{digits}f}{interval}" + (
        f" n={row['n']}" if row.get("n", seeds) < seeds else ""
    )


def _printable(value: object) -> str:
    """Users' text must not steer the terminal."""
    text = f"{value:.10g}" if isinstance(value, float) else str(value)
    return text if text.isprintable() else repr(text)
