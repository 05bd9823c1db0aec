"""What `fit` found, as numbers and in words."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from itinerant.batch.fitting.baselines import MODEL, Comparison
from itinerant.batch.fitting.tracking import paragraphs, with_error

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Fitted:
    """What `fit` found. Print it for a report, whose baselines are scored on any held-out recordings.

    Attributes:
        values: The estimates, by name.
        intervals: Their 95% intervals.
        undetermined: The parameters whose interval is ended by a range, and not by the data.
        log_likelihood: Of the fitted recordings, in nats.
        error: Its standard error from the filter's own luck; 0 where it is exact.
        held_out_log_likelihood: Of the held-out recordings, or None.
        baselines: The log-likelihood of each simple baseline, by name.
        comparison: A table of the model and the baselines.
        verdict: That comparison in plain words.
        notes: What to beware of.
    """

    title: str
    seed: int
    recordings: list[str]
    held_out: list[str]
    values: dict[str, float]
    ranges: dict[str, tuple[float, float]]
    intervals: dict[str, tuple[float, float]]
    undetermined: list[str]
    log_likelihood: float
    error: float
    particles: int  # in the search
    by_agent: bool
    lapse: float
    compared: Comparison
    notes: list[str]

    @property
    def baselines(self) -> dict[str, float]:
        return self.compared.baselines

    @property
    def comparison(self) -> pd.DataFrame:
        return self.compared.table

    @property
    def held_out_log_likelihood(self) -> float | None:
        return float(self.compared.by_step[MODEL].sum()) if self.held_out else None

    @property
    def verdict(self) -> str:
        if self.held_out:
            return f"On held-out data, t{self.compared.verdict[1:]}"
        return f"{self.compared.verdict} Nothing was held out, which flatters the model."

    def figure(self) -> "Figure":
        """Each estimate within its range, and the model beside the baselines."""
        from itinerant.analysis.figures.tracking import fit_figure

        estimates = {
            name: (value, self.intervals.get(name), self.ranges[name], name in self.undetermined)
            for name, value in self.values.items()
        }
        return fit_figure(self._heading, estimates, self.comparison.per_decision, self.verdict)

    def summary(self) -> dict[str, Any]:
        """The results as plain data, as `itinerant fit --json` prints them."""
        plain = {name: value for name, value in vars(self).items() if name != "compared"}
        more = ("held_out_log_likelihood", "baselines", "verdict")
        return plain | {"decisions": self.compared.decisions} | {name: getattr(self, name) for name in more}

    @property
    def _heading(self) -> str:
        count = len(self.recordings)
        return f"{self.title}, fitted to {self.recordings[0] if count == 1 else f'{count} recordings'}"

    def __repr__(self) -> str:
        width = max(map(len, self.values))
        lines = [
            f"{self._heading}. Seed {self.seed}",
            f"Log-likelihood {with_error(self.log_likelihood, self.error)}",
            "",
        ]
        for name, value in self.values.items():
            interval = "95% from {:.4g} to {:.4g}".format(*self.intervals[name]) if self.intervals else ""
            lines.append(f"  {name:<{width}}  {value:<10.4g} {interval}".rstrip())
        if self.undetermined:
            lines += paragraphs(
                [
                    f"The data do not determine {', '.join(self.undetermined)}: the ranges that were given, "
                    "and not the data, end those intervals. Widen a range, fix a parameter, or add data."
                ]
            )
        scope = "held-out decision" if self.held_out else "decision"
        lines += [f"\nLog-likelihood for each {scope} (higher is better):", *self.compared.lines()]
        return "\n".join(lines + paragraphs([self.verdict, *self.notes]))
