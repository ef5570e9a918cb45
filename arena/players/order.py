"""Whether each person's games stand in the order in which they were played.

Order matters only where people choose by their results. Out of order, such choices look like a
sense of their own level, and the ladder seems up to half as long again.

Shapes: N games, P people.
"""

import numpy as np

from doublecross.arena.players.results import Histories, Indices
from doublecross.arena.stats.ratings import Floats

_SURE = 4  # standard errors
_SURE_CHI_SQUARE, _FELT_PER_GAME = 25, 0.002
_MANY = 30


def restore(games: Histories) -> tuple[Histories, bool]:
    """The games oldest first, as far as they show it; and whether they do show it."""
    count = len(games.people)
    if _is_sorted(games):
        return _arranged(games, np.random.default_rng(0).permutation(count)), False
    arrow = _arrow(games)
    return _arranged(games, -np.arange(count)) if arrow < -_SURE else games, abs(arrow) > _SURE


def choices_follow_results(games: Histories, surprises: Floats) -> bool:
    """Whether a game's result shows in which other levels its player met.

    A climber mostly loses at their highest level, for example, or else they would have gone on.
    This is a score test. `surprises` are the games' scores, less those that the fit expects.
    """
    above, same, below = _standing(games)
    features = above == 0, below == 0, 1 / same, (above - below) / (above + same + below)
    surprises = np.where(above + below > 0, surprises, 0)  # one level alone has no order
    scores = np.stack([games.by_person(feature * surprises) for feature in features], 1)
    statistic = scores.sum(0) @ np.linalg.pinv(scores.T @ scores) @ scores.sum(0)
    return bool(statistic > max(_SURE_CHI_SQUARE, _FELT_PER_GAME * len(surprises)))


def _arrow(games: Histories) -> float:
    """In standard errors, how much more the level rises among wins than among losses.

    Reversing the games reverses its sign, and in a random order it is 0.
    """
    rises = np.where(games.earlier > 0, np.sign(games.levels - np.roll(games.levels, 1)), 0)
    each = games.by_person(rises * (games.scores + np.roll(games.scores, 1) - 1))
    return float(each.sum() / np.sqrt(each @ each + 1))


def _is_sorted(games: Histories) -> bool:
    """Whether the log is sorted by result or by bot, so that nobody ever returns to one."""
    shuffled = _arranged(games, np.random.default_rng(0).permutation(len(games.people)))
    if _returns(games, games.scores) == 0 and _returns(shuffled, shuffled.scores) > _MANY:
        return True
    if _returns(games, games.levels) > 0 or _returns(shuffled, shuffled.levels) <= _MANY:
        return False
    # Those who only move up on a win never return either.
    moves = np.flatnonzero((np.diff(games.levels) != 0) & (games.earlier[1:] > 0))
    return all(0.05 < games.scores[moves + side].mean() < 0.95 for side in (0, 1))


def _returns(games: Histories, values: Floats) -> int:
    """How often someone comes back to a value that they had left."""
    runs = [
        np.count_nonzero((np.diff(column) != 0) & (games.earlier[1:] > 0))
        for column in (values, values[np.lexsort((values, games.people))])
    ]
    return int(runs[0] - runs[1])


def _standing(games: Histories) -> tuple[Indices, Indices, Indices]:
    """`[N]` each: how many of its player's games were at a higher level, the same, and a lower."""
    keys = games.people * (games.levels.max() + 1) + games.levels
    first, last = (np.searchsorted(np.sort(keys), keys, side) for side in ("left", "right"))
    starts, lengths = games.starts[games.people], np.bincount(games.people)[games.people]
    return starts + lengths - last, last - first, first - starts


def _arranged(games: Histories, keys: Indices) -> Histories:
    return games.only(np.lexsort((keys, games.people)))
