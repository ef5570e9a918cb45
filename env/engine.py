"""The rules, compiled, over a batch of games. Everything that plays a game calls this."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from doublecross.core.board import Board
from doublecross.core.errors import DoublecrossError, IllegalMoveError
from doublecross.core.rules import check_lead
from doublecross.env.chains import free_sides
from doublecross.env.jit import compiled
from doublecross.env.positions import Positions

BLUE, RED = 0, 1
NOBODY = -1

Index = NDArray[np.int64]


class Games:
    """N games on one board, stepped in place.

    Methods that take `which`, an array of distinct game numbers, work on just those games.

    Attributes:
        lines: `[N, L]`, 1 where a line is drawn.
        owner: `[N, B]`, who claimed each box: 0 Blue, 1 Red, -1 nobody yet.
        score: `[N, 2]`, Blue's boxes and Red's.
        mover: `[N]`, 0 where Blue is to move and 1 where Red is.
        over: `[N]`, true once every box is claimed.
    """

    def __init__(self, board: Board, count: int = 1) -> None:
        if count < 1:
            raise DoublecrossError(f"a batch holds at least one game, got {count}")
        self.board = board
        self.lines = np.zeros((count, board.num_lines), dtype=np.uint8)
        self.owner = np.full((count, board.num_boxes), NOBODY, dtype=np.int8)
        self.score = np.zeros((count, 2), dtype=np.int64)
        self.mover = np.full(count, BLUE, dtype=np.int64)
        self.over = np.zeros(count, dtype=np.bool_)
        self._all = np.arange(count, dtype=np.int64)
        self._incidence = board.box_lines, board.line_boxes

    @classmethod
    def from_positions(cls, positions: Positions, mover: ArrayLike = BLUE) -> "Games":
        """Games that start from these positions, with `mover`, one seat or `[N]`, to move.

        A position does not tell who claimed which box, so the mover is given the first ones.
        """
        board, lead, seats = positions.board, positions.lead, np.asarray(mover)
        if seats.shape not in ((), lead.shape) or not np.isin(seats, (BLUE, RED)).all():
            raise DoublecrossError("mover must be 0 for Blue or 1 for Red: one, or one a position")
        claimed = free_sides(board, positions.lines) == 0
        total = claimed.sum(axis=1)
        for game in np.flatnonzero((abs(lead) > total) | ((total + lead) % 2 == 1))[:1]:
            check_lead(board, positions.lines[game], int(lead[game]))

        games = cls(board, len(positions))
        games.lines[:], games.mover[:] = positions.lines, seats
        opponents = claimed.cumsum(axis=1) > (total + lead)[:, None] // 2
        games.owner[:] = np.where(claimed, games.mover[:, None] ^ opponents, NOBODY)
        games.score[:] = (games.owner[:, :, None] == (BLUE, RED)).sum(axis=1)
        games.over[:] = total == board.num_boxes
        return games

    def __len__(self) -> int:
        return len(self._all)

    def copy(self, which: ArrayLike | None = None) -> "Games":
        """An independent copy of these games. Here `which` may name a game more than once."""
        index = self._index(which, repeats=True)
        copy = Games(self.board, len(index))
        copy.lines, copy.owner, copy.score = self.lines[index], self.owner[index], self.score[index]
        copy.mover, copy.over = self.mover[index], self.over[index]
        return copy

    def put(self, which: Index, others: "Games") -> None:
        """Replace these games by `others`, one for one."""
        self.lines[which], self.owner[which] = others.lines, others.owner
        self.score[which], self.mover[which] = others.score, others.mover
        self.over[which] = others.over

    def reset(self, which: ArrayLike | None = None) -> None:
        """Empty the boards."""
        index = self._index(which)
        self.lines[index] = 0
        self.owner[index] = NOBODY
        self.score[index] = 0
        self.mover[index] = BLUE
        self.over[index] = False

    def positions(self, which: ArrayLike | None = None) -> Positions:
        """A copy of the positions, as their movers see them."""
        lines, lead = _gather(self.lines, self.score, self.mover, self._index(which))
        return Positions(self.board.rows, self.board.cols, lines, lead)

    def legal(self, moves: ArrayLike, which: ArrayLike | None = None) -> NDArray[np.bool_]:
        """`[N]`: whether each game's move is a free line."""
        index = self._index(which)
        return _legal(self.lines, index, as_moves(moves, len(index)))

    def play(self, moves: ArrayLike, which: ArrayLike | None = None) -> Index:
        """Draw one line in each game, and return `[N]`, the boxes that it claimed.

        Raises:
            IllegalMoveError: If any move is illegal. No game has changed.
        """
        index = self._index(which)
        return self._play_turns(as_moves(moves, len(index)).reshape(-1, 1), index)

    def play_turns(self, turns: Index, which: Index) -> Index:
        """As `play`, for whole turns `[N, K]`, padded with -1."""
        index = self._index(which)
        as_moves(turns[:, 0], len(index))
        return self._play_turns(turns, index)

    def replay(self, moves: Index) -> None:
        """Draw each row of `[N, K]`, whoever is to move, for as long as its lines are free."""
        as_moves(moves[:, 0], len(self))
        _play(*self._state, *self._incidence, self._all, moves, False)

    def _play_turns(self, turns: Index, index: Index) -> Index:
        """Draw each row of `turns` `[N, K]` for as long as its lines are free and capture."""
        legal = _legal(self.lines, index, turns[:, 0].copy())
        if not legal.all():
            first = legal.argmin()
            raise IllegalMoveError(self.fault(int(turns[first, 0]), int(index[first])))
        return _play(*self._state, *self._incidence, index, turns, True)

    def fault(self, line: int, game: int = 0) -> str:
        """Say why an illegal move is illegal."""
        where = f" (game {game})" if len(self) > 1 else ""
        if self.over[game]:
            return f"cannot draw line {line}: the game is over{where}"
        if not 0 <= line < self.board.num_lines:
            last = self.board.num_lines - 1
            return f"there is no line {line}: the {self.board} board has lines 0 to {last}{where}"
        return f"line {line} is already drawn{where}"

    @property
    def _state(
        self,
    ) -> tuple[NDArray[np.uint8], NDArray[np.int8], Index, Index, NDArray[np.bool_]]:
        return self.lines, self.owner, self.score, self.mover, self.over

    def _index(self, which: ArrayLike | None, repeats: bool = False) -> Index:
        if which is None:
            return self._all
        index = np.asarray(which)
        if index.ndim == 1 and (index.dtype.kind in "iu" or index.size == 0):
            index = index.astype(np.int64, copy=False)
            if _distinct_below(np.unique(index) if repeats else index, len(self)):
                return index
        kind = "game numbers" if repeats else "distinct game numbers"
        raise DoublecrossError(f"expected {kind} from 0 to {len(self) - 1}")


