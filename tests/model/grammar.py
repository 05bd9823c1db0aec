"""Writes agents at random, and runs each both compiled and in Python.

For many more than the tests take: `python -m tests.model.grammar FIRST_SEED COUNT`.
"""

import linecache
import random
import sys
import traceback
import warnings
from collections import Counter
from unittest.mock import patch

import numpy as np

HEAD = """
import math
from collections import Counter
from enum import Enum
import numpy as np
from scipy.special import expit
from itinerant.agents import NetworkAgent, parameter
from itinerant.agents.elementary import clip, sigmoid
from itinerant.model import NetworkModel

class Mood(Enum):
    CALM = 1
    CROSS = 2
    GLAD = 5

TABLE = [0.5, -2, 3.25]
RATES = {Mood.CALM: 0.25, Mood.CROSS: 2, Mood.GLAD: -1.5}
"""
STATE = """
    gain: float = parameter(0.75)
    rounds: int = parameter(2, low=0, high=20)
    x: float = 0.0
    y: float = 1.0
    k: int = 0
    n: int = 1
    flag: bool = False
    mood: Mood = Mood.CALM
    word: str = "a"
    friend: "Base | None" = None

    def setup(self):
        self.x, self.y = self.random.gauss(0, 2), self.random.random()
        self.k, self.flag = self.random.randint(-3, 4), self.random.random() < 0.5
        self.loose, self.on = 0, self.y < 0.3
        self.mood = self.random.choice([Mood.CALM, Mood.CROSS, Mood.GLAD])
"""
FLOATS = ("0.0", "1.0", "-0.5", "2.5", "0.1", "1e-3", "-3.75")
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
reasons = Counter()  # for which code was left to Python


