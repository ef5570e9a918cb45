"""How often an agent keeps a won position, and which skills it has."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from doublecross.agents.policy import policy_of
from doublecross.arena.exam.questions import BANDS, SKILLS, Question
from doublecross.arena.stats.intervals import estimate_share
from doublecross.core.progress import Progress, quietly
from doublecross.env import Agent, Board, Positions

_BLOCK = 100  # questions asked at once


@dataclass(frozen=True)
class Score:
    """The mean probability that an agent puts on the right lines, with its 95% interval."""

    positions: int
    score: float
    interval: tuple[float, float]


def take_exam(
    agent: Agent, questions: Sequence[Question], *, seed: int = 0, progress: Progress = quietly
) -> dict[str, Score]:
    """A score for each band of free lines and each skill that the questions test."""
    by_board: dict[Board, list[Question]] = defaultdict(list)
    for question in questions:
        if question.answers:
            by_board[question.board].append(question)
    blocks = [
        same[start : start + _BLOCK]
        for same in by_board.values()
        for start in range(0, len(same), _BLOCK)
    ]

    rng = np.random.default_rng(seed)
    scores: dict[str, list[float]] = {topic: [] for topic in BANDS | SKILLS}
    for done, block in enumerate(blocks):
        board = block[0].board
        progress(f"positions on {board}", done / len(blocks))
        lines, lead = np.stack([q.lines for q in block]), np.array([q.lead for q in block])
        policy = policy_of(agent, Positions(board.rows, board.cols, lines, lead), rng)
        for question, chances in zip(block, policy, strict=True):
            for topic, right in question.answers.items():
                scores[topic].append(chances[right].sum() / chances.sum())
    return {topic: _score(sample) for topic, sample in scores.items() if sample}


def _score(scores: list[float]) -> Score:
    estimate = estimate_share(scores)
    low, high = estimate.interval
    return Score(len(scores), round(estimate.mean, 6), (round(low, 6), round(high, 6)))
