"""What an agent may offer beyond `act`. It has only to have the attribute, and need not inherit."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from doublecross.env import Agent, Board, Positions


@runtime_checkable
class HasProbabilities(Protocol):
    def probabilities(self, positions: Positions) -> NDArray[np.floating[Any]]:
        """`[N, L]`: the chance that it draws each line. Without this, its moves are sampled."""


@runtime_checkable
class HasBatchSize(Protocol):
    @property
    def games_at_once(self) -> int:
        """Large suits a quick agent, and small a slow one, whose games are then saved often."""


@runtime_checkable
class Closable(Protocol):
    def close(self) -> None:
        """Let go of a process or a session. Whoever loaded the agent calls this."""


@runtime_checkable
class HasName(Protocol):
    @property
    def name(self) -> str:
        """What people are to call it."""


@runtime_checkable
class HasBoard(Protocol):
    @property
    def board(self) -> Board:
        """The only board that it plays on."""


@runtime_checkable
class HasHome(Protocol):
    @property
    def home(self) -> Board | None:
        """The board that it was made for, though it plays on any."""


@runtime_checkable
class HasFingerprint(Protocol):
    @property
    def fingerprint(self) -> str:
        """A hash of all that decides how it plays."""


@runtime_checkable
class HasTemperature(Protocol):
    @property
    def temperature(self) -> float:
        """How freely it samples from its policy."""

    def at(self, temperature: float) -> Agent:
        """The same player at another temperature."""


class RatedPolicy(Agent, HasProbabilities, HasFingerprint, Protocol):
    """A bot of a ladder or of a bundle."""


@contextmanager
def closing(agents: Iterable[Agent]) -> Iterator[None]:
    """Afterwards, close each of the agents that can be closed."""
    with ExitStack() as running:
        for agent in agents:
            if isinstance(agent, Closable):
                running.callback(agent.close)
        yield


@runtime_checkable
class CanSearch(Protocol):
    def searching(self, evaluations: int) -> Agent:
        """The same player, with a search of this many positions before each move."""
        ...
