"""Bradley-Terry ratings on the Elo scale, with a term for moving first."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from doublecross.arena.intervals import Z95
from doublecross.arena.match import MatchResult

ANCHOR_ELO = 1500.0
_ELO_PER_LOGIT = 400 / math.log(10)

Floats = NDArray[np.float64]
Results = Mapping[tuple[int, int], MatchResult]
"""Matches by their players' numbers, each counted for the first of the two."""


@dataclass(frozen=True)
class Rating:
    elo: float
    interval: tuple[float, float]  # 95%


def fit_ratings(results: Results, anchor: int | None) -> list[Rating]:
    """Rate players 0 to n - 1, whom the matches must connect.

    Player `anchor` is fixed at 1500; without one, the mean is. Each player is credited with one
    extra drawn game, spread over its matches, so that a perfect score has a finite rating.
    """
    players = 1 + max(max(pair) for pair in results)
    prior = players / (2 * len(results)) / 2  # games added to each seat of each match
    rows, games, points = [], [], []
    for (a, b), result in results.items():
        for sign, (wins, draws, losses) in zip((1, -1), result.by_seat, strict=True):
            row = np.zeros(players + 1)
            row[[a, b, players]] = 1, -1, sign
            rows.append(row[1:])  # player 0 is held at zero for the fit
            games.append(wins + draws + losses + prior)
            points.append(wins + (draws + prior) / 2)
    strengths, covariance = _logistic_fit(np.array(rows), np.array(points), np.array(games))

    origin = np.full(players, 1 / players) if anchor is None else np.eye(players)[anchor]
    contrast = (np.eye(players) - origin)[:, 1:] * _ELO_PER_LOGIT
    elos = ANCHOR_ELO + contrast @ strengths[:-1]
    errors = Z95 * np.sqrt(np.diag(contrast @ covariance[:-1, :-1] @ contrast.T))
    return [
        Rating(round(elo, 1), (round(elo - error, 1), round(elo + error, 1)))
        for elo, error in zip(elos.tolist(), errors.tolist(), strict=True)
    ]


def _logistic_fit(design: Floats, points: Floats, games: Floats) -> tuple[Floats, Floats]:
    """The maximum-likelihood coefficients, and their covariance."""

    def loss(x: Floats) -> tuple[float, Floats]:
        odds = design @ x
        value = -points @ log_expit(odds) - (games - points) @ log_expit(-odds)
        return value, design.T @ (games * expit(odds) - points)

    def curvature(x: Floats) -> Floats:
        weights: Floats = games * expit(design @ x) * expit(-design @ x)
        return design.T * weights @ design

    start = np.zeros(design.shape[1])
    best = minimize(loss, start, jac=True, hess=curvature, method="trust-exact").x
    return best, np.linalg.inv(curvature(best)).astype(np.float64)
