"""Fitting parameters to target statistics."""

from itinerant.batch.calibration.saved import read_calibration
from itinerant.batch.calibration.search import Calibration, calibrate

__all__ = ["Calibration", "calibrate", "read_calibration"]