class Writer:
    """`risk` is how often it writes something that may well raise."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.risk = self.random.choice([0, 0, 0.03, 0.15])
        self.is_social = self.random.random() < 0.3  # writes to other agents
        self.uses_numpy, self.collects = self.random.random() < 0.4, self.random.random() < 0.4
        self.helpers, self.count = [], 0
        self.numbers, self.wholes, self.agents, self.lists = [], [], ["self"], []

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def is_risky(self):
        return self.random.random() < self.risk

    def name(self):
        self.count += 1
        return f"v{self.count}"

    def over_neighbours(self, write):
        self.agents.append(name := self.name())
        test = f" if {self.truth(1)}" * (self.random.random() < 0.4)
        text = f"{write()} for {name} in self.neighbours{test}"
        self.agents.pop()
        return text

    def agent(self):
        if self.is_risky():
            return self.pick(
                "self.friend", f"self.neighbours[{self.whole(0)}]", "self.random.choice(self.neighbours)"
            )
        return self.pick(*self.agents, self.agents[-1])

    def whole(self, depth):
        if depth <= 0:
            simple = "0 1 2 -3 7 self.rounds self.world.step len(self.neighbours) self.index".split()
            return self.pick(
                *simple, *self.wholes * 2, *[lambda: f"{self.agent()}.{self.pick('k', 'n', 'flag')}"] * 6
            )
        a, b = self.whole(depth - 1), self.whole(depth - 1)
        divisor = b if self.is_risky() else f"({b} or -2)"
        return self.pick(
            f"({a} {self.pick('+', '-', '*', '&', '|', '^')} {b})",
            f"({a} {self.pick('//', '%')} {divisor})",
            f"{self.pick('min', 'max')}({a}, {b})",
            f"{self.pick('abs', '-', '+')}({a})",
            f"({a} % 9) ** {self.pick(2, 3, 25 if self.is_risky() else 0)}",
            f"self.random.randint(0, {a if self.is_risky() else 3})",
            f"{self.agent()}.mood.value",
            lambda: (
                f"{self.pick('int', 'round', 'math.floor', 'math.ceil')}(clip({self.number(depth - 1)}, -9, 9))"
            ),
            lambda: f"({a} if {self.truth(depth - 1)} else {b})",
            lambda: f"sum({self.over_neighbours(lambda: self.whole(depth - 1))})",
            lambda: f"len([{self.over_neighbours(lambda: self.agents[-1])}])",
            lambda: f"({self.truth(depth - 1)})",
        )

    def numbers_listed(self, depth):
        """A list, which may be empty."""
        if depth <= 0:
            return self.pick(
                *[lambda: f"[{self.over_neighbours(lambda: self.number(0))}]"] * 3,
                lambda: f"[{self.number(0)}, {self.number(0)}]",
                "TABLE",
                *self.lists,
            )
        a, b = self.numbers_listed(depth - 1), self.numbers_listed(depth - 1)
        return self.pick(
            f"({a} {self.pick('+', 'or', 'and', f'if {self.truth(0)} else')} {b})",
            f"[*{a}, {self.number(0)}]",
            f"{a}[{self.pick('', self.whole(0))}:{self.pick('', self.whole(0))}]",
            f"({a} * ({self.whole(0)} % 3))",
            f"sorted({a}{self.pick('', ', key=abs', ', key=lambda v: (v > 0, -v)')}, reverse={self.truth(0)})",
            f"list({self.pick('reversed', 'tuple')}({a}))",
            f"[n * v for v, n in Counter({a}).{self.pick('items()', 'most_common()', 'most_common(2)')}]",
            f"list({{int(v > 0): v for v in {a}}}.{self.pick('values', 'keys')}())",
            f"[v.x for v in {self.pick('self.neighbours[1:]', '[v for v in self.neighbours if v.flag] or self.neighbours')}]",
        )

    def of_list(self, depth):
        items = self.numbers_listed(depth)
        some = items if self.is_risky() else f"({items} or [0.5])"
        return self.pick(
            f"sum(v * (place + 1) for place, v in enumerate({items}))",
            f"{self.pick('sum', 'len', 'math.prod')}({items})",
            f"{some}[{self.pick(0, -1)}]",
            f"{{0: 1.5, {self.whole(0)}: {self.number(0)}}}{self.pick('[0]', '.get(1, 2)', '[1]' if self.is_risky() else '[0]')}",
        )

    def from_numpy(self, depth):
        a, b, items = self.number(depth - 1), self.number(depth - 1), self.numbers_listed(0)
        a, b = (a, b) if self.is_risky() else (f"({a} + 0)", f"({b} + 0)")
        some = items if self.is_risky() else f"({items} or [0.5])"
        return self.pick(
            *[f"{self.pick('np.exp', 'np.tanh', 'np.sin', 'expit')}(clip({a}, -9, 9))"] * 2,
            f"np.{self.pick('log', 'sqrt', 'log1p')}(abs({a}) + 0.25)",
            f"np.{self.pick('abs', 'sign', 'floor', 'square')}({a})",
            f"np.{self.pick('maximum', 'minimum', 'hypot', 'logaddexp')}({a}, {b})",
            f"np.clip({a}, {self.pick(0, -0.5)}, {b})",
            f"np.power(abs({a}) + 0.5, {self.pick(2, 0.5, -1, 1.3)})",
            f"np.{self.pick('sum', 'mean', 'std', 'var', 'median', 'argmin', 'argmax')}({some})",
        )

    def number(self, depth):
        if depth > 0 and self.uses_numpy and self.random.random() < 0.2:
            return self.from_numpy(depth)
        if depth > 0 and self.collects and self.random.random() < 0.1:
            return self.of_list(depth)
        if depth <= 0:
            state = [lambda: f"{self.agent()}.{self.pick('x', 'y', 'x', 'y', 'loose', 'on')}"] * 8
            return self.pick(*FLOATS, "self.gain", *self.numbers * 3, *state, *[lambda: self.whole(0)] * 3)
        a, b = self.number(depth - 1), self.number(depth - 1)
        divisor, positive = (b, a) if self.is_risky() else (f"({b} or 0.5)", f"(abs({a}) + 0.25)")
        return self.pick(
            *[f"({a} {self.pick('+', '-', '*')} {b})"] * 3,
            f"({a} {self.pick('/', '/', '//', '%')} {divisor})",
            f"{self.pick('min', 'max')}({a}, {b})",
            f"{self.pick('abs', '-', 'float', 'math.tanh', 'math.sin', 'sigmoid')}({a})",
            f"math.{self.pick('sqrt', 'log')}({positive})",
            f"{positive} ** {self.pick('2', '0.5', '-1', 'self.rounds', 'len(self.neighbours)')}",
            f"({a} {self.pick('and', 'or')} {b})",
            f"RATES[{self.agent()}.mood]",
            f"self.random.{self.pick('random()', 'uniform(-1, 1)', 'gauss(0, 1)', 'expovariate(2)', 'betavariate(2, 0.5)')}",
            f"self.random.choices([{a}, {b}], weights=[1, 2.5])[0]",
            f"self.noise.normal(3, {self.agent()})",
            lambda: (
                f"{self.pick('TABLE', f'({a}, {b}, 4)')}[{self.whole(0)}{' % 3' * (not self.is_risky())}]"
            ),
            lambda: f"({a} if {self.truth(depth - 1)} else {b})",
            lambda: f"sum({self.over_neighbours(lambda: self.number(depth - 1))})",
            lambda: f"max(({self.over_neighbours(lambda: self.number(depth - 1))}), default={a})",
            lambda: f"{self.pick('sum', 'len')}({self.pick(*self.lists)})" if self.lists else a,
            *[lambda: self.pick(*self.helpers).format(a, agent=self.agent()) if self.helpers else a] * 2,
            lambda: self.whole(depth),
        )

    def truth(self, depth):
        if depth <= 0:
            who = self.agent()
            return self.pick(
                f"{who}.flag", f"{who}.mood is Mood.CALM", f"{who}.mood in (Mood.CROSS, Mood.GLAD)", f"{who}.friend is None",
                f"{who}.word == 'b'", f"{who}.friend == self", f"isinstance({who}, Other)", f"{who}.x > 0",
            )  # fmt: skip
        return self.pick(
            *[lambda: f"{self.number(depth - 1)} {self.pick(*COMPARISONS)} {self.number(depth - 1)}"] * 3,
            lambda: f"-1 < {self.number(depth - 1)} <= {self.whole(0)}",
            lambda: f"({self.truth(depth - 1)} {self.pick('and', 'or')} {self.truth(depth - 1)})",
            lambda: f"(not {self.pick(self.truth(depth - 1), self.number(0), 'self.neighbours')})",
            lambda: f"{self.pick('any', 'all')}({self.over_neighbours(lambda: self.truth(depth - 1))})",
            lambda: self.truth(0),
        )

    def store(self):
        who = self.agent() if self.is_social else "self"
        return self.pick(
            *[
                lambda: (
                    f"{who}.{self.pick('x', 'y')} {self.pick('=', '=', '+=', '*=')} clip({self.number(2)}, -9, 9)"
                )
            ]
            * 3,
            lambda: f"{who}.x = {self.number(2)}",
            lambda: f"{who}.loose {self.pick('=', '+=')} {self.number(1)}",
            lambda: f"{who}.on = {self.number(0) if self.is_risky() else self.truth(1)}",
            lambda: (
                f"{who}.{self.pick('k', 'n')} = {self.number(1) if self.is_risky() else self.whole(2) + ' % 11 - 4'}"
            ),
            lambda: f"{who}.n {self.pick('+=', '*=')} {self.whole(1)}",
            lambda: f"{who}.flag = {self.whole(1) if self.is_risky() else self.truth(2)}",
            lambda: f"{who}.mood = Mood.CROSS if {self.truth(1)} else {self.agent()}.mood",
            lambda: f"{who}.word = 'b' if {self.truth(1)} else 'c'",
            lambda: (
                f"{who}.friend = {self.pick('None', self.agent(), 'max(self.neighbours, key=lambda a: a.x, default=None)')}"
            ),
        )

    def block(self, depth, exits, count=None):
        """Variables that it makes are forgotten afterwards, unless it is being risky."""
        sizes = len(self.numbers), len(self.lists)
        lines = [
            line for _ in range(count or self.random.randint(1, 3)) for line in self.statement(depth, exits)
        ]
        if not (count or self.is_risky()):
            del self.numbers[sizes[0] :]
        del self.lists[sizes[1] :]
        return [f"    {line}" for line in lines]

    def statement(self, depth, exits):
        name = self.name()

        def assign():
            line = f"{name} = {self.pick('0', lambda: self.number(2))}"
            self.numbers.append(name)
            return [line]

        def update():
            return (
                [f"{self.pick(*self.numbers)} {self.pick('=', '+=', '-=')} {self.number(1)}"]
                if self.numbers
                else assign()
            )

        def lists():
            if self.lists and self.collects:
                which = self.pick(*self.lists)
                return [
                    self.pick(
                        f"{which}.{self.pick('sort(key=abs)', 'reverse()', 'sort(reverse=True)')}",
                        f"self.random.shuffle({which})",
                        f"{which} += {self.numbers_listed(0)}[:3]",
                        f"{which}.append({which}.pop({self.whole(0)}{' % 2' * (not self.is_risky())}) + 1)",
                        f"{which}.extend([1.5, 2]); {which}.remove({which}[1])",
                        f"({which} if {self.truth(0)} else {self.pick(*self.lists)}).append({self.number(1)})",
                    ),
                    f"self.y = sum(v * place for place, v in enumerate({which})) % 3",
                ]
            if self.lists:
                return [
                    f"{self.pick(*self.lists)}{self.pick('.append({})', '[-1] = {}', '[0] += {}').format(self.number(1))}"
                ]
            self.lists.append(name)
            return [f"{name} = [0, 0]"]

        def branch():
            lines = [f"if {self.truth(2)}:", *self.block(depth - 1, exits)]
            return lines + (["else:", *self.block(depth - 1, exits)] if self.random.random() < 0.5 else [])

        def loop(head, known):
            known.append(name)
            lines = [head, *self.block(depth - 1, [*exits, "break", "continue"])]
            known.pop()
            return lines

        def leave():
            return [
                f"if {self.truth(1)}:",
                f"    {'raise KeyError(1)' if self.is_risky() else self.pick(*exits)}",
            ]

        simple = (
            [lambda: [self.store()]] * 4
            + [assign, assign, update, update, leave]
            + [lists] * (self.is_social + 2 * self.collects)
        )
        if depth <= 0:
            return self.pick(*simple)
        return self.pick(
            *simple,
            *[branch] * 3,
            lambda: loop(f"for {name} in self.neighbours:", self.agents),
            lambda: loop(
                f"for {name} in range({self.pick('3', 'self.rounds', 'self.k', '5, self.k, -2')}):",
                self.wholes,
            ),
            lambda: [
                f"{name} = 0",
                *loop(f"while ({name} := {name} + 1) < {self.whole(0)} % 5:", self.wholes),
            ],
        )

    def method(self, name, arguments=(), gives=False, start=()):
        self.numbers = list(arguments)
        notes = self.random.random() < 0.5
        signature = "".join(f", {each}{': float' * notes}" for each in arguments)
        head = f"def {name}(self{signature}){(' -> float' if gives else ' -> None') * notes}:"
        exits = [lambda: f"return {self.number(1)}"] if gives else ["return"]
        body = self.block(2, exits, self.random.randint(1, 4))
        end = [f"    return {self.number(2)}"] * (gives and not self.is_risky())
        return "".join(f"    {line}\n" for line in ["", head, *start, *body, *end])

    def source(self):
        text = HEAD + "\nclass Base(NetworkAgent):" + STATE
        for number in range(self.random.randint(0, 2)):
            text += self.method(f"helper{number}", ["given"], gives=True)
            self.helpers.append(
                f"{{agent}}.helper{number}({{}})" if self.is_social else f"self.helper{number}({{}})"
            )
        text += self.method("perceive") + self.method("first") + self.method("second")
        text += "\n    def act(self):\n        self.first()\n        self.second()\n"
        name = self.pick("perceive", "first", "act")
        text += "\nclass Other(Base):\n" + self.method(name, start=[f"    super().{name}()"])
        return (
            text
            + f"\nclass Model(NetworkModel):\n    agent_class = Base\n    activation = {self.pick('phases', 'phases', 'random')!r}\n"
        )


def load(source, file):
    linecache.cache[file] = len(source), None, source.splitlines(True), file
    space = {"__name__": "written"}
    exec(compile(source, file, "exec"), space)
    return space


def outcome(model, steps):
    """The state afterwards, to the bit, and the error if there was one."""
    error = None
    try:
        model.run_for(steps)
    except Exception as raised:
        lines = [
            frame.lineno
            for frame in traceback.extract_tb(raised.__traceback__)
            if frame.filename.startswith("<written")
        ]
        error = type(raised), str(raised), lines
    columns = [model.column(name) for name in model.description.agent_columns]
    columns += [model.history.world(name) for name in model.description.columns]
    return (
        error,
        model.world.step,
        repr([(agent.loose, agent.on) for agent in model.agents]),
        [repr(np.asarray(column).tolist()) for column in columns],
    )


def compare(seed):
    """Raises if the two runs differ. Otherwise says what kind of case it was."""
    space, chance = load(source := Writer(seed).source(), f"<written {seed}>"), random.Random(seed)
    size = chance.choice([5, 13, 70, 70, 300])
    settings = {"rng": seed, "n_agents": size, "mean_degree": chance.choice([1.5, 4])}
    settings |= {"network": "complete"} if size < 20 and chance.random() < 0.3 else {}
    settings |= {"heterogeneity": {"gain": 0.5, "rounds": 0.5}} if chance.random() < 0.3 else {}
    settings |= {"agent_class": {1: space["Other"], 3: space["Other"]}} if chance.random() < 0.5 else {}
    # Without its own comparison with Python, which would hide a fault.
    with patch("itinerant.model.engine.runner.MOST_CHECKED", 0), warnings.catch_warnings(action="ignore"):
        model = space["Model"](**settings)
        is_compiled, found = model.is_compiled, outcome(model, 3)
        assert found == outcome(space["Model"](**settings, interpreted=True), 3), f"Seed {seed}:\n{source}"
    reasons.update(note.partition("because")[2] for note in model.why_interpreted())
    return "compiled" if is_compiled else "partly in Python", "raises" if found[0] else "runs"


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    print(Counter(map(compare, range(first, first + count))), *reasons.most_common(), sep="\n")
