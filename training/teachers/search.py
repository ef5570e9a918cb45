"""The teacher for positions beyond the solver: the network itself, one move further on.

For each early position of an update, it tries a few of the policy's lines, and asks the win head
what each leads to. The solver keeps that head true late in the game, and each update carries its
knowledge one move earlier.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from doublecross.agents.network.forward import Evaluator, policy_and_chances
from doublecross.env import Positions
from doublecross.env.captures import next_choices
from doublecross.training.gae import Floats
from doublecross.training.rollout import Batch

FREE_LINES = range(36, 49)
"""Later the solver reaches often enough, and earlier one line is much like another."""

_CURIOSITY = 1.5  # the temperature at which lines are picked for a try
# The target keeps only a part of the policy's logits, so they settle at _GAIN / (1 - _KEPT) times
# each line's chance of winning. Equally good lines then stay equally likely.
_KEPT, _GAIN = 0.6, 12.0


class Advice(NamedTuple):
    """For each of a batch's M moves, K lines that were tried."""

    searched: NDArray[np.bool_]  # [M]; in other rows the rest means nothing
    tried: NDArray[np.int64]  # [M, K]
    wins: Floats  # [M, K], the mover's chance after each
    policy: Floats  # [M, K], a better choice among them


def advise(
    evaluate: Evaluator, batch: Batch, tries: int, rng: np.random.Generator
) -> Advice | None:
    """`evaluate` is the network that played the batch."""
    positions, board = batch.positions, batch.positions.board
    searched = np.isin((positions.lines == 0).sum(axis=1), FREE_LINES)
    if not searched.any():
        return None
    lines, lead = positions.lines[searched], positions.lead[searched]
    log_policy = batch.log_policy[searched] * batch.temperatures[searched, None]  # as at 1
    noisy = log_policy / _CURIOSITY + rng.gumbel(size=log_policy.shape)
    tried = np.argpartition(-noisy, tries - 1, axis=1)[:, :tries]

    lines, lead, same = next_choices(
        board, lines.repeat(tries, 0), lead.repeat(tries), tried.ravel()
    )
    _, theirs = policy_and_chances(evaluate, Positions(board.rows, board.cols, lines, lead))
    wins = np.where(same, theirs, 1 - theirs).reshape(tried.shape)
    policy = softmax(_KEPT * np.take_along_axis(log_policy, tried, axis=1) + _GAIN * wins, axis=1)

    columns = [np.zeros((len(searched), tries), each.dtype) for each in (tried, wins, policy)]
    for column, found in zip(columns, (tried, wins, policy), strict=True):
        column[searched] = found
    return Advice(searched, *columns)
