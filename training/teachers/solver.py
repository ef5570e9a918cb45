"""The teacher: while the network learns from an update's games, the solver works through them.

It solves each game from its end backwards, as far as its work allows. So it needs no horizon for
each board, and its time is steady. Work is counted in searched positions, never in seconds, and
each piece starts from an empty table, so the same games always give the same solved positions.
"""

import threading
from itertools import pairwise

import numpy as np

from doublecross.env import Solver
from doublecross.parallel.threads import Job
from doublecross.training.config import TeacherConfig
from doublecross.training.rollout import Played
from doublecross.training.teachers.solved import HARD_FROM, SolvedPositions, sampling_weight

_FORCED_SHARE = 0.15
_PLAYED_WELL, _MISPLAYED = 0.4, 0.9  # a guess at the chance of a slip, until it is measured
# In each round of so many games, the nth gets 1/n of the work of the first. So a few games are
# solved deeply, and each depth gets about the same work in all. The pieces have like shares of it.
_ROUND = 256
_PIECES = 0, 2, 6, 14, 30, 62, 126
_WORK_PER_MEGABYTE = 1 << 17  # a table that is no larger than it need be stays in the cache
_MOST_MEGABYTES = 32

_OWN = threading.local()


def begin_solving(
    played: Played, config: TeacherConfig, rng: np.random.Generator
) -> Job[SolvedPositions]:
    board, games = played.board, len(played.moves)
    free = np.arange(board.num_lines, 0, -1)
    chance = (free / min(HARD_FROM, board.num_lines)).clip(max=1)
    wanted = rng.random(played.moves.shape) < chance * np.where(played.forced, _FORCED_SHARE, 1)
    shares = 1 / (1 + np.arange(games) % _ROUND)
    work = shares * (games * config.work / shares.sum())

    def solve(rows: slice) -> SolvedPositions:
        moves, lead, most = played.moves[rows], played.lead[rows], config.exact_lines
        solved, values = _own_solver(min(games, _ROUND) * config.work // 4).game_values(
            board, moves, wanted[rows], work[rows], round(work[rows].sum()), lead, most
        )
        misplayed = values[np.arange(len(values)), moves[solved]] < values.max(axis=1)
        weight = sampling_weight(values, np.where(misplayed, _MISPLAYED, _PLAYED_WELL))
        exact = free[solved.nonzero()[1]] <= most
        return SolvedPositions(values, lead[solved].astype(np.int8), weight, exact)

    starts = [first + n for first in range(0, games, _ROUND) for n in _PIECES if first + n < games]
    return Job(solve, [slice(*ends) for ends in pairwise([*starts, games])])


def _own_solver(work: int) -> Solver:
    """This thread's, with a table for so much work."""
    megabytes = min(1 << (work // _WORK_PER_MEGABYTE).bit_length(), _MOST_MEGABYTES)
    if getattr(_OWN, "megabytes", None) != megabytes:
        _OWN.megabytes, _OWN.solver = megabytes, Solver(table_megabytes=megabytes)
    solver: Solver = _OWN.solver
    return solver
