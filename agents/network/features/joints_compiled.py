"""The compiled twin of `joints.describe_joints`, with a batch's rows packed end to end.

`joints.py` is the definition and the only one that is exported. A test holds the two equal.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from doublecross.agents.network.features.extra import ExtraFeatures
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
from doublecross.env.jit import compiled, compiled_kernel

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Described = tuple[Floats, Floats, Floats, Index, Index, Index, Bytes, Ints]

_LENGTH = 2  # the table of chains has each one's two end boxes, and then this column
_LOOP = -1  # in place of both end boxes
_COUNT = -1  # a joint's row of neighbours ends with how many it has
_UNSEEN = -2  # a free line that has no chain yet; a drawn one has -1


def describe_joints_compiled(
    board: Board, lines: Bytes, lead: Ints, extra: ExtraFeatures | None = None
) -> JointFeatures:
    """The features of `lines` `[N, L]` and `lead` `[N]`."""
    chains, joints, overall, ends, position, chain_of, kinds, _ = describe_rows(
        board, lines, lead, extra
    )
    chains, joints, overall = (_padded(rows, 0) for rows in (chains, joints, overall))
    free = (lines == 0).astype(np.float32)
    one_hot = np.eye(LINE_KINDS, dtype=np.float32).take(kinds.ravel(), 0) * free.reshape(-1, 1)
    return JointFeatures(
        chains=torch.from_numpy(chains),
        joints=torch.from_numpy(joints),
        overall=torch.from_numpy(overall),
        ends=PackedLinks(_padded(ends, -1), len(joints)),
        position=PackedLinks(_padded(position, -1), len(overall)),
        chain_of=PackedLinks(chain_of.reshape(-1, 1), len(chains)),
        kinds=torch.from_numpy(one_hot),
        free=torch.from_numpy(free),
    )


def describe_rows(
    board: Board, lines: Bytes, lead: Ints, extra: ExtraFeatures | None = None
) -> Described:
    """The same as arrays.

    Returns:
        The rows of the chains, joints and positions; each chain's two joints and its position;
        `[N, L]`, each line's chain and its kind; and `[N + 1, 2]`, each position's first chain and
        first joint. A joint or a chain that is not there is -1.
    """
    rows = _describe(lines, lead, board.box_lines, board.line_boxes)
    if extra is None:
        return rows
    chains, _, _, _, _, chain_of, *_ = rows
    return extra.append_packed(chains, chain_of, board, lines, lead), *rows[1:]


def _padded(rows: NDArray[Any], filling: int) -> NDArray[Any]:
    """Round up to one of a few sizes: in bfloat16, torch compiles a kernel for each it meets."""
    step = max(16, 1 << max(0, len(rows).bit_length() - (4 if len(rows) > 1024 else 2)))
    more = -len(rows) % step if len(rows) else step
    return np.concatenate([rows, np.full((more, rows.shape[1]), filling, rows.dtype)])


@compiled
def _describe(lines: Bytes, lead: Ints, box_lines: Bytes, line_boxes: Bytes) -> Described:
    (size, num_lines), boxes = lines.shape, len(box_lines)
    out = (
        np.empty((lines.size, CHAIN_FEATURES), np.float32),
        np.empty((size * boxes + 1, JOINT_FEATURES), np.float32),
        np.empty((size, GLOBAL_FEATURES), np.float32),
        np.empty((lines.size, 2), np.int32),
        np.empty((lines.size, 1), np.int32),
        np.empty((size, num_lines), np.int32),
        np.empty((size, num_lines), np.uint8),
        np.empty((size + 1, 2), np.int64),
    )
    by_box, table = np.empty((3, boxes + 1), np.int64), np.empty((num_lines, 3), np.int64)
    neighbours, between = np.empty((boxes, 5), np.uint8), np.empty((boxes, boxes), np.uint8)
    scratch = by_box, table, neighbours, between, np.empty((2, 4), np.int64)
    chains, joints = _fill(lines, lead, box_lines, line_boxes, scratch, out)
    return (out[0][:chains], out[1][:joints], out[2], out[3][:chains], out[4][:chains], *out[5:])


@compiled_kernel
def _fill(
    lines: Bytes,
    lead: Ints,
    box_lines: Bytes,
    line_boxes: Bytes,
    scratch: tuple[Ints, Ints, Bytes, Bytes, Ints],
    out: Described,
) -> tuple[int, int]:
    """Returns how many chains and joints there are."""
    chains, joints, overall, ends, position, chain_of, kinds, starts = out
    by_box, table, neighbours, between, lengths = scratch
    # For each box: its free sides, the sum of their numbers, and its row if it is a joint.
    sides, way_out, joint_of = by_box[0], by_box[1], by_box[2]
    outside = len(box_lines)  # the outside comes last, so index `_LOOP` (-1) reads it too
    sides[outside], joint_of[outside] = 0, -1
    starts[0, 0] = starts[0, 1] = 0
    first_chain, joint_rows = starts[0, 0], starts[0, 1]
    for n in range(len(lines)):
        # Numba would compile again for a literal 0.
        first_joint, free_lines = joint_rows, starts[0, 0]
        for box in range(outside):  # without a branch, which would be unpredictable
            count = total = 0
            for side in range(4):
                is_free = int(lines[n, box_lines[box, side]] == 0)
                count, total = count + is_free, total + is_free * box_lines[box, side]
            sides[box], way_out[box], is_joint = count, total, (count != 0) & (count != 2)
            joints[joint_rows, JOINT.one_free_side] = count == 1
            joints[joint_rows, JOINT.three_free_sides] = count == 3
            joints[joint_rows, JOINT.four_free_sides] = count == 4
            joint_of[box] = joint_rows if is_joint else -1
            joint_rows += is_joint
        for line in range(len(line_boxes)):
            a, b = sides[line_boxes[line, 0]], sides[line_boxes[line, 1]]
            quiet = KIND.inner if (a == 2) & (b == 2) else KIND.end
            kinds[n, line] = KIND.captures if (a == 1) | (b == 1) else quiet
            chain_of[n, line] = -1 if lines[n, line] else _UNSEEN
            free_lines += 1 - np.int64(lines[n, line])

        count = _find_chains(line_boxes, sides, way_out, first_chain, table, chain_of[n])
        for chain in range(count):
            position[first_chain + chain, 0] = n
            for end in range(2):
                ends[first_chain + chain, end] = joint_of[table[chain, end]]

        own = chains[first_chain : first_chain + count]
        _describe_chains(table, sides, own)
        _count_cycles(table, sides, neighbours, between, own)
        _describe_whole(own, free_lines, joint_rows - first_joint, lead[n], lengths, overall[n])
        first_chain += count
        starts[n + 1, 0], starts[n + 1, 1] = first_chain, joint_rows
    return first_chain, joint_rows


@compiled_kernel
def _find_chains(
    line_boxes: Bytes, sides: Ints, way_out: Ints, first: int, table: Ints, chain_of: Index
) -> int:
    """Fill the `table` of chains, and number them from `first` in `chain_of`. Return how many."""
    count = 0
    for start in range(len(chain_of)):
        if chain_of[start] != _UNSEEN:
            continue
        chain_of[start], length = first + count, 0
        for end in range(2):
            line, box = start, int(np.int64(line_boxes[start, end]))
            while sides[box] == 2:
                line = way_out[box] - line
                if chain_of[line] != _UNSEEN:  # both ends of a loop meet, and one counts the box
                    box, length = _LOOP, length + 1 - end
                else:
                    chain_of[line], length = first + count, length + 1
                    box = int(np.int64(line_boxes[line, 0]) + np.int64(line_boxes[line, 1]) - box)
            table[count, end] = box
        table[count, _LENGTH] = length
        count += 1
    return count


@compiled_kernel
def _describe_chains(table: Ints, sides: Ints, out: Floats) -> None:
    outside, least = len(sides) - 1, np.inf
    for chain in range(len(out)):
        row, a, b, length = out[chain], table[chain, 0], table[chain, 1], table[chain, _LENGTH]
        row[:] = 0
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


@compiled_kernel
def _count_cycles(table: Ints, sides: Ints, neighbours: Bytes, between: Bytes, out: Floats) -> None:
    """Count the short cycles through each chain.

    Two of the arguments are scratch arrays, for each joint's neighbours and for the number of
    chains between two joints.
    """
    for box in range(len(between)):
        neighbours[box, _COUNT] = 0
        between[box][:] = 0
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
                # Leave out the walks that return through `a`.
                squares -= np.int64(between[b, a]) * between[a, x]
        out[chain, CHAIN.has_twin] = between[a, b] > 1
        out[chain, CHAIN.triangles] = min(triangles, 2)
        out[chain, CHAIN.squares] = min(squares, 2)


@compiled_kernel
def _describe_whole(
    chains: Floats, free_lines: int, joints: int, lead: int, scratch: Ints, out: Floats
) -> None:
    closed, alone = scratch[0], scratch[1]  # by length, with the long ones last
    closed[:] = alone[:] = 0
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
