"""What one step consists of, and which parts of it can run compiled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from types import FunctionType
from typing import Any, cast

from itinerant.agents.base import Agent
from itinerant.model.engine.compiler import compile_pass
from itinerant.model.engine.layout import Layout
from itinerant.model.engine.lowering import Variant
from itinerant.model.engine.memory import Memory
from itinerant.model.engine.reach import Reach

TURN = ("perceive", "plan", "act")  # what an agent's `step` stands for
LONGEST_UNROLLED = 10


class Pass:
    """A function applied to every row of one table. It may write only to what that row owns."""

    def __init__(self, layout: Layout, cls: type, function: Callable[[Any], None]) -> None:
        self.cls, self.function, self.name = cls, cast(FunctionType, function), function.__name__
        self.reach = Reach([self.function], list(layout.methods))
        self.is_phase = cls is layout.agent and getattr(cls, self.name, None) is function
        own = layout.methods[layout.agent]
        self.methods = {name: own[name] for name in (self.name, *self.reach.names) if name in own}
        if self.is_phase:
            self.methods[self.name] = self.function


class Schedule:
    """A model's passes, as (class, function) pairs: those that set it up, and those of each step.

    The last pass of a step only measures, so it can be repeated; it also gives row 0.
    `built_in` names parameters that are compiled in as constants when they are small whole numbers.
    """

    def __init__(
        self,
        layout: Layout,
        setup: Sequence[tuple[type, Callable[[Any], None]]],
        step: Sequence[tuple[type, Callable[[Any], None]]],
        built_in: Sequence[str] = (),
    ) -> None:
        self.layout, self.built_in = layout, built_in
        self.setup, self.step = ([Pass(layout, *pair) for pair in pairs] for pairs in (setup, step))
        self.reach = Reach([each.function for each in self.setup + self.step], list(layout.methods))
        self.method_names = frozenset({*layout.methods[layout.agent], *TURN, "step"})
        self.until_acted = 1 + [each.name for each in self.step].index("act")
        self._kernels: dict[tuple[Any, ...], Any] = {}

    def constants(self, memory: Memory) -> tuple[tuple[str, Any], ...]:
        values = [
            (name, getattr(memory.parameters, name)) for name in self.built_in if name not in memory.varied
        ]
        return tuple((name, value) for name, value in values if value in range(LONGEST_UNROLLED + 1))

    def tasks(
        self, passes: Sequence[Pass], memory: Memory, agents: Sequence[Agent] = (), intact: bool = False
    ) -> list["Task"]:
        """Split each pass between compiled code and Python.

        `agents` is empty if no objects were made. `intact` is true if nothing at all has been monkeypatched.
        """
        constants = self.constants(memory)
        kinds = [(type(agent), self.method_names.intersection(vars(agent))) for agent in agents]
        tasks = []
        for each in passes:
            task = Task(each)
            count = memory.count(each.cls)
            in_python = {kind: self._overrides(each, *kind) for kind in set(kinds)}
            if not (intact or each.reach.intact()):
                task.interpreted = range(count)
            elif not any(in_python.values()):
                task.ranges = [(0, count)]
            elif not each.is_phase:
                task.interpreted = range(count)
            else:
                task.interpreted = [index for index, kind in enumerate(kinds) if in_python[kind]]
                runs = groupby(range(count), key=lambda index: in_python[kinds[index]])
                spans = [list(indices) for overridden, indices in runs if not overridden]
                task.ranges = [(span[0], span[-1] + 1) for span in spans]
            if task.ranges:
                task.kernel = self._kernel(each, bool(memory.varied), constants)
                if task.kernel is None:
                    task.ranges, task.interpreted = [], range(count)
            tasks.append(task)
        return tasks

    def _kernel(self, each: Pass, personal: bool, constants: tuple[tuple[str, Any], ...]) -> Any:
        key = (each, personal, constants)
        if key not in self._kernels:
            personal = personal and not each.reach.names.isdisjoint(self.layout.personal)
            used = tuple((name, value) for name, value in constants if name in each.reach.names)
            variant = Variant(self.layout, personal, used)
            self._kernels[key] = compile_pass(variant, each.cls, each.function, each.reach.digest)
        return self._kernels[key]

    @staticmethod
    def _overrides(each: Pass, cls: type[Agent], own: frozenset[str]) -> bool:
        """Whether an agent of class `cls`, with the instance attributes `own`, departs from this pass."""
        methods = (
            {**each.methods, "step": Agent.step} if each.is_phase and each.name in TURN else each.methods
        )
        return any(name in own or getattr(cls, name) is not method for name, method in methods.items())


@dataclass
class Task:
    """One pass of one model: the ranges of rows that run compiled, and the rows that run in Python."""

    source: Pass
    kernel: Any = None
    ranges: list[tuple[int, int]] = field(default_factory=list)
    interpreted: Sequence[int] = ()

    def interpret(self, memory: Memory) -> None:
        rows, name = memory.rows[self.source.cls], self.source.name
        if not self.source.is_phase:
            is_method = name in memory.layout.methods[self.source.cls]
            function = getattr(self.source.cls, name) if is_method else self.source.function.__globals__[name]
            for index in self.interpreted:
                function(rows[index])
            return
        for index in self.interpreted:
            agent = rows[index]
            if name not in TURN or (type(agent).step is Agent.step and "step" not in vars(agent)):
                getattr(agent, name)()
            elif name == TURN[-1]:
                agent.step()
