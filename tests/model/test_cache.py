"""The cache only ever saves time."""

import os
import subprocess
import sys

MODEL = """
from itinerant.agents import NetworkAgent
from itinerant.model import NetworkModel

class Person(NetworkAgent):
    x: float = 0.0

    def perceive(self):
        self.x += 1

    def act(self):  # {comment}
        self.x *= {factor}

class Growth(NetworkModel):
    agent_class = Person
    network = "complete"

model = Growth(n_agents=3)
model.run_for(5)
print(model.mean_x, model.is_compiled)
"""


def run(folder, cache, factor=2, comment="", **variables):
    (folder / "growth.py").write_text(MODEL.format(factor=factor, comment=comment))
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), **variables}
    done = subprocess.run(
        [sys.executable, "growth.py"], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == (f"{sum(factor**n for n in range(1, 6)):.1f} True\n", "")
    return {path for path in cache.rglob("*") if path.is_file() and "checked" not in path.name}


def test_edits_damage_and_other_processors(tmp_path):
    cache = tmp_path / "cache"
    first = run(tmp_path, cache)
    assert run(tmp_path, cache, comment="Only a comment") == first
    edited = run(tmp_path, cache, factor=3)
    assert len(edited - first) == 1
    for place, path in enumerate(sorted(edited)):
        path.write_bytes((b"", path.read_bytes()[:-9], path.read_bytes()[::-1])[place % 3])
    assert run(tmp_path, cache) == edited
    assert len(run(tmp_path, cache, NUMBA_CPU_NAME="generic") - edited) == len(first)


def test_a_folder_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert not run(tmp_path, tmp_path / "file" / "cache")
