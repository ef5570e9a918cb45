"""Deriving a program for `network_machine.py` from a torch module.

`judge` is called once, on stand-ins that record what is done with them. It may use linear layers,
layer norms, ReLU, sums, constant factors, the features' links, and `cat` before a linear layer.
Any other use of torch ends the trace, so a program never differs silently from its module.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, NamedTuple, NoReturn, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.overrides import TorchFunctionMode

from doublecross.agents.network.base import JointNetwork, Network
from doublecross.agents.network.features.joints import (
    CHAIN_FEATURES,
    GLOBAL_FEATURES,
    JOINT_FEATURES,
    LINE_KINDS,
)
from doublecross.agents.network.fused import network_machine as machine
from doublecross.agents.network.fused.network_machine import CHAINS, JOINTS, LANES, POSITIONS, Code

Ints = NDArray[np.int64]

_ZERO = -1  # in place of a parameter's number


class UntraceableError(Exception):
    """Torch code does something that the compiled code cannot."""


def trace_network(network: Network, names: Sequence[str]) -> Code:
    """The program of `network.judge`, for its parameters laid end to end in the order of `names`.

    Raises:
        UntraceableError: With the reason.
    """
    for method in "describe", "describe_compiled", "forward":
        if getattr(type(network), method) is not getattr(JointNetwork, method):
            raise UntraceableError(f"its {method} is not that of JointNetwork")
    tracer = _Tracer(
        [network.get_parameter(name) for name in names], cast(JointNetwork, network).extra_count
    )
    try:
        with tracer:
            heads = [*network.judge(None, tracer.features), None, None][:4]  # type: ignore[arg-type]
        for head, kind in zip(heads, (CHAINS, POSITIONS, POSITIONS, CHAINS), strict=True):
            _require(head is None or head.kind == kind, "per_line or per_position misplaced")
        return _program(tracer.recorded, [head and head.rows for head in heads])
    except UntraceableError:
        raise
    except Exception as error:  # if the fault is the network's own, torch will meet it too
        raise UntraceableError(f"tracing it gave {error!r}") from None


class _Head(NamedTuple):
    kind: int
    rows: "_Rows"


class _Term(NamedTuple):
    """An operation of the machine. `matrix` `[inputs, outputs]` holds parameters' numbers."""

    operation: int
    source: "_Register"
    matrix: Ints | None = None
    constant: float = 1.0


@dataclass(eq=False)
class _Register:
    kind: int
    width: int
    terms: Sequence[_Term] = ()
    is_rectified: bool = False


class _StandIn:
    @classmethod
    def __torch_function__(cls, *_: object) -> NoReturn:
        raise TypeError("only the tracer handles these")  # torch takes no stand-in without this

    def __getattr__(self, name: str) -> NoReturn:
        raise UntraceableError(f"it uses Tensor.{name}")


class _Rows(_StandIn):
    """Stands for a tensor with a row for each chain, joint or position.

    It is a sum that is not worked out until something reads it. So the terms of `a + b + c` are
    all added into one register.
    """

    def __init__(self, tracer: "_Tracer", kind: int, width: int, *terms: _Term) -> None:
        self.tracer, self.kind, self.width, self._terms = tracer, kind, width, terms
        self._register: _Register | None = None

    def register(self) -> _Register:
        if self._register is None:
            self._register = _Register(self.kind, self.width, self._terms)
            self._terms = (_Term(machine.COPY, self._register),)
            self.tracer.recorded.append(self._register)
        return self._register

    def then(self, operation: int, constant: float = 1.0, kind: int | None = None) -> "_Rows":
        term = _Term(operation, self.register(), None, constant)
        return _Rows(self.tracer, self.kind if kind is None else kind, self.width, term)

    def __add__(self, other: "_Rows") -> "_Rows":
        fits = isinstance(other, _Rows) and (other.kind, other.width) == (self.kind, self.width)
        _require(fits, "a sum of unlike things")
        return _Rows(self.tracer, self.kind, self.width, *self._terms, *other._terms)

    def __iadd__(self, other: "_Rows") -> "_Rows":
        self._terms, self._register = (self + other)._terms, None
        return self

    def __mul__(self, factor: float) -> "_Rows":
        _require(isinstance(factor, int | float), "a product of tensors")
        return self.then(machine.COPY, factor)

    def __truediv__(self, divisor: float) -> "_Rows":
        _require(isinstance(divisor, int | float), "a quotient of tensors")
        return self * (1 / divisor)

    def __imul__(self, _: object) -> NoReturn:
        raise UntraceableError("it scales a tensor in place")

    __rmul__, __itruediv__ = __mul__, __imul__

    def relu(self, inplace: bool = False) -> "_Rows":
        rows = self if inplace else _Rows(self.tracer, self.kind, self.width, *self._terms)
        rows._register = None
        rows.register().is_rectified = True
        return rows

    def relu_(self) -> "_Rows":
        return self.relu(inplace=True)


class _Links(NamedTuple):
    kind: int

    def spread(self, sources: _Rows, onto: _Rows) -> _Rows:
        _require(sources.kind == self.kind, "spread on rows of another kind")
        return onto + sources.then(machine.SPREAD, kind=CHAINS)

    def collect(self, rows: _Rows) -> _Rows:
        _require(rows.kind == CHAINS, "collect on rows that are not chains")
        return rows.then(machine.COLLECT, kind=self.kind)


@dataclass
class _Columns(_StandIn):
    """What `cat` gives, for a linear layer to take."""

    parts: Sequence[_Rows]


