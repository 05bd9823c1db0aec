"""The page's analysis of a run up to the step on show."""

import re
from typing import Any

import numpy as np

from itinerant.analysis import paper_test as test
from itinerant.model import Model
from itinerant.model.blueprint import in_words
from itinerant.model.description import Description
from itinerant.model.portrait import present_shades, scale_of
from itinerant.visualization.limits import ELSEWHERE

MAX_POINTS = 1500  # of the trajectory that are drawn


def outcomes(about: Description, summary: dict[str, Any]) -> dict[str, str]:
    """The entries of a summary to show, with their meanings. A user's own `summary` may have other ones."""
    known = {**about.outcomes, **about.look.tallies}
    found = {name: meaning for name, meaning in known.items() if name in summary}
    if not about.diagnosed_columns and not about.look.camps:
        plain = (name for name, value in summary.items() if value is None or np.isscalar(value))
        found |= {name: in_words(name) for name in plain if name not in (*known, "n_agents", "n_ties")}
    return found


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
            {"meaning": meaning, "value": None if summary[name] != summary[name] else summary[name]}
            for name, meaning in outcomes(about, summary).items()
        ],
    }
    if about.look.graded:
        found["camps"] = _camps(model)
    if about.diagnosed_columns:
        found |= {"caveat": test.CAVEAT, "min_rows": test.MIN_ROWS, "frozen": summary.get("frozen")}
    if result:
        found["test"] = _indicators(result)
    return found


def _camps(model: Model) -> dict[str, Any]:
    look, values = model.description.look, present_shades(model)
    counted = model.column(look.uncounted) == 0 if look.uncounted else np.isfinite(values)
    scale = scale_of(look, values)
    found = {"histogram": np.histogram(values[counted].clip(*scale), 20, scale)[0].tolist(), "scale": scale}
    if look.camps:
        pairs = model.links()[0]
        sides = values[pairs[counted[pairs].all(axis=1)]] > sum(scale) / 2
        found["links"] = np.bincount(sides @ [2, 1], minlength=4).tolist()
    return found


def sound_verdict(model: Model, last_step: int) -> dict[str, Any]:
    """The verdict of the test that can tell chaos from noise, in the page's words and within its limit."""
    from itinerant.analysis.classifier import VERDICTS, classify

    about = model.description
    result = classify(
        model.diagnosed_series(), [about.columns[name].lower() for name in about.diagnosed_columns]
    )
    sentences = [each for text in result.evidence for each in re.split(r"(?<=\.) (?=[A-Z\d])", text)]
    if needed := result.rows_needed:
        sentences = [each for each in sentences if f"{needed:,}" not in each]
        further = f"The page goes up to step {last_step:,}, which may be enough. {ELSEWHERE}"
        sentences.append(f"Try again at step {needed:,}." if needed <= last_step else further)
        if model.steps >= last_step:
            sentences[-1] = f"It needs a longer run than the page takes. {ELSEWHERE}"
    return {
        "step": model.steps,
        "verdict": result.verdict.replace("_", " "),
        "meaning": VERDICTS[result.verdict],
        "evidence": re.sub(r"\brow(s?)\b", r"step\1", " ".join(sentences)),
    }


def _indicators(result: test.PaperTest) -> dict[str, Any]:
    mean, spread, changes = result.exponent_mean, result.exponent_sd, result.exponent_sign_changes
    skew, passes, most = result.residence_skewness, result.indicators, test.MAX_EXPONENT_MEAN
    measures = [
        ("Ruins found", f"{result.n_ruins}", f"≥ {test.MIN_RUINS}", passes["ruins"]),
        ("Skewness of stays", f"{skew:z.2f}", f"> {test.MIN_SKEWNESS}", passes["residence"]),
        ("Mean local exponent", f"{mean:z.3f}", f"within ±{most}", abs(mean) < most),
        ("its spread", f"{spread:.3f}", f"> {test.MIN_EXPONENT_SD}", spread > test.MIN_EXPONENT_SD),
        (
            "its sign changes",
            f"{changes:.1%}",
            f"> {test.MIN_SIGN_CHANGES:.0%}",
            changes > test.MIN_SIGN_CHANGES,
        ),
    ]
    features = result.features
    every = -(-len(features) // MAX_POINTS)
    if features.shape[1] > 1:
        directions = np.linalg.svd(features, full_matrices=False)[2][:2]
        points, axes = features @ (directions * np.copysign(1, directions[:, :1])).T, "on its two main axes"
    else:
        points, axes = np.column_stack([np.arange(len(features)), features]), "against time"
    return {
        "measures": measures,
        "points": points[::every].round(3).tolist(),
        "axes": axes,
        "labels": result.labels[::every].tolist(),
        "stays": result.residence_times.tolist(),
    }
