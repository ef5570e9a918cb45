"""Choosing a bot for each level.

Elo does not add up in this game, so each choice rests on games against the very bots that the
level is compared with. The top is chosen first, then the levels that copy a scripted bot, then the
even steps between those.
"""

import math
from collections.abc import Callable, Sequence
from itertools import combinations, count, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression

from doublecross.agents.scripted import SCRIPTED
from doublecross.arena.candidates import Candidate
from doublecross.arena.ladder_config import EVEN, LadderConfig
from doublecross.arena.match import MatchResult, play_match
from doublecross.arena.tournament import Progress
from doublecross.env import Agent

_FINALISTS = 3
# Training's entropy bonus makes a checkpoint blunder at temperature 1. Each starts sharper, so that
# a level is weak for what it has not learned; this is still warm enough to vary its games.
_SHARPEST = 0.3
_SOFTEST = 2.0
_LAPSE = 0.05  # how far, beyond the noise, a score may fall below an earlier checkpoint's
_ROOM = 1.5  # steps are planned this much larger than the least allowed, to survive the noise

Excess = Callable[[Agent], float]
"""How much too strong a bot is for its level, in log odds."""


def _log_odds(score: float) -> float:
    return math.log(score / (1 - score))


class Selection:
    """Plays the games that choose the levels. None of them counts towards a published figure."""

    def __init__(
        self,
        candidates: Sequence[Candidate],
        config: LadderConfig,
        seed: tuple[int, ...],
        progress: Progress,
    ) -> None:
        self._config, self._seed, self._progress = config, seed, progress
        self._board = candidates[0].agent.weights.board
        self._matches = count()
        self._chosen: dict[int, Candidate] = {}
        self._ranked, self._margins = self._survey([c.at(_SHARPEST) for c in candidates])

    def choose(self, targets: dict[str, str]) -> list[Candidate]:
        """A distinct bot for each target. The last is the strongest; the first is not `EVEN`."""
        names, goals = list(targets), list(targets.values())
        fixed = [level for level, goal in enumerate(goals) if goal != EVEN]

        def announce(level: int) -> None:
            self._progress(f"choosing {names[level]}", len(self._chosen) / len(names))

        announce(fixed[-1])
        self._assign(fixed[-1], self._strongest())
        for above, level in pairwise(reversed(fixed)):
            announce(level)
            self._copy(level, SCRIPTED[goals[level]], above)
        for low, high in pairwise(fixed):
            if high > low + 1:
                announce(low + 1)
                self._spread(low, high)
        return [self._chosen[level] for level in range(len(names))]

    def _survey(self, candidates: list[Candidate]) -> tuple[list[Candidate], NDArray[np.float64]]:
        """Sort by margin, which spans the whole range where a win rate saturates."""
        margins, scores = np.empty((2, len(candidates)))
        for index, candidate in enumerate(candidates):
            self._progress("surveying the checkpoints", index / len(candidates))
            margins[index], scores[index] = self._against_panel(candidate.agent)
        runs = np.array([str(candidate.run) for candidate in candidates])
        steps = np.array([candidate.agent.weights.step for candidate in candidates])
        slack = _LAPSE + 1 / math.sqrt(self._config.survey_games)
        order = []
        for run in np.unique(runs):
            own = np.flatnonzero(runs == run)
            own = own[steps[own].argsort()]
            # Self-play can drift: a bot beats its elders, yet forgets how to beat plain play.
            own = own[scores[own] >= np.maximum.accumulate(scores[own]) - slack]
            # Late in a run the margin levels off while play still improves, so there the order
            # of training says more than the noise does.
            margins[own] = isotonic_regression(margins[own]).x
            order += own.tolist()
        order.sort(key=lambda index: (margins[index], steps[index]))
        return [candidates[index] for index in order], margins[order]

    def _strongest(self) -> Candidate:
        """The best at head-to-head play of the survey's leaders and the longest trained."""
        latest = max(self._ranked, key=lambda candidate: candidate.agent.weights.step)
        leaders = dict.fromkeys([latest, *reversed(self._ranked)])
        points = dict.fromkeys(list(leaders)[:_FINALISTS], 0.0)
        for a, b in combinations(points, 2):
            edge = self._edge(a.agent, b.agent)
            points[a] += edge
            points[b] -= edge
        return max(points, key=lambda candidate: points[candidate])

    def _copy(self, level: int, model: Agent, above: int) -> None:
        """Match a scripted bot, unless that leaves no room for the levels up to `above`."""
        pick = self._tune(lambda agent: self._edge(agent, model))
        upper = self._chosen[above].agent
        room = (above - level) * _ROOM * _log_odds(self._config.min_step)
        if self._edge(upper, pick.agent) < room:
            pick = self._tune(lambda agent: room - self._edge(upper, agent))
        self._assign(level, pick)

    def _spread(self, low: int, high: int) -> None:
        """Space the levels between two others by moving each to midway between its neighbours."""
        between = range(low + 1, high)
        ends = [self._against_panel(self._chosen[level].agent)[0] for level in (low, high)]
        for level in between:
            wanted = np.interp(level, [low, high], ends)
            self._chosen[level] = self._ranked[np.abs(self._margins - wanted).argmin()]
        for level in [*between, *reversed(between[:-1])]:
            self._assign(level, self._midway(self._chosen[level - 1], self._chosen[level + 1]))

    def _midway(self, lower: Candidate, upper: Candidate) -> Candidate:
        return self._tune(
            lambda agent: (self._edge(agent, lower.agent) - self._edge(upper.agent, agent)) / 2
        )

    def _tune(self, excess: Excess) -> Candidate:
        """Bisect the checkpoints, then the temperature of the weakest that is strong enough."""
        noise = 1.5 / math.sqrt(self._config.tuning_games)  # 3/4 of a standard error
        tried: dict[Candidate, float] = {}

        def too_strong(candidate: Candidate) -> bool:
            tried[candidate] = excess(candidate.agent)
            return tried[candidate] > 0

        def unsettled() -> bool:
            return all(abs(miss) > noise for miss in tried.values())

        low, high = 0, len(self._ranked)
        while low < high and unsettled():
            middle = (low + high) // 2
            low, high = (low, middle) if too_strong(self._ranked[middle]) else (middle + 1, high)

        cold, hot = _SHARPEST, _SOFTEST
        for _ in range(self._config.refinements):
            if high < len(self._ranked) and unsettled():
                # Lean towards the cold end: the neighbouring checkpoint is seldom far away.
                temperature = cold**0.65 * hot**0.35
                stronger = too_strong(self._ranked[high].at(temperature))
                cold, hot = (temperature, hot) if stronger else (cold, temperature)
        return min(tried, key=lambda candidate: abs(tried[candidate]))

    def _assign(self, level: int, pick: Candidate) -> None:
        taken = {other.agent.fingerprint for at, other in self._chosen.items() if at != level}
        while pick.agent.fingerprint in taken:
            pick = pick.at(pick.agent.temperature * 1.05)
        self._chosen[level] = pick

    def _edge(self, a: Agent, b: Agent) -> float:
        """The log odds that `a` beats `b`, kept finite by one extra drawn game."""
        result = self._play(a, b, self._config.tuning_games)
        return _log_odds((result.score * result.games + 0.5) / (result.games + 1))

    def _against_panel(self, agent: Agent) -> tuple[float, float]:
        """The mean margin and the score against Medium and Hard together."""
        games = self._config.survey_games // 2
        medium, hard = (self._play(agent, SCRIPTED[name], games) for name in ("medium", "hard"))
        return (medium.margin + hard.margin) / 2, (medium.score + hard.score) / 2

    def _play(self, a: Agent, b: Agent, games: int) -> MatchResult:
        seed = (*self._seed, next(self._matches))
        return play_match(a, b, games=games, board=self._board, seed=seed)
