"""How much one tab may ask of a server that a whole class shares."""

from typing import Any

from itinerant.model import Model
from itinerant.model.networks import Network, expected_ties

MAX_AGENTS = 1_000
MAX_TIES = 20_000  # a complete network counts only in a model that lists its ties
MAX_STEPS = 20_000
MAX_AGENT_STEPS = 5_000_000
MAX_INTERVENTIONS = 500
MAX_UPLOAD_BYTES = 2_000_000
MAX_COMPARED_AGENT_STEPS = 500_000  # in each run of a comparison
MAX_EXPORTED_AGENT_STEPS = 1_000_000  # the rows of the agents' table, which a spreadsheet can still open
MAX_RECORDED_AGENTS = 100  # a larger population's history is replayed when it is asked for
MAX_DRAWN_LINKS = 5_000

ELSEWHERE = "Python and `itinerant run` go further."


def check(what: str, count: float, limit: int) -> None:
    if count > limit:
        raise ValueError(f"The page takes at most {limit:,} {what}, not {count:,.0f}. {ELSEWHERE}")


def population(cls: type[Model], parameters: Any) -> int:
    """The number of agents that checked `parameters` give, unless they are too many or too densely tied."""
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
