"""The lapses that make a bot look broken, counted in whole games."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.scripted import LineKinds
from doublecross.core.rules import replay
from doublecross.env import Board, Games, Positions
from doublecross.env.captures import NONE, boxes_given, forced_lines

if TYPE_CHECKING:
    from doublecross.agents.network.agent import SearchingAgent

Moves = NDArray[np.uint8]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

EARLY = 10  # safe lines
_MISTAKE = 0.1  # a fall in the chance of winning, against the search's own line


class Habit(NamedTuple):
    title: str
    does: str
    opponent: str = "Medium"


HABITS = {
    "early_third_side": Habit(
        "early third side", "draws a third side while ten or more safe lines remain"
    ),
    "gives_three": Habit("gives three", "gives away three boxes or more while a safe line remains"),
    # Medium never offers a box so early, so against it even Easy would pass this test.
    "passes_box": Habit(
        "passes over a box", "passes over a box while a safe line remains", "Careless"
    ),
    "declines_capture": Habit(
        "declines a sure box", "declines a capture that exact play always allows", "Careless"
    ),
}
"""The habits that can be counted from a game's moves alone, with no search."""
HABIT_OPPONENTS = tuple(dict.fromkeys(habit.opponent for habit in HABITS.values()))

BLUNDERS_THREE = "blunders_three"
GIFT = list(HABITS).index("gives_three")
"""The index in `HABITS` of the moves that a search may go on to call blunders."""
ALL_HABITS = HABITS | {
    BLUNDERS_THREE: Habit(
        "blunders three", "gives away three boxes by mistake while a safe line remains"
    )
}


def find_habits(board: Board, moves: Moves, seats: Ints, opening: Ints | int = 0) -> Flags:
    """`[N, len(HABITS)]`: whether the player in `seats` `[N]` showed each, in `moves` `[N, L]`.

    A game may end early, with a number that is no line. Its first `opening` moves were nobody's.
    """
    return np.asarray(find_lapses(board, moves, seats, opening).any(axis=1))


def find_lapses(board: Board, moves: Moves, seats: Ints, opening: Ints | int = 0) -> Flags:
    """`[N, L, len(HABITS)]`: as `find_habits`, for each move."""
    games, lapses = Games(board, len(moves)), np.zeros((*moves.shape, len(HABITS)), np.bool_)
    for number, column in enumerate(moves.T):
        if not len(live := np.flatnonzero(column < board.num_lines)):
            break
        own = np.flatnonzero(
            (column < board.num_lines) & (games.mover == seats) & (number >= opening)
        )
        lapses[own, number] = lapses_of(games.positions(own), column[own])
        games.play(column[live], live)
    return lapses


def lapses_of(positions: Positions, lines: NDArray[np.integer[Any]]) -> Flags:
    """`[N, len(HABITS)]`: whether drawing each of `lines` `[N]` in its position shows each."""
    board, kinds, each = positions.board, LineKinds.of(positions), np.arange(len(lines))
    safe_lines = kinds.safe.sum(axis=1)
    found = [
        ~kinds.safe[each, lines] & (safe_lines >= EARLY),
        (boxes_given(board, positions.lines, lines) >= 3) & (safe_lines > 0),
        kinds.captures.any(axis=1) & (safe_lines > 0),
        forced_lines(board, positions.lines) != NONE,
    ]
    return np.asarray(np.stack(found, axis=1) & ~kinds.captures[each, lines][:, None])


def count_blunders(board: Board, moves: Moves, gifts: Flags, judge: "SearchingAgent") -> int:
    """In how many games the judge's search calls one of the moves marked in `gifts` a mistake."""

    def is_mistake(lines: list[int], number: int) -> bool:
        position = replay(board, lines[:number])[-1]
        chances = judge.estimate(board, position.lines, position.lead)
        return next(iter(chances.values())) - chances[lines[number]] >= _MISTAKE

    games = zip(moves.tolist(), gifts, strict=True)
    return sum(any(is_mistake(lines, int(n)) for n in np.flatnonzero(own)) for lines, own in games)
