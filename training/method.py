"""What the training loop asks of a way of learning."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from threading import Event
from typing import Generic, TypeVar

import numpy as np

from doublecross.agents.network.agent import Evaluator, evaluator
from doublecross.agents.network.weights import Weights
from doublecross.env import Agent
from doublecross.training.config import TrainConfig
from doublecross.training.descent import Descent
from doublecross.training.run.hardware import Hardware
from doublecross.training.run.state import State
from doublecross.training.schedule import Counters
from doublecross.training.stopwatch import Stopwatch

Scalars = dict[str, float]
Experience = TypeVar("Experience")


@dataclass(frozen=True)
class Context:
    """What a method works with.

    Attributes:
        fixed: The agents of `opponents.fixed`.
        is_over: Set when the run ends, so that the actors give up the games in hand.
    """

    config: TrainConfig
    hardware: Hardware
    state: State
    fixed: list[Agent]
    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    is_over: Event = field(default_factory=Event)


@dataclass(frozen=True)
class Assignment:
    """The games that the actors are to play for one update.

    Attributes:
        counters: As they will stand before that update.
        pool: The checkpoints that are older than `weights`.
    """

    games: int
    weights: Weights
    counters: Counters
    pool: list[Weights]


class Method(ABC, Generic[Experience]):
    """Every process makes the same calls. Whatever must outlast an update goes in the state."""

    def __init__(self, context: Context) -> None:
        self.context, self.config, self.state = context, context.config, context.state
        self.hardware, self.stopwatch = context.hardware, context.stopwatch
        self.board, self.most_games = context.config.board, context.hardware.games
        self.descent = Descent(self.config, self.state, self.hardware)

    @abstractmethod
    def act(self, assignment: Assignment, rng: np.random.Generator) -> Experience:
        """Gather what an update learns from.

        It runs in another thread, during the update before, so it must not read the state.
        """

    @abstractmethod
    def learn(self, experience: Experience, rng: np.random.Generator) -> Scalars:
        """Make one update."""

    def evaluator(self, weights: Weights) -> Evaluator:
        return evaluator(weights, self.hardware.device, self.hardware.bfloat16)

    def at_checkpoint(self) -> Scalars:
        return {}

    def after_evaluation(self, scalars: Scalars) -> None:
        """Told the scores of the network as it stands."""

    @property
    def is_unfinished(self) -> bool:
        """Whether `finish` has anything left to do."""
        return False

    def finish(self) -> None:
        """Make the network what the run's last checkpoint is to be."""
