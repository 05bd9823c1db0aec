"""The spread of a new idea, in a population and in a pair."""
