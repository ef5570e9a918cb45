"""Playing one update's games.

Every game has exactly L moves, so the whole batch advances in step and ends together.
"""

from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.network.forward import REWARD_PER_BOX, Evaluator
from doublecross.agents.policy import SHARP, sample
from doublecross.agents.scripted import SCRIPTED
from doublecross.env import Agent, Board, DoublecrossError, Games, Positions
from doublecross.env.captures import NONE, forced_lines
from doublecross.training.config import PPOConfig
from doublecross.training.gae import Floats, lambda_returns, own_returns
from doublecross.training.opponents import LEARNER, Seating
from doublecross.training.stopwatch import Stopwatch
from doublecross.training.styles import Style

_OPENER = -2  # in place of a player's number


class DivergedError(DoublecrossError):
    """Training has produced a number that is not finite."""


class Batch(NamedTuple):
    """The M moves that the learner chose."""

    positions: Positions
    actions: NDArray[np.int64]  # [M]
    log_policy: Floats  # [M, L], from which each was drawn
    temperatures: Floats  # [M], of that policy: a bot's own in its varied opening, and else 1
    values: Floats  # [M]
    returns: Floats  # [M]
    bonus: Floats | float = 0.0  # [M], what a style adds to each one's advantage

    @property
    def log_probs(self) -> Floats:
        return self.log_policy[np.arange(len(self.actions)), self.actions]


class Played(NamedTuple):
    """N whole games. Each array is `[N, L]`, by move."""

    board: Board
    moves: NDArray[np.int64]
    lead: NDArray[np.int64]
    forced: NDArray[np.bool_]


def collect(
    evaluate: Evaluator,
    board: Board,
    seating: Seating,
    config: PPOConfig,
    rng: np.random.Generator,
    stopwatch: Stopwatch,
    is_over: Callable[[], bool] = lambda: False,
    opener: Agent = SCRIPTED["medium"],
    style: Style | None = None,
) -> tuple[Batch, Played]:
    """
    Raises:
        CancelledError: As soon as `is_over`, which is asked at each move.
    """
    games = Games(board, len(seating.seats))
    each = np.arange(len(games))
    size = board.num_lines, len(games)
    lines = np.empty((*size, board.num_lines), dtype=np.uint8)
    lead, actions, boxes = np.zeros((3, *size), dtype=np.int64)
    values, log_policies = np.zeros(size, np.float32), [np.zeros((0, board.num_lines), np.float32)]
    chosen, forced = np.empty((2, *size), dtype=np.bool_)
    lengths = config.shortest_opening, config.longest_opening
    opening = (rng.uniform(*lengths, len(games)) * board.num_lines).round()
    opening *= rng.random(len(games)) < config.opening_share
    skips = rng.random(size) < config.skip_forced
    temperatures = np.ones(size, np.float32)
    others = {_OPENER: opener} | dict(enumerate(seating.opponents))

    for t in range(board.num_lines):
        if is_over():
            raise CancelledError
        with stopwatch("environment"):
            player = np.where(t < opening, _OPENER, seating.seats[each, games.mover])
            positions = games.positions()
            lines[t], lead[t] = positions.lines, positions.lead
            actions[t] = forced_lines(board, lines[t])
            forced[t] = actions[t] != NONE
            chosen[t] = (player == LEARNER) & ~(forced[t] & skips[t])
            if t < config.varied_opening * board.num_lines:
                temperatures[t, ~forced[t]] = SHARP
        if len(own := each[chosen[t]]):
            with stopwatch("forward"):
                logits, value, *_ = evaluate(games.positions(own))
                logits = logits / logits.new_tensor(temperatures[t, own, None])
                log_policies.append(log_policy := logits.log_softmax(dim=1).numpy())
                if np.isnan(log_policy).any():
                    raise DivergedError("the policy is not finite")
                actions[t, own], values[t, own] = sample(np.exp(log_policy), rng), value.numpy()
        with stopwatch("opponents"):
            for index, opponent in others.items():
                if len(theirs := each[player == index]):
                    actions[t, theirs] = opponent.act(games.positions(theirs), rng)
        with stopwatch("environment"):
            boxes[t] = games.play(actions[t])

    rewards = (boxes * REWARD_PER_BOX).astype(np.float32)
    rewards[-1] += config.win_reward * np.sign(lead[-1] + boxes[-1])
    returns = lambda_returns(rewards, values, boxes > 0, chosen, config.gae_lambda)
    positions = Positions(board.rows, board.cols, lines[chosen], lead[chosen])
    log_policy = np.concatenate(log_policies)
    batch = Batch(
        positions,
        actions[chosen],
        log_policy,
        temperatures[chosen],
        values[chosen],
        returns[chosen],
    )
    if style and len(batch.actions):
        extra = np.zeros_like(rewards)
        extra[chosen] = style(positions, batch.actions)
        bonus = own_returns(extra * REWARD_PER_BOX, boxes > 0, config.gae_lambda)
        batch = batch._replace(bonus=bonus[chosen])
    return batch, Played(board, actions.T, lead.T, forced.T)
