"""Taking boxes, compiled: forced captures, what a line gives away, and a greedy player's turns.

They share this file because a compiled function may call only its own file's. Each works on a
`tally` `[2, B + 1]`, which has the count of each box's free sides, and the sum of their line
numbers. So a box with one free side names that side. The last column stands for the outside.
"""

import numpy as np
from numpy.typing import NDArray

from doublecross.core.board import Board
from doublecross.env.jit import compiled, compiled_kernel

NONE = -1

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]

_SIDES, _SUM = range(2)
_OUTSIDE_SIDES = 255  # more than any game draws


def forced_lines(board: Board, lines: Bytes) -> Ints:
    """`[N]`: a line that takes a box and keeps any chance to double-deal, or `NONE`.

    Exact play always allows such a capture, so nobody need ask a network.
    """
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


def boxes_given(board: Board, lines: Bytes, moves: NDArray[np.integer]) -> Ints:
    """`[N]`: how many boxes can be taken in one turn, once each of `moves` `[N]` is drawn."""
    asked = np.arange(board.num_lines) == moves[:, None]
    given: Ints = boxes_given_by_line(board, lines, asked).sum(axis=1, dtype=np.int64)
    return given


def boxes_given_by_line(board: Board, lines: Bytes, asked: NDArray[np.bool_]) -> Bytes:
    """`[N, L]`: the same for each free line that `asked` marks, and 0 for the others."""
    return _given_by_line(lines, asked, board.box_lines, board.line_boxes)


@compiled
def plan_greedy_turns(
    lines: Bytes,
    capture_rate: float,
    plays_safe: bool,
    counts_chains: bool,
    box_lines: Bytes,
    line_boxes: Bytes,
    rng: np.random.Generator,
    turns: Ints,
) -> bool:
    """Fill `turns` `[N, K]` with a scripted bot's moves, and draw them in `lines`.

    Returns False if some game has no free line.
    """
    num_lines, outside = lines.shape[1], len(box_lines)
    tally, spare = np.empty((2, 2, outside + 1), dtype=np.int64)
    listed = np.empty(num_lines + 1, dtype=np.uint8)

    # The next two add to `found` without a branch, which would be unpredictable.
    def list_free(game: int) -> int:
        for _ in range(4):  # a lucky guess is just as uniform, and saves reading every line
            listed[0] = int(rng.random() * num_lines)
            if not lines[game, listed[0]]:
                return 1
        found = 0
        for line in range(num_lines):
            listed[np.uint64(found)] = line
            found += lines[game, line] == 0
        return found

    def list_by_fewest_sides(game: int, low: int, high: int) -> int:
        found = 0
        for line in range(num_lines):
            fewest = min(tally[_SIDES, line_boxes[line, 0]], tally[_SIDES, line_boxes[line, 1]])
            listed[np.uint64(found)] = line
            found += (lines[game, line] == 0) & (low <= fewest) & (fewest <= high)
        return found

    def list_cheapest(game: int) -> int:
        found, least = 0, outside
        for line in range(num_lines):
            if not lines[game, line]:
                given = _given(line, tally, spare, line_boxes)
                if given < least:
                    found, least = 0, given
                listed[found] = line
                found += given == least
        return found

    for game in range(len(lines)):
        _count_sides(lines, game, box_lines, tally)
        for move in range(turns.shape[1]):
            found = 0
            if capture_rate > 0:
                can_capture = False
                for box in range(outside):
                    can_capture |= tally[_SIDES, box] == 1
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
            lines[game, line] = 1
            if not _draw(line, tally, line_boxes):
                break
    return True


@compiled
def _forced(lines: Bytes, box_lines: Bytes, line_boxes: Bytes) -> Ints:
    forced = np.empty(len(lines), dtype=np.int64)
    tally = np.empty((2, len(box_lines) + 1), dtype=np.int64)
    for n in range(len(lines)):
        _count_sides(lines, n, box_lines, tally)
        forced[n] = _forced_line(tally, line_boxes)
    return forced


@compiled
def _play_on(
    lines: Bytes, lead: Ints, moves: Ints, box_lines: Bytes, line_boxes: Bytes
) -> NDArray[np.bool_]:
    same = np.ones(len(lines), dtype=np.bool_)
    tally = np.empty((2, len(box_lines) + 1), dtype=np.int64)
    for n in range(len(lines)):
        _count_sides(lines, n, box_lines, tally)
        line = moves[n]
        while line != NONE:
            lines[n, line], boxes = 1, _draw(line, tally, line_boxes)
            lead[n] += boxes
            if not boxes:
                lead[n], same[n] = -lead[n], False
            line = _forced_line(tally, line_boxes)
    return same


@compiled
def _given_by_line(
    lines: Bytes, asked: NDArray[np.bool_], box_lines: Bytes, line_boxes: Bytes
) -> Bytes:
    given = np.zeros_like(lines)
    tally, spare = np.empty((2, 2, len(box_lines) + 1), dtype=np.int64)
    for n in range(len(lines)):
        _count_sides(lines, n, box_lines, tally)
        for line in range(lines.shape[1]):
            if asked[n, line]:
                given[n, line] = _given(line, tally, spare, line_boxes)
    return given


@compiled_kernel
def _count_sides(lines: Bytes, n: int, box_lines: Bytes, tally: Ints) -> None:
    for box in range(len(box_lines)):
        sides = total = 0
        for side in range(4):
            line = box_lines[box, side]
            sides += lines[n, line] == 0
            total += line * (lines[n, line] == 0)
        tally[_SIDES, box], tally[_SUM, box] = sides, total
    tally[_SIDES, -1], tally[_SUM, -1] = _OUTSIDE_SIDES, 0


@compiled_kernel
def _draw(line: int, tally: Ints, line_boxes: Bytes) -> int:
    """Returns the boxes that it takes."""
    taken = 0
    for end in range(2):
        box = line_boxes[line, end]
        tally[_SIDES, box] -= 1
        tally[_SUM, box] -= line
        taken += tally[_SIDES, box] == 0
    return taken


@compiled_kernel
def _given(line: int, tally: Ints, spare: Ints, line_boxes: Bytes) -> int:
    """Draw the line in a `spare` copy of the tally, and count the boxes that can then be taken."""
    for box in range(tally.shape[1]):
        spare[_SIDES, box], spare[_SUM, box] = tally[_SIDES, box], tally[_SUM, box]
    _draw(line, spare, line_boxes)
    taken = 0
    for first in range(tally.shape[1]):
        box = first
        while spare[_SIDES, box] == 1:
            side = spare[_SUM, box]
            taken += _draw(side, spare, line_boxes)
            box = line_boxes[side, int(line_boxes[side, 0] == box)]
    return taken


@compiled_kernel
def _forced_line(tally: Ints, line_boxes: Bytes) -> int:
    for first in range(tally.shape[1]):
        if tally[_SIDES, first] != 1:
            continue
        box, line, boxes = first, tally[_SUM, first], 1
        while True:
            box = line_boxes[line, int(line_boxes[line, 0] == box)]
            if tally[_SIDES, box] != 2:
                break
            line, boxes = tally[_SUM, box] - line, boxes + 1
        # Only the last two of a chain, or the last four of a loop, may be worth declining.
        if boxes != (3 if tally[_SIDES, box] == 1 else 2):
            return int(tally[_SUM, first])
    return NONE
