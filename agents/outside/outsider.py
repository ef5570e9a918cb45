"""What outside engines and users' classes share: they may fail to move."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from doublecross.env import Board, DoublecrossError, Games, Positions

MOVE_SECONDS = 10.0
START_SECONDS = 30.0
MIN_MOVE_SECONDS, MAX_MOVE_SECONDS = 0.001, 3600


class NoMoveError(Exception):
    """Why an outsider gave no legal line, worded to follow its name: "crashed …"."""


class Outsider(ABC):
    """A player that is not trusted. In the arena its failure forfeits one game."""

    def __init__(self, name: str, seconds: float) -> None:
        self.name, self.seconds = name, seconds

    @abstractmethod
    def attempt(self, positions: Positions, rng: np.random.Generator) -> list[int | NoMoveError]:
        """For each position a free line, or what went wrong."""

    def close(self) -> None:  # noqa: B027
        """Let go of whatever it runs. The next move starts it again."""

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        answers = self.attempt(positions, rng)
        for answer in answers:
            if isinstance(answer, NoMoveError):
                raise DoublecrossError(f"{self.name} {answer}")
        return np.array(answers, dtype=np.int64)

    def try_out(self, board: Board) -> None:
        """Refuse a player that cannot make the first move of a game."""
        try:
            [answer] = self.attempt(Games(board).positions(), np.random.default_rng(0))
        finally:
            self.close()
        if isinstance(answer, NoMoveError):
            raise DoublecrossError(f"{self.name} cannot play: on the empty board it {answer}")

    def stalled(self) -> NoMoveError:
        return NoMoveError(f"stalled: no move in {self.seconds:g} s")


def checked(line: int, lines: NDArray[np.uint8]) -> int | NoMoveError:
    """The line, if it is free in `lines` `[L]`."""
    if not 0 <= line < len(lines):
        return NoMoveError(f"played an illegal line: {line!s:.20} is not on the board")
    return NoMoveError(f"played an illegal line: {line} is already drawn") if lines[line] else line
