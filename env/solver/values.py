"""Exact values of positions and moves, within a budget of work and a table of fixed size."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from doublecross.core.board import Board
from doublecross.core.checks import check_range
from doublecross.core.errors import BudgetError, DoublecrossError, IllegalMoveError
from doublecross.env.positions import Positions

MAX_FREE_LINES = 64
DRAWN = -128  # in place of a drawn line's value
DEFAULT_BUDGET = 10_000_000
MAX_BUDGET = 10**15
DEFAULT_TABLE_MEGABYTES = 32
MAX_TABLE_MEGABYTES = 16_384

_SLICE = 200_000  # Ctrl-C is noticed only between compiled calls, so each does this much at most
_CACHE_LINE = 64
_EXACT = 1000  # a slack beyond any difference of values

Ints = NDArray[np.int64]


class Solver:
    """Finds values: the mover's boxes minus the opponent's, from here on, under perfect play.

    It remembers what it can between calls, on any boards, so later positions of a game are nearly
    free. Give each thread its own.

    Args:
        budget: The most positions that one call may search before it raises `BudgetError`.
        table_megabytes: Its memory, rounded down to a power of two.
    """

    def __init__(
        self, budget: int = DEFAULT_BUDGET, table_megabytes: int = DEFAULT_TABLE_MEGABYTES
    ) -> None:
        check_range("the solver's budget", budget, 1, MAX_BUDGET)
        check_range("the solver's table, in megabytes,", table_megabytes, 1, MAX_TABLE_MEGABYTES)
        self.budget = int(budget)
        self._table_bytes = 1 << (int(table_megabytes) << 20).bit_length() - 1
        self._memory: tuple[NDArray[np.void], NDArray[np.void]] | None = None
        self._searched = 0  # since the table was last empty

    def value(self, board: Board, lines: ArrayLike) -> int:
        """The value of the position with these `[L]` lines drawn. It is 0 once the game is over."""
        return int(self._solve(board, _free_lines(board, lines), _EXACT, 0)[-1])

    def move_values(self, board: Board, lines: ArrayLike) -> dict[int, int]:
        """The value of drawing each free line, boxes that it takes included."""
        free = _free_lines(board, lines)
        values = self._solve(board, free, _EXACT, len(free))
        return dict(zip(free.tolist(), values[:-1].tolist(), strict=True))

    def best_lines(self, board: Board, lines: ArrayLike) -> list[int]:
        """The lines of the highest value. This is quicker than `move_values`."""
        return self._best(board, _free_lines(board, lines), MAX_FREE_LINES)

    def random_best_line(self, board: Board, lines: ArrayLike, rng: np.random.Generator) -> int:
        """One of `best_lines`, each as likely as another. This is quicker still."""
        best = self._best(board, rng.permutation(_free_lines(board, lines)), 1)
        if not best:
            raise IllegalMoveError("there is no best line: the game is over")
        return best[0]

    def outcome(
        self, board: Board, lines: NDArray[np.uint8], lead: int, work: int
    ) -> tuple[int | None, int]:
        """1, 0 or -1 as the mover wins, draws or loses, and how much of `work` that took.

        It is None if `work` is too little.
        """
        from doublecross.env.solver import search

        ends = board.line_boxes[lines == 0]
        if len(ends) > MAX_FREE_LINES:
            return None, 0
        ends[ends == board.num_boxes] = search.OUTSIDE
        tables, spent, value = self._tables(), 0, search.UNKNOWN
        while value == search.UNKNOWN and spent < work:
            allowed = min(_SLICE, work - spent)
            left = np.array([allowed], dtype=np.int64)
            value = search.near_draw(*tables, left, ends, -1, lead)
            spent += allowed - max(0, int(left[0]))
        self._searched += spent
        return None if value == search.UNKNOWN else int(np.sign(lead + value)), spent

    def forget(self) -> None:
        """Start afresh, so that how far a budget reaches does not depend on earlier calls."""
        self._searched = MAX_BUDGET

    def game_values(
        self,
        board: Board,
        moves: Ints,
        wanted: NDArray[np.bool_],
        shares: NDArray[np.float64],
        work: int,
        lead: Ints | None = None,
        exact_lines: int = MAX_FREE_LINES,
    ) -> tuple[NDArray[np.bool_], NDArray[np.int8]]:
        """Solve whole games from their ends backwards, in one call that frees the interpreter.

        Args:
            moves: `[N, L]`, each game's lines in the order drawn.
            wanted: `[N, L]`, the moves before which to solve, if the work lasts.
            shares: `[N]`, how to divide `work`, which is about how many positions it searches.
            lead: `[N, L]`, the mover's. With more free lines than `exact_lines`, values are held
                within one box of a draw.

        Returns:
            Which of `wanted` it solved, and for each of those every line's value `[M, L]`.
        """
        from doublecross.env.solver import search

        last = min(board.num_lines, MAX_FREE_LINES)
        ends = np.ascontiguousarray(board.line_boxes[moves[:, -last:]])
        ends[ends == board.num_boxes] = search.OUTSIDE
        reached = np.array(wanted[:, -last:], order="C")
        found = np.full((len(moves), last, last + 1), search.UNKNOWN, dtype=np.int64)
        self.forget()
        leads = np.ascontiguousarray((moves * 0 if lead is None else lead)[:, -last:])
        search.solve_games(
            *self._tables(), np.array([work]), ends, reached, shares, leads, exact_lines, found
        )
        self._searched = work

        games, found = reached.nonzero()[0], found[reached, :-1]
        values = np.full((len(games), board.num_lines), DRAWN, dtype=np.int8)
        np.put_along_axis(
            values, moves[games, -last:], np.where(found == search.UNKNOWN, DRAWN, found), axis=1
        )
        return np.pad(reached, ((0, 0), (board.num_lines - last, 0))), values

    def __reduce__(self) -> tuple[type["Solver"], tuple[int, int]]:
        """A copy starts with an empty table, so that it is cheap to send to another process."""
        return Solver, (self.budget, self._table_bytes >> 20)

    def _best(self, board: Board, free: Ints, wanted: int) -> list[int]:
        values = self._solve(board, free, 1, wanted)
        best: list[int] = free[values[:-1] == values[-1]].tolist()
        return best

    def _solve(self, board: Board, free: Ints, slack: int, wanted: int) -> Ints:
        if len(free) > MAX_FREE_LINES:
            raise BudgetError(
                f"the solver takes at most {MAX_FREE_LINES} free lines, "
                f"and this position has {len(free)}"
            )
        ends = board.line_boxes[free]
        if self._hopeless(board, ends):
            raise self._beyond_budget(board, free)

        from doublecross.env.solver import search  # late, because importing it compiles or loads it

        frames, table = self._tables()
        ends[ends == board.num_boxes] = search.OUTSIDE
        values = np.full(len(free) + 1, search.UNKNOWN, dtype=np.int64)
        for spent in range(0, self.budget, _SLICE):
            allowed = min(_SLICE, self.budget - spent)
            work = np.array([allowed], dtype=np.int64)
            finished = search.solve(frames, table, work, ends, values, slack, wanted)
            self._searched += allowed - int(work[0])
            if finished:
                return values
        raise self._beyond_budget(board, free)

    def _tables(self) -> tuple[NDArray[np.void], NDArray[np.void]]:
        """The search's stack and its table, which is emptied once it has been searched through."""
        from doublecross.env.solver import search

        if self._memory is None:
            try:
                spare = np.zeros(self._table_bytes + _CACHE_LINE, dtype=np.uint8)
            except MemoryError:
                raise DoublecrossError(
                    f"the solver's table of {self._table_bytes >> 20:,} MB does not fit in this "
                    "machine's memory: choose a smaller one"
                ) from None
            aligned = spare[-spare.ctypes.data % _CACHE_LINE :][: self._table_bytes]
            self._memory = np.zeros(MAX_FREE_LINES + 1, search.FRAME), aligned.view(search.ENTRY)
        table = self._memory[1]
        if self._searched > len(table):  # costly old entries would crowd out the new ones
            table.view(np.uint8).fill(0)
            self._searched = 0
        return self._memory

    def _hopeless(self, board: Board, ends: NDArray[np.uint8]) -> bool:
        """Whether to spare the wait. From 40 safe lines, s of them take well over 2^(0.6 s)."""
        sides = np.bincount(ends.ravel(), minlength=board.num_boxes + 1)
        safe = int((sides[ends].min(axis=1) >= 3).sum())
        return safe >= 40 and bool(2 ** (0.6 * safe) > self.budget)

    def _beyond_budget(self, board: Board, free: Ints) -> BudgetError:
        return BudgetError(
            f"this {board} position, with {len(free)} free lines, is beyond the solver's budget "
            f"of {self.budget:,} searched positions"
        )


def likely_work(board: Board, lines: NDArray[np.uint8]) -> float:
    """A guess, within a factor of three or so, at the work that `Solver.outcome` needs."""
    sides = (lines[board.box_lines] == 0).sum(axis=1)
    chains = int((lines == 0).sum() - (sides == 2).sum() - (sides == 1).sum())
    return float(2 ** (0.69 * chains - 3))


def _free_lines(board: Board, lines: ArrayLike) -> Ints:
    checked = Positions(board.rows, board.cols, np.asarray(lines)[None], np.zeros(1, np.int64))
    return np.flatnonzero(checked.lines[0] == 0)
