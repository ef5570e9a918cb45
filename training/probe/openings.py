"""Playing an attacker against a bot, and finding the positions that its games keep reaching."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from doublecross.arena.games.symmetry import hash_positions
from doublecross.arena.matches.blocks import Match
from doublecross.arena.matches.match import Tally
from doublecross.arena.stats.results import MatchResult
from doublecross.core.rules import SEATS
from doublecross.env import Board, DoublecrossError

_LENGTHS = 2 / 15, 4 / 15, 6 / 15  # of the lines: 8, 16 and 24 on 5x5
_SHOWN = 2  # of each length
_FEWEST_GAMES = 10  # with fewer, a score says nothing


@dataclass(frozen=True)
class Opening:
    """The games in which the attacker, in one seat, reached a position or a mirror image of it.

    Attributes:
        moves: The commonest way there.
        share: Of that seat's games.
        score: The attacker's, in those games.
    """

    moves: list[int]
    seat: str
    games: int
    share: float
    score: float

    @property
    def gain(self) -> float:
        """The share of the seat's games that it wins with this opening, less the share it loses."""
        return self.share * (2 * self.score - 1)


@dataclass(frozen=True)
class Attack:
    """A match, counted for the attacker.

    Attributes:
        repeats: For each count of lines, the commonest position's share of one seat's games.
        openings: The best of each length that it mostly wins with, the longest first.
    """

    result: MatchResult
    repeats: dict[int, float]
    openings: list[Opening]


def play_attack(match: Match) -> Attack:
    """The attacker is `match.a`."""
    board, tally = match.board, Tally(match.board)
    blocks = [match.play(first) for first in match.blocks()]
    for block in blocks:
        tally.add(block)
    if any(tally.result.forfeits):
        raise DoublecrossError(f"the bot failed in a game: it {tally.result.reasons[1]}")
    moves = np.concatenate([block.moves for block in blocks])
    points = (np.sign(np.concatenate([block.margins(board) for block in blocks])) + 1) / 2
    repeats, shown = {}, list[Opening]()
    for length in sorted({max(1, round(share * board.num_lines)) for share in _LENGTHS}):
        found = [
            opening
            for first, seat in enumerate(SEATS)
            for opening in _openings(board, moves[first::2, :length], points[first::2], seat)
        ]
        repeats[length] = max(opening.share for opening in found)
        winning = (each for each in found if each.games >= _FEWEST_GAMES and each.gain > 0)
        shown[:0] = sorted(winning, key=lambda opening: -opening.gain)[:_SHOWN]
    return Attack(tally.result, repeats, shown)


def _openings(
    board: Board, moves: NDArray[np.uint8], points: NDArray[np.float64], seat: str
) -> list[Opening]:
    """One for each position that these games' `moves` `[N, length]` reach."""
    positions, openings = hash_positions(board, moves)[:, -1], []
    for position in np.unique(positions):
        games = np.flatnonzero(positions == position)
        ways, counts = np.unique(moves[games], axis=0, return_counts=True)
        way, score = ways[counts.argmax()].tolist(), float(points[games].mean())
        openings.append(Opening(way, seat, len(games), len(games) / len(moves), score))
    return openings
