"""Which games an imitation holds out. Games that are alike fall on one side.

Otherwise the held-out loss would reward learning them by heart. Two games are alike if, a quarter
of the way through, they are in the same position or in mirror images of it. That covers a repeat,
and a game that was saved both before its end and after.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from doublecross.arena.games.symmetry import mirror_images
from doublecross.env import Board

Hashes = NDArray[np.uint64]

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 500  # rows
_FEWEST_KINDS = 10  # with fewer, as on a tiny board, only whole games count as alike


class Split(NamedTuple):
    """The rows in a random order, of which the first `held_out` are never learnt from."""

    order: NDArray[np.int64]
    held_out: int


def hash_games(board: Board, moves: NDArray[np.uint8], opening: NDArray[Any]) -> Hashes:
    """`[N, 2]`: of each whole game in `moves` `[N, L]`, and of its position a quarter of the way.

    Mirror images have the same hashes.
    """
    size = board.num_lines
    codes = np.random.default_rng(0).integers(2**64, size=(2, size), dtype=np.uint64)
    is_early = np.arange(size) < (opening + (size - opening) // 4)[:, None]
    hashes = []
    for image in mirror_images(board):
        by_line = np.zeros(256, np.uint64)  # a number that is no line adds nothing
        by_line[:size] = codes[0, image]
        drawn = by_line[moves]
        hashes.append([drawn @ (codes[1] | 1), drawn.sum(axis=1, where=is_early)])
    smallest: Hashes = np.min(hashes, axis=0).T
    return smallest


def split_games(hashes: Hashes) -> Split:
    whole, early = hashes.T
    alike = early if len(np.unique(early)) >= _FEWEST_KINDS else whole
    _, kind, sizes = np.unique(alike, return_inverse=True, return_counts=True)
    aim = max(min(_HELD_OUT_SHARE * len(alike), _MOST_HELD_OUT), 1)
    in_turn = np.argsort(sizes > aim, kind="stable")  # a favourite opening is left to be learnt
    is_held = np.isin(kind, in_turn[: sizes[in_turn].cumsum().searchsorted(aim) + 1])
    return Split(np.lexsort((whole, ~is_held)), int(is_held.sum()))
