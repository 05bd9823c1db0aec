"""Tables of numbers that may not be one series, with a row for each step."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from itinerant.files.headings import is_heading, role_of, words
from itinerant.files.messages import Unclear, listed, quote
from itinerant.files.series_numbers import is_value
from itinerant.files.series_tables import RawTable
from itinerant.files.series_times import DAY
from itinerant.files.tables import DATE

MONTHS_AND_DAYS = (
    "january february march april may june july august september october november december "
    "januar februar märz mrz mai juni juli oktober dezember janvier février mars avril juin juillet août "
    "décembre enero marzo abril mayo agosto diciembre "
    "monday tuesday wednesday thursday friday saturday sunday"
)
# Numbered columns that divide a row's year or day: their word, and how many there are, perhaps with a total.
DIVISIONS = (("year", "q|quarter", (4,)), ("year", "m|month|column|", (12, 13)), ("day", "h|hr|hour|", (24,)))
IF_A_SERIES = "If each row is one step of a series, name its variables with --column."
WHO = "subj|subject|participant|person|patient|respondent|user|agent|student|run|who|name|seed|proband"


def is_id(name: str, column: Any, source: str) -> bool:
    """Whether the column says whose each row is. The rows of several people are not one series."""
    if not re.fullmatch(rf"({WHO})(id|no|nr|number)?|p{{0,2}}id", "".join(words(name))):
        return False
    people = [str(cell).removesuffix(".0") for cell in pd.unique(pd.Series(column))]
    if any(re.fullmatch(r"-?\d*\.\d+", person) for person in people):
        return False
    if 1 < len(people) <= len(column) / 2:
        question = f"{source} has {len(people):,} values of {quote(name)}: {listed(people)}."
        raise Unclear(f"{question} Which one's series is wanted?", where=f"{name}={people[0]}")
    return True


def check_one_series(columns: dict[str, Any], source: str, dated: bool) -> None:
    """With no time to show otherwise, labels that come in blocks or take turns mark several series."""
    for name, column in columns.items():
        codes, labels = pd.factorize(pd.Series(column))
        if not 1 < len(labels) <= len(column) / 10 or name.startswith("column ") or "." in "".join(labels):
            continue
        in_turn = np.array_equal(codes, np.arange(len(codes)) % len(labels))
        if np.all(np.diff(codes) >= 0) or (in_turn and (dated or not is_value(labels[0]))):
            question = f"{source} may hold a series for each {quote(name)}: {listed(labels)}. Which one?"
            raise Unclear(f"{question} {IF_A_SERIES}", where=f"{name}={labels[0]}")


def check_codes(table: pd.DataFrame, raw: RawTable) -> None:
    """A 99 or -999 far from all other values may stand for no answer."""
    for name, values in table.items():
        codes = values.abs().isin((99, 999, 9999))
        rest = values[~codes]
        far = codes & ((values - rest.median()).abs() > 3 * (rest.max() - rest.min()))
        if far.any() and rest.nunique() > 2:
            cell = f"row {raw.rows[far.argmax()]}, column {name!r}: {values[far].iloc[0]:g}"
            advice = "If so, write NA. If not, name the variables with --column."
            raise ValueError(f"{raw.source}, {cell} may mean no answer. {advice}")


def check_not_people(numbers: Mapping[str, np.ndarray], labels: Collection[str], source: str) -> None:
    """Where nothing tells the time, rows may be people or ties. `labels` are ids that differ by row."""
    ends = [name for name in numbers if len(name) > 1 and is_heading(name) and may_be_ids(numbers[name])]
    naming = [name for name in ends if role_of(name) in ("source", "person")]
    named = [name for name in ends if role_of(name) in ("target", "friend")]
    if naming and named:
        raise ValueError(
            f"{source} may list ties from {quote(naming[0])} to {quote(named[0])}. {IF_A_SERIES}"
        )
    for name in labels:
        if words(name) != ["id"] and {"run", "seed"}.isdisjoint(words(name)):
            raise ValueError(f"{source} has a row for each {quote(name)}, and no times. {IF_A_SERIES}")


def may_be_ids(values: np.ndarray) -> bool:
    return bool(np.any(values != values[0]) and not np.any(values > np.floor(values)))


def check_not_wide(variables: Sequence[str], clocks: Collection[np.ndarray], source: str) -> None:
    """In a table of years by months, or of days by hours, time runs along each row too."""
    times = [name for name in variables if is_a_time(name)]
    times *= len(times) > max(4, len(variables) / 2)
    for unit, word, counts in DIVISIONS:
        parts = [name for name in variables if re.fullmatch(rf"(?i)({word})[\W_]*\d\d?", name)]
        if len(parts) in counts and unit in map(unit_of, clocks):
            times = parts
    if times:
        raise ValueError(
            f"In {source}, time seems to run along each row too ({listed(times, 3)}). "
            f"Put those values below one another, in order of time. {IF_A_SERIES}"
        )


def unit_of(clock: np.ndarray) -> str:
    steps = np.abs(np.diff(clock))
    is_years = 1 in steps and np.all((clock > 1000) & (clock < 2200))
    return "year" if is_years else "day" if DAY in steps else ""


def is_a_time(heading: str) -> bool:
    """Whether `heading` is a year, a date, an hour, or the name of a month or weekday, perhaps cut short."""
    start = heading.lower().rstrip(".")
    is_named = len(start) > 2 and any(name.startswith(start) for name in MONTHS_AND_DAYS.split())
    return is_named or bool(re.fullmatch(rf"(19|20)\d\d|{DATE}", heading))
