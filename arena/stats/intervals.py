"""Means, with 95% intervals."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import rel_entr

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


def lead_in_errors(first: Any, first_games: Any, second: Any, second_games: Any) -> Any:
    """The z-score of one score over another, if both came from the same players.

    Each argument is a number or an array. Without games on both sides there is no lead.
    """
    games = np.maximum(first_games + second_games, 1e-9)
    pooled = (first * first_games + second * second_games) / games
    precision = first_games * second_games / games / np.maximum(pooled * (1 - pooled), 1e-9)
    return (first - second) * np.sqrt(precision)


def errors_above(share: Any, limit: Any, games: Any) -> Any:
    """By how many standard errors a share of so many games is above a limit, or else below it.

    This is the signed root of the likelihood ratio, which holds for rare events and few games too.
    No share is near a limit of 1.
    """
    gap, most = np.round(share - limit, 9), np.clip(limit, 1e-9, 1 - 1e-9)
    divergence = np.maximum(rel_entr(share, most) + rel_entr(1 - share, 1 - most), 1e-18)
    return np.where(limit < 1, np.sign(gap) * np.sqrt(2 * games * divergence), -np.inf)[()]
