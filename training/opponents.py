"""Who takes the other seat in each training game."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.neural import NeuralAgent
from doublecross.agents.runs import list_checkpoints
from doublecross.agents.scripted import SCRIPTED
from doublecross.agents.weights import Weights
from doublecross.env import Agent
from doublecross.training.config import OpponentsConfig

LEARNER = -1


@dataclass(frozen=True, eq=False)
class Seating:
    """`seats[game, seat]` is `LEARNER`, or an index into `opponents`."""

    seats: NDArray[np.int64]
    opponents: list[Agent]


def draw_seating(
    config: OpponentsConfig, games: int, run: Path, step: int, rng: np.random.Generator
) -> Seating:
    """Seat one update's games.

    The pool is the run's latest checkpoints before `step`. One of them serves for the whole
    update, because each further network costs a forward pass at every move.
    """
    opponents: list[Agent] = [SCRIPTED[name.lower()] for name in config.scripted]
    draw = rng.random(games)
    rival = np.where(
        draw < config.scripted_share, rng.integers(len(opponents), size=games), LEARNER
    )

    pool = [path for saved, path in list_checkpoints(run).items() if saved < step]
    pool = pool[-config.pool_size :]
    from_pool = (rival == LEARNER) & (draw < config.scripted_share + config.pool_share)
    if pool and from_pool.any():
        rival[from_pool] = len(opponents)
        opponents.append(NeuralAgent(Weights.load(pool[rng.integers(len(pool))])))

    seats = np.full((games, 2), LEARNER)
    seats[np.arange(games), rng.integers(2, size=games)] = rival
    return Seating(seats, opponents)
