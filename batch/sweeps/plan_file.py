"""The shape of a plan: its entries, its ranges and its seeds."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Annotated, Any, Literal

import numpy as np
import pydantic
from pydantic import Field

from itinerant.agents.validation import Allowed, Checked, validated
from itinerant.batch.entries import Study, Whole, as_list, blaming
from itinerant.batch.sweeps.samples import Sample
from itinerant.model.settings import MAX_SEED, whole_number

MAX_CELLS = 1_000_000
MAX_RUNS = 20_000_000


class PlanFile(Study):
    seeds: Annotated[Any, Allowed("a count, as in seeds = 100, or a list")]
    diagnose: pydantic.StrictBool = True
    trajectories: Annotated[Literal[True, False, "agents"], Allowed('true, false or "agents"')] = False
    record_agents: pydantic.StrictBool = False
    interventions: Any = None
    vary: dict[str, Any] = Field(default_factory=dict)
    conditions: Annotated[dict[str, dict[str, Any]], Field(min_length=1)] | None = None
    sample: Sample | None = None


# `from` cannot be written as an attribute.
Range: Any = pydantic.create_model(
    "Range",
    __base__=Checked,
    **{"from": (float, ...), "to": (float, ...), "steps": (Whole, Field(ge=2, le=MAX_CELLS))},  # type: ignore[call-overload]
)


def read_values(name: str, given: Any) -> Sequence[Any]:
    """A list under [vary], or a range: `steps` evenly spaced values, with both ends."""
    if not isinstance(given, Mapping):
        return as_list(f"[vary] {name}", given)
    with blaming(f"[vary] {name}"):
        span = validated(Range, given, "entry")
    # In decimals, so that the table has 0.3 and not 0.30000000000000004.
    first, last = (Decimal(repr(getattr(span, end))) for end in ("from", "to"))
    return [float(first + (last - first) * place / (span.steps - 1)) for place in range(span.steps)]


def read_seeds(given: Any) -> np.ndarray:
    """In ascending order."""
    if np.isscalar(given):
        return np.arange(whole_number("seeds, unless it is a list,", given, 1, MAX_RUNS))
    listed = as_list("seeds", given)
    whole_number("The number of seeds", len(listed), 1, MAX_RUNS)
    seeds, counts = np.unique(
        [whole_number("Each of seeds", s, 0, MAX_SEED) for s in listed], return_counts=True
    )
    if counts.max() > 1:
        raise ValueError(f"seeds lists {seeds[counts.argmax()]} twice.")
    return seeds
