"""An exam's questions: solved positions, and what each of them tests."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.scripted import LineKinds, Mask
from doublecross.env import Board, Positions

BANDS = {
    "1-11": range(1, 12),
    "12-29": range(12, 30),
    "30-35": range(30, 36),
    "36-39": range(36, 40),
    "40-43": range(40, 44),
    "40+": range(40, 1000),
}
"""Ranges of free lines. The last two overlap."""

SKILLS = {
    "free_box": "takes a free box",
    "third_side": "avoids a third side",
    "shortest_chain": "gives the shortest chain",
    "double_deal": "double-deals when it must",
}
"""In the order in which people learn them."""

_DRAWN = -1000  # below any value


def title(topic: str) -> str:
    """A band or a skill, in words."""
    return SKILLS.get(topic, f"{topic} free lines")


@dataclass(frozen=True, eq=False)
class Question:
    """A position, with the exact value of each free line.

    Attributes:
        skill_only: It was picked to test a skill, so it would skew the score of its band.
    """

    board: Board
    lines: NDArray[np.uint8]
    lead: int
    moves: dict[int, int]
    skill_only: bool = False

    @cached_property
    def answers(self) -> dict[str, Mask]:
        """The band and the skills that it tests, each with its right lines `[L]`."""
        values = np.full(self.board.num_lines, _DRAWN)
        values[list(self.moves)] = list(self.moves.values())
        wins = self.lead + values > 0
        answers = self._skills(values == values.max(), wins)
        if not self.skill_only and 0 < wins.sum() <= len(self.moves) / 2:
            answers |= {band: wins for band, free in BANDS.items() if len(self.moves) in free}
        return answers

    def _skills(self, best: Mask, wins: Mask) -> dict[str, Mask]:
        """A skill is asked for only where exact play agrees with it, and it can be failed."""
        size = self.board.rows, self.board.cols
        kinds = LineKinds.of(Positions(*size, self.lines[None], np.array([self.lead])))
        captures, safe, cheapest = kinds.captures[0], kinds.safe[0], kinds.cheapest[0]
        skills = {}
        if captures.any():
            if not (best & ~captures).any():
                skills["free_box"] = captures
            elif wins.any() and not (wins & captures).any():
                skills["double_deal"] = wins
        elif (safe & best).any():
            skills["third_side"] = safe | best
        elif (cheapest & best).any():
            skills["shortest_chain"] = cheapest | best
        return {skill: right for skill, right in skills.items() if right.sum() < len(self.moves)}
