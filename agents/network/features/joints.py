"""What the `joint-graph` network sees of a position: the graph that decides who gets control.

A *joint* is a box with one, three or four free sides. A *chain* here is a run of two-sided boxes
between joints or the border, with all its lines; a lone line is a chain of length 0. Every free
line is in exactly one chain, and positions with the same graph have the same value.

This is the one definition, in torch so that it is exported inside the model. Stored weights depend
on every detail. A chain has the row of its lowest line, and a joint the row of its box; nothing
links to the other rows.

Shapes: N positions, B boxes, L lines.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from doublecross.agents.network.features.boxes import Geometry, exactly, odd
from doublecross.agents.network.features.links import DenseLinks, Links

CHAIN_FEATURES = 23
JOINT_FEATURES = 3
GLOBAL_FEATURES = 26
LINE_KINDS = 3


class JointFeatures(NamedTuple):
    chains: Tensor  # [rows, CHAIN_FEATURES]
    joints: Tensor  # [rows, JOINT_FEATURES]
    overall: Tensor  # [rows, GLOBAL_FEATURES]
    ends: Links  # from each chain to the joints at its ends
    position: Links  # from each chain to its row of `overall`
    chain_of: Links  # from each line to its chain
    kinds: Tensor  # [N, L, LINE_KINDS]: it captures, lies inside its chain, or ends it
    free: Tensor  # [N, L]


def describe_joints(tables: Geometry, lines: Tensor, lead: Tensor) -> JointFeatures:
    """The features of `lines` `[N, L]` and `lead` `[N]`, both float32.

    Every count is a small integer, which float32 holds exactly, so all runtimes agree on each
    comparison.
    """
    free = 1 - lines
    sides = free @ tables.incidence
    joints = torch.stack([exactly(sides, count) for count in (1, 3, 4)], dim=2)
    two, touches = exactly(sides, 2), tables.incidence * free[:, :, None]
    chain_of = _chains(touches * two[:, None], free, tables)
    members = chain_of.transpose(1, 2)
    is_chain = members.sum(2).clamp(max=1)

    thirds = two @ tables.incidence.T * free
    captures = (joints[:, :, 0] @ tables.incidence.T * free).clamp(max=1)
    inner = exactly(thirds, 2)
    kinds = torch.stack([captures, inner, free - captures - inner], dim=2)

    ends = members @ (touches * joints.sum(2)[:, None])
    totals = members @ torch.stack([thirds / 2, free * tables.border], dim=2)
    length, to_border = totals.unbind(2)
    open_ends, to_three, to_four = (ends @ joints).unbind(2)
    lengths = [exactly(length, count) * is_chain for count in range(5)]
    long = (length - 2).clamp(0, 1)
    loop = is_chain * exactly(to_border + ends.sum(2), 0)
    closed = is_chain * exactly(open_ends, 0) - loop
    opened = open_ends.clamp(max=1)
    double_deal = opened * exactly(length, open_ends)
    given = closed * length
    least = (given + 99 * exactly(given, 0)).amin(1, keepdim=True)

    chains = [*lengths, (length - 4).clamp(0, 1), length / 8, loop, long]
    for count in (to_border, open_ends, to_three, to_four):
        chains += [exactly(count, 1), exactly(count, 2)]
    chains += [exactly(ends, 2).sum(2), double_deal, exactly(given, least)]
    chains += _cycles(exactly(ends, 1), tables.identity)

    free_lines, unclaimed, loops = free.sum(1), sides.clamp(max=1).sum(1), loop.sum(1)
    safe, singles, pairs, longs = ((closed * kind).sum(1) for kind in (*lengths[:3], long))
    alone = exactly(to_border, 2)
    controlled = (closed * long * (length - 4) + loop * (length - 8)).sum(1)
    overall = [free_lines / 32, safe / 8, safe.clamp(max=1), opened.amax(1), longs / 2, loops]
    overall += [singles / 4, pairs / 4, unclaimed / 16, lead / 8, double_deal.amax(1)]
    overall += [(free_lines - unclaimed) / 8, joints.sum((1, 2)) / 8, controlled / 8]
    overall += [(alone * long).sum(1) / 2, lead.clamp(-2, 2) / 2]
    # The long chain rule: control goes by the parity of the turns left plus the long chains.
    turns, shorts = free_lines + unclaimed, singles + pairs
    counts = [turns, turns + longs, turns + longs + shorts, turns + longs + loops, safe + shorts]
    counts += [loops, unclaimed, safe, (alone * lengths[1]).sum(1), (alone * lengths[2]).sum(1)]
    overall += [2 * odd(count) - 1 for count in counts]

    return JointFeatures(
        chains=torch.stack(chains, dim=2),
        joints=joints,
        overall=torch.stack(overall, dim=1)[:, None],
        ends=DenseLinks(ends),
        position=DenseLinks(is_chain[:, :, None]),
        chain_of=DenseLinks(chain_of),
        kinds=kinds,
        free=free,
    )


def _chains(runs_through: Tensor, free: Tensor, tables: Geometry) -> Tensor:
    """`[N, L, L]`: for each free line, 1 at the lowest line of its chain.

    Args:
        runs_through: `[N, L, B]`, 1 where a free line is a side of a two-sided box.
    """
    same_boxes = runs_through.transpose(1, 2) @ runs_through
    for _ in range((tables.board.num_boxes - 1).bit_length()):  # each squaring doubles the reach
        same_boxes = (same_boxes @ same_boxes).clamp(max=1)
    number = torch.arange(tables.board.num_lines, dtype=free.dtype, device=free.device)
    same = (runs_through @ same_boxes @ runs_through.transpose(1, 2)).clamp(max=1)
    lowest = torch.where(same > 0, number, number[:, None]).amin(2, keepdim=True)
    return exactly(lowest, number) * free[:, :, None]


def _cycles(ends: Tensor, identity: Tensor) -> list[Tensor]:
    """`[N, L]` each: the cycles of two, three and four chains that a chain lies on, up to 1, 2, 2.

    Cycles become loops, and messages between neighbours cannot tell them from paths.

    Args:
        ends: `[N, L, B]`, 1 where a chain has one of its ends.
    """
    one_step = ends.transpose(1, 2) @ ends * (1 - identity)
    two_steps = one_step @ one_step

    def across(walks: Tensor) -> Tensor:
        """How many of these walks lead from one end of each chain to the other."""
        return (ends @ (walks * (1 - identity)) * ends).sum(2) / 2

    direct = across(one_step)
    there_and_back = (ends @ (two_steps * identity)).sum(2)
    squares = across(two_steps @ one_step) - direct * (there_and_back - direct * direct)
    return [(direct - 1).clamp(0, 1), across(two_steps).clamp(max=2), squares.clamp(max=2)]
