"""The coach: what the solver proves of a position or a game, and beyond that a network's search.

Its limits are counts of work, so `export/javascript/coach.js` gives the same answers. A chance of
exactly 0 or 1 is always a proof.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from . import slips
from .board import Board
from .rules import SEATS, Position, movers, replay
from .solver.engine import EXACT, TABLE_BYTES, UNKNOWN, Aim, Engine, Judge, own_engine

WORK = 1_500_000  # the most positions that the solver searches for one answer

_EVALUATIONS = 64  # network evaluations for a position that the solver cannot reach
# A review searches only this many of the positions just before the solved ones.
_SEARCHED, _EVALUATIONS_EACH = 8, 16
# The solver's work for showing the play after all of a review's better lines.
_WORK_FOR_BETTER = 300_000
_TIE = 1e-3  # symmetric lines differ by rounding, which differs between runtimes
_REJECTED = 3.4  # how far a line's logit is below the best, if the network would never play it
_COSTLY = 0.4  # the smallest fall in the chance of winning that is a mistake
_DECIDED = 0.1  # a player with no more chance than this counts as the loser of an unfinished game


@dataclass(frozen=True)
class Evaluation:
    """`win` is the mover's chance, a draw counting half, and `exact` whether that is proved.

    `margin` is the mover's final margin under perfect play, if that is known.
    """

    win: float
    best: int
    exact: bool
    margin: int | None


@dataclass(frozen=True)
class LineValue:
    """As an `Evaluation`, once the mover has drawn `line`."""

    line: int
    win: float
    exact: bool
    margin: int | None


@dataclass(frozen=True)
class Analysis:
    """Every free line, best first."""

    lines: list[LineValue]


@dataclass(frozen=True)
class ReviewedMove:
    """`move` counts from 1. `before` and `after` are the mover's chances, and `slip` the cause.

    If it is `exact`, `margin` is the mover's final one under perfect play after it, and `cost` how
    much more `best` gives. For a slip, `better` is `best` and the play that follows.
    """

    move: int
    seat: str
    line: int
    best: int
    before: float
    after: float
    slip: str | None
    exact: bool
    margin: int | None
    cost: int | None
    better: list[int] | None


@dataclass(frozen=True)
class Review:
    """`turning_point` is the move that lost the game, and `certain` whether that is proved.

    `solved_from` is the first move that is exact.
    """

    moves: list[ReviewedMove]
    turning_point: int | None
    certain: bool
    solved_from: int | None


@dataclass(frozen=True)
class Coach:
    board: Board
    judge: Judge
    work: int = WORK
    table_bytes: int = TABLE_BYTES

    def evaluate(self, position: Position) -> Evaluation:
        engine = self._afresh()
        if engine.can_reach(self.board, position) and (found := engine.best()):
            margin = position.lead + found[1]
            return Evaluation(_result(margin), found[0], True, margin)
        searched = engine.search(self.board, position, self.judge, _EVALUATIONS, Aim.JUDGE)
        best = _favourite(searched.preferences)
        if searched.outcome is None:
            return Evaluation(_estimate(searched.chances[best]), best, False, None)
        return Evaluation(_result(searched.outcome), best, True, None)

    def analyze(self, position: Position) -> Analysis:
        engine, free = self._afresh(), np.flatnonzero(position.lines == 0)
        is_solved = engine.can_reach(self.board, position) and engine.solve(free, EXACT, len(free))
        margins = [None if v == UNKNOWN else position.lead + v for v in engine.values.tolist()]
        if not is_solved:
            searched = engine.search(self.board, position, self.judge, _EVALUATIONS, Aim.EVERY_LINE)

        def value_of(line: int) -> LineValue:
            if (margin := margins[line]) is not None:
                return LineValue(line, _result(margin), True, margin)
            if (margins[-1] or 0) < 0:
                return LineValue(line, 0.0, True, None)
            chance, is_proved = float(searched.chances[line]), bool(searched.proofs[line])
            return LineValue(line, chance if is_proved else _estimate(chance), is_proved, None)

        def rank(each: LineValue) -> tuple[float, int]:
            return -each.win, EXACT if each.margin is None else -each.margin

        return Analysis(sorted(map(value_of, free.tolist()), key=rank))

    def review(self, lines: Sequence[int]) -> Review:
        engine, positions = self._afresh(), replay(self.board, lines)
        seats = movers(self.board, positions)
        views = self._solve_backwards(engine, positions, lines, seats)
        unsolved = len(positions) - len(views)
        guesses, rejected = self._estimate(engine, positions[:unsolved], lines)
        views = guesses + views

        moves: list[ReviewedMove] = []
        for n in reversed(range(len(lines))):
            is_same, line, following = seats[n] == seats[n + 1], lines[n], views[n + 1]
            after = following.win if is_same else _rounded(1 - following.win)
            if not views[n].exact and following.exact and after > views[n].win:  # a proof overrules
                views[n] = Evaluation(after, line, after == 1, None)
            view, margin, cost = views[n], None, None
            if view.margin is not None and following.margin is not None:
                margin = following.margin if is_same else -following.margin
                cost = view.margin - margin
            facts = n + 1, SEATS[seats[n]], line, view.best, view.win, after
            moves.insert(0, ReviewedMove(*facts, None, cost is not None, margin, cost, None))

        turning = _turning_point(moves, views[-1].win if seats[-1] == 0 else 1 - views[-1].win)
        engine.work = _WORK_FOR_BETTER
        for n, move in reversed(list(enumerate(moves))):
            if move.cost or move is turning or (not move.exact and rejected[n]):
                moves[n] = self._explained(engine, positions[n], move, move is turning)
        solved_from = next((move.move for move in moves if move.exact), None)
        if turning is None:
            return Review(moves, None, False, solved_from)
        return Review(moves, turning.move, turning.exact, solved_from)

    def _afresh(self) -> Engine:
        engine = own_engine()
        engine.forget(self.table_bytes)
        engine.work = self.work
        return engine

    def _solve_backwards(
        self, engine: Engine, positions: list[Position], lines: Sequence[int], seats: list[int]
    ) -> list[Evaluation]:
        """Solve a game from its end backwards, as far as the work allows.

        If the line that was drawn is among the best, it is given as the best.
        """
        views: list[Evaluation] = []
        later = 0
        for n, position in reversed(list(enumerate(positions))):
            if not engine.can_reach(self.board, position) or (value := engine.value()) is None:
                break
            margin, best = position.lead + value, -1
            if views and margin == (later if seats[n] == seats[n + 1] else -later):
                best = lines[n]
            elif views:
                if not (found := engine.best()):
                    break
                best = found[0]
            views.insert(0, Evaluation(_result(later := margin), best, True, margin))
        return views

    def _estimate(
        self, engine: Engine, positions: list[Position], lines: Sequence[int]
    ) -> tuple[list[Evaluation], list[bool]]:
        """For each position, the network's estimate, and whether that rejects the line drawn."""
        if not positions:
            return [], []
        logits, wins = self._judge(positions)
        views = [
            Evaluation(_estimate(win), _favourite(row), False, None)
            for row, win in zip(logits, wins, strict=True)
        ]
        for n in reversed(range(len(positions))[-_SEARCHED:]):
            found = engine.search(
                self.board, positions[n], self.judge, _EVALUATIONS_EACH, Aim.JUDGE
            )
            best = _favourite(found.preferences)
            views[n] = Evaluation(_estimate(found.chances[best]), best, False, None)
        pairs = zip(logits, lines, strict=False)
        return views, [bool(row[line] < row.max() - _REJECTED) for row, line in pairs]

    def _explained(
        self, engine: Engine, position: Position, move: ReviewedMove, is_turning: bool
    ) -> ReviewedMove:
        """Add the mistake's cause and a better line to a move, unless the estimate is too weak."""
        if move.line == move.best:
            return move
        fall = move.before - move.after
        is_costly = fall > 0 if move.exact else is_turning or fall >= _COSTLY
        cause = slips.cause(
            self.board, position, move.line, move.best, is_costly, move.before > 0.5
        )
        if not (move.exact or is_costly or cause in slips.GIFTS):
            return move

        def proved(then: Position) -> int | None:
            engine.ask(self.board, then)
            found = engine.best()
            return found[0] if found else None

        def guessed(then: Position) -> int:
            return _favourite(self._judge([then])[0][0])

        reply: Callable[[Position], int | None] = proved if move.exact else guessed
        to_long_chain = move.exact and cause in slips.SUBTLE
        better = slips.follow(self.board, position, move.best, reply, to_long_chain)
        return replace(move, slip=cause, better=better)

    def _judge(self, positions: list[Position]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        lines = np.stack([each.lines for each in positions])
        logits, wins = self.judge(lines, np.array([each.lead for each in positions]))
        return np.where(lines, -np.inf, logits), wins


def _turning_point(moves: list[ReviewedMove], for_blue: float) -> ReviewedMove | None:
    """The loser's last move from a position that was not lost."""
    if _DECIDED < for_blue < 1 - _DECIDED:
        return None
    for move in reversed(moves):
        is_losers = move.seat == SEATS[for_blue > 0.5]
        if is_losers and move.before >= 0.5 > move.after and move.line != move.best:
            return move
    return None


def _result(margin: int) -> float:
    return 1.0 if margin > 0 else 0.0 if margin < 0 else 0.5


def _rounded(chance: float) -> float:
    return int(chance * 10_000 + 0.5) / 10_000


def _estimate(chance: float) -> float:
    return min(max(_rounded(float(chance)), 0.0001), 0.9999)


def _favourite(logits: NDArray[np.floating]) -> int:
    return int((logits >= logits.max() - _TIE).argmax())
