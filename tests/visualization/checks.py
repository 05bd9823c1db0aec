"""What the page should show, worked out in Python."""

import csv

from itinerant.model import MODELS
from itinerant.visualization.commands import Commands
from itinerant.visualization.session import Session
from itinerant.visualization.wire import encode


class Viewer:
    """Asks what a browser would."""

    def __init__(self, name="workshop", **options):
        self.commands = Commands(Session(MODELS.get(name, name), options))
        self.session, self.asked = self.commands.session, {"agent": "0", "branch": 1}
        self.do("show")

    def ask(self, command, file=None, **details):
        request = {"do": command, "with": details, "asked": self.asked}
        encode(reply := self.commands.answer(request, [file] if file else []))
        return reply

    def do(self, command, file=None, **details):
        reply = self.ask(command, file, **details)
        assert "error" not in reply, reply["error"]
        return reply["result"]

    @property
    def model(self):
        return self.session.target.model

    def kept(self):
        heads = [branch.steps for branch in self.session.branches]
        return self.session.keepsake() | {"heads": heads, "step": self.session.step}

    def state(self):
        return self.kept(), self.do("download", name="model.csv", branch=0)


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
