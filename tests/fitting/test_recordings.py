"""Recordings as people save them."""

import numpy as np
import pandas as pd
import pytest

from itinerant.files.recordings import read_recordings

NAMES = ("Rest", "Chat", "Express")
ACTIONS = [[0, 2], [-1, -1], [1, -1], [2, 0]]
SPOKEN = [[2, 0], [1, 1], [0, 0], [0, 2]]


def read(folder, text, **options):
    (file := folder / "meeting.csv").write_text(text)
    return read_recordings(file, **options)


@pytest.mark.parametrize(
    "text",
    [
        "Ann,Bob\n0,2\n,\n1,\n2,0\n",
        "Our meeting\n\nAnn;Bob\nrest;EXPRESS\nNA;NA\n\nChat;-\n2,0;0\n",
        "step,Ann,Bob\n0,0,0\n1,0,2\n4,2,0\n3,1,\n",
        ",Ann,Bob\n0,0.0,2.0\n1,,\n2,1.0,\n3,2.0,0.0\n",
        "Time (s),Ann,Bob\n0:00,0,2\n0:10,1,-1\n0:15,2,0\n",
        "step,person,action\n1,Ann,0\n1,Bob,2\n3,Ann,1\n4,Bob,0\n4,Ann,2\n",
    ],
)
def test_tables_of_actions(tmp_path, text):
    (found,) = read(tmp_path, text)
    assert (found.people, found.actions(3, NAMES).tolist()) == (["Ann", "Bob"], ACTIONS)


def test_tables_in_python_and_in_workbooks(tmp_path):
    table = pd.DataFrame(ACTIONS, columns=["Ann", "Bob"]).replace(-1, np.nan)
    table.to_excel(tmp_path / "a.xlsx", index=False), table.to_parquet(tmp_path / "a.parquet")
    for source in (table, table.astype("Int64"), table.to_numpy(), ACTIONS, *tmp_path.iterdir()):
        assert read_recordings(source)[0].actions().tolist() == ACTIONS


@pytest.mark.parametrize(
    "text",
    [
        "speaker,start,end\nAnn,0,4\nAnn,3,6.5\nBob,9,10\nAnn,5,6\nBob,15,17.5\n",
        "Start time;Duration (ms);Speaker name\n0:00:15;2500;Bob\n0:00:00,0;6500;Ann\n0:00:09;1000;Bob\n",
        "SPEAKER m 1 0 6.5 <NA> <NA> Ann <NA> <NA>\nSPEAKER m 1 9 1 <NA> <NA> Bob <NA> <NA>\n"
        "SPEAKER m 1 15 2.5 <NA> <NA> Bob <NA> <NA>\n",
    ],
)
def test_speaking_turns(tmp_path, text):
    (found,) = read(tmp_path, text)
    assert (found.people, found.actions().tolist()) == (["Ann", "Bob"], SPOKEN)
    assert read(tmp_path, text, bin_seconds=10)[0].actions(2).tolist() == [[1, 0], [0, 0]]


def test_meetings_in_one_file_stay_apart(tmp_path):
    found = read(tmp_path, "meeting,speaker,start,end\na,Ann,0,4\nb,Bob,0,9\n")
    assert [each.actions().tolist() for each in found] == [[[2]], [[2], [2]]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ann,Bob\n0,1\n\n1,3\n", "row 4: 'Bob' has the action '3'"),
        ("Ann,Bob\n0,1\n0.5,1\n", "row 3: 'Ann' has the action '0.5'"),
        ("Ann,Bob\n0,1\n1,1,1\n", "row 3 has 3 cells"),
        ("Ann,Bob,Cy\n0,1,1\n1,1\n0,0,0\n", "row 3: it has 2 of 3"),
        ("Ann,Ann\n0,1\n", "row 1: two columns"),
        ("0,1,2\n0,1,1\n2,2,0\n", "row 1: these may be"),
        ("step,Ann\n1,0\n2,1\n2,1\n", "row 4: it repeats"),
        ("step,Ann\n1,0\nx,1\n", "row 3: 'x' is not a step"),
        ("step,Ann\n1,0\n1e9,1\n", "row 3: '1e9' is not on a whole step"),
        ("speaker,start,end\nAnn,0,4\nBob,5,3\n", "row 3: the turn ends"),
        ("speaker,start,end\nAnn,0,4\nBob,soon,9\n", "row 3: 'soon' is not a time"),
        ("speaker,start,end\nAnn,0,4\n,5,9\n", "row 3: the turn has no speaker"),
        ("speaker,start,end\nAnn,0,4\nANN,5,9\n", "row 3: is 'ANN' the same person"),
        ("speaker,start,end\nAnn,0,1e12\n", "limit is"),
        ("SPEAKER m 1 0 1 <NA> <NA> A <NA> <NA>\nSPEAKER m 1 2 1\n", "row 2: a turn in RTTM"),
        ("Ann,Bob\n", "no steps"),
    ],
)
def test_a_malformed_recording_is_refused_by_its_row(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text)[0].actions(3, NAMES)
