"""Who takes the other seat in each episode."""

from collections.abc import Iterator, Sequence
from importlib.metadata import entry_points
from os import PathLike
from typing import NamedTuple

import numpy as np

from doublecross.core.errors import DoublecrossError, quote
from doublecross.env.engine import Index
from doublecross.env.positions import Agent, PlansTurns

Opponent = Agent | str | PathLike[str]
Opponents = Opponent | Sequence[Opponent]


class _Rival(NamedTuple):
    agent: Agent
    planner: PlansTurns | None
    loaded_here: bool


class Rivals:
    """Each game keeps the opponent that it began with, whoever has replaced that one since."""

    def __init__(self, opponents: Opponents, count: int) -> None:
        self._rivals: dict[int, _Rival] = {}
        self._numbers = np.zeros(count, dtype=np.int64)
        self._current = range(0)
        self.replace(opponents)

    def replace(self, opponents: Opponents) -> None:
        listed = opponents if isinstance(opponents, list | tuple) else [opponents]
        if not (new := [rival for each in listed for rival in _load(each)]):
            raise DoublecrossError("the list of opponents is empty")
        self._current = range(self._current.stop, self._current.stop + len(new))
        self._rivals.update(zip(self._current, new, strict=True))
        self._dismiss()

    def draw(self, which: Index, rng: np.random.Generator) -> None:
        """Give each of these games one of the current opponents."""
        first, stop = self._current.start, self._current.stop
        self._numbers[which] = first if stop == first + 1 else rng.integers(first, stop, len(which))
        if len(self._rivals) > len(self._current):
            self._dismiss()

    def groups(self, which: Index) -> Iterator[tuple[Agent, PlansTurns | None, Index]]:
        """Each opponent, with those of the games that are its own."""
        for number, (agent, planner, _) in self._rivals.items():
            yield agent, planner, which[self._numbers[which] == number]

    def close(self) -> None:
        """End the processes and sessions of the opponents that were named by specs."""
        for rival in self._rivals.values():
            _close(rival)

    def _dismiss(self) -> None:
        for number in self._rivals.keys() - {*self._current, *np.unique(self._numbers).tolist()}:
            _close(self._rivals.pop(number))


def _load(opponent: object) -> list[_Rival]:
    if loaded_here := isinstance(opponent, str | PathLike):
        # Specs belong to `agents/`, which this folder may not import.
        agents = entry_points(group="doublecross.opponents")["resolve"].load()(opponent)
    elif isinstance(opponent, Agent):
        agents = [opponent]
    else:
        raise DoublecrossError(
            f"opponent must be an agent spec or have act(positions, rng), got {quote(opponent)}"
        )
    return [_Rival(a, a if isinstance(a, PlansTurns) else None, loaded_here) for a in agents]


def _close(rival: _Rival) -> None:
    if rival.loaded_here and (close := getattr(rival.agent, "close", None)):
        close()
