"""What a run needs in order to resume: weights, moments, solved positions, the pool and counters.

No generator is stored, because each update draws from one made from the seed and its own number.
Nor is any schedule: they are functions of the counters.
"""

import re
from dataclasses import asdict, dataclass, field, replace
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
from doublecross.training.teachers.solved import ReplayBuffer, ReplayBuffers, SolvedPositions

FORMAT = 1
BEST, ANCHOR, MEAN, ACTOR = "best", "anchor", "mean", "actor"
_EXAMPLES = "examples/"
_SOLVED_VALUES = re.compile(r"(lessons/(?:(\w+)/)?)values")  # another board's are in its folder


@dataclass(frozen=True)
class _Header:
    config: Document
    weights: Document
    counters: Annotated[Counters, Whole()]
    pool: list[Document]
    kept: dict[str, Document] = field(default_factory=dict)
    notes: Document = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A run's state as plain data, to be stored or sent to another process.

    Attributes:
        config: The settings that it was trained with, less `out`.
        pool: The latest checkpoints, earliest first.
        moments: The optimiser's, as `MOMENT/PARAMETER`.
        kept: The `BEST` weights so far, the `ANCHOR` that it is held near, its recent `MEAN`,
            and the `ACTOR` weights, which play the next update's games.
        notes: What its method of learning has found so far.
        examples: The positions that an agent has labelled for it, by column.
    """

    config: Document
    weights: Weights
    counters: Counters = field(default_factory=Counters)
    pool: list[Weights] = field(default_factory=list)
    moments: Tensors = field(default_factory=dict)
    solved: dict[Board, SolvedPositions] = field(default_factory=dict)
    kept: dict[str, Weights] = field(default_factory=dict)
    notes: Document = field(default_factory=dict)
    examples: Tensors = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> "Snapshot":
        with reading(path, "training state"):
            entry, tensors = unpack_tensors(path, FORMAT)
            header = validated(_Header, entry)

            def weights(folder: str, described: Document) -> Weights:
                return Weights.from_folder(described, tensors, folder)

            own = weights("weights", header.weights)
            return cls(
                header.config,
                own,
                header.counters,
                [weights(f"pool/{n}", member) for n, member in enumerate(header.pool)],
                {key: t for key, t in tensors.items() if key.split("/")[0] in MOMENTS},
                {
                    Board.parse(found[2]) if found[2] else own.board: _solved(tensors, found[1])
                    for found in map(_SOLVED_VALUES.fullmatch, tensors)
                    if found
                },
                {name: weights(f"kept/{name}", each) for name, each in header.kept.items()},
                header.notes,
                {
                    k.removeprefix(_EXAMPLES): t
                    for k, t in tensors.items()
                    if k.startswith(_EXAMPLES)
                },
            )

    @property
    def bot(self) -> Weights:
        """What a checkpoint holds."""
        return replace(self.weights, tensors=self.kept.get(MEAN, self.weights).tensors)

    def to_bytes(self) -> bytes:
        header = {
            "format": FORMAT,
            "config": self.config,
            "weights": self.weights.header(),
            "counters": asdict(self.counters),
            "pool": [member.header() for member in self.pool],
            "kept": {name: weights.header() for name, weights in self.kept.items()},
            "notes": self.notes,
        }
        networks = {"weights": self.weights} | {f"pool/{n}": w for n, w in enumerate(self.pool)}
        networks |= {f"kept/{name}": weights for name, weights in self.kept.items()}
        tensors = {_EXAMPLES + column: tensor for column, tensor in self.examples.items()}
        for folder, weights in networks.items():
            tensors |= weights.in_folder(folder)
        for board, solved in self.solved.items():
            folder = "lessons/" if board == self.weights.board else f"lessons/{board}/"
            tensors |= {folder + name: column for name, column in solved._asdict().items()}
        return pack_tensors(header, tensors | self.moments)


def _solved(tensors: Tensors, folder: str) -> SolvedPositions:
    """In 0.1.0 every solved position was exact, and none was marked so."""
    keys = [folder + column for column in SolvedPositions._fields]
    stored = {f"{folder}exact": np.ones(len(tensors[keys[0]]), np.bool_)} | tensors
    if not stored.keys() >= set(keys):
        raise ValueError("its solved positions are incomplete")
    return SolvedPositions._make(stored[key].copy() for key in keys)


@dataclass(eq=False)
class State:
    """A run's state while it trains."""

    network: Network
    optimiser: Optimiser
    counters: Counters
    pool: list[Weights]
    solved: ReplayBuffers
    kept: dict[str, Weights]
    notes: Document
    examples: Tensors
    temperature: float
    imitates: str | None

    @classmethod
    def restore(cls, snapshot: Snapshot, hardware: Hardware) -> "State":
        weights = snapshot.weights
        network = weights.network().to(hardware.device)
        return cls(
            network,
            Optimiser(network, snapshot.moments, hardware.is_gpu and hardware.bfloat16),
            snapshot.counters,
            snapshot.pool,
            ReplayBuffers({board: ReplayBuffer(each) for board, each in snapshot.solved.items()}),
            dict(snapshot.kept),
            dict(snapshot.notes),
            snapshot.examples,
            weights.temperature,
            weights.imitates,
        )

    def weights(self, board: Board) -> Weights:
        """A copy of the network as it stands."""
        weights = Weights.of(self.network, board, self.counters.step)
        return replace(weights, temperature=self.temperature, imitates=self.imitates)

    def bot(self, board: Board) -> Weights:
        """What is measured and kept: the recent mean, if the method of learning takes one."""
        weights = self.weights(board)
        return replace(weights, tensors=self.kept.get(MEAN, weights).tensors)

    def move_mean(self, board: Board, share: float) -> None:
        """Move it this share of the way to the network."""
        new = self.weights(board)
        old = self.kept.get(MEAN, new).tensors
        tensors = {
            name: np.asarray(share * own + (1 - share) * old[name], own.dtype)
            for name, own in new.tensors.items()
        }
        self.kept[MEAN] = replace(new, tensors=tensors)

    def offer_best(self, board: Board, curve: str, score: float) -> None:
        """Keep the weights if they score as well as any have, by this curve."""
        if self.notes.get("best_by") != curve or score >= self.notes["best_score"]:
            self.kept[BEST] = self.bot(board)
            self.notes |= {"best_by": curve, "best_score": score}

    def snapshot(self, config: Document, board: Board) -> Snapshot:
        solved = {board: buffer.latest for board, buffer in self.solved.items()}
        learning = self.counters, self.pool, self.optimiser.moments(), solved
        return Snapshot(
            config, self.weights(board), *learning, self.kept, self.notes, self.examples
        )
