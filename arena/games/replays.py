"""Replaying many games at once. Past a game's end, its moves are numbers that are no line."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from doublecross.env import Board, Games, Positions

Moves = NDArray[np.integer[Any]]


def games_before(board: Board, moves: Moves, numbers: NDArray[np.int64] | int) -> Games:
    """The games `[N, L]`, each as it stood before its move of that number, from 0."""
    games = Games(board, len(moves))
    played = np.arange(moves.shape[1]) < np.reshape(numbers, (-1, 1))
    games.replay(np.where(played, moves.astype(np.int64), -1))
    return games


def positions_before(board: Board, moves: Moves, numbers: NDArray[np.int64]) -> Positions:
    return games_before(board, moves, numbers).positions()


def movers(board: Board, moves: Moves) -> NDArray[np.int8]:
    """`[N, L]`: the seat that made each move, or -1 past the end."""
    games, seats = Games(board, len(moves)), np.full(moves.shape, -1, np.int8)
    for number, lines in enumerate(moves.T):
        seats[:, number] = np.where(lines < board.num_lines, games.mover, -1)
        games.replay(lines[:, None].astype(np.int64))
    return seats
