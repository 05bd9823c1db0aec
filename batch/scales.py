"""A parameter's range as a search sees it: from 0 to 1."""

from dataclasses import dataclass
from math import log


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    wide: float  # a positive range whose ends differ by this factor is searched by its logarithm

    @property
    def is_logarithmic(self) -> bool:
        return 0 < self.wide * self.low <= self.high

    def value(self, share: float) -> float:
        low, high = self.low, self.high
        value = low * (high / low) ** share if self.is_logarithmic else low + (high - low) * share
        return high if share >= 1 else float(min(value, high))

    def share(self, value: float) -> float:
        low, high, value = self.low, self.high, min(max(value, self.low), self.high)
        if self.is_logarithmic:
            low, high, value = log(low), log(high), log(value)
        return (value - low) / (high - low)
