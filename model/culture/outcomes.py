"""Outcomes of a finished population beyond its summary."""

from itinerant.model.base import Model
from itinerant.model.outcomes import Outcomes, series


def late_drift(model: Model) -> Outcomes:
    """How far the share holding the new idea moved between days 91-100 and the last ten days."""
    share = series(model, "novel_share")
    return {"drift_after_day_100": float(share[-10:].mean() - share[:100][-10:].mean())}
