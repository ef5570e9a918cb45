"""The compiled twin of `boxes.describe`, several times faster on a CPU.

`boxes.py` is the definition and the only one that is exported. A test holds the two equal.
"""

import numpy as np
import torch
from numpy.typing import NDArray

from doublecross.agents.network.features.boxes import (
    BOX,
    BOX_FEATURES,
    GLOBAL_FEATURES,
    LINE,
    LINE_FEATURES,
    OVERALL,
    Features,
)
from doublecross.env import Board
from doublecross.env.jit import compiled

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]
Floats = NDArray[np.float32]

# The columns of the table of chains.
_LENGTH, _OPEN_ENDS, _LINKS, _BORDER_ENDS = range(4)


def describe_compiled(board: Board, lines: Bytes, lead: Ints) -> Features:
    """The features of `lines` `[N, L]` and `lead` `[N]`."""
    count, boxes = len(lines), board.num_boxes
    shapes = (
        (boxes, BOX_FEATURES),
        (board.num_lines, LINE_FEATURES),
        (GLOBAL_FEATURES,),
        (boxes, boxes),
        (boxes, boxes),
        (boxes,),
    )
    free = lines ^ np.uint8(1)
    out = [np.zeros((count, *shape), dtype=np.float32) for shape in shapes]
    _describe(free, lead, board.line_boxes, *out)
    return Features(*map(torch.from_numpy, (*out, free.astype(np.float32))))


@compiled
def _describe(
    free: Bytes,
    lead: Ints,
    line_boxes: Bytes,
    boxes: Floats,
    lines: Floats,
    overall: Floats,
    neighbours: Floats,
    chain_mean: Floats,
    unclaimed: Floats,
) -> None:
    outside = boxes.shape[1]
    # Each has a last row for the outside, which stays empty. A box in no chain points at that row.
    sides, to_border, links, chain = np.zeros((4, outside + 1), dtype=np.int64)
    chains = np.zeros((outside + 1, 4), dtype=np.int64)
    for n in range(len(free)):
        _find_chains(free[n], line_boxes, sides, to_border, links, chain, chains, neighbours[n])
        long_chains = loops = short_chains = 0
        for box in range(outside):
            row = boxes[n, box]
            if sides[box]:
                unclaimed[n, box] = row[BOX.one_free_side + sides[box] - 1] = 1
                row[BOX.free_border_sides] = to_border[box]
            if chain[box] == outside:
                continue
            length, open_ends = chains[chain[box], _LENGTH], chains[chain[box], _OPEN_ENDS]
            loop = chains[chain[box], _LINKS] == 2 * length
            if length <= 4:
                row[BOX.in_single + length - 1] = 1
            row[BOX.length], row[BOX.in_loop], row[BOX.in_long] = length / 8, loop, length > 2
            row[BOX.half_open], row[BOX.both_open] = open_ends == 1, open_ends == 2
            row[BOX.border_ends], row[BOX.inner] = chains[chain[box], _BORDER_ENDS], links[box] == 2
            for other in range(outside):
                chain_mean[n, box, other] = (chain[other] == chain[box]) / length
            if chain[box] == box and open_ends == 0:
                loops += loop
                long_chains += length > 2 and not loop
                short_chains += length <= 2

        safe = _describe_lines(free[n], line_boxes, sides, chain, chains, lines[n])
        row, free_count = overall[n], free[n].sum()
        row[OVERALL.free_lines], row[OVERALL.odd_free_lines] = free_count / 32, free_count % 2
        row[OVERALL.safe_lines], row[OVERALL.odd_safe_lines] = safe / 16, safe % 2
        row[OVERALL.long_chains], row[OVERALL.odd_long_chains] = long_chains / 2, long_chains % 2
        row[OVERALL.short_chains] = short_chains / 2
        row[OVERALL.odd_short_chains] = short_chains % 2
        row[OVERALL.loops], row[OVERALL.any_safe] = loops / 2, safe > 0
        row[OVERALL.unclaimed], row[OVERALL.lead] = unclaimed[n].sum() / 16, lead[n] / 16
        row[OVERALL.any_capture] = lines[n, :, LINE.captures].max()
        row[OVERALL.any_double_deal] = lines[n, :, LINE.double_deals].max()


@compiled
def _find_chains(
    free: Bytes,
    line_boxes: Bytes,
    sides: Ints,
    to_border: Ints,
    links: Ints,
    chain: Ints,
    chains: Ints,
    neighbours: Floats,
) -> None:
    """Fill the tables for one position. A chain is numbered by its lowest box."""
    outside = len(sides) - 1
    sides[:] = to_border[:] = links[:] = chains[:] = 0
    for line in range(len(free)):
        first, second = line_boxes[line, 0], line_boxes[line, 1]
        sides[first] += free[line]
        if second == outside:
            to_border[first] += free[line]
        else:
            sides[second] += free[line]
            neighbours[first, second] = neighbours[second, first] = free[line]
    for box in range(outside + 1):
        chain[box] = box if 1 <= sides[box] <= 2 else outside
    for line in range(len(free)):
        first, second = line_boxes[line, 0], line_boxes[line, 1]
        if free[line] and chain[first] != outside and chain[second] != outside:
            links[first] += 1
            links[second] += 1
            kept, merged = min(chain[first], chain[second]), max(chain[first], chain[second])
            for box in range(merged, outside):
                chain[box] = kept if chain[box] == merged else chain[box]
    for box in range(outside):
        if chain[box] != outside:
            chains[chain[box], _LENGTH] += 1
            chains[chain[box], _OPEN_ENDS] += sides[box] == 1
            chains[chain[box], _LINKS] += links[box]
            chains[chain[box], _BORDER_ENDS] += to_border[box]


@compiled
def _describe_lines(
    free: Bytes, line_boxes: Bytes, sides: Ints, chain: Ints, chains: Ints, out: Floats
) -> int:
    """Fill `out` `[L, LINE_FEATURES]`, and return the number of safe lines."""
    outside = len(sides) - 1
    safe_count, least = 0, np.inf
    for line in range(len(free)):
        if not free[line]:
            continue
        captured = thirds = opened = pairs = deals = 0
        for end in range(2):
            box = line_boxes[line, end]
            length, open_ends = chains[chain[box], _LENGTH], chains[chain[box], _OPEN_ENDS]
            captured += sides[box] == 1
            thirds += sides[box] == 2
            opened += length * (open_ends == 0)
            pairs += length == 2 and open_ends == 0
            deals += sides[box] == 2 and length == 2 * open_ends
        safe, given = captured + thirds == 0, opened / max(thirds, 1)
        safe_count += safe
        if 0 < given < least:
            least = given
        row = out[line]
        row[LINE.captures], row[LINE.captures_two] = captured > 0, captured == 2
        row[LINE.safe], row[LINE.border] = safe, line_boxes[line, 1] == outside
        row[LINE.boxes_given] = given / 8
        row[LINE.gives_one], row[LINE.gives_two] = given == 1, given == 2
        row[LINE.double_deals], row[LINE.splits_pair] = deals and not captured, pairs == 2
    for line in range(len(free)):
        out[line, LINE.gives_fewest] = out[line, LINE.boxes_given] == least / 8
    return safe_count
