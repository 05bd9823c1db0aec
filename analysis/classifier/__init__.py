"""What kind of dynamics made a series? Start with `verdicts.py`."""

from itinerant.analysis.classifier.verdicts import VERDICTS, Classification, classify

__all__ = ["VERDICTS", "Classification", "classify"]
