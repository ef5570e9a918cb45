"""A stand-in for CUDA graphs, so that a GPU's path through the trainer runs on the CPU.

It has their traps. A capture changes no tensor, and refuses to read a value back. A replay runs the
recorded operations on the recorded tensors, with every Python number as it was at the capture.
"""

from contextlib import contextmanager, nullcontext
from unittest.mock import Mock

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from doublecross.training.run.hardware import Hardware

_ATEN = torch.ops.aten
_WAITS_FOR_THE_HOST = _ATEN._local_scalar_dense, _ATEN.nonzero, _ATEN.lift_fresh


class Graph(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.operations, self.overwritten, self.replays = [], [], 0

    def __torch_dispatch__(self, operation, _, args=(), kwargs=None):
        if operation.overloadpacket in _WAITS_FOR_THE_HOST:
            raise RuntimeError(f"{operation} is not permitted when a stream is capturing")
        if operation._schema.is_mutable:
            self.overwritten.append((args[0], args[0].detach().clone()))
        results = operation(*args, **kwargs or {})
        if not operation.is_view:
            self.operations.append((operation, args, kwargs or {}, results))
        return results

    @torch.no_grad()
    def undo(self):
        for tensor, before in reversed(self.overwritten):
            tensor.copy_(before)

    @torch.no_grad()
    def replay(self):
        self.replays += 1
        for operation, args, kwargs, results in self.operations:
            fresh = tree_leaves(operation(*args, **kwargs))
            for old, new in zip(tree_leaves(results), fresh, strict=True):
                if old is not new:
                    old.copy_(new)


@pytest.fixture
def pretend_gpu(monkeypatch):
    """Within this, training takes a GPU's path. It gives the graphs that have been captured."""

    @contextmanager
    def pretending():
        graphs = []

        @contextmanager
        def capture(graph, *_):
            try:
                with graph:
                    yield
            finally:
                graph.undo()
            graphs.append(graph)

        stand_ins = {"CUDAGraph": Graph, "graph": capture, "stream": lambda _: nullcontext()}
        stand_ins |= dict.fromkeys(("Stream", "current_stream"), lambda *_: Mock())
        with monkeypatch.context() as patch:
            patch.setattr(Hardware, "is_gpu", True)
            patch.setattr(torch.cuda, "graph_pool_handle", lambda: None)
            for name, stand_in in stand_ins.items():
                patch.setattr(torch.cuda, name, stand_in)
            yield graphs

    return pretending
