"""A first look at every checkpoint, which puts them in a rough order of strength."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, product

import numpy as np
from scipy.optimize import isotonic_regression

from doublecross.arena.ladder.selection.candidates import Candidate
from doublecross.arena.ladder.selection.trials import Trials
from doublecross.core.progress import Progress

_OPPONENTS = ("Medium", "Hard")
_AT_ONCE = 32
_LAPSE = 0.05  # how far, beyond the noise, a score may fall below an earlier checkpoint's


def look_at(trials: Trials, candidates: Sequence[Candidate], games: int) -> None:
    trials.play(product(candidates, _OPPONENTS), max(games // 2, 1))


def mean_margin(trials: Trials, candidate: Candidate) -> float:
    """Against Medium and Hard. It spans the whole range, where a win rate saturates."""
    results = [trials[candidate, name] for name in _OPPONENTS]
    return float(np.mean([result.boxes / result.games for result in results]))


def survey(
    trials: Trials, candidates: Sequence[Candidate], games: int, progress: Progress
) -> dict[Candidate, float]:
    """The checkpoints worth trying, weakest first, with their smoothed margins."""
    for start in range(0, len(candidates), _AT_ONCE):
        progress("surveying the checkpoints", start / len(candidates))
        look_at(trials, candidates[start : start + _AT_ONCE], games)

    smoothed: dict[Candidate, float] = {}
    in_order = sorted(dict.fromkeys(candidates), key=_place)
    for _, group in groupby(in_order, key=lambda each: _place(each)[:2]):
        run = list(group)
        scores = np.array([[trials[c, name].score for name in _OPPONENTS] for c in run]).mean(1)
        # Self-play can drift: a bot beats its elders, yet forgets how to beat plain play.
        sound = scores >= np.maximum.accumulate(scores) - _LAPSE - 1 / math.sqrt(games)
        run = [candidate for candidate, kept in zip(run, sound, strict=True) if kept]
        # Late in a run the margin levels off while play still improves, so there the order of
        # training says more than the noise does.
        margins = isotonic_regression([mean_margin(trials, candidate) for candidate in run]).x
        smoothed.update(zip(run, margins.tolist(), strict=True))
    kept = _less_the_outgrown(smoothed)
    return dict(sorted(kept.items(), key=lambda item: (item[1], *_place(item[0])[2:])))


def _place(candidate: Candidate) -> tuple[str, int, int, float]:
    """Its series, by the first two, and its place there, where later should be stronger."""
    series = candidate.step if candidate.swept else -1
    return candidate.run, series, candidate.step, -candidate.temperature


def _less_the_outgrown(margins: dict[Candidate, float]) -> dict[Candidate, float]:
    """As far as a run's curriculum reaches, it stands in for checkpoints that were passing by."""
    reach: dict[str, float] = defaultdict(lambda: -math.inf)
    for candidate, margin in margins.items():
        run, _, stage = candidate.run.partition("/")
        if candidate.swept and stage:
            reach[run] = max(reach[run], margin)
    return {c: m for c, m in margins.items() if c.swept or m >= reach[c.run.partition("/")[0]]}
