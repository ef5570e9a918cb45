"""The compiled twin of `joints.describe_joints`, with a batch's rows packed end to end.

`joints.py` is the definition and the only one that is exported. A test holds the two equal.
"""

import numpy as np
import torch
from numpy.typing import NDArray

from doublecross.agents.network.features.joints import (
    CHAIN,
    CHAIN_FEATURES,
    GLOBAL_FEATURES,
    JOINT,
    JOINT_FEATURES,
    KIND,
    LINE_KINDS,
    PARITY,
    TOTAL,
    JointFeatures,
)
from doublecross.agents.network.features.links import Index, PackedLinks
from doublecross.env import Board
from doublecross.env.jit import compiled

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]
Floats = NDArray[np.float32]

_LENGTH = 2  # the table of chains has each one's two end boxes, and then this column
_LOOP = -1  # in place of both end boxes
_COUNT = -1  # a joint's row of neighbours ends with how many it has
_JOINT_BY_SIDES = -1, JOINT.one_free_side, -1, JOINT.three_free_sides, JOINT.four_free_sides


def describe_joints_compiled(board: Board, lines: Bytes, lead: Ints) -> JointFeatures:
    """The features of `lines` `[N, L]` and `lead` `[N]`."""
    chains, joints, overall, kinds, ends, position, chain_of, starts = describe_rows(
        board, lines, lead
    )
    chain_rows, joint_rows = map(_padded, starts[-1].tolist())
    return JointFeatures(
        chains=torch.from_numpy(chains[:chain_rows]),
        joints=torch.from_numpy(joints[:joint_rows]),
        overall=torch.from_numpy(overall),
        ends=PackedLinks(ends[:chain_rows], joint_rows),
        position=PackedLinks(position[:chain_rows], len(overall)),
        chain_of=PackedLinks(chain_of, chain_rows),
        kinds=torch.from_numpy(kinds),
        free=torch.from_numpy((lines == 0).astype(np.float32)),
    )


def describe_rows(
    board: Board, lines: Bytes, lead: Ints
) -> tuple[Floats, Floats, Floats, Floats, Index, Index, Index, Ints]:
    """The same as arrays, with rows to spare; and last, each position's first chain and joint."""
    free = lines ^ np.uint8(1)
    most_chains = _padded(int(np.count_nonzero(free)))
    chains = np.zeros((most_chains, CHAIN_FEATURES), np.float32)
    joints = np.zeros((_padded(len(free) * board.num_boxes), JOINT_FEATURES), np.float32)
    overall = np.zeros((_padded(len(free)), GLOBAL_FEATURES), np.float32)
    kinds = np.zeros((free.size, LINE_KINDS), np.float32)
    ends, position, chain_of = (
        np.full(shape, -1, np.int32)
        for shape in ((most_chains, 2), (most_chains, 1), (free.size, 1))
    )
    starts = np.zeros((len(free) + 1, 2), np.int64)
    out = chains, joints, overall, kinds, ends, position, chain_of, starts
    _describe(free, lead, board.box_lines, board.line_boxes.astype(np.int64), *out)
    return out


