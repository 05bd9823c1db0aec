"""A sweep's folder. Every file appears whole or not at all, so whatever is there can be trusted.

Finished runs are added as small files under parts/. At the end these are merged, in order and a window at
a time, into runs.parquet and the trajectories' files. Reading needs no model, so any sweep always opens.
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import filelock
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

FORMAT_VERSION = 2  # version 1 differs in how it records the code, and its design has no ranges
MANIFEST, LOCK, PARTS, UNFINISHED = "sweep.json", ".lock", "parts", ".unfinished"
TABLES = ("trajectories", "agents", "runs")  # in the order written: a run counts once its row is there
WINDOW_ROWS = {"runs": 4096, "trajectories": 2**17, "agents": 2**17}


def tables_for(trajectories: bool | str) -> tuple[str, ...]:
    return TABLES if trajectories == "agents" else ("trajectories", "runs") if trajectories else ("runs",)


@contextmanager
def atomically(path: Path) -> Iterator[BinaryIO]:
    temporary = path.with_name(f".{path.name}{UNFINISHED}")
    try:
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise OSError(
            error.errno,
            f"{path} could not be written: {error.strerror or error}. The runs stored so far are safe, and "
            "the same command will go on from there.",
        ) from error
    finally:
        temporary.unlink(missing_ok=True)


def joined(tables: Sequence[pa.Table]) -> pa.Table:
    """Tables end to end. A column that one of them lacks, or has only None in, is empty there."""
    try:
        table = pa.concat_tables(tables, promote_options="permissive")
    except pa.ArrowException as error:
        raise ValueError(f"A measure or reporter gives values of different kinds: {error}") from None
    last = ["cell", "error"] if "error" in table.column_names else []
    return table.select([name for name in table.column_names if name not in last] + last)


def as_frame(table: pa.Table) -> pd.DataFrame:
    """An outcome that is never defined is a column of NaN."""
    fields = [each.with_type(pa.float64()) if each.type == pa.null() else each for each in table.schema]
    return table.cast(pa.schema(fields)).to_pandas()


@dataclass(frozen=True)
class Piece:
    """One row group of one file. It holds whole runs."""

    path: Path
    group: int
    metadata: pq.FileMetaData

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        with _readable(self.path), pq.ParquetFile(self.path, metadata=self.metadata) as file:
            return file.read_row_group(self.group, columns, use_threads=False)


@contextmanager
def _readable(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, PermissionError):
        raise
    except (pa.ArrowException, OSError) as error:
        raise ValueError(
            f"{path} is damaged ({error}). Move it away, and the sweep will redo its runs."
        ) from None


class StoredSweep:
    """What a folder holds, finished or not."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser()
        path = self.folder / MANIFEST
        if not path.is_file():
            raise ValueError(f"{self.folder} holds no sweep: it has no {MANIFEST}.")
        try:
            self.manifest: dict[str, Any] = json.loads(path.read_bytes())
            if (found := self.manifest.pop("format_version")) in (1, FORMAT_VERSION):
                seeds, self.n_cells = self.manifest["seeds"], int(self.manifest["n_cells"])
                self.seeds = np.arange(seeds) if isinstance(seeds, int) else np.array(seeds, dtype=np.int64)
                self.plan, self.design = self.manifest["plan"], self.manifest["design"]
                if found == 1:
                    self.design["ranges"] = list((self.plan["sample"] or {"ranges": {}})["ranges"].values())
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(
                f"{path} is damaged ({error!r}). Any Parquet reader can open the runs."
            ) from None
        if found not in (1, FORMAT_VERSION):
            raise ValueError(
                f"The sweep in {self.folder} has format version {found!r}, and this release of itinerant "
                f"reads versions up to {FORMAT_VERSION}. A newer release may open it."
            )
        self.n_runs = self.n_cells * len(self.seeds)
        self._last = max((int(path.stem[-9:]) for path in self.parts("*")), default=0)

    def parts(self, name: str) -> list[Path]:
        return sorted((self.folder / PARTS).glob(f"{name}-{'[0-9]' * 9}.parquet"))

    def pieces(self, name: str) -> Iterator[Piece]:
        """Oldest first."""
        whole = self.folder / f"{name}.parquet"
        for path in [whole] * whole.exists() + self.parts(name):
            with _readable(path):
                metadata = pq.read_metadata(path)
            yield from (Piece(path, group, metadata) for group in range(metadata.num_row_groups))

    def numbers(self, table: pa.Table) -> np.ndarray:
        """The number of the run that each row belongs to."""
        return np.searchsorted(self.seeds, table["seed"].to_numpy()) * self.n_cells + table["cell"].to_numpy()

    def succeeded(self, *tables: str) -> np.ndarray:
        """For each run, whether it is in all of `tables`, without an error."""
        done = np.ones(self.n_runs, dtype=bool)
        for name in tables:
            present = np.zeros_like(done)
            for piece in self.pieces(name):
                table = piece.read(["seed", "cell"] + ["error"] * (name == "runs"))
                present[self.numbers(table)] = table["error"].is_null().to_numpy() if name == "runs" else True
            done &= present
        return done

    def windows(self, name: str = "runs") -> Iterator[pa.Table]:
        """The table in order, a window of rows at a time. Of two copies of a run, the later counts."""
        pieces = list(self.pieces(name))
        owners, longest = np.full(self.n_runs, -1, dtype=np.int32), 1
        schemas: dict[pa.Schema, None] = {}
        for place, piece in enumerate(pieces):
            numbers, counts = np.unique(self.numbers(piece.read(["seed", "cell"])), return_counts=True)
            owners[numbers], longest = place, max(longest, int(counts.max()))
            schemas[piece.metadata.schema.to_arrow_schema()] = None
        read = lru_cache(maxsize=2)(lambda place: pieces[place].read())
        width = max(1, WINDOW_ROWS[name] // longest)
        for start in range(0, self.n_runs, width):
            tables = [schema.empty_table() for schema in schemas]
            for place in np.unique(owners[start : start + width]).tolist():
                if place >= 0:
                    numbers = self.numbers(table := read(place))
                    wanted = (numbers >= start) & (numbers < start + width) & (owners[numbers] == place)
                    tables.append(table.filter(wanted))
            if len(tables) > len(schemas):
                table = joined(tables)
                yield table.take(np.argsort(self.numbers(table), kind="stable"))

    def frame(self, name: str = "runs", columns: Sequence[str] | None = None) -> pd.DataFrame:
        tables = [
            table.select([each for each in table.column_names if columns is None or each in columns])
            for table in self.windows(name)
        ]
        frame = as_frame(pa.concat_tables(tables)) if tables else pd.DataFrame()
        if name == "runs":
            frame.attrs["design"] = self.design
        return frame

    def amend(self, entry: str, more: Mapping[str, Any]) -> None:
        """Add to one of the manifest's tables."""
        if not more.items() <= self.manifest[entry].items():
            self.manifest[entry] |= more
            write_manifest(self.folder, self.manifest)

    def add(self, tables: Mapping[str, pa.Table]) -> None:
        (self.folder / PARTS).mkdir(exist_ok=True)
        self._last += 1
        for name in (name for name in TABLES if name in tables):
            with atomically(self.folder / PARTS / f"{name}-{self._last:09}.parquet") as file:
                pq.write_table(tables[name], file, row_group_size=len(tables[name]))

    def merge(self) -> None:
        for name in (name for name in TABLES if self.parts(name)):
            first = next(windows := self.windows(name))
            with (
                atomically(self.folder / f"{name}.parquet") as file,
                pq.ParquetWriter(file, first.schema) as out,
            ):
                for window in chain([first], windows):
                    out.write_table(window, row_group_size=len(window))
            for path in self.parts(name):  # oldest first, so that no failure outlasts its successful retry
                path.unlink()
        if (self.folder / PARTS).exists() and not any((self.folder / PARTS).iterdir()):
            (self.folder / PARTS).rmdir()


def write_manifest(folder: Path, manifest: Mapping[str, Any]) -> None:
    with atomically(folder / MANIFEST) as file:
        file.write(json.dumps({"format_version": FORMAT_VERSION, **manifest}, indent=1).encode() + b"\n")


@contextmanager
def writing_to(folder: Path, other_files: Sequence[str]) -> Iterator[None]:
    """Hold the folder against other sweeps. The system lets go of it if this process is killed."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file, and a sweep needs a folder.")
    if not (folder / MANIFEST).exists():
        for name in (*(f"{name}.parquet" for name in TABLES), PARTS, *other_files):
            if (folder / name).exists():
                raise ValueError(f"{folder} already holds {name}, from no sweep. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(folder / LOCK).acquire(blocking=False)
    except filelock.Timeout:
        raise ValueError(
            f"Another sweep is writing to {folder}. Let it end, or choose another folder."
        ) from None
    with held:
        for place in (folder, folder / PARTS):
            for path in place.glob(f".*{UNFINISHED}"):
                path.unlink()
        yield


def load_sweep(folder: str | os.PathLike[str], table: str = "runs") -> pd.DataFrame:
    """The "runs", "trajectories" or "agents" that a sweep has stored so far. Nothing is written or run.

    Args:
        folder: What the sweep was given as `out`.
        table: Which of the three to read.
    """
    if table not in TABLES:
        raise ValueError(f"table must be one of {', '.join(TABLES)}, not {table!r}.")
    stored = StoredSweep(folder)
    if table not in tables_for(stored.plan["trajectories"]):
        raise ValueError(f"The sweep in {folder} did not store {table}. See the plan's entry `trajectories`.")
    try:
        return stored.frame(table)
    except FileNotFoundError:  # a running sweep has just merged its parts
        return stored.frame(table)
