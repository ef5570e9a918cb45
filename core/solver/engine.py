"""Calling the WebAssembly module. `export/javascript/engine.js` is its twin."""

import atexit
import ctypes
import mmap
import sys
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..board import Board
from ..errors import SolverMemoryError
from ..rules import Position

if TYPE_CHECKING:
    import wasmtime

MAX_FREE_LINES = 64
MAX_EVALUATIONS = 100_000
SEARCH_VERSION = 3  # part of a searching bot's hash: raise it with any change to its moves
TABLE_BYTES = 32 << 20
MAX_TABLE_BYTES = 2 << 30  # WebAssembly addresses 4 GB in all
ENTRY_BYTES = 16
UNKNOWN = 127
EXACT = 162  # a slack beyond any difference of values

_MAX_LINES = 180
_SLICE = 1_500_000  # Ctrl-C is noticed only between calls, so each does this much work at most
_LARGE_SEARCH = 1024  # evaluations, beyond which the table is larger
_COLDEST = 1e-6
_SPARE_ADDRESSES = 16 << 20
_MOVE = np.dtype([("line", "u1"), ("is_wanted", "?"), ("lead", "i1")])

Numbers = NDArray[np.float64]
Judge = Callable[[NDArray[np.uint8], NDArray[np.int64]], tuple[NDArray[Any], NDArray[Any]]]
"""From `lines` `[N, L]` and `lead` `[N]`, a network's logits `[N, L]` and the mover's chances."""


class Aim(IntEnum):
    """`search.c` describes each."""

    PLAY = 0
    JUDGE = 1
    EVERY_LINE = 2


@dataclass(frozen=True, eq=False)
class Findings:
    """A search's result. The arrays are `[L]`, and each chance is the mover's chance of winning.

    Attributes:
        preferences: The logits of a better policy. They are -inf for a line that it left out.
        outcome: 1, 0 or -1, if it proved that the mover wins, draws or loses.
    """

    preferences: Numbers
    chances: Numbers
    proofs: NDArray[np.bool_]
    outcome: int | None


