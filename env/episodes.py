"""Games as a learner experiences them: observations, masks, rewards and forfeits.

The three environments differ only in how they wrap this.
"""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from doublecross.core.board import Board
from doublecross.core.errors import DoublecrossError, IllegalMoveError, quote
from doublecross.env.engine import Games, Index, as_moves
from doublecross.env.features import count_features, observe_features
from doublecross.env.jit import compiled
from doublecross.env.positions import Positions


def one_of(name: str, value: str, choices: tuple[str, ...]) -> str:
    """Check an environment's keyword argument, whatever its case."""
    if not isinstance(value, str) or value.lower() not in choices:
        raise DoublecrossError(f"{name} must be one of {', '.join(choices)}, got {quote(value)}")
    return value.lower()


class Episodes:
    """A batch of games, each seen from one seat.

    Attributes:
        seat: `[N]`, the seat from which each game is observed and rewarded.
        forfeited: `[N]`, true where that seat ended the game with an illegal action.
    """

    def __init__(
        self, board: Board, count: int, reward: str, strict: bool, observation: str = "lines"
    ) -> None:
        self.games = Games(board, count)
        self.seat = np.zeros(count, dtype=np.int64)
        self.forfeited = np.zeros(count, dtype=np.bool_)
        self._pays_for_win = one_of("reward", reward, ("boxes", "win")) == "win"
        self._strict = strict
        self._has_features = one_of("observation", observation, ("lines", "features")) == "features"

    def observation_space(self) -> spaces.Space[Any]:
        board = self.games.board
        if self._has_features:
            return spaces.Box(-1, 1, (count_features(board),), np.float32)
        low = np.append(np.zeros(board.num_lines), -board.num_boxes).astype(np.float32)
        high = np.append(np.ones(board.num_lines), board.num_boxes).astype(np.float32)
        return spaces.Box(low, high, dtype=np.float32)

    @property
    def ended(self) -> NDArray[np.bool_]:
        return self.games.over | self.forfeited

    def reset(self, which: Index) -> None:
        self.games.reset(which)
        self.forfeited[which] = False

    def play(self, actions: ArrayLike, which: Index) -> None:
        """Draw the seat's lines. An illegal one forfeits its game, or raises if strict."""
        moves = as_moves(actions, len(which))
        if self.ended[which].any():
            raise IllegalMoveError("the game is over: call reset() to start another")
        legal = self.games.legal(moves, which)
        if not (self._strict or legal.all()):
            self.forfeited[which[~legal]] = True
            moves, which = moves[legal], which[legal]
        self.games.play(moves, which)

    def observe(self, seat: Index | None = None) -> NDArray[np.float32]:
        """`[N, L + 1]`: the lines, then the seat's lead. Or else their features."""
        board, lines = self.games.board, self.games.lines
        lead = self._lead(self.seat if seat is None else seat)
        if self._has_features:
            return observe_features(Positions(board.rows, board.cols, lines, lead))
        return _observe(lines, lead)

    def masks(self) -> NDArray[np.int8]:
        """`[N, L]`: 1 for each legal action, so all 0 once a game has ended."""
        masks = (self.games.lines ^ 1).view(np.int8)
        masks[self.forfeited] = 0
        return masks

    def outcome(self) -> Index:
        """`[N]`: +1 for a win, -1 for a loss, and 0 for a draw or a game that goes on."""
        return np.where(self.forfeited, -1, np.sign(self._lead(self.seat)) * self.games.over)

    def earned(self) -> Index:
        """`[N]`: the seat's return so far. A reward is the change in this."""
        if self._pays_for_win:
            return self.outcome()
        score = self.games.score
        unclaimed = self.games.board.num_boxes - score[:, 0] - score[:, 1]
        return self._lead(self.seat) - unclaimed * self.forfeited

    def _lead(self, seat: Index) -> Index:
        return (self.games.score[:, 0] - self.games.score[:, 1]) * (1 - 2 * seat)


@compiled
def _observe(lines: NDArray[np.uint8], lead: Index) -> NDArray[np.float32]:
    count, num_lines = lines.shape
    observations = np.empty((count, num_lines + 1), dtype=np.float32)
    for game in range(count):
        for line in range(num_lines):
            observations[game, line] = lines[game, line]
        observations[game, num_lines] = lead[game]
    return observations
