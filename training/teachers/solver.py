"""The teacher: while the network learns from an update's games, the solver works through them.

It solves each game from its end backwards, as far as its work allows. So it needs no horizon for
each board, and its time is steady. Work is counted in searched positions, never in seconds, and
each update starts from an empty table, so the same games always give the same lessons.
"""

from collections.abc import Callable
from concurrent.futures import Executor

import numpy as np
from numpy.typing import NDArray

from doublecross.env import Board, Solver
from doublecross.training.config import TeacherConfig
from doublecross.training.rollout import Played
from doublecross.training.teachers.lessons import HARD_FROM, Lessons, lesson_weight

_FORCED_SHARE = 0.15
_PLAYED_WELL, _MISPLAYED = 0.4, 0.9  # a guess at the chance of a slip, until a lesson is studied
_GAMES_A_TASK = 256  # whatever the threads, so that their number changes no lesson


class Teacher:
    def __init__(self, config: TeacherConfig, board: Board, threads: Executor) -> None:
        self.config, self.board, self._threads = config, board, threads
        self._idle: list[Solver] = []

    def begin(self, played: Played, rng: np.random.Generator) -> Callable[[], Lessons]:
        """Start on these games in other threads. Call the result to wait for their lessons."""
        if not self.config.enabled:
            return lambda: Lessons.none(self.board)
        free = np.arange(self.board.num_lines, 0, -1)
        chance = (free / min(HARD_FROM, self.board.num_lines)).clip(max=1)
        wanted = rng.random(played.moves.shape) < chance * np.where(played.forced, _FORCED_SHARE, 1)
        threads, size, parts = self._threads, _GAMES_A_TASK, []
        for start in range(0, len(wanted), size):
            games = Played._make(column[start : start + size] for column in played)
            parts.append(threads.submit(self._solve, games, wanted[start : start + size]))
        return lambda: Lessons.joined([part.result() for part in parts])

    def _solve(self, played: Played, wanted: NDArray[np.bool_]) -> Lessons:
        games = len(played.moves)
        # A few games get most of the work, so that each depth gets about the same in all.
        shares = 1 / np.arange(1, games + 1)
        work, most = games * self.config.work, self.config.exact_lines
        try:
            solver = self._idle.pop()
        except IndexError:
            solver = Solver()
        solved, values = solver.game_values(
            self.board, played.moves, wanted, shares, work, played.lead, most
        )
        self._idle.append(solver)
        free = self.board.num_lines - solved.nonzero()[1]
        misplayed = values[np.arange(len(values)), played.moves[solved]] < values.max(axis=1)
        weight = lesson_weight(values, np.where(misplayed, _MISPLAYED, _PLAYED_WELL))
        lead = played.lead[solved].astype(np.int8)
        return Lessons(values, lead, weight, free <= most)
