"""The temperature at which an imitation is as strong as its source.

At 1 it would be, if it had learnt the source perfectly. Its own doubts make it weaker there.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from doublecross.agents.network.forward import evaluator
from doublecross.agents.network.weights import Weights
from doublecross.agents.policy import SHARP
from doublecross.env import Positions, Solver
from doublecross.env.captures import NONE, forced_lines
from doublecross.env.features import GIVES, TAKES, describe_lines
from doublecross.training.imitation.demonstrations import Demonstrations

Numbers = NDArray[np.float64]

_WARMEST = 1.5
_DOUBT = 0.3  # of a prior around 1, which decides where the games say little
_ROWS = 1500
_SOLVED_LINES, _WORK_PER_GAME = 34, 4000
_ROUNDS = 6


def fit_to_games(weights: Weights, games: Demonstrations) -> float:
    """Where it throws away as much as the players did, in their own positions.

    That needs none of their opponents, who may be people.
    """
    wanted = games.wanted(slice(_ROWS))
    examples = games.examples(*wanted.nonzero())
    positions = examples.positions(games.board)
    logits = evaluator(weights)(positions).logits.double().numpy()
    costs = np.stack([*_lapses(positions), _regrets(games, wanted)])  # [kinds, M, L]

    def totals(policy: Numbers, power: int = 1) -> Numbers:
        found: Numbers = np.einsum("kml,ml->km", costs**power, policy)
        return found

    usual, seen = softmax(logits, axis=1), totals(examples.policy.clip(min=0)).sum(axis=1)
    variance = (totals(usual, 2) - totals(usual) ** 2).sum(axis=1) + 1

    def misfit(temperature: float) -> float:
        expected = totals(softmax(logits / temperature, axis=1)).sum(axis=1)
        return float(((expected - seen) ** 2 / variance).sum()) + ((temperature - 1) / _DOUBT) ** 2

    tried: list[float] = np.arange(SHARP, _WARMEST, 0.02).round(2).tolist()
    return min(tried, key=misfit)


def fit_to_opponent(score_at: Callable[[float, int], float]) -> float:
    """Where it scores a half. `score_at` takes a temperature, and a number for its seed."""
    if score_at(SHARP, 0) <= 0.52:
        return SHARP
    cold, warm = SHARP, _WARMEST
    for round_ in range(1, _ROUNDS):
        middle = (cold + warm) / 2
        cold, warm = (middle, warm) if score_at(middle, round_) > 0.5 else (cold, middle)
    return round((cold + warm) / 2, 2)


def _lapses(positions: Positions) -> list[Numbers]:
    """`[M, L]` each: whether a line declines a sure box, and what it gives away needlessly."""
    planes = describe_lines(positions.board, positions.lines)[0]
    quiet, gives = (positions.lines == 0) & (planes[:, TAKES] == 0), planes[:, GIVES]
    is_forced = (forced_lines(positions.board, positions.lines) != NONE)[:, None]
    has_safe_line = (quiet & (gives == 0)).any(axis=1, keepdims=True)
    return [np.where(is_forced & quiet, 1.0, 0.0), np.where(has_safe_line, gives, 0.0)]


def _regrets(games: Demonstrations, wanted: NDArray[np.bool_]) -> Numbers:
    """`[M, L]`: the boxes that each line costs under exact play, late in the finished games."""
    board, moves = games.board, games.moves[: len(wanted)].astype(np.int64)
    regrets = np.zeros((wanted.sum(), board.num_lines))
    if len(whole := np.flatnonzero(moves[:, -1] < board.num_lines)):
        late = wanted[whole] & (np.arange(board.num_lines, 0, -1) <= _SOLVED_LINES)
        shares, work = np.ones(len(whole)), len(whole) * _WORK_PER_GAME
        reached, values = Solver().game_values(board, moves[whole], late, shares, work)
        solved = np.zeros_like(wanted)
        solved[whole] = reached
        regrets[solved[wanted]] = values.max(axis=1, keepdims=True) - values.astype(float)
    return regrets
