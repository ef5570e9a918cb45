"""What a run needs in order to resume: weights, Adam's moments, the pool and the counters.

No generator is stored, because each update draws from one made from the seed and its own number.
Nor is any schedule: they are functions of the counters.
"""

from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

import torch

from doublecross.agents.network import Network
from doublecross.agents.storage import Document, Tensors, pack_tensors, reading, unpack_tensors
from doublecross.agents.weights import Weights
from doublecross.env import Board
from doublecross.training.schedule import Counters

FORMAT = 1
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A run's state as plain data, to be stored or sent to another process.

    Attributes:
        config: The settings that it was trained with, less `out`.
        pool: The latest checkpoints, earliest first.
        moments: Adam's, as `MOMENT/PARAMETER`.
    """

    config: Document
    weights: Weights
    counters: Counters = field(default_factory=Counters)
    pool: list[Weights] = field(default_factory=list)
    moments: Tensors = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> "Snapshot":
        with reading(path, "training state"):
            header, tensors = unpack_tensors(path, FORMAT)

            def weights(folder: str, described: Document) -> Weights:
                own = {
                    k.removeprefix(folder): t for k, t in tensors.items() if k.startswith(folder)
                }
                return Weights.from_parts(described, own)

            return cls(
                dict(header["config"]),
                weights("weights/", header["weights"]),
                Counters(**{f.name: header["counters"][f.name] for f in fields(Counters)}),
                [weights(f"pool/{n}/", member) for n, member in enumerate(header.get("pool", []))],
                {key: t for key, t in tensors.items() if key.split("/")[0] in _MOMENTS},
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
        return pack_tensors(header, tensors | self.moments)


@dataclass(frozen=True, eq=False)
class State:
    """A run's state while it trains."""

    network: Network
    optimiser: torch.optim.Adam
    counters: Counters
    pool: list[Weights]

    @classmethod
    def restore(cls, snapshot: Snapshot, device: torch.device) -> "State":
        network = snapshot.weights.network().to(device)
        optimiser = torch.optim.Adam(network.parameters(), betas=(0.9, 0.99), eps=1e-6, fused=True)
        moments = {
            index: {key: torch.tensor(snapshot.moments[f"{key}/{name}"]) for key in _MOMENTS}
            for index, (name, _) in enumerate(network.named_parameters())
            if f"step/{name}" in snapshot.moments
        }
        optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        return cls(network, optimiser, snapshot.counters, snapshot.pool)

    def weights(self, board: Board) -> Weights:
        """A copy of the network as it stands."""
        return Weights.of(self.network, board, self.counters.step)

    def snapshot(self, config: Document, board: Board) -> Snapshot:
        moments = {
            f"{moment}/{name}": tensor.cpu().numpy()
            for name, parameter in self.network.named_parameters()
            for moment, tensor in self.optimiser.state.get(parameter, {}).items()
        }
        return Snapshot(config, self.weights(board), self.counters, self.pool, moments)
