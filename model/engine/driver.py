"""The compiled loop over steps. It calls the passes by address, so that each is compiled and cached alone."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from itinerant.model.engine.layout import World
from itinerant.model.engine.native import native

STEP, HALT = (list(World.__annotations__).index(name) for name in ("step", "halt"))
RAISED = -1  # in `halt`: the pass raised an exception
DONE = -1


@intrinsic
def _call(typing_context: Any, address: Any, header: Any, start: Any, stop: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[1])(context, builder, args[1]).data
        whole = ir.IntType(64)
        function = builder.inttoptr(args[0], ir.FunctionType(whole, [data.type, whole, whole]).as_pointer())
        return builder.call(function, [data, args[2], args[3]])

    return types.int64(address, header, start, stop), emit


@native
def run_calls(header: np.ndarray, calls: np.ndarray) -> int:
    """Make `calls`, which are rows of (address, start, stop). Returns the one that halted, or DONE."""
    for place in range(len(calls)):
        if not _call(calls[place, 0], header, calls[place, 1], calls[place, 2]):
            header[HALT] = RAISED
        if header[HALT]:
            return place
    return DONE


@native
def record(
    header: np.ndarray,
    world: np.ndarray,
    table: np.ndarray,
    columns: np.ndarray,
    block: np.ndarray,
    first: int,
) -> None:
    """Copy the present state into the history. `block` holds the agents' rows from step `first` on."""
    step = header[STEP]
    for slot in range(world.shape[1]):
        world[step, slot] = header[slot]
    for place in range(len(columns)):
        source, target = table[columns[place]], block[step - first, place]
        for index in range(len(source)):
            target[index] = source[index]


@native
def run_steps(
    steps: int,
    calls: np.ndarray,
    header: np.ndarray,
    world: np.ndarray,
    table: np.ndarray,
    columns: np.ndarray,
    block: np.ndarray,
    first: int,
) -> int:
    """Take and record whole steps. Returns the call that halted, or DONE."""
    for _ in range(steps):
        header[STEP] += 1
        halted = run_calls(header, calls)
        if halted != DONE:
            return halted
        record(header, world, table, columns, block, first)
    return DONE
