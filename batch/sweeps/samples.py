"""Designs that draw their points from ranges, for when a grid would be too large."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from itinerant.agents.declarations import unknown_name
from itinerant.batch.sweeps.entries import as_list, as_table, dotted
from itinerant.model.settings import whole_number

METHODS = ("latin_hypercube", "sobol", "sobol_indices", "morris")


@dataclass(frozen=True)
class Sample:
    method: str
    points: int
    seed: int
    ranges: dict[str, Sequence[float]]

    @classmethod
    def read(cls, given: Any) -> Self:
        table = as_table("[sample]", given, ("method", "points", "seed", "ranges"))
        for name in ("method", "points", "ranges"):
            if not table.get(name):
                raise ValueError(
                    f"[sample] needs a method, a number of points and ranges, and has no {name}."
                )
        if table["method"] not in METHODS:
            raise unknown_name(table["method"], METHODS, "[sample] method")
        points = whole_number("[sample] points", table["points"], 2, 2**30)
        if table["method"].startswith("sobol") and points.bit_count() > 1:
            raise ValueError(
                f"[sample] points must be a power of two for Sobol's sequence, such as "
                f"{2 ** points.bit_length()}, not {points}."
            )
        ranges = dotted(as_table("[sample.ranges]", table["ranges"]))
        for name, ends in ranges.items():
            ranges[name] = ends = list(as_list(f"[sample.ranges] {name}", ends))
            if len(ends) != 2 or not all(isinstance(end, int | float) for end in ends) or ends[0] >= ends[1]:
                raise ValueError(f"[sample.ranges] {name} must be [low, high] with low first, not {ends!r}.")
        seed = whole_number("[sample] seed", table.get("seed", 0), 0, 2**32 - 1)
        return cls(table["method"], points, seed, ranges)

    @property
    def size(self) -> int:
        """The number of cells. Each point of a sensitivity design brings some neighbours."""
        count = len(self.ranges)
        return self.points * {"sobol_indices": count + 2, "morris": count + 1}.get(self.method, 1)

    def columns(self, whole: Mapping[str, bool]) -> dict[str, np.ndarray]:
        """Each parameter's value in each cell. Whole numbers are all equally likely, both ends included."""
        found = {}
        for (name, (low, high)), unit in zip(self.ranges.items(), self._unit_points().T, strict=True):
            if whole[name]:
                found[name] = np.minimum(np.floor(low + unit * (high - low + 1)), high).astype(np.int64)
            else:
                found[name] = np.minimum(low + unit * (high - low), high)
        return found

    def _unit_points(self) -> np.ndarray:
        from SALib.sample import morris, sobol
        from scipy.stats import qmc

        count = len(self.ranges)
        problem = {"num_vars": count, "names": list(self.ranges), "bounds": [[0.0, 1.0]] * count}
        if self.method == "sobol_indices":
            return sobol.sample(problem, self.points, calc_second_order=False, seed=self.seed)
        if self.method == "morris":
            return morris.sample(problem, self.points, seed=self.seed)
        engine = qmc.Sobol if self.method == "sobol" else qmc.LatinHypercube
        return engine(count, rng=self.seed).random(self.points)
