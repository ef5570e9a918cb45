"""Deriving a program for `loss_machine.py`, gradient included, from a loss written in torch.

The loss is called once, on stand-ins that record what is done with them. It must treat each
position by itself: its tensors are `[N]` or `[N, K]`, and it reduces along dimension 1 alone.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import count
from typing import Any

import numpy as np

from doublecross.agents.network.base import NetworkOutput
from doublecross.agents.network.fused import loss_machine as machine
from doublecross.agents.network.fused.loss_machine import LANES, LossCode

TOTAL = "loss/total"
"""The figure of a loss whose gradient is taken."""

_Rule = Callable[["_Value"], "_Value"]
_serial_numbers = count()


class _Value:
    """Stands for a tensor of `width` numbers a position, and has those of its methods that we use.

    Attributes:
        rules: For each argument that has a gradient, how to get that from this value's.
    """

    def __init__(self, operation: int, width: int, *arguments: "_Value", more: float = 0) -> None:
        self.operation, self.width, self.arguments, self.more = operation, width, arguments, more
        self.rules: list[tuple[_Value, _Rule]] = []
        self.number = next(_serial_numbers)

    @classmethod
    def __torch_function__(cls, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        return getattr(cls, function.__name__.removesuffix("_with_logits"))(*args, **kwargs or {})

    @property
    def shape(self) -> tuple[None, int]:
        return None, self.width

    def _with(self, *rules: _Rule | None) -> "_Value":
        for argument, rule in zip(self.arguments, rules, strict=False):
            if rule and (argument.rules or argument.operation == machine.OUTPUT):
                self.rules.append((argument, rule))
        return self

    def __add__(self, other: "_Value | float") -> "_Value":
        return _each(machine.ADD, self, other)._with(lambda g: g, lambda g: g)

    def __sub__(self, other: "_Value | float") -> "_Value":
        return _each(machine.SUBTRACT, self, other)._with(lambda g: g, lambda g: -g)

    def __mul__(self, other: "_Value | float") -> "_Value":
        return _each(machine.MULTIPLY, self, other)._with(lambda g: g * other, lambda g: g * self)

    def __truediv__(self, other: "_Value | float") -> "_Value":
        result = _each(machine.DIVIDE, self, other)
        return result._with(lambda g: g / other, lambda g: -g * result / other)

    def __rsub__(self, other: float) -> "_Value":
        return _widened(other, self.width) - self

    def __neg__(self) -> "_Value":
        return 0 - self

    def __gt__(self, other: "_Value | float") -> "_Value":
        return _each(machine.GREATER, self, other)

    def __lt__(self, other: "_Value | float") -> "_Value":
        return _each(machine.GREATER, other, self)

    __radd__, __rmul__ = __add__, __mul__

    def __getitem__(self, index: object) -> "_Value":
        assert self.width == 1 and index in ((slice(None), None), (slice(None), 0))
        return self

    def where(self, chosen: "_Value | float", other: "_Value | float") -> "_Value":
        """As `torch.where`, whose first argument is the condition."""
        result = _each(machine.WHERE, self, chosen, other)
        return result._with(None, lambda g: self.where(g, 0), lambda g: self.where(0, g))

    def exp(self) -> "_Value":
        result = _each(machine.EXP, self)
        return result._with(lambda g: g * result)

    def log(self) -> "_Value":
        return _each(machine.LOG, self)._with(lambda g: g / self)

    def sum(self, dim: int) -> "_Value":
        assert dim == 1
        result = _Value(machine.SUM, 1, self, more=self.width)
        return result._with(lambda g: _widened(g, self.width))

    def gather(self, dim: int, index: "_Value") -> "_Value":
        assert dim == 1
        result = _Value(machine.GATHER, index.width, self, index, more=self.width)
        return result._with(lambda g: _Value(machine.SCATTER, self.width, g, index, more=g.width))

    def logsumexp(self, dim: int) -> "_Value":
        largest, _, log_total = self._log_softmax_parts(dim)
        return largest + log_total

    def log_softmax(self, dim: int) -> "_Value":
        _, shifted, log_total = self._log_softmax_parts(dim)
        return shifted - log_total

    def _log_softmax_parts(self, dim: int) -> tuple["_Value", "_Value", "_Value"]:
        largest = _Value(machine.MAX, 1, self, more=self.width)  # it cancels, so has no gradient
        shifted = self - largest
        return largest, shifted, shifted.exp().sum(dim).log()

    def binary_cross_entropy(self, target: "_Value", reduction: str, **unset: None) -> "_Value":
        assert reduction == "none" and not any(unset.values())
        is_positive, magnitude = self > 0, self.abs()
        return is_positive.where(self, 0) - self * target + (1 + (-magnitude).exp()).log()

    def minimum(self, other: "_Value") -> "_Value":
        return (self > other).where(other, self)

    def clamp(self, low: "_Value", high: "_Value") -> "_Value":
        return (self < low).where(low, self.minimum(high))

    def square(self) -> "_Value":
        return self * self

    def abs(self) -> "_Value":
        return (self > 0).where(self, -self)


def _widened(value: _Value | float, width: int) -> _Value:
    if not isinstance(value, _Value):
        return _Value(machine.CONSTANT, width, more=value)
    if value.width == width:
        return value
    assert value.width == 1
    return _Value(machine.EXPAND, width, value, more=1)._with(lambda g: g.sum(1))


def _each(operation: int, *operands: _Value | float) -> _Value:
    width = max(each.width for each in operands if isinstance(each, _Value))
    return _Value(operation, width, *(_widened(each, width) for each in operands))


@cache
def trace_loss(
    loss: Callable[..., Any], lines: int, heads: tuple[bool, ...], *targets: tuple[str, int]
) -> tuple[LossCode, list[str]]:
    """The program of `loss(output, **targets)`, and the names of the figures that it gives.

    Args:
        heads: Which fields of its `NetworkOutput` the network has.
        targets: Each one's name and width, in the order of their columns.
    """
    outputs = _columns(machine.OUTPUT, [lines, 1, 1, lines])
    output: Any = [value if has else None for value, has in zip(outputs, heads, strict=True)]
    names, widths = zip(*targets, strict=True)
    given = dict(zip(names, _columns(machine.TARGET, widths), strict=True))
    figures = loss(NetworkOutput(*output), **given)

    gradients = {figures[TOTAL]: _widened(1, 1)}
    for value in reversed(_needed([figures[TOTAL]])):
        for argument, rule in value.rules if value in gradients else ():
            part = rule(gradients[value])
            gradients[argument] = gradients[argument] + part if argument in gradients else part
    results = [_Value(machine.FIGURE, 1, each, more=n) for n, each in enumerate(figures.values())]
    for each in outputs:
        gradient = _widened(gradients.get(each, 0), each.width)
        results.append(_Value(machine.GRADIENT, each.width, gradient, more=each.more))
    return _program(_needed(results)), list(figures)


def _columns(operation: int, widths: Sequence[int]) -> list[_Value]:
    return [_Value(operation, width, more=sum(widths[:n])) for n, width in enumerate(widths)]


def _needed(results: list[_Value]) -> list[_Value]:
    """These values and all that they depend on, in the order in which they were made."""
    found, waiting = set(), list(results)
    while waiting:
        if (value := waiting.pop()) not in found:
            found.add(value)
            waiting += value.arguments
    return sorted(found, key=lambda value: value.number)


def _program(values: list[_Value]) -> LossCode:
    """A value's memory is used again after its last reader, so that it all stays in the cache."""
    last_reader = {argument: value for value in values for argument in value.arguments}
    steps, starts, size = [], dict[_Value, int](), 0
    vacant: dict[int, list[int]] = {value.width: [] for value in values}
    for value in values:
        places = [starts[argument] for argument in value.arguments]
        if value.operation >= machine.GRADIENT:
            starts[value] = places[0]
        elif vacant[value.width]:
            starts[value] = vacant[value.width].pop()
        else:
            starts[value], size = size, size + value.width * LANES
        more = 0 if value.operation == machine.CONSTANT else value.more
        steps.append((value.operation, starts[value], value.width, *[*places, 0, 0, 0][:3], more))
        for argument in dict.fromkeys(value.arguments):
            if last_reader[argument] is value:
                vacant[argument.width].append(starts[argument])
    constants = np.array([value.more for value in values], np.float32)
    return LossCode(np.array(steps, np.int64), constants, size)
