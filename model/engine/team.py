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

from itinerant.agents.machinery.native import native
from itinerant.model.engine.compiler.machine import listener
from itinerant.model.engine.names import ERROR_CELL, STOP_CELL

SIZE, YIELD, LISTEN, ARRIVED, ROUND, VERDICT = range(6)  # the cells of a team's array
ALONE = np.array([1, 0, 0, 0, 0, 0], dtype=np.int64)
PATIENCE = 2**16  # turns of waiting between two looks for Ctrl-C


@intrinsic
def call_address(typing_context: Any, address: Any, header: Any, start: Any, stop: Any, scratch: Any) -> Any:
    """Call the C function at `address` with the data of two arrays and two whole numbers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first, last = (context.make_array(signature.args[n])(context, builder, args[n]).data for n in (1, 4))
        given = [first, args[2], args[3], last]
        function = ir.FunctionType(ir.IntType(64), [each.type for each in given])
        return builder.call(builder.inttoptr(args[0], function.as_pointer()), given)

    return types.int64(address, header, types.int64, types.int64, scratch), emit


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
    turns = 0
    while _add(team, ROUND, 0) == present:
        turns += 1
        if _add(header, STOP_CELL, 0) or (
            turns % PATIENCE == 0 and call_address(team[LISTEN], header, 0, 0, team)
        ):
            return True
        call_address(team[YIELD], team, 0, 0, team)  # waking from a lock would take as long as a pass
    return team[VERDICT] != 0


def run_together(size: int, header: np.ndarray, work: Callable[..., int], *arguments: Any) -> int:
    """Call `work(team, member, *arguments)` on `size` threads, and return what this one gets."""
    try:
        return work(ALONE, 0, *arguments) if size == 1 else _on_threads(size, header, work, arguments)
    finally:
        if header.item(STOP_CELL):
            address, header[STOP_CELL], header[ERROR_CELL] = int(header[ERROR_CELL]), 0, 0
            if address:  # compiled code has heard a signal, whose handler raised this
                raise ctypes.cast(address, ctypes.py_object).value


def _on_threads(size: int, header: np.ndarray, work: Callable[..., int], arguments: Any) -> int:
    if sys.platform == "win32":
        give_way = ctypes.windll.kernel32.SwitchToThread
    else:
        give_way = ctypes.CDLL(None).sched_yield
    team = np.array([size, ctypes.cast(give_way, ctypes.c_void_p).value, listener(), 0, 0, 0], dtype=np.int64)
    with ThreadPoolExecutor(size - 1) as pool:
        try:
            for member in range(1, size):
                pool.submit(work, team, member, *arguments)
            return work(team, 0, *arguments)
        except BaseException:
            header[STOP_CELL] = 1  # after a Ctrl-C before this thread joined, the others would wait for ever
            raise
