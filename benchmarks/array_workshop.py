"""The workshop written for array libraries, as a careful user of NumPy or JAX would write it.

Ties are flat arrays, all three actions are scored in one pass, and whatever does not change within the
horizon is computed once. Parameters are constants to JAX's compiler. Only the default variant is here.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from itinerant.model import WorkshopModel

PHI = np.array([[-0.5, -0.5, -1.0], [-0.5, 0.5, -1.0], [-1.0, -1.0, 1.0]])
CUE, OBSERVATION, DRIFT, CHOICE, EMPOWERMENT, BOND, TRUST = -1, -2, -3, -4, -11, -12, -13
STEP, PURPOSE, INDEX, OTHER = np.array(
    [0xD1342543DE82EF95, 0xDA942042E4DD58B5, 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], dtype=np.uint64
)


class Graph(NamedTuple):
    """Directed ties sorted by owner, and undirected bonds. `present` is 0 for ties that are only padding."""

    owner: Any
    neighbour: Any
    bond: Any
    present: Any
    first: Any
    second: Any
    degree: Any


def graph_of(model: WorkshopModel, pad_to_complete: bool = False) -> Graph:
    """Padding gives runs with different graphs one shape, which `vmap` needs."""
    size, real = model.network.size, model.network.pairs
    pairs = np.column_stack(np.triu_indices(size, 1)) if pad_to_complete else real
    present = np.isin(pairs @ [size, 1], real @ [size, 1]).astype(float)
    owner, neighbour = np.concatenate([pairs, pairs[:, ::-1]]).T
    order = np.lexsort((neighbour, owner))
    bond = np.tile(np.arange(len(pairs)), 2)[order]
    degree = np.bincount(owner[order], present[bond], size)
    return Graph(owner[order], neighbour[order], bond, present[bond], *pairs.T, degree)


class HashedNoise:
    """The product's own draws, so that results can be compared. In JAX they also beat `jax.random`."""

    def __init__(self, xp: Any, seed: Any, step: Any) -> None:
        self.xp = xp
        self.key = (
            self.mix(xp.asarray([seed]).astype("uint64") + INDEX) + xp.asarray([step]).astype("uint64") * STEP
        )

    @staticmethod
    def mix(z: Any) -> Any:
        z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        return z ^ (z >> np.uint64(31))

    def bits(self, purpose: int, who: Any, other: Any) -> Any:
        stream = self.mix(self.key + np.uint64(purpose * int(PURPOSE) % 2**64))
        place = who.astype("uint64") * INDEX
        return self.mix(stream + (place if other is None else place + other.astype("uint64") * OTHER))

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
            sine = sine * angle * angle + (-1) ** (n // 2) / math.factorial(n)
        return xp.sqrt(-2 * xp.log(self.unit(bits))) * angle * sine


class NumpyNoise:
    """NumPy's generator, which is faster there than hashing."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def uniform(self, purpose: int, who: Any, other: Any = None) -> Any:
        return self.rng.random(len(who))

    def normal(self, purpose: int, who: Any, other: Any = None) -> Any:
        return self.rng.standard_normal(len(who))


def initial_state(xp: Any, p: Any, graph: Graph) -> dict[str, Any]:
    agents, ties = xp.zeros(len(graph.degree)), xp.zeros(len(graph.owner))
    return {
        "trust": xp.asarray(p.initial_trust, dtype=float),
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
        "w": xp.zeros(len(graph.first)),
        "strength": xp.zeros(len(graph.first)) + 0.5,
    }


def step(
    xp: Any,
    per_agent: Callable[[Any], Any],
    p: Any,
    graph: Graph,
    noise: Any,
    s: dict[str, Any],
    perceive: bool,
) -> tuple[dict[str, Any], Any]:
    """One step. `per_agent` sums an array over each agent's ties. Returns the state and a row of means."""
    s, everyone = dict(s), xp.arange(len(graph.degree))
    r = np.array([p.rest_variance, p.chat_variance, p.express_variance])

    def sigmoid(x: Any) -> Any:
        return 1 / (1 + xp.exp(-x))

    def hill(x: Any, n: float, k: float) -> Any:
        power = x ** (int(n) if n == int(n) else n)
        return power / (power + k**n)

    def stamina_cost(others: Any) -> Any:
        saving = hill(others, p.stamina_hill_coefficient, p.stamina_hill_threshold)
        return p.express_cost * (1 - p.cooperative_discount * saving)

    theirs = s["action"][graph.neighbour]
    if perceive:
        mine = s["action"][graph.owner]
        drive = p.synchrony_gain * xp.asarray(PHI)[mine, theirs] * sigmoid(s["m"])[graph.owner]
        m, v = p.tie_decay * s["tie_m"] + p.tie_baseline + drive, p.tie_decay**2 * s["tie_v"] + p.tie_noise**2
        warm = noise.uniform(CUE, graph.owner, graph.neighbour) < s["strength"][graph.bond]
        xi = xp.sqrt(v + m * m)
        kept = 1 / (1 + v * (sigmoid(xi) - 0.5) / xi)
        s["tie_m"], s["tie_v"] = (
            xp.where(mine == 1, kept * (m + v * (warm - 0.5)), m),
            xp.where(mine == 1, kept * v, v),
        )
        boost = p.hill_strength * hill(xp.clip(s["seen"], 0, 1), p.hill_coefficient, p.hill_threshold)
        m, v = p.trust_decay * s["m"] + p.trust_baseline + boost, p.trust_decay**2 * s["v"] + p.trust_noise**2
        s["seen"] = s["rate"] + xp.asarray(np.sqrt(r))[s["action"]] * noise.normal(OBSERVATION, everyone)
        gain = v / (v + xp.asarray(r)[s["action"]])
        s["m"], s["v"] = m + gain * (s["seen"] - m), (1 - gain) * v
        gate = sigmoid(p.precision_sharpness * (s["m"] - p.trust_threshold))
        precision = p.preference_variance * (p.min_precision + (p.max_precision - p.min_precision) * gate)
        gap = xp.maximum(s["u"] - s["mu"], 0)
        growth = precision / (precision + 1) * sigmoid(p.mastery_sharpness * (gap - p.mastery_gap)) * gap
        s["mu"] = s["mu"] + growth + p.preference_noise * noise.normal(DRIFT, everyone)

    share, tied = 1 / xp.maximum(graph.degree, 1), graph.degree > 0
    tie_m, tie_v = (per_agent(s[name] * graph.present) * share for name in ("tie_m", "tie_v"))
    chatting, expressing = (per_agent((theirs == action) * graph.present) * share for action in (1, 2))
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
        scores.append(total + ties * tied - 0.5 * xp.log(learnt * xp.where(tied, learnt_of_ties, 1.0)))
    least = xp.minimum(xp.minimum(scores[0], scores[1]), scores[2])
    rest, chat, express = (xp.exp(p.action_precision * (least - score)) for score in scores)
    draw = noise.uniform(CHOICE, everyone) * (rest + chat + express)
    action = s["action"] = (draw >= rest).astype("int32") + (draw >= rest + chat)

    weights, amplifier = s["strength"][graph.bond] * graph.present, sigmoid(s["trust"])
    rate = s["rate"] = per_agent(weights * (action[graph.neighbour] == 2)) / (per_agent(weights) + 1e-8)
    from_others = p.vicarious_gain * (1 + p.cooperative_gain * sigmoid(s["u"])) + p.trust_coupling * amplifier
    s["u"] = p.empowerment_decay * s["u"] + p.self_expression_gain * (action == 2) + from_others * rate
    s["u"] = s["u"] + p.empowerment_noise * noise.normal(EMPOWERMENT, everyone)
    change = xp.where(action == 0, p.rest_recovery, xp.where(action == 1, -p.chat_cost, -stamina_cost(rate)))
    s["h"] = xp.clip(s["h"] + change, 0, p.max_stamina)
    drive = p.synchrony_gain * amplifier * xp.asarray(PHI)[action[graph.first], action[graph.second]]
    s["w"] = (
        p.tie_decay * s["w"]
        + p.tie_baseline
        + drive
        + p.tie_noise * noise.normal(BOND, graph.first, graph.second)
    )
    s["strength"] = sigmoid(s["w"])
    expression_rate, chat_rate = (action == 2).mean(dtype=float), (action == 1).mean(dtype=float)
    boost = p.hill_strength * hill(expression_rate, p.hill_coefficient, p.hill_threshold)
    jolt = p.trust_noise * noise.normal(TRUST, everyone[:1])[0]
    s["trust"] = p.trust_decay * s["trust"] + p.trust_baseline + boost + p.chat_trust_gain * chat_rate + jolt
    return s, xp.stack(
        [s["trust"], expression_rate, chat_rate, *(s[name].mean() for name in ("u", "h", "m", "mu"))]
    )


def run_numpy(p: Any, graph: Graph, seed: int, steps: int, hashed: bool = False) -> np.ndarray:
    """Steps by columns, of which the first is trust."""
    state, rows, own = initial_state(np, p, graph), [], NumpyNoise(seed)
    for number in range(1, steps + 1):
        noise = HashedNoise(np, seed, number) if hashed else own
        state, row = step(
            np, lambda x: np.bincount(graph.owner, x, len(graph.degree)), p, graph, noise, state, number > 1
        )
        rows.append(row)
    return np.array(rows)


def jax_runner(p: Any, steps: int, padded: bool = False) -> Callable[[Graph, Any], Any]:
    """The same as a function of (graph, seed), under `jit` and `scan`; if `padded`, also `vmap` over runs."""
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)

    def run(graph: Graph, seed: Any) -> Any:
        size = len(graph.degree)

        def per_agent(x: Any) -> Any:
            if padded:
                return x.reshape(size, size - 1).sum(axis=1)
            return jax.ops.segment_sum(x, graph.owner, size, indices_are_sorted=True)

        def advance(state: dict[str, Any], number: Any, perceive: bool = True) -> Any:
            return step(jnp, per_agent, p, graph, HashedNoise(jnp, seed, number), state, perceive)

        state, first = advance(initial_state(jnp, p, graph), 1, perceive=False)
        return jnp.concatenate([first[None], jax.lax.scan(advance, state, jnp.arange(2, steps + 1))[1]])

    axes = Graph(None, None, None, 0, None, None, 0)
    return jax.jit(jax.vmap(run, in_axes=(axes, 0)) if padded else run)
