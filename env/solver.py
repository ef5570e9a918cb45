"""Exact values of positions and moves, within a budget of work and a table of fixed size."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from doublecross.core.board import Board
from doublecross.core.checks import check_range
from doublecross.core.errors import BudgetError, IllegalMoveError
from doublecross.core.rules import Position
from doublecross.core.solver.engine import (
    ENTRY_BYTES,
    EXACT,
    MAX_FREE_LINES,
    MAX_TABLE_BYTES,
    UNKNOWN,
    Engine,
)
from doublecross.env.positions import Positions

DRAWN = -128  # in place of a drawn line's value
DEFAULT_BUDGET = 10_000_000
MAX_BUDGET = 10**15
DEFAULT_TABLE_MEGABYTES = 32
MAX_TABLE_MEGABYTES = 16_384

_NO_LINE = 255
_OPTIMISM = 2  # how far a guess at the work may be above what is allowed

Ints = NDArray[np.int64]


class Solver:
    """Finds values: the mover's boxes minus the opponent's, from here on, under perfect play.

    It remembers what it can between calls, on any boards, so later positions of a game are nearly
    free. Give each thread its own.

    Args:
        budget: The most positions that one call may search before it raises `BudgetError`.
        table_megabytes: Its memory, rounded down to a power of two, and to 2,048 at most.
    """

    def __init__(
        self, budget: int = DEFAULT_BUDGET, table_megabytes: int = DEFAULT_TABLE_MEGABYTES
    ) -> None:
        check_range("the solver's budget", budget, 1, MAX_BUDGET)
        check_range("the solver's table, in megabytes,", table_megabytes, 1, MAX_TABLE_MEGABYTES)
        self.budget = int(budget)
        self.table_bytes = min(1 << (int(table_megabytes) << 20).bit_length() - 1, MAX_TABLE_BYTES)
        self._engine: Engine | None = None
        self._searched = 0  # since the table was last empty

    def value(self, board: Board, lines: ArrayLike) -> int:
        """The value of the position with these `[L]` lines drawn. It is 0 once the game is over."""
        return int(self._solve(board, _free_lines(board, lines), EXACT, 0)[-1])

    def move_values(self, board: Board, lines: ArrayLike) -> dict[int, int]:
        """The value of drawing each free line, boxes that it takes included."""
        free = _free_lines(board, lines)
        values = self._solve(board, free, EXACT, len(free))
        return dict(zip(free.tolist(), values[:-1].tolist(), strict=True))

    def best_lines(self, board: Board, lines: ArrayLike) -> list[int]:
        """The lines of the highest value. This is quicker than `move_values`."""
        return self._best(board, _free_lines(board, lines), MAX_FREE_LINES)

    def random_best_lines(
        self, board: Board, lines: NDArray[np.uint8], rng: np.random.Generator
    ) -> list[int]:
        """For each row of `[N, L]`, one of its `best_lines`, each as likely as another."""
        orders, best = np.full(lines.shape, _NO_LINE, np.uint8), list[int]()
        for order, is_free in zip(orders, lines == 0, strict=True):
            if not len(free := is_free.nonzero()[0]):
                raise IllegalMoveError("there is no best line: the game is over")
            order[: len(free)] = rng.permutation(free)
        while len(best) < len(orders):
            engine = self._ready()
            engine.work = self.budget
            best += engine.first_best_lines(board, orders[len(best) :])
            self._searched += self.budget - engine.work
            for order in orders[len(best) :][:1]:  # that stopped here, so it gets a whole budget
                best += self._best(board, order[order != _NO_LINE].astype(np.int64), 1)[:1]
        return best

    def outcome(
        self, board: Board, lines: NDArray[np.uint8], lead: int, work: int
    ) -> tuple[int | None, int]:
        """1, 0 or -1 as the mover wins, draws or loses, and how much of `work` that took.

        The result is None if `work` is too little. A hopeless position is not searched at all.
        """
        engine = self._ready()
        engine.ask(board, Position(lines, lead))
        engine.work = work
        found = engine.outcome(_OPTIMISM * work)
        self._searched += work - engine.work
        return found, work - engine.work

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
        self.forget()
        leads = moves * 0 if lead is None else lead
        solved, values = self._ready().solve_games(
            board, moves, wanted, leads, shares, work, exact_lines
        )
        self._searched = work
        return solved, np.where(values == UNKNOWN, np.int8(DRAWN), values)

    def __reduce__(self) -> tuple[type["Solver"], tuple[int, int]]:
        """A copy starts with an empty table, so that it is cheap to send to another process."""
        return Solver, (self.budget, self.table_bytes >> 20)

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
        if self._hopeless(board, board.line_boxes[free]):
            raise self._beyond_budget(board, free)
        engine, lines = self._ready(), np.ones(board.num_lines, np.uint8)
        lines[free], engine.work = 0, self.budget
        engine.ask(board, Position(lines, 0))
        is_solved = engine.solve(free, slack, wanted)
        self._searched += self.budget - engine.work
        if not is_solved:
            raise self._beyond_budget(board, free)
        return np.array(engine.values[np.append(free, -1)], np.int64)

    def _ready(self) -> Engine:
        """Empty the table once the solver has searched more positions than it holds."""
        self._engine = self._engine or Engine(self.table_bytes)
        if self._searched > self.table_bytes // ENTRY_BYTES:  # old entries would crowd out the new
            self._engine.forget()
            self._searched = 0
        return self._engine

    def _hopeless(self, board: Board, ends: NDArray[np.uint8]) -> bool:
        """Whether the search is hopeless.

        From 40 safe lines on, s of them take over 2^(0.6 s) work.
        """
        sides = np.bincount(ends.ravel(), minlength=board.num_boxes + 1)
        safe = int((sides[ends].min(axis=1) >= 3).sum())
        return safe >= 40 and bool(2 ** (0.6 * safe) > self.budget)

    def _beyond_budget(self, board: Board, free: Ints) -> BudgetError:
        return BudgetError(
            f"this {board} position, with {len(free)} free lines, is beyond the solver's budget "
            f"of {self.budget:,} searched positions"
        )


def _free_lines(board: Board, lines: ArrayLike) -> Ints:
    checked = Positions(board.rows, board.cols, np.asarray(lines)[None], np.zeros(1, np.int64))
    return np.flatnonzero(checked.lines[0] == 0)
