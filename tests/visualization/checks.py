"""What the page should show, worked out in Python."""

import csv

from itinerant.model import MODELS


def script(name, steps, **arguments):
    model = MODELS[name](**{"rng": MODELS[name].description.look.seed, **arguments})
    model.run_for(steps)
    return model


def assert_shows(tab, model):
    rows = list(csv.DictReader(tab.download("Time series (CSV)").decode().splitlines()))
    saved = {name: [float(row[name]) for row in rows] for name in rows[0] if name != "Step"}
    assert saved == model.datacollector.model_vars


NAMES = [
    *("Christopher Adams", "Christopher Allen", "Eleanor Whitfield-Smythe", "Amélie Dubois", "Bo"),
    *(
        f"{first} {last}"
        for first in ("Ana", "Dmitri", "Fatima", "Jürgen", "Kwame", "Priya", "Wanjiru")
        for last in ("Nagy", "Okafor", "Raghunathan", "Tanaka", "Williams")
    ),
]


def class_list(size):
    rows = (f"{NAMES[at]},{NAMES[(at + 1) % size]},{NAMES[(at + 3) % size]}\n" for at in range(size))
    return ("Student,Friend 1,Friend 2\n" + "".join(rows)).encode()
