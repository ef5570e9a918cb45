"""A tree search over one position, guided by a network, with the solver wherever it reaches.

Lines are chosen as in Gumbel MuZero (Danihelka and others, 2022): the policy's logits, plus a
multiple of each line's chance of winning, give a better policy, and visits follow that one.
A node is a position with a real choice: forced captures are played on the way to it.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.network.agent import policy_and_chances
from doublecross.agents.network.base import Network
from doublecross.env import Board, Positions, Solver
from doublecross.env.forced import next_choices
from doublecross.env.solver.values import likely_work

WORK_PER_EVALUATION = 4_000
"""The solver's allowance, in searched positions."""

_LEAF_SHARE = 0.25  # of that allowance; the rest proves the lines of the root
_TRUST = 0.6  # in the policy's logits
_GAIN, _GAIN_PER_VISIT = 12.0, 0.25  # the worth of a certain win, in logits
_RULED_OUT = -1e4
_SMALLEST_WAVE = 8

Numbers = NDArray[np.float64]


@dataclass(eq=False)
class Node:
    """Chances are the mover's, of winning, and the arrays have an entry for each free line."""

    lines: NDArray[np.uint8]
    lead: int
    win: float = 0.5
    proven: bool = False
    logits: Numbers | None = None  # until the network has seen it
    children: dict[int, tuple["Node", bool]] = field(default_factory=dict)  # and the same mover?

    def __post_init__(self) -> None:
        self.free = np.flatnonzero(self.lines == 0)
        self.visits, self.totals, self.under_way = np.zeros((3, len(self.free)))

    def chances(self) -> tuple[Numbers, NDArray[np.bool_]]:
        """Each line's, and whether that is proven. An untried line gets the position's."""
        usual = (self.win + self.totals.sum()) / (1 + self.visits.sum())
        chances = np.where(self.visits > 0, self.totals / self.visits.clip(min=1), usual)
        proven = np.zeros(len(self.free), np.bool_)
        for index, (child, same) in self.children.items():
            if child.proven:
                chances[index], proven[index] = child.win if same else 1 - child.win, True
        return chances, proven

    def preferences(self) -> Numbers:
        """The logits of the better policy."""
        assert self.logits is not None
        chances, proven = self.chances()
        gain = _GAIN + _GAIN_PER_VISIT * self.visits.max()
        # A proof outweighs any guess. Among lost lines, the policy still knows the best try.
        certainty = np.where(proven, _RULED_OUT * (1 - 2 * chances), 0)
        preferences: Numbers = _TRUST * self.logits + gain * chances + certainty
        return preferences

    def settle(self) -> None:
        """It is proven once one line is proven to win, or every line is proven."""
        chances, proven = self.chances()
        if proven.all() or (chances[proven] == 1).any():
            self.win, self.proven = float(chances[proven].max()), True


Path = list[tuple[Node, int]]


class Tree:
    """The search of one position. It draws no random numbers."""

    def __init__(
        self, network: Network, solver: Solver, board: Board, lines: NDArray[np.uint8], lead: int
    ) -> None:
        self._network, self._solver, self._board = network, solver, board
        self._nodes: dict[tuple[bytes, int], Node] = {}
        self._work = self._leaf_work = 0
        self.root = Node(lines, lead)
        solver.forget()
        self._evaluate([self.root])

    def search(self, evaluations: int) -> None:
        """Grow the tree by this many positions at most, and then try to prove its best lines."""
        self._work = evaluations * WORK_PER_EVALUATION
        self._leaf_work = round(_LEAF_SHARE * WORK_PER_EVALUATION)
        if likely_work(self._board, self.root.lines) * 30 > self._work:
            wave = max(_SMALLEST_WAVE, round(evaluations**0.5))
            for done in range(1, evaluations, wave):
                if not self.root.proven:
                    self._visit([self._descend() for _ in range(min(wave, evaluations - done))])
        self._prove()

    def try_every_line(self) -> None:
        """Visit each line of the root once."""
        self._visit([self._descend(index) for index in range(len(self.root.free))])

    def _descend(self, first: int | None = None) -> tuple[Path, Node]:
        path: Path = []
        node, index = self.root, first
        while node is self.root or (node.logits is not None and not node.proven):
            if index is None:
                preferences = node.preferences()
                policy, seen = np.exp(preferences - preferences.max()), node.visits + node.under_way
                index = int(np.argmax(policy / policy.sum() - seen / (1 + seen.sum())))
            node.under_way[index] += 1
            path.append((node, index))
            node, index = self._child(node, index), None
        return path, node

    def _visit(self, descents: list[tuple[Path, Node]]) -> None:
        """Evaluate the leaves in one pass, and carry their chances back to the root."""
        leaves = dict.fromkeys(leaf for _, leaf in descents)
        self._evaluate([leaf for leaf in leaves if leaf.logits is None and not leaf.proven])
        for path, leaf in descents:
            win = leaf.win
            for node, index in reversed(path):
                child, same = node.children[index]
                win = win if same else 1 - win
                node.under_way[index] -= 1
                node.visits[index] += 1
                node.totals[index] += win
                if child.proven:
                    node.settle()

    def _prove(self) -> None:
        """Solve the root's lines, best first, until one wins or the allowance is spent."""
        root = self.root
        for index in np.argsort(-root.preferences(), kind="stable").tolist():
            if root.proven:
                return
            child = self._child(root, index)
            if not (child.proven or self._solve(child, self._work, optimism=4)):
                return
            root.settle()

    def _child(self, node: Node, index: int) -> Node:
        if index not in node.children:
            before = node.lines[None], np.array([node.lead]), node.free[index : index + 1]
            (lines,), (lead,), (same,) = next_choices(self._board, *before)
            key = lines.tobytes(), int(lead)
            if key not in self._nodes:
                self._nodes[key] = child = Node(lines, int(lead))
                self._solve(child, min(self._work, 4 * self._leaf_work), optimism=0.25)
            node.children[index] = self._nodes[key], bool(same)
        return node.children[index][0]

    def _solve(self, node: Node, work: int, optimism: float) -> bool:
        """Try, unless it looks to need more than `optimism` times the `work`."""
        if not len(node.free):
            outcome: int | None = int(np.sign(node.lead))
        elif likely_work(self._board, node.lines) > optimism * work:
            outcome = None
        else:
            outcome, spent = self._solver.outcome(self._board, node.lines, node.lead, work)
            self._work -= spent
        if outcome is not None:
            node.win, node.proven = (outcome + 1) / 2, True
        return node.proven

    def _evaluate(self, nodes: list[Node]) -> None:
        if not nodes:
            return
        lines, lead = np.stack([n.lines for n in nodes]), np.array([n.lead for n in nodes])
        positions = Positions(self._board.rows, self._board.cols, lines, lead)
        for node, policy, win in zip(
            nodes, *policy_and_chances(self._network, positions), strict=True
        ):
            node.logits, node.win = policy[node.free].astype(np.float64), float(win)
