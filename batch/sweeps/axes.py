"""The dimensions of a design: the values under [vary], and the points of a [sample]."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from os import PathLike
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
import pydantic

from itinerant.agents.declarations import Parameters
from itinerant.batch.entries import blaming
from itinerant.batch.sweeps.samples import Sample
from itinerant.batch.sweeps.shared_settings import SharedSettings


@dataclass
class Axis:
    """At each place along it, what the table shows and what the model gets."""

    labels: dict[str, pa.Array]
    values: Mapping[str, Any]


def varied_axis(name: str, given: Sequence[Any], shared: SharedSettings) -> Axis:
    labels: list[Any]
    with blaming("[vary]"):
        if name == "network":
            if "window" in shared.networks.shared:
                raise ValueError("With network_window, give each network a table under [conditions].")
            values = [shared.networks.read(each, {}) for each in given]
            labels = [_network_label(each, place) for place, each in enumerate(given, start=1)]
        else:
            values = [_typed(shared.owners.get(name), name, value) for value in given]
            labels = list(map(str, values)) if name == "heterogeneity" else values
        if len(set(labels)) < len(labels):
            raise ValueError(f"{name} lists a value twice.")
    return Axis({name: pa.array(labels)}, {name: values})


def _network_label(given: Any, place: int) -> str:
    return str(given) if isinstance(given, str | PathLike) else getattr(given, "name", "") or f"graph {place}"


def sampled_axis(sample: Sample, shared: SharedSettings) -> Axis:
    whole = {}
    with blaming("[sample.ranges]"):
        for name, ends in sample.ranges.items():
            kinds = {type(_typed(shared.owners.get(name), name, end)) for end in ends}
            if not kinds <= {int, float}:
                raise ValueError(f"{name} is not a number. Put it under [vary].")
            whole[name] = kinds == {int}
    columns = sample.columns(whole)
    return Axis({name: pa.array(values) for name, values in columns.items()}, columns)


def _typed(owner: type[Parameters] | None, name: str, value: Any) -> Any:
    """`value` as the model will hold it. A spread has no `owner`."""
    value = value.item() if isinstance(value, np.generic) else value
    try:
        return _checker(owner, name)(value)
    except pydantic.ValidationError:
        allowed = owner.declared()[name].allowed if owner else "a number"
        raise ValueError(f"{name} must be {allowed}, not {value!r}.") from None


@cache
def _checker(owner: type[Parameters] | None, name: str) -> Callable[[Any], Any]:
    field = owner.model_fields[name] if owner else None
    kind: Any = Annotated[field.annotation, *field.metadata] if field else float
    return pydantic.TypeAdapter(kind, config={"allow_inf_nan": False}).validate_python
