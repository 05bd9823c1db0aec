import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from itinerant.files.networks import parse_network, tidy
from itinerant.model.network_files import NAMED_NETWORKS, read_network

FAMILIES = nx.relabel_nodes(
    nx.florentine_families_graph(), {"Medici": "de' Medici, Cosimo", "Pazzi": "Pázzi"}
)
FAMILIES.add_node("Pucci")


def parse(text, name="ties.csv"):
    return parse_network(text.encode(), name)


def ties(graph):
    return {frozenset(edge) for edge in graph.edges}


def edge_table(graph):
    alone = pd.DataFrame({"source": list(nx.isolates(graph))})
    return pd.concat([nx.to_pandas_edgelist(graph), alone])


WRITERS = {
    "a.graphml": nx.write_graphml,
    "a.gexf": nx.write_gexf,
    "a.gml": nx.write_gml,
    "a.net": nx.write_pajek,
    "graphml.xml": nx.write_graphml,
    "edges.csv": lambda graph, path: edge_table(graph).to_csv(path),
    "edges.tsv": lambda graph, path: edge_table(graph).to_csv(path, sep="\t", index=False, header=False),
    "edges.xlsx": lambda graph, path: edge_table(graph).to_excel(path, index=False, startrow=2, startcol=1),
    "matrix.csv": lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path),
    "matrix.xlsx": lambda graph, path: nx.to_pandas_adjacency(graph).replace(0, None).to_excel(path),
    "shuffled.csv": lambda graph, path: nx.to_pandas_adjacency(graph).iloc[:, ::-1].to_csv(path, sep=";"),
    "top.csv": lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path, index=False),
    "side.csv": lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path, header=False),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_keeps_names_ties_and_loners(tmp_path, name):
    WRITERS[name](FAMILIES, tmp_path / name)
    graph = read_network(tmp_path / name)
    assert (set(graph), ties(graph)) == (set(FAMILIES), ties(FAMILIES))
    assert "16 people, 20 ties; kept 1 person with no ties" in graph.graph["note"]


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.integers(3, 7), st.integers(0, 1000))
def test_small_numbered_networks_are_read_in_every_shape(size, seed):
    graph = nx.gnp_random_graph(size, 0.5, seed)
    matrix = nx.to_pandas_adjacency(graph, dtype=int)
    for text in (matrix.to_csv(), matrix.to_csv(index=False), matrix.to_csv(index=False, header=False)):
        assert (list(parse(text)), ties(parse(text))) == (list(graph), ties(graph))
    if graph.number_of_edges():
        for weight in ("", " 2"):
            assert ties(parse("".join(f"{a} {b}{weight}\n" for a, b in graph.edges))) == ties(graph)


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n",
        "% a comment\n\n1\t2\r\n# another\r\n3\t2 \r\n",
        "1 2 # friends\n2   3",
        "ego;alter;weight\n1;2;0,5\n2;3;2\n1;3;0\n",
        "Our class\nExported,2024\n\nWeight,Target,Source\n1,2,1\n1,3,2\n",
        "wer,wen\n1.0,2.0\n2.0,3.0\n,\n",
        "Source,Target,Type,Id\n1,2,Undirected,0\n2,3,Undirected,1\n",
        "from,to,year\n1,2,0\n2,3,1\n",
        "1 2 {}\n2 3 {'weight': 4, 'colour': 'red'}\n1 3 {'weight': 0}\n",
        '"X1" "X2" "X3"\n"1" 0 1 0\n"2" 1 0 1\n"3" 0 1 0\n',
        ",1,2,3\n1,x,1,\n2,,x,1\n3,,,x\n",
        "*Vertices 3\n*Arcs\n1 2 1\n*Edges\n2 3\n1 3 0\n",
        '<graphml><graph edgedefault="undirected"><node id="1"/><node id="2"/><node id="3"/>'
        '<edge source="1" target="2"/><edge source="3" target="2" directed="true"/></graph></graphml>',
        "*vertices 3\n*Edgeslist\n2 1 3\n",
        "*Vertices 3\n*Matrix\n0 1 0\n0 0 1\n0 0 0\n",
        "graph [ node [ id 1 ] node [ id 2 ] node [ id 3 ] edge [ source 1 target 2 ] "
        "edge [ source 2 target 1 ] edge [ source 2 target 3 ] edge [ source 1 target 3 value 0 ] ]",
    ],
)
def test_a_path_of_three_as_people_write_it(text):
    graph = parse(text)
    assert (list(graph), sorted(graph.edges)) == ([1, 2, 3], [(1, 2), (2, 3)])


