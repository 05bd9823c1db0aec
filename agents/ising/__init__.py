"""The conformist that the workshop paper uses as its baseline (its section 6.13)."""
