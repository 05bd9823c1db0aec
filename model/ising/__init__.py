"""Brock and Durlauf's model of social choice, the workshop paper's baseline."""
