"""Exam sets on disk: JSON Lines, one question to a row."""

import json
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from doublecross.arena.exam.questions import Question
from doublecross.core.errors import quote
from doublecross.core.rules import check_lead
from doublecross.env import Board, DoublecrossError, format_position, parse_position
from doublecross.storage import Document, parse_row, read_text, reading, write_atomically

FORMAT = 1
SHIPPED = Path(__file__).with_name("exam.jsonl")
MAX_BYTES = 32 << 20


def load_exam(path: str | PathLike[str] = SHIPPED) -> list[Question]:
    """Read an exam set: by default, the one that comes with the package."""
    path, questions = Path(path), []
    with reading(path, "set of positions"):
        for number, row in enumerate(read_text(path, MAX_BYTES).splitlines(), 1):
            try:
                if row.strip():
                    questions.append(_question(row))
            except ValueError as error:
                raise DoublecrossError(f"row {number}: {error}") from None
        if not questions:
            raise DoublecrossError("it holds no positions")
    return questions


def save_exam(path: Path, questions: Iterable[Question]) -> None:
    rows = (json.dumps(_row(question), separators=(",", ":")) + "\n" for question in questions)
    write_atomically(path, "".join(rows).encode())


def _row(question: Question) -> Document:
    row: Document = {
        "format": FORMAT,
        "rows": question.board.rows,
        "cols": question.board.cols,
        "lines": format_position(question.lines),
        "lead": question.lead,
        "moves": question.moves,
    }
    return row | {"skill_only": True} if question.skill_only else row


def _question(text: str) -> Question:
    keys = {"rows": int, "cols": int, "lines": str, "lead": int, "moves": dict}
    row = parse_row(text, FORMAT, keys)
    board = Board(row["rows"], row["cols"])
    lines = parse_position(board, row["lines"])
    check_lead(board, lines, row["lead"])
    free = {str(line) for line, drawn in enumerate(lines) if not drawn}
    if odd := sorted(free ^ row["moves"].keys()):
        fault = "has no value" if odd[0] in free else "is not a free line"
        raise DoublecrossError(f"in moves, {quote(odd[0])} {fault}")
    for line, value in row["moves"].items():
        if type(value) is not int or abs(value) > board.num_boxes:
            raise DoublecrossError(f"line {line} cannot have the value {quote(value)} on {board}")
    moves = {int(line): value for line, value in row["moves"].items()}
    return Question(board, lines, row["lead"], moves, row.get("skill_only") is True)
