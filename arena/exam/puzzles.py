"""The play page's puzzles: questions of the exam's kind, by skill."""

from doublecross.arena.exam.generation import generate_exam
from doublecross.arena.exam.questions import SKILLS
from doublecross.env import Board, format_position
from doublecross.storage import Document

TOPICS = {skill: skill for skill in SKILLS} | {"control": "30-35"}
"""Each kind of puzzle, with its topic in the exam."""


def make_puzzles(count: int = 24, seed: int = 7) -> dict[str, list[Document]]:
    """For each kind, the positions in which a guess does worst, from the easiest of them on."""
    puzzles, board = {}, Board()
    for kind, topic in TOPICS.items():
        questions = generate_exam(board, 6 * count, seed, only=[topic])
        # The fight for control is fought while safe lines remain, and nothing is on offer.
        fit = [q for q in questions if kind != "control" or "third_side" in q.answers]
        fit.sort(key=lambda q: q.answers[topic].sum() / len(q.moves))
        puzzles[kind] = [
            {
                "lines": format_position(q.lines),
                "lead": q.lead,
                "right": q.answers[topic].nonzero()[0].tolist(),
            }
            for q in reversed(fit[:count])
        ]
    return puzzles
