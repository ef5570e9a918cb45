"""The reward of a move to a player who sees no further than the opponent's next turn.

PPO's return is that reward, less the log of the move's chance. The best policy is then
softmax(reward), where every move has the same return. So the gradient's noise dies away, and a
stage settles within seconds, with equal moves equally likely. A ladder then plays it at `SHARP`,
where a lead of 4 in reward is one of 13 in log odds.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.network.forward import REWARD_PER_BOX
from doublecross.agents.policy import SHARP
from doublecross.agents.scripted import LineKinds
from doublecross.env import Positions
from doublecross.env.captures import boxes_given
from doublecross.training.rollout import Batch

Counts = NDArray[np.int64]
Rewards = NDArray[np.float64]

_BOX = 6.0


@dataclass(frozen=True)
class Moves:
    """M moves. The lines are counted before each, and the boxes that it gives away after it."""

    takes: NDArray[np.bool_]
    is_safe: NDArray[np.bool_]
    given: Counts
    free_lines: Counts
    safe_lines: Counts
    capturing_lines: Counts

    @classmethod
    def of(cls, positions: Positions, lines: Counts) -> "Moves":
        kinds, each = LineKinds.of(positions), np.arange(len(lines))
        counts = (mask.sum(axis=1) for mask in (kinds.free, kinds.safe, kinds.captures))
        own = kinds.captures[each, lines], kinds.safe[each, lines]
        return cls(*own, boxes_given(positions.board, positions.lines, lines), *counts)


def _noticed(moves: Moves, chance: float) -> Rewards:
    """The reward for a box that is to be taken with this chance, however many lines are free."""
    others = (moves.free_lines - moves.capturing_lines).clip(min=1)
    reward: Rewards = SHARP * np.log(
        chance / (1 - chance) * others / moves.capturing_lines.clip(min=1)
    )
    return reward


def _some_boxes(moves: Moves) -> Rewards:
    return np.where(moves.takes, _noticed(moves, 0.7), 0)


def _boxes(moves: Moves) -> Rewards:
    """It overlooks a box only while it has safe lines to look at."""
    return np.where(moves.takes, np.where(moves.safe_lines > 0, _noticed(moves, 0.8), _BOX / 2), 0)


def _few_gifts(moves: Moves) -> Rewards:
    """It is too busy looking for safe lines to see many boxes, until those lines run out."""
    early = np.where(moves.takes, _noticed(moves, 0.3), np.where(moves.is_safe, 0, -0.6))
    return np.where(moves.safe_lines > 0, early, _BOX * moves.takes)


def _long_chains(moves: Moves) -> Rewards:
    """Once every line gives something away it cannot tell them apart, any more than Medium can."""
    return np.where(moves.takes, _BOX, -1.5 * ((moves.given >= 3) & (moves.safe_lines > 0)))


def _third_sides(moves: Moves) -> Rewards:
    return np.where(moves.takes, _BOX, np.where(moves.given > 0, -5.0, 0.0))


def _shortest_chain(moves: Moves) -> Rewards:
    return _third_sides(moves) - np.where(moves.takes, 0, 3 * np.log(moves.given.clip(min=1)))


HORIZONS: dict[str, Callable[[Moves], Rewards]] = {
    "some-boxes": _some_boxes,
    "boxes": _boxes,
    "few-gifts": _few_gifts,
    "long-chains": _long_chains,
    "third-sides": _third_sides,
    "shortest-chain": _shortest_chain,
}
"""Each is named for the furthest thing that it sees, nearest first."""


def within_horizon(batch: Batch, horizon: str) -> Batch:
    """The batch with each move's return replaced by its reward, less the log of its chance."""
    rewards = HORIZONS[horizon](Moves.of(batch.positions, batch.actions))
    return batch._replace(returns=((rewards - batch.log_probs) * REWARD_PER_BOX).astype(np.float32))
