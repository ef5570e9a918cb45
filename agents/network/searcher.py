"""A network that searches before it moves: `orion,search=64`."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.network.agent import NeuralAgent, policy_and_chances
from doublecross.agents.policy import sample
from doublecross.core.rules import Position
from doublecross.core.solver.engine import SEARCH_VERSION, Aim, Judge, search_afresh, search_policy
from doublecross.env import Board, Positions
from doublecross.storage import digest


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
