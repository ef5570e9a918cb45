"""Recording a function's kernels once, as a CUDA graph, and replaying them.

A pass of a small network is hundreds of kernels, and Python takes longer to launch each than the
GPU takes to run it. A graph launches them all at once. It holds fixed shapes and addresses, so
batches are padded, and whatever changes between calls must be a tensor.
"""

import logging
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock

import torch
from torch import Tensor

from doublecross.agents.network.base import new_network
from doublecross.agents.network.features.geometry import geometry
from doublecross.agents.network.shape import Shape
from doublecross.core.errors import quote
from doublecross.env import Board

Named = dict[str, Tensor]

_ONE_CAPTURE = Lock()  # a process may capture only one graph at a time

_log = logging.getLogger(__name__)


class Replayed:
    """`function(*settings, **tensors)`, with a graph for each set of settings and shapes.

    The first call at a shape runs eagerly, which loads its kernels. The second is captured.

    Args:
        function: It must read no value back from the device. It must not refer to this object
            either, since the garbage collector would then free graphs during another's capture.
        captures: False runs every call eagerly.
        priority: That of its kernels on the GPU. Lower numbers go first.
    """

    def __init__(
        self,
        function: Callable[..., Named],
        device: torch.device,
        captures: bool = True,
        priority: int = 0,
    ) -> None:
        self._function, self._device, self._captures = function, device, captures
        self._stream = torch.cuda.Stream(device, priority)  # type: ignore[no-untyped-call]
        self._memory = torch.cuda.graph_pool_handle()  # shared, since one graph runs at a time
        self._inputs: dict[Hashable, Named] = {}
        self._graphs: dict[Hashable, tuple[torch.cuda.CUDAGraph, Named]] = {}

    @contextmanager
    def own_stream(self) -> Iterator[None]:
        """Work that is queued within this does not wait for other threads' work."""
        with torch.cuda.stream(self._stream):
            yield

    def __call__(self, *settings: Hashable, **tensors: Tensor) -> Named:
        """The tensors may be on any device. The results are the caller's to keep."""
        key = settings, *((name, each.shape, each.dtype) for name, each in tensors.items())
        if is_first := key not in self._inputs:
            self._inputs[key] = {
                name: torch.empty(each.shape, dtype=each.dtype, device=self._device)
                for name, each in tensors.items()
            }
        inputs = self._inputs[key]
        for name, each in tensors.items():
            inputs[name].copy_(each, non_blocking=True)
        if self._captures and not is_first and key not in self._graphs:
            self._capture(key, settings)
        if key in self._graphs:
            graph, results = self._graphs[key]
            graph.replay()
        else:
            results = self._run_eagerly(settings, inputs)
        return {name: each.clone() for name, each in results.items()}

    def _run_eagerly(self, settings: tuple[Hashable, ...], inputs: Named) -> Named:
        """On the stream that will be captured, so that cuBLAS makes its workspace beforehand."""
        callers = torch.cuda.current_stream(self._device)
        self._stream.wait_stream(callers)
        with self.own_stream():
            results = self._function(*settings, **inputs)
        callers.wait_stream(self._stream)
        return results

    def _capture(self, key: Hashable, settings: tuple[Hashable, ...]) -> None:
        graph = torch.cuda.CUDAGraph()
        try:
            with (
                _ONE_CAPTURE,
                self.own_stream(),
                # The other stage goes on using the GPU meanwhile, from its own thread.
                torch.cuda.graph(graph, self._memory, self._stream, "thread_local"),
            ):
                results = self._function(*settings, **self._inputs[key])
        except torch.OutOfMemoryError:
            raise
        except RuntimeError as error:
            self._captures = False
            _warn_once(quote(error.__context__ or error, 200))  # ending the capture fails too
        else:
            self._graphs[key] = graph, results


@cache
def _warn_once(cause: str) -> None:
    _log.warning("training goes on without CUDA graphs, which is slower, after %s", cause)


def padded_size(rows: int, least: int, sizes_per_doubling: int) -> int:
    """The next of a few sizes. With four for each doubling, 512 is followed by 640, 768 and 896."""
    step = max(1, (1 << rows.bit_length() - 1) // sizes_per_doubling) if rows else 1
    return max(least, -(-rows // step) * step)


@cache
def why_not_captured(shape: Shape, board: Board) -> str | None:
    """None if a network's pass can be captured.

    It is tried on `meta` tensors, which have shapes and no values. A capture that fails on the GPU
    itself gives a less clear reason.
    """
    meta = torch.device("meta")
    network, tables = new_network(shape).to(meta), geometry(board, meta)
    lines, lead = torch.empty(2, board.num_lines, device=meta), torch.empty(2, device=meta)
    try:
        network(tables, network.describe(tables, lines, lead))
    except Exception as error:  # a user's network may raise anything
        return f"its pass depends on its tensors' values: {quote(error, 200)}"
    return None
