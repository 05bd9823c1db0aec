"""Designs that draw their points from ranges, for when a grid would be too large."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import numpy as np
import pydantic
from pydantic import Field

from itinerant.agents.validation import Allowed, Checked
from itinerant.batch.entries import Whole, dotted

Ends = Annotated[tuple[int | float, int | float], Allowed("[low, high]")]


class Sample(Checked):
    method: Literal["latin_hypercube", "sobol", "sobol_indices", "morris"]
    points: Whole = Field(ge=2, le=2**30)
    seed: Whole = Field(0, ge=0, le=2**32 - 1)
    ranges: dict[str, Ends] = Field(min_length=1)

    @pydantic.field_validator("ranges", mode="before")
    @classmethod
    def _flatten(cls, ranges: Any) -> Any:
        return dotted(ranges) if isinstance(ranges, Mapping) else ranges

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if self.method.startswith("sobol") and self.points.bit_count() > 1:
            raise ValueError(
                f"sample.points must be a power of two for Sobol's sequence, such as "
                f"{2 ** self.points.bit_length()}, not {self.points}."
            )
        for name, (low, high) in self.ranges.items():
            if low >= high:
                raise ValueError(
                    f"sample.ranges.{name} must be [low, high] with low first, not {[low, high]}."
                )
        return self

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
