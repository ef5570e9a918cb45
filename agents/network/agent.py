"""A network as a player, with one forward pass or with a search."""

from functools import cached_property, partial

import numpy as np
import torch
from numpy.typing import NDArray

from doublecross.agents.network.base import MASKED, Network, probabilities
from doublecross.agents.network.forward import Evaluator, evaluator, policy_and_chances
from doublecross.agents.network.weights import Weights
from doublecross.agents.policy import sample
from doublecross.core.rules import Position
from doublecross.core.solver.engine import SEARCH_VERSION, Aim, Judge, search_afresh, search_policy
from doublecross.env import Board, Positions
from doublecross.storage import digest

_TIE = 1e-5  # symmetric lines get logits that differ by rounding alone
_COLDEST = 1e-6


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
        return evaluator(self.weights)

    @cached_property
    def fingerprint(self) -> str:
        return self.weights.fingerprint(self.temperature)

    def searching(self, evaluations: int) -> "SearchingAgent":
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


def judge_with(agent: NeuralAgent, board: Board) -> Judge:
    on_board = partial(Positions, board.rows, board.cols)
    return lambda lines, lead: policy_and_chances(agent.evaluate, on_board(lines, lead))


class SearchingAgent:
    """Draws from the policy that its search gives, at the network's own temperature."""

    games_at_once = 4

    def __init__(self, agent: NeuralAgent, evaluations: int) -> None:
        self.agent, self.evaluations = agent, evaluations

    @property
    def temperature(self) -> float:
        return self.agent.temperature

    @property
    def home(self) -> Board:
        return self.agent.home

    def at(self, temperature: float) -> "SearchingAgent":
        return SearchingAgent(self.agent.at(temperature), self.evaluations)

    @property
    def fingerprint(self) -> str:
        return digest(
            [self.agent.fingerprint, {"search": self.evaluations, "version": SEARCH_VERSION}]
        )

    def probabilities(self, positions: Positions) -> NDArray[np.float32]:
        """`[N, L]`: the chance that it draws each line."""
        board, judge = positions.board, judge_with(self.agent, positions.board)
        rows = positions.lines, positions.lead
        return search_policy(board, *rows, judge, self.evaluations, self.temperature)

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        return sample(self.probabilities(positions), rng)

    def estimate(self, board: Board, lines: NDArray[np.uint8], lead: int) -> dict[int, float]:
        """The mover's chance of winning after each free line, from its favourite down."""
        judge, free = judge_with(self.agent, board), np.flatnonzero(lines == 0)
        found = search_afresh(board, Position(lines, lead), judge, self.evaluations, Aim.EVERY_LINE)
        order = free[np.argsort(-found.preferences[free], kind="stable")]
        return dict(zip(order.tolist(), found.chances[order].round(4).tolist(), strict=True))
