"""Calibrating the dial: the mixes of two levels that divide the step between them evenly."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from doublecross.agents.mixture import Mixture
from doublecross.agents.network.bot_files import Bot
from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.ladder.games.table import Context, Table

# The upper level's weights that are tried; the last gives the published step.
_TRIED = 0.2, 0.4, 0.6, 0.8, 1.0
_PARTS = 8
_STEEP = 2.2  # in log odds, a step of 90%; a gentler one needs more games to tell its parts apart
_MOST_EXTRA = 5  # the most that the games are multiplied by, for a gentle step
_BENDS = 0.7, 0.3  # prior deviations of the cubic's square and cube terms


def with_dial(
    context: Context, ladder: Ladder, bots: Sequence[Bot], games: int, old: Ladder
) -> Ladder:
    """The ladder with its dial. A step between two bots that `old` has keeps its weights."""
    known = dict(zip(pairwise(level.fingerprint for level in old.levels), old.dial, strict=False))
    named = dict(zip(ladder.targets, bots, strict=True))
    table = Table(context, ladder.board, "dial", named)
    steps = dict(zip(pairwise(bot.fingerprint for bot in bots), pairwise(named), strict=True))
    steps, wanted = {step: names for step, names in steps.items() if step not in known}, {}
    for (lower, upper), weight in ((each, w) for each in steps.values() for w in _TRIED[:-1]):
        mix = Mixture.between(named[lower], named[upper], weight, ladder.board)
        table.bots[name := f"{lower} {weight}"] = mix
        height = float(logit(np.clip(ladder.score(upper, lower), 0.51, 0.99)))
        wanted[name, lower] = round(games * np.clip((_STEEP / height) ** 2, 1, _MOST_EXTRA))
    table.play(wanted, "setting the dial")
    for step, (lower, upper) in steps.items():
        mixes = [table.results[f"{lower} {weight}", lower] for weight in _TRIED[:-1]]
        whole = ladder.pairs.get((lower, upper)) or ladder.pairs[upper, lower]
        scores = [*(each.score for each in mixes), ladder.score(upper, lower)]
        known[step] = even_weights(scores, [*(each.games for each in mixes), whole["games"]])
    return replace(ladder, dial=[known[step] for step in pairwise(b.fingerprint for b in bots)])


def even_weights(shares: Sequence[float], counts: Sequence[int]) -> list[float]:
    """Fit log odds against weight with a cubic through 0, and invert that.

    A step that the games cannot tell from none is mixed by the fraction itself.
    """
    games = np.add(counts, 1)
    scores = (np.multiply(shares, counts) + 0.5) / games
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
