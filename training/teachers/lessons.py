"""Lessons: positions from the training games, with the exact value of every move."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from doublecross.env import Board
from doublecross.env.solver import DRAWN

HARD_FROM = 32  # free lines; the positions after this are many, cheap and soon learnt
_PER_LINE, _MOST_LINES = 1.25, 8
_MASTERED = 0.3  # with less, the exceptions drown out the long chain rule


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

    def draw(self, count: int, rng: np.random.Generator, focus: float) -> NDArray[np.int64]:
        """`count` rows, by weight to the power `focus`. There are none to draw at a run's start."""
        if not len(self.weight):
            return np.zeros(0, np.int64)
        running = (self.weight**focus).cumsum(dtype=np.float64)
        return np.asarray(running.searchsorted(rng.random(count) * running[-1]))

    def reweighed(self, rows: NDArray[np.int64], slips: NDArray[np.float32]) -> "Lessons":
        """After these were studied, and the policy let the result slip with these chances."""
        weight = self.weight.copy()
        weight[rows] = lesson_weight(self.values[rows], slips)
        return self._replace(weight=weight)


def lesson_weight(values: NDArray[np.int8], slips: NDArray[np.floating]) -> NDArray[np.float32]:
    """It is studied more, the likelier the policy is to slip in it, and the earlier it lies."""
    beyond = ((values != DRAWN).sum(axis=1) - HARD_FROM).clip(0, _MOST_LINES)
    return np.asarray((_MASTERED + slips) * _PER_LINE**beyond, np.float32)
