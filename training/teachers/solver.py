"""The teacher: while the network learns from an update's games, the solver works through them.

It solves each game from its end backwards, as far as its work allows. So it needs no horizon for
each board, and its time is steady. Work is counted in searched positions, never in seconds, and
each update starts from an empty table, so the same games always give the same lessons.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import numpy as np
from numpy.typing import NDArray

from doublecross.env import Board, Solver
from doublecross.training.config import TeacherConfig
from doublecross.training.rollout import Played
from doublecross.training.teachers.lessons import Lessons

_HARD_FROM = 32  # free lines; the positions after this are many, cheap and soon learnt
_FORCED_SHARE = 0.15
# A lesson is studied more often for each line that it lies beyond that, and if it was misplayed.
_PER_LINE, _MOST_LINES, _MISPLAYED = 1.25, 8, 3
_GAMES_A_TASK = 256  # whatever the threads, so that their number changes no lesson


class Teacher:
    def __init__(self, config: TeacherConfig, board: Board, threads: int = 1) -> None:
        self.config, self.board, self._threads = config, board, threads
        self._solvers: SimpleQueue[Solver] = SimpleQueue()
        for _ in range(threads):
            self._solvers.put(Solver())

    def begin(self, played: Played, rng: np.random.Generator) -> Callable[[], Lessons]:
        """Start on these games in other threads. Call the result to wait for their lessons."""
        if not self.config.enabled:
            return lambda: Lessons.none(self.board)
        free = np.arange(self.board.num_lines, 0, -1)
        chance = (free / min(_HARD_FROM, self.board.num_lines)).clip(max=1)
        wanted = rng.random(played.moves.shape) < chance * np.where(played.forced, _FORCED_SHARE, 1)
        threads, size, parts = ThreadPoolExecutor(self._threads), _GAMES_A_TASK, []
        for start in range(0, len(wanted), size):
            games = Played._make(column[start : start + size] for column in played)
            parts.append(threads.submit(self._solve, games, wanted[start : start + size]))
        threads.shutdown(wait=False)
        return lambda: Lessons.joined([part.result() for part in parts])

    def _solve(self, played: Played, wanted: NDArray[np.bool_]) -> Lessons:
        games = len(played.moves)
        # A few games get most of the work, so that each depth gets about the same in all.
        shares = 1 / np.arange(1, games + 1)
        solver, work, most = self._solvers.get(), games * self.config.work, self.config.exact_lines
        try:
            solved, values = solver.game_values(
                self.board, played.moves, wanted, shares, work, played.lead, most
            )
        finally:
            self._solvers.put(solver)
        free = self.board.num_lines - solved.nonzero()[1]
        misplayed = values[np.arange(len(values)), played.moves[solved]] < values.max(axis=1)
        weight = _PER_LINE ** (free - _HARD_FROM).clip(0, _MOST_LINES) * _MISPLAYED**misplayed
        lead = played.lead[solved].astype(np.int8)
        return Lessons(values, lead, weight.astype(np.float32), free <= most)
