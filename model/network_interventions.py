"""Changes of ties and members, as interventions."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import pydantic

from itinerant.agents.declarations import Parameters
from itinerant.agents.validation import Allowed
from itinerant.model.interventions import Intervention

if TYPE_CHECKING:
    from itinerant.model.base import Model


def as_node(data: Any) -> Hashable:
    """JSON turns a tuple, such as a node of a grid, into a list."""
    if isinstance(data, list | tuple):
        return tuple(map(as_node, data))
    node = data.item() if hasattr(data, "item") else data
    if node is None or not isinstance(node, Hashable):
        raise ValueError(f"{data!r} cannot be a node. Give a name or a number.")
    return node


Node = Annotated[Any, pydantic.AfterValidator(as_node)]
Pair = Annotated[tuple[Node, Node], Allowed("a list of two nodes")]


class AddTie(Intervention):
    """Tie two people."""

    kind = "add_tie"

    nodes: Pair

    def check(self, parameters: Parameters) -> None:
        if self.nodes[0] == self.nodes[1]:
            raise ValueError(f"{self.nodes[0]!r} cannot be tied to itself.")

    def people(self) -> Sequence[Hashable]:
        return self.nodes

    def apply(self, model: "Model") -> None:
        model.changes.change_tie(*self.nodes, is_tied=self.kind == AddTie.kind)

    def label(self) -> str:
        return f"{'tie' if self.kind == AddTie.kind else 'cut'} {self.nodes[0]} – {self.nodes[1]}"


class RemoveTie(AddTie):
    """Cut the tie between two people."""

    kind = "remove_tie"


class SetTies(Intervention):
    """Have exactly these ties. Those that stay keep their state."""

    kind = "set_ties"

    ties: Annotated[tuple[Pair, ...], Allowed("a list of pairs of nodes")]

    def check(self, parameters: Parameters) -> None:
        for one, _ in (pair for pair in self.ties if pair[0] == pair[1]):
            raise ValueError(f"{one!r} cannot be tied to itself.")

    def people(self) -> Sequence[Hashable]:
        return [node for pair in self.ties for node in pair]

    def apply(self, model: "Model") -> None:
        model.changes.set_ties(self.ties)

    def label(self) -> str:
        return ""  # one at every step would fill the axis


class AddAgent(Intervention):
    """Bring in a newcomer, who may have a class and parameter `values` of its own."""

    kind = "add_agent"

    node: Node
    ties: Annotated[tuple[Node, ...], Allowed("a list of nodes")] = ()
    agent_class: Any = None
    values: dict[str, Any] = pydantic.Field(default_factory=dict)

    @property
    def newcomer(self) -> Hashable:
        return self.node

    def check(self, parameters: Parameters) -> None:
        if self.node in self.ties:
            raise ValueError(f"{self.node!r} cannot be tied to itself.")
        check_own_values(parameters, self.values)

    def people(self) -> Sequence[Hashable]:
        return self.ties

    def apply(self, model: "Model") -> None:
        model.changes.add_agent(self.node, self.ties, self.agent_class, self.values)

    def label(self) -> str:
        return f"{_called(self.node)} joins"


class RemoveAgent(Intervention):
    """Send someone home."""

    kind = "remove_agent"

    node: Node

    def people(self) -> Sequence[Hashable]:
        return (self.node,)

    def apply(self, model: "Model") -> None:
        model.changes.remove_agent(self.node)

    def label(self) -> str:
        return f"{_called(self.node)} leaves"


def _called(node: Hashable) -> str:
    return node if isinstance(node, str) else f"agent {node}"


NETWORK_CHANGES = (AddTie, RemoveTie, SetTies, AddAgent, RemoveAgent)


def check_own_values(parameters: Parameters, values: dict[str, Any]) -> dict[str, Any]:
    checked = parameters.changed(values) if values else parameters
    for name in (name for name in values if not parameters.declared()[name].personal):
        raise ValueError(f"{name} is shared by the whole model, so a newcomer cannot have its own.")
    return {name: getattr(checked, name) for name in values}


def newcomer_classes(interventions: Any) -> list[Any]:
    """The classes that interventions, as objects or as data, bring in."""
    listed = interventions if isinstance(interventions, list | tuple) else ()
    found = (
        each.get("agent_class") if isinstance(each, dict) else getattr(each, "agent_class", None)
        for each in listed
    )
    return [cls for cls in found if cls is not None]
