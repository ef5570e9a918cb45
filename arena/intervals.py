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
