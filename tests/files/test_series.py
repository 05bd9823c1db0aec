import numpy as np
import pandas as pd
import pytest

from itinerant.files import series_tables
from itinerant.files.series import read_series

VALUES = np.random.default_rng(0).normal(size=(60, 2))
FRAME = pd.DataFrame({"time": np.arange(60) / 2, "calm": VALUES[:, 0], "noise": VALUES[:, 1]})
CSV = FRAME.to_csv(index=False)
DATES = pd.date_range("2024-01-01", periods=60)


def read(tmp_path, text):
    (tmp_path / "data.csv").write_bytes(text.encode())
    return read_series(tmp_path / "data.csv", min_rows=50)


def with_cell(line, column, cell):
    rows = [row.split(",") for row in CSV.splitlines()]
    rows[line - 1][column] = cell
    return "\n".join(map(",".join, rows))


SAME = {
    "plain": CSV,
    "Windows": "\ufeff" + CSV.replace("\n", "\r\n"),
    "old Mac": CSV.replace("\n", "\r"),
    "tabs": CSV.replace(",", "\t"),
    "spaces": CSV.replace(",", "   "),
    "decimal commas": CSV.replace(",", ";").replace(".", ","),
    "title": "My study, 2024\nExported,today\n\n" + CSV,
    "units": CSV.replace("\n", "\ns,mV,mV\n", 1),
    "group names": ",Mood,\n" + CSV,
    "empty rows": CSV.replace("\n", "\n\n", 3) + ",,\n,,\n",
    "totals": CSV + "Total,1,2\n",
    "commented header": "# " + CSV,
    "pandas index": FRAME.to_csv(),
    "R row names": FRAME.to_csv(sep=" ", index_label=False),
    "time last": FRAME[["calm", "noise", "time"]].to_csv(index=False),
    "time by another name": CSV.replace("time", "Zeit"),
    "newest first": FRAME[::-1].to_csv(index=False),
    "dates": FRAME.assign(time=DATES).to_csv(index=False),
    "day-first dates": FRAME.assign(time=DATES.strftime("%d/%m/%Y")).to_csv(index=False),
    "working days": FRAME.assign(time=pd.bdate_range("2024-01-01", periods=60)).to_csv(index=False),
    "text column": FRAME.assign(place="studio 2").to_csv(index=False),
}


@pytest.mark.parametrize("form", SAME)
def test_ordinary_forms_give_the_same_numbers(tmp_path, form):
    table = read(tmp_path, SAME[form]).table
    assert list(table) == ["calm", "noise"]
    assert np.array_equal(table, VALUES)


@pytest.mark.parametrize("writer", ["to_excel", "to_parquet"])
def test_binary_formats(tmp_path, writer):
    path = tmp_path / ("data.xlsx" if writer == "to_excel" else "data.parquet")
    getattr(FRAME.assign(time=DATES), writer)(path)
    assert read_series(path).table.to_numpy() == pytest.approx(VALUES)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(ValueError, match="not a readable"):
        read_series(path)


@pytest.mark.parametrize("options", [{"header": False, "index": False}, {}, {"index": False}])
def test_columns_without_names(tmp_path, options):
    assert np.array_equal(read(tmp_path, pd.DataFrame(VALUES).to_csv(**options)).table, VALUES)


@pytest.mark.parametrize(
    "data",
    [VALUES, VALUES.tolist(), FRAME, FRAME.to_numpy(), FRAME.set_index("time"), pd.DataFrame(VALUES, DATES)],
)
def test_tables_in_memory(data):
    assert np.array_equal(read_series(data).table, VALUES)


def test_it_says_what_it_left_out_and_keeps_a_variable_named_like_a_time(tmp_path):
    series = read(tmp_path, FRAME.rename(columns={"calm": "t"}).assign(who="Ann").to_csv(index=False))
    assert list(series.table) == ["t", "noise"]
    assert series.notes == ("Left out 'who': it is text.", "Left out 'time': it is a time or an index.")


def test_choosing_columns():
    assert list(read_series(FRAME, ["Noise"]).table) == ["noise"]
    with pytest.raises(ValueError, match=r"no column 'nose'.*calm, noise"):
        read_series(FRAME, ["nose"])


FAULTS = {
    "row 9, column 'calm': there is a gap": with_cell(9, 1, ""),
    "row 2, column 'calm': there is a gap": with_cell(2, 1, "NA"),
    "row 61, column 'noise': 'loud' is not a number": with_cell(61, 2, "loud"),
    "row 5, column 'calm': 'inf' is infinite": with_cell(5, 1, "inf"),
    "row 5, column 'calm': '1,234' may have a thousands": with_cell(5, 1, '"1,234"'),
    "row 2, column 'calm': '5%' is not a number": FRAME.assign(calm="5%").to_csv(index=False),
    "row 5 has 4 cells": with_cell(5, 1, "1,5"),
    "row 5: a quotation mark": with_cell(5, 1, '"1'),
    "row 12, column 'time'.*rows are missing": FRAME.drop([10, 11]).to_csv(index=False),
    "row 62, column 'time'.*repeats or goes back": pd.concat([FRAME, FRAME]).to_csv(index=False),
    "row 12, column 'calm': there is a gap": FRAME.calm.mask(FRAME.index == 10).to_csv(index=False),
    "decimal comma": FRAME.calm.to_csv(index=False).replace(".", ","),
    "has 20 rows of data.*at least 50": FRAME[:20].to_csv(index=False),
    "no rows of numbers": "time,calm\n",
    "no column of numbers": FRAME.time.to_csv(),
    "is empty": "\n",
}


@pytest.mark.parametrize("message", FAULTS)
def test_faults_are_named(tmp_path, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, FAULTS[message])


def test_a_gap_in_memory_is_named_by_its_index():
    with pytest.raises(ValueError, match="row 7, column 'calm': there is a gap"):
        read_series(FRAME.assign(calm=FRAME.calm.mask(FRAME.index == 7)))


def test_other_encodings_are_refused_with_the_remedy(tmp_path):
    (tmp_path / "data.csv").write_text(CSV, encoding="utf-16")
    with pytest.raises(ValueError, match="Save it as UTF-8"):
        read_series(tmp_path / "data.csv")


def test_limits(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="Each row should be a step"):
        read_series(np.zeros((3, 5000)), min_rows=50)
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(300_000_000)
    with pytest.raises(ValueError, match="limit is 200 MB"):
        read_series(tmp_path / "huge.csv")
    monkeypatch.setattr(series_tables, "MAX_ROWS", 100)
    with pytest.raises(ValueError, match="more than 100 rows"):
        read(tmp_path, "1\n" * 1000)
