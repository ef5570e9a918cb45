"""A network as a player: one forward pass, then one draw from its policy."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from doublecross.agents.network.base import MASKED, Judgement, Network, probabilities
from doublecross.agents.network.features.geometry import Geometry, geometry
from doublecross.agents.network.fused.passes import Fused, judge_to_learn
from doublecross.agents.network.fused.program import has_program
from doublecross.agents.network.weights import Weights
from doublecross.agents.policy import sample
from doublecross.env import Agent, Board, Positions

_BOXES_PER_PASS = {"cpu": 8192, "cuda": 1 << 18}  # on a CPU, more would fall out of the cache
_TIE = 1e-5  # symmetric lines get logits that differ by rounding alone
_COLDEST = 1e-6
_ODDS_PER_VALUE = 3.0
REWARD_PER_BOX = 1 / 8
"""The unit of a network's value."""

Evaluator = Callable[[Positions], Judgement]


class NeuralAgent:
    """Samples from softmax(logits / temperature). At 0 it picks among its likeliest lines.

    Its `home` is the board that it was rated on, or else the one that it was trained on.
    """

    def __init__(
        self, weights: Weights, temperature: float | None = None, home: Board | None = None
    ) -> None:
        self.weights, self.home = weights, home or weights.board
        self.temperature = weights.temperature if temperature is None else temperature

    def __reduce__(self) -> tuple[type["NeuralAgent"], tuple[Weights, float, Board]]:
        """A copy for another process leaves the built network behind."""
        return NeuralAgent, (self.weights, self.temperature, self.home)

    @cached_property
    def network(self) -> Network:
        return self.weights.network().eval()

    @cached_property
    def evaluate(self) -> Evaluator:
        shape, tensors = self.weights.shape, self.weights.tensors
        return Fused(shape, tensors).judge if has_program(shape) else evaluator(self.network)

    @cached_property
    def fingerprint(self) -> str:
        return self.weights.fingerprint(self.temperature)

    def searching(self, evaluations: int) -> Agent:
        from doublecross.agents.network.searcher import SearchingAgent  # which imports this module

        return SearchingAgent(self, evaluations)

    def at(self, temperature: float) -> "NeuralAgent":
        """The same network at another temperature."""
        return NeuralAgent(self.weights, temperature, self.home)

    def probabilities(self, positions: Positions) -> NDArray[np.float32]:
        """`[N, L]`: the chance that it draws each line."""
        logits = self.evaluate(positions).logits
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
) -> Judgement:
    """One pass on the network's device, by the quickest way there.

    With `mixed`, the layers work in bfloat16. The features and the results are always float32.
    """
    if _is_fused(network, mixed):
        return judge_to_learn(network, board, lines, lead)
    tables, features = _inputs(network, board, lines, lead)
    with _precision(network, mixed):
        judged: Judgement = network(tables, features)
    return judged


def evaluator(network: Network, mixed: bool = False) -> Evaluator:
    """As `forward`, for any number of positions, without gradients, and moved to the CPU.

    It is good until the network's weights next change.
    """
    return (
        Fused.of(network).judge if _is_fused(network, mixed) else partial(_evaluate, network, mixed)
    )


def _evaluate(network: Network, mixed: bool, positions: Positions) -> Judgement:
    with torch.inference_mode():
        parts = [forward(network, positions.board, *p, mixed) for p in _passes(network, positions)]
    heads = zip(*parts, strict=True)
    return Judgement._make(None if head[0] is None else torch.cat(head).cpu() for head in heads)


def policy_and_chances(
    evaluate: Evaluator, positions: Positions
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The log policy `[N, L]`, and the mover's chance of winning `[N]`, a draw counting half."""
    judged = evaluate(positions)
    lines, lead = map(judged.values.new_tensor, (positions.lines, positions.lead))
    return judged.logits.log_softmax(dim=1).numpy(), chance_of_winning(judged, lines, lead).numpy()


def chance_of_winning(judged: Judgement, lines: Tensor, lead: Tensor) -> Tensor:
    """`[N]`. A network without a win head guesses it from its value."""
    guess = _ODDS_PER_VALUE * (judged.values + lead * REWARD_PER_BOX)
    chance = (guess if judged.win is None else judged.win).sigmoid()
    return torch.where(lines.amin(1) > 0, (lead.sign() + 1) / 2, chance)


def _is_fused(network: Network, mixed: bool) -> bool:
    return not mixed and network.device.type == "cpu" and has_program(network.shape)


def _passes(
    network: Network, positions: Positions
) -> list[tuple[NDArray[np.uint8], NDArray[np.int64]]]:
    boxes = len(positions) * positions.board.num_boxes
    count = -(-boxes // _BOXES_PER_PASS[network.device.type]) or 1
    lines, lead = np.array_split(positions.lines, count), np.array_split(positions.lead, count)
    return list(zip(lines, lead, strict=True))


def _inputs(
    network: Network, board: Board, lines: NDArray[np.uint8], lead: NDArray[np.int64]
) -> tuple[Geometry, Any]:
    device = network.device
    tables = geometry(board, device)
    if device.type == "cpu":
        return tables, network.describe_compiled(board, lines, lead)
    inputs = (torch.tensor(x, device=device).float() for x in (lines, lead))
    return tables, network.describe(tables, *inputs)


def _precision(network: Network, mixed: bool) -> AbstractContextManager[object]:
    return torch.autocast(network.device.type, torch.bfloat16) if mixed else nullcontext()
