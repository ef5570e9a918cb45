"""The games that an imitation learns from. Its run keeps them, so they never change under it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from doublecross.arena.games.replays import games_before
from doublecross.env import Board
from doublecross.storage import (
    Count,
    Number,
    pack_tensors,
    reading,
    unpack_tensors,
    validated,
    write_atomically,
)
from doublecross.training.imitation.examples import Examples

FORMAT = 1
_COLUMNS = "moves", "chosen", "seats", "openings"

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Summary:
    """
    Attributes:
        held_out: So many of the first rows are never learnt from.
        opponents: For each bot by name, the finished games against it, and the points from those.
    """

    games: Count
    players: Count
    held_out: Count
    opponents: dict[str, tuple[Count, Number]]


@dataclass(frozen=True, eq=False)
class Demonstrations:
    """A row is one seat of one game. The rows are in no order, so any first few are a sample."""

    board: Board
    summary: Summary
    moves: Bytes  # [N, L]
    chosen: Bytes  # [N, L / 8]: a bit for each move, which is set if it is to be learnt
    seats: Bytes  # [N]
    openings: Bytes  # [N]

    @classmethod
    def load(cls, path: Path, board: Board) -> "Demonstrations":
        with reading(path, "run's games"):
            header, tensors = unpack_tensors(path, FORMAT)
            if tensors.keys() != set(_COLUMNS) or tensors["moves"].shape[1:] != (board.num_lines,):
                raise ValueError(f"it does not hold games on {board}")
            columns = (tensors[name].astype(np.uint8, copy=False) for name in _COLUMNS)
            return cls(board, validated(Summary, header), *columns)

    def save(self, path: Path) -> None:
        columns = {name: getattr(self, name) for name in _COLUMNS}
        write_atomically(path, pack_tensors({"format": FORMAT} | vars(self.summary), columns))

    def __str__(self) -> str:
        games, players = self.summary.games, self.summary.players
        return f"{games:,} games of " + ("one player" if players == 1 else f"{players:,} players")

    def is_copy_of(self, other: "Demonstrations") -> bool:
        """Whether they have the same rows, in any order."""
        return np.array_equal(self._sorted_rows(), other._sorted_rows())

    def _sorted_rows(self) -> NDArray[np.void]:
        rows = np.column_stack([getattr(self, name) for name in _COLUMNS])
        return np.sort(rows.view(f"V{rows.shape[1]}").ravel())

    def wanted(self, rows: Ints | slice) -> NDArray[np.bool_]:
        """`[N, L]`: which moves of these rows are to be learnt."""
        return np.unpackbits(self.chosen[rows], axis=1, count=self.board.num_lines).view(np.bool_)

    def draw(self, count: int, rng: np.random.Generator) -> Examples:
        """Any moves but those that are held out, each as likely as another."""
        running = self._moves_up_to
        picks = rng.integers(running[self.summary.held_out], running[-1], count)
        rows = running.searchsorted(picks, "right") - 1
        numbers = (self.wanted(rows).cumsum(axis=1) > (picks - running[rows])[:, None]).argmax(1)
        return self.examples(rows, numbers)

    def held_out(self) -> Examples:
        return self.examples(*self.wanted(slice(self.summary.held_out)).nonzero())

    def examples(self, rows: Ints, numbers: Ints) -> Examples:
        """The moves of these numbers, from 0, in these rows."""
        board, moves, each = self.board, self.moves[rows], np.arange(len(rows))
        before, after = (games_before(board, moves, n) for n in (numbers, board.num_lines))
        policy = np.zeros(moves.shape, np.float32)
        policy[each, moves[each, numbers]] = 1
        margin = after.score[each, before.mover] - after.score[each, 1 - before.mover]
        return Examples.of(before.positions(), policy, np.where(after.over, margin, np.nan))

    @cached_property
    def _moves_up_to(self) -> Ints:
        return np.append(0, np.bitwise_count(self.chosen).sum(axis=1, dtype=np.int64).cumsum())
