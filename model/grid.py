"""`model.grid`: the agents on a NetworkX graph, which follows the model and cannot be changed by itself."""

from collections.abc import Hashable
from typing import Any

import mesa
import networkx as nx

EDITS = [name for name in vars(nx.Graph) if name.startswith(("add_", "remove_", "clear"))]


def _refuse(*arguments: Any, **named: Any) -> None:
    raise ValueError(
        "The grid only shows the model. Change that with model.add_tie, model.remove_tie, model.add_agent "
        "or agent.remove(); or take model.grid.G.copy() to edit."
    )


class Grid(mesa.space.NetworkGrid):
    def __init__(self, graph: nx.Graph, agents: Any) -> None:
        super().__init__(graph)
        for agent in agents:
            graph.nodes[agent.pos]["agent"].append(agent)
        vars(graph).update(dict.fromkeys(EDITS, _refuse))

    place_agent = move_agent = remove_agent = _refuse

    def show_tie(self, one: Hashable, other: Hashable, is_tied: bool) -> None:
        if is_tied != self.G.has_edge(one, other):
            (nx.Graph.add_edge if is_tied else nx.Graph.remove_edge)(self.G, one, other)

    def show_agent(self, node: Hashable, agent: Any) -> None:
        """`agent` is None if it has left."""
        if agent is None:
            nx.Graph.remove_node(self.G, node)
        else:
            nx.Graph.add_node(self.G, node, agent=[agent])
