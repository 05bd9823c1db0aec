"""A Mesa model whose agent objects are made on demand, and which can skip Mesa's per-step bookkeeping.

With `collector.py`, this is all that touches Mesa's private attributes.
"""

from typing import Any

import mesa

from itinerant.model.engine.interrupts import unbroken


class LazyModel(mesa.Model):
    steps: int

    def make_agents(self) -> None:
        """Create the agent objects, unless they exist."""
        raise NotImplementedError

    def take_steps_at_once(self, steps: int) -> None:
        """Take as many of `steps` steps as need no Python, and call `keep_time`."""
        raise NotImplementedError

    @property
    def _all_agents(self) -> Any:
        self.make_agents()
        return self._agents

    @_all_agents.setter
    def _all_agents(self, agents: Any) -> None:
        self._agents = agents

    @property
    def _agents_by_type(self) -> Any:
        self.make_agents()
        return self._by_type

    @_agents_by_type.setter
    def _agents_by_type(self, agents: Any) -> None:
        self._by_type = agents

    def _advance_time(self, until: float) -> None:
        """Mesa's `step`, `run_for` and `run_until` all come through here."""
        steps, events = int(until) - self.steps, self._event_list._events
        undisturbed = len(events) == 1 and events[0] is self._default_schedule._current_event
        if steps > 0 and undisturbed and not any(self.subscribers.values()):
            self.take_steps_at_once(steps)
        if until != self.time or steps <= 0:
            super()._advance_time(until)

    def _do_step(self) -> None:
        with unbroken():
            super()._do_step()

    def keep_time(self, taken: int) -> None:
        """Move Mesa's clock past the steps that were taken without it."""
        if taken > self.steps:
            self.steps, self._time = taken, float(taken)
            self._default_schedule._current_event.time = taken + 1.0
