"""What kind of dynamics made a series? Start with `verdicts.py`."""

from itinerant.analysis.classifier.findings import VERDICTS, Classification
from itinerant.analysis.classifier.verdicts import classify

__all__ = ["VERDICTS", "Classification", "classify"]
