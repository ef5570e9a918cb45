"""Matching a person with a setting of the dial, from their results alone."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from ...core.errors import MoveError, quote

_ELO_PER_LOGIT = 400 / math.log(10)
_POINTS, _BEYOND = 241, 400  # the ratings that a person may have, and how far past the bots'
_PRIOR_MEAN, _PRIOR_SPREAD = 0.3, 0.45  # a newcomer's prior, as shares of that range
_MEMORY = 0.98  # each game's weight beside the next one's, since people improve
_FLUKE = 0.01  # the chance that a game's result is random, as when someone walks away
_WINS_TO_TOP = 7  # on a long ladder, a win leads up by more than one level


def next_level(
    ratings: Sequence[float], results: Iterable[Any], level_of: Callable[[str], float] | None = None
) -> float:
    """The mean of the person's rating given `results`, on the dial, to the nearest twentieth.

    It is never more than a stride above a level that they have beaten, and a newcomer starts at
    the bottom: a game that is too easy costs a person less than a rout does.
    """
    elos, levels = np.maximum.accumulate(ratings), np.arange(1, len(ratings) + 1)
    shares = np.linspace(0, 1, _POINTS)
    own = elos[0] - _BEYOND + shares * (elos[-1] - elos[0] + 2 * _BEYOND)
    stride = max(1, (len(ratings) - 1) / _WINS_TO_TOP)
    evidence, earned = np.zeros(_POINTS), 1.0
    for level, score in _checked(results, len(ratings), level_of):
        if score > 0:
            earned = max(earned, level + score * stride)
        odds = np.exp((own - np.interp(level, levels, elos)) / _ELO_PER_LOGIT)
        wins = _FLUKE + (1 - 2 * _FLUKE) * odds / (1 + odds)
        evidence = _MEMORY * evidence + score * np.log(wins) + (1 - score) * np.log(1 - wins)
    belief = np.exp(evidence - evidence.max() - ((shares - _PRIOR_MEAN) / _PRIOR_SPREAD) ** 2 / 2)
    level = min(float(np.interp(own @ belief / belief.sum(), elos, levels)), earned)
    return math.floor(20 * level + 0.5) / 20


def _checked(
    results: Iterable[Any], top: int, level_of: Callable[[str], float] | None
) -> list[tuple[float, float]]:
    if isinstance(results, str) or not isinstance(results, Iterable):
        raise MoveError(f"results is a list of (level, score) pairs, got {quote(results)}")
    pairs = []
    for number, result in enumerate(results, 1):
        pair = list(result) if isinstance(result, Iterable) else []
        if level_of and len(pair) == 2 and isinstance(pair[0], str):
            with suppress(MoveError):
                pair[0] = level_of(pair[0])
        numbers = len(pair) == 2 and all(isinstance(each, Real) for each in pair)
        if not (numbers and 1 <= pair[0] <= top and 0 <= pair[1] <= 1):
            raise MoveError(
                f"result {number}: expected a bot's name or a level from 1 to {top}, and a score "
                f"from 0 to 1, got {quote(result)}"
            )
        pairs.append((float(pair[0]), float(pair[1])))
    return pairs
