"""Who takes the other seat in each training game."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.network.weights import Weights
from doublecross.agents.protocols import closing
from doublecross.agents.specs import Player, resolve
from doublecross.env import Agent, DoublecrossError
from doublecross.training.config import OpponentsConfig

LEARNER = -1


@dataclass(frozen=True, eq=False)
class Seating:
    """`seats[game, seat]` is `LEARNER`, or an index into `opponents`."""

    seats: NDArray[np.int64]
    opponents: list[Agent]


@contextmanager
def fixed_opponents(config: OpponentsConfig) -> Iterator[list[Player]]:
    """The players that `opponents.fixed` names. Outside engines are stopped afterwards."""
    try:
        players = [resolve(spec) for spec in config.fixed]
    except DoublecrossError as error:
        raise DoublecrossError(f"opponents.fixed: {error}") from None
    with closing(player.agent for player in players):
        yield players


def draw_seating(
    config: OpponentsConfig,
    games: int,
    fixed: Sequence[Agent],
    pool: Sequence[Weights],
    rng: np.random.Generator,
) -> Seating:
    """Seat one update's games.

    One of the pool serves for the whole update, because each further network costs a forward pass
    at every move.
    """
    opponents, draw = list(fixed), rng.random(games)
    rival = np.where(draw < config.fixed_share, rng.integers(len(fixed) or 1, size=games), LEARNER)

    from_pool = (rival == LEARNER) & (draw < config.fixed_share + config.pool_share)
    if pool and from_pool.any():
        rival[from_pool] = len(opponents)
        opponents.append(NeuralAgent(pool[int(rng.integers(len(pool)))], temperature=1.0))

    seats = np.full((games, 2), LEARNER)
    seats[np.arange(games), rng.integers(2, size=games)] = rival
    return Seating(seats, opponents)
