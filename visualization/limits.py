"""How much one tab may ask of a server that a whole class shares."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from itinerant.agents.declarations import LARGE
from itinerant.model import Model
from itinerant.model.network_interventions import SetTies
from itinerant.model.networks import Network, expected_ties

MAX_AGENTS = 1_000
MAX_TIES = 20_000  # a complete network counts only in a model that lists its ties
MAX_STEPS = 20_000
MAX_AGENT_STEPS = 5_000_000
MAX_INTERVENTIONS = 500
MAX_NAME = 200  # letters, of a newcomer
MAX_UPLOAD_BYTES = 2_000_000
MAX_COMPARED_AGENT_STEPS = 500_000  # in each run of a comparison
MAX_EXPORTED_AGENT_STEPS = 1_000_000  # the rows of the agents' table, which a spreadsheet can still open
MAX_RECORDED_AGENTS = 100  # a larger population's history is replayed when it is asked for
MAX_ROWS = 300  # in the chart of each agent: those who were ever present
MAX_DRAWN_LINKS = 5_000
MAX_REPLAYED_MARKS = 5_000_000  # the agents and links of every step of a saved replay

AGENTS_ALLOWED = f"a whole number from 1 to {MAX_AGENTS:,}"
ELSEWHERE = "Python and `itinerant run` go further."


def check(what: str, count: float, limit: int) -> None:
    if count > limit:
        raise ValueError(f"The page takes at most {limit:,} {what}, not {count:,.0f}. {ELSEWHERE}")


def check_interventions(kinds: Iterable[str]) -> None:
    """A list of contacts has one at every step, and is held to the limit on steps."""
    check("interventions", sum(kind != SetTies.kind for kind in kinds), MAX_INTERVENTIONS)


def check_size(model: Model) -> int:
    """The number of agents present, unless they or their ties have grown too many."""
    network = model.network
    check("agents", network.size, MAX_AGENTS)
    if model.lists_all_ties or not network.is_complete:
        check("ties", network.n_ties, 2 * MAX_TIES)  # a random network may start above its expectation
    return network.size


def number(label: str, typed: Any) -> float:
    with suppress(ValueError, TypeError):
        if abs(float(typed)) <= LARGE:
            return float(typed)
    raise ValueError(f"{label} must be a number from −{LARGE:,.0f} to {LARGE:,.0f}, not {typed!r}.")


def population(cls: type[Model], values: Mapping[str, Any]) -> int:
    """The number of agents that `values` give, unless they are bad, too many or too densely tied."""
    try:
        parameters = cls.read_parameters(values)
    except ValueError as error:
        if str(error).startswith("n_agents must be"):
            raise ValueError(f"n_agents must be {AGENTS_ALLOWED}, not {values['n_agents']!r}.") from None
        raise
    if not hasattr(parameters, "network"):
        return 1
    size, network = parameters.n_agents, parameters.network
    check("agents", size, MAX_AGENTS)
    if isinstance(network, Network):
        check("ties", network.n_ties, MAX_TIES)
    elif cls.lists_all_ties or network != "complete":
        check("ties", expected_ties(network, size, parameters.mean_degree), MAX_TIES)
    return int(size)


def last_step(n_agents: int) -> int:
    return min(MAX_STEPS, MAX_AGENT_STEPS // n_agents)
