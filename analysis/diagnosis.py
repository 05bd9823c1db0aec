"""Diagnose any table of series: the classifier's verdict beside the paper's test."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import TYPE_CHECKING, Any

from itinerant.analysis.classifier import VERDICTS, Classification, classify
from itinerant.analysis.paper_test import CAVEAT, MIN_ROWS, PaperTest, paper_test
from itinerant.files.series import Series, read_series

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """Both tests of one table. Print it to read it."""

    series: Series
    classification: Classification
    paper_test: PaperTest

    @property
    def verdict(self) -> str:
        return self.classification.verdict

    @property
    def passes_paper_test(self) -> bool:
        return bool(self.paper_test.summary(self.series.frozen)["passes_paper_test"])

    @property
    def columns(self) -> list[str]:
        return list(self.series.table.columns)

    def summary(self) -> dict[str, Any]:
        """Everything, as plain values that JSON can hold."""
        return {
            "format_version": FORMAT_VERSION,
            "source": self.series.source,
            "n_rows": len(self.series.table),
            "columns": self.columns,
            "notes": list(self.series.notes),
            "verdict": self.verdict,
            "plain_words": self.classification.plain_words,
            "evidence": list(self.classification.evidence),
            "rows_needed": self.classification.rows_needed,
            **self.paper_test.summary(self.series.frozen),
            "paper_test_caveat": CAVEAT,
        }

    def panel(self) -> "Figure":
        from itinerant.analysis.figures.panel import diagnostic_panel

        title = f"{self.series.source}: {self.verdict.replace('_', ' ')} ({VERDICTS[self.verdict]})"
        if self.series.frozen:
            title += "\nThe run is frozen, so it fails the paper's test whatever the indicators say"
        return diagnostic_panel(self.series.table, self.paper_test, title)

    def __repr__(self) -> str:
        indicators = ", ".join(
            f"{name}: {'yes' if passes else 'no'}" for name, passes in self.paper_test.indicators.items()
        )
        sections = [
            (
                f"{self.series.source}: {len(self.series.table):,} rows",
                (f"Columns used: {', '.join(self.columns)}", *self.series.notes),
            ),
            (
                f"Verdict: {self.verdict} ({VERDICTS[self.verdict]})",
                (self.classification.plain_words, *self.classification.evidence),
            ),
            (
                f"The paper's test: {'passes' if self.passes_paper_test else 'fails'} ({indicators})",
                (CAVEAT,),
            ),
        ]
        return "\n\n".join(
            "\n".join(
                [heading, *(fill(line, 100, initial_indent="  ", subsequent_indent="    ") for line in lines)]
            )
            for heading, lines in sections
        )


def diagnose(data: Any, columns: Sequence[str] = (), **options: Any) -> Diagnosis:
    """Diagnose an array, a DataFrame, a file (CSV, TSV, Parquet, xlsx) or the folder of a run.

    Args:
        data: A row for each step, and a column for each variable.
        columns: Those to use. By default, all but time, index and text columns.
        **options: `where`, `decimal`, `sheet` and `close_gaps`, as in `where={"subject": 3}`.

    Examples:
        >>> import numpy as np
        >>> diagnose(np.random.default_rng(0).normal(size=100)).verdict  # too short to tell
        'undecided'
    """
    series = read_series(data, columns, MIN_ROWS, **options)
    table = series.table.to_numpy()
    return Diagnosis(series, classify(table, list(series.table.columns)), paper_test(table))
