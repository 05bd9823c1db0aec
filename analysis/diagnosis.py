"""Diagnose any table of series: the classifier's verdict beside the paper's test."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import TYPE_CHECKING, Any

from itinerant.analysis.classifier import VERDICTS, Classification, classify
from itinerant.analysis.paper_test import CAVEAT, MIN_ROWS, PaperTest, paper_test
from itinerant.files.series import Series, read_series
from itinerant.files.tables import Where

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """Both tests of one table. Print it to read it.

    Attributes:
        series: The numbers that were used (`table`), and `notes` on what was left out.
        classification: The classifier's verdict, with its evidence.
        paper_test: The paper's indicators, with the arrays behind them.
    """

    series: Series
    classification: Classification
    paper_test: PaperTest

    @property
    def verdict(self) -> str:
        """The classifier's, from `VERDICTS`."""
        return self.classification.verdict

    @property
    def passes_paper_test(self) -> bool:
        """Whether all three indicators pass, which is no evidence of chaos."""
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
        """A figure of the series and the paper's three indicators."""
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


def diagnose(
    data: Any,
    columns: Sequence[str] = (),
    *,
    where: Where = (),
    close_gaps: bool = False,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Diagnosis:
    """Diagnose an array, a DataFrame, a file (CSV, TSV, Parquet, xlsx) or the folder of a run.

    Args:
        data: A row for each step, and a column for each variable.
        columns: Those to use. By default, all but time, id and text columns.
        where: Which rows to use, as in `{"subject": 3}`.
        close_gaps: Drop rows with a gap, and treat the rest as evenly spaced.
        decimal: The decimal mark, "." or ",", where the file does not show it.
        sheet: The sheet of a workbook that has several tables.

    Examples:
        >>> import numpy as np
        >>> diagnose(np.random.default_rng(0).normal(size=100)).verdict  # too short to tell
        'undecided'
    """
    series = read_series(
        data, columns, MIN_ROWS, where=where, close_gaps=close_gaps, decimal=decimal, sheet=sheet
    )
    table = series.table.to_numpy()
    return Diagnosis(series, classify(table, list(series.table.columns)), paper_test(table))
