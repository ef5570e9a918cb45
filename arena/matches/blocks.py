"""A match is played in blocks of games. Each has its own generator, so any process may play it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.outside.outsider import NoMoveError, Outsider
from doublecross.agents.protocols import HasBatchSize, closing
from doublecross.arena.games.openings import Book
from doublecross.arena.games.records import Forfeit
from doublecross.env import Agent, Board, DoublecrossError, Games

MAX_GAMES = 100_000_000
UNPLAYED = 255

_GAMES_AT_ONCE = 256  # for an agent that does not say


@dataclass(frozen=True, eq=False)
class Block:
    """N games in a row, from an even-numbered one. The match's `a` is Blue in every other one.

    Attributes:
        moves: `[N, L]`, the lines in the order drawn; `UNPLAYED` after a forfeit.
        score: `[N, 2]`, Blue's boxes and Red's.
    """

    moves: NDArray[np.uint8]
    score: NDArray[np.int64]
    forfeits: dict[int, Forfeit]

    def __len__(self) -> int:
        return len(self.moves)

    def head(self, games: int) -> "Block":
        kept = {game: forfeit for game, forfeit in self.forfeits.items() if game < games}
        return Block(self.moves[:games], self.score[:games], kept)

    def margins(self, board: Board) -> NDArray[np.int64]:
        """`[N]`, for `a`. A forfeit gives up the unclaimed boxes, and loses by at least one."""
        for_blue = self.score[:, 0] - self.score[:, 1]
        for game, forfeit in self.forfeits.items():
            margin = min(2 * self.score[game, forfeit.seat] - board.num_boxes, -1)
            for_blue[game] = -margin if forfeit.seat else margin
        for_blue[1::2] *= -1
        return for_blue


@dataclass(frozen=True, eq=False)
class Match:
    """Games in pairs: the two of a pair share an opening, with the seats swapped."""

    a: Agent
    b: Agent
    games: int
    board: Board
    seed: int | Sequence[int]
    book: Book = field(default_factory=Book)
    largest_block: int = 2048

    def __post_init__(self) -> None:
        if not 1 <= self.games <= MAX_GAMES:
            raise DoublecrossError(f"a match has from 1 to {MAX_GAMES:,} games, got {self.games}")

    def blocks(self) -> range:
        """The number of each block's first game."""
        return range(0, self.games, min(self.largest_block, *map(games_at_once, (self.a, self.b))))

    def block_size(self, first: int) -> int:
        return min(self.blocks().step, self.games - first)

    def play(self, first: int) -> Block:
        """Play the block that starts at game `first`."""
        # An engine starts afresh for each block. Other agents are for their owners to close.
        with closing(agent for agent in (self.a, self.b) if isinstance(agent, Outsider)):
            return self._play(first)

    def _play(self, first: int) -> Block:
        rng = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(first,)))
        games = Games(self.board, self.block_size(first))
        moves = np.full((len(games), self.board.num_lines), UNPLAYED, dtype=np.uint8)
        block, live = Block(moves, games.score, {}), np.arange(len(games))
        moves[:, : self.book.length] = self.book.moves(self.board, (first + live) // 2)
        for drawn in range(self.book.length):
            games.play(moves[:, drawn])

        for drawn in range(self.book.length, self.board.num_lines):  # one line each, to the end
            a_moves = games.mover[live] == live & 1
            for agent, which in ((self.a, live[a_moves]), (self.b, live[~a_moves])):
                if not len(which):
                    continue
                if isinstance(agent, Outsider):
                    lines, which = _attempt(agent, games, which, rng, block.forfeits)
                    live = np.setdiff1d(live, list(block.forfeits))
                else:
                    lines = agent.act(games.positions(which), rng)
                games.play(lines, which)
                moves[which, drawn] = lines
        return block


def games_at_once(agent: Agent) -> int:
    """A power of two from 2, so that a block holds whole pairs, from one page of the book."""
    wanted = agent.games_at_once if isinstance(agent, HasBatchSize) else _GAMES_AT_ONCE
    return 1 << max(int(wanted), 2).bit_length() - 1


def _attempt(
    agent: Outsider,
    games: Games,
    which: NDArray[np.int64],
    rng: np.random.Generator,
    forfeits: dict[int, Forfeit],
) -> tuple[NDArray[np.integer], NDArray[np.int64]]:
    """The lines that it gives, and their games. The other games join `forfeits`."""
    moved = {}
    for game, answer in zip(
        which.tolist(), agent.attempt(games.positions(which), rng), strict=True
    ):
        if isinstance(answer, NoMoveError):
            forfeits[game] = Forfeit(int(games.mover[game]), str(answer))
        else:
            moved[game] = answer
    return np.fromiter(moved.values(), np.int64), np.fromiter(moved, np.int64)
