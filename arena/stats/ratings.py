"""Bradley-Terry ratings on the Elo scale, with a term for moving first."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, log_expit

from doublecross.arena.stats.intervals import Z95
from doublecross.arena.stats.results import MatchResult
from doublecross.env import DoublecrossError
from doublecross.storage import Document

ANCHOR_ELO = 1500.0
ELO_PER_LOGIT = 400 / math.log(10)

Floats = NDArray[np.float64]
Results = Mapping[tuple[str, str], MatchResult]
"""Matches by their players' names, each counted for the first of the two."""


@dataclass(frozen=True)
class Rating:
    elo: float
    interval: tuple[float, float]  # 95%

    @classmethod
    def around(cls, elo: float, variance: float) -> "Rating":
        elo, error = float(elo), Z95 * math.sqrt(max(variance, 0))
        return cls(round(elo, 1), (round(elo - error, 1), round(elo + error, 1)))

    def moved_to(self, elo: float) -> "Rating":
        low, high = (round(end - self.elo + elo, 1) for end in self.interval)
        return Rating(elo, (low, high))

    def to_json(self) -> Document:
        return {"elo": self.elo, "interval": list(self.interval)}


def fit_ratings(
    results: Results, fixed: Mapping[str, float], first_move: float | None = None
) -> tuple[dict[str, Rating], Rating]:
    """Rate the players, and the first-move advantage unless `first_move` gives that.

    Those in `fixed` keep those ratings; with none, the mean is 1500. Each player is credited with
    one extra drawn game, spread over its matches, so that a perfect score has a finite rating.
    """
    names = _players(results)
    held = dict(fixed) or {names[0]: 0.0}
    for group in _groups(results, "weak"):
        if held.keys().isdisjoint(group):
            raise DoublecrossError(f"no game connects {', '.join(group)} with the other players")
    free = np.array([*(name not in held for name in names), first_move is None])
    elos = np.array([*(held.get(name, 0.0) for name in names), first_move or 0.0])

    design = np.zeros((len(results), 2, len(free)))  # by match and seat
    for match, (a, b) in enumerate(results):
        design[match, :, names.index(a)], design[match, :, names.index(b)] = 1, -1
    design[:, :, -1] = 1, -1
    prior = len(names) / (2 * len(results)) / 2  # games added to each seat of each match
    counts = np.array([result.by_seat for result in results.values()])
    games, points = counts.sum(2) + prior, counts @ (1, 0.5, 0) + prior / 2
    elos[:-1] -= (level := np.mean(list(held.values()))) * ~free[:-1]  # the fit starts from there
    offset, design = design @ elos / ELO_PER_LOGIT, design[:, :, free]
    flat = design.reshape(-1, design.shape[2])
    best, variances = _logistic_fit(flat, offset.ravel(), points.ravel(), games.ravel())
    elos[free] = best * ELO_PER_LOGIT
    elos[:-1] += level

    # Draws and shared openings make results vary less, or more, than the model's coin tosses.
    tosses = np.sqrt(points * (games - points) / games + 1)
    scatter = np.array([result.scatter() for result in results.values()]) + np.eye(2)
    scale = np.sqrt(variances).reshape(-1, 2) / tosses
    scatter *= scale[:, :, None] * scale[:, None, :]
    inverse = np.linalg.inv(flat.T * variances @ flat) * ELO_PER_LOGIT
    covariance = np.zeros((len(free), len(free)))
    noise = flat.T @ (scatter @ design).reshape(flat.shape)
    covariance[np.ix_(free, free)] = inverse @ noise @ inverse

    if not fixed:
        centring = np.eye(len(free))
        centring[:-1, :-1] -= 1 / len(names)
        elos, covariance = centring @ elos, centring @ covariance @ centring.T
        elos[:-1] += ANCHOR_ELO
    *ratings, advantage = map(Rating.around, elos, np.diag(covariance))
    return dict(zip(names, ratings, strict=True)), advantage


def connected_groups(results: Results) -> list[list[str]]:
    """The players, in groups within which a chain of wins and draws leads from each to each.

    Between two groups one side took every point, so the games set no limit to the gap.
    """
    return _groups(results, "strong")


def _players(results: Results) -> list[str]:
    return list(dict.fromkeys(name for pair in results for name in pair))


def _groups(results: Results, connection: str) -> list[list[str]]:
    names = _players(results)
    scored = np.zeros((len(names), len(names)), dtype=np.bool_)
    for (a, b), result in results.items():
        scored[names.index(a), names.index(b)] |= result.score > 0
        scored[names.index(b), names.index(a)] |= result.score < 1
    count, labels = connected_components(scored, connection=connection)
    return [[names[index] for index in np.flatnonzero(labels == group)] for group in range(count)]


def _logistic_fit(
    design: Floats, offset: Floats, points: Floats, games: Floats
) -> tuple[Floats, Floats]:
    """The maximum-likelihood coefficients, and the variance that they give each row's points."""

    def loss(x: Floats) -> tuple[float, Floats]:
        odds = design @ x + offset
        value = -points @ log_expit(odds) - (games - points) @ log_expit(-odds)
        return value, design.T @ (games * expit(odds) - points)

    def variances(x: Floats) -> Floats:
        odds = design @ x + offset
        each: Floats = games * expit(odds) * expit(-odds)
        return each

    def curvature(x: Floats) -> Floats:
        return design.T * variances(x) @ design

    start = np.zeros(design.shape[1])
    best = minimize(loss, start, jac=True, hess=curvature, method="trust-exact").x
    return best, variances(best)
