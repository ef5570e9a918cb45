"""Mirror images of positions and of games: the board's reflections and rotations."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from doublecross.env import Board, Positions

Ints = NDArray[np.int64]


@cache
def mirror_images(board: Board) -> Ints:
    """`[K, L]`: where each line goes in each reflection and rotation; 8 on a square, or else 4."""
    lines = np.full((2 * board.rows + 1, 2 * board.cols + 1), -1)  # each at its middle point
    for line in range(board.num_lines):
        lines[tuple(np.sum(board.dots(line), axis=0))] = line
    flips = [lines[::down, ::across] for down in (1, -1) for across in (1, -1)]
    images = [*flips, *(each.T for each in flips if board.rows == board.cols)]
    return np.array([image[lines >= 0][np.argsort(lines[lines >= 0])] for image in images])


def standard_numbers(positions: Positions) -> Ints:
    """`[N, L]`: each line's number once the position is turned a standard way round."""
    hashes = positions.lines.astype(np.int64) @ _line_hashes(positions.board).T
    numbers: Ints = mirror_images(positions.board)[hashes.argmin(axis=1)]
    return numbers


def hash_positions_reached(board: Board, moves: NDArray[np.uint8]) -> Ints:
    """`[N]`: equal for the games of `moves` `[N, L]` that differ only by mirror images."""
    hashes: Ints = hash_positions(board, moves).sum(axis=1)
    return hashes


def hash_positions(board: Board, moves: NDArray[np.uint8]) -> Ints:
    """`[N, M]`: the position after each of `moves` `[N, M]`. Mirror images are equal."""
    drawn = _line_hashes(board).take(moves, axis=1, mode="clip")  # [K, N, M]
    hashes: Ints = drawn.cumsum(axis=2).min(axis=0)
    return hashes


def _line_hashes(board: Board) -> Ints:
    """`[K, L]`. A position's hash in each of its images is the sum of its lines'."""
    return np.random.default_rng(0).integers(1 << 44, size=board.num_lines)[mirror_images(board)]
