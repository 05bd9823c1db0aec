"""Many runs: sweeps, calibration, replication, and models held against recordings."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from itinerant.batch.fitting.estimation import fit
    from itinerant.batch.fitting.tracking import track
    from itinerant.batch.sweeps.driver import sweep
    from itinerant.batch.sweeps.report import SweepReport
    from itinerant.batch.sweeps.store import load_sweep

__all__ = ["SweepReport", "fit", "load_sweep", "sweep", "track"]

_HOMES = {
    "fit": "fitting.estimation",
    "track": "fitting.tracking",
    "sweep": "sweeps.driver",
    "load_sweep": "sweeps.store",
    "SweepReport": "sweeps.report",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a worker or a calibration loads only what it needs."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
