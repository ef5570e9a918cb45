"""Going over a game with the solver, for the move that lost it."""

from dataclasses import asdict, dataclass

import numpy as np

from doublecross.arena.games.records import Record
from doublecross.env import BudgetError, Games, Solver
from doublecross.env.engine import SEATS
from doublecross.storage import Document


@dataclass(frozen=True)
class Mistake:
    """A move that was not among the best.

    Attributes:
        move: Its number in the game, from 1.
        before: The mover's final margin under perfect play, had it drawn one of `best`.
        after: The same, having drawn `line`.
    """

    move: int
    seat: int
    line: int
    best: list[int]
    before: int
    after: int


@dataclass(frozen=True)
class Review:
    """What the solver makes of a game, from move `first` on: earlier ones are beyond its budget.

    Attributes:
        margin: Blue's final margin under perfect play from just before that move.
        decisive: The loser's last move that turned a win or a draw into a loss; in a drawn or
            unfinished game, the last that changed the result.
    """

    first: int
    margin: int
    mistakes: list[Mistake]
    decisive: Mistake | None


@dataclass(frozen=True)
class SavedReview:
    """A file's game, with its number there, and its review."""

    number: int
    record: Record
    review: Review

    def to_json(self) -> Document:
        review = self.review
        return {
            "game": self.number,
            **self.record.to_json(),
            "solved_from": review.first,
            "margin": review.margin,
            "mistakes": [asdict(each) | {"seat": SEATS[each.seat]} for each in review.mistakes],
            "decisive": review.decisive and review.decisive.move,
        }


def review_game(record: Record, solver: Solver) -> Review:
    """Solve backwards from the last position, for as long as the budget allows."""
    board, game = record.board, Games(record.board)
    history = []
    for line in record.moves:
        history.append((game.positions(), int(game.mover[0]), line))
        game.play(line)
    end = game.positions()
    margin = (int(end.lead[0]) + solver.value(board, end.lines[0])) * (1 - 2 * int(game.mover[0]))

    first, mistakes = len(history) + 1, []
    for position, seat, line in reversed(history[record.opening :]):
        lines, lead, sign = position.lines[0], int(position.lead[0]), 1 - 2 * seat
        try:
            before = lead + solver.value(board, lines)
            best = solver.best_lines(board, lines) if before != sign * margin else [line]
        except BudgetError:
            break
        first -= 1
        if line not in best:
            mistakes.append(Mistake(first, seat, line, best, before, sign * margin))
        margin = sign * before
    turning = (m for m in mistakes if np.sign(m.before) != np.sign(m.after))
    return Review(first, margin, mistakes[::-1], next(turning, None))
