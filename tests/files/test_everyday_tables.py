"""What a teacher has on their computer: tables that are no networks, and sheets of one class's friends."""

import pytest

from itinerant.files.networks import UnclearLayout, parse_network

NO_NETWORKS = [
    "id,friends/ 1,3/ 2,1/ 3,4/ 4,2/ 5,2/ 6,3",
    "Student,Contacts/ 1,2/ 2,5/ 3,1/ 4,2/ 5,3",
    "id,partner/ 1,2/ 2,1/ 3,1/ 4,2/ 5,2",
    "id,choice 1,choice 2/ 1,2,3/ 2,1,3/ 3,4,1/ 4,2,1/ 5,3,2",
    "Name,From,To/ Ann,9,12/ Bob,12,15/ Cy,9,15/ Dee,10,12",
    "Name,From,To/ Ann,Leeds,York/ Bob,York,Hull/ Cy,Hull,Leeds",
    "Date,From,To/ 1.2.2024,9,12/ 2.2.2024,12,15/ 3.2.2024,9,15",
    "From,To/ 9:00,10:00/ 10:00,11:00/ 11:00,12:00",
    "From,To,Grade/ 0,50,C/ 50,75,B/ 75,100,A",
    "From,To,Count/ 0,10,4/ 10,20,7/ 20,30,2",
    "Chapter,Start,End/ 1,1,12/ 2,12,30/ 3,30,41",
    "Name,First choice,Second choice/ Ann,Art,Chess/ Bob,Chess,Drama/ Cy,Drama,Art",
    "Student,Target/ 1,3/ 2,4/ 3,4/ 4,5/ 5,3/ 6,5",
    "Name,Target,Result/ Ann,A,B/ Bob,B,C/ Cy,C,A",
    "Before,After/ low,high/ high,high/ low,low/ mid,high",
    "Test 1,Test 2/ 3,4/ 4,5/ 5,3/ 3,5",
    "English,German/ hotel,hotel/ dog,Hund/ taxi,taxi",
    "Name,Nickname/ Ann,Ann/ Robert,Bob/ Cy,Cy/ Deirdre,Dee",
    "Child,Contact/ Ann,Mrs Lee/ Bob,Mr Fox/ Cy,Ms Ray",
    "Name,Friends/ Ann,many/ Bob,few/ Cy,many",
    "Source,Value/ coal,3/ gas,5/ wind,3",
    "Name,Mon,Tue,Wed/ Ann,1,0,1/ Bob,1,1,1/ Cy,0,1,1",
    "Mon,Tue,Wed/ 1,0,1/ 1,1,1/ 0,1,1",
    ",a,b,c,d/ a,1,.2,.3,.1/ b,.2,1,-.4,.5/ c,.3,-.4,1,.6/ d,.1,.5,.6,1",
    ",cat,dog,fox/ cat,12,1,0/ dog,2,15,1/ fox,0,0,9",
    "Ann,Rome/ Bob,Oslo/ Cy,Rome/ Dee,Oslo",
    "1,3/ 2,1/ 3,2/ 4,3/ 5,1/ 6,2/ 7,3/ 8,1/ 9,2",
    ",Ann,Bob,Cy,Dee",
    "Start,End/ 9,17/ 8,16/ 9,12/ 12,17",
    "From,To,Date/ 9,12,1.2.2024/ 12,15,1.2.2024/ 9,15,2.2.2024",
    "First name,Second name/ Ann,Lee/ Bob,Fox/ Cy,Ray",
    "Source,Target/ 100,120/ 90,95/ 80,85",
    "0.5 1.5/ 1.5 2.5/ 0.5 2.5",
    "Year,Boys,Girls/ 2001,12,14/ 2002,14,13/ 2003,13,12/ 2004,12,13",
]
FRIENDS = {"Ann": "Bob Cy", "Bob": "Ann Dee", "Cy": "Dee Eve", "Dee": "Bob Eve", "Eve": "Ann Cy", "Flo": ""}
NUMBERS = {name: str(number) for number, name in enumerate(FRIENDS, 1)}


def sheet(header, row, nobody="", names=None):
    """`row` is filled in for each child: their number `n` and `name`, and their friends `a` and `b`."""
    lines = [header]
    for name, friends in FRIENDS.items():
        a, b = [(names or {}).get(friend, friend) for friend in friends.split()] or [nobody] * 2
        lines.append(row.format(n=NUMBERS[name], name=name, a=a, b=b))
    return "\n".join(lines)


