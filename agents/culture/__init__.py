"""A member of a population that talks about a new idea (Kastel et al. 2023). Start with `agent.py`."""
