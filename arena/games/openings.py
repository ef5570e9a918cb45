"""Openings: random ones for a match to share, and positions reached by play."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.scripted import SCRIPTED
from doublecross.env import Agent, Board, Games, Positions

_PAGE = 1024  # openings made from one generator; a block of games never spans two pages


@dataclass(frozen=True)
class Book:
    """An endless, numbered list of openings: `length` random lines, safe while any is."""

    length: int = 0
    seed: int = 0

    def moves(self, board: Board, numbers: NDArray[np.int64]) -> NDArray[np.int64]:
        """`[N, length]`: the openings with these numbers, which must be on one page."""
        rng = np.random.default_rng([self.seed, int(numbers[0]) // _PAGE])
        games, page = Games(board, _PAGE), np.empty((_PAGE, self.length), dtype=np.int64)
        for drawn in range(self.length):
            page[:, drawn] = SCRIPTED["medium"].act(games.positions(), rng)
            games.play(page[:, drawn])
        return page[numbers % _PAGE]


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
