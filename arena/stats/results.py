"""The result of a match, with its intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from doublecross.arena.stats.intervals import Estimate, wilson
from doublecross.core.rules import SEATS
from doublecross.storage import Document

WINS, DRAWS, LOSSES = range(3)  # the columns of `by_seat`

# What a win, a draw and a loss each count for in a figure.
_POINTS = {"wins": (1, 0, 0), "draws": (0, 1, 0), "losses": (0, 0, 1), "score": (1, 0.5, 0)}

Counts = NDArray[np.int64]


@dataclass(eq=False)
class MatchResult:
    """A match, counted for its first player.

    Attributes:
        margins: `[2, 2B + 1]`, the number of games by its seat (Blue, Red) and by its final
            margin in boxes (-B to +B).
        pairs: `[3, 3]`, the number of pairs by its outcome (win, draw, loss) as Blue and as Red.
        products: The sum, over the pairs, of the product of the two margins.
        forfeits: How many games it forfeited, and how many the opponent did.
        reasons: Why each of the two first did so.
        distinct: The share of the sampled games that repeat no earlier one.
    """

    margins: Counts
    pairs: Counts = field(default_factory=lambda: np.zeros((3, 3), dtype=np.int64))
    products: int = 0
    forfeits: list[int] = field(default_factory=lambda: [0, 0])
    reasons: list[str] = field(default_factory=lambda: ["", ""])
    distinct: float = 1.0

    @classmethod
    def from_json(cls, pair: Document) -> "MatchResult":
        """A result with only wins, draws and losses, which is enough to rate a match without
        openings.
        """
        seats = [pair["seats"][seat] for seat in SEATS]
        return cls(np.array([[each[key] for key in ("losses", "draws", "wins")] for each in seats]))

    def __repr__(self) -> str:
        return f"MatchResult(wins={self.wins}, draws={self.draws}, losses={self.losses})"

    @property
    def by_seat(self) -> Counts:
        """`[2, 3]`: wins, draws and losses, as Blue and as Red."""
        level = self.margins.shape[1] // 2
        behind, drawn, ahead = np.split(self.margins, [level, level + 1], axis=1)
        return np.stack([ahead.sum(1), drawn.sum(1), behind.sum(1)], axis=1)

    @property
    def games(self) -> int:
        return int(self.margins.sum())

    @property
    def wins(self) -> int:
        return int(self.by_seat[:, WINS].sum())

    @property
    def draws(self) -> int:
        return int(self.by_seat[:, DRAWS].sum())

    @property
    def losses(self) -> int:
        return int(self.by_seat[:, LOSSES].sum())

    @property
    def score(self) -> float:
        """The share of games won, with a draw as half."""
        return (self.wins + self.draws / 2) / self.games

    @property
    def margin(self) -> float:
        """The mean of its boxes minus the opponent's."""
        return float(self.margins.sum(0) @ self._boxes) / self.games

    @property
    def _boxes(self) -> Counts:
        most = self.margins.shape[1] // 2
        return np.arange(-most, most + 1, dtype=np.int64)

    def scatter(self, points: Sequence[float] = _POINTS["score"]) -> NDArray[np.float64]:
        """`[2, 2]`: the covariance of its totals as Blue and as Red, with these points a game.

        The two games of a pair share an opening, so they are not independent.
        """
        counts = self.by_seat
        apart = np.array(points) - (counts @ points / counts.sum(1).clip(min=1))[:, None]
        joint = apart[0] @ self.pairs @ apart[1]
        blue, red = (counts * apart**2).sum(1)
        return np.array([[blue, joint], [joint, red]])

    def share(self, outcome: str) -> Estimate:
        """The share of `wins`, `draws` or `losses`, or the `score`."""
        points = _POINTS[outcome]
        share = float(self.by_seat.sum(0) @ points) / self.games
        # The variance over that of independent games. Adding 1 to both steadies a small sample.
        inflation = (self.scatter(points).sum() + 1) / (self.games * share * (1 - share) + 1)
        return wilson(share, self.games / float(inflation))

    def mean_margin(self) -> Estimate:
        games, most = self.margins.sum(1), float(self._boxes[-1])
        means = self.margins @ self._boxes / games.clip(min=1)
        squares = (self.margins * (self._boxes - means[:, None]) ** 2).sum()
        squares += 2 * (self.products - self.pairs.sum() * means.prod())
        samples, error = games.max(), 2 * most  # pairs, or one seat's games
        if samples > 1:
            spread = math.sqrt(max(squares, 0) * samples / (samples - 1)) / self.games
            error = float(stdtrit(samples - 1, 0.975)) * spread
        low, high = max(self.margin - error, -most), min(self.margin + error, most)
        return Estimate(self.margin, (low, high))

    def to_json(self) -> Document:
        seats = {
            name: MatchResult(self.margins * (np.arange(2) == seat)[:, None])._figures()
            for seat, name in enumerate(SEATS)
            if self.margins[seat].any()
        }
        forfeits = dict(zip("ab", self.forfeits, strict=True))
        rest = {"seats": seats, "forfeits": forfeits, "distinct": round(self.distinct, 4)}
        return self._figures() | rest

    def _figures(self) -> Document:
        estimates = {key: self.share(key) for key in _POINTS} | {"margin": self.mean_margin()}
        return {
            **{key: getattr(self, key) for key in ("games", "wins", "draws", "losses")},
            "score": round(self.score, 6),
            "margin": round(self.margin, 3),
            "intervals": {k: [round(end, 4) for end in e.interval] for k, e in estimates.items()},
        }
