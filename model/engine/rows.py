"""What a world is written with. These functions reach the engine's own columns, and compile."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from itinerant.agents.base import Agent, Fixed, Noise
from itinerant.model.engine.names import PAUSE, THE_INDEX, THE_NEIGHBOURS

if TYPE_CHECKING:
    import random

    from itinerant.model.base import Model


class World:
    """The state that no agent owns, and the equations that change it.

    Its annotated attributes are recorded at every step. `self.p` holds the parameters.
    """

    step: Fixed[int]  # the step under way, counted from 1
    seed: Fixed[int]
    agents: Sequence[Agent]
    if TYPE_CHECKING:
        model: Model
        noise: Noise
        random: random.Random

    def setup(self) -> None:
        """Set the world's own state at the start, once the agents have set theirs."""

    def add_tie(self, one: Agent, other: Agent) -> None:
        """Tie the agents `one` and `other`, at the end of the step."""
        self.model.add_tie(one, other)

    def remove_tie(self, one: Agent, other: Agent) -> None:
        """Cut the tie between the agents `one` and `other`, at the end of the step."""
        self.model.remove_tie(one, other)

    def add_agent(
        self, node: Any = None, ties: Any = (), agent_class: Any = None, values: Any = None
    ) -> None:
        """Bring in a newcomer at the end of the step. The arguments are those of `Model.add_agent`."""
        self.model.add_agent(node, ties, agent_class, values)

    def blame(self, agent: Any) -> str:
        """The start of a message about what `agent` did wrong."""
        who = f"The {type(agent).__name__}" + (f" on node {agent.pos!r}" if isinstance(agent, Agent) else "")
        return f"{who}, at step {self.step},"


class Contact:
    """One end of a tie, in a model that keeps nothing on its ties."""

    neighbour: Fixed[Agent]


def in_python[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a function that is rarely called. A pass that does call it is then undone, and given to Python."""
    function.in_python = True  # type: ignore[attr-defined]
    return function


def position(row: Any) -> int:
    """The row's place in its table."""
    return getattr(row, THE_INDEX)


def neighbours_of(agent: Any) -> Sequence[Any]:
    return getattr(agent, THE_NEIGHBOURS)


def pause(world: World) -> None:
    """Have the model's `attend_to_pause` called once this pass is over."""
    setattr(world, PAUSE, True)


def allot(agent: Agent, columns: tuple[str, str], rows: Sequence[Any], first: int, count: int) -> None:
    """Give `agent` so many of a table's `rows`, which must be no other's. `columns` come from `ends`."""
    if not 0 <= first <= first + count <= len(rows):
        raise IndexError(f"There are no rows {first} to {first + count}.")
    setattr(agent, columns[0], first)
    setattr(agent, columns[1], first + count)
