"""The player that copies its opponent, as children learn to."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.policy import evenly
from doublecross.agents.scripted import SCRIPTED, LineKinds
from doublecross.env import Board, Positions


def opposite_lines(board: Board) -> NDArray[np.int64]:
    """`[L]`: where half a turn of the board takes each line."""
    horizontal, vertical = np.split(np.arange(board.num_lines), [(board.rows + 1) * board.cols])
    return np.concatenate([horizontal[::-1], vertical[::-1]])


class MirrorAgent:
    """Takes a box; else draws the line that restores the half-turn symmetry; else plays as Hard."""

    name: ClassVar[str] = "Mirror"
    games_at_once: ClassVar[int] = 2048

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        copy = _copy(positions)
        return np.where(copy.any(axis=1), copy.argmax(axis=1), SCRIPTED["hard"].act(positions, rng))

    def probabilities(self, positions: Positions) -> NDArray[np.float64]:
        copy, otherwise = _copy(positions), SCRIPTED["hard"].probabilities(positions)
        return np.where(copy.any(axis=1, keepdims=True), evenly(copy), otherwise)


def _copy(positions: Positions) -> NDArray[np.bool_]:
    """`[N, L]`: the one line that the symmetry lacks, where no box can be taken."""
    lacking = positions.lines[:, opposite_lines(positions.board)] > positions.lines
    restores = (lacking.sum(axis=1) == 1) & ~LineKinds.of(positions).captures.any(axis=1)
    copy: NDArray[np.bool_] = lacking & restores[:, None]
    return copy


MIRROR = MirrorAgent()
