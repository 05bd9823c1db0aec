"""Speaking turns, from a table or an RTTM file, and how much each person speaks in each bin of time."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from itinerant.files.headings import words
from itinerant.files.messages import quote
from itinerant.files.tables import MISSING, Cells, to_number

BIN_SECONDS = 5.0
PERSON = {"speaker", "person", "who", "name", "participant", "talker", "agent", "node", "spk", "tier"}
START = {"start", "onset", "begin", "from", "starttime", "tmin"}
END = {"end", "stop", "offset", "to", "finish", "endtime", "tmax"}
LENGTH = {"duration", "length", "dur"}
MEETING = {"meeting", "session", "recording", "file", "group", "conversation"}
UNITS = {"ms": 1e-3, "msec": 1e-3, "milliseconds": 1e-3, "min": 60.0, "minute": 60.0, "minutes": 60.0}
RTTM = ("SPEAKER", "SPKR-INFO")
CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)")


class Turn(NamedTuple):
    speaker: str
    start: float
    end: float
    where: str  # its file and row


def to_seconds(text: str, unit: float = 1.0) -> float:
    """A number, or a time such as 1:02:03.5 or 02:03. NaN for anything else."""
    if found := CLOCK.fullmatch(text):
        return 3600 * int(found[1] or 0) + 60 * int(found[2]) + float(found[3].replace(",", "."))
    return math.nan if (number := to_number(text)) is None else number * unit


def column_of(header: Sequence[str], names: set[str]) -> int | None:
    """The column whose heading has one of `names` soonest, and is the shortest."""
    found = [
        (position, len(words(heading)), place)
        for place, heading in enumerate(header)
        for position, word in enumerate(words(heading))
        if word in names
    ]
    return min(found)[2] if found else None


class Names:
    """Keeps a slip of the keys from making one person into two."""

    def __init__(self) -> None:
        self.spellings: dict[str, str] = {}

    def checked(self, name: str, where: str) -> str:
        name = unicodedata.normalize("NFC", name)
        plain = " ".join(unicodedata.normalize("NFKC", name).casefold().rstrip(".,").split())
        if (known := self.spellings.setdefault(plain, name)) != name:
            raise ValueError(
                f"{where}: is {quote(name)} the same person as {quote(known)}? Spell them alike, or apart."
            )
        return name


def read_turns(cells: Cells, name: str) -> dict[str, list[Turn]] | None:
    """The turns of each meeting, or None if the table is not one of turns."""
    is_rttm = any(row[0] in RTTM and len(row) > 7 and row[2].isdecimal() for row in cells.rows[:20] if row)
    if (rows := _rttm_rows(cells, name) if is_rttm else _table_rows(cells, name)) is None:
        return None
    meetings, names = defaultdict(list), Names()
    for meeting, turn in rows:
        meetings[meeting].append(turn._replace(speaker=names.checked(turn.speaker, turn.where)))
    if not meetings:
        raise ValueError(f"{name} has no speaking turns.")
    return {name if len(meetings) == 1 else f"{name} ({each})": turns for each, turns in meetings.items()}


def _rttm_rows(cells: Cells, name: str) -> Iterator[tuple[str, Turn]]:
    for row, line in zip(cells.rows, cells.lines, strict=True):
        if row[0].startswith(";;") or (row[0] != "SPEAKER" and row[0].isupper() and len(row) > 7):
            continue  # a comment, or an entry about words or noises
        if row[0] != "SPEAKER" or not 8 <= len(row) <= 10:
            raise ValueError(
                f"{name}, row {line}: a turn in RTTM reads "
                "SPEAKER MEETING 1 START DURATION <NA> <NA> NAME <NA> <NA>."
            )
        yield row[1], _turn(row[7], row[3], row[4], True, (1.0, 1.0), f"{name}, row {line}")


def _table_rows(cells: Cells, name: str) -> Iterator[tuple[str, Turn]] | None:
    for top, header in enumerate(cells.rows[:10]):
        who, start, end, length = (column_of(header, each) for each in (PERSON, START, END, LENGTH))
        last = length if end is None else end
        if start is not None and last is not None and start != last:
            if who is None:
                raise ValueError(f"{name}, row {cells.lines[top]}: no column is headed speaker.")
            return _turns_below(cells, top, (who, start, last), end is None, name)
        if who is not None and start is not None and who != start:
            raise ValueError(f"{name}, row {cells.lines[top]}: no column is headed end or duration.")
    return None


def _turns_below(
    cells: Cells, top: int, columns: tuple[int, int, int], is_length: bool, name: str
) -> Iterator[tuple[str, Turn]]:
    header = cells.rows[top]
    units = [next((UNITS[w] for w in words(header[place]) if w in UNITS), 1.0) for place in columns[1:]]
    meeting = column_of([*(h if place not in columns else "" for place, h in enumerate(header))], MEETING)
    cells.drop(top)
    cells.check_width(len(header), name)
    for row, line in zip(cells.rows, cells.lines, strict=True):
        if row != header:
            filled = row + [""] * len(header)
            who, start, last = (filled[place] for place in columns)
            turn = _turn(who, start, last, is_length, units, f"{name}, row {line}")
            yield "" if meeting is None else filled[meeting], turn


def _turn(who: str, first: str, last: str, is_length: bool, units: Sequence[float], where: str) -> Turn:
    if who in MISSING or who == "<NA>":
        raise ValueError(f"{where}: the turn has no speaker.")
    start, end = times = [to_seconds(text, unit) for text, unit in zip((first, last), units, strict=True)]
    for text, time in zip((first, last), times, strict=True):
        if not 0 <= time < math.inf:
            raise ValueError(f"{where}: {quote(text)} is not a time. Give seconds from 0 up, or h:mm:ss.")
    if not is_length and end < start:
        raise ValueError(f"{where}: the turn ends at {last}, before it starts at {first}.")
    return Turn(who, start, start + end if is_length else end, where)


def binned(
    turns: list[Turn], name: str, seconds: float | None, max_steps: int, max_cells: int
) -> tuple[list[Hashable], np.ndarray, None, list[str]]:
    """The speakers, and the share of each bin for which each speaks: the fields of a `Recording`."""
    seconds = seconds or BIN_SECONDS
    first, last = min(turn.start for turn in turns), max(turn.end for turn in turns)
    origin = first if first > last - first else 0.0  # times of day, which do not count from the start
    by_speaker = defaultdict(list)
    for turn in sorted(turns):
        by_speaker[turn.speaker].append((turn.start, turn.end))
    steps = max(math.ceil(min(round((last - origin) / seconds, 9), 1e18)), 1)
    if steps > max_steps or steps * len(by_speaker) > max_cells:
        raise ValueError(
            f"{name} comes to {steps:,} bins of {seconds:g} s, and the limit is "
            f"{min(max_steps, max_cells // len(by_speaker)):,}. Check its times, or take longer bins."
        )
    edges = origin + seconds * np.arange(steps + 1)
    spoken = np.column_stack([_spoken_by(edges, np.array(each)) for each in by_speaker.values()])
    remark = f"cut the turns into bins of {seconds:g} s, from second {origin:.10g}"
    return list(by_speaker), (np.diff(spoken, axis=0) / seconds).round(6), None, [remark]


def _spoken_by(times: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """How long one person has spoken by each of `times`. Where their turns overlap, that counts once."""
    ends = np.maximum.accumulate(turns[:, 1])
    starts = np.maximum(turns[:, 0], np.r_[-math.inf, ends[:-1]])
    totals = np.cumsum(ends - starts)
    return np.interp(times, np.c_[starts, ends].ravel(), np.c_[totals - (ends - starts), totals].ravel())


def actions_of(shares: np.ndarray, choices: int) -> np.ndarray:
    """0 for silence, 1 for under half of the bin and 2 for more. With two choices, 1 for half or more."""
    return (shares >= 0.5).astype(np.int64) + ((shares > 0) & (choices > 2))
