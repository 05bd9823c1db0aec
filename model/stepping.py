"""How a model takes its steps: many at once, one by one, or through a `step` that a subclass has written."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import attrgetter
from typing import Any

from itinerant.model.engine.interrupts import unbroken
from itinerant.model.engine.passes import TURN
from itinerant.model.habits import check_returns
from itinerant.model.population import Populated

step_of = attrgetter("step")
# How far a subclass's own step has come
BEGUN, UNDER_WAY, ACTED, TAKEN = "begun", "under way", "acted", "taken"


class Stepping(Populated):
    _progress: str | None = None
    _owes_row = False

    @property
    def is_compiled(self) -> bool:
        """Whether a step needs no Python."""
        if self.memory.has_changes:
            self.changes.carry_out()
        return self.runner.plan() and self.own_step is None

    def why_interpreted(self) -> list[str]:
        """For each method that could not be compiled: its file, line and reason."""
        self.changes.carry_out()
        self.runner.plan()
        return list(map(str, self.runner.notes))

    def step(self) -> None:
        """Take the passes in order, and record the step."""
        if self._progress == BEGUN:
            self.runner.take_back_beginning()
            self._progress = TAKEN
            if self._owes_row:
                self.record_again()
        elif self._progress:
            raise ValueError(
                "This step would have the agents act twice. "
                "Call super().step() once, or else activate them yourself."
            )
        self._advance(1)
        self.after_step()

    _stock_step = step

    def _advance(self, steps: int) -> None:
        self.changes.carry_out()
        self.runner.plan()
        self.runner.advance(steps)

    def run_model(self, max_steps: int | None = None) -> None:
        """Step for as long as `running` is true, and until `max_steps` have been taken in all."""
        while self.running and (max_steps is None or self.steps < max_steps):
            if max_steps is None or not self.is_plain() or not self.is_undisturbed():
                self.step()
            else:
                self.run_for(max_steps - self.steps)

    def is_plain(self) -> bool:
        """Whether many steps can be taken without coming back to Python."""
        return not self._collector.has_extras and self.is_compiled

    def take_steps_at_once(self, steps: int) -> None:
        now, last, history, runner = self.steps, self.steps + steps, self.history, self.runner
        if steps > 1:
            history.check_fits(steps)
        while now < last and self.is_plain():
            stop = self.summary_at if self.summary_at and now < self.summary_at < last else last
            if (due := self.interventions) and (place := bisect_right(due, now, key=step_of)) < len(due):
                stop = min(stop, due[place].step)
            try:
                runner.advance(stop - now)
            finally:
                if history.rows - 1 > now:
                    self.keep_time(now := history.rows - 1)
                    if now == self.summary_at or runner.has_requests or (due and self._interventions_at(now)):
                        with unbroken():
                            self.after_step()

    def _interventions_at(self, step: int) -> list[Any]:
        found = self.interventions
        return found and found[bisect_left(found, step, key=step_of) : bisect_right(found, step, key=step_of)]

    def after_step(self) -> None:
        step = self.history.rows - 1
        if self._collector.has_extras:
            self._collector.add_extras()
        if step == self.summary_at:
            self._collector.add_summary()
        self.changes.take_requests()
        for intervention in self._interventions_at(step):
            intervention.apply(self)
        if self.made_grid or self._has_agents:
            self.changes.carry_out()

    def account_for(self, error: TypeError) -> None:
        """Raise a clearer error in its place, if there is one."""
        check_returns((*self.agent_classes, type(self.world)), error)

    def record_again(self) -> None:
        if self._progress in (BEGUN, UNDER_WAY, ACTED):  # the row is written as the step ends
            self._owes_row = True
            return
        self.changes.carry_out()
        self.runner.run_once(self.runner.passes[-1:])
        self.history.record()
        self._collector.add_extras()

    # A subclass's own step

    def _turn(self) -> range:
        """The passes in which the agents take their turn."""
        places = [
            place
            for place, each in enumerate(self.runner.passes)
            if each.is_turn or each.name == "take_turns"
        ]
        return range(places[0], places[-1] + 1) if places else range(0)

    def take_own_step(self, step: Callable[[], None]) -> None:
        """If it activates the agents itself, that stands in for their turn, and the world's part follows."""
        self.runner.begin_step()
        self._progress, self._owes_row = BEGUN, False
        try:
            step()
            if self._progress == TAKEN:
                return
            if self._progress == BEGUN and self._turn().start:
                raise ValueError(
                    f"{type(self).__name__}.step must call super().step(), or activate all agents with "
                    'self.agents.do("step") or self.agents.shuffle_do("step").'
                )
            self._respond()
            self.history.record()
            self._progress = TAKEN
            self.after_step()
        finally:
            self._progress = None

    def _respond(self) -> None:
        """The world's part of the step. If it has been taken already, it only measures again."""
        last = len(self.runner.passes) - 1
        self._run_passes(last if self._progress == ACTED else self._turn().stop, last + 1)

    def _run_passes(self, first: int, stop: int) -> None:
        self.changes.carry_out()
        self.runner.plan()
        self.runner.run_passes(first, stop)

    @contextmanager
    def taking_turns(self, method: Any) -> Iterator[None]:
        """Around `model.agents.do` and `shuffle_do`."""
        name = getattr(method, "__name__", method)
        if name not in (*TURN, "step") or self.runner.holds_changes:
            yield
            return
        if self._progress not in (BEGUN, UNDER_WAY, ACTED):
            raise ValueError(
                "The agents act within a step of the model, and once. Call model.step(); or in a step of "
                "your own, either call super().step() or activate them, not both."
            )
        if self._progress == BEGUN:
            self._progress = UNDER_WAY
            self._run_passes(0, self._turn().start)
        with self.runner.holding_changes():
            yield
        if name in ("step", TURN[-1]):
            self._respond()
            self._progress = ACTED

    def look_ahead(self, agent: Any) -> None:
        """Begin the next step and stop once every agent has acted. The model cannot go on afterwards."""
        self.keep_time(self.steps + 1)
        self.runner.look_ahead(agent, self._turn().stop or len(self.runner.passes))
