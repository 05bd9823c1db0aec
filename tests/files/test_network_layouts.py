"""Tables as people keep them are read right, or ask."""

import gzip
import io
import json
from itertools import product

import networkx as nx
import pandas as pd
import pytest
from click.testing import CliRunner

from itinerant.batch.sweeps.plan import Plan
from itinerant.cli import main
from itinerant.files.networks import UnclearLayout, parse_contacts, parse_network, preview_network

PEOPLE = ["Ann", "Bob", "Cy", "Dee"]
TIES = {frozenset(pair) for pair in [("Ann", "Bob"), ("Ann", "Cy"), ("Bob", "Cy")]}
ALL_PAIRS = [(a, b, frozenset((a, b)) in TIES) for a, b in product(PEOPLE, PEOPLE)]


def parse(text, **choices):
    return parse_network(text.replace("/ ", "\n").encode(), "ties.csv", **choices)


def ties(graph):
    return {frozenset(edge) for edge in graph.edges}


@pytest.mark.parametrize(
    "text",
    [
        "Student,Friend 1,Friend 2,Friend 3/ Ann,Bob,Cy,/ Bob,Cy,,/ Cy,Ann,Bob,/ Dee,,,",
        "Timestamp,Your name,First choice,Second choice/ 1/2/24,Ann,Bob,Cy/ 1/2/24,Bob,Cy/ 1/3/24,Dee",
        "Name,Gender,Friend 1,Friend 2/ Ann,f,Bob,Cy/ Bob,m,Cy,NA/ Cy,m,-,N/A/ Dee,f,none,–",
        'Name,Friends/ Ann,"Bob, Cy"/ Bob,Cy/ Cy,/ Dee,',
        "Name,Friends/ Ann,Bob;Cy/ Bob,Cy;Ann/ Cy,Ann;Bob/ Dee,",
        'from,to,weight/ Ann,Bob,"1,200.5"/ Bob,Cy,1 200/ Cy,Ann,"0,5"/ Cy,Dee,0.000',
        "Friend 2,Friend 1,Student/ Cy,Bob,Ann/ ,Cy,Bob/ ,,Dee",
        "Name,Friends/ Ann,Bob,Cy/ Bob,Cy/ Dee",
        "Name;Who do you play with?/ Ann;Bob and Cy/ Bob;Cy/ Cy;Ann/ Dee;nobody",
        'Name,Friends/ Ann,"Bob\nCy"/ Bob,Cy/ Dee,',
        "Ann,Bob,Cy/ Bob,Cy/ Cy/ Dee",
        "Student ID,Student name,Friend/ 1,Ann,Bob/ 2,Bob,Cy/ 3,Cy,Ann/ 4,Dee,",
        "wave,ego_id,alter_id/ 1,Ann,Bob/ 1,Bob,Cy/ 2,Cy,Ann/ 2,Dee,NA",
        *(
            f"{header}/ Ann;Bob/ Bob;Cy/ Cy;Ann/ Dee;-"
            for header in ("Name;Best friend", "Child;Friend", "Von;Nach", "Source;Cible", "Name;Mentor")
        ),
        "# source, target, time/ Ann Bob 0/ Bob Cy 0/ Cy Ann 5/ Dee",
        "ego,alter,advice/ " + "/ ".join(f"{a},{b},{tie:d}" for a, b, tie in ALL_PAIRS),
        "ego,alter,knows/ " + "/ ".join(f"{a},{b},{'x' * tie}" for a, b, tie in ALL_PAIRS),
        ";Ann;Bob;Cy;Dee;Summe/ Ann;0;1;1;0;2/ Bob;0;0;1;0;1/ Cy;0;0;0;0;0/ Dee;0;0;0;0;0/ Summe;0;1;2;0;3",
        ",Ann,Bob,Cy,Dee,Given/ Ann,0,1,1,0,2/ Bob,0,0,1,0,1/ Cy,0,0,0,0,0/ Dee,0,0,0,0,0/ Got,0,1,2,0,",
        "Name,Ann,Bob,Cy,Dee,Total/ Ann,-,x,X,,2/ Bob,,-,x,,1/ Cy,,,-,,0/ Dee,,,,-,0",
        "No,Name,Ann,Bob,Cy,Dee/ 1,Ann,0,1,1,0/ 2,Bob,1,0,0,0/ 3,Cy,0,1,0,0/ 4,Dee,0,0,0,0",
        "Class,Name,Ann,Bob,Cy,Dee/ 4b,Ann,,x,x,/ 4b,Bob,x,,,/ 4a,Cy,,x,,/ 4a,Dee,,,,",
        "Name,Age,Ann,Bob,Cy,Dee/ Ann,9,0,1,1,0/ Bob,8,1,0,0,0/ Cy,9,0,1,0,0/ Dee,9,0,0,0,0",
        "Ann,Bob,Cy,Dee,Name,No/ 0,1,1,0,Ann,1/ 1,0,0,0,Bob,2/ 0,1,0,0,Cy,3/ 0,0,0,0,Dee,4",
        "*Partition p/ *Vertices 4/ 1/ 1/ 2/ 2/ *Network small/ *Vertices 2/ *Edges/ 1 2/ *Network main/ "
        '*Vertices 4/ 1 "Ann"/ 2 "Bob"/ 3 "Cy"/ 4 "Dee"/ *Arcs/ 1 2/ 2 3/ 3 1/ *Vector v/ *Vertices 4/ 0.5',
        '<gexf xmlns="http://www.gexf.net/1.3"><graph><attributes class="node"><attribute id="0" '
        'type="listfloat"/></attributes><nodes><node id="a" label="Ann"/><node id="b" label="Bob"/>'
        '<node id="c" label="Cy"/><node id="d" label="Dee"/></nodes><edges><edge source="a" target="b"/>'
        '<edge source="b" target="c"/><edge source="c" target="a"/><edge source="a" target="d" weight="0"/>'
        "</edges></graph></gexf>",
    ],
)
def test_a_triangle_and_a_loner(text):
    graph = parse(text)
    assert (set(graph), ties(graph)) == (set(PEOPLE), TIES)


