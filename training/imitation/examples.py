"""Positions with the moves that someone made in them, and learning from those."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from doublecross.agents.network.agent import REWARD_PER_BOX, evaluator, forward
from doublecross.agents.network.base import Network
from doublecross.env import Board, Positions

_DRAWN = -1
# Small, because a few thousand results are soon learnt by heart, at the policy's cost.
_RESULT_WEIGHT = 0.05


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

    def surprise(self, logits: Tensor) -> Tensor:
        """The mean cross-entropy of their moves, in nats."""
        target = logits.new_tensor(self.policy.clip(min=0))
        return -(target * logits.log_softmax(dim=1)).sum(dim=1).mean()


def unseen_loss(network: Network, board: Board, examples: Examples) -> float:
    return float(examples.surprise(evaluator(network)(examples.positions(board)).logits))


def losses(
    network: Network, board: Board, examples: Examples, win_reward: float, mixed: bool
) -> tuple[Tensor, Tensor]:
    """That of the policy; and the whole, in which the results teach the value and the win head."""
    positions = examples.positions(board)
    judged = forward(network, board, positions.lines, positions.lead, mixed)
    margin, lead = map(judged.values.new_tensor, (examples.margin, examples.lead))
    known, margin = ~margin.isnan(), margin.nan_to_num()
    error = (judged.values - (margin - lead) * REWARD_PER_BOX - margin.sign() * win_reward).square()
    if judged.win is not None:
        won = (margin.sign() + 1) / 2
        error = error + binary_cross_entropy_with_logits(judged.win, won, reduction="none")
    policy = examples.surprise(judged.logits)
    return policy, policy + _RESULT_WEIGHT * torch.where(known, error, 0).mean()
