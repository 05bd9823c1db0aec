"""Takes a model's steps by the fastest path that honours its overrides. All paths give the same bits."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np

from itinerant.model.engine.driver import DONE, RAISED, run_calls, run_steps
from itinerant.model.engine.history import History
from itinerant.model.engine.interrupts import unbroken
from itinerant.model.engine.memory import Memory
from itinerant.model.engine.routines import Routine
from itinerant.model.engine.schedule import Schedule, Task
from itinerant.model.engine.team import ALONE, run_together

ROWS_PER_THREAD = 10_000  # with fewer, handing work to a thread costs more than it saves
AGENT_STEPS_PER_CALL = 2_000_000  # Ctrl-C is heard only between calls
BRIEF = 3_000  # agent-steps, for which holding back Ctrl-C would be a noticeable cost


class Runner:
    """When a pass sets `world.halt`, `on_halt(code)` raises, or mends things and lets the step go on."""

    def __init__(
        self, memory: Memory, history: History, on_halt: Callable[[int], None], threads: int | None
    ) -> None:
        self.memory, self.history, self.on_halt = memory, history, on_halt
        self.threads = max(1, memory.count(memory.layout.agent) // ROWS_PER_THREAD)
        if self.threads > 1:
            from joblib import cpu_count  # unlike the standard library's, it knows a container's limit

            self.threads = min(self.threads, threads or cpu_count())
        self._signature: tuple[Any, ...] | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Addresses of compiled code mean nothing in another process."""
        return vars(self) | {"_signature": None, "_tasks": None, "_calls": None}

    @property
    def schedule(self) -> Schedule:
        return self.memory.world.schedule

    def set_up(self) -> None:
        self._run_once(self.schedule.setup)

    def take_stock(self) -> None:
        """Bring the world's measures up to date with the agents."""
        self._run_once(self.schedule.step[-1:])

    def _run_once(self, passes: Sequence[Routine]) -> None:
        for task in self.schedule.tasks(passes, self.memory):
            self._run(task)

    def all_compiled(self) -> bool:
        """Look for overrides, and say whether a step can be taken without Python."""
        agents = self.memory.rows[self.memory.layout.agent].values()
        signature: tuple[Any, ...] = (
            self.memory.parameters,
            self.memory.varied,
            self.schedule.reach.intact(),
        )
        if agents:
            classes = list(map(type, agents))
            bodies = [dict(vars(base)) for cls in set(classes) for base in cls.__mro__[:-3]]
            signature += (classes, bodies, sum(map(len, map(vars, agents))))
        if signature != self._signature or not signature[2]:
            self._tasks = self.schedule.tasks(self.schedule.step, self.memory, list(agents))
            self._calls = _as_array([call for task in self._tasks for call in task.calls])
            self._compiled = not any(task.interpreted for task in self._tasks)
            self._signature = signature
        return self._compiled

    def advance(self, steps: int) -> None:
        """Take and record `steps` steps. Call `all_compiled` first."""
        history, world = self.history, self.memory.world
        if world.step != history.rows - 1:
            raise RuntimeError(f"Step {world.step} was broken off halfway, so this model cannot go on.")
        last = world.step + steps
        size = self.memory.count(self.memory.layout.agent)
        most = 1 + AGENT_STEPS_PER_CALL // size
        while (left := last + 1 - history.rows) > 0:
            if not self._compiled:
                history.room()
                world.step += 1
                self._finish_step(0)
                continue
            count = min(left, history.room(), most)
            with unbroken() if count * size > BRIEF else nullcontext():
                self._compiled_steps(count)

    def _compiled_steps(self, count: int) -> None:
        history, world = self.history, self.memory.world
        try:
            halted = run_together(self.threads, run_steps, count, self._calls, history.targets())
        finally:  # a Ctrl-C that was not held back is raised here
            history.rows = world.step + (0 if world.halt else 1)
        if halted != DONE:
            self._attend(self._tasks[halted])
            self._finish_step(halted + 1)

    def look_ahead(self) -> None:
        """Begin the next step and stop once every agent has acted. The model cannot go on afterwards."""
        self.all_compiled()
        self.memory.world.step += 1
        self._run_passes(0, self.schedule.until_acted)

    def _finish_step(self, first: int) -> None:
        self._run_passes(first, len(self._tasks))
        self.history.record()

    def _run_passes(self, first: int, stop: int) -> None:
        for place in range(first, stop):
            parameters, varied = self.memory.parameters, self.memory.varied
            self._run(self._tasks[place])
            if self.memory.parameters is not parameters or self.memory.varied != varied:
                self.all_compiled()  # an agent has changed a parameter that the next passes take for granted

    def _run(self, task: Task) -> None:
        if task.calls:
            run_calls(ALONE, 0, self.memory.header, _as_array(task.calls))
        if task.interpreted:
            task.interpret(self.memory)
        self._attend(task)

    def _attend(self, task: Task) -> None:
        world = self.memory.world
        if code := world.halt:
            world.halt = 0
            if code == RAISED:
                raise RuntimeError(f"{task.source.function.__qualname__} raised the error printed above.")
            self.on_halt(code)


def _as_array(calls: list[tuple[int, int, int]]) -> np.ndarray:
    return np.array(calls, dtype=np.int64, ndmin=2)
