"""A Mesa model whose agent objects are made on demand, and which can skip Mesa's per-step bookkeeping.

With `collector.py`, this is all that touches Mesa's private attributes.
"""

from collections.abc import Callable
from typing import Any

import mesa
from mesa.agentset import _HardKeyAgentSet

from itinerant.agents.base import Agent
from itinerant.model.engine.interrupts import unbroken


class Members(_HardKeyAgentSet):
    """`model.agents`. What is done to it is done to the model."""

    model: Any

    def remove(self, agent: mesa.Agent) -> None:
        if agent not in self:
            raise KeyError(agent)
        if isinstance(agent, Agent) and not self.model._is_dismissing:
            agent.remove()
        else:
            super().remove(agent)

    def discard(self, agent: mesa.Agent) -> None:
        if agent in self:
            self.remove(agent)

    def add(self, agent: mesa.Agent) -> None:
        if not isinstance(agent, Agent):
            self._note_reordering()
        elif agent.model is not self.model or agent._removed:
            raise ValueError("To add an agent, call model.add_agent(node, ties=[...]).")
        super().add(agent)

    def _note_reordering(self) -> None:
        self.model.memory.reordered = True
        self.model.memory.epoch += 1

    def _update(self, agents: Any) -> Any:
        if len(agents := list(agents)) != len(self):
            raise ValueError(
                "model.agents cannot be cut down in place. Call remove() on those who are to go."
            )
        self._note_reordering()
        return super()._update(agents)

    def do(self, method: str | Callable[..., Any], *arguments: Any, **named: Any) -> Any:
        with self.model.taking_turns(method):
            return super().do(method, *arguments, **named)

    def shuffle_do(self, method: str | Callable[..., Any], *arguments: Any, **named: Any) -> Any:
        with self.model.taking_turns(method):
            return super().shuffle_do(method, *arguments, **named)


class LazyModel(mesa.Model):
    steps: int
    _is_dismissing = False

    def make_agents(self) -> None:
        """Create the agent objects, unless they exist."""
        raise NotImplementedError

    def take_steps_at_once(self, steps: int) -> None:
        """Take as many of `steps` steps as need no Python, and call `keep_time`."""
        raise NotImplementedError

    def take_own_step(self, step: Callable[[], None]) -> None:
        """Call what a subclass has as its `step`."""
        raise NotImplementedError

    @property
    def own_step(self) -> Callable[[], None] | None:
        """The `step` that Mesa has found on this model, unless it is the one that its class began with."""
        is_stock = getattr(self._user_step, "__func__", None) is type(self)._stock_step
        return None if is_stock else self._user_step

    _stock_step: Any

    @property
    def _all_agents(self) -> Any:
        self.make_agents()
        return self._agents

    @_all_agents.setter
    def _all_agents(self, agents: Any) -> None:
        self._agents = Members((), random=self.random)
        self._agents.model = self

    @property
    def _agents_by_type(self) -> Any:
        self.make_agents()
        return self._by_type

    @_agents_by_type.setter
    def _agents_by_type(self, agents: Any) -> None:
        self._by_type = agents

    def dismiss_agent(self, agent: mesa.Agent) -> None:
        """Mesa's own part of removing an agent."""
        self._is_dismissing = True
        try:
            mesa.Agent.remove(agent)
        finally:
            self._is_dismissing = False

    def is_undisturbed(self) -> bool:
        """Whether nothing but steps is scheduled, and nobody listens to Mesa's signals."""
        events = self._event_list._events
        return (
            len(events) == 1
            and events[0] is self._default_schedule._current_event
            and not any(self.subscribers.values())
        )

    def _advance_time(self, until: float) -> None:
        """Mesa's `step`, `run_for` and `run_until` all come through here."""
        if (steps := int(until) - self.steps) > 0 and self.is_undisturbed():
            self.take_steps_at_once(steps)
        if until != self.time or steps <= 0:
            super()._advance_time(until)

    def _do_step(self) -> None:
        with unbroken():
            self.steps += 1
            if step := self.own_step:
                self.take_own_step(step)
            else:
                self._user_step()

    def keep_time(self, taken: int) -> None:
        """Move Mesa's clock past the steps that were taken without it."""
        if taken > self.steps:
            self.__dict__.update(steps=taken, _time=float(taken))
            self._default_schedule._current_event.time = taken + 1.0
