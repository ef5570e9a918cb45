"""What an agent sees, and what an agent is."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from doublecross.core.board import Board
from doublecross.core.errors import DoublecrossError

board_of = lru_cache(typed=True)(Board)  # checking a size costs more than a small batch of moves


@dataclass(frozen=True, eq=False)
class Positions:
    """A batch of positions on one board, each seen from its mover's side.

    Attributes:
        lines: `[N, L]`, 1 where a line is drawn.
        lead: `[N]`, the mover's boxes minus the opponent's.
    """

    rows: int
    cols: int
    lines: NDArray[np.uint8]
    lead: NDArray[np.int64]

    def __post_init__(self) -> None:
        # Compiled code does not check bounds, so shapes and types are settled here.
        lines = np.ascontiguousarray(self.lines, dtype=np.uint8)
        lead = np.ascontiguousarray(self.lead, dtype=np.int64)
        width = self.board.num_lines
        if lead.ndim != 1 or lines.shape != (len(lead), width):
            raise DoublecrossError(
                f"expected lines of shape [N, {width}] and lead of shape [N] on {self.board}, "
                f"got {list(lines.shape)} and {list(lead.shape)}"
            )
        if lines.max(initial=0) > 1:
            raise DoublecrossError("lines must hold only 0 (free) and 1 (drawn)")
        object.__setattr__(self, "lines", lines)
        object.__setattr__(self, "lead", lead)

    @property
    def board(self) -> Board:
        return board_of(self.rows, self.cols)

    def __len__(self) -> int:
        return len(self.lead)


@runtime_checkable
class Agent(Protocol):
    """Anything that plays: a scripted bot, a network, or a user's own class."""

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.integer[Any]]:
        """Return `[N]`, one free line for each position. All randomness comes from `rng`."""
        ...


@runtime_checkable
class PlansTurns(Protocol):
    """An agent that can give a whole turn at once, which saves a call for every capture."""

    def plan_turns(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        """Return `[N, K]`: the first lines of each turn, padded with -1."""
        ...
