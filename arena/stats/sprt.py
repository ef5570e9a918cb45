"""A sequential test of whether one player is better than another.

It is the generalised SPRT on pairs of games, as chess engine testers use it: a pair is worth 0 to
4 half points, and each hypothesis is given the likeliest shares of those that have its mean.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from doublecross.arena.stats.ratings import ELO_PER_LOGIT
from doublecross.core.checks import check_range
from doublecross.core.errors import DoublecrossError
from doublecross.storage import Document

BETTER, NOT_BETTER, UNDECIDED = "better", "not better", "undecided"
LARGEST_BLOCK = 64  # what is played beyond the deciding pair is wasted

_SCORES = np.linspace(0, 1, 5)
_UNSEEN = 1e-3  # no outcome of a pair is ruled out


@dataclass(eq=False)
class Sprt:
    """Weighs "it is `elo1` ahead" against "it is `elo0` ahead", after every pair.

    Attributes:
        alpha: The chance of "better" if it is `elo0` ahead.
        beta: The chance of "not better" if it is `elo1` ahead.
        llr: The log of the likelihood ratio so far.
    """

    elo0: float = 0.0
    elo1: float = 20.0
    alpha: float = 0.05
    beta: float = 0.05
    llr: float = field(default=0.0, init=False)
    _pairs: NDArray[np.float64] = field(
        default_factory=lambda: np.full((2, 5), _UNSEEN), init=False
    )

    def __post_init__(self) -> None:
        for key in ("elo0", "elo1"):
            check_range(key, getattr(self, key), -1000, 1000)
        for key in ("alpha", "beta"):
            check_range(key, getattr(self, key), 0, 0.4, open_low=True)
        if self.elo0 >= self.elo1:
            raise DoublecrossError(f"elo0 must be below elo1, got {self.elo0:g} and {self.elo1:g}")

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    @property
    def verdict(self) -> str:
        low, high = self.bounds
        return BETTER if self.llr >= high else NOT_BETTER if self.llr <= low else UNDECIDED

    def weigh(self, margins: NDArray[np.int64], forfeits: Collection[int] = ()) -> int:
        """Take in games, two by two, until they decide the test. Return how many were taken.

        The games are weighed with the pairs that hold any of `forfeits`, and without them. The
        weaker evidence counts, so that forfeits neither give a verdict nor hide losses.
        """
        half_points = (np.sign(margins) + 1)[: len(margins) // 2 * 2].reshape(-1, 2).sum(1)
        if not len(half_points):
            return len(margins)
        new = np.tile(np.eye(5)[half_points], (2, 1, 1))
        new[1, np.isin(np.arange(len(half_points)), [game // 2 for game in forfeits])] = 0
        pairs = self._pairs[:, None] + new.cumsum(1)
        counts = pairs.reshape(-1, 5)
        both = (_log_likelihood(counts, self.elo1) - _log_likelihood(counts, self.elo0)).reshape(
            2, -1
        )
        llr = np.clip(0, both.min(0), both.max(0))
        low, high = self.bounds
        deciding = np.flatnonzero((llr <= low) | (llr >= high))
        last = int(deciding[0]) if len(deciding) else -1
        self._pairs, self.llr = pairs[:, last], float(llr[last])
        return 2 * (last + 1) or len(margins)

    def settings(self) -> Document:
        return {key: getattr(self, key) for key in ("elo0", "elo1", "alpha", "beta")}

    def to_json(self) -> Document:
        found = {"verdict": self.verdict, "llr": round(self.llr, 3)}
        return found | {"bounds": [round(bound, 3) for bound in self.bounds]} | self.settings()


def _log_likelihood(pairs: NDArray[np.float64], elo: float) -> NDArray[np.float64]:
    """`[N]`, up to a constant, for counts `[N, 5]`, given the mean score that `elo` implies.

    The likeliest shares are the observed ones over `1 + tilt * (score - mean)`, for the one tilt at
    which they have that mean.
    """
    apart = _SCORES - expit(elo / ELO_PER_LOGIT)
    low, high = np.full(len(pairs), -1 / apart[-1]), np.full(len(pairs), -1 / apart[0])
    for _ in range(40):
        tilt = (low + high) / 2
        too_low = (pairs * apart / (1 + tilt[:, None] * apart)).sum(1) > 0
        low, high = np.where(too_low, tilt, low), np.where(too_low, high, tilt)
    total: NDArray[np.float64] = -(pairs * np.log1p(tilt[:, None] * apart)).sum(1)
    return total
