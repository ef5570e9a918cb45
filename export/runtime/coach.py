"""The coach: what the top bot makes of a position, and of each move of a game.

It needs one forward pass for each position, one more where it doubts the line drawn, and a short
look ahead from a few of the loser's positions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp

import numpy as np
from numpy.typing import NDArray

from ...core.board import Board
from ...core.rules import Position, on_offer, play, replay
from .model import Model

PASSED_BOX = "passed over a box"
THIRD_SIDE = "drew a third side"
LONGER_CHAIN = "opened a longer chain than needed"
TOOK_ALL = "took all where a double-deal wins"
CONTROL = "lost the fight for control"

_SEATS = "blue", "red"
_TIE = 0.999  # symmetric lines differ by rounding, which differs between runtimes
# A line's *favour* is the bot's probability for it, as a share of that for its best line.
_DOUBTED, _DISLIKED, _REJECTED = 0.05, 1e-4, 1e-5
_COSTLY = 0.4  # a fall in the chance of winning
_DECIDED = 0.1  # at such a chance, an unfinished game has a loser
_TRUST = 0.7  # in a chance's log odds, for the turning point
_FAVOURED_DISCOUNT = 0.9  # how much less often the bot's best line is the one that loses
_FAVOUR_POWER = 0.15  # how slowly that discount fades for lines that it favours less
_HOPELESS = 0.003  # a chance that is not worth a look ahead
_SUSPECTS, _TRIES, _DEPTH = 8, 3, 2  # positions to look ahead from, lines in each, and how far
_UNTHINKABLE = 1e-12  # a favour


@dataclass(frozen=True)
class Evaluation:
    """The mover's chance of winning against a strong player, a draw counting half."""

    win: float
    best: int


@dataclass(frozen=True)
class ReviewedMove:
    """`move` counts from 1. `before` and `after` are the mover's chances, and `slip` the cause."""

    move: int
    seat: str
    line: int
    best: int
    before: float
    after: float
    slip: str | None


@dataclass(frozen=True)
class Review:
    """`turning_point` is the number of the move that lost the game."""

    moves: list[ReviewedMove]
    turning_point: int | None


def evaluate(model: Model, position: Position) -> Evaluation:
    probs, wins = _judge(model, [position])
    return Evaluation(wins[0], _best(probs[0]))


def review(model: Model, board: Board, lines: Sequence[int]) -> Review:
    positions = replay(board, lines)
    probs, wins = _judge(model, positions)
    seats = [0]
    for position, line in zip(positions, lines, strict=False):
        seats.append(seats[-1] ^ (not play(board, position, line)[1]))
    favour = [float(probs[n, line] / probs[n].max()) for n, line in enumerate(lines)]
    best = [_best(row) for row in probs[:-1]]

    # What the coach's own line leads to is a second opinion on the chance before the move.
    second, doubted = wins[:-1], [n for n, liked in enumerate(favour) if liked < _DOUBTED]
    if instead := [play(board, positions[n], best[n]) for n in doubted]:
        _, chances = _judge(model, [position for position, _ in instead])
        for n, (_, boxes), chance in zip(doubted, instead, chances, strict=True):
            second[n] = chance if boxes else 1 - chance

    # The top bot is worst at seeing a win that it has just given away, so it takes a closer look.
    loser, opinions = _loser(wins, seats), (wins.copy(), second.copy())
    own = [n for n, liked in enumerate(favour) if seats[n] == loser and liked < _TIE]
    suspects = [n for n in own if wins[n] > _HOPELESS][-_SUSPECTS:]
    closer = _look_ahead(model, board, [positions[n] for n in suspects], probs[suspects])
    for n, chance in zip(suspects, closer, strict=True):
        opinions[0][n] = opinions[1][n] = chance
    turning_point = _turning_point(*opinions, seats, favour)

    moves = []
    for n, line in enumerate(lines):
        after = _rounded(wins[n + 1] if seats[n] == seats[n + 1] else 1 - wins[n + 1])
        fall = min(wins[n], second[n]) - after
        costly = n + 1 == turning_point or (favour[n] < _DISLIKED and fall >= _COSTLY)
        named = costly or favour[n] < _REJECTED
        slip = _cause(board, positions[n], line, best[n]) if named else None
        # Boxes thrown away are worth a word even when the result no longer hangs on them.
        slip = slip if costly or slip not in (TOOK_ALL, CONTROL) else None
        moves.append(ReviewedMove(n + 1, _SEATS[seats[n]], line, best[n], wins[n], after, slip))
    return Review(moves, turning_point)


