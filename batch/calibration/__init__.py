"""Fitting parameters to target statistics."""

from itinerant.batch.calibration.search import Calibration, calibrate, read_calibration

__all__ = ["Calibration", "calibrate", "read_calibration"]
