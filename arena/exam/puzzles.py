"""The play page's puzzles: positions in which a line wins if, and only if, it does as asked."""

from collections.abc import Iterator, Mapping
from itertools import count as seeds

import numpy as np

from doublecross.agents.scripted import LineKinds, Mask
from doublecross.arena.exam.generation import generate_exam
from doublecross.arena.exam.questions import SKILLS, Question
from doublecross.env import Board, Positions, Solver, format_position, parse_position
from doublecross.storage import Document

TOPICS = {skill: skill for skill in SKILLS} | {"control": "30-35"}
"""Each kind of puzzle, with its topic in the exam."""

_MOST_FREE = 35  # the page's own solver plays a puzzle out, so it must be quick


def make_puzzles(
    earlier: Mapping[str, list[Document]], count: int = 24
) -> dict[str, list[Document]]:
    """Puzzles of each kind, easiest first.

    Sound `earlier` ones are kept, so people keep their progress.
    """
    puzzles = {}
    for kind in TOPICS:
        found: dict[str, Document] = {}
        for question in _candidates(kind, earlier.get(kind, [])):
            if right := _right_lines(kind, question):
                lines = format_position(question.lines)
                found[lines] = {"lines": lines, "lead": question.lead, "right": right}
            if len(found) == count:
                break
        puzzles[kind] = sorted(
            found.values(), key=lambda p: p["lines"].count("0") / len(p["right"])
        )
    return puzzles


def _candidates(kind: str, earlier: list[Document]) -> Iterator[Question]:
    board, solver = Board(), Solver()
    for puzzle in earlier:
        lines = parse_position(board, puzzle["lines"])
        yield Question(board, lines, puzzle["lead"], solver.move_values(board, lines))
    for seed in seeds():
        yield from generate_exam(board, 100, seed, only=[TOPICS[kind]])


def _right_lines(kind: str, question: Question) -> list[int]:
    """None if the position is no puzzle of this kind, or if a guess would often solve it."""
    board, lead = question.board, question.lead
    kinds = LineKinds.of(Positions(board.rows, board.cols, question.lines[None], np.array([lead])))
    captures, safe, cheapest = kinds.captures[0], kinds.safe[0], kinds.cheapest[0]
    wins: Mask = np.zeros(board.num_lines, bool)
    wins[[line for line, value in question.moves.items() if lead + value > 0]] = True
    is_quiet = not captures.any()
    is_sound = {
        "free_box": (wins == captures).all(),
        "third_side": is_quiet and (wins == safe).all(),
        "shortest_chain": is_quiet and not safe.any() and (wins == cheapest).all(),
        "double_deal": not is_quiet and not (wins & captures).any(),
        "control": is_quiet and safe.any(),
    }[kind]
    is_fit = is_sound and 3 * wins.sum() <= len(question.moves) <= _MOST_FREE
    return np.flatnonzero(wins).tolist() if is_fit else []