@pytest.mark.parametrize(
    ("text", "choices", "edges"),
    [
        ("Ann,Bob/ Cy,Dee", {"header": False}, [("Ann", "Bob"), ("Cy", "Dee")]),
        ("Kuka,Kenet/ Ann,Bob/ Bob,Cy", {"header": "yes"}, [("Ann", "Bob"), ("Bob", "Cy")]),
        ("Name,Friend,Enemy/ A,B,C/ B,A,C/ C,A,B", {"columns": "Name,Enemy"}, [("A", "C"), ("B", "C")]),
        ("from,to,kind/ A,B,like/ B,C,dislike", {"where": {"kind": "like"}}, [("A", "B")]),
        ("from,to,mutual/ 1,2,0/ 2,3,1/ 3,4,1", {"columns": ["from", "to", "mutual"]}, [(2, 3), (3, 4)]),
        ("class,from,to/ 1,1,2/ 1,2,3/ 2,1,3", {"where": "class=2"}, [(1, 3)]),
        ("1 2 0/ 2 3 0/ 1 3 7", {"columns": [1, 2]}, [(1, 2), (1, 3), (2, 3)]),
        ("id,friend/ 1,2/ 2,0/ 3,0/ 4,3", {"nobody": [0]}, [(1, 2), (3, 4)]),
        ("from,to/ NA,ZA/ ZA,BW", {"nobody": "-"}, [("NA", "ZA"), ("ZA", "BW")]),
        ('Name,Friend/ A,"X, Y"/ B,A/ C,', {"layout": "nominations"}, [("A", "X"), ("A", "Y"), ("A", "B")]),
        (
            ",tea,ball/ A,1,0/ B,1,1/ C,0,0",
            {"layout": "two-mode"},
            [("A", "tea"), ("B", "tea"), ("B", "ball")],
        ),
        ("No,Name,Z,A,B,C/ 1,A,2,0,0,0/ 2,B,0,0,0,1/ 3,C,0,0,0,0", {"layout": "matrix"}, ["AZ", "BC"]),
        ('*Vertices 3/ *Arcs :1 "likes"/ 1 2/ *Arcs :2 "hates"/ 2 3', {"part": "1"}, [(1, 2)]),
    ],
)
def test_what_is_unclear_asks_and_the_choice_settles_it(text, choices, edges):
    with pytest.raises(UnclearLayout, match=f"--network-{next(iter(choices))}"):
        parse(text)
    assert ties(parse(text, **choices)) == set(map(frozenset, edges))


