"""Graph file formats: GraphML, GEXF, GML and Pajek, each known by its content."""

import io
import re
import shlex
import warnings
from xml.etree import ElementTree

import networkx as nx

from itinerant.files.network_tables import Listing, check_counts
from itinerant.files.tables import WORKBOOK, decode, quote

EXTENSIONS = {".graphml": "GraphML", ".gexf": "GEXF", ".gml": "GML"}
SIGNATURES = {
    "GraphML": rb"<graphml[\s>]",
    "GEXF": rb"<gexf[\s>]",
    "GML": rb"(?:^|[\s\xbf])graph\s*\[",
    "Pajek": rb"(?i)(?:^|[\r\n\xbf])\s*\*vertices\s",
}


def parse_graph_format(content: bytes, filename: str) -> Listing | None:
    """What a graph file lists, or None if `content` is in none of these formats."""
    if content.startswith(WORKBOOK):
        return None
    found = (kind for kind, signature in SIGNATURES.items() if re.search(signature, content[:20_000]))
    kind = next(found, EXTENSIONS.get("." + filename.rpartition(".")[2].lower()))
    if kind is None:
        if re.match(
            rb'(\xef\xbb\xbf)?\s*(<\?xml|<!DOCTYPE|<html|\{\s*"|\[\s*[\[{]|(di)?graph\b.*\{)', content
        ):
            raise ValueError(f"{filename} is not an edge list, a matrix, or GraphML, GEXF, GML or Pajek.")
        return None
    if kind == "Pajek":
        return parse_pajek(decode(content, filename), filename)
    text = decode(content, filename) if kind == "GML" else ""
    try:
        with warnings.catch_warnings(action="ignore"):  # about ports and untyped attributes
            graph = parse_gml(text) if kind == "GML" else parse_xml(content, kind)
    except Exception as error:  # NetworkX's parsers raise nearly every kind on a damaged file
        raise ValueError(f"{filename} is not readable as {kind}: {error}") from None
    listing = Listing.of(graph, kind)
    for key in ("label", "Label", "name", "Name"):
        labels = {node: label for node, label in graph.nodes(data=key) if label not in (None, "")}
        if any(str(node) != str(label) for node, label in labels.items()):
            listing.labels = labels
            break
    return listing


def parse_gml(text: str) -> nx.Graph:
    # NetworkX refuses a repeated tie unless the file declares a multigraph.
    if not re.search(r"\bmultigraph\s+1", text):
        text = re.sub(r"\bmultigraph\s+0", "", text)
        text = re.sub(r"(?m)^([^\"#\n]*\bgraph\s*\[)", r"\1 multigraph 1 ", text, count=1)
    graph = nx.parse_gml(text, label="id")
    for *_, attributes in graph.edges(data=True):
        attributes.setdefault("weight", attributes.get("value"))
    return graph


def parse_xml(content: bytes, kind: str) -> nx.Graph:
    if b"<!ENTITY" in content:
        raise ValueError("it declares XML entities, which are not read")
    # NetworkX refuses a file that mixes directed and mutual ties, and here all become mutual.
    root = ElementTree.fromstring(content.lstrip())
    for edge in root.iterfind(".//{*}edge"):
        edge.attrib.pop("directed" if kind == "GraphML" else "type", None)
    if kind == "GraphML" and root.tag == "graphml":
        root.set("xmlns", "http://graphml.graphdrawing.org/xmlns")
    file = io.BytesIO(ElementTree.tostring(root))
    if kind == "GEXF":
        return nx.read_gexf(file)
    graph = nx.read_graphml(file, force_multigraph=True)
    for *_, attributes in graph.edges(data=True):
        attributes.setdefault("weight", graph.graph["edge_default"].get("weight"))
    return graph


def parse_pajek(text: str, filename: str) -> Listing:
    """networkx.parse_pajek loses the ties of *Edgeslist and *Arcslist, and needs every vertex listed."""
    listing = Listing("Pajek")
    section, matrix_row = "", 0
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip() or line.lstrip().startswith(("%", "#", "```")):
            continue
        try:
            words = shlex.split(line.replace("'", "\0")) if '"' in line else line.split()
            if words[0].startswith("*"):
                section, matrix_row = words[0].lower(), 0
                if section == "*vertices" and listing.people:
                    break  # a project file goes on to partitions and other networks
                if section == "*vertices":
                    check_counts(int(words[1]), 0, "it")
                    listing.people = list(range(1, int(words[1]) + 1))
            elif section == "*vertices" and len(words) > 1:
                listing.labels[int(words[0])] = words[1].replace("\0", "'")
            elif section == "*matrix":
                matrix_row += 1
                ties = [(matrix_row, i, float(word)) for i, word in enumerate(words, 1) if float(word)]
                add_pajek_ties(listing, ties, directed=True)
            elif section in ("*edges", "*arcs"):
                weight = float(words[2]) if len(words) > 2 and not words[2].isalpha() else 1.0
                add_pajek_ties(listing, [(int(words[0]), int(words[1]), weight)], section == "*arcs")
            elif section in ("*edgeslist", "*arcslist"):
                ties = [(int(words[0]), int(word), 1.0) for word in words[1:]]
                add_pajek_ties(listing, ties, section == "*arcslist")
        except (ValueError, IndexError) as error:
            raise ValueError(
                f"{filename}, line {number} ({quote(line)}) is not readable as Pajek: {error}"
            ) from None
    return listing


def add_pajek_ties(listing: Listing, ties: list[tuple[int, int, float]], directed: bool) -> None:
    for tie in ties:
        if not 1 <= min(tie[:2]) <= max(tie[:2]) <= len(listing.people):
            raise ValueError(f"the vertices are numbered 1 to {len(listing.people)}")
    listing.ties += ties
    listing.directed |= directed