class Engine:
    """One instance of the module, with its own table, for one thread at a time.

    Every call frees the interpreter. `work` is how many positions the solver may yet search.
    """

    def __init__(self, table_bytes: int = TABLE_BYTES) -> None:
        import wasmtime

        engine, module = _compiled()
        self._store = wasmtime.Store(engine)
        weakref.finalize(self, self._store.close)
        try:
            instance = wasmtime.Instance(self._store, module, [])
        except wasmtime.WasmtimeError as error:
            cause = " ".join(str(error).split())
            raise SolverMemoryError(f"the solver cannot start: {cause}") from None
        exports: dict[str, Any] = dict(instance.exports(self._store))
        self._calls = {
            name: partial(each, self._store) for name, each in exports.items() if callable(each)
        }
        self._addresses = {
            name: each.value(self._store)
            for name, each in exports.items()
            if isinstance(each, wasmtime.Global)
        }
        self._memory, self.table_bytes, self.work = exports["memory"], 0, 0
        self._board: Board | None = None
        self._bytes: NDArray[np.uint8] = np.zeros(0, np.uint8)
        self.forget(table_bytes)

    def forget(self, table_bytes: int | None = None) -> None:
        """Start afresh, so that how far some work reaches does not depend on earlier calls."""
        wanted = table_bytes or self.table_bytes
        if not self._growing("forget", _signed(wanted)):
            raise SolverMemoryError(
                f"the solver's table of {wanted >> 20:,} MB does not fit in this machine's memory: "
                "choose a smaller one"
            )
        if wanted != self.table_bytes:
            _prefer_huge_pages(self._view(0, np.uint8, wanted))
        self.table_bytes = wanted

    def ask(self, board: Board, position: Position) -> None:
        """Set the position, and clear `values`. The solver takes `MAX_FREE_LINES` at most."""
        self._set_board(board)
        self._asked[: board.num_lines], self._lead[0] = position.lines, position.lead
        self.values.fill(UNKNOWN)

    def can_reach(self, board: Board, position: Position) -> bool:
        """Set the position as `ask` does, and guess whether the work is enough to tell who wins."""
        self.ask(board, position)
        return bool(self._calls["likely_work"]() <= self.work)

    def outcome(self, most_likely: float) -> int | None:
        """1, 0 or -1 as the mover wins, draws or loses, unless the work runs out.

        It does not try if a guess at the work is over `most_likely`.
        """
        found = self._within_work("outcome", float(most_likely))
        return None if found == UNKNOWN else found

    def value(self) -> int | None:
        return int(self.values[-1]) if self.solve(np.zeros(0, np.int64), 0, 0) else None

    def solve(self, lines: NDArray[np.int64], slack: int, wanted: int) -> bool:
        """Fill in `values`: by line, and last the position's. False if the work runs out.

        Args:
            slack: A line that is more than this below the best is given as this far below.
            wanted: Stop once this many of `lines` are found to be best.
        """
        self._array("order", np.uint8, len(lines))[:] = lines
        return self._within_work("solve", len(lines), slack, wanted) is not None

    def best(self) -> tuple[int, int] | None:
        """The plainest of the best lines, and its value, unless the work runs out."""
        line = self._within_work("plainest_best_line")
        return None if line is None else (line, int(self.values[-1]))

    def first_best_lines(self, board: Board, orders: NDArray[np.uint8]) -> list[int]:
        """The first best line in each row of `[N, L]`, for as many as one slice of work solves.

        A row has a position's free lines, and after them numbers that are no line.
        """
        self._set_board(board)
        rows = self._view(start := self._reserve(orders.size, len(orders)), np.uint8, orders.size)
        rows[:], given = orders.ravel(), min(self.work, _SLICE)
        self._work[0] = given
        count = self._calls["first_best_lines"](len(orders), _signed(start))
        self.work -= given - max(int(self._work[0]), 0)
        lines: list[int] = rows[:: board.num_lines][:count].tolist()
        return lines

    def solve_games(
        self,
        board: Board,
        moves: NDArray[np.int64],
        wanted: NDArray[np.bool_],
        lead: NDArray[np.int64],
        shares: Numbers,
        work: int,
        exact_lines: int,
    ) -> tuple[NDArray[np.bool_], NDArray[np.int8]]:
        """Which of `wanted` `[N, L]` it solved, and in their order every line's value `[M, L]`."""
        self._set_board(board)
        sizes = 8 * len(moves), _MOVE.itemsize * moves.size, int(wanted.sum()) * board.num_lines
        start = self._reserve(sum(sizes), len(moves))
        places = start, start + sizes[0], start + sizes[0] + sizes[1]
        self._view(places[0], np.float64, len(moves))[:] = shares
        rows = self._view(places[1], _MOVE, moves.size).reshape(moves.shape)
        rows["line"], rows["is_wanted"], rows["lead"] = moves, wanted, lead
        first, second, third = map(_signed, places)
        self._calls["solve_games"](len(moves), first, second, float(work), exact_lines, third)
        solved = rows["is_wanted"].copy()
        games, numbers = solved[:, ::-1].nonzero()  # it solves each game from its end
        found = self._view(places[2], np.int8, sizes[2]).reshape(-1, board.num_lines)
        return solved, found[np.lexsort((-numbers, games))]

    def search(
        self, board: Board, position: Position, judge: Judge, evaluations: int, aim: Aim
    ) -> Findings:
        """Search with what the table holds, asking the network about so many positions at most."""
        self.ask(board, position)
        self._growing("begin_search", int(aim), evaluations)
        size = board.num_lines
        while count := self._growing("search_on"):
            lines = self._array("asked_lines", np.float32, count * size).reshape(count, size)
            lead = self._array("asked_leads", np.float32, count)
            logits, wins = judge(lines.astype(np.uint8), lead.astype(np.int64))
            self._array("logits", np.float32, count * size)[:] = logits.ravel()
            self._array("wins", np.float32, count)[:] = wins
        preferences, chances = (
            self._array(name, np.float64, size).copy() for name in ("preferences", "chances")
        )
        proofs, outcome = (
            self._array("proofs", np.bool_, size).copy(),
            int(self._array("root_outcome", np.int32, 1)[0]),
        )
        return Findings(preferences, chances, proofs, None if outcome == UNKNOWN else outcome)

    def _within_work(self, name: str, *arguments: float) -> int | None:
        """Repeat a call that runs out of work. The table keeps what each attempt has found."""
        while True:
            given = self._work[0] = min(self.work, _SLICE)
            found: int = self._calls[name](*arguments)
            left = int(self._work[0])
            self.work -= given - max(left, 0)
            if left >= 0 or not self.work:
                return found if left >= 0 else None

    def _growing(self, name: str, *arguments: int) -> int:
        """Make a call that may grow the module's memory, which may then lie somewhere else."""
        import wasmtime

        try:
            result: int = self._calls[name](*arguments)
        except wasmtime.Trap as trap:
            if trap.trap_code != wasmtime.TrapCode.UNREACHABLE:
                raise
            raise SolverMemoryError("the search does not fit in this machine's memory") from None
        finally:
            if len(self._bytes) != (size := self._memory.data_len(self._store)):
                self._bytes = self._view(0, np.uint8, size)
                self._work = self._array("work", np.int32, 1)
                self.values = self._array("values", np.int8, _MAX_LINES + 1)
                self._asked = self._array("asked", np.uint8, _MAX_LINES + 4)
                self._lead = self._asked[_MAX_LINES:].view(np.int32)
        return result

    def _reserve(self, size: int, games: int) -> int:
        start: int = self._growing("reserve", size) % 2**32
        if not start:
            raise SolverMemoryError(f"the solver has no room for {games:,} games at once")
        return start

    def _set_board(self, board: Board) -> None:
        if board != self._board:
            self._calls["set_board"](board.rows, board.cols)
            self._board = board

    def _array(self, name: str, kind: DTypeLike, count: int) -> NDArray[Any]:
        return np.frombuffer(self._bytes, kind, count, self._addresses[name])

    def _view(self, address: int, kind: DTypeLike, count: int) -> NDArray[Any]:
        return np.frombuffer(self._memory.get_buffer_ptr(self._store), kind, count, address)


