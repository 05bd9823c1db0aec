"""Splits each pass of one model between compiled code and Python."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from itinerant.model.engine.memory import Checkpoint, Memory
from itinerant.model.engine.names import AGENT, CLASS, MODEL, PAUSE, WORLD
from itinerant.model.engine.passes import Pass
from itinerant.model.engine.program import Compiled, Kernel, Note, Program

MOST_PIECES = 64  # each compiled piece costs a checkpoint

type Oddity = tuple[str, int, str]  # a table, a row, and a name that this one object has for itself
ANYTHING = "__class__"


@dataclass
class Task:
    source: Pass
    kernel: Kernel | None = None
    pieces: Sequence[tuple[int, int, bool]] = ()  # start, stop, and whether compiled
    notes: list[Note] = field(default_factory=list)
    checkpoint: Checkpoint | None = None

    @property
    def is_compiled(self) -> bool:
        return self.kernel is not None and len(self.pieces) == 1

    @property
    def may_pause(self) -> bool:
        return self.kernel is not None and (WORLD, PAUSE) in self.kernel.written


def oddities(memory: Memory, program: Program) -> list[Oddity]:
    """The objects that are not as their classes say. It runs before every step."""
    found: list[Oddity] = []
    for table, names in program.unshadowed.items():
        rows: Any = {0: memory.model} if table == MODEL else memory.tables[table].rows
        if rows and not all(map(names.isdisjoint, map(vars, rows.values()))):
            found += [
                (table, index, name) for index, row in rows.items() for name in names & vars(row).keys()
            ]
    if agents := memory.tables[AGENT].rows:
        classes, present = memory.layout.classes[AGENT], list(map(type, agents.values()))
        if len(classes) > 1 or present.count(classes[0]) < len(present):
            expected = memory.raw(AGENT, CLASS).tolist()
            found += [
                (AGENT, index, ANYTHING)
                for index, row in agents.items()
                if type(row) is not classes[expected[index]]
            ]
    if type(memory.world) is not memory.layout.classes[WORLD][0]:
        found.append((WORLD, 0, ANYTHING))
    return found


def in_python(memory: Memory, each: Pass, notes: Collection[Note] = ()) -> Task:
    return Task(each, None, [(0, memory.count(each.table), False)], list(notes))


def with_one_in_python(task: Task, index: int) -> Task:
    """The same task, with this agent's part left to Python."""
    pieces: list[tuple[int, int, bool]] = []
    for start, stop, is_compiled in task.pieces:
        if task.source.table == WORLD:
            pieces.append((start, stop, False))
        elif task.source.table == AGENT and start <= index < stop:
            pieces += [(start, index, is_compiled), (index, index + 1, False), (index + 1, stop, is_compiled)]
        else:
            pieces.append((start, stop, is_compiled))
    return replace(task, pieces=pieces)


def task_for(memory: Memory, each: Compiled, odd: Sequence[Oddity]) -> Task:
    source, kernel, notes = each.source, each.kernel, list(each.notes)
    classes, count = memory.layout.classes[source.table], memory.count(source.table)
    if kernel is None:
        return in_python(memory, source, notes)
    if not odd and len(each.classes) == len(classes):
        return Task(source, kernel, [(0, count, True)])
    is_compiled = np.ones(count, dtype=bool)
    if len(each.classes) < len(classes):
        is_compiled = np.isin(memory.raw(AGENT, CLASS), [classes.index(cls) for cls in each.classes])
    for table, index, name in odd:
        anyones, own = (name in kernel.unshadowed.get((table, is_own), ()) for is_own in (False, True))
        if anyones or own or name == ANYTHING:
            holder = memory.model if table == MODEL else memory.tables[table].rows[index]
            why = f"its {name} was set on one object. Annotate state in the class, and put methods there"
            notes.append(
                Note.about(type(holder), name if callable(getattr(holder, name)) else source.name, why)
            )
            is_compiled[index if own and not anyones else slice(None)] = False
    edges = [0, *(np.flatnonzero(np.diff(is_compiled)) + 1).tolist(), count]
    if len(edges) > MOST_PIECES or (count and not is_compiled.any()):
        return in_python(memory, source, notes)
    pieces = [(start, stop, not count or bool(is_compiled[start])) for start, stop in pairwise(edges)]
    return Task(source, kernel, pieces, notes if len(pieces) > 1 else [])
