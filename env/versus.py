"""Episodes in which an agent takes the other seat."""

from importlib.metadata import entry_points

import numpy as np
from numpy.typing import ArrayLike, NDArray

from doublecross.core.board import Board
from doublecross.core.errors import DoublecrossError, IllegalMoveError, quote
from doublecross.env.engine import SEATS, Index
from doublecross.env.episodes import Episodes, one_of
from doublecross.env.positions import Agent, PlansTurns


class Versus(Episodes):
    """Between calls, every game that has not ended is waiting for the learner."""

    def __init__(
        self, board: Board, count: int, opponent: Agent | str, seat: str, reward: str, strict: bool
    ) -> None:
        super().__init__(board, count, reward, strict)
        self._seating = one_of("seat", seat, (*SEATS, "random"))
        self._opponent = _resolve(opponent)
        self._loaded_here = isinstance(opponent, str)
        self._planner = self._opponent if isinstance(self._opponent, PlansTurns) else None

    def start(self, which: Index, rng: np.random.Generator) -> None:
        """Begin new games. Where the learner is Red, the opponent opens."""
        self.reset(which)
        if self._seating == "random":
            self.seat[which] = rng.integers(2, size=len(which))
        else:
            self.seat[which] = SEATS.index(self._seating)
        self._reply(which, rng)

    def step(
        self, actions: ArrayLike, which: Index, rng: np.random.Generator
    ) -> NDArray[np.float64]:
        """Play the learner's lines and the opponent's whole turns, and return `[N]` rewards."""
        before = self.earned()
        self.play(actions, which)
        self._reply(which, rng)
        return (self.earned() - before).astype(np.float64)

    def close(self) -> None:
        """End the process or session of an opponent that was named by a spec."""
        if self._loaded_here and (close := getattr(self._opponent, "close", None)):
            close()

    def _reply(self, which: Index, rng: np.random.Generator) -> None:
        games = self.games
        while len(which := which[((games.mover != self.seat) & ~games.over)[which]]):
            positions = games.positions(which)
            try:
                if self._planner is None:
                    games.play(self._opponent.act(positions, rng), which)
                else:
                    games.play_turns(self._planner.plan_turns(positions, rng), which)
            except IllegalMoveError as error:
                raise IllegalMoveError(f"the opponent broke the rules: {error}") from None


def _resolve(opponent: Agent | str) -> Agent:
    if isinstance(opponent, str):
        # Specs belong to `agents/`, which this folder may not import.
        agent: Agent = entry_points(group="doublecross.opponents")["resolve"].load()(opponent)
        return agent
    if not isinstance(opponent, Agent):
        raise DoublecrossError(
            f"opponent must be an agent spec or have act(positions, rng), got {quote(opponent)}"
        )
    return opponent