def _judge(model: Model, positions: list[Position]) -> tuple[NDArray[np.float64], list[float]]:
    lines, lead = np.stack([p.lines for p in positions]), np.array([p.lead for p in positions])
    probs, wins = model.judge(lines, lead)
    return probs.astype(np.float64), [_rounded(win) for win in wins.tolist()]


def _rounded(chance: float) -> float:
    return int(chance * 10_000 + 0.5) / 10_000


def _best(probs: NDArray[np.float64]) -> int:
    return int((probs >= _TIE * probs.max()).argmax())


def _choices(probs: NDArray[np.float64]) -> list[int]:
    """The best few lines. Of those that the bot cannot tell apart, one stands for all."""
    left, lines = probs, list[int]()
    while len(lines) < _TRIES and left.max() > _UNTHINKABLE * probs.max():
        lines.append(_best(left))
        left = np.where(left >= _TIE * left.max(), 0, left)
    return lines


def _look_ahead(
    model: Model, board: Board, starts: list[Position], probs: NDArray[np.float64]
) -> list[float]:
    """For each position, the mover's chance along the best of a few lines that the bot plays on."""
    if not starts:
        return []
    choices = [(n, line) for n, row in enumerate(probs) for line in _choices(row)]
    positions, lines = [starts[n] for n, _ in choices], [line for _, line in choices]
    own, log_odds = np.ones(len(choices), np.bool_), np.zeros(len(choices))
    for _ in range(_DEPTH):
        for n, position in enumerate(positions):
            if not position.lines.all():
                positions[n], boxes = play(board, position, lines[n])
                own[n] ^= not boxes
        following, wins = _judge(model, positions)
        lines, chances = [_best(row) for row in following], np.array(wins)
        log_odds += np.where(own, 1, -1) * np.log((chances + 1e-4) / (1 - chances + 1e-4)) / _DEPTH
    best = np.full(len(starts), -np.inf)
    np.maximum.at(best, [n for n, _ in choices], log_odds)
    return [1 / (1 + exp(-each)) for each in best]


def _loser(wins: list[float], seats: list[int]) -> int | None:
    return None if _DECIDED < wins[-1] < 1 - _DECIDED else seats[-1] ^ (wins[-1] > 0.5)


def _cause(board: Board, position: Position, line: int, best: int) -> str:
    (played, took), (advised, would_take) = (play(board, position, n) for n in (line, best))
    if took or would_take:
        return CONTROL if took and would_take else TOOK_ALL if took else PASSED_BOX
    gives, needed = on_offer(board, played.lines), on_offer(board, advised.lines)
    if on_offer(board, position.lines):
        return PASSED_BOX if gives > needed else CONTROL
    return CONTROL if gives <= needed else LONGER_CHAIN if needed else THIRD_SIDE


def _turning_point(
    wins: list[float], second: list[float], seats: list[int], favour: list[float]
) -> int | None:
    """The move that is likeliest to be the loser's last from a won position."""
    loser, found, most, lost_since = _loser(wins, seats), None, 0.0, 1.0
    for n, liked in reversed(list(enumerate(favour))):
        if seats[n] == loser:
            good, bad = wins[n] * second[n], (1 - wins[n]) * (1 - second[n])
            odds = ((good + 1e-8) / (bad + 1e-8)) ** (_TRUST / 2)
            discount = _FAVOURED_DISCOUNT * liked**_FAVOUR_POWER
            likelihood = lost_since * odds / (1 + odds) * (1 - discount)
            if liked < _TIE and likelihood > most:
                found, most = n + 1, likelihood
            lost_since /= 1 + odds
    return found if most > lost_since else None
