"""Graph file formats: GraphML, GEXF, GML and Pajek, each known by its content."""

import io
import re
import shlex
import warnings
from dataclasses import replace
from xml.etree import ElementTree

import networkx as nx

from itinerant.files.content import decode
from itinerant.files.messages import Unclear, find, listed, quote
from itinerant.files.network_listing import Listing, check_counts

SIGNATURES = {
    "GraphML": r"<graphml[\s>]",
    "GEXF": r"<gexf[\s>]",
    "GML": r"(?:^|[\s\xbf])graph\s*\[",
    "Pajek": r"(?im)(?:^|[\r\xbf])\s*\*vertices\s",
    "a UCINET DL file": r"(?i)\A\W*dl[\s,]+(\w+\s*=|n[rcm]?\s+\d)",
    "JSON": r'\A[\s\xef\xbb\xbf]*(\{\s*"|\[\s*[\[{])',
    "a DOT file": r"\A\W*(strict )?(di)?graph\b.*\{",
    "XML or HTML of another kind": r"\A[\s\xef\xbb\xbf]*<(\?xml|!DOCTYPE|html)",
    "a Parquet file": r"\APAR1",
}


def graph_format(content: bytes) -> str | None:
    """The name of the format, or None for a table."""
    start = content[:40_000].replace(b"\0", b"").decode("latin-1").lstrip("\xff\xfe")
    return next((kind for kind, signature in SIGNATURES.items() if re.search(signature, start)), None)


def parse_graph_format(content: bytes, filename: str, kind: str, part: str | None) -> Listing:
    if kind not in ("GraphML", "GEXF", "GML", "Pajek"):
        raise ValueError(
            f"{filename} is {kind}, which is not read. Save the network as an edge list, a matrix, "
            "GraphML, GEXF, GML or Pajek."
        )
    text, remarks = decode(content, filename) if kind in ("GML", "Pajek") else ("", [])
    if kind == "Pajek":
        listing = choose_network(parse_pajek(text, filename), filename, part)
        return replace(listing, remarks=remarks + listing.remarks)
    if part:
        raise ValueError(f"{filename} is one network, with no part {quote(part)}.")
    try:
        with warnings.catch_warnings(action="ignore"):  # about ports and untyped attributes
            graph = parse_gml(text) if kind == "GML" else parse_xml(content, kind)
    except Exception as error:  # NetworkX's parsers raise nearly every kind on a damaged file
        raise ValueError(f"{filename} is not readable as {kind}: {error}") from None
    listing = replace(Listing.of(graph, kind), remarks=remarks)
    for key in ("label", "Label", "name", "Name"):
        labels = {node: label for node, label in graph.nodes(data=key) if label not in (None, "")}
        if any(str(node) != str(label) for node, label in labels.items()):
            return replace(listing, labels=labels)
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
    root = ElementTree.fromstring(content.lstrip())
    if kind == "GEXF":
        return parse_gexf(root)
    # NetworkX refuses a file that mixes directed and mutual ties, and here all become mutual.
    for edge in root.iterfind(".//{*}edge"):
        edge.attrib.pop("directed", None)
    if root.tag == "graphml":
        root.set("xmlns", "http://graphml.graphdrawing.org/xmlns")
    graph = nx.read_graphml(io.BytesIO(ElementTree.tostring(root)), force_multigraph=True)
    for *_, attributes in graph.edges(data=True):
        attributes.setdefault("weight", graph.graph["edge_default"].get("weight"))
    return graph


def parse_gexf(root: ElementTree.Element) -> nx.Graph:
    """networkx.read_gexf knows only some versions, and stops at attributes that play no part here."""
    directed = root.find("{*}graph[@defaultedgetype='directed']") is not None
    graph = nx.MultiDiGraph() if directed else nx.MultiGraph()
    for node in root.iterfind(".//{*}node"):
        graph.add_node(node.attrib["id"], label=node.get("label"))
    for edge in root.iterfind(".//{*}edge"):
        graph.add_edge(edge.attrib["source"], edge.attrib["target"], weight=edge.get("weight"))
    return graph


def parse_pajek(text: str, filename: str) -> dict[str, Listing]:
    """Each network of a project, and each relation. networkx.parse_pajek reads neither, nor *Arcslist."""
    networks: dict[str, Listing] = {}
    listing, section, title, first_mode, row = Listing("Pajek"), "", "", 0, 0
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip() or line.lstrip().startswith(("%", "#", "```")):
            continue
        try:
            words = shlex.split(line.replace("'", "\0")) if '"' in line else line.split()
            if words[0].lower() == "*vertices":
                if section in ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy"):
                    continue
                check_counts(int(words[1]) + sum(len(each.people) for each in networks.values()), 0, "it")
                section, first_mode = "*vertices", int(words[2]) if words[2:] and words[2].isdigit() else 0
                title = title if title and title not in networks else f"network {len(networks) + 1}"
                listing = networks[title] = Listing("Pajek", list(range(1, int(words[1]) + 1)))
            elif words[0].startswith("*"):
                section, row, rest = words[0].lower(), 0, " ".join(words[1:]).replace("\0", "'")
                if section == "*network":
                    title = rest
                elif rest.startswith(":"):
                    listing = networks.setdefault(f"{title} {rest}", replace(listing, ties=[], relation=True))
            elif section == "*vertices" and len(words) > 1:
                listing.labels[int(words[0])] = words[1].replace("\0", "'")
            elif section == "*matrix":
                width = len(listing.people) - first_mode  # a long row may run over several lines
                cells = enumerate(map(float, words), row)
                ties = [(i // width + 1, first_mode + i % width + 1, value) for i, value in cells if value]
                add_pajek_ties(listing, ties, directed=not first_mode)
                row += len(words)
            elif section in ("*edges", "*arcs"):
                weight = float(words[2]) if len(words) > 2 and not words[2].isalpha() else 1.0
                add_pajek_ties(listing, [(int(words[0]), int(words[1]), weight)], section == "*arcs")
            elif section in ("*edgeslist", "*arcslist"):
                ties = [(int(words[0]), int(word), 1.0) for word in words[1:]]
                add_pajek_ties(listing, ties, section == "*arcslist")
        except (ValueError, IndexError, ZeroDivisionError) as error:
            raise ValueError(
                f"{filename}, line {number} ({quote(line)}) is not readable as Pajek: {error}"
            ) from None
    return {name: each for name, each in networks.items() if each.ties} or networks or {"": listing}


def choose_network(networks: dict[str, Listing], filename: str, part: str | None) -> Listing:
    """The network named `part`, or else a project's main one: the first of the largest."""
    names = list(networks)
    name = max(names, key=lambda name: len(networks[name].people))
    if part:
        name = names[find(part, names, filename, "network")]
    elif networks[name].relation and sum(each.relation for each in networks.values()) > 1:
        error = Unclear(f"{filename} has several kinds of tie: {listed(names)}. Which one?", part="1")
        error.offers = names
        raise error
    remark = f"read {quote(name)}, of the {len(names)} networks {listed(names)} (--network-part picks one)"
    return replace(networks[name], remarks=[remark] * (len(names) > 1), parts=names)


def add_pajek_ties(listing: Listing, ties: list[tuple[int, int, float]], directed: bool) -> None:
    for tie in ties:
        if not 1 <= min(tie[:2]) <= max(tie[:2]) <= len(listing.people):
            raise ValueError(f"the vertices are numbered 1 to {len(listing.people)}")
    listing.ties += ties
    listing.directed |= directed