@pytest.mark.parametrize(
    "text",
    [
        "Name,Age,Gender/ Ann,12,f/ Bob,11,m/ Cy,12,m",
        "Name,Town/ Ann,Rome/ Bob,Oslo/ Cy,Rome",
        "Name,Choice/ Ann,Pizza/ Bob,Pasta/ Cy,Pizza",
        "Name,Number of friends/ Ann,3/ Bob,2/ Cy,2",
        "First name,Last name/ Ann,Lee/ Lee,Ray/ Bob,Fox",
        "id,score/ 1,3/ 2,1/ 3,4/ 4,1",
        "id,maths,art/ 1,3,4/ 2,1,3/ 3,4,1/ 4,1,1/ 5,2,2",
        "Ann,12/ Bob,11/ Cy,12/ Dee,13",
        "source,weight/ A,1/ B,2/ C,1",
        "1 2 3 4 5 6/ 2 1",
    ],
)
def test_a_table_of_traits_is_no_network(text):
    with pytest.raises(UnclearLayout):
        parse(text)


@pytest.mark.parametrize(
    "graph", [nx.balanced_tree(2, 3), nx.karate_club_graph(), nx.cycle_graph(6), nx.star_graph(9)]
)
def test_adjacency_lists(graph):
    assert ties(parse("\n".join(nx.generate_adjlist(graph)))) == ties(graph)


def test_short_rows_below_a_header_are_no_title():
    graph = parse(
        "Lapsi,A,B,C,D/ Eve,Ann/ Ann,Bob,Cy,Dee,Flo/ Bob,Ann,Cy,Dee,Flo", header=True, layout="nominations"
    )
    assert sorted(graph["Eve"]) == ["Ann"]


@pytest.mark.parametrize(("text", "header"), [(",A,B/ A,0,1/ B,1,0", False), ("0,1,0/ 1,0,1/ 0,1,0", True)])
def test_a_matrix_is_not_read_against_what_is_said_of_its_header(text, header):
    assert parse(text, header=not header).number_of_edges() > 0
    with pytest.raises(ValueError, match="no matrix if its first row"):
        parse(text, header=header, layout="matrix")


def test_a_two_mode_pajek_matrix_ties_rows_to_columns():
    assert sorted(parse("*Vertices 5 2/ *Matrix/ 1 0 1/ 0 1 1").edges) == [(1, 3), (1, 5), (2, 4), (2, 5)]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_contacts_keep_their_times_and_the_networks_names(pack):
    content = pack(b"100 7 8\n100 8 9\n120 7 8\n140 9 7\n")
    assert parse_contacts(content, "tij") == [(100, 7, 8), (100, 8, 9), (120, 7, 8), (140, 9, 7)]
    assert sorted(parse_network(content, "tij").edges) == [(7, 8), (7, 9), (8, 9)]


def test_contacts_with_dates_or_a_column_named_by_the_user():
    dated = b"date,time,from,to\n1970-01-02,00:01,A,B\n1970-01-01,00:00,B,C\n"
    assert parse_contacts(dated, "c.csv") == [(0, "B", "C"), (86_460, "A", "B")]
    assert parse_contacts(b"1 2 5\n2 3 0\n", "c.txt", time=3) == [(0, 2, 3), (5, 1, 2)]
    with pytest.raises(ValueError, match="time="):
        parse_contacts(b"1 2\n2 3\n", "c.txt")


