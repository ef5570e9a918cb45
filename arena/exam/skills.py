"""A level's skills, from taking a box to the fight for control."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from doublecross.agents.careless import CARELESS
from doublecross.agents.policy import policy_of
from doublecross.agents.scripted import SCRIPTED, LineKinds
from doublecross.arena.exam.generation import QUICK_BUDGET, generate_exam
from doublecross.arena.exam.questions import SKILLS, Question
from doublecross.arena.exam.scores import take_exam
from doublecross.arena.exam.sets import load_exam
from doublecross.arena.games.openings import play_openings
from doublecross.env import Agent, Board, Positions
from doublecross.env.chains import free_sides

TITLES = {"gift": "takes an early gift"} | SKILLS | {"control": "fights for control"}
"""In the order in which people learn them."""

_CONTROL = "30-35"
_GIFT_GAMES = 4096
_GIFTS = 500


@dataclass(frozen=True, eq=False)
class SkillTest:
    """Exam questions, and gifts: lone boxes that can be taken while safe lines remain.

    The exam stops where the solver does, and a bot that walks past an early box looks broken.
    """

    questions: Sequence[Question]
    gifts: Positions

    @classmethod
    def standard(cls, board: Board) -> "SkillTest":
        """The positions behind every published figure."""
        if board == Board(5, 5):
            return cls(load_exam(), _gifts(board, 0))
        return cls(generate_exam(board, 100, 0, budget=QUICK_BUDGET), _gifts(board, 0))

    @classmethod
    def practice(cls, board: Board, seed: int) -> "SkillTest":
        """Other gifts, to choose bots by."""
        return cls([], _gifts(board, seed + 1))

    def measure(self, agent: Agent) -> dict[str, float]:
        """The chance of a right move, for each skill that these positions test."""
        scores = {topic: result.score for topic, result in take_exam(agent, self.questions).items()}
        if _CONTROL in scores:
            scores["control"] = scores[_CONTROL]
        if len(self.gifts):
            chances = policy_of(agent, self.gifts, np.random.default_rng(0))
            scores["gift"] = float((chances * LineKinds.of(self.gifts).captures).sum(1).mean())
        return {skill: round(scores[skill], 4) for skill in TITLES if skill in scores}


def free_box_misses(skills: dict[str, float]) -> float:
    """How often it passes over a box that costs nothing: early or late, whichever is worse."""
    return round(1 - min(skills.get("gift", 1), skills.get("free_box", 1)), 4)


def _gifts(board: Board, seed: int) -> Positions:
    rng = np.random.default_rng([seed, len(TITLES)])
    players: list[Agent] = [CARELESS, SCRIPTED["hard"]]
    seats = rng.integers(2, size=(_GIFT_GAMES, 2))
    length = rng.integers(board.num_lines * 2 // 3, size=_GIFT_GAMES)
    reached = play_openings(board, players, seats, length, rng)
    kinds = LineKinds.of(reached)
    # A capture that gives no box its third side leaves nothing to double-deal.
    sides = np.pad(free_sides(board, reached.lines), ((0, 0), (0, 1)))[:, board.line_boxes]
    lone = kinds.captures & (sides != 2).all(axis=2)
    found = np.flatnonzero(lone.any(axis=1) & kinds.safe.any(axis=1))[:_GIFTS]
    return Positions(board.rows, board.cols, reached.lines[found], reached.lead[found])
