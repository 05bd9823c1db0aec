"""A run gives what Python would give, or Python's own error."""

import math
import os
import random
import signal
import subprocess
import sys
import textwrap
import time
import traceback

import networkx as nx
import numpy as np
import pytest
from scipy import stats

from itinerant.agents import CultureAgent, IsingAgent, NetworkAgent, WorkshopAgent
from itinerant.agents.workshop import dynamics
from itinerant.model import CultureModel, IsingModel, NetworkModel, RunsInPython, WorkshopModel
from itinerant.model.engine.compiler.arithmetic import Arithmetic
from tests.model import grammar

pytestmark = [
    pytest.mark.filterwarnings("error::itinerant.model.RunsInPython"),
    pytest.mark.usefixtures("unchecked"),
]
LONELY = nx.Graph([(0, 1), (1, 2)])
LONELY.add_node(3)


class Anything(NetworkModel):
    n_agents = 64


def ran(cls, steps=30, **arguments):
    (model := cls(**{"rng": 3} | arguments)).run_for(steps)
    return model


def same(one, other):
    return one.datacollector.get_agent_vars_dataframe().equals(other.datacollector.get_agent_vars_dataframe())


@pytest.mark.parametrize("seed", range(24))
def test_agents_written_at_random(seed):
    grammar.compare(seed)


def test_those_agents_would_show_a_fault(monkeypatch):
    monkeypatch.setattr(
        Arithmetic, "_signs_differ", lambda self, rest, divisor: self.compare("ne", rest, rest)
    )
    with pytest.raises(AssertionError):
        list(map(grammar.compare, range(40)))


def test_a_helper_without_annotations():
    class Careful(WorkshopAgent):
        def is_empowered(self):
            return self.empowerment > -100

        def learn_preference(self):
            if self.is_empowered():
                super().learn_preference()

    assert same(ran(WorkshopModel, agent_class=Careful), ran(WorkshopModel))


def test_reading_what_others_write_in_the_same_pass():
    class Chain(NetworkAgent):
        place: int = 0

        def act(self):
            self.place = max(other.place for other in self.neighbours) + 1

    model = ran(Anything, 1, agent_class=Chain, network=nx.path_graph(64))
    assert model.column("place").tolist() == list(range(1, 65))


class First(WorkshopAgent):
    def perceive(self):
        self.observation = self.ties[0].mean


class Beyond(WorkshopAgent):
    def perceive(self):
        self.observation = self.ties[len(self.ties)].mean


class Divides(WorkshopAgent):
    def perceive(self):
        self.observation = 1 / len(self.ties)


class Halves(WorkshopAgent):
    def perceive(self):
        self.last_action = 0.5


class Overflows(WorkshopAgent):
    def perceive(self):
        self.neighbours_chatting = (self.world.step + 2**62) * 4


class Roots(WorkshopAgent):
    def perceive(self):
        self.observation = math.sqrt(len(self.ties) - 1)


@pytest.mark.parametrize(
    ("cls", "error"),
    [
        (First, IndexError),
        (Beyond, IndexError),
        (Divides, ZeroDivisionError),
        (Halves, TypeError),
        (Overflows, TypeError),
        (Roots, ValueError),
    ],
)
def test_an_error_is_pythons_own_with_the_users_line(cls, error):
    model = WorkshopModel(agent_class=cls, network=LONELY)
    assert model.is_compiled
    with pytest.raises(error) as caught:
        model.run_for(5)
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(caught.tb)]
    assert (__file__, cls.perceive.__code__.co_firstlineno + 1) in places


def test_what_a_word_cannot_hold_is_done_in_python_and_the_run_goes_on():
    class Large(NetworkAgent):
        rest: int = 0

        def act(self):
            self.rest += (self.world.step**13 * 7**20) % 1000

    assert ran(Anything, agent_class=Large).column("rest")[0] == sum(
        n**13 * 7**20 % 1000 for n in range(1, 31)
    )


def test_what_is_not_understood_runs_in_python_with_one_line():
    class Diarist(WorkshopAgent):
        def act(self):
            super().act()
            diary.append(self.action)

    diary = []
    with pytest.warns(RunsInPython) as caught:
        model = ran(WorkshopModel, agent_class={2: Diarist})
    (line,) = model.why_interpreted()
    assert line.startswith(
        f"{__file__}:{Diarist.act.__code__.co_firstlineno + 2}: Diarist.act runs in Python"
    )
    assert (len(caught), model.is_compiled) == (1, False)
    assert diary == model.history.agents("action")[1:, 2].tolist()
    assert same(model, ran(WorkshopModel))


