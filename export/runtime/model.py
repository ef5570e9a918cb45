"""One bot's ONNX model."""

from functools import cached_property
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

_FATAL = 4  # errors are raised as well as logged


class Model:
    """Runs on the calling thread, and several threads may call it at once."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    def __reduce__(self) -> tuple[type["Model"], tuple[bytes]]:
        """A copy for another process leaves the session behind."""
        return Model, (self.data,)

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a move is too small to share out
        options.log_severity_level = _FATAL
        return onnxruntime.InferenceSession(self.data, options, providers=["CPUExecutionProvider"])

    def run(self, lines: NDArray[Any], lead: NDArray[Any]) -> NDArray[np.float32]:
        """`[N, L]` probabilities, from `lines` `[N, L]` and `lead` `[N]`."""
        inputs = {"lines": lines.astype(np.float32), "lead": lead.astype(np.float32)}
        probs: NDArray[np.float32] = self._session.run(["probs"], inputs)[0]
        return probs
