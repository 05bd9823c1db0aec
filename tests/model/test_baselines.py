"""Results and stored scenarios do not change by accident."""

import json

import numpy as np
import pytest

from itinerant.model import MODELS
from tests.stored.refresh_baselines import FOLDER, baseline, replayed

STORED = json.loads((FOLDER / "baselines.json").read_text())


@pytest.mark.parametrize("name", sorted({*MODELS, *STORED}))
def test_the_stored_run_is_repeated(name):
    run = baseline(name) if name in MODELS else replayed(FOLDER / name)
    for part, entries in STORED[name].items():
        for key, expected in entries.items():
            np.testing.assert_allclose(run[part][key], expected, rtol=1e-9, atol=1e-12, err_msg=key)
