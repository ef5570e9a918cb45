"""One bot's ONNX model, a mix of two, and a model that searches."""

import os
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.board import Board
from ...core.solver.engine import search_policy

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # onnxruntime reads it as it is imported

import onnxruntime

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

    def close(self) -> None:
        """Let go of the session. Another call opens one again."""
        vars(self).pop("_session", None)

    def run(self, lines: NDArray[Any], lead: NDArray[Any]) -> NDArray[np.float32]:
        """`[N, L]` probabilities, from `lines` `[N, L]` and `lead` `[N]`."""
        return self._outputs(["probs"], lines, lead)[0]

    def judge(
        self, temperature: float, lines: NDArray[Any], lead: NDArray[Any]
    ) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
        """The logits from before its `temperature`, and the mover's chance of winning `[N]`."""
        probs, wins = self._outputs(["probs", "win"], lines, lead)
        with np.errstate(divide="ignore"):
            return temperature * np.log(probs, dtype=np.float64), wins

    @property
    def knows_who_wins(self) -> bool:
        return any(output.name == "win" for output in self._session.get_outputs())

    def _outputs(
        self, names: list[str], lines: NDArray[Any], lead: NDArray[Any]
    ) -> list[NDArray[np.float32]]:
        inputs = {"lines": lines.astype(np.float32), "lead": lead.astype(np.float32)}
        return list(self._session.run(names, inputs))


@dataclass(frozen=True)
class Mix:
    """Runs as a model does. `weight` is the upper one's share."""

    lower: Model
    upper: Model
    weight: float

    def close(self) -> None:
        self.lower.close()
        self.upper.close()

    def run(self, lines: NDArray[Any], lead: NDArray[Any]) -> NDArray[np.float32]:
        lower, upper = (
            each.run(lines, lead).astype(np.float64) for each in (self.lower, self.upper)
        )
        return ((1 - self.weight) * lower + self.weight * upper).astype(np.float32)


@dataclass(frozen=True)
class Searcher:
    """Runs as a model does, but searches first."""

    model: Model
    board: Board
    temperature: float
    evaluations: int

    def close(self) -> None:
        self.model.close()

    def run(self, lines: NDArray[Any], lead: NDArray[Any]) -> NDArray[np.float32]:
        judge = partial(self.model.judge, self.temperature)
        return search_policy(self.board, lines, lead, judge, self.evaluations, self.temperature)


Playing = Model | Mix | Searcher
