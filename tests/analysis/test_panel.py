import io

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from matplotlib.text import Text

from itinerant.analysis.figures.panel import diagnostic_panel
from itinerant.analysis.figures.style import BLUE, GREY, ORANGE
from itinerant.analysis.figures.thinning import envelope
from itinerant.analysis.paper_test import CAVEAT, paper_test


def test_the_panel_carries_the_caveat_the_actions_and_users_text():
    name = r"$\broken{ $"
    series = pd.DataFrame({name: np.random.default_rng(0).random(60)}, index=range(1, 61))
    actions = np.tile([0, 1, 2], (60, 1))
    figure = diagnostic_panel(
        series, paper_test(series), name, actions, ["Rest", "Chat", "Express"], [name, "b", "c"]
    )
    figure.savefig(io.BytesIO(), dpi=30)  # raises if the name is read as mathematics
    assert any(CAVEAT in text.get_text() for text in figure.findobj(Text))
    (image,) = (image for axes in figure.axes for image in axes.images)
    assert np.allclose(image.get_array()[:, 0], [to_rgb(colour) for colour in (GREY, BLUE, ORANGE)])


def test_thinning_a_long_line_keeps_its_spikes():
    values = np.zeros(100_000)
    values[[12_345, 99_999]] = 7, -3
    _, thinned = envelope(np.arange(len(values)), values)
    assert (len(thinned), thinned.min(), thinned.max()) == (4000, -3, 7)
