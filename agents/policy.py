"""An agent's policy: the chance that it draws each line."""

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.protocols import HasProbabilities
from doublecross.env import Agent, DoublecrossError, IllegalMoveError, Positions
from doublecross.env.engine import as_moves
from doublecross.env.jit import compiled

SAMPLES = 32
MAX_TEMPERATURE = 100.0
SHARP = 0.3
"""The temperature of a checkpoint outside training. At 1, the entropy bonus shows as blunders, and
a bot should be weak for what it has not learned. This is still warm enough to vary its games."""

Chances = NDArray[np.float64]


def policy_of(
    agent: Agent, positions: Positions, rng: np.random.Generator, samples: int = SAMPLES
) -> Chances:
    """`[N, L]`: the agent's own `probabilities`, or else the shares among `samples` moves."""
    shape = positions.lines.shape
    if isinstance(agent, HasProbabilities):
        chances = np.asarray(agent.probabilities(positions), dtype=np.float64)
        if chances.shape != shape or not np.allclose(abs(chances).sum(axis=1), 1, atol=1e-3):
            raise DoublecrossError(f"expected probabilities {list(shape)}, in rows that sum to 1")
        return chances
    chances = np.zeros(shape)
    each = np.arange(len(positions))
    for _ in range(samples):
        moves = as_moves(agent.act(positions, rng), len(positions))
        if ((moves < 0) | (moves >= shape[1])).any() or positions.lines[each, moves].any():
            raise IllegalMoveError("the agent chose a line that is not free")
        chances[each, moves] += 1 / samples
    return chances


def evenly(lines: NDArray[np.bool_]) -> Chances:
    """`[N, L]`: equal chances for each row's marked lines."""
    chances: Chances = lines / lines.sum(axis=1, keepdims=True).clip(min=1)
    return chances


def sample(chances: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.int64]:
    """Draw one line from each row of `[N, L]`, and never one whose chance is 0."""
    lines = np.empty(len(chances), np.int64)
    if not _sample(chances, rng.random(len(chances)), lines):
        raise IllegalMoveError("the network has no move: the game is over")
    return lines


@compiled
def _sample(chances: NDArray[np.float32], draws: Chances, lines: NDArray[np.int64]) -> bool:
    for row in range(len(chances)):
        total = running = 0.0
        for line in range(chances.shape[1]):
            total += chances[row, line]
        if not total > 0:
            return False
        for line in range(chances.shape[1]):
            running += chances[row, line]
            lines[row] = line
            if running > draws[row] * total:
                break
    return True
