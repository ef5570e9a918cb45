"""Playing one update's games.

Every game has exactly L moves, so the whole batch advances in step and ends together.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.network import Network
from doublecross.agents.neural import evaluate
from doublecross.agents.policy import sample
from doublecross.env import Board, DoublecrossError, Games
from doublecross.training.gae import Floats, lambda_returns
from doublecross.training.opponents import LEARNER, Seating
from doublecross.training.stopwatch import Stopwatch

REWARD_PER_BOX = 1 / 8


class DivergedError(DoublecrossError):
    """Training has produced a number that is not finite."""


class Batch(NamedTuple):
    """The learner's M moves."""

    lines: NDArray[np.uint8]  # [M, L]
    lead: NDArray[np.int64]  # [M]
    actions: NDArray[np.int64]  # [M]
    log_probs: Floats  # [M]
    values: Floats  # [M]
    returns: Floats  # [M]


def collect(
    network: Network,
    board: Board,
    seating: Seating,
    gae_lambda: float,
    rng: np.random.Generator,
    stopwatch: Stopwatch,
    mixed: bool = False,
) -> Batch:
    games = Games(board, len(seating.seats))
    each = np.arange(len(games))
    size = board.num_lines, len(games)
    lines = np.empty((*size, board.num_lines), dtype=np.uint8)
    lead, actions = np.zeros((2, *size), dtype=np.int64)
    log_probs, values, rewards = np.zeros((3, *size), dtype=np.float32)
    learner = np.empty(size, dtype=np.bool_)

    for t in range(board.num_lines):
        with stopwatch("environment"):
            player = seating.seats[each, games.mover]
            learner[t] = player == LEARNER
            own = each[learner[t]]
            positions = games.positions(own)
            lines[t, own], lead[t, own] = positions.lines, positions.lead
        if len(own):
            with stopwatch("forward"):
                logits, value = evaluate(network, positions, mixed)
                log_policy = logits.log_softmax(dim=1).numpy()
                if np.isnan(log_policy).any():
                    raise DivergedError("the policy is not finite")
                chosen = sample(np.exp(log_policy), rng)
                actions[t, own], values[t, own] = chosen, value.numpy()
                log_probs[t, own] = log_policy[np.arange(len(own)), chosen]
        with stopwatch("opponents"):
            for index, opponent in enumerate(seating.opponents):
                if len(theirs := each[player == index]):
                    actions[t, theirs] = opponent.act(games.positions(theirs), rng)
        with stopwatch("environment"):
            rewards[t] = games.play(actions[t]) * REWARD_PER_BOX

    returns = lambda_returns(rewards, values, rewards > 0, learner, gae_lambda)
    return Batch._make(
        column[learner] for column in (lines, lead, actions, log_probs, values, returns)
    )
