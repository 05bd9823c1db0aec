"""The page's analysis of a run up to the step on show."""

from typing import Any

import numpy as np

from itinerant.analysis import paper_test as test
from itinerant.model import Model

MAX_POINTS = 1500  # of the trajectory that are drawn


def findings(model: Model) -> dict[str, Any]:
    about, result = model.description, None
    if about.diagnosed_columns and model.steps >= test.MIN_ROWS:
        result = test.paper_test(model.diagnosed_series())
    summary = model.summary(diagnose=result is None)  # clustering is the costly part, so it is done once
    if result:
        summary |= result.summary(summary.get("frozen", False))
    found: dict[str, Any] = {
        "step": model.steps,
        "outcomes": [
            {"meaning": meaning, "value": summary[name]} for name, meaning in about.outcomes.items()
        ],
    }
    if about.look.graded:
        values = model.column(about.look.colour)
        found["camps"] = {
            "histogram": np.histogram(values, bins=20, range=(0, 1))[0].tolist(),
            "links": np.bincount((values[model.links()[0]] > 0.5) @ [2, 1], minlength=4).tolist(),
        }
    if about.diagnosed_columns:
        found |= {"caveat": test.CAVEAT, "min_rows": test.MIN_ROWS, "frozen": summary.get("frozen")}
    if result:
        found["test"] = _indicators(result)
    return found


def sound_verdict(model: Model) -> dict[str, Any]:
    """The verdict of the test that can tell chaos from noise."""
    from itinerant.analysis.classifier import classify

    result = classify(model.diagnosed_series(), list(model.description.diagnosed_columns))
    return {"step": model.steps, "verdict": result.verdict.replace("_", " "), "evidence": result.evidence}


def _indicators(result: test.PaperTest) -> dict[str, Any]:
    measures = {
        "ruins": [("Ruins found", f"{result.n_ruins}", f"≥ {test.MIN_RUINS}")],
        "residence": [("Skewness of stays", f"{result.residence_skewness:.2f}", f"> {test.MIN_SKEWNESS}")],
        "exponent": [
            ("Exponent: mean", f"{result.exponent_mean:.3f}", f"within ±{test.MAX_EXPONENT_MEAN}"),
            ("its spread", f"{result.exponent_sd:.3f}", f"> {test.MIN_EXPONENT_SD}"),
            ("its sign changes", f"{result.exponent_sign_changes:.1%}", f"> {test.MIN_SIGN_CHANGES:.0%}"),
        ],
    }
    features = result.features
    every = -(-len(features) // MAX_POINTS)
    if features.shape[1] > 1:
        directions = np.linalg.svd(features, full_matrices=False)[2][:2]
        points, axes = features @ (directions * np.copysign(1, directions[:, :1])).T, "on its two main axes"
    else:
        points, axes = np.column_stack([np.arange(len(features)), features]), "against time"
    return {
        "indicators": [{"passes": ok, "measures": measures[name]} for name, ok in result.indicators.items()],
        "points": points[::every].round(3).tolist(),
        "axes": axes,
        "labels": result.labels[::every].tolist(),
        "stays": result.residence_times.tolist(),
    }
