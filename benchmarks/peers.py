"""The workshop against plain Mesa, NumPy and JAX, on the same cores and checked to give the same results.

    uv run --group benchmark python -m benchmarks.peers [CORES]

Nobody keeps the agents' history, and compile time is left out. Plain Mesa takes fewer steps.
"""

import sys

import jax
import numpy as np

from benchmarks.array_workshop import graph_of, graph_of_runs, jax_runner, run_numpy
from benchmarks.timing import interleaved, show, use_cores
from itinerant.batch import sweep
from itinerant.model import WorkshopModel
from tests.plain.luck import SharedLuck
from tests.plain.workshop import PlainWorkshop

SEED = 2027


def compare_step(size: int, steps: int, cores: int) -> None:
    def ours() -> WorkshopModel:
        return WorkshopModel(rng=SEED, n_agents=size, record_agents=False, threads=cores)

    model, plain_steps = ours(), max(2, 10_000 // size)
    model.run_for(steps)
    p, graph, trust = model.parameters, graph_of(model), model.history.world("trust")[1:]
    run_jax, on_device = jax_runner(p, steps), jax.device_put(graph)
    plain = PlainWorkshop(SEED, model.network.graph(), SharedLuck, record_agents=False)
    plain.run_for(plain_steps)
    np.testing.assert_allclose(plain.trust, trust[plain_steps - 1], atol=1e-9)
    np.testing.assert_allclose(run_numpy(p, graph, SEED, steps, hashed=True)[:, 0], trust, atol=1e-9)
    np.testing.assert_allclose(run_jax(on_device, SEED)[:, 0], trust, atol=1e-9)

    plain = PlainWorkshop(SEED, model.network.graph(), record_agents=False)
    fresh = [ours() for _ in range(5)]
    times = interleaved(
        lambda: fresh.pop().run_for(steps),
        lambda: plain.run_for(plain_steps),
        lambda: run_numpy(p, graph, SEED, steps),
        lambda: run_jax(on_device, SEED).block_until_ready(),
    )
    mine, mesa, numpy, xla = 1e9 * np.divide(times, [steps, plain_steps, steps, steps]) / size
    show(f"step, N={size:,}: plain Mesa / ours", f"{mesa:,.0f} / {mine:.0f} ns an agent", mesa / mine, 200)
    show(
        f"step, N={size:,}: best of NumPy, JAX / ours",
        f"{numpy:.0f}, {xla:.0f} / {mine:.0f} ns",
        min(numpy, xla) / mine,
        2,
    )


def compare_sweep(runs: int = 4096, block: int = 128) -> None:
    """JAX is handed its graphs, in blocks that fit the cache, and reports one mean of each run."""
    plan = {"model": "workshop", "seeds": runs, "diagnose": False}
    seeds = np.arange(runs).reshape(-1, block)
    graphs = jax.device_put([graph_of_runs([WorkshopModel(rng=s) for s in each]) for each in seeds.tolist()])
    run_jax = jax_runner(WorkshopModel(rng=0).parameters, 400)

    def theirs() -> np.ndarray:
        return np.concatenate([np.asarray(rows)[:, 1].mean(axis=0) for rows in map(run_jax, graphs, seeds)])

    def ours() -> np.ndarray:
        return sweep(plan, workers=1, progress=False).mean_expression.to_numpy(float)

    np.testing.assert_allclose(theirs(), ours(), atol=1e-9)
    mine, xla = 1e3 * np.array(interleaved(ours, theirs)) / runs
    show("sweep, N=6: JAX / ours", f"{xla:.3f} / {mine:.3f} ms a run", xla / mine, 2)


def main(cores: int = 1) -> None:
    use_cores(cores)
    print(f"On {cores} core{'s' * (cores > 1)}:")
    compare_step(1000, 400, cores)
    compare_step(30_000, 100, cores)
    if cores == 1:
        compare_sweep()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
