"""A network as a player: one forward pass, then one draw from its policy."""

from contextlib import nullcontext
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from doublecross.agents.network.base import MASKED, Network, probabilities
from doublecross.agents.network.features.geometry import geometry
from doublecross.agents.network.weights import Weights
from doublecross.agents.policy import sample
from doublecross.env import Board, Positions

_BOXES_PER_PASS = {"cpu": 8192, "cuda": 1 << 18}  # on a CPU, more would fall out of the cache
_TIE = 1e-5  # symmetric lines get logits that differ by rounding alone
_COLDEST = 1e-6


class NeuralAgent:
    """Samples from softmax(logits / temperature). At 0 it picks among its likeliest lines."""

    def __init__(self, weights: Weights, temperature: float = 1.0) -> None:
        self.weights = weights
        self.temperature = temperature

    def __reduce__(self) -> tuple[type["NeuralAgent"], tuple[Weights, float]]:
        """A copy for another process leaves the built network behind."""
        return NeuralAgent, (self.weights, self.temperature)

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
            logits = torch.where(logits >= logits.amax(1, keepdim=True) - _TIE, 0.0, MASKED)
        temperature = max(self.temperature, _COLDEST)
        return probabilities(logits, torch.tensor(positions.lines), temperature).numpy()

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        return sample(self.probabilities(positions), rng)


def forward(
    network: Network,
    board: Board,
    lines: NDArray[np.uint8],
    lead: NDArray[np.int64],
    mixed: bool = False,
) -> tuple[Tensor, Tensor]:
    """Logits `[N, L]` and values `[N]` on the network's device, by the quickest way there.

    With `mixed`, the layers work in bfloat16. The features and the results are always float32.
    """
    device = network.device
    tables = geometry(board, device)
    if device.type == "cpu":
        features = network.describe_compiled(board, lines, lead)
    else:
        inputs = (torch.tensor(x, device=device).float() for x in (lines, lead))
        features = network.describe(tables, *inputs)
    with torch.autocast(device.type, torch.bfloat16) if mixed else nullcontext():
        logits, values = network(tables, features)
    return logits, values


def evaluate(network: Network, positions: Positions, mixed: bool = False) -> tuple[Tensor, Tensor]:
    """As `forward`, for any number of positions, without gradients, and moved to the CPU."""
    board = positions.board
    passes = -(-len(positions) * board.num_boxes // _BOXES_PER_PASS[network.device.type]) or 1
    lines, lead = np.array_split(positions.lines, passes), np.array_split(positions.lead, passes)
    with torch.inference_mode():
        parts = [forward(network, board, a, b, mixed) for a, b in zip(lines, lead, strict=True)]
    logits, values = zip(*parts, strict=True)
    return torch.cat(logits).cpu(), torch.cat(values).cpu()
