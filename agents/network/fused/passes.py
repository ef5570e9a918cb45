"""A traced network's passes on a CPU, in pieces that threads can share."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from torch import Tensor

from doublecross.agents.network.base import (
    MASKED,
    JointNetwork,
    NetworkOutput,
    architecture,
    new_network,
)
from doublecross.agents.network.features.joints_compiled import describe_rows
from doublecross.agents.network.fused import network_machine as machine
from doublecross.agents.network.fused.loss_machine import run_loss
from doublecross.agents.network.fused.loss_trace import TOTAL, trace_loss
from doublecross.agents.network.fused.network_machine import LANES, PART, Code, Floats, Rows
from doublecross.agents.network.fused.network_trace import UntraceableError, trace_network
from doublecross.agents.network.shape import Shape
from doublecross.env import Positions
from doublecross.parallel.threads import in_parallel
from doublecross.storage import Tensors

# The positions in a piece. With fewer, Python's overhead would dominate.
_PLAYED_AT_ONCE, _LEARNT_AT_ONCE = 128, 64
_MOST_PIECES = 16  # of a minibatch, since each has a gradient of its own to be added up

_OWN = threading.local()


class Term(NamedTuple):
    """One term of a loss: its mean over these positions.

    Attributes:
        loss: A pure function `loss(output, **targets)` of tensors. It gives named figures, each
            `[N]`, and among them `TOTAL`.
        targets: Each is an array with a row for each position, or one number for them all.
        is_traceable: Whether `loss` uses only the operations of `loss_trace.py`.
    """

    loss: Callable[..., dict[str, Tensor]]
    positions: Positions
    targets: Mapping[str, Any]
    is_traceable: bool = True

    def tensors(self) -> dict[str, Tensor]:
        """The targets, each with a row for each position."""
        given = {name: torch.tensor(target) for name, target in self.targets.items()}
        return {
            name: (each.float() if each.is_floating_point() else each).expand(
                len(self.positions), *each.shape[1:]
            )
            for name, each in given.items()
        }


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
        self._extra = cast(type[JointNetwork], architecture(shape.architecture)).extra()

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
        return _as_output(torch.from_numpy(out), self._heads)

    def prepare(self, term: Term) -> "PreparedTerm":
        return (_TracedTerm if term.is_traceable else _TorchTerm)(term, self._heads)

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
                term.differentiate(out, rows, scale)
                machine.backwards(*self._program, features, memory, out, self._sums[piece])

        in_parallel(learn, range(count))
        machine.sum_gradients(self._code, self._sums[:count], gradient)

    def _forwards(
        self, positions: Positions, rows: slice, out: Floats, parts: int
    ) -> tuple[Rows, Floats]:
        asked = positions.board, positions.lines[rows], positions.lead[rows]
        features = Rows(*describe_rows(*asked, self._extra))
        size, lines = machine.part_size(self._code, features), positions.lines.shape[1]
        memory = _scratch("network", parts * size).reshape(parts, size)
        out[:, :lines], out[:, lines:] = MASKED, 0
        machine.forwards(*self._program, features, memory, out)
        return features, memory


class _TracedTerm:
    def __init__(self, term: Term, heads: tuple[bool, ...]) -> None:
        self.positions, size, columns = term.positions, len(term.positions), dict[str, Any]()
        for name, target in term.targets.items():
            column = target if np.ndim(target) else np.full(size, target)
            columns[name] = np.reshape(column, (size, -1))
        widths = ((name, column.shape[1]) for name, column in columns.items())
        self._code, names = trace_loss(term.loss, term.positions.board.num_lines, heads, *widths)
        with np.errstate(over="ignore"):  # the loss is then not finite, and the run says so
            self._targets = np.concatenate([*columns.values()], axis=1, dtype=np.float32)
        self._table = np.empty((size, len(names)), np.float32)
        self.figures: dict[str, Floats] = dict(zip(names, self._table.T, strict=True))

    def differentiate(self, out: Floats, rows: slice, scale: float) -> None:
        """Fill in these rows' figures. The output `out` becomes `scale` times their gradient."""
        own = _scratch("loss", self._code.size)
        run_loss(self._code, out, self._targets[rows], scale, own, self._table[rows])


class _TorchTerm:
    """The same for any loss at all. Only the loss runs in torch, and the network stays compiled."""

    def __init__(self, term: Term, heads: tuple[bool, ...]) -> None:
        self.positions, self.figures = term.positions, dict[str, Floats]()
        self._loss, self._targets, self._heads = term.loss, term.tensors(), heads
        self._one_at_a_time = threading.Lock()  # a user's function need not be safe in threads

    def differentiate(self, out: Floats, rows: slice, scale: float) -> None:
        targets = {name: column[rows] for name, column in self._targets.items()}
        with self._one_at_a_time, torch.enable_grad():
            given = torch.tensor(out, requires_grad=True)
            figures = self._loss(_as_output(given.clone(), self._heads), **targets)
            out[:] = torch.autograd.grad(scale * figures[TOTAL].sum(), given)[0].numpy()
            for name, each in figures.items():
                column = self.figures.setdefault(name, np.empty(len(self.positions), np.float32))
                column[rows] = each.detach().numpy()


PreparedTerm = _TracedTerm | _TorchTerm
"""A `Term` for `add_gradient`."""


def _as_output(out: Tensor, heads: tuple[bool, ...]) -> NetworkOutput:
    """`out` is `[N, 2L + 2]`, the fields side by side. `heads` says which the network has."""
    lines = out.shape[1] // 2 - 1
    fields = out[:, :lines], out[:, lines], out[:, lines + 1], out[:, lines + 2 :]
    return NetworkOutput._make(f if has else None for f, has in zip(fields, heads, strict=True))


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
    """This thread's scratch memory.

    It is kept, since page faults would cost as much as the sums.
    """
    if len(vars(_OWN).get(purpose, ())) <= size:
        vars(_OWN)[purpose] = _aligned(size + size // 4)
    block: Floats = vars(_OWN)[purpose]
    return block[:size]


def _aligned(*shape: int) -> Floats:
    """Torch aligns an array to a cache line, and NumPy does not."""
    return torch.empty(shape, dtype=torch.float32).numpy()
