"""What the network sees of a position: boxes, the chains that they form, and lines.

This is the one definition of the features. It is written in torch so that it is exported inside
the model, and a server hands over raw lines. Stored weights depend on every detail: a change here
needs a new architecture, with these features kept for the bots that use them.

Shapes: N positions, B boxes, L lines.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from doublecross.env import Board

BOX_FEATURES = 16
LINE_FEATURES = 10
GLOBAL_FEATURES = 14


@dataclass(frozen=True)
class Geometry:
    """A board's constant tables, as tensors."""

    board: Board
    incidence: Tensor  # [L, B], 1 where the line is a side of the box
    border: Tensor  # [L], 1 where the line has only one box
    shared_line: Tensor  # [B * B], the line between two boxes, or 0 where there is none
    adjacent: Tensor  # [B, B], 1 where there is one
    identity: Tensor  # [B, B]


class Features(NamedTuple):
    boxes: Tensor  # [N, B, BOX_FEATURES]
    lines: Tensor  # [N, L, LINE_FEATURES]
    overall: Tensor  # [N, GLOBAL_FEATURES]
    neighbours: Tensor  # [N, B, B], 1 where a free line joins two boxes
    chain_mean: Tensor  # [N, B, B], rows that average over a box's chain
    unclaimed: Tensor  # [N, B]
    free: Tensor  # [N, L]


@cache
def geometry(board: Board, device: torch.device) -> Geometry:
    incidence = np.zeros((board.num_lines, board.num_boxes), dtype=np.float32)
    shared = np.full((board.num_boxes, board.num_boxes), -1)
    for line, (first, second) in enumerate(board.line_boxes):
        incidence[line, first] = 1
        if second < board.num_boxes:
            incidence[line, second] = 1
            shared[first, second] = shared[second, first] = line
    # The tables are cached, so one first built during inference must also serve for training.
    with torch.inference_mode(False):
        return Geometry(
            board,
            incidence=torch.tensor(incidence, device=device),
            border=torch.tensor(2 - incidence.sum(1), device=device),
            shared_line=torch.tensor(shared.clip(0).ravel(), device=device),
            adjacent=torch.tensor(shared >= 0, dtype=torch.float32, device=device),
            identity=torch.eye(board.num_boxes, device=device),
        )


def describe(tables: Geometry, lines: Tensor, lead: Tensor) -> Features:
    """Compute the features of `lines` `[N, L]` and `lead` `[N]`, both float32.

    A *chain* here is a group of boxes with one or two free sides that free lines join. Every
    count is a small integer, which float32 holds exactly, so all runtimes agree on each comparison.
    """
    num_boxes = tables.board.num_boxes
    free = 1 - lines
    sides = free @ tables.incidence
    to_border = (free * tables.border) @ tables.incidence
    one, two, three, four = (exactly(sides, count) for count in (1, 2, 3, 4))
    in_chain = one + two

    neighbours = free[:, tables.shared_line].view(-1, num_boxes, num_boxes) * tables.adjacent
    same_chain = (neighbours + tables.identity) * in_chain[:, :, None] * in_chain[:, None, :]
    links = same_chain.sum(2) - in_chain
    for _ in range((num_boxes - 1).bit_length()):  # each squaring doubles the reach
        same_chain = (same_chain @ same_chain).clamp(max=1)
    totals = same_chain @ torch.stack([in_chain, one, links, to_border], dim=2)
    length, open_ends, total_links, border_ends = totals.unbind(2)
    share = in_chain / length.clamp(min=1)  # sums to 1 over each chain
    loop = in_chain * exactly(total_links, 2 * length)
    closed = in_chain * exactly(open_ends, 0)
    half_open, both_open = exactly(open_ends, 1), exactly(open_ends, 2)
    single, pair, triple, quad = (exactly(length, count) for count in (1, 2, 3, 4))
    long = in_chain - single - pair

    boxes = [one, two, three, four, to_border, single, pair, triple, quad, length / 8, loop]
    boxes += [half_open, both_open, border_ends, long, exactly(links, 2)]

    def around(per_box: Tensor) -> Tensor:
        """`[N, L]`: the sum over each free line's boxes."""
        return (per_box @ tables.incidence.T) * free

    captured, thirds = around(one), around(two)
    declines = exactly(captured, 0) * free
    safe = declines * exactly(thirds, 0)
    # A line inside a chain touches it twice, but gives it away once.
    given = around(closed * length) / thirds.clamp(min=1)
    double_deal = declines * around(two * (pair * half_open + quad * both_open)).clamp(max=1)
    splits_pair = exactly(around(closed * pair), 2)
    least = (given + 99 * exactly(given, 0)).amin(1, keepdim=True)
    per_line = [captured.clamp(max=1), exactly(captured, 2), safe, free * tables.border, given / 8]
    per_line += [
        exactly(given, 1),
        exactly(given, 2),
        exactly(given, least),
        double_deal,
        splits_pair,
    ]

    def chains(kind: Tensor) -> Tensor:
        """`[N]`: how many chains have boxes of this kind."""
        return (share * kind).sum(1).round()

    free_count, safe_count = free.sum(1), safe.sum(1)
    long_chains, loops = chains(closed * long - loop), chains(loop)
    short_chains = chains(closed * (single + pair))
    unclaimed = sides.clamp(max=1)
    overall = [free_count / 32, safe_count / 16, safe_count.clamp(max=1), one.amax(1)]
    overall += [long_chains / 2, loops / 2, short_chains / 2, unclaimed.sum(1) / 16, lead / 16]
    overall += [odd(count) for count in (free_count, safe_count, long_chains, short_chains)]
    overall += [double_deal.amax(1)]

    return Features(
        boxes=torch.stack(boxes, dim=2),
        lines=torch.stack(per_line, dim=2),
        overall=torch.stack(overall, dim=1),
        neighbours=neighbours,
        chain_mean=same_chain * share[:, :, None],
        unclaimed=unclaimed,
        free=free,
    )


def exactly(count: Tensor, value: Tensor | int) -> Tensor:
    return count.eq(value).to(count.dtype)


def odd(count: Tensor) -> Tensor:
    return count - 2 * (count / 2).floor()
