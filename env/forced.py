"""Forced moves: captures that exact play always allows, so that nobody need ask a network."""

import numpy as np
from numpy.typing import NDArray

from doublecross.core.board import Board
from doublecross.env.jit import compiled

NONE = -1

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]


def forced_lines(board: Board, lines: Bytes) -> Ints:
    """`[N]`: a line that takes a box and keeps any chance to double-deal, or `NONE`."""
    return _forced(lines, board.box_lines, board.line_boxes)


def next_choices(
    board: Board, lines: Bytes, lead: Ints, moves: Ints
) -> tuple[Bytes, Ints, NDArray[np.bool_]]:
    """Play `moves` `[N]`, and then every forced capture.

    Returns:
        The lines, the lead of whoever is then to move, and whether that is the same player.
    """
    lines, lead = lines.copy(), lead.astype(np.int64)
    return lines, lead, _play_on(lines, lead, moves, board.box_lines, board.line_boxes)


@compiled
def _forced(lines: Bytes, box_lines: Bytes, line_boxes: Bytes) -> Ints:
    forced = np.empty(len(lines), dtype=np.int64)
    sides, way_out = np.zeros((2, len(box_lines) + 1), dtype=np.int64)
    for n in range(len(lines)):
        _survey(lines, n, box_lines, sides, way_out)
        forced[n] = _forced_line(line_boxes, sides, way_out)
    return forced


@compiled
def _play_on(
    lines: Bytes, lead: Ints, moves: Ints, box_lines: Bytes, line_boxes: Bytes
) -> NDArray[np.bool_]:
    same, outside = np.ones(len(lines), dtype=np.bool_), len(box_lines)
    sides, way_out = np.zeros((2, outside + 1), dtype=np.int64)
    for n in range(len(lines)):
        _survey(lines, n, box_lines, sides, way_out)
        line = moves[n]
        while line != NONE:
            lines[n, line], boxes = 1, 0
            for end in range(2):
                box = line_boxes[line, end]
                if box != outside:
                    sides[box] -= 1
                    way_out[box] -= line
                    boxes += sides[box] == 0
            lead[n] += boxes
            if not boxes:
                lead[n], same[n] = -lead[n], False
            line = _forced_line(line_boxes, sides, way_out)
    return same


@compiled
def _survey(lines: Bytes, n: int, box_lines: Bytes, sides: Ints, way_out: Ints) -> None:
    """For each box, count its free lines, and add up their numbers."""
    for box in range(len(box_lines)):
        sides[box] = way_out[box] = 0
        for side in range(4):
            line = box_lines[box, side]
            sides[box] += lines[n, line] == 0
            way_out[box] += line * (lines[n, line] == 0)


@compiled
def _forced_line(line_boxes: Bytes, sides: Ints, way_out: Ints) -> int:
    for first in range(len(sides) - 1):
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
            return int(way_out[first])
    return NONE
