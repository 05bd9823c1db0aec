"""A pass: one method, applied to every row of one table."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from itinerant.agents.base import Agent
from itinerant.model.engine.names import AGENT, WORLD

TURN = ("perceive", "plan", "act")  # what an agent's `step` stands for
STOCK_STEP = Agent.step


@dataclass(frozen=True, eq=False)
class Pass:
    owner: str  # whose method it is: the agent's or the world's
    name: str
    table: str

    @property
    def is_turn(self) -> bool:
        return self.owner == AGENT and self.name in TURN

    def method_of(self, step: Any) -> str | None:
        """What to call on an agent whose class has this `step`. One of its own replaces the three phases."""
        if step is STOCK_STEP or not self.is_turn:
            return self.name
        return "step" if self.name == TURN[-1] else None

    def interpret(self, world: Any, row: Any) -> None:
        if self.owner == WORLD:
            getattr(world, self.name)(*[row] * (self.table != WORLD))
        elif name := self.method_of(None if "step" in vars(row) else type(row).step):
            getattr(row, name)()

    def __reduce__(self) -> Any:
        return read_pass, (str(self),)

    def __str__(self) -> str:
        return f"{self.owner}.{self.name}" + f"({self.table})" * (self.table != self.owner)


@cache
def read_pass(text: str) -> Pass:
    if not (found := re.fullmatch(r"agent\.(\w+)|world\.(\w+)(?:\((\w+)\))?", str(text))):
        raise ValueError(f'A pass is "agent.METHOD", "world.METHOD" or "world.METHOD(agent)", not {text!r}.')
    return Pass(AGENT, found[1], AGENT) if found[1] else Pass(WORLD, found[2], found[3] or WORLD)