_OWN = threading.local()


def own_engine() -> Engine:
    """This thread's engine, for work that starts from an empty table."""
    if not hasattr(_OWN, "engine"):
        _OWN.engine = Engine()
    engine: Engine = _OWN.engine
    return engine


def search_afresh(
    board: Board, position: Position, judge: Judge, evaluations: int, aim: Aim
) -> Findings:
    """A search whose answer depends on its question alone."""
    engine = own_engine()
    engine.forget(TABLE_BYTES if evaluations <= _LARGE_SEARCH else 8 * TABLE_BYTES)
    return engine.search(board, position, judge, evaluations, aim)


def search_policy(
    board: Board,
    lines: NDArray[np.uint8],
    lead: NDArray[np.int64],
    judge: Judge,
    evaluations: int,
    temperature: float,
) -> NDArray[np.float32]:
    """`[N, L]`: the chance that a bot which searches draws each line."""
    chances = np.zeros(lines.shape, np.float32)
    for row in np.flatnonzero(~lines.all(axis=1)):
        position = Position(lines[row], int(lead[row]))
        liked = search_afresh(board, position, judge, evaluations, Aim.PLAY).preferences
        weights = np.exp((liked - liked.max()) / max(temperature, _COLDEST))
        chances[row] = weights / weights.sum()
    return chances


@cache
def _compiled() -> tuple["wasmtime.Engine", "wasmtime.Module"]:
    import wasmtime  # late, because many commands solve nothing

    config = wasmtime.Config()
    config.parallel_compilation = False  # its threads would not survive a fork
    if _has_address_limit():  # by default each instance reserves 4 GB, to save checks of bounds
        config.memory_reservation = 0
        config.memory_reservation_for_growth = config.memory_guard_size = _SPARE_ADDRESSES
    engine = wasmtime.Engine(config)
    module = wasmtime.Module(engine, Path(__file__).with_name("solver.wasm").read_bytes())
    for each in engine, module:  # left to the interpreter's last moments, they print errors
        atexit.register(each.close)
    return engine, module


def _has_address_limit() -> bool:
    """Whether the address space is limited, as `ulimit -v` does on many clusters."""
    if sys.platform == "win32":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


def _prefer_huge_pages(memory: NDArray[np.uint8]) -> None:
    """Ask for huge pages: the table is read at random, so small ones cost most of the time."""
    if advice := getattr(mmap, "MADV_HUGEPAGE", None):  # only Linux has it
        start, size = ctypes.c_void_p(memory.ctypes.data), ctypes.c_size_t(memory.nbytes)
        ctypes.CDLL(None).madvise(start, size, advice)


def _signed(number: int) -> int:
    """WebAssembly's functions take 32 bits with a sign."""
    return number - 2**32 * (number >= 2**31)
