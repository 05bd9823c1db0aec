"""Threads that take whole steps together in compiled code, and wait for each other after every pass."""

import ctypes
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from itinerant.model.engine.native import native

SIZE, YIELD, ARRIVED, ROUND, VERDICT, DISMISSED = range(6)  # the cells of a team's array
ALONE = np.array([1, 0, 0, 0, 0, 0], dtype=np.int64)


@intrinsic
def call_address(typing_context: Any, address: Any, array: Any, start: Any, stop: Any) -> Any:
    """Call the C function at `address` with the array's data and two whole numbers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data, whole = context.make_array(signature.args[1])(context, builder, args[1]).data, ir.IntType(64)
        function = builder.inttoptr(args[0], ir.FunctionType(whole, [data.type, whole, whole]).as_pointer())
        return builder.call(function, [data, args[2], args[3]])

    return types.int64(address, array, types.int64, types.int64), emit


@intrinsic
def _add(typing_context: Any, team: Any, cell: Any, amount: Any) -> Any:
    """Add atomically, and return what the cell held before."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        return builder.atomic_rmw("add", builder.gep(data, [args[1]]), args[2], "seq_cst")

    return types.int64(team, types.int64, types.int64), emit


@native
def meet(team: np.ndarray, header: np.ndarray, flag: int) -> bool:
    """Wait for the whole team. All get one answer: whether `header[flag]` was set when the last arrived."""
    if team[SIZE] == 1:
        return header[flag] != 0
    present = _add(team, ROUND, 0)
    if _add(team, ARRIVED, 1) == team[SIZE] - 1:
        team[ARRIVED], team[VERDICT] = 0, header[flag]
        _add(team, ROUND, 1)
    while _add(team, ROUND, 0) == present:
        if _add(team, DISMISSED, 0):
            return True
        call_address(team[YIELD], team, 0, 0)  # waking from a lock would take as long as a pass
    return team[VERDICT] != 0


def run_together(size: int, work: Callable[..., int], *arguments: Any) -> int:
    """Call `work(team, member, *arguments)` on `size` threads, and return what this one gets."""
    if size == 1:
        return work(ALONE, 0, *arguments)
    if sys.platform == "win32":
        give_way = ctypes.windll.kernel32.SwitchToThread
    else:
        give_way = ctypes.CDLL(None).sched_yield
    team = np.array([size, ctypes.cast(give_way, ctypes.c_void_p).value, 0, 0, 0, 0], dtype=np.int64)
    with ThreadPoolExecutor(size - 1) as pool:
        try:
            for member in range(1, size):
                pool.submit(work, team, member, *arguments)
            return work(team, 0, *arguments)
        finally:
            team[DISMISSED] = 1  # after a Ctrl-C before this thread joined, the others would wait for ever
