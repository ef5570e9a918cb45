"""New exam sets, from seeded games between players of many kinds."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.careless import CARELESS, CarelessAgent
from doublecross.agents.perfect import PerfectAgent
from doublecross.agents.scripted import SCRIPTED
from doublecross.arena.exam.questions import BANDS, SKILLS, Question, title
from doublecross.arena.exam.scores import take_exam
from doublecross.arena.exam.sets import save_exam
from doublecross.arena.games.openings import play_openings
from doublecross.core.progress import Progress, quietly
from doublecross.env import Agent, Board, BudgetError, DoublecrossError, Solver
from doublecross.env.solver import DEFAULT_BUDGET
from doublecross.storage import Document, check_writable

MAX_COUNT = 10_000
QUICK_BUDGET = 5_000  # keeps the making of an exam to seconds
_TOPICS = ("12-29", "30-35", "36-39", *SKILLS, "40-43")  # a topic's index seeds its games
_SKILL_LINES = range(4, 36)
_GAMES_AT_ONCE = 64
_TRIES_A_QUESTION = 100
_TRIES_IN_VAIN = 500  # in a row
_SPARE_FAILURES = 3
_COSTLY_FROM = 40  # free lines


@dataclass(frozen=True)
class NewExam:
    """A set that was written, and how many of its positions test each topic."""

    out: Path
    positions: int
    topics: dict[str, int]

    def to_json(self) -> Document:
        return vars(self) | {"out": str(self.out)}


def write_exam(out: Path, board: Board, count: int, seed: int, progress: Progress) -> NewExam:
    if out.exists():
        raise DoublecrossError(f"{out} exists: choose a new name for the exam set")
    check_writable(out.parent)
    questions = generate_exam(board, count, seed, progress=progress)
    if not questions:
        raise DoublecrossError(f"no position on the {board} board makes a question")
    out.parent.mkdir(parents=True, exist_ok=True)
    save_exam(out, questions)
    scores = take_exam(SCRIPTED["random"], questions)
    return NewExam(
        out, len(questions), {topic: result.positions for topic, result in scores.items()}
    )


def generate_exam(
    board: Board,
    count: int,
    seed: int,
    *,
    budget: int = DEFAULT_BUDGET,
    only: Container[str] = _TOPICS,
    progress: Progress = quietly,
) -> list[Question]:
    """Up to `count` critical positions in each band, and half as many for each skill.

    Each comes from a game of its own. A band that the board lacks, or that is mostly beyond the
    solver's `budget`, comes out short or empty.
    """
    topics = {t: (_SKILL_LINES, count // 2) if t in SKILLS else (BANDS[t], count) for t in _TOPICS}
    topics = {t: (free, wanted if t in only else 0) for t, (free, wanted) in topics.items()}
    total = sum(wanted for _, wanted in topics.values())
    players, solver = _players(board), Solver(budget)
    questions: list[Question] = []
    seen: set[bytes] = set()
    for index, (topic, (free, wanted)) in enumerate(topics.items()):
        rng = np.random.default_rng([seed, index])
        found = failures = last_find = 0
        tries = islice(_reached(board, players, free, rng), wanted * _TRIES_A_QUESTION)
        for tried, (lines, lead) in enumerate(tries):
            barren = tried - last_find > _TRIES_IN_VAIN or failures > _SPARE_FAILURES + tried / 2
            if found == wanted or barren:
                break
            if lines.tobytes() in seen:
                continue
            try:
                if free.start >= _COSTLY_FROM and not _may_be_critical(solver, board, lines, lead):
                    continue
                moves = solver.move_values(board, lines)
            except BudgetError:
                failures += 1
                continue
            question = Question(board, lines, lead, moves, skill_only=topic in SKILLS)
            if topic in question.answers:
                questions.append(question)
                seen.add(lines.tobytes())
                found, last_find = found + 1, tried
                progress(title(topic), len(questions) / total)
    return questions


def _may_be_critical(solver: Solver, board: Board, lines: NDArray[np.uint8], lead: int) -> bool:
    """Test who wins first, which is far quicker to find than every move's value."""
    outcome, _ = solver.outcome(board, lines, lead, solver.budget // 8)
    if outcome is None:
        raise BudgetError("the position is beyond the budget")
    return outcome > 0


def _players(board: Board) -> list[Agent]:
    """No network is among them, so that the exam favours none."""
    medium, hard = SCRIPTED["medium"], SCRIPTED["hard"]
    perfect = PerfectAgent(min(30, board.num_lines // 2))
    return [CARELESS, CarelessAgent(hard, 0.1), medium, hard, perfect]


def _reached(
    board: Board, players: Sequence[Agent], free: range, rng: np.random.Generator
) -> Iterator[tuple[NDArray[np.uint8], int]]:
    """Positions and their leads: games between random pairs, each stopped somewhere in `free`."""
    while free.start <= board.num_lines:
        seats = rng.integers(len(players), size=(_GAMES_AT_ONCE, 2))
        left = rng.integers(free.start, min(free.stop, board.num_lines + 1), size=_GAMES_AT_ONCE)
        positions = play_openings(board, players, seats, board.num_lines - left, rng)
        yield from zip(positions.lines, positions.lead.tolist(), strict=True)
