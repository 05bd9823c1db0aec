"""What one step consists of, and which parts of it can run compiled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from itinerant.agents.base import Agent
from itinerant.model.engine.compiler import compile_pass
from itinerant.model.engine.layout import Layout
from itinerant.model.engine.lowering import Variant
from itinerant.model.engine.memory import Memory
from itinerant.model.engine.reach import Reach
from itinerant.model.engine.routines import Kind, Routine, add_shortcuts

TURN = ("perceive", "plan", "act")  # what an agent's `step` stands for
LONGEST_UNROLLED = 10

type Pass = tuple[type, Callable[[Any], None]]


@dataclass
class Task:
    """One pass of one model: the ranges of rows that run compiled, and the rows that run in Python."""

    source: Routine
    calls: list[tuple[int, int, int]] = field(default_factory=list)  # address, start, stop
    interpreted: Sequence[int] = ()
    shortcuts: Sequence[frozenset[str]] = ()  # for each agent, the methods that may run compiled

    def interpret(self, memory: Memory) -> None:
        rows, name = memory.rows[self.source.cls], self.source.name
        if not self.source.is_agents:
            is_method = name in memory.layout.methods[self.source.cls]
            function = getattr(self.source.cls, name) if is_method else self.source.function.__globals__[name]
            for index in self.interpreted:
                function(rows[index])
            return
        try:
            for index in self.interpreted:
                agent = memory.active = rows[index]
                memory.shortcuts = self.shortcuts[index] if self.shortcuts else frozenset()
                if name not in TURN or (type(agent).step is Agent.step and "step" not in vars(agent)):
                    getattr(agent, name)()
                elif name == TURN[-1]:
                    agent.step()
        finally:
            memory.active = None


class Schedule:
    """A model's passes: those that set it up, and those of each step.

    A pass is a class and a function to apply to each of its rows, which may write only to what that row owns.
    The last pass of a step only measures, so it can be repeated; it also gives row 0.
    `built_in` names parameters that are compiled in as constants when they are small whole numbers.
    """

    def __init__(
        self, layout: Layout, setup: Sequence[Pass], step: Sequence[Pass], built_in: Sequence[str] = ()
    ) -> None:
        self.layout, self.built_in = layout, built_in
        self.methods = add_shortcuts(layout)
        self.setup, self.step = ([Routine(layout, *each) for each in passes] for passes in (setup, step))
        self.reach = Reach([each.function for each in self.setup + self.step], list(layout.methods))
        self.method_names = frozenset({*layout.methods[layout.agent], "step"})
        self.until_acted = 1 + [each.name for each in self.step].index("act")
        self._kernels: dict[tuple[Any, ...], Any] = {}

    def tasks(self, passes: Sequence[Routine], memory: Memory, agents: Sequence[Agent] = ()) -> list[Task]:
        """Split each pass between compiled code and Python. `agents` is empty if no objects were made."""
        intact, constants = self.reach.intact(), self._constants(memory)
        kinds = [(type(agent), self.method_names.intersection(vars(agent))) for agent in agents]
        allowed = {kind: self._shortcuts(kind, intact) for kind in set(kinds)}
        shortcuts = [allowed[kind] for kind in kinds]
        tasks = []
        for each in passes:
            task, count = Task(each, shortcuts=shortcuts), memory.count(each.cls)
            ranges = []
            in_python = {kind for kind in allowed if _departs(each, kind)}
            if not (intact or each.reach.intact()) or (in_python and not each.is_agents):
                task.interpreted = range(count)
            elif in_python:
                task.interpreted = [index for index, kind in enumerate(kinds) if kind in in_python]
                runs = groupby(enumerate(kind in in_python for kind in kinds), key=lambda item: item[1])
                spans = [[index for index, _ in run] for overridden, run in runs if not overridden]
                ranges = [(span[0], span[-1] + 1) for span in spans]
            else:
                ranges = [(0, count)]
            if ranges and (kernel := self._kernel(each, bool(memory.varied), constants)):
                task.calls = [(kernel.address, *ends) for ends in ranges]
            elif ranges:
                task.interpreted = range(count)
            tasks.append(task)
        return tasks

    def _constants(self, memory: Memory) -> tuple[tuple[str, Any], ...]:
        values = [
            (name, getattr(memory.parameters, name)) for name in self.built_in if name not in memory.varied
        ]
        return tuple((name, value) for name, value in values if value <= LONGEST_UNROLLED and value % 1 == 0)

    def _shortcuts(self, kind: Kind, intact: bool) -> frozenset[str]:
        sound = (each for each in self.methods if intact or each.reach.intact())
        return frozenset(each.name for each in sound if not each.helper_overridden(kind))

    def _kernel(self, each: Routine, personal: bool, constants: tuple[tuple[str, Any], ...]) -> Any:
        key = (each, personal, constants)
        if key not in self._kernels:
            personal = personal and not each.reach.names.isdisjoint(self.layout.personal)
            used = tuple((name, value) for name, value in constants if name in each.reach.names)
            variant = Variant(self.layout, personal, used)
            self._kernels[key] = compile_pass(variant, each.cls, each.function, each.reach.digest)
        return self._kernels[key]


def _departs(routine: Routine, kind: Kind) -> bool:
    """Whether an agent of this kind would do anything other than what was compiled."""
    entries = [routine.name, *["step"] * (routine.name in TURN)] if routine.is_agents else []
    return routine.helper_overridden(kind) or any(routine.replaced(name, kind) for name in entries)
