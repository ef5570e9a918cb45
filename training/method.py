"""What the training loop asks of a way of learning."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from doublecross.env import Agent
from doublecross.training.config import TrainConfig
from doublecross.training.run.hardware import Hardware
from doublecross.training.run.state import State
from doublecross.training.stopwatch import Stopwatch

Scalars = dict[str, float]


@dataclass(frozen=True)
class Workshop:
    """What a method works with. `fixed` are the agents of `opponents.fixed`."""

    config: TrainConfig
    hardware: Hardware
    state: State
    fixed: list[Agent]
    stopwatch: Stopwatch


class Method(ABC):
    """Every process makes the same calls. Whatever must outlast an update goes in the state."""

    def __init__(self, shop: Workshop) -> None:
        self.config, self.hardware, self.state = shop.config, shop.hardware, shop.state
        self.fixed, self.stopwatch, self.board = shop.fixed, shop.stopwatch, shop.config.board
        self.most_games = shop.hardware.games

    @abstractmethod
    def learn(self, games: int, rng: np.random.Generator) -> Scalars:
        """Make one update, from so many games in each process."""

    def at_checkpoint(self) -> Scalars:
        return {}

    def after_evaluation(self, scalars: Scalars) -> None:  # noqa: B027
        """Told the scores of the network as it stands."""

    @property
    def is_unfinished(self) -> bool:
        """Whether `finish` has anything left to do."""
        return False

    def finish(self) -> None:  # noqa: B027
        """Make the network what the run's last checkpoint is to be."""
