"""What both sets of features are worked out from: a board's tables, and tests of counts.

Shapes: B boxes, L lines.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor

from doublecross.env import Board


@dataclass(frozen=True)
class Geometry:
    """A board's constant tables, as tensors."""

    board: Board
    incidence: Tensor  # [L, B], 1 where the line is a side of the box
    border: Tensor  # [L], 1 where the line has only one box
    shared_line: Tensor  # [B * B], the line between two boxes, or 0 where there is none
    adjacent: Tensor  # [B, B], 1 where there is one
    identity: Tensor  # [B, B]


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


def exactly(count: Tensor, value: Tensor | int) -> Tensor:
    return count.eq(value).to(count.dtype)


def odd(count: Tensor) -> Tensor:
    return count - 2 * (count / 2).floor()
