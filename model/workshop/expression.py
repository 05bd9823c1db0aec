"""What the workshop and its baseline share: how a run of resting and expressing is summed up and drawn."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from itinerant.agents.elementary import equation, log
from itinerant.analysis.paper_test import CAVEAT, MIN_ROWS, PaperTest, paper_test
from itinerant.model.base import Model
from itinerant.model.portrait import title_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OUTCOMES = {
    "mean_expression": "Mean share of agents expressing",
    "transitions": "Times that the majority took up or gave up expressing",
    "action_entropy": "Variety of actions within a step, in bits",
    "passes_paper_test": "Passes the paper's test (our reading; not evidence of chaos)",
}


@equation
def entropy_part(count: int, size: int) -> float:
    """What an action taken by `count` of `size` agents adds to the entropy of actions, in bits."""
    return count / size * log(size / count) / log(2.0) if count > 0 else 0.0


class ExpressionModel(Model):
    """A model whose agents can express themselves. Row 0 is left out of every measure."""

    action_names: ClassVar[tuple[str, ...]]

    def paper_test(self) -> PaperTest:
        """The paper's three indicators for the run so far."""
        return paper_test(self.diagnosed_series())

    def summary(self, diagnose: bool = True) -> dict[str, Any]:
        expression = self.history.world("expression_rate")[1:]
        majority = expression > 0.5
        summary: dict[str, Any] = {
            "n_agents": self.network.size,
            "n_ties": self.network.n_ties,
            "mean_expression": self.time_average("expression_rate"),
            "transitions": int(np.count_nonzero(majority[1:] != majority[:-1])),
            "action_entropy": self.time_average("action_entropy"),
            "frozen": not expression.any(),
        }
        if diagnose and len(expression) < MIN_ROWS:
            summary |= dict.fromkeys(PaperTest.SUMMARY)
        elif diagnose:
            summary |= self.paper_test().summary(summary["frozen"])
        return summary

    @classmethod
    def measures(cls) -> Sequence[Callable[[Any], dict[str, Any]]]:
        from itinerant.model.workshop import outcomes

        return (outcomes.late_behaviour,)

    def remarks(self, summary: Mapping[str, Any]) -> list[str]:
        if summary["passes_paper_test"] is None:
            return [f"The run is too short for the paper's test, which needs {MIN_ROWS} steps."]
        indicators = (
            "The paper's indicators: {n_ruins} ruins; residence times with skewness "
            "{residence_skewness:.2f}; a local exponent with mean {exponent_mean:.3f} and sd "
            "{exponent_sd:.3f}, whose sign changes at {exponent_sign_changes:.1%} of steps. "
            "{indicators_passed} of 3 pass."
        ).format(**summary)
        frozen = " Nobody ever expressed, so the run is frozen and fails regardless." * summary["frozen"]
        return [indicators + frozen, f"{CAVEAT} `itinerant diagnose` applies a sound test."]

    def time_average(self, name: str) -> float | None:
        values = self.history.world(name)[1:]
        return float(values.sum()) / len(values) if len(values) else None

    def figure(self) -> "Figure":
        from itinerant.analysis.figures.beliefs import series_figure
        from itinerant.analysis.figures.panel import diagnostic_panel

        series = pd.DataFrame({name: self.history.world(name) for name in self.description.diagnosed_columns})
        title = title_of(self)
        meanings = {name: self.description.columns[name] for name in series}
        if len(series) <= MIN_ROWS:
            return series_figure(series, meanings, f"{title}: too short for the paper's test", self.marks())
        if not series["expression_rate"].any():
            title += ": frozen, so it fails the paper's test whatever the indicators say"
        actions = self.history.agents("action")[1:] if self.record_agents else None
        names = [str(node) for node in self.history.nodes] if self.record_agents else []
        series = series[1:].rename(columns=meanings)
        return diagnostic_panel(
            series, self.paper_test(), title, actions, self.action_names, names, self.marks()
        )
