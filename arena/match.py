"""Batched games between two agents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from doublecross.env import Agent, Board, DoublecrossError, Games

MAX_GAMES = 100_000_000
_BLOCK = 2048  # games played at once; each block has its own generator, so memory stays flat


@dataclass(frozen=True, eq=False)
class MatchResult:
    """A match, counted for its first player.

    Attributes:
        margins: `[2, 2B + 1]`, the number of games by its seat (Blue, Red) and by its final
            margin in boxes (-B to +B).
    """

    margins: NDArray[np.int64]

    @property
    def by_seat(self) -> NDArray[np.int64]:
        """`[2, 3]`: wins, draws and losses, as Blue and as Red."""
        level = self.margins.shape[1] // 2
        behind, drawn, ahead = np.split(self.margins, [level, level + 1], axis=1)
        return np.stack([ahead.sum(1), drawn.sum(1), behind.sum(1)], axis=1)

    @property
    def games(self) -> int:
        return int(self.margins.sum())

    @property
    def wins(self) -> int:
        return int(self.by_seat[:, 0].sum())

    @property
    def draws(self) -> int:
        return int(self.by_seat[:, 1].sum())

    @property
    def losses(self) -> int:
        return int(self.by_seat[:, 2].sum())

    @property
    def score(self) -> float:
        """The share of games won, with a draw as half."""
        return (self.wins + self.draws / 2) / self.games

    @property
    def margin(self) -> float:
        """The mean of its boxes minus the opponent's."""
        boxes = self.margins.shape[1] // 2
        return float(self.margins.sum(0) @ np.arange(-boxes, boxes + 1)) / self.games


def play_match(
    a: Agent,
    b: Agent,
    *,
    games: int = 1000,
    board: Board | None = None,
    seed: int | Sequence[int] = 0,
) -> MatchResult:
    """Play `games` games, on 5x5 unless told otherwise. `a` is Blue in every other one."""
    if not 1 <= games <= MAX_GAMES:
        raise DoublecrossError(f"a match has from 1 to {MAX_GAMES:,} games, got {games}")
    board = board or Board()
    margins = np.zeros((2, 2 * board.num_boxes + 1), dtype=np.int64)
    for block, first in enumerate(range(0, games, _BLOCK)):
        rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(block,)))
        batch = Games(board, min(_BLOCK, games - first))
        each = np.arange(len(batch))
        seat = each % 2
        for _ in range(board.num_lines):  # every game has exactly this many moves
            a_moves = batch.mover == seat
            for agent, which in ((a, each[a_moves]), (b, each[~a_moves])):
                if len(which):
                    batch.play(agent.act(batch.positions(which), rng), which)
        margin = batch.score[each, seat] - batch.score[each, 1 - seat]
        np.add.at(margins, (seat, margin + board.num_boxes), 1)
    return MatchResult(margins)
