"""Positions reached by play."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from doublecross.env import Agent, Board, Games, Positions


def play_openings(
    board: Board,
    players: Sequence[Agent],
    seats: NDArray[np.int64],
    length: NDArray[np.int64],
    rng: np.random.Generator,
) -> Positions:
    """Play N games for `length` `[N]` lines. `seats` `[N, 2]` numbers Blue's and Red's players."""
    games = Games(board, len(length))
    for drawn in range(length.max()):
        mover = seats[np.arange(len(games)), games.mover]
        for number, player in enumerate(players):
            which = np.flatnonzero((length > drawn) & (mover == number))
            games.play(player.act(games.positions(which), rng), which)
    return games.positions()
