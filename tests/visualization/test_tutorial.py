from pathlib import Path

import nbformat
from nbclient import NotebookClient

CHECKS = """
assert rates[f"seed {quiet_seed}"][200] == 0
assert isinstance(view.model.agent_at(0), Facilitator) and view.model.steps == 400
assert view.model.summary()["mean_expression"] > quiet.model.summary()["mean_expression"]
assert any("override" in why(view.timelines[0], 0, step).index for step in range(1, 400, 5))
assert len(runs) == 60 and effect.low[1] > effect.high[0]
"""


def test_the_tutorial_runs_and_its_facilitator_helps(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "docs" / "tutorial.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(CHECKS))
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("application/vnd.jupyter.widget-view+json" in each.get("data", {}) for each in outputs)