def test_numpy_text_files():
    file = io.BytesIO()
    np.savetxt(file, [[0, 1], [1, 12], [12, 3]])
    assert list(parse_network(file.getvalue(), "ties.txt")) == [0, 1, 3, 12]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Nan,Na\nNa,Nona\n", ["Nan", "Na", "Nona"]),
        ("from,to\nAnn Lee,Marks and Co\n", ["Ann Lee", "Marks and Co"]),
        ("007,7\n7,8\n", ["007", "7", "8"]),
        ("# tags\n#art,#play\n#play,#mask\n", ["#art", "#play", "#mask"]),
        ("Student 1,Student 2\nStudent 3,Student 4\n", [f"Student {i}" for i in (1, 2, 3, 4)]),
        ("Person 1,Person 2\n Ann  Lee ,Bob\nBob,Ann\xa0Lee\n", ["Ann Lee", "Bob"]),
        ('*Vertices 2\n1 "Ann"\n2 "Ann"\n*Edges\n1 2\n', ["Ann (1)", "Ann (2)"]),
    ],
)
def test_names(text, names):
    assert list(parse(text)) == names


def test_the_note_counts_every_change():
    graph = parse("source,target,weight\nA,B,1\nB,A,1\nA,A,1\nB,C,0\nD,,\n")
    assert graph.graph["note"] == (
        "ties.csv (edge list): 4 people, 1 tie; merged 1 repeat; dropped 1 self-tie; "
        "dropped 1 tie of weight 0; kept 2 people with no ties."
    )


def test_the_note_owns_up_to_doubts():
    note = parse("Wer,Wen\nAnn,Bob\nbob,Cy\n").graph["note"]
    assert "kept 'Bob' and 'bob' apart" in note


def test_tidy_keeps_ids_and_order_and_leaves_its_argument():
    graph = nx.MultiDiGraph([((1, 2), "b"), ((1, 2), "b"), ("b", "b"), (3, "b"), ("b", 3)])
    graph.add_edge(3, "z", weight=0)
    before = graph.copy()
    simple = tidy(graph)
    assert type(simple) is nx.Graph
    assert list(simple) == [(1, 2), "b", 3, "z"]
    assert list(simple.edges) == [((1, 2), "b"), ("b", 3)]
    assert "made 1 one-way tie mutual; merged 1 repeat; dropped 1 self-tie" in simple.graph["note"]
    assert nx.utils.graphs_equal(graph, before)
    assert tidy(simple).graph["note"] == simple.graph["note"]


def test_named_networks():
    sizes = {name: (len(build()), build().number_of_edges()) for name, build in NAMED_NETWORKS.items()}
    assert sizes == {
        "karate_club": (34, 78),
        "florentine_families": (15, 20),
        "davis_southern_women": (32, 89),
        "les_miserables": (77, 254),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("source,target\n", "lists no people"),
        ("source,target,weight\nA,B,1\nB,C,high\n", "row 3: the weight 'high'"),
        ("source,target\nA,B\nLee, Ann,B\nC,D\n", "row 3 has 3 cells"),
        (",A,B,C\nA,0,1,0\nB,1,0,odd\nC,0,1,0\n", "row 3, column 'C': 'odd' is not a number"),
        (",A,B,C,D\nA,0,1,0,0\nB,1,0,0,0\nC,0,0,0,1\nE,0,0,1,0\n", "'D' has a row or a column"),
        ("DL\nN=2\nDATA:\n0 1\n1 0\n", "UCINET DL"),
        ("*Vertices 2\n*Edges\n1 3\n", "line 3.*numbered 1 to 2"),
        ("*Vertices 99999999999\n", "the limit is 1,000,000"),
        ("<graphml><graph", "not readable as GraphML"),
        ('<!DOCTYPE g [<!ENTITY a SYSTEM "other.txt">]><graphml>&a;</graphml>', "entities"),
        ('{"nodes": [], "links": []}', "is JSON"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(ValueError, match=message):
        parse(text)
