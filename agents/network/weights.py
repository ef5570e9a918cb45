"""The weights file: a safetensors file whose header names its architecture."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import torch

from doublecross.agents.network.base import Network, architecture, new_network
from doublecross.agents.network.shape import SIZE_LIMITS, Shape
from doublecross.agents.policy import MAX_TEMPERATURE, SHARP
from doublecross.env import Board, DoublecrossError
from doublecross.storage import (
    Count,
    Document,
    Range,
    Tensors,
    Whole,
    digest,
    pack_tensors,
    reading,
    sha256,
    unpack_tensors,
    validated,
)

FORMAT = 1
_MAX_BYTES = 2 << 30  # above the largest network of the built-in architectures


@dataclass(frozen=True)
class _Sizes:
    width: int
    layers: int
    global_width: int


@dataclass(frozen=True)
class _Header:
    architecture: str
    architecture_version: int
    network: _Sizes
    board: Annotated[Board, Whole()]
    step: Count
    temperature: Annotated[float, Range(0, MAX_TEMPERATURE)] = SHARP
    imitates: str | None = None


@dataclass(frozen=True, eq=False)
class Weights:
    """A network's parameters, and where in its training they were taken.

    Attributes:
        board: The board that it was trained on. It plays on any.
        step: Lines drawn in training games until then.
        temperature: The one at which it is meant to play.
        imitates: What it was trained to copy, in words.
    """

    shape: Shape
    tensors: Tensors
    board: Board
    step: int
    temperature: float = SHARP
    imitates: str | None = None

    @classmethod
    def of(cls, network: Network, board: Board, step: int) -> "Weights":
        tensors = {name: t.cpu().numpy().copy() for name, t in network.state_dict().items()}
        return cls(network.shape, tensors, board, step)

    @classmethod
    def load(cls, path: Path) -> "Weights":
        with reading(path, "checkpoint"):
            return cls.from_parts(*unpack_checkpoint(path))

    @classmethod
    def from_folder(cls, entry: object, tensors: Tensors, folder: str) -> "Weights":
        """One of several networks in a file, whose tensors are named `FOLDER/NAME`."""
        prefix = f"{folder}/"
        own = {k.removeprefix(prefix): t for k, t in tensors.items() if k.startswith(prefix)}
        return cls.from_parts(entry, own)

    def in_folder(self, folder: str) -> Tensors:
        return {f"{folder}/{name}": tensor for name, tensor in self.tensors.items()}

    @classmethod
    def from_parts(cls, entry: object, tensors: Tensors) -> "Weights":
        header = validated(_Header, entry)
        name, version = header.architecture, header.architecture_version
        if version != architecture(name).version:
            raise DoublecrossError(
                f"this release lacks its architecture, {name} version {version}; "
                "upgrade doublecross"
            )
        shape = Shape(**asdict(header.network), architecture=name)
        expected = {key: tuple(t.shape) for key, t in new_network(shape).state_dict().items()}
        if {key: t.shape for key, t in tensors.items()} != expected:
            raise ValueError("its tensors do not fit the network that it names")
        if not all(np.isfinite(t).all() for t in tensors.values()):
            raise ValueError("some of its weights are not finite")
        return cls(shape, tensors, header.board, header.step, header.temperature, header.imitates)

    def header(self) -> Document:
        origin = {"board": asdict(self.board), "step": self.step, "temperature": self.temperature}
        if self.imitates:
            origin["imitates"] = self.imitates
        return {"format": FORMAT} | self._architecture() | origin

    def to_bytes(self) -> bytes:
        return pack_tensors(self.header(), self.tensors)

    def network(self) -> Network:
        network = new_network(self.shape)
        network.load_state_dict({name: torch.tensor(t) for name, t in self.tensors.items()})
        return network

    def fingerprint(self, temperature: float) -> str:
        """One hash of all that decides how a bot plays: architecture, weights and sampling."""
        tensors = {name: sha256(t.astype("<f4").tobytes()) for name, t in self.tensors.items()}
        return digest([self._architecture(), tensors, {"temperature": float(temperature)}])

    def _architecture(self) -> Document:
        return {
            "architecture": self.shape.architecture,
            "architecture_version": architecture(self.shape.architecture).version,
            "network": {size: getattr(self.shape, size) for size in SIZE_LIMITS},
        }


def unpack_checkpoint(path: Path) -> tuple[Document, Tensors]:
    """Call this inside `reading`."""
    if path.is_file() and path.stat().st_size > _MAX_BYTES:
        raise ValueError(f"it is larger than {_MAX_BYTES >> 30} GB")
    return unpack_tensors(path, FORMAT)
