"""Inference that any agent can use. Equation numbers are the workshop paper's."""

from itinerant.agents.elementary import equation, exp


@equation
def kalman_update(mean: float, variance: float, observation: float, noise: float) -> tuple[float, float]:
    """A Gaussian belief after an observation whose variance is `noise` (eqs 23-25).

    eq 23: gain = v / (v + R)
    eq 24: m ← m + gain (o − m)
    eq 25: v ← (1 − gain) v
    The belief has mean m and variance v. The observation o has variance R.
    """
    gain = variance / (variance + noise)
    return mean + gain * (observation - mean), (1.0 - gain) * variance


@equation
def softmax(rest: float, chat: float, express: float, precision: float) -> tuple[float, float, float]:
    """The probabilities of three actions, from their expected free energies (eq 57).

    eq 57: P(a) = exp(−β G(a)) / (Σ_b exp(−β G(b)))
    G is the expected free energy of an action, and b goes over all three.
    """
    least = min(rest, chat, express)  # without this shift all three weights can underflow to 0
    rest = exp(precision * (least - rest))
    chat = exp(precision * (least - chat))
    express = exp(precision * (least - express))
    scale = 1.0 / (rest + chat + express)
    return rest * scale, chat * scale, express * scale
