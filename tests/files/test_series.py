import calendar

import numpy as np
import pandas as pd
import pytest

from itinerant.files import series_tables
from itinerant.files.series import read_series

VALUES = np.random.default_rng(0).normal(size=(60, 2))
FRAME = pd.DataFrame({"time": np.arange(60) / 2, "calm": VALUES[:, 0], "noise": VALUES[:, 1]})
CSV = FRAME.to_csv(index=False)
DATES = pd.date_range("2024-01-01", periods=60)


def read(tmp_path, text, **options):
    (tmp_path / "data.csv").write_bytes(text.encode())
    return read_series(tmp_path / "data.csv", min_rows=50, **options)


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
    series = read(tmp_path, FRAME.rename(columns={"calm": "t"}).assign(place="hall").to_csv(index=False))
    assert list(series.table) == ["t", "noise"]
    assert series.notes == ("Left out 'place': it is text.", "Left out 'time': it is a time or an index.")


def test_choosing_columns():
    assert list(read_series(FRAME, ["Noise"]).table) == ["noise"]
    with pytest.raises(ValueError, match=r"no column 'nose'.*'calm', 'noise'"):
        read_series(FRAME, ["nose"])


FAULTS = {
    "row 9, column 'calm': there is a gap": with_cell(9, 1, ""),
    "row 2, column 'calm': there is a gap": with_cell(2, 1, "NA"),
    "row 61, column 'noise': 'loud' is not a number": with_cell(61, 2, "loud"),
    "row 5, column 'calm': 'inf' is infinite": with_cell(5, 1, "inf"),
    "row 5, column 'calm': '1,23' is not written like": with_cell(5, 1, '"1,23"'),
    "row 2, column 'calm': '5 kg' is not a number": FRAME.assign(calm="5 kg").to_csv(index=False),
    "row 5, column 'calm': '5%' is not written like": with_cell(5, 1, "5%"),
    "row 5 has 4 cells": with_cell(5, 1, "1,5"),
    "row 5: a quotation mark": with_cell(5, 1, '"1'),
    "row 12, column 'time'.*rows are missing": FRAME.drop([10, 11]).to_csv(index=False),
    "row 62, column 'time'.*repeats or goes back": pd.concat([FRAME, FRAME]).to_csv(index=False),
    "row 12, column 'calm': there is a gap": FRAME.calm.mask(FRAME.index == 10).to_csv(index=False),
    "row 62, column 'calm': there is a gap": FRAME[["calm", "noise"]].to_csv(index=False) + "\n0.1,0.2\n",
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


@pytest.mark.parametrize(("encoding", "name"), [("utf-16", "UTF-16"), ("cp1252", "cp1252")])
def test_excels_encodings_are_read_and_named(tmp_path, encoding, name):
    (tmp_path / "data.csv").write_text(CSV.replace("calm", "Größe"), encoding=encoding)
    series = read_series(tmp_path / "data.csv")
    assert list(series.table) == ["Größe", "noise"]
    assert f"Read the text as {name}." in series.notes


def repeated(header, *rows):
    return "\n".join([*filter(None, [header]), *rows * 30])


@pytest.mark.parametrize(
    ("text", "options", "numbers"),
    [
        (repeated("a;b", "1.008,50;1", "999,25;2"), {}, [1008.5, 999.25]),
        (repeated("a;b", "1 008;1", "999;2"), {}, [1008, 999]),
        (repeated("a;b", "1.008;0,5", "999;2"), {}, [1008, 999]),
        (repeated("a;b", "1.008;1", "999;2"), {"decimal": ","}, [1008, 999]),
        (repeated("a,b", '"1,008.5",1', "999,2"), {}, [1008.5, 999]),
        (repeated("a,b", "1.008,1", "2.125,2"), {}, [1.008, 2.125]),
        (repeated("a,b", "51.2%,1", "7%,2"), {}, [51.2, 7]),
        (repeated("a", "1 008", "999"), {}, [1008, 999]),
        (repeated("a", "19,66", "20,5"), {}, [19.66, 20.5]),
        (repeated("", "19,66", "20,05"), {}, [19.66, 20.05]),
        (repeated("", "19,66", "20,15"), {"decimal": ","}, [19.66, 20.15]),
        (repeated("", "19,66", "20,15"), {"decimal": "."}, [19, 20]),
    ],
)
def test_numbers_as_spreadsheets_show_them(tmp_path, text, options, numbers):
    assert read(tmp_path, text, **options).table.iloc[:2, 0].tolist() == numbers


@pytest.mark.parametrize(
    "text",
    [
        repeated("a;b", "1.008;1", "999;2"),
        repeated("a,b", '"1,008",1', "999,2"),
        repeated("", "19,66", "20,15"),
    ],
)
def test_an_ambiguous_number_is_a_question(tmp_path, text):
    with pytest.raises(ValueError, match="--decimal"):
        read(tmp_path, text)


def hours_from(day):
    return pd.date_range(day, periods=60, freq="h", tz="Europe/Berlin").tz_localize(None)


HOURS = hours_from("2024-01-30")
CLOCKS = {
    "date and time": {"date": HOURS.strftime("%d.%m.%Y"), "time": HOURS.strftime("%H:%M")},
    "date and hour": {"date": HOURS.date, "hour": HOURS.hour},
    "spring": {"when": hours_from("2024-03-30")},
    "autumn": {"date": hours_from("2024-10-26").date, "time": hours_from("2024-10-26").time},
    "dates as numbers": {"Datum": DATES.strftime("%Y%m%d")},
    "German": {"Jahr": DATES.year, "Monat": DATES.month, "Tag": DATES.day},
    "calendar": {"date": DATES, "weekday": DATES.day_of_week, "DOY": DATES.day_of_year},
    "a week by another name": {"viikonpäivä": DATES.day_of_week, "date": DATES},
    "diary": {"subjno": 7, "dayno": np.arange(60) // 6 + 1, "beep": np.arange(60) % 6 + 1},
}


@pytest.mark.parametrize("form", CLOCKS)
def test_times_in_several_columns_are_no_variables_and_show_gaps(tmp_path, form):
    frame = pd.DataFrame(CLOCKS[form] | {"calm": VALUES[:, 0], "noise": VALUES[:, 1]})
    assert np.array_equal(read(tmp_path, frame.to_csv(index=False)).table, VALUES)
    with pytest.raises(ValueError, match=r"row 42.*rows are missing"):
        read(tmp_path, frame.drop([40, 41]).to_csv(index=False))


def test_a_diary_is_read_one_person_at_a_time(tmp_path):
    one = pd.DataFrame(CLOCKS["diary"] | {"mood": VALUES[:, 0]})
    other = one.assign(subjno=8, mood=pd.Series(VALUES[:, 1]).drop(3)).drop(20)
    text = pd.concat([one, other]).to_csv(index=False)
    with pytest.raises(ValueError, match="--where subjno=7"):
        read(tmp_path, text)
    assert np.array_equal(read(tmp_path, text, where="subjno=7").table, VALUES[:, :1])
    closed = read(tmp_path, text, where={"subjno": 8}, close_gaps=True)
    assert np.array_equal(closed.table.mood, np.delete(VALUES[:, 1], [3, 20]))


def wide(names):
    return dict.fromkeys(names, VALUES[:, 1])


ROW = np.arange(60)
DOUBTFUL = {
    "a series for each 'group'": {"group": np.where(ROW < 30, "a", "b")},
    "a series for each 'Child'": {"Child": ROW // 20 + 1, "day": ROW % 20 + 1},
    "a series for each 'measure'": {"measure": ["pulse", "mood"] * 30},
    "a series for each 'team'": {"date": DATES[ROW // 2], "team": [1, 2] * 30},
    "ties from 'id' to 'friend'": {"id": ROW + 1, "friend": ROW * 7 % 60 + 1},
    "ties from 'source' to 'target'": {"source": ROW * 11 % 60, "target": ROW * 7 % 60},
    "a row for each 'Pupil', and no times": {"Pupil": ROW + 1},
    "along each row too .'Jan'": {"Year": 1950 + ROW} | wide(calendar.month_abbr[1:]),
    "along each row too .'1'": {"Year": 1950 + ROW} | wide(range(1, 13)),
    "along each row too .'Q1'": {"Year": 1950 + ROW} | wide(["Q1", "Q2", "Q3", "Q4"]),
    "along each row too .'0:00'": {"date": DATES} | wide(f"{hour}:00" for hour in range(24)),
    "row 5, column 'mood': -999 may mean no answer": {"mood": np.where(ROW == 3, -999, ROW * 3 % 7)},
}


@pytest.mark.parametrize("message", DOUBTFUL)
def test_what_may_not_be_one_series_is_a_question_that_naming_the_variables_settles(tmp_path, message):
    text = pd.DataFrame(DOUBTFUL[message] | {"calm": VALUES[:, 0]}).to_csv(index=False)
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text)
    assert np.array_equal(read(tmp_path, text, columns="calm").table, VALUES[:, :1])


@pytest.mark.parametrize(
    ("first", "variables"),
    [
        ({"id": ROW + 1}, {"count": ROW * 7 % 60 + 1}),
        ({"id": ROW + 1, "date": DATES}, {"friends": ROW * 7 % 60 + 1}),
        ({"date": DATES}, wide(["Q1", "Q2", "Q3", "Q4"])),
        ({"step": ROW}, wide(["Jan", "May", "June", "Bob", "Ann"])),
        ({"step": ROW}, wide(map(str, range(1, 13)))),
        ({"date": DATES}, wide(["101", "205", "307"])),
    ],
)
def test_series_that_only_resemble_those_are_read(tmp_path, first, variables):
    table = read(tmp_path, pd.DataFrame(first | variables).to_csv(index=False)).table
    assert table.to_dict("list") == {name: list(values) for name, values in variables.items()}


def test_a_condition_needs_a_value():
    with pytest.raises(ValueError, match="COLUMN=VALUE"):
        read_series(FRAME.assign(group=["a", ""] * 30), where="group")


def test_a_table_sorted_by_its_values_is_refused(tmp_path):
    frame = pd.DataFrame({"year": 1950 + ROW, "calm": VALUES[:, 0]}).sort_values("calm")
    with pytest.raises(ValueError, match="repeats or goes back"):
        read(tmp_path, frame.to_csv(index=False))


def test_numbered_columns_are_a_header(tmp_path):
    frame = pd.DataFrame(VALUES[:, [0, 1, 0]], columns=[101, 102, 103])
    assert np.array_equal(read(tmp_path, frame.to_csv(index=False)).table, frame)


def test_ages_before_the_present_run_backwards():
    assert np.array_equal(read_series(FRAME.rename(columns={"time": "Age_BP"})).table, VALUES[::-1])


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