def _padded(rows: int) -> int:
    """Round up to one of a few sizes: in bfloat16, torch compiles a kernel for each it meets."""
    step = max(16, 1 << max(0, rows.bit_length() - (4 if rows > 1024 else 2)))
    return -(-max(1, rows) // step) * step


@compiled
def _describe(
    free: Bytes,
    lead: Ints,
    box_lines: Bytes,
    line_boxes: Ints,
    chains: Floats,
    joints: Floats,
    overall: Floats,
    kinds: Floats,
    ends: Index,
    position: Index,
    chain_of: Index,
    starts: Ints,
) -> None:
    num_lines, outside = len(line_boxes), len(box_lines)
    sides = np.zeros(outside + 1, np.int64)  # the outside comes last, so `_LOOP` reads it too
    joint_of = np.full(outside + 1, -1, np.int64)
    table, number = np.empty((num_lines, 3), np.int64), np.empty(num_lines, np.int64)
    neighbours, between = np.empty((outside, 5), np.uint8), np.zeros((outside, outside), np.uint8)
    lengths = np.empty((2, 4), np.int64)
    first_chain = joint_rows = 0
    for n in range(len(free)):
        first_joint = joint_rows
        for box in range(outside):
            sides[box], joint_of[box] = 0, -1
            for side in range(4):
                sides[box] += free[n, box_lines[box, side]]
            if sides[box] not in (0, 2):
                joints[joint_rows, _JOINT_BY_SIDES[sides[box]]] = 1
                joint_of[box] = joint_rows
                joint_rows += 1

        count = _find_chains(free[n], box_lines, line_boxes, sides, table, number)
        for line in range(num_lines):
            if free[n, line]:
                a, b = sides[line_boxes[line, 0]], sides[line_boxes[line, 1]]
                quiet = KIND.inner if a == b == 2 else KIND.end
                kind = KIND.captures if a == 1 or b == 1 else quiet
                kinds[n * num_lines + line, kind] = 1
                chain_of[n * num_lines + line, 0] = first_chain + number[line]
        for chain in range(count):
            position[first_chain + chain, 0] = n
            for end in range(2):
                ends[first_chain + chain, end] = joint_of[table[chain, end]]

        own = chains[first_chain : first_chain + count]
        _describe_chains(table, sides, own)
        _count_cycles(table, sides, neighbours, between, own)
        _describe_whole(own, free[n].sum(), joint_rows - first_joint, lead[n], lengths, overall[n])
        first_chain += count
        starts[n + 1, 0], starts[n + 1, 1] = first_chain, joint_rows


@compiled
def _find_chains(
    free: Bytes, box_lines: Bytes, line_boxes: Ints, sides: Ints, table: Ints, number: Ints
) -> int:
    """Fill the `table` of chains and each free line's `number` in it. Return how many there are."""
    count = 0
    number[:] = -1
    for start in range(len(free)):
        if not free[start] or number[start] >= 0:
            continue
        number[start], length = count, 0
        for end in range(2):
            line, box = start, line_boxes[start, end]
            while sides[box] == 2:
                onward = -line
                for side in range(4):
                    onward += box_lines[box, side] * np.int64(free[box_lines[box, side]])
                if number[onward] == count:  # both ends of a loop meet, and one counts the box
                    box, length = _LOOP, length + 1 - end
                else:
                    line, number[onward], length = onward, count, length + 1
                    box = line_boxes[line, 0] + line_boxes[line, 1] - box
            table[count, end] = box
        table[count, _LENGTH] = length
        count += 1
    return count


@compiled
def _describe_chains(table: Ints, sides: Ints, out: Floats) -> None:
    outside, least = len(sides) - 1, np.inf
    for chain in range(len(out)):
        row, a, b, length = out[chain], table[chain, 0], table[chain, 1], table[chain, _LENGTH]
        row[min(CHAIN.length_0 + length, CHAIN.longer)] = 1
        row[CHAIN.length], row[CHAIN.loop], row[CHAIN.long] = length / 8, a == _LOOP, length > 2
        open_ends = (sides[a] == 1) + (sides[b] == 1)
        border = (a == outside) + (b == outside)
        three, four = (sides[a] == 3) + (sides[b] == 3), (sides[a] == 4) + (sides[b] == 4)
        row[CHAIN.one_border_end], row[CHAIN.two_border_ends] = border == 1, border == 2
        row[CHAIN.one_open_end], row[CHAIN.two_open_ends] = open_ends == 1, open_ends == 2
        row[CHAIN.one_three_way_end], row[CHAIN.two_three_way_ends] = three == 1, three == 2
        row[CHAIN.one_four_way_end], row[CHAIN.two_four_way_ends] = four == 1, four == 2
        row[CHAIN.ends_meet] = a == b and sides[a] > 0
        row[CHAIN.double_deal] = 0 < open_ends == length
        given = row[CHAIN.gives_fewest] = length * (a != _LOOP and not open_ends)  # compared below
        if 0 < given < least:
            least = given
    for chain in range(len(out)):
        out[chain, CHAIN.gives_fewest] = out[chain, CHAIN.gives_fewest] == least


@compiled
def _count_cycles(table: Ints, sides: Ints, neighbours: Bytes, between: Bytes, out: Floats) -> None:
    """Two are scratch: where each joint's chains lead, and how many lie between any two."""
    neighbours[:, _COUNT] = 0
    for chain in range(len(out)):
        a, b = table[chain, 0], table[chain, 1]
        if a != b and sides[a] and sides[b]:
            neighbours[a, neighbours[a, _COUNT]], neighbours[b, neighbours[b, _COUNT]] = b, a
            neighbours[a, _COUNT] += 1
            neighbours[b, _COUNT] += 1
            between[a, b] = between[b, a] = between[a, b] + 1
    for chain in range(len(out)):
        a, b = table[chain, 0], table[chain, 1]
        if a == b or not (sides[a] and sides[b]):
            continue
        triangles = squares = 0
        for i in range(np.uint64(neighbours[a, _COUNT])):
            x = neighbours[a, i]
            if x != b:
                triangles += between[b, x]
                for j in range(np.uint64(neighbours[x, _COUNT])):
                    squares += between[b, neighbours[x, j]]
                squares -= np.int64(between[b, a]) * between[a, x]  # those went back through a
        out[chain, CHAIN.has_twin] = between[a, b] > 1
        out[chain, CHAIN.triangles] = min(triangles, 2)
        out[chain, CHAIN.squares] = min(squares, 2)
    between[:] = 0


@compiled
def _describe_whole(
    chains: Floats, free_lines: int, joints: int, lead: int, scratch: Ints, out: Floats
) -> None:
    scratch[:] = 0
    closed, alone = scratch[0], scratch[1]  # by length, with the long ones last
    unclaimed, loops, controlled, opened, double_deal = joints, 0, 0, False, False
    for chain in range(len(chains)):
        row = chains[chain]
        length = int(8 * row[CHAIN.length])
        unclaimed += length
        if row[CHAIN.loop]:
            loops, controlled = loops + 1, controlled + length - 8
        elif row[CHAIN.one_open_end] or row[CHAIN.two_open_ends]:
            opened, double_deal = True, double_deal or row[CHAIN.double_deal] > 0
        else:
            closed[min(length, 3)] += 1
            alone[min(length, 3)] += row[CHAIN.two_border_ends] > 0
            controlled += (length - 4) * (length > 2)
    safe, singles, pairs, longs = closed[0], closed[1], closed[2], closed[3]
    lone_singles, lone_pairs, lone_longs = alone[1], alone[2], alone[3]
    out[TOTAL.free_lines], out[TOTAL.safe_lines] = free_lines / 32, safe / 8
    out[TOTAL.any_safe], out[TOTAL.any_open] = safe > 0, opened
    out[TOTAL.long_chains], out[TOTAL.loops] = longs / 2, loops
    out[TOTAL.singles], out[TOTAL.pairs] = singles / 4, pairs / 4
    out[TOTAL.unclaimed], out[TOTAL.lead] = unclaimed / 16, lead / 8
    out[TOTAL.any_double_deal] = double_deal
    out[TOTAL.spare_lines] = (np.int64(free_lines) - unclaimed) / 8
    out[TOTAL.joints], out[TOTAL.controlled_value] = joints / 8, controlled / 8
    out[TOTAL.lone_long_chains], out[TOTAL.close_lead] = lone_longs / 2, max(-2, min(2, lead)) / 2
    turns, shorts = np.int64(free_lines) + unclaimed, singles + pairs
    counts = (
        (PARITY.turns, turns),
        (PARITY.turns_and_longs, turns + longs),
        (PARITY.turns_longs_and_shorts, turns + longs + shorts),
        (PARITY.turns_longs_and_loops, turns + longs + loops),
        (PARITY.safe_and_shorts, safe + shorts),
        (PARITY.loops, loops),
        (PARITY.unclaimed, unclaimed),
        (PARITY.safe_lines, safe),
        (PARITY.lone_singles, lone_singles),
        (PARITY.lone_pairs, lone_pairs),
    )
    for column, count in counts:
        out[column] = 2 * (count % 2) - 1
