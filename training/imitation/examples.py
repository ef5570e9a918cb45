"""Positions with the moves that someone made in them, and learning from those."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from doublecross.agents.network.forward import REWARD_PER_BOX
from doublecross.agents.network.fused.passes import Term
from doublecross.env import Board, Positions
from doublecross.training.losses import imitation_loss

_DRAWN = -1


class Examples(NamedTuple):
    policy: NDArray[np.float16]  # [M, L], `_DRAWN` where the line is drawn
    lead: NDArray[np.int8]  # [M]
    margin: NDArray[np.float16]  # [M], the mover's at the end; NaN if the game did not reach it

    @classmethod
    def of(cls, positions: Positions, policy: NDArray[Any], margin: NDArray[Any]) -> "Examples":
        marked = np.where(positions.lines, _DRAWN, policy).astype(np.float16)
        return cls(marked, positions.lead.astype(np.int8), margin.astype(np.float16))

    @classmethod
    def joined(cls, parts: list["Examples"]) -> "Examples":
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    def rows(self, which: NDArray[np.int64] | slice) -> "Examples":
        return Examples._make(column[which] for column in self)

    def positions(self, board: Board) -> Positions:
        lines = (self.policy == _DRAWN).view(np.uint8)
        return Positions(board.rows, board.cols, lines, self.lead.astype(np.int64))

    def term(self, board: Board, win_reward: float) -> Term:
        margin = np.nan_to_num(self.margin.astype(np.float32))
        targets = {
            "policy": self.policy.astype(np.float32).clip(min=0),
            "has_result": ~np.isnan(self.margin),
            "margin": margin,
            "value": (margin - self.lead) * REWARD_PER_BOX + np.sign(margin) * win_reward,
        }
        return Term(imitation_loss, self.positions(board), targets)

    def cross_entropy(self, logits: Tensor) -> float:
        """The mean over their moves, in nats."""
        target = torch.tensor(self.policy).float().clamp(min=0)
        return float(-(target * logits.log_softmax(dim=1)).sum(dim=1).mean())
