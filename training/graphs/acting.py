"""The actors' network on a GPU."""

from functools import partial

import numpy as np
import torch
from torch import Tensor

from doublecross.agents.network.base import Network, NetworkOutput, new_network
from doublecross.agents.network.forward import forward_dense
from doublecross.agents.network.shape import Shape
from doublecross.env import Board, Positions
from doublecross.storage import Tensors
from doublecross.training.graphs.capture import Named, Replayed, padded_size, why_not_captured

_FEWEST_ROWS = 256
_MOST_LINES = 1 << 19  # of all the positions in a pass
_URGENT = -1  # each move waits for its pass, while the learner queues a whole update


class ReplayedNetwork:
    """An `Evaluator` whose weights can be replaced, so that its graphs last for the whole run."""

    def __init__(self, shape: Shape, board: Board, device: torch.device, bfloat16: bool) -> None:
        self._network = new_network(shape).eval().to(device)
        evaluate = partial(_evaluate, self._network, bfloat16)
        self._pass = Replayed(evaluate, device, not why_not_captured(shape, board), _URGENT)

    def load(self, tensors: Tensors) -> None:
        with self._pass.own_stream():
            for name, own in self._network.state_dict().items():
                own.copy_(torch.tensor(tensors[name]), non_blocking=True)

    def __call__(self, positions: Positions) -> NetworkOutput:
        """The results are on the CPU."""
        most = 1 << (_MOST_LINES // positions.board.num_lines).bit_length() - 1
        with self._pass.own_stream():
            parts = [
                self._queue(positions, slice(start, start + most))
                for start in range(0, len(positions) or 1, most)
            ]
            heads = {name: torch.cat([part[name] for part in parts]) for name in parts[0]}
            return NetworkOutput(**{n: head[: len(positions)].cpu() for n, head in heads.items()})

    def _queue(self, positions: Positions, rows: slice) -> Named:
        """The padding is empty boards."""
        inputs = {}
        for name, column in ("lines", positions.lines[rows]), ("lead", positions.lead[rows]):
            size = padded_size(len(column), _FEWEST_ROWS, 1)
            padded = np.zeros((size, *column.shape[1:]), column.dtype)
            padded[: len(column)] = column
            inputs[name] = torch.from_numpy(padded)
        return self._pass(positions.board, **inputs)


def _evaluate(network: Network, autocast: bool, board: Board, lines: Tensor, lead: Tensor) -> Named:
    with torch.no_grad():
        output = forward_dense(network, board, lines, lead, autocast)
    return {name: head for name, head in output._asdict().items() if head is not None}