def test_attributes_without_annotations_compile_and_keep_their_types():
    class Habitual(WorkshopAgent):
        calls = 0

        def __init__(self, model):
            super().__init__(model)
            self.spent, self.shyness, self.spoke, self.notes = 0, 2 * self.noise.uniform(0), False, []

        def expected_free_energy(self, action):
            self.calls += 1
            return super().expected_free_energy(action) + self.shyness * (action == 2)

        def act(self):
            super().act()
            self.spoke |= self.action > 0
            self.spent += self.express_cost if self.action == 2 else 0

    compiled, interpreted = (
        ran(WorkshopModel, agent_class=Habitual, interpreted=each) for each in (False, True)
    )
    assert compiled.is_compiled
    found = [repr(each.agents.get(["calls", "spent", "spoke", "notes"])) for each in (compiled, interpreted)]
    assert found[0] == found[1]
    assert (Habitual.calls, compiled.agent_at(0).calls) == (0, 90)
    compiled.agent_at(0).shyness = interpreted.agent_at(0).shyness = np.float32(9)
    with pytest.warns(RunsInPython, match="shyness holds something other"):
        compiled.run_for(9), interpreted.run_for(9)
    assert same(compiled, interpreted)


def test_new_code_that_differs_from_python_is_not_used(monkeypatch, tmp_path):
    class Doubler(NetworkAgent):
        x: float = 1.0

        def act(self):
            self.x = -self.x * 2.125

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("itinerant.model.engine.runner.MOST_CHECKED", 500)
    monkeypatch.setattr(Arithmetic, "negative", lambda self, value: value)
    with pytest.warns(RunsInPython, match="gave another result"):
        assert ran(Anything, 5, agent_class=Doubler).mean_x == (-2.125) ** 5


def flip():
    return random.random() < 0.5


@pytest.mark.parametrize("act", [lambda self: flip(), lambda self: np.random.rand()])
def test_unseeded_draws_are_refused(act):
    with pytest.raises(ValueError, match=r"test_soundness.py, line \d+: .* Use self.random"):
        WorkshopModel(agent_class=type("Loose", (WorkshopAgent,), {"act": act}))


def test_a_probability_that_is_nan_names_the_agent():
    class Lost(WorkshopAgent):
        def plan(self):
            self.rest_probability = math.nan

    class AlsoLost(IsingAgent):
        def plan(self):
            self.express_probability = math.nan

    for cls, agent_class in ((WorkshopModel, Lost), (IsingModel, AlsoLost)):
        with pytest.raises(ValueError, match=r"Lost on node 2, at step 1, .*nan"):
            ran(cls, agent_class={2: agent_class})


def test_links_and_spans_cannot_be_spoilt():
    class Hopeful(CultureAgent):
        def perceive(self):
            self.options[0].people = 10**9

    class Homeless(CultureAgent):
        def act(self):
            self.host = None

    model = WorkshopModel()
    for spoil in (
        lambda: CultureModel().column("host").fill(-1),
        lambda: model.column("tie limit"),
        lambda: setattr(model.agent_at(0), "ties", ()),
        lambda: setattr(model.agent_at(0).ties[0], "neighbour", model.agent_at(0)),
        lambda: ran(CultureModel, agent_class=Hopeful, n_agents=4),
    ):
        with pytest.raises(ValueError):
            spoil()
    with pytest.raises(AttributeError):
        ran(CultureModel, agent_class=Homeless)


@pytest.mark.parametrize(
    ("cls", "names"),
    [
        (CultureModel, ["n_conversations", "met_rogue", "degree"]),
        (WorkshopModel, ["index", "_memory", "neighbours", "ties_stop"]),
    ],
)
def test_the_engines_names_are_not_the_users(cls, names):
    class Own(cls.agent_class):
        def __init__(self, model):
            super().__init__(model)
            vars(self).update(dict.fromkeys(names, 180))
            setattr(self, names[0], 180)

    model = ran(cls, agent_class=Own, network="karate_club")
    assert same(model, ran(cls, network="karate_club"))
    assert {getattr(agent, name) for agent in model.agents for name in names} == {180}


def test_a_models_own_agent_may_use_any_name():
    class Own(NetworkAgent):
        p: float = 0.25
        index: int = 7
        noise: float = 0.0
        world: int = 0

        def act(self):
            self.noise += self.p * self.index + self.world + self.random.random() * 0

    assert ran(Anything, 4, agent_class=Own).mean_noise == 7


GAIN, GAINS = 1.0, [1.0]


def test_a_changed_constant_takes_effect_at_once(monkeypatch):
    class Adder(NetworkAgent):
        total: float = 0.0
        own = 1.0

        def act(self, *, more=0.0):
            self.total += GAIN * GAINS[0] * near * self.own + more

    near, model = 1.0, Anything(agent_class=Adder)

    def added():
        before = model.mean_total
        model.step()
        return model.mean_total - before

    assert added() == 1
    monkeypatch.setitem(globals(), "GAIN", 2.0)
    assert added() == 2
    GAINS[0] = 3.0
    assert added() == 6
    near = 0.5
    assert added() == 3
    Adder.own = 2.0
    assert added() == 6
    Adder.act.__kwdefaults__["more"], GAINS[0] = 0.5, 1.0
    assert (added(), model.is_compiled) == (2.5, True)
    near = 0.0
    with pytest.warns(RunsInPython, match="keeps changing"):
        assert added() == 0.5