@pytest.mark.parametrize(("encoding", "name"), [("cp1252", "cp1252"), ("utf-16", "UTF-16")])
@pytest.mark.parametrize("person", ["Zoë", "René", "Jürgen", "O’Neil", "Íñigo Peña"])
def test_excels_encodings(encoding, name, person):
    graph = parse_network(f"Von\tNach\r\n{person}\tBob\r\n".encode(encoding), "ties.txt")
    assert list(graph) == [person, "Bob"]
    assert f"read the text as {name}" in graph.graph["note"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_that_looks_garbled_is_not_taken_for_cp1252(encoding):
    content = ",René,Jürgen\nRené,,✓\nJürgen,✓,\n".encode(encoding)
    assert list(parse_network(content, "ties.csv").edges) == [("René", "Jürgen")]


def test_a_preview_asks_and_then_shows_the_network():
    content = b"Name,Friend,Enemy\nA,B,C\nB,A,C\nC,A,B\n"
    asked = preview_network(content, "class.csv")
    assert (asked.graph, asked.columns, asked.rows[1]) == (None, ["Name", "Friend", "Enemy"], ["A", "B", "C"])
    assert "'Enemy' could change who is tied" in asked.unclear
    assert "two different columns" in preview_network(content, "class.csv", columns=["Name"]).unclear
    settled = preview_network(content, "class.csv", columns=["Name", "Friend"])
    assert (settled.unclear, sorted(settled.graph.edges)) == ("", [("A", "B"), ("A", "C")])
    assert ties(parse_network(content, "class.csv", **vars(settled.choices))) == ties(settled.graph)


def test_two_sheets_of_ties_are_a_question():
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        pd.DataFrame({"from": [1, 2], "to": [2, 3]}).to_excel(book, sheet_name="May", index=False)
        pd.DataFrame({"from": [1, 1], "to": [2, 3]}).to_excel(book, sheet_name="June", index=False)
    assert preview_network(file.getvalue(), "a.xlsx").parts == ["May", "June"]
    assert sorted(parse_network(file.getvalue(), "a.xlsx", part="june").edges) == [(1, 2), (1, 3)]


def test_the_command_line_asks_and_takes_the_answer(tmp_path):
    (tmp_path / "a.csv").write_text("Name,Friend,Enemy\nA,B,D\nB,A,D\nC,A,E\n")
    run = ["run", "workshop", "--steps", "0", "--json"]
    file, columns = ["--network", str(tmp_path / "a.csv")], ["--network-columns", "Name,Friend"]
    asked = CliRunner().invoke(main, run + file)
    assert (asked.exit_code, " ".join(columns) in asked.stderr) == (2, True)
    summary = json.loads(CliRunner().invoke(main, run + file + columns).stdout)
    assert (summary["n_agents"], summary["n_ties"]) == (3, 2)
    assert CliRunner().invoke(main, run + columns).exit_code == 2


def test_a_plan_says_how_to_read_its_files(tmp_path):
    (tmp_path / "a.csv").write_text("wave,from,to,kind\n1,A,B,p\n1,B,C,q\n2,A,C,p\n")
    file, columns = str(tmp_path / "a.csv"), {"network_columns": ["from", "to"]}

    def sizes(**tables):
        plan = Plan({"model": "workshop", "seeds": 1, **tables})
        return [plan.settings(cell)["network"].n_ties for cell in range(plan.n_cells)]

    waves = {f"wave{wave}": {"network_where": {"wave": wave}} for wave in (1, 2)}
    assert sizes(set={"network": file, **columns}) == [3]
    assert sizes(set=columns, vary={"network": [file]}) == [3]
    assert sizes(set={"network": file, **columns}, conditions=waves) == [2, 1]
    with pytest.raises(ValueError, match="only for a file"):
        sizes(set=columns)
