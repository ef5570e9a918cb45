"""What the training loop asks of a way of learning."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from threading import Event
from typing import Generic, TypeVar

import numpy as np

from doublecross.agents.network.forward import Evaluator, evaluator
from doublecross.agents.network.weights import Weights
from doublecross.env import Agent
from doublecross.training import schedule
from doublecross.training.config import TrainConfig
from doublecross.training.descent import Descent
from doublecross.training.graphs.acting import ReplayedNetwork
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
        is_over: Set when the run ends, so that the actors give up their games.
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
        self.board, self.batches = context.config.board, context.hardware.batches(context.config)
        self.descent = Descent(self.config, self.state, self.hardware)
        self._on_gpu = None
        if self.hardware.is_gpu:
            shape, device = self.state.network.shape, self.hardware.device
            self._on_gpu = ReplayedNetwork(shape, self.board, device, self.hardware.bfloat16)

    @abstractmethod
    def act(self, assignment: Assignment, rng: np.random.Generator) -> Experience:
        """Gather what an update learns from.

        It runs in another thread, during the update before, so it must not read the state.
        """

    @abstractmethod
    def learn(self, experience: Experience, rng: np.random.Generator) -> Scalars:
        """Make one update."""

    def evaluator(self, weights: Weights) -> Evaluator:
        """For the actors. On a GPU it takes the place of the one that was given before."""
        if not self._on_gpu:
            return evaluator(weights, self.hardware.bfloat16)
        self._on_gpu.load(weights.tensors)
        return self._on_gpu

    @property
    def minibatch(self) -> int:
        """For the update that is due. On a larger board it grows less, to fit the same memory."""
        first, counters = self.batches.minibatch, self.state.counters
        lines = max(schedule.board_of_update(self.config, counters).num_lines, self.board.num_lines)
        return first * max(
            1, schedule.growth(self.batches, counters) * self.board.num_lines // lines
        )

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
