import math

import numpy as np
import pytest
from scipy.special import expit

from itinerant.agents.elementary import exp, log, logit, power, sigmoid

RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("ours", "theirs", "inputs"),
    [
        (exp, math.exp, np.concatenate([RNG.uniform(-700, 700, 5000), RNG.normal(size=5000)])),
        (log, math.log, np.concatenate([np.exp(RNG.uniform(-700, 700, 5000)), RNG.uniform(0.5, 2, 5000)])),
        (sigmoid, expit, RNG.normal(0, 30, 10000)),
    ],
)
def test_they_agree_with_the_standard_library(ours, theirs, inputs):
    np.testing.assert_allclose([ours(x) for x in inputs], [theirs(x) for x in inputs], rtol=1e-15)


def test_edges():
    assert (exp(0.0), exp(-math.inf), exp(1e4), exp(0)) == (1, 0, math.inf, 1)
    assert (log(1.0), log(0.0), log(math.inf), log(1)) == (0, -math.inf, math.inf, 0)
    assert (sigmoid(0.0), sigmoid(math.inf), sigmoid(-math.inf), logit(0.5)) == (0.5, 1, 0, 0)
    assert all(math.isnan(value) for value in (log(-1.0), log(math.nan), exp(math.nan), sigmoid(math.nan)))
    assert power(9.0, 0.5) == pytest.approx(3)
