"""The coach's review of a saved game, with its mistakes in boxes and how it ended."""

from dataclasses import asdict, dataclass

from doublecross.arena.games.records import Record
from doublecross.core.coach import Coach, Review, ReviewedMove
from doublecross.core.rules import SEATS
from doublecross.env import BudgetError, Solver
from doublecross.storage import Document


@dataclass(frozen=True)
class Mistake:
    """A move that is proved not to be among the best.

    Attributes:
        move: Its number in the game, from 1.
        before: The mover's final margin under perfect play, had it drawn one of `best`.
        after: The same, having drawn `line`.
    """

    move: int
    seat: str
    line: int
    best: list[int]
    before: int
    after: int


@dataclass(frozen=True)
class SavedReview:
    """A file's game, with its number there. `moves` are those that its players chose."""

    number: int
    record: Record
    review: Review
    mistakes: list[Mistake]

    @property
    def moves(self) -> list[ReviewedMove]:
        return self.review.moves[self.record.opening :]

    @property
    def first_solved(self) -> ReviewedMove | None:
        return next((move for move in self.moves if move.exact), None)

    @property
    def margin(self) -> int | None:
        """Blue's margin under perfect play, from just before `first_solved`."""
        if (first := self.first_solved) is None:
            return None
        return ((first.margin or 0) + (first.cost or 0)) * (1 if first.seat == "blue" else -1)

    @property
    def decisive(self) -> Mistake | None:
        """The last mistake that changed the result."""
        changed = {move.move for move in self.moves if move.before != move.after}
        return next((each for each in reversed(self.mistakes) if each.move in changed), None)

    @property
    def forfeited_win(self) -> bool:
        """Whether it is proved that a player who gave up had a won game."""
        if self.record.forfeit is None or not self.review.moves:
            return False
        last = self.review.moves[-1]
        return last.after == (last.seat == SEATS[self.record.forfeit.seat])

    def to_json(self) -> Document:
        return {
            "game": self.number,
            **self.record.to_json(),
            "solved_from": self.first_solved and self.first_solved.move,
            "margin": self.margin,
            "mistakes": [asdict(each) for each in self.mistakes],
            "decisive": self.decisive and self.decisive.move,
            "forfeited_win": self.forfeited_win,
            "review": asdict(self.review),
        }


def review_game(number: int, record: Record, coach: Coach, solver: Solver) -> SavedReview:
    """`solver` finds all the best lines for each mistake, where the coach gives one."""
    review, mistakes = coach.review(record.moves), list[Mistake]()
    solver.forget()
    for move in reversed(review.moves[record.opening :]):
        if move.cost and move.margin is not None:
            try:
                best = solver.best_lines(record.board, record.after(move.move - 1).lines[0])
            except BudgetError:
                best = [move.best]
            before = move.margin + move.cost
            mistakes.insert(0, Mistake(move.move, move.seat, move.line, best, before, move.margin))
    return SavedReview(number, record, review, mistakes)
