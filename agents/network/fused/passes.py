"""A built-in network's passes on a CPU."""

from collections.abc import Iterable
from functools import reduce
from itertools import pairwise
from operator import iadd
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.autograd import Function

from doublecross.agents.network.base import MASKED, Judgement, Network
from doublecross.agents.network.features.joints_compiled import describe_rows
from doublecross.agents.network.fused import machine
from doublecross.agents.network.fused.helpers import share_out
from doublecross.agents.network.fused.machine import LANES, PART, Floats, Rows
from doublecross.agents.network.fused.program import program_of
from doublecross.agents.network.shape import Shape
from doublecross.env import Board, Positions
from doublecross.storage import Tensors

_BUNCH, _MOST_BUNCHES = 4, 32  # parts; fewer are not worth a call, and each call has a gradient
_AT_ONCE = 1024  # positions, whose features then stay in the cache
_SPARE: WeakKeyDictionary[Network, Floats] = WeakKeyDictionary()
"""The memory of each network's last step. Fresh pages would cost as much as the arithmetic."""


class Fused:
    """A network's weights as they stood, laid out for the machine."""

    def __init__(self, shape: Shape, tensors: Tensors) -> None:
        self.program = program = program_of(shape)
        flat = np.concatenate([*(tensors[name].ravel() for name in program.names), [np.float32(0)]])
        self.weights = _aligned(len(program.sources))
        np.multiply(flat.take(program.sources), program.factors, out=self.weights)

    @classmethod
    def of(cls, network: Network) -> "Fused":
        return cls(network.shape, {k: p.detach().numpy() for k, p in network.named_parameters()})

    def judge(self, positions: Positions) -> Judgement:
        board, lines, lead = positions.board, positions.lines, positions.lead
        outs = []
        for start in range(0, len(lead) or 1, _AT_ONCE):
            rows = slice(start, start + _AT_ONCE)
            outs.append(_Batch(self, board, lines[rows], lead[rows]).forwards())
        return _judgement(_heads(np.concatenate(outs, axis=1) if outs[1:] else outs[0]))


def judge_to_learn(
    network: Network, board: Board, lines: NDArray[np.uint8], lead: NDArray[np.int64]
) -> Judgement:
    """A pass that torch can differentiate, once."""
    inputs = network, _Batch(Fused.of(network), board, lines, lead), *network.parameters()
    return _judgement(_Learning.apply(*inputs))  # type: ignore[no-untyped-call]


def products(a: Tensor, b: Tensor) -> Tensor:
    """`a @ b`, for stacks of matrices. Either is contiguous, or `a` is the transpose of such."""
    if not a.is_cpu or a.dtype != torch.float32 or a.shape[1] % LANES or b.shape[2] % LANES:
        return a @ b
    out, stored = b.new_empty(len(a), a.shape[1], b.shape[2]), a if a.is_contiguous() else a.mT
    machine.multiply_each(out.numpy(), stored.numpy(), b.numpy(), a.stride(1), a.stride(2))
    return out


class _Batch:
    """Positions, in parts. Threads take them a bunch at a time, and their number changes no sum."""

    def __init__(
        self, fused: Fused, board: Board, lines: NDArray[np.uint8], lead: NDArray[np.int64]
    ) -> None:
        self._program, rows = fused.program, Rows(*describe_rows(board, lines, lead))
        self._inputs = self._program.code, fused.weights, rows
        self._shape = len(self._program.code.heads), *lines.shape
        self.parts = -(-len(lines) // PART)
        self.part_size = machine.part_size(self._program.code, rows)
        size = max(_BUNCH, self.parts // _MOST_BUNCHES)
        self._bunches = list(pairwise([*range(0, self.parts, size), self.parts]))

    def forwards(self, memory: Floats | None = None) -> Floats:
        """`backwards` needs the `memory`, which has a row for each part."""
        out = np.zeros(self._shape, np.float32)
        out[0] = MASKED

        def judge(low: int, high: int) -> None:
            own = _aligned(1, self.part_size) if memory is None else memory[low:high]
            machine.forwards(*self._inputs, low, high, own, out)

        share_out(judge, self._bunches)
        return out

    def backwards(self, memory: Floats, slopes: Iterable[Tensor]) -> Floats:
        """The gradient of all the parameters, end to end."""
        outer, factors = np.zeros(self._shape, np.float32), self._program.factors
        for head, slope in zip(_heads(outer), slopes, strict=True):
            head.copy_(slope)

        def add_up(low: int, high: int) -> Floats:
            own, scratch = _aligned(len(factors) // 2), _aligned(self.part_size)
            own[:] = 0
            machine.backwards(*self._inputs, low, high, memory[low:high], outer, scratch, own)
            return own

        total = reduce(iadd, share_out(add_up, self._bunches))
        gradient: Floats = (total * factors[: len(total)]).take(self._program.homes)
        return gradient


class _Learning(Function):
    @staticmethod
    def forward(
        context: Any, network: Network, batch: _Batch, *parameters: Tensor
    ) -> tuple[Tensor, ...]:
        size, block = batch.parts * batch.part_size, _SPARE.pop(network, None)
        if block is None or len(block) < size:
            block = _aligned(size + size // 4)
        memory = block[:size].reshape(batch.parts, batch.part_size)
        context.working = network, batch, block, memory, [each.shape for each in parameters]
        return _heads(batch.forwards(memory))

    @staticmethod
    def backward(context: Any, *slopes: Tensor) -> tuple[Tensor | None, ...]:
        network, batch, block, memory, shapes = context.working
        del context.working
        gradient = torch.from_numpy(batch.backwards(memory, slopes))
        _SPARE[network] = block
        return (
            None,
            None,
            *map(Tensor.view, torch.split(gradient, [s.numel() for s in shapes]), shapes),
        )


def _heads(out: Floats) -> tuple[Tensor, ...]:
    return tuple(torch.from_numpy(h[:, 0] if n % 2 else h) for n, h in enumerate(out))


def _judgement(heads: Iterable[Tensor]) -> Judgement:
    logits, values, *wins = heads
    return Judgement(logits, values, *reversed(wins))


def _aligned(*shape: int) -> Floats:
    """Torch starts an array on a line of the cache, and NumPy does not."""
    return torch.empty(shape, dtype=torch.float32).numpy()
