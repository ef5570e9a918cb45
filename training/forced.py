"""Forced moves: captures that exact play always allows, so that a game need not ask the network."""

import numpy as np
from numpy.typing import NDArray

from doublecross.env import Board
from doublecross.env.jit import compiled

NONE = -1

Bytes = NDArray[np.uint8]


def forced_lines(board: Board, lines: Bytes) -> NDArray[np.int64]:
    """`[N]`: a line that takes a box and keeps any chance to double-deal, or `NONE`."""
    return _forced(lines, board.box_lines, board.line_boxes)


@compiled
def _forced(lines: Bytes, box_lines: Bytes, line_boxes: Bytes) -> NDArray[np.int64]:
    outside = len(box_lines)
    forced = np.full(len(lines), NONE, dtype=np.int64)
    sides = np.zeros(outside + 1, dtype=np.int64)
    way_out = np.zeros(outside + 1, dtype=np.int64)  # the sum of a box's free lines
    for n in range(len(lines)):
        for box in range(outside):
            sides[box] = way_out[box] = 0
            for side in box_lines[box]:
                sides[box] += lines[n, side] == 0
                way_out[box] += side * (lines[n, side] == 0)
        for first in range(outside):
            if sides[first] != 1:
                continue
            box, line, boxes = first, way_out[first], 1
            while True:
                box = line_boxes[line, int(line_boxes[line, 0] == box)]
                if sides[box] != 2:
                    break
                line, boxes = way_out[box] - line, boxes + 1
            # Only the last two of a chain, or the last four of a loop, may be worth declining.
            if boxes != (3 if sides[box] == 1 else 2):
                forced[n] = way_out[first]
                break
    return forced
