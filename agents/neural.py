"""A network as a player: one forward pass, then one draw from its policy."""

from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray

from doublecross.agents.features import geometry
from doublecross.agents.network import Network, probabilities
from doublecross.agents.weights import Weights
from doublecross.env import IllegalMoveError, Positions

_BOXES_PER_PASS = 8192  # beyond this the activations fall out of the cache
_TIE = 1e-5  # symmetric lines get logits that differ by rounding alone
_COLDEST = 1e-6


class NeuralAgent:
    """Samples from softmax(logits / temperature). At 0 it picks among its likeliest lines."""

    def __init__(self, weights: Weights, temperature: float = 1.0) -> None:
        self.weights = weights
        self.temperature = temperature

    @cached_property
    def network(self) -> Network:
        return self.weights.network().eval()

    @cached_property
    def fingerprint(self) -> str:
        return self.weights.fingerprint(self.temperature)

    def at(self, temperature: float) -> "NeuralAgent":
        """The same network at another temperature."""
        return NeuralAgent(self.weights, temperature)

    def probabilities(self, positions: Positions) -> NDArray[np.float32]:
        """`[N, L]`: the chance that it draws each line."""
        logits, _ = evaluate(self.network, positions)
        if self.temperature < _COLDEST:
            best = (logits >= logits.amax(1, keepdim=True) - _TIE) * (positions.lines == 0)
            return (best / best.sum(1, keepdim=True).clamp(min=1)).numpy()
        return probabilities(logits, torch.tensor(positions.lines), self.temperature).numpy()

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        return sample(self.probabilities(positions), rng)


def evaluate(network: Network, positions: Positions) -> tuple[torch.Tensor, torch.Tensor]:
    """Logits `[N, L]` and values `[N]`, on the CPU and without gradients."""
    board, device = positions.board, network.policy.weight.device
    tables, size = geometry(board, device), _BOXES_PER_PASS // board.num_boxes
    lines = torch.tensor(positions.lines, dtype=torch.float32, device=device)
    lead = torch.tensor(positions.lead, dtype=torch.float32, device=device)
    passes = -(-len(positions) // size) or 1
    with torch.inference_mode():
        parts = zip(lines.chunk(passes), lead.chunk(passes), strict=True)
        logits, values = zip(*(network(tables, *part) for part in parts), strict=True)
    return torch.cat(logits).cpu(), torch.cat(values).cpu()


def sample(chances: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.int64]:
    """Draw one line from each row of `[N, L]`, and never one whose chance is 0."""
    running = chances.cumsum(axis=1, dtype=np.float64)
    if not (running[:, -1] > 0).all():
        raise IllegalMoveError("the network has no move: the game is over")
    lines: NDArray[np.int64] = (running > rng.random((len(chances), 1)) * running[:, -1:]).argmax(1)
    return lines
