"""Playing one match, in memory that does not grow with the games."""

from collections.abc import Sequence

import numpy as np

from doublecross.agents.players import own_board
from doublecross.arena.matches.blocks import Block, Match
from doublecross.arena.stats.results import MatchResult
from doublecross.core.board import as_board
from doublecross.env import Agent, Board

SAMPLED_GAMES = 2048  # the first so many are compared, to see whether they differ


class Tally:
    """Adds up a match's blocks, in order."""

    def __init__(self, board: Board) -> None:
        self.result = MatchResult(np.zeros((2, 2 * board.num_boxes + 1), dtype=np.int64))
        self._board = board
        self._seen: set[tuple[int, bytes]] = set()

    def add(self, block: Block) -> None:
        result, margins = self.result, block.margins(self._board)
        if len(sample := block.moves[: max(SAMPLED_GAMES - result.games, 0)]):
            self._seen.update((game % 2, moves.tobytes()) for game, moves in enumerate(sample))
            result.distinct = len(self._seen) / (result.games + len(sample))
        np.add.at(result.margins, (np.arange(len(block)) % 2, margins + self._board.num_boxes), 1)
        as_blue, as_red = margins[: len(block) // 2 * 2].reshape(-1, 2).T
        np.add.at(result.pairs, (1 - np.sign(as_blue), 1 - np.sign(as_red)), 1)
        result.products += int(as_blue @ as_red)
        for game, forfeit in sorted(block.forfeits.items()):
            player = (game + forfeit.seat) % 2
            result.forfeits[player] += 1
            result.reasons[player] = result.reasons[player] or forfeit.reason


def play_match(
    a: Agent,
    b: Agent,
    *,
    games: int = 1000,
    board: Board | str | None = None,
    seed: int | Sequence[int] = 0,
) -> MatchResult:
    """Play `games` games, by default on the players' own board. `a` is Blue in every other one."""
    board = own_board({"a": a, "b": b}) if board is None else as_board(board)
    match = Match(a, b, games, board, seed)
    tally = Tally(match.board)
    for first in match.blocks():
        tally.add(match.play(first))
    return tally.result
