"""The workshop written for array libraries, and tuned to be as fast as we can make it on JAX.

Ties are flat arrays, all three actions are scored in one pass, and whatever does not change within the
horizon is computed once. Parameters are constants to JAX's compiler. Only the default variant is here.

What paid on JAX: runs on the last axis, 512-bit vectors, fast maths, selections in place of small tables,
unchecked 32-bit gathers, several sums in one `segment_sum`, series for the sine and the logarithm, and the
graph kept on the device.
What did not: padded gathers in place of `segment_sum`, `scan(unroll=)` and optimisation barriers.
Normal draws take a twentieth of the time, so a cheaper generator would gain little.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from itinerant.model import WorkshopModel

jax.config.update("jax_enable_x64", True)

PHI = np.array([[-0.5, -0.5, -1.0], [-0.5, 0.5, -1.0], [-1.0, -1.0, 1.0]])
CUE, OBSERVATION, DRIFT, CHOICE, EMPOWERMENT, BOND, TRUST = -1, -2, -3, -4, -11, -12, -13
STEP, PURPOSE, INDEX, OTHER = np.array(
    [0xD1342543DE82EF95, 0xDA942042E4DD58B5, 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], dtype=np.uint64
)
XLA_OPTIONS = {"xla_cpu_prefer_vector_width": 512, "xla_cpu_enable_fast_math": True}


class Graph(NamedTuple):
    """Directed ties and undirected bonds. With many runs, the last two fields have a last axis of runs."""

    owner: Any
    neighbour: Any
    bond: Any
    first: Any
    second: Any
    degree: Any
    present: Any  # 0 for ties that are only padding, or None if there are none


def graph_of(model: WorkshopModel) -> Graph:
    size, pairs = model.network.size, model.network.pairs.astype("int32")
    owner, neighbour = np.concatenate([pairs, pairs[:, ::-1]]).T
    order = np.lexsort((neighbour, owner))
    bond = np.tile(np.arange(len(pairs), dtype="int32"), 2)[order]
    degree = np.bincount(owner, minlength=size)
    return Graph(owner[order], neighbour[order], bond, *pairs.T.copy(), degree.astype(float), None)


def complete_graph(size: int) -> Graph:
    """Its ties are everyone's first, then everyone's second, and so on. It has a last axis of one run."""
    first, second = np.triu_indices(size, 1)
    bonds = np.zeros((size, size), dtype="int32")
    bonds[first, second] = bonds[second, first] = np.arange(len(first))
    shift, owner = np.divmod(np.arange(size, size * size), size)
    neighbour = (owner + shift) % size
    degree, present = np.full((size, 1), size - 1.0), np.ones((len(owner), 1))
    return Graph(owner, neighbour, bonds[owner, neighbour], first, second, degree, present)


def graph_of_runs(models: Sequence[WorkshopModel]) -> Graph:
    """Small networks of one size, each padded to the complete one."""
    size = models[0].network.size
    graph, tied = complete_graph(size), np.zeros((size, size, len(models)))
    for run, model in enumerate(models):
        tied[*model.network.pairs.T, run] = 1
    tied = tied + tied.swapaxes(0, 1)
    return graph._replace(degree=tied.sum(axis=1), present=tied[graph.owner, graph.neighbour])


def take(x: Any, rows: Any) -> Any:
    if isinstance(x, np.ndarray):
        return x.take(rows)
    return x.at[rows].get(mode="promise_in_bounds", wrap_negative_indices=False)


def log(xp: Any, x: Any) -> Any:
    """Of positive numbers, to the last digit or two. XLA vectorises a series, but not its logarithm."""
    if xp is np:
        return xp.log(x)
    bits = x.view("int64")
    exponent = (bits - np.float64(0.5**0.5).view("int64")) >> 52
    fraction = (bits - (exponent << 52)).view("float64")
    ratio, series = (fraction - 1) / (fraction + 1), 0.0
    for n in range(19, 0, -2):
        series = series * (ratio * ratio) + 2 / n
    return exponent * math.log(2) + ratio * series


class HashedNoise:
    """The product's own draws, so that results can be compared. In JAX they also beat `jax.random`."""

    def __init__(self, xp: Any, seed: Any, step: Any) -> None:
        self.xp = xp
        seed, step = (xp.asarray(x).astype("uint64")[None] for x in (seed, step))
        self.key = self.mix(seed + INDEX) + step * STEP

    @staticmethod
    def mix(z: Any) -> Any:
        z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        return z ^ (z >> np.uint64(31))

    def bits(self, purpose: int, who: Any, other: Any) -> Any:
        stream = self.mix(self.key + np.uint64(purpose * int(PURPOSE) % 2**64))
        place = who.astype("uint64") * INDEX
        place = place if other is None else place + other.astype("uint64") * OTHER
        return self.mix(stream + place.reshape(-1, *[1] * (stream.ndim - 1)))

    @staticmethod
    def unit(bits: Any) -> Any:
        return ((bits >> np.uint64(12)).astype("int64") + 0.5) * 2.0**-52

    def uniform(self, purpose: int, who: Any, other: Any = None) -> Any:
        return self.unit(self.bits(purpose, who, other))

    def normal(self, purpose: int, who: Any, other: Any = None) -> Any:
        bits, xp = self.bits(purpose, who, other), self.xp
        angle = math.pi * (self.unit(self.mix(bits + STEP)) - 0.5)
        sine = 0.0
        for n in range(19, 0, -2):  # XLA vectorises a series, but not its sine
            sine = sine * (angle * angle) + (-1) ** (n // 2) / math.factorial(n)
        return xp.sqrt(-2 * log(xp, self.unit(bits))) * angle * sine


class NumpyNoise:
    """NumPy's generator, which is faster there than hashing."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def uniform(self, purpose: int, who: Any, other: Any = None) -> Any:
        return self.rng.random(len(who))

    def normal(self, purpose: int, who: Any, other: Any = None) -> Any:
        return self.rng.standard_normal(len(who))


def sums_over_ties(graph: Graph, *arrays: Any) -> Any:
    """Of each array, for each agent."""
    size, owner = len(graph.degree), graph.owner
    if graph.present is not None:
        return [sum((x * graph.present).reshape(size - 1, size, -1)) for x in arrays]
    if isinstance(arrays[0], np.ndarray):
        return [np.bincount(owner, x, size) for x in arrays]
    table = jnp.stack(arrays, axis=1)
    return jax.ops.segment_sum(table, owner, size, indices_are_sorted=True, mode="promise_in_bounds").T


def initial_state(xp: Any, p: Any, graph: Graph) -> dict[str, Any]:
    runs = graph.degree.shape[1:]
    agents, ties, bonds = (xp.zeros((len(rows), *runs)) for rows in (graph.degree, graph.owner, graph.first))
    return {
        "trust": xp.full(runs, p.initial_trust, dtype=float),
        "action": agents.astype("int32"),
        "u": agents + p.initial_empowerment,
        "h": agents + p.max_stamina,
        "mu": agents + p.preferred_empowerment,
        "m": agents + p.initial_trust,
        "v": agents + 0.1,
        "seen": agents,
        "rate": agents,
        "tie_m": ties,
        "tie_v": ties + p.tie_noise**2 / (1 - p.tie_decay**2),
        "w": bonds,
        "strength": bonds + 0.5,
    }


def step(
    xp: Any, p: Any, graph: Graph, noise: Any, s: dict[str, Any], perceive: bool, observed: Any = None
) -> tuple[dict[str, Any], Any]:
    """One step of one run or of many. Returns the state and a row of means.

    Given `observed`, the agents take those actions, the state gains the "chance" of each, and no row is made.
    """
    s, everyone = dict(s), xp.arange(len(graph.degree))
    r = np.array([p.rest_variance, p.chat_variance, p.express_variance])

    def sigmoid(x: Any) -> Any:
        return 1 / (1 + xp.exp(-x))

    def by_action(action: Any, values: Any) -> Any:
        if xp is np:
            return np.take(values, action)
        return xp.where(action == 0, values[0], xp.where(action == 1, values[1], values[2]))

    def synchrony(one: Any, other: Any) -> Any:
        return PHI[one, other] if xp is np else by_action(one, [by_action(other, row) for row in PHI])

    def mean_of(x: Any) -> Any:
        x = x.astype(float)
        return sum(x) / len(x) if x.ndim > 1 else x.mean()

    def hill(x: Any, n: float, k: float) -> Any:
        power = x ** (int(n) if n == int(n) else n)
        return power / (power + k**n)

    def stamina_cost(others: Any) -> Any:
        saving = hill(others, p.stamina_hill_coefficient, p.stamina_hill_threshold)
        return p.express_cost * (1 - p.cooperative_discount * saving)

    theirs = take(s["action"], graph.neighbour)
    if perceive:
        mine = take(s["action"], graph.owner)
        drive = p.synchrony_gain * synchrony(mine, theirs) * take(sigmoid(s["m"]), graph.owner)
        m, v = p.tie_decay * s["tie_m"] + p.tie_baseline + drive, p.tie_decay**2 * s["tie_v"] + p.tie_noise**2
        warm = noise.uniform(CUE, graph.owner, graph.neighbour) < take(s["strength"], graph.bond)
        xi = xp.sqrt(v + m * m)
        kept = 1 / (1 + v * (sigmoid(xi) - 0.5) / xi)
        s["tie_m"], s["tie_v"] = (
            xp.where(mine == 1, kept * (m + v * (warm - 0.5)), m),
            xp.where(mine == 1, kept * v, v),
        )
        boost = p.hill_strength * hill(xp.clip(s["seen"], 0, 1), p.hill_coefficient, p.hill_threshold)
        m, v = p.trust_decay * s["m"] + p.trust_baseline + boost, p.trust_decay**2 * s["v"] + p.trust_noise**2
        s["seen"] = s["rate"] + by_action(s["action"], np.sqrt(r)) * noise.normal(OBSERVATION, everyone)
        gain = v / (v + by_action(s["action"], r))
        s["m"], s["v"] = m + gain * (s["seen"] - m), (1 - gain) * v
        gate = sigmoid(p.precision_sharpness * (s["m"] - p.trust_threshold))
        precision = p.preference_variance * (p.min_precision + (p.max_precision - p.min_precision) * gate)
        gap = xp.maximum(s["u"] - s["mu"], 0)
        growth = precision / (precision + 1) * sigmoid(p.mastery_sharpness * (gap - p.mastery_gap)) * gap
        s["mu"] = s["mu"] + growth + p.preference_noise * noise.normal(DRIFT, everyone)

    share, tied = 1 / xp.maximum(graph.degree, 1), graph.degree > 0
    sums = sums_over_ties(graph, s["tie_m"], s["tie_v"], (theirs == 1) * 1.0, (theirs == 2) * 1.0)
    tie_m, tie_v, chatting, expressing = (each * share for each in sums)
    others = xp.clip(s["m"], 0, 1)
    changes = (p.rest_recovery, -p.chat_cost, -stamina_cost(others))
    scores, paths = [], {}
    for expresses in (False, True):  # Rest and Chat foresee the same trust and empowerment
        boost = p.hill_strength * hill(float(expresses), p.hill_coefficient, p.hill_threshold)
        m, u, risk, amplifiers = s["m"], s["u"], 0.0, []
        for _ in range(p.horizon):
            amplifiers.append(sigmoid(m))
            vicarious = p.vicarious_gain * others * (1 + p.cooperative_gain * sigmoid(u))
            u = p.empowerment_decay * u + p.self_expression_gain * expresses + vicarious
            m = p.trust_decay * m + p.trust_baseline + boost
            risk = (
                risk
                + p.trust_weight * (m - p.preferred_trust) ** 2
                + p.empowerment_weight * (u - s["mu"]) ** 2
            )
        paths[expresses] = risk, amplifiers
    for action in range(3):
        (total, amplifiers), phi = paths[action == 2], PHI[action]
        drive = p.synchrony_gain * (phi[0] + (phi[1] - phi[0]) * chatting + (phi[2] - phi[0]) * expressing)
        v, h, mean, w, ties, learnt, learnt_of_ties = s["v"], s["h"], tie_m, tie_v, 0.0, 1.0, 1.0
        for amplifier in amplifiers:
            factor = 1 + v / r[action]
            v, h = p.trust_decay**2 * v + p.trust_noise**2, xp.clip(h + changes[action], 0, p.max_stamina)
            total = total + p.trust_weight * v + p.stamina_weight * (h - p.preferred_stamina) ** 2
            v, learnt = v / factor, learnt * factor
            mean, w = (
                p.tie_decay * mean + p.tie_baseline + drive * amplifier,
                p.tie_decay**2 * w + p.tie_noise**2,
            )
            ties = ties + p.tie_weight * ((mean - p.preferred_tie_trust) ** 2 + w * share)
            if action == 1:
                factor = 1 + w / p.tie_noise**2
                w, learnt_of_ties = w / factor, learnt_of_ties * factor
        scores.append(total + ties * tied - 0.5 * log(xp, learnt * xp.where(tied, learnt_of_ties, 1.0)))
    least = xp.minimum(xp.minimum(scores[0], scores[1]), scores[2])
    rest, chat, express = (xp.exp(p.action_precision * (least - score)) for score in scores)
    draw = noise.uniform(CHOICE, everyone) * (rest + chat + express)
    action = s["action"] = (draw >= rest).astype("int32") + (draw >= rest + chat)
    if observed is not None:
        action = s["action"] = observed
        s["chance"] = by_action(action, (rest, chat, express)) / (rest + chat + express)

    weights, amplifier = take(s["strength"], graph.bond), sigmoid(s["trust"])
    heard, total = sums_over_ties(graph, weights * (take(action, graph.neighbour) == 2), weights)
    rate = s["rate"] = heard / (total + 1e-8)
    from_others = p.vicarious_gain * (1 + p.cooperative_gain * sigmoid(s["u"])) + p.trust_coupling * amplifier
    s["u"] = p.empowerment_decay * s["u"] + p.self_expression_gain * (action == 2) + from_others * rate
    s["u"] = s["u"] + p.empowerment_noise * noise.normal(EMPOWERMENT, everyone)
    change = xp.where(action == 0, p.rest_recovery, xp.where(action == 1, -p.chat_cost, -stamina_cost(rate)))
    s["h"] = xp.clip(s["h"] + change, 0, p.max_stamina)
    drive = p.synchrony_gain * amplifier * synchrony(take(action, graph.first), take(action, graph.second))
    s["w"] = (
        p.tie_decay * s["w"]
        + p.tie_baseline
        + drive
        + p.tie_noise * noise.normal(BOND, graph.first, graph.second)
    )
    s["strength"] = sigmoid(s["w"])
    expression_rate, chat_rate = mean_of(action == 2), mean_of(action == 1)
    boost = p.hill_strength * hill(expression_rate, p.hill_coefficient, p.hill_threshold)
    jolt = p.trust_noise * noise.normal(TRUST, everyone[:1])[0]
    s["trust"] = p.trust_decay * s["trust"] + p.trust_baseline + boost + p.chat_trust_gain * chat_rate + jolt
    if observed is not None:
        return s, None
    return s, xp.stack(
        [s["trust"], expression_rate, chat_rate, *(mean_of(s[name]) for name in ("u", "h", "m", "mu"))]
    )


def run_numpy(p: Any, graph: Graph, seed: int, steps: int, hashed: bool = False) -> np.ndarray:
    """Steps by columns, of which the first is trust."""
    state, rows, own = initial_state(np, p, graph), [], NumpyNoise(seed)
    for number in range(1, steps + 1):
        noise = HashedNoise(np, seed, number) if hashed else own
        state, row = step(np, p, graph, noise, state, number > 1)
        rows.append(row)
    return np.array(rows)


def jax_runner(p: Any, steps: int) -> Callable[[Graph, Any], Any]:
    """The same under `jit` and `scan`, for a graph and a seed, or a graph of runs and their seeds."""

    def run(graph: Graph, seed: Any) -> Any:
        if graph.present is not None:  # the complete network's indices become constants
            graph = complete_graph(len(graph.degree))._replace(degree=graph.degree, present=graph.present)

        def advance(state: dict[str, Any], number: Any, perceive: bool = True) -> Any:
            return step(jnp, p, graph, HashedNoise(jnp, seed, number), state, perceive)

        state, first = advance(initial_state(jnp, p, graph), 1, perceive=False)
        return jnp.concatenate([first[None], jax.lax.scan(advance, state, jnp.arange(2, steps + 1))[1]])

    return jax.jit(run, compiler_options=XLA_OPTIONS)
