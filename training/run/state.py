"""What a run needs in order to resume: weights, moments, lessons, the pool and the counters.

No generator is stored, because each update draws from one made from the seed and its own number.
Nor is any schedule: they are functions of the counters.
"""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated

import numpy as np

from doublecross.agents.network.base import Network
from doublecross.agents.network.weights import Weights
from doublecross.env import Board
from doublecross.storage import (
    Document,
    Tensors,
    Whole,
    pack_tensors,
    reading,
    unpack_tensors,
    validated,
)
from doublecross.training.optimiser import MOMENTS, Optimiser
from doublecross.training.run.hardware import Hardware
from doublecross.training.schedule import Counters
from doublecross.training.teachers.lessons import Lessons

FORMAT = 1
_LESSONS = [f"lessons/{column}" for column in Lessons._fields]


@dataclass(frozen=True)
class _Header:
    config: Document
    weights: Document
    counters: Annotated[Counters, Whole()]
    pool: list[Document]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A run's state as plain data, to be stored or sent to another process.

    Attributes:
        config: The settings that it was trained with, less `out`.
        pool: The latest checkpoints, earliest first.
        moments: The optimiser's, as `MOMENT/PARAMETER`.
    """

    config: Document
    weights: Weights
    counters: Counters = field(default_factory=Counters)
    pool: list[Weights] = field(default_factory=list)
    moments: Tensors = field(default_factory=dict)
    lessons: Lessons | None = None

    @classmethod
    def load(cls, path: Path) -> "Snapshot":
        with reading(path, "training state"):
            entry, tensors = unpack_tensors(path, FORMAT)
            header = validated(_Header, entry)

            def weights(folder: str, described: Document) -> Weights:
                own = {
                    k.removeprefix(folder): t for k, t in tensors.items() if k.startswith(folder)
                }
                return Weights.from_parts(described, own)

            return cls(
                header.config,
                weights("weights/", header.weights),
                header.counters,
                [weights(f"pool/{n}/", member) for n, member in enumerate(header.pool)],
                {key: t for key, t in tensors.items() if key.split("/")[0] in MOMENTS},
                _lessons(tensors) if _LESSONS[0] in tensors else None,
            )

    def to_bytes(self) -> bytes:
        header = {
            "format": FORMAT,
            "config": self.config,
            "weights": self.weights.header(),
            "counters": asdict(self.counters),
            "pool": [member.header() for member in self.pool],
        }
        networks = {"weights": self.weights} | {f"pool/{n}": w for n, w in enumerate(self.pool)}
        tensors = {
            f"{folder}/{name}": tensor
            for folder, weights in networks.items()
            for name, tensor in weights.tensors.items()
        }
        if self.lessons:
            tensors |= dict(zip(_LESSONS, self.lessons._asdict().values(), strict=True))
        return pack_tensors(header, tensors | self.moments)


def _lessons(tensors: Tensors) -> Lessons:
    """In 0.1.0 every lesson was exact, and none was marked so."""
    stored = {"lessons/exact": np.ones(len(tensors[_LESSONS[0]]), np.bool_)} | tensors
    if not stored.keys() >= set(_LESSONS):
        raise ValueError("its lessons are incomplete")
    return Lessons._make(stored[key] for key in _LESSONS)


@dataclass(eq=False)
class State:
    """A run's state while it trains."""

    network: Network
    optimiser: Optimiser
    counters: Counters
    pool: list[Weights]
    lessons: Lessons

    @classmethod
    def restore(cls, snapshot: Snapshot, hardware: Hardware) -> "State":
        network = snapshot.weights.network().to(hardware.device)
        optimiser = Optimiser(network, snapshot.moments, hardware.mixed)
        lessons = snapshot.lessons or Lessons.none(snapshot.weights.board)
        return cls(network, optimiser, snapshot.counters, snapshot.pool, lessons)

    def weights(self, board: Board) -> Weights:
        """A copy of the network as it stands."""
        return Weights.of(self.network, board, self.counters.step)

    def snapshot(self, config: Document, board: Board) -> Snapshot:
        weights, moments = self.weights(board), self.optimiser.moments()
        return Snapshot(config, weights, self.counters, self.pool, moments, self.lessons)
