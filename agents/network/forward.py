"""Running a network on positions, in torch or as compiled code."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from doublecross.agents.network.base import Network, NetworkOutput
from doublecross.agents.network.features.geometry import geometry
from doublecross.agents.network.fused.network_machine import HAS_BFLOAT16
from doublecross.agents.network.fused.passes import CompiledNetwork, why_not_compiled
from doublecross.agents.network.shape import Shape
from doublecross.agents.network.weights import Weights
from doublecross.env import Board, Positions

_BOXES_PER_PASS = 8192  # more would fall out of the cache
_ODDS_PER_VALUE = 3.0
REWARD_PER_BOX = 1 / 8
"""The unit of a network's value."""

Evaluator = Callable[[Positions], NetworkOutput]


def forward(network: Network, positions: Positions, autocast: bool = False) -> NetworkOutput:
    """One pass in torch, on a CPU.

    With `autocast`, the layers work in bfloat16. The features and the results are always float32.
    """
    features = network.describe_compiled(positions.board, positions.lines, positions.lead)
    return _judge(network, positions.board, features, autocast)


def forward_dense(
    network: Network, board: Board, lines: Tensor, lead: Tensor, autocast: bool
) -> NetworkOutput:
    """The same on any device, at shapes that depend only on the number of positions."""
    features = network.describe(geometry(board, network.device), lines.float(), lead.float())
    return _judge(network, board, features, autocast)


def _judge(network: Network, board: Board, features: Any, autocast: bool) -> NetworkOutput:
    tables = geometry(board, network.device)
    with torch.autocast(network.device.type, torch.bfloat16) if autocast else nullcontext():
        output: NetworkOutput = network(tables, features)
    return output


def runs_compiled(shape: Shape, bfloat16: bool) -> bool:
    """Whether a network runs as compiled code on a CPU, in place of torch."""
    return (HAS_BFLOAT16 or not bfloat16) and not why_not_compiled(shape)


def evaluator(weights: Weights, bfloat16: bool = False) -> Evaluator:
    """The quickest way to run these weights on a CPU, without gradients."""
    if runs_compiled(weights.shape, bfloat16):
        return CompiledNetwork.of(weights.shape, weights.tensors, bfloat16)
    return partial(_evaluate, weights.network().eval(), bfloat16)


def _evaluate(network: Network, autocast: bool, positions: Positions) -> NetworkOutput:
    size = _BOXES_PER_PASS // positions.board.num_boxes
    with torch.inference_mode():
        parts = [
            forward(network, select(positions, slice(start, start + size)), autocast)
            for start in range(0, len(positions) or 1, size)
        ]
    heads = zip(*parts, strict=True)
    return NetworkOutput._make(None if head[0] is None else torch.cat(head) for head in heads)


def policy_and_chances(
    evaluate: Evaluator, positions: Positions
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The log policy `[N, L]`, and the mover's chance of winning `[N]`, a draw counting half."""
    output = evaluate(positions)
    lines, lead = map(output.values.new_tensor, (positions.lines, positions.lead))
    return output.logits.log_softmax(dim=1).numpy(), chance_of_winning(output, lines, lead).numpy()


def chance_of_winning(output: NetworkOutput, lines: Tensor, lead: Tensor) -> Tensor:
    """`[N]`. A network without a win head guesses it from its value."""
    guess = _ODDS_PER_VALUE * (output.values + lead * REWARD_PER_BOX)
    chance = (guess if output.win is None else output.win).sigmoid()
    return torch.where(lines.amin(1) > 0, (lead.sign() + 1) / 2, chance)


def select(positions: Positions, rows: slice | NDArray[Any]) -> Positions:
    return Positions(positions.rows, positions.cols, positions.lines[rows], positions.lead[rows])


def joined(parts: Sequence[Positions]) -> Positions:
    """Positions on one board, end to end."""
    lines, lead = (np.concatenate([getattr(p, name) for p in parts]) for name in ("lines", "lead"))
    return Positions(parts[0].rows, parts[0].cols, lines, lead)
