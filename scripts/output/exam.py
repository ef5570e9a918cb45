"""Exams, for people."""

from doublecross.arena.exam.generation import NewExam
from doublecross.arena.exam.questions import BANDS, SKILLS, title
from doublecross.arena.exam.results import ExamResults
from doublecross.arena.exam.scores import Score
from doublecross.scripts.output.tables import print_table, show


def print_new_exam(exam: NewExam) -> None:
    show(f"Wrote {exam.positions:,} positions to {exam.out}.")
    rows = [[title(topic), count] for topic, count in _distinct(exam.topics).items()]
    print_table(["Tests", "Positions"], rows, left={0})


def print_sitting(results: ExamResults) -> None:
    print("The chance of a right move, in percent, with 95% intervals.")
    shown = _distinct({topic: result.positions for topic, result in results.random.items()})
    for heading, topics in (("Keeps the win", BANDS), ("Skills", SKILLS)):
        if tested := [topic for topic in topics if topic in shown]:
            rows = [["positions", *(f"{results.random[topic].positions:,}" for topic in tested)]]
            for name, own in [("a random move", results.random), *results.agents.items()]:
                rows.append([name, *(_cell(own[topic]) for topic in tested)])
            print()
            print_table([heading, *map(title, tested)], rows, left={0})


def _distinct(counts: dict[str, int]) -> dict[str, int]:
    """Leave out the open-ended band where it only repeats the one before."""
    return {t: n for t, n in counts.items() if t != "40+" or n != counts.get("40-43")}


def _cell(result: Score) -> str:
    low, high = result.interval
    return f"{100 * result.score:.1f} ({100 * low:.0f}-{100 * high:.0f})"
