"""Episodes in which an agent takes the other seat."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from doublecross.core.board import Board
from doublecross.core.errors import DoublecrossError, IllegalMoveError, quote
from doublecross.core.notation import looks_like_position, parse_moves
from doublecross.core.rules import SEATS, position_to_play, replay
from doublecross.env.engine import Games, Index
from doublecross.env.episodes import Episodes, one_of
from doublecross.env.opponents import Opponents, Rivals
from doublecross.env.positions import Positions

Start = Positions | str | None


class Versus(Episodes):
    """Between calls, every game that has not ended is waiting for the learner."""

    def __init__(
        self,
        board: Board,
        count: int,
        opponent: Opponents,
        seat: str,
        reward: str,
        strict: bool,
        observation: str,
        start: Start,
    ) -> None:
        super().__init__(board, count, reward, strict, observation)
        self._seating = one_of("seat", seat, (*SEATS, "random"))
        self._starts = read_start(board, start)
        self.rivals = Rivals(opponent, count)

    def start(self, which: Index, rng: np.random.Generator, starts: Games | None = None) -> None:
        """Begin new games. On an empty board Blue opens, and from any other the learner does."""
        self.reset(which)
        if self._seating == "random":
            self.seat[which] = rng.integers(2, size=len(which))
        else:
            self.seat[which] = SEATS.index(self._seating)
        self.rivals.draw(which, rng)
        if starts := starts or self._starts:
            positions = starts.copy(rng.integers(len(starts), size=len(which))).positions()
            self.games.put(which, Games.from_positions(positions, self.seat[which]))
        self._reply(which, rng)

    def step(
        self, actions: ArrayLike, which: Index, rng: np.random.Generator
    ) -> NDArray[np.float64]:
        """Play the learner's lines and the opponent's whole turns, and return `[N]` rewards."""
        before = self.earned()
        self.play(actions, which)
        self._reply(which, rng)
        return (self.earned() - before).astype(np.float64)

    def _reply(self, which: Index, rng: np.random.Generator) -> None:
        games = self.games
        for opponent, plans, own in self.rivals.groups(which):
            while len(own := own[((games.mover != self.seat) & ~games.over)[own]]):
                positions = games.positions(own)
                try:
                    if plans:
                        games.play_turns(plans.plan_turns(positions, rng), own)
                    else:
                        games.play(opponent.act(positions, rng), own)
                except IllegalMoveError as error:
                    raise IllegalMoveError(f"the opponent broke the rules: {error}") from None


def read_start(board: Board, start: Start) -> Games | None:
    """The positions that episodes may start from: those given, or the one that a text names."""
    if start is None:
        return None
    if isinstance(start, str):
        if looks_like_position(board, start):
            position = position_to_play(board, start, None)
        else:
            position = replay(board, parse_moves(board, start))[-1]
        start = Positions(board.rows, board.cols, position.lines[None], np.array([position.lead]))
    if not isinstance(start, Positions) or start.board != board:
        raise DoublecrossError(
            f"start must be moves, a position string or Positions on {board}, got {quote(start)}"
        )
    if (games := Games.from_positions(start)).over.any():
        raise DoublecrossError("a game cannot start from a position in which it is over")
    return games
