"""Runs a sweep from its plan to its table, in memory or in a folder that can be resumed."""

import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from itinerant.batch.entries import Source
from itinerant.batch.sweeps import provenance
from itinerant.batch.sweeps.jobs import Measure, Result, runs_table
from itinerant.batch.sweeps.plan import Plan
from itinerant.batch.sweeps.reads import add_reads
from itinerant.batch.sweeps.resuming import continued
from itinerant.batch.sweeps.store import (
    MANIFEST,
    StoredSweep,
    as_frame,
    joined,
    load_sweep,
    tables_for,
    write_manifest,
    writing_to,
)
from itinerant.batch.sweeps.workers import MOST_ROWS, Dealer
from itinerant.model.settings import whole_number

REPORTS = ("summary.csv", "two_groups.csv", "differences.csv", "sensitivity.csv", "figure.png", "runs.csv")
MOST_WAITING = 2048  # runs that are finished but not yet stored


def sweep(
    plan: Source,
    out: str | os.PathLike[str] | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
    measure: Measure | None = None,
) -> pd.DataFrame:
    """Run every cell of a plan with every seed, and return one row per run.

    Args:
        plan: The path of a TOML file, or a dict of the same shape.
        out: A folder to store the runs in, and to resume from. Without one they stay in memory.
        workers: The number of processes. By default all cores are used, unless the sweep is tiny.
        scheduler: The address of a Dask scheduler to run on instead.
        progress: Whether to show progress on standard error; by default, if that is a terminal.
        measure: A function of the finished model that returns a dict of further columns.

    A run that raises has its message in the column `error`, and a warning says how many did.

    Examples:
        >>> runs = sweep({"model": "ising", "steps": 20, "seeds": 3, "vary": {"field": [-1, 1]}})
        >>> len(runs)
        6
    """
    runs = Sweep(Plan(plan, measure), workers, scheduler, progress)
    if out is None:
        frame = runs.in_memory()
    else:
        with runs.into(Path(out).expanduser()):
            frame = load_sweep(out)
    if len(errors := frame["error"].dropna()):
        warnings.warn(
            f"{len(errors):,} of {len(frame):,} runs failed. The first: {errors.iloc[0]}", stacklevel=2
        )
    return frame


class Sweep:
    def __init__(
        self,
        plan: Plan,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: bool | None = None,
    ) -> None:
        if workers is not None and scheduler is not None:
            raise ValueError("Give workers or a scheduler, not both: a cluster brings its own workers.")
        self.workers = None if workers is None else whole_number("workers", workers, 1, 1024)
        self.plan, self.scheduler = plan, scheduler
        self.files: dict[str, Any] = {}  # the digest of each that the user's code has read
        self.progress = sys.stderr.isatty() if progress is None else progress

    def in_memory(self) -> pd.DataFrame:
        if self.plan.trajectories:
            raise ValueError("trajectories are stored in a folder, so this plan needs `out`.")
        tables: list[pa.Table] = []
        self._run(np.zeros(self.plan.n_runs, dtype=bool), lambda part: tables.append(part["runs"]))
        frame = as_frame(joined(tables).sort_by([("seed", "ascending"), ("cell", "ascending")]))
        frame.attrs["design"] = self.plan.design()
        return frame

    @contextmanager
    def into(self, folder: Path) -> Iterator[StoredSweep]:
        """Complete the sweep in `folder`, which stays locked for the block."""
        self.plan.own_code = self.plan.own_code or self.plan.find_own_code()  # there may be patches
        record = provenance.record(self.plan)
        with writing_to(folder, REPORTS):
            if before := StoredSweep(folder) if (folder / MANIFEST).exists() else None:
                record = continued(self.plan, before, record)
            self.files = {os.path.abspath(folder / name): found for name, found in record["files"].items()}
            if not before or before.manifest != record:
                write_manifest(folder, record)
            stored = StoredSweep(folder)
            done = stored.succeeded(*tables_for(self.plan.trajectories))
            for name in REPORTS if not done.all() else ():  # they would be out of date
                (folder / name).unlink(missing_ok=True)
            try:
                self._run(done, lambda part: self._store(stored, part))
            finally:
                self._note_state(stored)
            stored.merge()
            yield stored

    def _store(self, stored: StoredSweep, part: dict[str, pa.Table]) -> None:
        """Files go on record before the runs that read them, by paths that let a project move as a whole."""
        files = {_path_from(stored.folder, path): found for path, found in self.files.items()}
        stored.amend("files", files)
        stored.add(part)

    def _note_state(self, stored: StoredSweep) -> None:
        """What the runs themselves change, such as a cache, is no edit when it differs next time."""
        if self.plan.own_code and (before := self.plan.own_code.digests):
            after = self.plan.find_own_code().digests
            changing = [name for name in {**before, **after} if before.get(name) != after.get(name)]
            stored.amend("own_code", dict.fromkeys(changing, provenance.CHANGING))

    def _run(self, done: np.ndarray, store: Callable[[dict[str, pa.Table]], None]) -> None:
        waiting: list[tuple[np.ndarray, Result]] = []

        def flush() -> None:
            if not (batch := waiting[:]):
                return
            waiting.clear()
            rows = [row for _, result in batch for row in result.rows]
            part = {"runs": runs_table(self.plan, np.concatenate([numbers for numbers, _ in batch]), rows)}
            for name in {name for _, result in batch for name in result.histories}:
                part[name] = joined(
                    [table for _, result in batch for table in result.histories.get(name, ())]
                )
            store(part)

        start = flushed = time.monotonic()
        count = 0
        with _progress_bar(len(done), int(np.count_nonzero(done)), self.progress) as (advance, say):
            dealer = Dealer(self.plan, done, say)
            try:
                with closing(dealer.results(self.workers, self.scheduler)) as results:
                    for numbers, result in results:
                        add_reads(self.files, self.plan.reads | result.reads)
                        waiting.append((numbers, result))
                        advance(len(numbers))
                        count, now = count + len(numbers), time.monotonic()
                        # A kill costs a second's work, or in a long sweep a hundredth of it up to a minute.
                        is_due = now - flushed > min(max(1.0, (now - start) / 100), 60.0)
                        if is_due or count >= MOST_WAITING or count * self.plan.rows_per_run >= MOST_ROWS:
                            flush()
                            count, flushed = 0, now
            finally:
                flush()


def _path_from(folder: Path, path: str) -> str:
    return os.path.relpath(path, folder) if Path(path).drive == folder.absolute().drive else path


@contextmanager
def _progress_bar(
    total: int, done: int, shown: bool
) -> Iterator[tuple[Callable[[int], Any], Callable[[str], Any]]]:
    """Gives a function to count finished runs with, and one to say something."""
    if not shown or done == total:
        yield (lambda count: None), (lambda text: None)
        return
    from tqdm import tqdm

    if done:
        print(f"Resuming: {done:,} of {total:,} runs are already stored.", file=sys.stderr)
    interval = 0.2 if sys.stderr.isatty() else 30.0  # a log file needs few lines
    shape = "{percentage:3.0f}% |{bar}| {n:,} of {total:,} runs, {elapsed} gone, {remaining} left"
    with tqdm(
        total=total,
        initial=done,
        bar_format=shape,
        mininterval=interval,
        maxinterval=60,
        miniters=1,
        smoothing=0.05,
    ) as bar:
        yield bar.update, lambda text: bar.write(text, file=sys.stderr)
