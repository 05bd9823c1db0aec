"""One bootstrap particle filter over a workshop's recording: ours, the same in JAX, and pypomp's.

python -m benchmarks.filter

The peers share the tuned step of `array_workshop`, with particles on the last axis and one row of actions
for all. Each resamples when half the particles count. pypomp is timed if it is installed.
"""

import time
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from jax.scipy.special import logsumexp

from benchmarks.array_workshop import XLA_OPTIONS, HashedNoise, complete_graph, initial_state, log, step
from benchmarks.timing import show, use_cores
from itinerant.batch.fitting.cases import cases_of, recordings_in
from itinerant.batch.fitting.particle_filter import run_filter
from itinerant.model import WorkshopModel
from tests.fitting.recorded import recorded

PEOPLE, STEPS, LAPSE, TURNS = 4, 400, 0.01, 7
GRAPH = complete_graph(PEOPLE)


def start(p: Any, count: int) -> dict[str, Any]:
    state = initial_state(jnp, p, GRAPH._replace(degree=np.repeat(GRAPH.degree, count, axis=1)))
    return {name: values for name, values in state.items() if name != "action"}


def advance(p: Any, state: Any, seeds: Any, number: Any, last: Any, now: Any, perceive: bool) -> Any:
    """The new state, and each particle's log-likelihood of `now`."""
    noise = HashedNoise(jnp, seeds, number)
    state = step(jnp, p, GRAPH, noise, state | {"action": last[:, None]}, perceive, now[:, None])[0]
    del state["action"]
    return state, log(jnp, jnp.prod((1 - LAPSE) * state.pop("chance") + LAPSE / 3, axis=0))


def jax_filter(p: Any, actions: np.ndarray, count: int) -> Callable[[int], float]:
    def resample(state: Any, logs: Any, offset: Any) -> Any:
        reached = jnp.cumsum(jnp.exp(logs))
        copies = jnp.ceil(reached / reached[-1] * count - offset).astype("int32")
        sources = jnp.cumsum(jnp.zeros(count, "int32").at[copies].add(1, mode="drop")).clip(0, count - 1)
        moved = jax.tree.map(lambda x: x.at[..., sources].get(mode="promise_in_bounds"), state)
        return moved, jnp.full(count, -np.log(count))

    def run(seed: Any, actions: Any) -> Any:
        seeds = seed * count + jnp.arange(count)

        def follow(carried: Any, given: Any, perceive: bool = True) -> Any:
            (state, logs), (*row, offset) = carried, given
            state, gain = advance(p, state, seeds, *row, perceive)
            logs = logs + gain - (total := logsumexp(logs + gain))
            is_thin = jnp.exp(2 * logs).sum() > 2 / count
            return jax.lax.cond(is_thin, resample, lambda *same: same[:2], state, logs, offset), total

        lasts = jnp.concatenate([0 * actions[:1], actions[:-1]])
        rows = jnp.arange(1, STEPS + 1), lasts, actions, jax.random.uniform(jax.random.key(seed), STEPS)
        first = start(p, count), jnp.full(count, -np.log(count))
        carried, total = follow(first, [each[0] for each in rows], perceive=False)
        return total + jax.lax.scan(follow, carried, [each[1:] for each in rows])[1].sum()

    compiled, given = jax.jit(run, compiler_options=XLA_OPTIONS), jnp.asarray(actions, "int32")
    return lambda seed: float(compiled(seed, given))


def pypomp_filter(p: Any, actions: np.ndarray, count: int) -> Callable[[int], float]:
    """Its states are scalars by name, and the actions reach the step as covariates."""
    import pypomp

    shapes = {name: values.shape[:-1] for name, values in start(p, 1).items()}
    names = {name: [f"{name}{row}" for row in range(int(np.prod(shape)))] for name, shape in shapes.items()}

    def flat(state: Any) -> dict[str, Any]:
        return {
            n: x
            for name, each in names.items()
            for n, x in zip(each, jnp.atleast_2d(state[name]), strict=True)
        }

    def rinit(theta_: Any, key: Any, covars: Any, t0: Any) -> Any:
        return {name: values[0] for name, values in flat(start(p, 1)).items()} | {"gain": 0.0}

    @pypomp.vectorized
    def rproc(X_: Any, theta_: Any, key: Any, covars: Any, t: Any, dt: Any) -> Any:
        state = {
            name: jnp.stack([X_[n] for n in each]).reshape(*shapes[name], -1) for name, each in names.items()
        }
        last, now = (jnp.array([covars[f"{when}{n}"] for n in range(PEOPLE)], "int32") for when in "ab")
        seeds = jax.random.bits(key, (), "uint64") + jnp.arange(len(X_["gain"]), dtype="uint64")
        cases = [
            lambda perceive=each: advance(p, state, seeds, 1, last, now, perceive) for each in (True, False)
        ]
        state, gain = jax.lax.cond(t > 0.5, *cases)
        return flat(state) | {"gain": gain}

    def dmeas(Y_: Any, X_: Any, theta_: Any, covars: Any, t: Any) -> Any:
        return X_["gain"]

    both = np.hstack([np.vstack([0 * actions[:1], actions]), np.vstack([actions, actions[:1]])]).astype(float)
    model = pypomp.Pomp(
        ys=pd.DataFrame({"nothing": 0.0}, index=np.arange(1.0, STEPS + 1)),
        theta=pypomp.PompParameters({"nothing": 0.0}),
        statenames=[*flat(start(p, 1)), "gain"],
        covars=pd.DataFrame(
            both, np.arange(STEPS + 1.0), [f"{when}{n}" for when in "ab" for n in range(PEOPLE)]
        ),
        t0=0.0,
        nstep=1,
        rinit=rinit,
        rproc=rproc,
        dmeas=dmeas,
    )

    def run(seed: int) -> float:
        model.pfilter(J=count, key=jax.random.key(seed), thresh=0.5)
        return float(model.results().logLik.iloc[0])

    return run


def compare(count: int) -> None:
    """The recording is a noisy one, on which the filters are steady enough to check each other."""
    model, actions = recorded(WorkshopModel, STEPS, rng=2027, n_agents=PEOPLE, action_precision=0.5)
    (case,) = cases_of(WorkshopModel, recordings_in(actions, None), {"action_precision": 0.5}, 0, LAPSE, 0)
    filters = {"ours": lambda seed: run_filter(case, count, (seed,)).log_likelihood}
    filters["JAX"] = jax_filter(model.parameters, actions, count)
    if find_spec("pypomp"):
        filters["pypomp"] = pypomp_filter(model.parameters, actions, count)
    turns = [[_timed(run, seed) for run in filters.values()] for seed in range(TURNS)]
    times, likelihoods = np.min(turns, axis=0)[:, 0], np.array(turns)[..., 1]
    np.testing.assert_allclose(
        likelihoods.mean(axis=0), likelihoods[:, 0].mean(), atol=2 * likelihoods[:, 0].std()
    )
    detail = f"{', '.join(f'{1e3 * each:.0f}' for each in times[1:])} / {1e3 * times[0]:.1f} ms"
    show(
        f"filter, {count:,} particles: {', '.join(list(filters)[1:])} / ours",
        detail,
        min(times[1:]) / times[0],
        2,
    )


def _timed(run: Callable[[int], float], seed: int) -> tuple[float, float]:
    before, found = time.process_time(), run(seed)
    return time.process_time() - before, found


if __name__ == "__main__":
    use_cores(1)
    for particles in (512, 4096):
        compare(particles)
