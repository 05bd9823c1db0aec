"""A participant in a theatre workshop (Entropy 28(5), 491, 2026). Start with `agent.py`."""
