"""A traced network's passes on a CPU, in pieces that threads can share."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from doublecross.agents.network.base import MASKED, NetworkOutput, new_network
from doublecross.agents.network.features.joints_compiled import describe_rows
from doublecross.agents.network.fused import network_machine as machine
from doublecross.agents.network.fused.loss_machine import LossCode, run_loss
from doublecross.agents.network.fused.loss_trace import trace_loss
from doublecross.agents.network.fused.network_machine import LANES, PART, Code, Floats, Rows
from doublecross.agents.network.fused.network_trace import UntraceableError, trace_network
from doublecross.agents.network.fused.threads import in_parallel
from doublecross.agents.network.shape import Shape
from doublecross.env import Positions
from doublecross.storage import Tensors

_PLAYED_AT_ONCE, _LEARNT_AT_ONCE = 128, 64  # positions; with fewer, Python's share would grow
_MOST_PIECES = 16  # of a minibatch, since each has a gradient of its own to be added up

_OWN = threading.local()


class Term(NamedTuple):
    """One term of a loss: its mean over these positions.

    Attributes:
        loss: A pure function `loss(output, **targets)` of tensors. It gives named figures, each
            `[N]`, and among them `TOTAL`.
        targets: Each is an array with a row for each position, or one number for them all.
    """

    loss: Callable[..., dict[str, Tensor]]
    positions: Positions
    targets: Mapping[str, Any]


@cache
def _traced(shape: Shape, names: tuple[str, ...] | None = None) -> tuple[Code, Sequence[str]] | str:
    network = new_network(shape)
    names = names or tuple(name for name, _ in network.named_parameters())
    try:
        return trace_network(network, names), names
    except UntraceableError as error:
        return str(error)


def why_not_compiled(shape: Shape) -> str | None:
    """None if the network can be traced."""
    found = _traced(shape)
    return found if isinstance(found, str) else None


class CompiledNetwork:
    """A network that can be traced. `names` is the order of its parameters, end to end."""

    def __init__(
        self, shape: Shape, bfloat16: bool = False, names: tuple[str, ...] | None = None
    ) -> None:
        found = _traced(shape, names)
        assert not isinstance(found, str), found
        self._code, self.names = found
        self._weights, self._bfloat16 = _aligned(len(self._code.sources)), bfloat16
        self._program = self._code, self._weights, bfloat16
        self._heads = tuple((self._code.heads >= 0).tolist())
        self._sums = _aligned(0, 0)

    @classmethod
    def of(cls, shape: Shape, tensors: Tensors, bfloat16: bool = False) -> "CompiledNetwork":
        network = cls(shape, bfloat16)
        network.load(np.concatenate([tensors[name].ravel() for name in network.names]))
        return network

    def load(self, parameters: Floats) -> None:
        machine.lay_out(self._code, parameters, self._bfloat16, self._weights)

    def __call__(self, positions: Positions) -> NetworkOutput:
        lines = positions.board.num_lines
        out = np.empty((len(positions), 2 * lines + 2), np.float32)
        pieces = _cut(0, len(out), _PLAYED_AT_ONCE)
        in_parallel(lambda rows: self._forwards(positions, rows, out[rows], 2), pieces)
        heads = out[:, :lines], out[:, lines], out[:, lines + 1], out[:, lines + 2 :]
        return NetworkOutput._make(
            torch.from_numpy(head) if has else None
            for head, has in zip(heads, self._heads, strict=True)
        )

    def prepare(self, term: Term) -> "PreparedTerm":
        size, columns = len(term.positions), dict[str, Any]()
        for name, target in term.targets.items():
            column = target if np.ndim(target) else np.full(size, target)
            columns[name] = np.reshape(column, (size, -1))
        widths = ((name, column.shape[1]) for name, column in columns.items())
        code, names = trace_loss(term.loss, term.positions.board.num_lines, self._heads, *widths)
        with np.errstate(over="ignore"):  # the loss is then not finite, and the run says so
            targets = np.concatenate([*columns.values()], axis=1, dtype=np.float32)
        table = np.empty((size, len(names)), np.float32)
        return PreparedTerm(code, term.positions, targets, table, names)

    def add_gradient(
        self, minibatch: Sequence[tuple["PreparedTerm", slice]], gradient: Floats
    ) -> None:
        """Add the gradient of the terms' means over these rows, and fill in their figures."""
        chunks = [
            (term, rows, 1 / (whole.stop - whole.start))
            for term, whole in minibatch
            for rows in _cut(whole.start, whole.stop, _LEARNT_AT_ONCE)
        ]
        count = min(-(-len(chunks) // 2), _MOST_PIECES)
        if len(self._sums) < count:
            self._sums = _aligned(count, len(self._weights) // 2)

        def learn(piece: int) -> None:
            self._sums[piece] = 0
            for term, rows, scale in chunks[piece::count]:
                size = rows.stop - rows.start
                out = np.empty((size, 2 * term.positions.lines.shape[1] + 2), np.float32)
                features, memory = self._forwards(term.positions, rows, out, 2 - (-size // PART))
                own = _scratch("loss", term.code.size)
                run_loss(term.code, out, term.targets[rows], scale, own, term.figures[rows])
                machine.backwards(*self._program, features, memory, out, self._sums[piece])

        in_parallel(learn, range(count))
        machine.sum_gradients(self._code, self._sums[:count], gradient)

    def _forwards(
        self, positions: Positions, rows: slice, out: Floats, parts: int
    ) -> tuple[Rows, Floats]:
        features = Rows(
            *describe_rows(positions.board, positions.lines[rows], positions.lead[rows])
        )
        size, lines = machine.part_size(self._code, features), positions.lines.shape[1]
        memory = _scratch("network", parts * size).reshape(parts, size)
        out[:, :lines], out[:, lines:] = MASKED, 0
        machine.forwards(*self._program, features, memory, out)
        return features, memory


class PreparedTerm(NamedTuple):
    """A `Term` for `add_gradient`. `figures` has a column for each of `names`."""

    code: LossCode
    positions: Positions
    targets: Floats
    figures: Floats
    names: list[str]


def products(a: Tensor, b: Tensor) -> Tensor:
    """`a @ b`, for stacks of matrices. Either is contiguous, or `a` is the transpose of such."""
    if not a.is_cpu or a.dtype != torch.float32 or a.shape[1] % LANES or b.shape[2] % LANES:
        return a @ b
    out, is_transposed = b.new_empty(len(a), a.shape[1], b.shape[2]), not a.is_contiguous()
    stored = a.mT if is_transposed else a
    machine.multiply_each(out.numpy(), stored.numpy(), b.numpy(), is_transposed)
    return out


def _cut(start: int, stop: int, most: int) -> list[slice]:
    return [slice(low, min(low + most, stop)) for low in range(start, stop, most)]


def _scratch(purpose: str, size: int) -> Floats:
    """This thread's own, kept between calls: fresh pages would cost as much as the arithmetic."""
    if len(vars(_OWN).get(purpose, ())) <= size:
        vars(_OWN)[purpose] = _aligned(size + size // 4)
    block: Floats = vars(_OWN)[purpose]
    return block[:size]


def _aligned(*shape: int) -> Floats:
    """Torch starts an array on a line of the cache, and NumPy does not."""
    return torch.empty(shape, dtype=torch.float32).numpy()