def grid(tie, blank, own):
    rows = [[own if a == b else tie if b in FRIENDS[a] else blank for b in FRIENDS] for a in FRIENDS]
    return "\n".join(map(",".join, [["", *FRIENDS], *([a, *r] for a, r in zip(FRIENDS, rows, strict=True))]))


PLAIN = "Name,Friend 1,Friend 2", "{name},{a},{b}"
NAMED = {"columns": "Name,Friend 1,Friend 2"}
SHEETS = [
    (sheet("Class 4B\nSpring term\n\n" + PLAIN[0], PLAIN[1], "-"), {}),
    (sheet("No.,Pupil,1st choice,2nd choice", "{n},{name},{a},{b}"), {}),
    (sheet("Name,Age,Gender,Friend 1,Friend 2,Notes", "{name},1{n},f,{a},{b},seen {n}"), {}),
    (sheet("Name,Best friend,Other friend", PLAIN[1], "none"), {}),
    (sheet("Name,1st,2nd", PLAIN[1]), {}),
    (sheet("Schüler;Freund 1;Freund 2", "{name};{a};{b}"), {}),
    (sheet("Name,Friends", "{name},{a} {b}"), {}),
    (sheet("Name,Friends", "{name},{a}/{b}").replace("Flo,/", "Flo,"), {}),
    (sheet("Name,Sits with", "{name},{a} & {b}").replace("Flo, & ", "Flo,"), {}),
    (sheet("Timestamp,Your name,Who are your friends?", '3/{n}/2024 9:00,{name},"{a}, {b}"'), {}),
    (sheet("Name,Friend", "{name},{a}\n{name},{b}"), {}),
    (sheet("ID,Name,Friend 1,Friend 2", "{n},{name},{a},{b}", names=NUMBERS), {}),
    (grid("✓", "", "-"), {}),
    (grid("yes", "no", ""), {}),
    (sheet(*PLAIN, "Absent"), {"nobody": "Absent"}),
    (sheet("Name,Friend", "{name},{a}\n{name},{b}", "away"), {"nobody": "away"}),
    (sheet(*PLAIN, "didn't say"), {"nobody": "didn't say"}),
    (sheet("ID,Friend 1,Friend 2", "{n},{a},{b}", "99", NUMBERS), {"nobody": 99}),
    (sheet("Name,Q1,Q2,Q3", "{name},{a},{b},Flo"), {"columns": "Name,Q1,Q2"}),
    (sheet(PLAIN[0] + ",Not with", "{name},{a},{b},Flo"), NAMED),
    (sheet("Name,Friend 1,Why,Friend 2", "{name},{a},reason {n},{b}"), NAMED),
    (sheet("Name,Other,Code", "{name},{a},1\n{name},{b},1\n{name},Flo,2"), {"where": "Code=1"}),
]


@pytest.mark.parametrize("text", NO_NETWORKS)
def test_a_table_that_is_no_network_is_a_question(text):
    with pytest.raises(UnclearLayout):
        parse_network(text.replace("/ ", "\n").encode(), "table.csv")


@pytest.mark.parametrize(("text", "choices"), SHEETS)
def test_a_class_sheet_is_read_right_or_asks(text, choices):
    if choices:
        with pytest.raises(UnclearLayout, match=f"--network-{next(iter(choices))}"):
            parse_network(text.encode(), "class.csv")
    graph = parse_network(text.encode(), "class.csv", **choices)
    name = {int(number): name for name, number in NUMBERS.items()} | {name: name for name in FRIENDS}
    assert sorted(map(name.get, graph)) == list(FRIENDS)
    ties = {frozenset((one, other)) for one, friends in FRIENDS.items() for other in friends.split()}
    assert {frozenset(map(name.get, tie)) for tie in graph.edges} == ties


def test_a_name_written_once_for_two_rows_is_refused():
    with pytest.raises(ValueError, match="row 3: who names 'Cy'"):
        parse_network(sheet("Name,Friend", "{name},{a}\n,{b}").encode(), "class.csv")


@pytest.mark.parametrize(
    "text",
    [
        sheet(*PLAIN).replace("Cy,Dee", "Cy,Dea"),
        sheet(PLAIN[0], "{name} Lee,{a},{b}"),
        sheet("ID,Name,Friend", "{n},{name},{a}").replace("Flo", "Ann"),
        grid("5", "1", ""),
    ],
    ids=["a slip", "first names only", "two Anns", "ratings"],
)
def test_a_class_sheet_that_needs_mending_is_a_question(text):
    with pytest.raises(UnclearLayout):
        parse_network(text.encode(), "class.csv")