def as_moves(moves: ArrayLike, count: int) -> Index:
    """Check that `moves` is `count` integers; whether they are legal is another matter."""
    lines = np.atleast_1d(moves)
    if lines.shape != (count,) or (count and lines.dtype.kind not in "iu"):
        raise DoublecrossError(
            f"expected {count} line number(s) as integers, got {lines.dtype}{list(lines.shape)}"
        )
    return lines.astype(np.int64, copy=False)


@compiled
def _distinct_below(index: Index, count: int) -> bool:
    seen = np.zeros(count, dtype=np.bool_)
    for game in index:
        if game < 0 or game >= count or seen[game]:
            return False
        seen[game] = True
    return True


@compiled
def _gather(
    lines: NDArray[np.uint8], score: Index, mover: Index, index: Index
) -> tuple[NDArray[np.uint8], Index]:
    copy = np.empty((len(index), lines.shape[1]), dtype=np.uint8)
    lead = np.empty(len(index), dtype=np.int64)
    for i, game in enumerate(index):
        for line in range(lines.shape[1]):
            copy[i, line] = lines[game, line]
        lead[i] = score[game, mover[game]] - score[game, 1 - mover[game]]
    return copy, lead


@compiled
def _legal(lines: NDArray[np.uint8], index: Index, moves: Index) -> NDArray[np.bool_]:
    legal = np.empty(len(index), dtype=np.bool_)
    for i, game in enumerate(index):
        legal[i] = 0 <= moves[i] < lines.shape[1] and lines[game, moves[i]] == 0
    return legal


@compiled
def _play(
    lines: NDArray[np.uint8],
    owner: NDArray[np.int8],
    score: Index,
    mover: Index,
    over: NDArray[np.bool_],
    box_lines: NDArray[np.uint8],
    line_boxes: NDArray[np.uint8],
    index: Index,
    turns: Index,
    one_turn: bool,
) -> Index:
    num_boxes = len(box_lines)
    claimed = np.zeros(len(index), dtype=np.int64)
    for i, game in enumerate(index):
        for move in range(turns.shape[1]):
            line = turns[i, move]
            if not 0 <= line < lines.shape[1] or lines[game, line]:
                break
            lines[game, line] = 1
            closed = 0
            for side in range(2):
                box = line_boxes[line, side]
                if box < num_boxes and (
                    lines[game, box_lines[box, 0]]
                    & lines[game, box_lines[box, 1]]
                    & lines[game, box_lines[box, 2]]
                    & lines[game, box_lines[box, 3]]
                ):
                    owner[game, box] = mover[game]
                    closed += 1
            if not closed:
                mover[game] = 1 - mover[game]
                if one_turn:
                    break
            claimed[i] += closed
            score[game, mover[game]] += closed
            over[game] = score[game, BLUE] + score[game, RED] == num_boxes
    return claimed
