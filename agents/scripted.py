"""Random, Easy, Medium and Hard: compiled, batched, and fixed for good.

Ratings are anchored to these bots, so their behaviour never changes. Each breaks ties uniformly,
and none double-deals on purpose.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.policy import evenly
from doublecross.core.rules import on_offer
from doublecross.env import Board, IllegalMoveError, Positions
from doublecross.env.captures import boxes_given_by_line, plan_greedy_turns
from doublecross.env.chains import free_sides

Mask = NDArray[np.bool_]

_PLANNED_MOVES = 16


@dataclass(frozen=True, eq=False)
class LineKinds:
    """What the scripted bots see: masks, each `[N, L]`."""

    board: Board
    free: Mask
    captures: Mask
    safe: Mask

    @classmethod
    def of(cls, positions: Positions) -> "LineKinds":
        board, free = positions.board, positions.lines ^ np.uint8(1)
        sides = np.full((len(positions), board.num_boxes + 1), 255, dtype=np.uint8)
        sides[:, :-1] = free_sides(board, positions.lines)
        fewest = sides[:, board.line_boxes].min(axis=2) * free
        return cls(board, free.view(np.bool_), captures=fewest == 1, safe=fewest >= 3)

    @cached_property
    def cheapest(self) -> Mask:
        """The lines that give away the fewest boxes, where none captures or is safe."""
        asked = self.free & ~(self.captures | self.safe).any(axis=1, keepdims=True)
        lines = (~self.free).view(np.uint8)
        if len(lines) != 1:
            given = boxes_given_by_line(self.board, lines, asked)
        else:  # in NumPy, so that a server need compile nothing
            given, after = np.zeros_like(lines), lines | np.eye(lines.shape[1], dtype=np.uint8)
            given[asked] = [on_offer(self.board, after[line]) for line in asked.nonzero()[1]]
        cheapest: Mask = asked & (given == given.min(1, where=asked, initial=255, keepdims=True))
        return cheapest


def _first_not_empty(first: Mask, second: Mask) -> Mask:
    return np.where(first.any(axis=1, keepdims=True), first, second)


@dataclass(frozen=True)
class ScriptedAgent:
    """A bot that captures, else plays safe, else gives away least, as far as it has each skill.

    Attributes:
        capture_rate: How often it takes a box when it can.
        plays_safe: Whether it avoids giving a box its third side.
        counts_chains: Whether, with no safe line left, it gives away the fewest boxes.
    """

    name: str
    capture_rate: float
    plays_safe: bool = False
    counts_chains: bool = False

    games_at_once: ClassVar[int] = 2048

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        return self._plan(positions, rng, 1)[:, 0]

    def probabilities(self, positions: Positions) -> NDArray[np.float64]:
        """`[N, L]`: the chance that it draws each line."""
        kinds = LineKinds.of(positions)
        quiet = kinds.free
        if self.counts_chains:
            quiet = _first_not_empty(kinds.cheapest, quiet)
        if self.plays_safe:
            quiet = _first_not_empty(kinds.safe, quiet)
        eager = _first_not_empty(kinds.captures, quiet)
        return self.capture_rate * evenly(eager) + (1 - self.capture_rate) * evenly(quiet)

    def plan_turns(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        """`[N, K]`: the start of each turn, which nearly always is all of it, padded with -1."""
        return self._plan(positions, rng, _PLANNED_MOVES)

    def _plan(
        self, positions: Positions, rng: np.random.Generator, moves: int
    ) -> NDArray[np.int64]:
        board = positions.board
        turns = np.full((len(positions), moves), -1, dtype=np.int64)
        skills = self.capture_rate, self.plays_safe, self.counts_chains
        tables = board.box_lines, board.line_boxes
        if not plan_greedy_turns(positions.lines.copy(), *skills, *tables, rng, turns):
            raise IllegalMoveError(f"{self.name} has no move: the game is over")
        return turns


SCRIPTED = {
    "random": ScriptedAgent("Random", capture_rate=0.0),
    "easy": ScriptedAgent("Easy", capture_rate=0.6),
    "medium": ScriptedAgent("Medium", capture_rate=1.0, plays_safe=True),
    "hard": ScriptedAgent("Hard", capture_rate=1.0, plays_safe=True, counts_chains=True),
}
YARDSTICKS = ("easy", "medium", "hard")
"""The scripted bots that training and the ladder are measured against, weakest first."""