class _Tracer(TorchFunctionMode):
    """While it is entered, every call of torch comes here instead."""

    def __init__(self, parameters: Sequence[Tensor], extra_count: int) -> None:
        super().__init__()
        self.recorded: list[_Register] = []
        self._numbers, start = dict[int, Ints](), 0
        for each in parameters:
            if each.requires_grad:
                self._numbers[id(each)] = start + np.arange(each.numel()).reshape(each.shape)
            start += each.numel()
        widths = CHAIN_FEATURES + extra_count, JOINT_FEATURES, GLOBAL_FEATURES
        inputs = [_Rows(self, *each) for each in (*enumerate(widths), *enumerate((1, 1, 1)))]
        self._ones = [rows.register() for rows in inputs][machine.ONES :]
        self.features = SimpleNamespace(
            chains=inputs[CHAINS],
            joints=inputs[JOINTS],
            overall=inputs[POSITIONS],
            ends=_Links(JOINTS),
            position=_Links(POSITIONS),
            per_line=lambda rows: _head(rows, CHAINS, LINE_KINDS),
            per_position=lambda rows: _head(rows, POSITIONS, 1),
        )

    def __torch_function__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        known: dict[Any, Callable[..., Any]] = {
            torch.nn.functional.linear: self._linear,
            torch.nn.functional.layer_norm: self._layer_norm,
            torch.nn.functional.relu: _Rows.relu,
            torch.relu: _Rows.relu,
            torch.cat: _cat,
        }
        _require(function in known, function.__name__)
        return known[function](*args, **kwargs or {})

    def _linear(self, rows: _Rows | _Columns, weight: Tensor, bias: Tensor | None = None) -> _Rows:
        parts, matrix = rows.parts if isinstance(rows, _Columns) else [rows], self._of(weight).T
        *cuts, width = np.cumsum([part.width for part in parts])
        _require(width == len(matrix), "a linear layer of another width")
        kind, blocks = parts[0].kind, zip(parts, np.split(matrix, cuts), strict=True)
        terms = [_Term(machine.PRODUCT, part.register(), block) for part, block in blocks]
        if bias is not None:
            terms.append(_Term(machine.PRODUCT, self._ones[kind], self._of(bias)[None]))
        return _Rows(self, kind, matrix.shape[1], *terms)

    def _layer_norm(
        self, rows: _Rows, shape: Sequence[int], weight: Tensor, bias: Tensor, eps: float
    ) -> _Rows:
        _require(tuple(shape) == (rows.width,), "a layer norm of another shape")
        gains = np.where(np.eye(rows.width), self._of(weight), _ZERO)
        scaled = _Term(machine.PRODUCT, rows.then(machine.NORMALISE, eps).register(), gains)
        shift = _Term(machine.PRODUCT, self._ones[rows.kind], self._of(bias)[None])
        return _Rows(self, rows.kind, rows.width, scaled, shift)

    def _of(self, parameter: Tensor) -> Ints:
        _require(id(parameter) in self._numbers, "a weight that is not a trained parameter")
        return self._numbers[id(parameter)]


def _cat(tensors: Sequence[_Rows], dim: int = 0) -> _Columns:
    _require(dim == -1 and len({part.kind for part in tensors}) == 1, "cat across rows")
    return _Columns([_fixed(part) for part in tensors])


def _head(rows: _Rows, kind: int, width: int) -> _Head:
    _require((rows.kind, rows.width) == (kind, width), "per_line or per_position on other rows")
    return _Head(kind, _fixed(rows))


def _fixed(rows: _Rows) -> _Rows:
    """A copy, which later changes in place do not reach."""
    register = rows.register()
    copy = _Rows(rows.tracer, rows.kind, rows.width, *rows._terms)
    copy._register = register
    return copy


def _require(condition: bool, what: str) -> None:
    if not condition:
        raise UntraceableError(f"it uses {what}")


def _program(recorded: list[_Register], heads: list[_Rows | None]) -> Code:
    outputs = [head and head.register() for head in heads]
    needed = {*recorded[: machine.INPUTS], *outputs}
    for register in reversed(recorded):
        if register in needed:
            needed.update(term.source for term in register.terms)
    number = {register: n for n, register in enumerate(r for r in recorded if r in needed)}

    # Products go first, because only they can start a sum without clearing its register.
    work = [
        (register, term, place > 0)
        for register in number
        for place, term in enumerate(
            sorted(register.terms, key=lambda term: term.operation != machine.PRODUCT)
            + [_Term(machine.RELU, register)] * register.is_rectified
        )
    ]
    steps, blocks, size, has_gradient = [], [], 0, set(outputs)
    for register, term, adds in reversed(work):
        flags = adds, term.source in has_gradient
        steps.append((term.operation, number[register], number[term.source], size, *flags))
        has_gradient.add(term.source)
        if term.matrix is not None:
            padding = [(0, -n % LANES) for n in term.matrix.shape]
            blocks.append(np.pad(term.matrix, padding, constant_values=_ZERO))
            size += blocks[-1].size
    sources = [*(block.ravel() for block in blocks), *(block.T.ravel() for block in blocks)]
    return Code(
        registers=np.array([(r.kind, r.width, r.width + -r.width % LANES) for r in number]),
        steps=np.array(steps[::-1], np.int64),
        constants=np.array([term.constant for _, term, _ in work], np.float32),
        heads=np.array([number[each] if each else -1 for each in outputs]),
        sources=np.concatenate(sources, dtype=np.int32),
    )
