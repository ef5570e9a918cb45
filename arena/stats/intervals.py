"""Means, with 95% intervals."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

Z95 = 1.959964


@dataclass(frozen=True)
class Estimate:
    mean: float
    interval: tuple[float, float]


def estimate_share(values: ArrayLike) -> Estimate:
    """The mean of independent values from 0 to 1.

    The interval is Agresti and Coull's, widened to fractions: about two zeros and two ones join
    the sample, so a sample without a single failure still leaves room for one.
    """
    sample = np.asarray(values, dtype=np.float64)
    added = Z95**2 / 2
    count = len(sample) + 2 * added
    centre = (float(sample.sum()) + added) / count
    variance = (float(sample @ sample) + added) / count - centre**2
    error = Z95 * math.sqrt(variance / count)
    mean = float(sample.mean())
    return Estimate(mean, (max(0, min(centre - error, mean)), min(1, max(centre + error, mean))))


def wilson(share: float, count: float) -> Estimate:
    """Wilson's interval for a share of `count` independent trials."""
    centre = (share * count + Z95**2 / 2) / (count + Z95**2)
    error = Z95 * math.sqrt(count * share * (1 - share) + Z95**2 / 4) / (count + Z95**2)
    low, high = min(centre - error, share), max(centre + error, share)
    return Estimate(share, (max(low, 0.0), min(high, 1.0)))


def lead_in_errors(first: float, first_games: int, second: float, second_games: int) -> float:
    """By how many standard errors one score is above another, were both of the same players."""
    pooled = (first * first_games + second * second_games) / (first_games + second_games)
    variance = pooled * (1 - pooled) * (1 / first_games + 1 / second_games)
    return (first - second) / math.sqrt(variance) if variance > 0 else 0.0
