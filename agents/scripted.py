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
from doublecross.env import Board, IllegalMoveError, Positions
from doublecross.env.chains import free_sides
from doublecross.env.jit import compiled, compiled_with, uncompiled

Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]

_PLANNED_MOVES = 16


@dataclass(frozen=True, eq=False)
class LineKinds:
    """What the scripted bots see: masks, each `[N, L]`."""

    board: Board
    sides: Bytes  # [N, B + 1], how many of each box's are free
    free: Mask
    captures: Mask
    safe: Mask

    @classmethod
    def of(cls, positions: Positions) -> "LineKinds":
        board, free = positions.board, positions.lines ^ np.uint8(1)
        sides = np.full((len(positions), board.num_boxes + 1), 255, dtype=np.uint8)
        sides[:, :-1] = free_sides(board, positions.lines)
        fewest = sides[:, board.line_boxes].min(axis=2) * free
        return cls(board, sides, free.view(np.bool_), captures=fewest == 1, safe=fewest >= 3)

    @cached_property
    def cheapest(self) -> Mask:
        """The lines that give away the fewest boxes, where none captures or is safe."""
        free, tables = self.free.view(np.uint8), (self.board.box_lines, self.board.line_boxes)
        cheapest = np.zeros_like(self.safe)
        count = _given if len(free) > 1 else uncompiled(_given)  # a server need compile nothing
        for game in np.flatnonzero(free.any(axis=1) & ~(self.captures | self.safe).any(axis=1)):
            lines, sides = np.flatnonzero(free[game]).tolist(), self.sides[game]
            given = np.array([count(free[game], sides, line, *tables) for line in lines])
            cheapest[game, lines] = given == given.min()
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
        if not _plan(
            positions.lines ^ np.uint8(1), *skills, board.box_lines, board.line_boxes, rng, turns
        ):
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


@compiled
def _plan(
    free: Bytes,
    capture_rate: float,
    plays_safe: bool,
    counts_chains: bool,
    box_lines: Bytes,
    line_boxes: Bytes,
    rng: np.random.Generator,
    turns: NDArray[np.int64],
) -> bool:
    """Fill `turns` from `free` `[N, L]`, which is used up. False if some game has no free line."""
    num_lines, outside = free.shape[1], len(box_lines)
    sides = np.empty(outside + 1, dtype=np.uint8)  # how many of each box's sides are free
    listed = np.empty(num_lines + 1, dtype=np.uint8)

    def free_sides(game: int, box: int) -> int:
        count: int = (
            free[game, box_lines[box, 0]]
            + free[game, box_lines[box, 1]]
            + free[game, box_lines[box, 2]]
            + free[game, box_lines[box, 3]]
        )
        return count

    # The next two add to `found` without a branch, which would be unpredictable.
    def list_free(game: int) -> int:
        for _ in range(4):  # a lucky guess is just as uniform, and saves reading every line
            listed[0] = int(rng.random() * num_lines)
            if free[game, listed[0]]:
                return 1
        found = 0
        for line in range(num_lines):
            listed[np.uint64(found)] = line
            found += free[game, line]
        return found

    def list_by_fewest_sides(game: int, low: int, high: int) -> int:
        found = 0
        for line in range(num_lines):
            fewest = min(sides[line_boxes[line, 0]], sides[line_boxes[line, 1]])
            listed[np.uint64(found)] = line
            found += free[game, line] & (low <= fewest) & (fewest <= high)
        return found

    def list_cheapest(game: int) -> int:
        found, least = 0, outside
        for line in range(num_lines):
            if free[game, line]:
                given = _given(free[game], sides, line, box_lines, line_boxes)
                if given < least:
                    found, least = 0, given
                listed[found] = line
                found += given == least
        return found

    sides[outside] = 255
    for game in range(len(free)):
        for move in range(turns.shape[1]):
            found = 0
            if capture_rate > 0:
                can_capture = False
                for box in range(outside):
                    sides[box] = free_sides(game, box)
                    can_capture |= sides[box] == 1
                if can_capture and rng.random() < capture_rate:
                    found = list_by_fewest_sides(game, 1, 1)
                elif plays_safe:
                    found = list_by_fewest_sides(game, 3, 4)
            if not found:
                found = list_cheapest(game) if counts_chains else list_free(game)
            if not found:
                if move == 0:
                    return False
                break
            line = turns[game, move] = listed[int(rng.random() * found)]
            free[game, line] = 0
            first, second = line_boxes[line, 0], line_boxes[line, 1]
            if free_sides(game, first) and (second == outside or free_sides(game, second)):
                break
    return True


@compiled_with(inline="always")
def _given(free: Bytes, sides: Bytes, opening: int, box_lines: Bytes, line_boxes: Bytes) -> int:
    """How many boxes a greedy opponent takes after `opening`, when none can be taken yet.

    The captures run outwards from the line's two ends, through boxes with two free sides. If both
    runs stop at one box with three, that falls too, and a third run leaves by its last side.
    """

    def across(line: int, box: int) -> int:
        return int(line_boxes[line, 0]) + int(line_boxes[line, 1]) - box

    def other_side(box: int, first: int, second: int) -> int:
        found = 0
        for side in range(4):
            line = box_lines[box, side]
            found += line * (free[line] & (line != first) & (line != second))
        return found

    def run(line: int, box: int) -> tuple[int, int, int]:
        """How many boxes fall, the line by which the run ends, and the box that it stops at."""
        fallen = 0
        while sides[box] == 2:
            line = other_side(box, line, line)
            box, fallen = across(line, box), fallen + 1
            if line == opening:
                break
        return fallen, line, box

    taken, first, stop = run(opening, int(line_boxes[opening, 0]))
    if taken and first == opening:  # a loop
        return taken
    more, second, other_stop = run(opening, int(line_boxes[opening, 1]))
    if stop == other_stop and sides[stop] == 3:
        last = other_side(stop, first, second)
        more += 1 + run(last, across(last, stop))[0]
    return taken + more
