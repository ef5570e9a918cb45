"""A network that searches before it moves: `orion,search=64`."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.network.tree import WORK_PER_EVALUATION, Tree
from doublecross.agents.policy import sample
from doublecross.env import Board, Positions, Solver
from doublecross.env.forced import NONE, forced_lines
from doublecross.storage import digest

_VERSION = 2  # of the search: raise it with any change to its moves
_COLDEST = 1e-6
_ENTRY_BYTES = 16


class SearchingAgent:
    """Draws from the policy that its search gives, at the network's own temperature."""

    games_at_once = 4

    def __init__(self, agent: NeuralAgent, evaluations: int) -> None:
        self.agent, self.evaluations = agent, evaluations
        megabytes = evaluations * WORK_PER_EVALUATION * 2 * _ENTRY_BYTES >> 20
        self._solver = Solver(table_megabytes=min(max(megabytes, 1), 256))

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
        return digest([self.agent.fingerprint, {"search": self.evaluations, "version": _VERSION}])

    def probabilities(self, positions: Positions) -> NDArray[np.float32]:
        """`[N, L]`: the chance that it draws each line."""
        board, chances = positions.board, np.zeros(positions.lines.shape, np.float32)
        for row, forced in enumerate(forced_lines(board, positions.lines)):
            if forced != NONE:
                chances[row, forced] = 1
            elif not positions.lines[row].all():
                tree = self._tree(board, positions.lines[row], int(positions.lead[row]))
                tree.search(self.evaluations)
                scaled = tree.root.preferences() / max(self.temperature, _COLDEST)
                chances[row, tree.root.free] = softmax(scaled)
        return chances

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        return sample(self.probabilities(positions), rng)

    def estimate(self, board: Board, lines: NDArray[np.uint8], lead: int) -> dict[int, float]:
        """The mover's chance of winning after each free line, from its favourite down."""
        tree = self._tree(board, lines, lead)
        tree.try_every_line()
        tree.search(self.evaluations)
        root, (chances, _) = tree.root, tree.root.chances()
        order = np.argsort(-root.preferences(), kind="stable")
        return dict(zip(root.free[order].tolist(), chances[order].round(4).tolist(), strict=True))

    def _tree(self, board: Board, lines: NDArray[np.uint8], lead: int) -> Tree:
        return Tree(self.agent.network, self._solver, board, lines, lead)
