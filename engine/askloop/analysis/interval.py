"""Student's confidence interval for a mean."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float | None = None  # one sample gives no interval
    high: float | None = None


def estimate(groups: Sequence[Sequence[float]]) -> Estimate:
    """The mean of all the values. Only the groups need be independent, so each is one sample."""
    count, samples = sum(map(len, groups)), len(groups)
    mean = math.fsum(map(math.fsum, groups)) / count
    if samples < 2:
        return Estimate(mean)
    spread = math.fsum((math.fsum(group) - len(group) * mean) ** 2 for group in groups)
    margin = critical_t(samples - 1) * math.sqrt(spread * samples / (samples - 1)) / count
    return Estimate(mean, mean - margin, mean + margin)


def critical_t(degrees: int) -> float:
    """With t = sqrt(degrees) tan(angle), the angle's density is cos^(degrees - 1). Integrate it."""
    widest = min(math.pi / 2, 12 / math.sqrt(degrees))  # past this, the density is nil
    angles = np.linspace(0, widest, 20_001)
    density = np.cos((angles[1:] + angles[:-1]) / 2) ** (degrees - 1)
    mass = np.concatenate([[0], np.cumsum(density)])
    return math.sqrt(degrees) * math.tan(np.interp(CONFIDENCE * mass[-1], mass, angles))
