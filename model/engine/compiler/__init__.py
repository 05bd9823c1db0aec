"""Translates the Python that it understands into machine code with the same results. See docs/engine.md."""