def test_a_patched_equation_reaches_those_who_import_it(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(dynamics, "trust_gain", lambda expression_rate, chat_rate, p: p.trust_baseline + 0.0)
        patched = ran(WorkshopModel)
    assert same(patched, ran(WorkshopModel, hill_strength=0, chat_trust_gain=0))
    assert not same(patched, ran(WorkshopModel))


def test_truth_values_select_agents():
    model = CultureModel(rng=1)
    chosen = [agent.belief for agent in model.agents if agent.has_strong_bias]
    assert model.column("belief")[model.column("has_strong_bias")].tolist() == chosen


def test_noise_is_what_it_seems():
    agents = WorkshopModel(rng=1, n_agents=3000).population
    draws = np.array(
        [
            (a.noise.uniform(0), abs(a.noise.normal(0)), a.noise.uniform(0.1), a.noise.uniform(0.9))
            for a in agents
        ]
    )
    assert np.abs(np.corrcoef(draws.T) - np.eye(4)).max() < 0.07
    with pytest.raises(TypeError, match=r"self\.random\.uniform"):
        agents[0].noise.uniform(5, 10)


@pytest.mark.parametrize(
    ("draw", "law"),
    [
        (lambda r: r.uniform(5, 10), stats.uniform(5, 5)),
        (lambda r: r.gauss(1, 2), stats.norm(1, 2)),
        (lambda r: r.expovariate(2), stats.expon(scale=0.5)),
        (lambda r: r.betavariate(0.5, 3), stats.beta(0.5, 3)),
        (lambda r: r.gammavariate(3, 2), stats.gamma(3, scale=2)),
        (lambda r: r.lognormvariate(0, 1), stats.lognorm(1)),
        (lambda r: r.triangular(0, 4, 1), stats.triang(0.25, scale=4)),
        (lambda r: r.randint(1, 6) + r.random(), stats.uniform(1, 6)),
        (lambda r: r.randrange(2, 10, 2) + 2 * r.random(), stats.uniform(2, 8)),
        (lambda r: r.sample(range(5), 3)[2] + r.random(), stats.uniform(0, 5)),
        (lambda r: r.choices([0, 1, 9], [1, 3, 0])[0] + r.random(), stats.rv_histogram(([1, 3], [0, 1, 2]))),
    ],
)
def test_the_usual_draws_compile_and_follow_their_laws(draw, law):
    class Drawer(NetworkAgent):
        x: float = 0.0

        def act(self):
            self.x = draw(self.random)

    assert (
        stats.kstest(ran(Anything, 60, agent_class=Drawer).history.agents("x")[1:].ravel(), law.cdf).pvalue
        > 1e-4
    )


ENDLESS = """
import signal, sys
from itinerant.agents import NetworkAgent
from itinerant.model import NetworkModel

class Stuck(NetworkAgent):
    x: float = 0.0

    def act(self):
        while self.world.step > 5 and self.x < 1 and self.unique_id == len(self.world.agents):
            self.x *= 0.5

class Endless(NetworkModel):
    agent_class = Stuck

signal.signal(signal.SIGINT, signal.default_int_handler)
model = Endless({})
model.run_for(5)
print(model.is_compiled, flush=True)
try:
    model.step()
except KeyboardInterrupt:
    sys.exit(7)
"""


@pytest.mark.parametrize(
    "arguments", ["n_agents=5", "n_agents=20_000, threads=2", "n_agents=5, interpreted=True"]
)
def test_one_ctrl_c_ends_an_endless_loop(arguments):
    with subprocess.Popen(
        [sys.executable, "-c", ENDLESS.format(arguments)], stdout=subprocess.PIPE, text=True
    ) as run:
        try:
            assert run.stdout.readline().strip() == str("interpreted" not in arguments)
            time.sleep(0.5)
            run.send_signal(signal.SIGINT)
            assert run.wait(60) == 7
        finally:
            run.kill()


def test_without_numbas_compiler_all_is_python_and_the_same():
    script = """
        from itinerant.model import CultureModel, WorkshopModel
        for model in (WorkshopModel(rng=3), CultureModel(rng=3, n_agents=6)):
            model.run_for(8)
            print(model.is_compiled, model.summary(False))
    """
    command, environment = (
        [sys.executable, "-W", "error::RuntimeWarning", "-c", textwrap.dedent(script)],
        os.environ | {"NUMBA_DISABLE_JIT": "1"},
    )
    printed = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == [
        f"False {each.summary(False)}" for each in (ran(WorkshopModel, 8), ran(CultureModel, 8, n_agents=6))
    ]
