"""Means over seeds, and their differences, with intervals that count the spread between seeds.

Agarwal and others (2021, arXiv 2108.13264) show why a verdict needs such intervals. Their bootstrap
is too narrow for a handful of runs on one task, so these are Student's. A difference has the
degrees of freedom of its smaller group (Hsu's rule), which is safe even if the spreads differ.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

ALPHA = 0.05
BETTER, WORSE, UNKNOWN = "better", "worse", "cannot tell"
FEWEST_SEEDS, MOST_SEEDS = 3, 1000
"""For a verdict. If some seeds learn a thing and some never do, two agree by luck too often."""

_POWER = 0.8  # the chance that the further seeds settle it

Interval = tuple[float, float]


@dataclass(frozen=True)
class Sample:
    """A score for each seed, and the variance that the luck of its games alone would give one."""

    scores: NDArray[np.float64]
    noise: float = 0.0

    @property
    def mean(self) -> float:
        return float(self.scores.mean())

    @property
    def variance(self) -> float:
        """Of one seed's score. A few seeds may agree by chance more closely than `noise` allows."""
        return max(float(self.scores.var(ddof=1)), self.noise)

    @property
    def interval(self) -> Interval | None:
        if (seeds := len(self.scores)) < 2:
            return None
        reach = float(half_width(self.variance / seeds, seeds))
        return max(0.0, self.mean - reach), min(1.0, self.mean + reach)


@dataclass(frozen=True)
class Difference:
    """One group's mean less the baseline's.

    Attributes:
        interval: None if either has only one seed.
        more_seeds: About how many more each group needs to show a difference of this size. None
            if it is shown already, or if that is unknown or is over `MOST_SEEDS`.
    """

    mean: float
    interval: Interval | None
    verdict: str
    more_seeds: int | None


def difference(sample: Sample, baseline: Sample, comparisons: int) -> Difference:
    """The `comparisons` of a sweep share one chance of `ALPHA` of a false verdict."""
    both, mean, alpha = (sample, baseline), sample.mean - baseline.mean, ALPHA / comparisons
    if (seeds := min(len(each.scores) for each in both)) < 2:
        return Difference(mean, None, UNKNOWN, None)
    reach = float(half_width(sum(each.variance / len(each.scores) for each in both), seeds, alpha))
    interval = max(-1.0, mean - reach), min(1.0, mean + reach)
    if abs(mean) > reach and seeds >= FEWEST_SEEDS:
        return Difference(mean, interval, BETTER if mean > 0 else WORSE, None)
    more = np.arange(1, MOST_SEEDS + 1)
    variance = sum(each.variance / (len(each.scores) + more) for each in both)
    needed = half_width(variance, seeds + more, alpha)
    needed += stdtrit(seeds + more - 1, _POWER) * np.sqrt(variance)
    enough = more[needed < abs(mean)]
    return Difference(mean, interval, UNKNOWN, int(enough[0]) if len(enough) else None)


def half_width(variance: ArrayLike, seeds: ArrayLike, alpha: float = ALPHA) -> NDArray[np.float64]:
    """Of the interval around a mean of so many seeds, given that mean's variance."""
    reach: NDArray[np.float64] = stdtrit(np.subtract(seeds, 1), 1 - alpha / 2) * np.sqrt(variance)
    return reach
