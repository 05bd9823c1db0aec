import numpy as np
import pytest

from itinerant.analysis.divergence import twin_divergence
from itinerant.analysis.textbook_systems import henon, lorenz


def lorenz_step(state, _time, dt=0.025):
    """Ten Runge-Kutta steps: a quarter of a time unit."""
    x = state.tolist()
    for _ in range(10):
        a = lorenz(*x)
        b = lorenz(*[v + dt / 2 * k for v, k in zip(x, a, strict=True)])
        c = lorenz(*[v + dt / 2 * k for v, k in zip(x, b, strict=True)])
        d = lorenz(*[v + dt * k for v, k in zip(x, c, strict=True)])
        x = [x[i] + dt / 6 * (a[i] + 2 * b[i] + 2 * c[i] + d[i]) for i in range(3)]
    return x


# The exponents are those that Sprott gives.
@pytest.mark.parametrize(
    ("step", "start", "steps", "published"),
    [
        (lambda x, _: 4 * x * (1 - x), 0.3, 25, np.log(2)),
        (lambda x, _: henon(x), [0.1, 0.1], 40, 0.41922),
        (lorenz_step, [1, 1, 20], 64, 0.9056 / 4),
    ],
    ids=["logistic", "Hénon", "Lorenz"],
)
def test_published_exponents(step, start, steps, published):
    assert twin_divergence(step, start, steps).exponent == pytest.approx(published, rel=0.03)


def test_shared_noise_cancels():
    noise = np.random.default_rng(0).normal(size=1000)
    twins = twin_divergence(lambda x, time: 0.8 * x + noise[time], 0.0, steps=30, pairs=10)
    assert twins.exponent == pytest.approx(np.log(0.8), rel=1e-3)


def test_twins_that_merge_at_once_or_start_far_apart():
    assert twin_divergence(lambda x, _: 0 * x, 1.0, 5, 2).exponent == -np.inf
    assert twin_divergence(lambda x, _: x, 1.0, 5, 2, nudge=0.5).exponent is None


def test_a_state_that_blows_up_is_reported():
    with pytest.raises(ValueError, match="no longer finite"):
        twin_divergence(lambda x, _: x * np.nan, 1.0, 5)
