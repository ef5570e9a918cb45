"""Calibrating the dial: the mixes of two levels that divide the step between them evenly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from doublecross.agents.mixture import Mixture, quickened
from doublecross.agents.protocols import RatedPolicy
from doublecross.arena.matches.blocks import MAX_GAMES, Match
from doublecross.arena.matches.schedule import play_matches
from doublecross.arena.matches.workers import Workers
from doublecross.arena.stats.results import MatchResult
from doublecross.core.progress import Progress
from doublecross.env import Board

_STREAM = 204
_TRIED = 0.2, 0.4, 0.6, 0.8, 1.0  # weights
_PARTS = 8
_STEEP = 2.2  # in log odds, a step of 90%; a gentler one needs more games to tell its parts apart
_MOST_EXTRA = 5  # times the games
_BENDS = 0.7, 0.3  # how far a curve usually is from straight: by its square term, and by its cube


@dataclass(frozen=True)
class Step:
    """Two neighbours, and the upper one's score against the lower."""

    lower: RatedPolicy
    upper: RatedPolicy
    score: float


def calibrate(
    steps: Mapping[int, Step],
    board: Board,
    games: int,
    seed: int,
    workers: Workers,
    progress: Progress,
) -> dict[int, list[float]]:
    """For each step by its number, the weights that divide its Elo evenly."""
    matches = {}
    for number, step in steps.items():
        height = float(logit(np.clip(step.score, 0.51, 0.99)))
        count = min(round(games * min(max((_STEEP / height) ** 2, 1), _MOST_EXTRA)), MAX_GAMES)
        for tried, weight in enumerate(_TRIED):
            mix = Mixture.between(step.lower, step.upper, weight, board)
            stream = seed, _STREAM, number, tried
            matches[number, weight] = Match(
                quickened(mix), quickened(step.lower), count + count % 2, board, stream
            )
    results = play_matches(matches, workers, lambda _, done: progress("setting the dial", done))
    return {number: even_weights([results[number, w] for w in _TRIED]) for number in steps}


def even_weights(results: Sequence[MatchResult]) -> list[float]:
    """Fit log odds against weight with a cubic through 0, and invert that.

    A step that the games cannot tell from none is mixed by the fraction itself.
    """
    games = np.array([result.games + 1 for result in results])
    scores = np.array([result.score * result.games + 0.5 for result in results]) / games
    odds, precision = logit(scores), np.sqrt(games * scores * (1 - scores))
    if odds[-1] * precision[-1] < 2:
        return []
    prior = np.eye(3)[1:] / (odds[-1] * np.array(_BENDS))[:, None]
    design = np.vstack([_terms(np.array(_TRIED)) * precision[:, None], prior])
    fit = np.linalg.lstsq(design, np.append(odds * precision, [0, 0]), rcond=None)[0]
    weights = np.linspace(0, 1, 1001)
    curve = np.maximum.accumulate(_terms(weights) @ fit)
    found: list[float] = (
        np.interp(np.arange(1, _PARTS) / _PARTS * fit[0], curve, weights).round(3).tolist()
    )
    return found


def _terms(weight: NDArray[np.float64]) -> NDArray[np.float64]:
    bend = weight * (1 - weight)
    return np.stack([weight, bend, bend * (1 - 2 * weight)], axis=1)
