import io
import warnings

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from itinerant.analysis.figures.names import short_names
from itinerant.analysis.figures.run import People, run_figure


def test_two_christophers_stay_apart():
    names = ["Christopher Adams", "Christopher Allen", "Eleanor Whitfield-Smythe", "Bo"]
    assert short_names(names) == ["Christopher Ad.", "Christopher Al.", "Eleanor W.", "Bo"]


@given(st.lists(st.text("ab .#1", max_size=30) | st.integers(0, 2), max_size=40))
def test_any_names_come_out_short_and_distinct(nodes):
    names = short_names(nodes)
    assert len(set(names)) == len(nodes) and all(len(name) <= 15 for name in names)


def test_no_name_is_drawn_as_boxes():
    people = People("Who", ["王伟", "Zoë", "$a^$"], np.zeros((5, 3)), ["Rest", "Express"], graded=False)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        run_figure("A run", {"Share": {"all": np.zeros(5)}}, people, [(2, "王伟 leaves")]).savefig(
            io.BytesIO(), dpi=30
        )
