"""Short models to read and copy. `starter.py` is what `itinerant new` writes."""
