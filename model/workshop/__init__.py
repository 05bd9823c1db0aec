"""The theatre workshop: its model, its world, its interventions and its outcomes."""
