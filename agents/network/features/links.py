"""Links between two kinds of row, such as chains and their joints, along which vectors are summed.

`DenseLinks` is the definition, which is exported and runs on GPUs: each position has as many rows
as the fullest could need. `PackedLinks` is for a CPU: a batch's rows are packed end to end, so that
a position costs only the chains that it has.

Shapes: N positions, R rows, S sources, W width.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import numba
import numpy as np
import torch
from numba.extending import overload
from numpy.typing import NDArray
from torch import Tensor
from torch.autograd import Function

from doublecross.env.jit import compiled

Index = NDArray[np.int32]


class Links(Protocol):
    def spread(self, sources: Tensor, onto: Tensor) -> Tensor:
        """Add to each row the vectors of its sources. `onto` may be overwritten."""

    def collect(self, rows: Tensor) -> Tensor:
        """For each source, the sum of the rows that link to it."""


@dataclass(frozen=True)
class DenseLinks:
    counts: Tensor  # [N, R, S]

    def spread(self, sources: Tensor, onto: Tensor) -> Tensor:
        return onto + self.counts @ sources

    def collect(self, rows: Tensor) -> Tensor:
        return self.counts.transpose(1, 2) @ rows


@dataclass(frozen=True)
class PackedLinks:
    index: Index  # [R, K], each row's sources, or -1
    sources: int

    def spread(self, sources: Tensor, onto: Tensor) -> Tensor:
        result: Tensor = _Spread.apply(onto, sources, self)  # type: ignore[no-untyped-call]
        return result

    def collect(self, rows: Tensor) -> Tensor:
        result: Tensor = _Collect.apply(rows, self)  # type: ignore[no-untyped-call]
        return result


# Each of the two is the other's gradient.
class _Spread(Function):
    @staticmethod
    def forward(context: Any, onto: Tensor, sources: Tensor, links: PackedLinks) -> Tensor:
        context.links = links
        context.mark_dirty(onto)
        _gather(_array(sources.contiguous()), links.index, _array(onto))
        return onto

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        return gradients[0], _collected(gradients[0], context.links), None


class _Collect(Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, links: PackedLinks) -> Tensor:
        context.links = links
        return _collected(rows, links)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        sources, index = gradients[0].contiguous(), context.links.index
        rows = sources.new_zeros(len(index), sources.shape[1])
        _gather(_array(sources), index, _array(rows))
        return rows, None


def _collected(rows: Tensor, links: PackedLinks) -> Tensor:
    sums = torch.zeros(links.sources, rows.shape[1])  # long sums need float32
    _scatter(_array(rows.contiguous()), links.index, sums.numpy())
    return sums.to(rows.dtype)


def _array(tensor: Tensor) -> NDArray[Any]:
    """NumPy has no bfloat16, so those travel as their bits: the upper half of a float32."""
    tensor = tensor.detach()
    return (tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor).numpy()


def _load(stored: Any) -> Any:
    """An element as a float32. It exists only in compiled code, as does `_store`."""


def _store(like: Any, number: Any) -> Any:
    """A float32 as an element of the array `like`."""


@overload(_load, inline="always")  # type: ignore[untyped-decorator]
def _load_for(stored: Any) -> Any:
    def bits(stored: Any) -> Any:
        return np.uint32(np.uint32(stored) << np.uint32(16)).view(np.float32)

    def plain(stored: Any) -> Any:
        return stored

    return bits if stored == numba.uint16 else plain


@overload(_store, inline="always")  # type: ignore[untyped-decorator]
def _store_for(like: Any, number: Any) -> Any:
    def bits(like: Any, number: Any) -> Any:
        rounded = np.uint32(np.float32(number).view(np.uint32) + np.uint32(0x8000))
        return np.uint16(rounded >> np.uint32(16))

    def plain(like: Any, number: Any) -> Any:
        return number

    return bits if like.dtype == numba.uint16 else plain


# These two take no view of a row: counting its references would cost more than the sums do.
@compiled
def _gather(sources: NDArray[Any], index: Index, rows: NDArray[Any]) -> None:
    for row in range(len(index)):
        for link in range(index.shape[1]):
            source = index[row, link]
            if source >= 0:
                for w in range(rows.shape[1]):
                    rows[row, w] = _store(rows, _load(rows[row, w]) + _load(sources[source, w]))


@compiled
def _scatter(rows: NDArray[Any], index: Index, sums: NDArray[np.float32]) -> None:
    for row in range(len(index)):
        for link in range(index.shape[1]):
            source = index[row, link]
            if source >= 0:
                for w in range(rows.shape[1]):
                    sums[source, w] += _load(rows[row, w])
