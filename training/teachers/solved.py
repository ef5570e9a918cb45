"""Solved positions: those of the training games for which the value of every move is known."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.network.forward import REWARD_PER_BOX
from doublecross.agents.network.fused.passes import Term
from doublecross.env import Board, Positions
from doublecross.env.solver import DRAWN
from doublecross.training.losses import solved_loss

HARD_FROM = 32  # free lines; the positions after this are many, cheap and soon learnt
_PER_LINE, _MOST_LINES = 1.25, 8
_MASTERED = 0.3  # with less, the exceptions drown out the long chain rule


class SolvedPositions(NamedTuple):
    values: NDArray[np.int8]  # [M, L], `DRAWN` where the line is drawn
    lead: NDArray[np.int8]  # [M]
    weight: NDArray[np.float32]  # [M], how often each is sampled, relative to the others
    exact: NDArray[np.bool_]  # [M]; if not, a value tells only whether the line wins or loses

    @classmethod
    def none(cls, board: Board) -> "SolvedPositions":
        values = np.empty((0, board.num_lines), np.int8)
        return cls(values, np.empty(0, np.int8), np.empty(0, np.float32), np.empty(0, np.bool_))

    @classmethod
    def joined(cls, parts: list["SolvedPositions"]) -> "SolvedPositions":
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    @property
    def lines(self) -> NDArray[np.uint8]:
        lines: NDArray[np.uint8] = (self.values == DRAWN).view(np.uint8)
        return lines

    def rows(self, which: NDArray[np.int64] | slice) -> "SolvedPositions":
        return SolvedPositions._make(column[which] for column in self)

    def term(self, board: Board, win_reward: float, weight: float) -> Term:
        margins = np.add(self.values, self.lead[:, None], dtype=np.int16)
        best, lead = margins.max(axis=1), self.lead.astype(np.int64)
        value = (best - lead) * REWARD_PER_BOX + np.sign(best) * win_reward
        return Term(
            solved_loss,
            Positions(board.rows, board.cols, self.lines, lead),
            {"margins": margins, "best_margin": best, "value": value}
            | {"exact": self.exact, "weight": weight},
        )


class ReplayBuffer:
    """The `latest` solved positions, oldest first.

    They are a window on larger arrays, so that an update adds to them without copying them all.
    """

    def __init__(self, latest: SolvedPositions) -> None:
        self.latest = self._room = latest
        self._end = len(latest.lead)

    def extend(self, newer: SolvedPositions, most: int) -> None:
        """Add these, and drop the oldest beyond `most`."""
        held, count = len(self.latest.lead), len(newer.lead)
        if self._end + count > len(self._room.lead):
            size = held + count + held // 4
            self._room = SolvedPositions._make(
                np.empty((size, *c.shape[1:]), c.dtype) for c in newer
            )
            newer, self._end = SolvedPositions.joined([self.latest, newer]), 0
        start, self._end = self._end, self._end + len(newer.lead)
        for column in SolvedPositions._fields:
            getattr(self._room, column)[start : self._end] = getattr(newer, column)
        self.latest = self._room.rows(slice(self._end - min(held + count, most), self._end))

    def draw(self, count: int, rng: np.random.Generator, focus: float) -> NDArray[np.int64]:
        """`count` rows, by weight to the power `focus`. There are none to draw at a run's start."""
        if not len(weight := self.latest.weight):
            return np.zeros(0, np.int64)
        running = (weight if focus == 1 else weight**focus).cumsum(dtype=np.float64)
        in_order = running.searchsorted(np.sort(rng.random(count)) * running[-1])  # it is quicker
        return rng.permutation(in_order)

    def reweigh(self, rows: NDArray[np.int64], slips: NDArray[np.float32]) -> None:
        """After these were learnt from, and the policy let the result slip with these chances."""
        self.latest.weight[rows] = sampling_weight(self.latest.values[rows], slips)


class ReplayBuffers(dict[Board, ReplayBuffer]):
    """One for each board, which is empty at first."""

    def __missing__(self, board: Board) -> ReplayBuffer:
        return self.setdefault(board, ReplayBuffer(SolvedPositions.none(board)))


def sampling_weight(values: NDArray[np.int8], slips: NDArray[np.floating]) -> NDArray[np.float32]:
    """A position comes up more, the likelier a slip in it is, and the earlier in a game it lies."""
    beyond = ((values != DRAWN).sum(axis=1) - HARD_FROM).clip(0, _MOST_LINES)
    return np.asarray((_MASTERED + slips) * _PER_LINE**beyond, np.float32)
