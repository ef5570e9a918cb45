"""Features of lines and chains that a person sees at a glance, and an MLP cannot work out."""

import numpy as np
from numpy.typing import NDArray

from doublecross.core.board import Board
from doublecross.env.captures import boxes_given_by_line
from doublecross.env.chains import free_sides
from doublecross.env.jit import compiled, compiled_kernel
from doublecross.env.positions import Positions

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]

TAKES, GIVES, CHAIN, LOOP = range(4)  # the planes of `describe_lines`
_PLANES, _TOTALS = 8, 9


def describe_lines(board: Board, lines: Bytes) -> tuple[Bytes, Bytes]:
    """For `[N, L]` lines, four counts for each free line `[N, 4, L]`, and the chains' `[N, 4]`.

    A line has the boxes that it takes; if it takes none, those that the opponent can then take in
    one turn; the length of its chain; and whether that is a loop. The chains are counted by kind:
    of one box, of two, longer, and loops.
    """
    planes, chains = _describe(lines, free_sides(board, lines), board.box_lines, board.line_boxes)
    takes = planes[:, TAKES] > 0
    may_give = (planes[:, CHAIN] > 0) | takes.any(axis=1, keepdims=True)
    planes[:, GIVES] = boxes_given_by_line(board, lines, (lines == 0) & ~takes & may_give)
    return planes, chains


def count_features(board: Board) -> int:
    return _PLANES * board.num_lines + _TOTALS


def observe_features(positions: Positions) -> NDArray[np.float32]:
    """`[N, 8L + 9]`, each from -1 to 1: what an environment gives with `observation="features"`."""
    board, free = positions.board, positions.lines == 0
    planes, chains = describe_lines(board, positions.lines)
    takes, gives, length, loop = planes.swapaxes(0, 1)
    quiet = free & (takes == 0)
    cheapest = quiet & (gives == gives.min(1, where=quiet, initial=255, keepdims=True))
    boxes, long_chains = board.num_boxes, chains[:, 2]
    per_line = [
        free,
        takes / 2,
        quiet & (gives == 0),
        gives / boxes,
        cheapest,
        length / boxes,
        loop,
    ]
    per_line.append((takes > 0) & (length == 2))
    safe_lines = per_line[2].sum(1)
    totals = [positions.lead / boxes, free.mean(1), safe_lines / board.num_lines, safe_lines % 2]
    totals += [*(chains.T / boxes), long_chains % 2]
    return np.concatenate([*per_line, np.stack(totals, axis=1)], axis=1, dtype=np.float32)


@compiled
def _describe(
    lines: Bytes, sides: Ints, box_lines: Bytes, line_boxes: Bytes
) -> tuple[Bytes, Bytes]:
    count, num_lines = lines.shape
    outside = len(box_lines)
    planes, chains = np.zeros((count, 4, num_lines), np.uint8), np.zeros((count, 4), np.uint8)
    members, seen = np.empty(outside, np.int64), np.empty(outside, np.bool_)
    for n in range(count):
        seen[:] = False
        for first in range(outside):
            if not seen[first] and 1 <= sides[n, first] <= 2:
                size, links = _gather(
                    first, lines[n], sides[n], box_lines, line_boxes, seen, members
                )
                is_loop = links == 2 * size
                chains[n, 3 if is_loop else min(size, 3) - 1] += 1
                for box in members[:size]:
                    for line in box_lines[box]:
                        if not lines[n, line]:
                            planes[n, CHAIN, line], planes[n, LOOP, line] = size, is_loop
                            planes[n, TAKES, line] += sides[n, box] == 1
    return planes, chains


@compiled_kernel
def _gather(
    first: int,
    lines: Bytes,
    sides: Ints,
    box_lines: Bytes,
    line_boxes: Bytes,
    seen: NDArray[np.bool_],
    members: Ints,
) -> tuple[int, int]:
    """Put a box's chain in `members`. Return its size, and how many sides join two of them."""
    members[0], seen[first] = first, True
    size, links, done = 1, 0, 0
    while done < size:
        box = members[done]
        done += 1
        for line in box_lines[box]:
            other = np.int64(line_boxes[line, 0]) + np.int64(line_boxes[line, 1]) - box
            if not lines[line] and other != len(sides) and sides[other] <= 2:
                links += 1
                if not seen[other]:
                    members[size], seen[other] = other, True
                    size += 1
    return size, links
