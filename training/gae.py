"""Generalised advantage estimation for a game with extra turns."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def lambda_returns(
    rewards: Floats,
    values: Floats,
    moves_again: NDArray[np.bool_],
    has_value: NDArray[np.bool_],
    gae_lambda: float,
) -> Floats:
    """The undiscounted λ-return of each move, from its mover's side. Less `values`, it is GAE.

    The sign flips only where the mover changes. A move that the learner did not make has no
    value estimate, so the return passes through it whole.

    Args:
        rewards: `[T, N]`, what each move earned its mover, in N whole games.
        values: `[T, N]`, the estimate for the mover before each move.
        moves_again: `[T, N]`, whether the same player makes the next move.
        has_value: `[T, N]`, where `values` means something.
    """
    returns = np.empty_like(rewards)
    ahead = np.zeros_like(rewards[0])  # what follows a move, for whoever moves next
    for t in reversed(range(len(rewards))):
        returns[t] = rewards[t] + np.where(moves_again[t], ahead, -ahead)
        blended = (1 - gae_lambda) * values[t] + gae_lambda * returns[t]
        ahead = np.where(has_value[t], blended, returns[t])
    return returns


def own_returns(rewards: Floats, moves_again: NDArray[np.bool_], fading: float) -> Floats:
    """Each move's reward `[T, N]`, and its mover's later ones, fading with each of their moves.

    These rewards are not zero-sum, so the value cannot include them.
    """
    returns = np.empty_like(rewards)
    mover = other = np.zeros_like(rewards[0])  # each player's rewards after this move
    for t in reversed(range(len(rewards))):
        mover, other = np.where(moves_again[t], (mover, other), (other, mover))
        mover = returns[t] = rewards[t] + fading * mover
    return returns
