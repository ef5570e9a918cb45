"""Random, Easy, Medium and Hard: compiled, batched, and fixed for good.

Ratings are anchored to these bots, so their behaviour never changes. Each breaks ties uniformly,
and none double-deals on purpose.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from doublecross.env import IllegalMoveError, Positions
from doublecross.env.jit import compiled

Bytes = NDArray[np.uint8]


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

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        board, count = positions.board, len(positions)
        candidates = positions.lines ^ 1
        if self.capture_rate > 0:
            captures = rng.random(count) < self.capture_rate
            _narrow(
                candidates,
                captures,
                self.plays_safe,
                self.counts_chains,
                board.box_lines,
                board.line_boxes,
            )
        moves = _pick(candidates, rng.random(count))
        if moves.min(initial=0) < 0:
            raise IllegalMoveError(f"{self.name} has no move: the game is over")
        return moves


SCRIPTED = {
    "random": ScriptedAgent("Random", capture_rate=0.0),
    "easy": ScriptedAgent("Easy", capture_rate=0.6),
    "medium": ScriptedAgent("Medium", capture_rate=1.0, plays_safe=True),
    "hard": ScriptedAgent("Hard", capture_rate=1.0, plays_safe=True, counts_chains=True),
}
YARDSTICKS = ("easy", "medium", "hard")
"""The scripted bots that training and the ladder are measured against, weakest first."""


@compiled
def _pick(candidates: Bytes, draws: NDArray[np.float64]) -> NDArray[np.int64]:
    """`[N]`: one of each row's candidates, uniformly, or -1 where there is none."""
    count, num_lines = candidates.shape
    moves = np.empty(count, dtype=np.int64)
    listed = np.empty(num_lines + 1, dtype=np.int64)
    for game in range(count):
        found = np.uint64(0)
        for line in range(num_lines):  # without a branch, which would be unpredictable
            listed[found] = line
            found += candidates[game, line]
        moves[game] = listed[int(draws[game] * found)] if found else -1
    return moves


@compiled
def _narrow(
    free: Bytes,
    captures: NDArray[np.bool_],
    plays_safe: bool,
    counts_chains: bool,
    box_lines: Bytes,
    line_boxes: Bytes,
) -> None:
    """Leave only the bot's preferred lines in `free`, `[N, L]`."""
    count, num_lines = free.shape
    num_boxes = len(box_lines)
    sides = np.empty(num_boxes + 1, dtype=np.uint8)  # free sides of each box, then the outside
    sides[num_boxes] = 255
    fewest = np.empty(num_lines, dtype=np.uint8)  # of a free line's two boxes; 0 if it is drawn
    given = np.empty(num_lines, dtype=np.uint8)
    for game in range(count):
        row = free[game]
        can_capture = False
        for box in range(num_boxes):
            sides[box] = (
                row[box_lines[box, 0]]
                + row[box_lines[box, 1]]
                + row[box_lines[box, 2]]
                + row[box_lines[box, 3]]
            )
            can_capture |= sides[box] == 1
        most = 0
        for line in range(num_lines):
            fewest[line] = row[line] * min(sides[line_boxes[line, 0]], sides[line_boxes[line, 1]])
            most = max(most, fewest[line])

        if can_capture and captures[game]:
            for line in range(num_lines):
                row[line] = fewest[line] == 1
        elif plays_safe and most > 2:
            for line in range(num_lines):
                row[line] = fewest[line] > 2
        elif counts_chains and most > 0:
            for line in range(num_lines):
                given[line] = _given(row, sides, line, box_lines, line_boxes) if row[line] else 255
            least = given.min()
            for line in range(num_lines):
                row[line] = given[line] == least


@compiled
def _given(free: Bytes, sides: Bytes, opening: int, box_lines: Bytes, line_boxes: Bytes) -> int:
    """How many boxes a greedy opponent takes after `opening`, when none can be taken yet.

    The captures run outwards from the line's two ends until they meet a box with sides to spare,
    the border, or each other.
    """
    free, sides = free.copy(), sides.copy()
    outside = len(box_lines)
    free[opening] = 0
    sides[line_boxes[opening, 0]] -= 1
    sides[line_boxes[opening, 1]] -= 1
    taken = 0
    for end in range(2):
        box = line_boxes[opening, end]
        while box != outside and sides[box] == 1:
            side = 0
            while not free[box_lines[box, side]]:
                side += 1
            line = box_lines[box, side]
            beyond = line_boxes[line, 0] if line_boxes[line, 0] != box else line_boxes[line, 1]
            free[line] = 0
            sides[box] = 0
            sides[beyond] -= 1
            taken += 2 if sides[beyond] == 0 else 1
            box = beyond
    return taken
