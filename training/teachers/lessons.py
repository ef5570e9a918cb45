"""Lessons: positions from the training games, with the exact value of every move."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from doublecross.env import Board
from doublecross.env.solver import DRAWN


class Lessons(NamedTuple):
    values: NDArray[np.int8]  # [M, L], `DRAWN` where the line is drawn
    lead: NDArray[np.int8]  # [M]
    weight: NDArray[np.float32]  # [M], how often each is studied, relative to the others
    exact: NDArray[np.bool_]  # [M]; if not, a value tells only whether the line wins or loses

    @classmethod
    def none(cls, board: Board) -> "Lessons":
        values = np.empty((0, board.num_lines), np.int8)
        return cls(values, np.empty(0, np.int8), np.empty(0, np.float32), np.empty(0, np.bool_))

    @classmethod
    def joined(cls, parts: list["Lessons"]) -> "Lessons":
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    @property
    def lines(self) -> NDArray[np.uint8]:
        lines: NDArray[np.uint8] = (self.values == DRAWN).view(np.uint8)
        return lines

    def rows(self, which: NDArray[np.int64] | slice) -> "Lessons":
        return Lessons._make(column[which] for column in self)

    def extended(self, newer: list["Lessons"], most: int) -> "Lessons":
        """These and the newer ones, less the oldest beyond `most`."""
        return Lessons.joined([self, *newer]).rows(slice(-most, None))

    def draw(self, count: int, rng: np.random.Generator) -> "Lessons":
        """`count` of them by weight, with repeats. There are none to draw at a run's start."""
        if not len(self.weight):
            return self
        running = self.weight.cumsum(dtype=np.float64)
        return self.rows(running.searchsorted(rng.random(count) * running[-1]))
