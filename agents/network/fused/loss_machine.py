"""Running a program of `loss_trace.py`: a loss and its gradient, for a few positions at a time.

A value that torch would hold as `[N, K]` is here K runs of `LANES` numbers, one for each position.
So every operation is a flat loop that fills whole vectors, whatever the size of the board.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from doublecross.env.jit import KERNEL, compiled_with

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]

LANES = 16
ADD, SUBTRACT, MULTIPLY, DIVIDE, GREATER, WHERE, EXP, LOG = range(8)
EXPAND, SUM, MAX, GATHER, SCATTER, CONSTANT, OUTPUT, TARGET, GRADIENT, FIGURE = range(8, 18)

_F = np.float32
_LOG_2 = np.log(2)
_LEAST_EXPONENT, _MOST_EXPONENT = _F(-60), _F(88)  # below the first, products would be denormal
_ROOT_OF_HALF = int(_F(0.5**0.5).view(np.int32))

# Not `compiled_kernel`: reordering the sums in `_exp` would cost it half of its digits.
_kernel = compiled_with(**KERNEL, fastmath={"contract"})


class LossCode(NamedTuple):
    """
    Attributes:
        steps: `[S, 7]`: the operation; where its result starts, and its width; where each of three
            arguments starts; and the first argument's width, or else a column of a table.
        constants: `[S]`, for the steps that are `CONSTANT`.
        size: Of the memory that it needs.
    """

    steps: Ints
    constants: Floats
    size: int


@compiled_with(_nrt=False)
def run_loss(
    code: LossCode, out: Floats, targets: Floats, scale: float, memory: Floats, figures: Floats
) -> None:
    """Fill in `figures`, and replace the network's `out` by `scale` times the loss's gradient.

    Each of the three tables has a row for each position.
    """
    for first in range(0, len(out), LANES):
        count = min(LANES, len(out) - first)
        for step in range(len(code.steps)):
            operation, start, width, a, b, c, more = code.steps[step]
            to = memory[start : start + width * LANES]
            if operation <= LOG:
                _elementwise(operation, to, memory[a:], memory[b:], memory[c:])
            elif operation < CONSTANT:
                _across(operation, to, memory[a : a + more * LANES], memory[b:], count)
            elif operation == CONSTANT:
                to[:] = code.constants[step]
            elif operation <= TARGET:
                table = out if operation == OUTPUT else targets
                for lane in range(count):
                    row = table[first + lane, more:]
                    for column in range(width):
                        to[column * LANES + lane] = row[column]
            else:
                table, factor = (out, _F(scale)) if operation == GRADIENT else (figures, _F(1))
                for lane in range(count):
                    row = table[first + lane, more:]
                    for column in range(width):
                        row[column] = factor * to[column * LANES + lane]


@_kernel
def _elementwise(operation: int, to: Floats, a: Floats, b: Floats, c: Floats) -> None:
    if operation == ADD:
        for at in range(len(to)):
            to[at] = a[at] + b[at]
    elif operation == SUBTRACT:
        for at in range(len(to)):
            to[at] = a[at] - b[at]
    elif operation == MULTIPLY:
        for at in range(len(to)):
            to[at] = a[at] * b[at]
    elif operation == DIVIDE:
        for at in range(len(to)):
            to[at] = a[at] / b[at]
    elif operation == GREATER:
        for at in range(len(to)):
            to[at] = _F(1) if a[at] > b[at] else _F(0)
    elif operation == WHERE:
        for at in range(len(to)):
            chosen, other = b[at], c[at]
            to[at] = chosen if a[at] != 0 else other
    elif operation == EXP:
        for at in range(len(to)):
            to[at] = _exp(a[at])
    else:
        for at in range(len(to)):
            to[at] = _log(a[at])


@_kernel
def _across(operation: int, to: Floats, a: Floats, index: Floats, count: int) -> None:
    """The operations that mix a position's numbers."""
    if operation == EXPAND:
        for start in range(0, len(to), LANES):
            for lane in range(LANES):
                to[np.uint64(start + lane)] = a[lane]
    elif operation <= MAX:
        to[:] = 0 if operation == SUM else -np.inf
        for start in range(0, len(a), LANES):
            for lane in range(LANES):
                number = a[np.uint64(start + lane)]
                to[lane] = to[lane] + number if operation == SUM else max(to[lane], number)
    else:
        to[:] = 0
        for start in range(0, len(to) if operation == GATHER else len(a), LANES):
            for lane in range(count):
                place = np.int64(index[start + lane]) * LANES + lane
                if operation == GATHER:
                    to[start + lane] = a[place]
                else:
                    to[place] += a[start + lane]


# The library's own exp and log take one number at a time, and would cost more than the network.
@compiled_with(inline="always")
def _exp(x: np.float32) -> np.float32:
    """A power of two, times the series of what is left."""
    held = _MOST_EXPONENT if x > _MOST_EXPONENT else _LEAST_EXPONENT if x < _LEAST_EXPONENT else x
    power = np.floor(held * _F(1 / _LOG_2) + _F(0.5))
    rest = held - power * _F(0.693359375) - power * _F(_LOG_2 - 0.693359375)
    series = _F(1 / 24) + rest * (_F(1 / 120) + rest * _F(1 / 720))
    series = _F(1) + rest * (_F(1) + rest * (_F(1 / 2) + rest * (_F(1 / 6) + rest * series)))
    result = series * np.int32((np.int32(power) + 127) << 23).view(np.float32)
    return _F(0) if x < _LEAST_EXPONENT else _F(result)


@compiled_with(inline="always")
def _log(x: np.float32) -> np.float32:
    """Its exponent, plus the series of a mantissa near 1."""
    bits = _F(x).view(np.int32)
    power = np.int32(np.int32(bits - _ROOT_OF_HALF) >> 23)
    mantissa = np.int32(bits - (power << 23)).view(np.float32)
    s = (mantissa - _F(1)) / (mantissa + _F(1))
    series = s * (_F(2) + s * s * (_F(2 / 3) + s * s * (_F(2 / 5) + s * s * _F(2 / 7))))
    special = _F(-np.inf) if x == 0 else x if x > 0 else _F(np.nan)
    return _F(_F(power) * _F(_LOG_2) + series) if (x > 0) & (x < np.inf) else special
