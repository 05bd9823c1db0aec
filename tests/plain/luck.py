"""Where the plain models get their random numbers."""

import hashlib
import math

from itinerant.model.engine import noise

NEWCOMERS = 10**7  # the first of their nodes


class OwnLuck:
    """Python's own generator, as any Mesa model would use. The benchmarks time this."""

    def __init__(self, model):
        self.random = model.random

    def uniform(self, purpose, who, other=0):
        return self.random.random()

    def normal(self, purpose, who, other=0):
        return self.random.gauss(0, 1)

    def log_gamma(self, shape, purpose, who, other=0):
        return math.log(self.random.gammavariate(shape + 1, 1)) - self.random.expovariate(1) / shape


def number(node):
    """A newcomer's luck comes from its name."""
    return (
        node if node < NEWCOMERS else 2**40 + int.from_bytes(hashlib.sha256(repr(node).encode()).digest()[:5])
    )


class SharedLuck:
    """The draws that the product's model makes with the same seed."""

    def __init__(self, model):
        self.model = model

    def uniform(self, purpose, who, other=0):
        return noise.uniform(self.model.seed, self.model.steps, purpose, number(who), number(other))

    def normal(self, purpose, who, other=0):
        return noise.normal(self.model.seed, self.model.steps, purpose, number(who), number(other))

    def log_gamma(self, shape, purpose, who, other=0):
        return noise.log_gamma(shape, self.model.seed, self.model.steps, purpose, number(who), number(other))
