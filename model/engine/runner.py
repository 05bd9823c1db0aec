"""Takes a model's steps by the fastest path that gives what Python would give."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

import numpy as np

from itinerant.model.engine import tasks
from itinerant.model.engine.compiler.flow import FUEL
from itinerant.model.engine.driver import DONE, FAILED, run_calls, run_steps
from itinerant.model.engine.history import History
from itinerant.model.engine.interrupts import unbroken
from itinerant.model.engine.memory import Checkpoint, Memory
from itinerant.model.engine.names import AGENT, ASKED_CELL, HALT_CELL, PAUSE_CELL, REQUEST, STEP_CELL, TIE
from itinerant.model.engine.passes import Pass
from itinerant.model.engine.program import Note, Program, compiled, program
from itinerant.model.engine.requests import make_room_for_requests
from itinerant.model.engine.tasks import Task
from itinerant.model.engine.team import run_together

ROWS_PER_THREAD = 10_000  # with fewer, handing work to a thread costs more than it saves
AGENT_STEPS_PER_CALL = 2_000_000  # what a failed check or a Ctrl-C can undo
MOST_CHECKED = 500  # agents, up to which new code is compared with Python
SMALL = 2**20  # bytes of a model for which several checkpoints are kept
MOST_CHANGES = 5  # to what one pass takes for granted, before compiling it again is given up


class Runner:
    holds_changes = False
    _is_compiled: bool
    _stretches: dict[tuple[int, int], tuple[np.ndarray, Checkpoint] | None]
    _checkpoint: Checkpoint | None

    def __init__(
        self,
        memory: Memory,
        history: History,
        passes: tuple[Pass, ...],
        threads: int | None,
        interpreted: bool,
    ) -> None:
        self.memory, self.history, self.passes, self.interpreted = memory, history, passes, interpreted
        self.threads = max(1, memory.count(AGENT) // ROWS_PER_THREAD)
        if self.threads > 1:
            from joblib import cpu_count  # unlike the standard library's, it knows a container's limit

            self.threads = min(self.threads, threads or cpu_count())
        self._changes: Counter[Pass] = Counter()
        self._forget()

    def _forget(self) -> None:
        self._program: Program | None = None
        self._state: Any = None
        self._scratch: np.ndarray | None = None
        self.tasks: list[Task] = []

    def __getstate__(self) -> dict[str, Any]:
        """Addresses mean nothing in a copy."""
        lost = ("_program", "_state", "_scratch", "_calls", "_checkpoint", "_stretches")
        return vars(self) | dict.fromkeys(lost) | {"tasks": []}

    # Planning

    def plan(self) -> bool:
        """Look for patches and overrides, and say whether a step can be taken without Python."""
        memory, old = self.memory, self._program
        if old and old.assumptions.hold() and self._state == (memory.epoch, tasks.oddities(memory, old)):
            return self._is_compiled
        for each in old.passes if old else ():
            self._changes[each.source] += not each.assumptions.hold()
        self._program, odd, self.tasks = self._tasks(self.passes)
        self._state = memory.epoch, odd
        self._is_compiled = all(task.is_compiled for task in self.tasks)
        self._is_checked, self._checkpoint, self._stretches = False, None, {}
        return self._is_compiled

    @property
    def notes(self) -> list[Note]:
        return list(dict.fromkeys(note for task in self.tasks for note in task.notes))

    def _tasks(self, passes: tuple[Pass, ...]) -> tuple[Program, list[tasks.Oddity], list[Task]]:
        memory = self.memory
        steady = (
            () if self.interpreted else tuple(each for each in passes if self._changes[each] <= MOST_CHANGES)
        )
        found = program(memory.layout, steady, memory.fact)
        if REQUEST not in memory.cells and any(table == REQUEST for table, _ in found.written):
            make_room_for_requests(memory.world)
        odd = tasks.oddities(memory, found)
        planned = {each.source: tasks.task_for(memory, each, odd) for each in found.passes}
        for each in (each for each in passes if each not in planned):
            note = Note.about(
                memory.layout.classes[each.owner][0], each.name, "something that it reads keeps changing"
            )
            planned[each] = tasks.in_python(memory, each, [note] * (not self.interpreted))
        uses_lists = any(kernel.uses_lists for kernel in found.kernels)
        size = 2**16 + 64 * (memory.count(AGENT) + memory.count(TIE)) if uses_lists else 8
        if self._scratch is None or self._scratch.shape[1] < size:
            self._scratch = np.empty((self.threads, size), dtype=np.int64)
            self._scratch[:, :2] = FUEL, size
        return found, odd, [planned[each] for each in passes]

    def _is_new(self, task: Task) -> bool:
        return bool(task.kernel and task.kernel.checks_left) and self.memory.count(AGENT) <= MOST_CHECKED

    # Stepping

    def run_once(self, passes: tuple[Pass, ...], rows: Mapping[str, np.ndarray] | None = None) -> None:
        """Passes that set the model up or bring its measures up to date: for all rows, or only for `rows`."""
        memory = self.memory
        found, _, planned = self._tasks(passes)
        for task in planned if rows is not None else ():
            is_compiled = task.is_compiled
            task.pieces = [(start, stop, is_compiled) for start, stop in _runs(rows[task.source.table])]  # type: ignore[index]
        if all(
            task.kernel and all(piece[2] for piece in task.pieces) and not self._is_new(task)
            for task in planned
        ):
            calls = [_call(task, start, stop) for task in planned for start, stop, _ in task.pieces]
            if not calls or self._call_all(calls, Checkpoint(memory, found.written), rows is None):
                return
        for task in planned:
            self._run(task, once=True)

    def advance(self, steps: int) -> None:
        """Take and record `steps` steps, or fewer if the network is then to change. Call `plan` first."""
        history = self.history
        self._is_checked = self._is_checked or not any(map(self._is_new, self.tasks))
        if not (self._is_compiled and self._is_checked) or self.is_in_step:
            with unbroken():
                self.begin_step()
                self.finish_step(0)
            return
        if self._checkpoint is None:
            assert self._program
            self._checkpoint = Checkpoint(self.memory, self._program.written)
            self._calls = np.array([_call(task, *task.pieces[0][:2]) for task in self.tasks], dtype=np.int64)
        count = min(steps, history.room(), 1 + AGENT_STEPS_PER_CALL // self.memory.count(AGENT))
        halted, code = self._steps_at_once(count)
        if code == FAILED:
            self._steps_at_once(halted)
            with unbroken():
                self.begin_step()
                self.finish_step(0)
        elif code:
            with unbroken():
                self._attend()
                self.finish_step(halted + 1)

    def _steps_at_once(self, count: int) -> tuple[int, int]:
        """Returns the pass that paused or, having undone a failure, the steps before it; and a code."""
        history, header, checkpoint = self.history, self.memory.header, self._checkpoint
        assert checkpoint
        checkpoint.save()
        first = history.rows
        try:
            halted = run_together(
                self.threads, header, run_steps, self._scratch, count, self._calls, history.targets()
            )
            step, code = header.item(STEP_CELL), 0 if halted == DONE else header.item(HALT_CELL)
            if code == FAILED:
                checkpoint.restore()
                return step - first, code
            header[HALT_CELL], history.rows = 0, step + (not code)
        except BaseException:
            checkpoint.restore()
            history.rows = first
            raise
        return halted, code

    @property
    def is_in_step(self) -> bool:
        return self.memory.header.item(STEP_CELL) == self.history.rows

    def begin_step(self) -> None:
        if (step := self.memory.header.item(STEP_CELL)) != self.history.rows - 1:
            raise RuntimeError(f"Step {step} was broken off halfway, so this model cannot go on.")
        self.memory.header[STEP_CELL] += 1

    def take_back_beginning(self) -> None:
        self.memory.header[STEP_CELL] -= 1

    def finish_step(self, first: int) -> None:
        self.run_passes(first, len(self.passes))
        self.history.record()

    def run_passes(self, first: int, stop: int) -> None:
        while first < stop:
            done = self._run_stretch(first, stop)
            if not done:
                self._run(self.tasks[first])
            first += done or 1

    def _run_stretch(self, first: int, stop: int) -> int:
        """Take compiled passes that follow each other in one call. Returns how many were taken."""
        if (first, stop) not in self._stretches:
            taken = list(
                takewhile(
                    lambda task: task.is_compiled and not self._is_new(task) and not task.may_pause,
                    self.tasks[first:stop],
                )
            )
            written = [column for task in taken if task.kernel for column in task.kernel.written]
            calls = np.array([_call(task, *task.pieces[0][:2]) for task in taken], dtype=np.int64)
            is_worth_keeping = len(taken) > 1 and self.memory.size < SMALL
            self._stretches[first, stop] = (
                (calls, Checkpoint(self.memory, list(dict.fromkeys(written)))) if is_worth_keeping else None
            )
        found = self._stretches[first, stop]
        return len(found[0]) if found and self._call_all(*found, may_share=False) else 0

    def _run(self, task: Task, once: bool = False) -> None:
        used_python, state = False, self._state
        for start, stop, is_compiled in task.pieces:
            if is_compiled and used_python and not once:
                self.plan()  # Python may have changed what the kernel takes for granted
                is_compiled = self._state is state
            if not (is_compiled and self._run_compiled(task, start, stop, once)):
                self._interpret(task.source, range(start, stop))
                used_python = True
        for note in task.notes if not once or self.memory.count(AGENT) > MOST_CHECKED else ():
            note.warn()  # only now, since code that raises needs its error and not this
        if self.memory.header[PAUSE_CELL]:
            self._attend()
        elif used_python and not once:
            self.plan()

    def _interpret(self, each: Pass, indices: Sequence[int]) -> None:
        rows, world = self.memory.tables[each.table].rows, self.memory.world
        try:
            with self.holding_changes():
                for index in indices:
                    each.interpret(world, rows[index])
        except TypeError as error:
            self.memory.model.account_for(error)
            raise

    @contextmanager
    def holding_changes(self) -> Iterator[None]:
        """While agents act, a change of ties or members is only asked for."""
        before, self.holds_changes = self.holds_changes, True
        try:
            yield
        finally:
            self.holds_changes = before

    def _run_compiled(self, task: Task, start: int, stop: int, once: bool) -> bool:
        """False if Python must do it after all."""
        assert task.kernel
        checkpoint = task.checkpoint or Checkpoint(self.memory, task.kernel.written)
        if self.memory.size < SMALL:
            task.checkpoint = checkpoint
        is_whole = stop - start == self.memory.count(task.source.table)
        if not self._call_all([_call(task, start, stop)], checkpoint, is_whole):
            return False
        if self._is_new(task):
            self._check(task, checkpoint, range(start, stop), once)
        return True

    def _call_all(self, calls: Any, checkpoint: Checkpoint, may_share: bool) -> bool:
        """False, with nothing changed, if a check failed."""
        header = self.memory.header
        checkpoint.save()
        threads = self.threads if may_share else 1
        run_together(threads, header, run_calls, self._scratch, header, np.asarray(calls, dtype=np.int64))
        code, header[HALT_CELL] = header[HALT_CELL], 0
        if code == FAILED:
            checkpoint.restore()
            self.memory.epoch += 1  # what was built in may no longer be so
        return bool(code != FAILED)

    def _check(self, task: Task, before: Checkpoint, indices: Sequence[int], once: bool) -> None:
        """Do again in Python what new code has just done. Python's result stands."""
        assert task.kernel
        memory, source = self.memory, task.source
        (after := Checkpoint(memory)).save()
        before.restore()
        self._interpret(source, indices)
        if after.matches():
            task.kernel.agreed(for_good=once and source not in self.passes)
            return
        version = compiled(memory.layout, source, memory.fact)
        why = "its compiled form gave another result, which is a fault of itinerant's: please report it"
        version.kernel, version.classes = None, ()
        version.notes.append(note := Note.about(memory.layout.classes[source.owner][0], source.name, why))
        memory.epoch += 1
        note.warn()
        if not once:
            self.plan()

    def look_ahead(self, agent: Any, stop: int) -> None:
        """Begin the next step, note what `agent` draws, and stop after so many passes, never to go on."""
        self.memory.choices[id(agent)] = []
        self.plan()
        self.begin_step()
        for place in range(stop):
            self._run(tasks.with_one_in_python(self.tasks[place], agent._itinerant_index))

    def _attend(self) -> None:
        self.memory.header[PAUSE_CELL] = 0
        self._checkpoint = None  # a table may be about to grow, and needs the room
        self.memory.model.attend_to_pause()
        self.plan()

    @property
    def has_requests(self) -> bool:
        return self.memory.header.item(ASKED_CELL) > 0


def _runs(indices: np.ndarray) -> list[tuple[int, int]]:
    """The start and stop of each run of consecutive numbers."""
    is_first = np.diff(indices, prepend=-2) != 1
    return list(zip(indices[is_first].tolist(), (indices[np.roll(is_first, -1)] + 1).tolist(), strict=True))


def _call(task: Task, start: int, stop: int) -> tuple[int, int, int, bool]:
    assert task.kernel
    return task.kernel.address, start, stop, task.kernel.is_independent
