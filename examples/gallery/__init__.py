"""Short models to read and copy. `starter.py` is what `itinerant new` writes."""

from pathlib import Path

FILES = {path.stem: path for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))}
