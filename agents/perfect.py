"""The opponent that does not err once the end is in sight."""

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.policy import Chances
from doublecross.agents.scripted import SCRIPTED
from doublecross.env import Positions, Solver

BUDGET = 50_000_000  # a move; running out ends a whole match, so it is above the solver's own


class PerfectAgent:
    """Hard until `horizon` lines are free, and from there a random one of the best lines."""

    def __init__(self, horizon: int) -> None:
        self.horizon = horizon
        self.games_at_once = 256 if horizon <= 30 else 64 if horizon <= 36 else 16
        self._solver = Solver(BUDGET)

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        moves = SCRIPTED["hard"].act(positions, rng)
        late = self._within_horizon(positions)
        moves[late] = self._solver.random_best_lines(positions.board, positions.lines[late], rng)
        return moves

    def probabilities(self, positions: Positions) -> Chances:
        """`[N, L]`: the chance that it draws each line."""
        chances = SCRIPTED["hard"].probabilities(positions)
        for game in self._within_horizon(positions):
            best = self._solver.best_lines(positions.board, positions.lines[game])
            chances[game] = 0
            chances[game, best] = 1 / max(len(best), 1)
        return chances

    def _within_horizon(self, positions: Positions) -> NDArray[np.int64]:
        return np.flatnonzero((positions.lines == 0).sum(axis=1) <= self.horizon)
