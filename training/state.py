"""What a run needs in order to resume: weights, Adam's moments and the counters.

No generator is stored, because each update draws from one made from the seed and its own number.
"""

from dataclasses import asdict, dataclass, fields
from pathlib import Path

import torch

from doublecross.agents.network import Network, new_network
from doublecross.agents.runs import list_checkpoints
from doublecross.agents.storage import pack_tensors, reading, unpack_tensors, write_atomically
from doublecross.agents.weights import Weights
from doublecross.env import Board, DoublecrossError
from doublecross.training.config import TrainConfig
from doublecross.training.schedule import Counters

FORMAT = 1
STATE_FILE = "state.safetensors"
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


@dataclass(frozen=True, eq=False)
class State:
    network: Network
    optimiser: torch.optim.Adam
    counters: Counters

    def weights(self, board: Board) -> Weights:
        """A copy of the network as it stands."""
        return Weights.of(self.network, board, self.counters.step)


def open_run(run: Path, config: TrainConfig, device: torch.device) -> State:
    """Load a run's state, or start a run there."""
    if (run / STATE_FILE).exists():
        return _load(run, config, device)
    if list_checkpoints(run):
        raise DoublecrossError(
            f"{run} has checkpoints but no {STATE_FILE} to resume from: choose another out"
        )
    network = new_network(config.network, config.seed).to(device)
    state = State(network, _optimiser(network), Counters())
    (run / "checkpoints").mkdir(parents=True, exist_ok=True)
    save_state(run, config, state)
    return state


def save_state(run: Path, config: TrainConfig, state: State) -> None:
    weights = state.weights(config.board)
    tensors = {f"weights/{name}": tensor for name, tensor in weights.tensors.items()}
    for name, parameter in state.network.named_parameters():
        for moment, tensor in state.optimiser.state.get(parameter, {}).items():
            tensors[f"{moment}/{name}"] = tensor.cpu().numpy()
    header = {
        "format": FORMAT,
        "weights": weights.header(),
        "counters": asdict(state.counters),
        "config": {key: value for key, value in asdict(config).items() if key != "out"},
    }
    write_atomically(run / STATE_FILE, pack_tensors(header, tensors))


def _optimiser(network: Network) -> torch.optim.Adam:
    return torch.optim.Adam(network.parameters(), betas=(0.9, 0.99), eps=1e-6, fused=True)


def _load(run: Path, config: TrainConfig, device: torch.device) -> State:
    with reading(run / STATE_FILE, "training state"):
        header, tensors = unpack_tensors(run / STATE_FILE, FORMAT)
        own = {k.split("/")[1]: t for k, t in tensors.items() if k.startswith("weights/")}
        weights = Weights.from_parts(header["weights"], own)
        counters = Counters(**{f.name: header["counters"][f.name] for f in fields(Counters)})
        network = weights.network().to(device)
        optimiser = _optimiser(network)
        if counters.updates:
            moments = {
                index: {moment: torch.tensor(tensors[f"{moment}/{name}"]) for moment in _MOMENTS}
                for index, (name, _) in enumerate(network.named_parameters())
            }
            optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        kept: dict[str, tuple[object, object]] = {"seed": (header["config"]["seed"], config.seed)}

    kept["board"] = weights.board, config.board
    for key, value in asdict(weights.shape).items():
        kept[f"network.{key}"] = value, getattr(config.network, key)
    for key, (stored, asked) in kept.items():
        if stored != asked:
            raise DoublecrossError(
                f"cannot resume {run}: its {key} is {stored}, not {asked}; "
                "give the same settings, or another out"
            )
    return State(network, optimiser, counters)
