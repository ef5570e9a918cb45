"""The lapses that make a bot look broken, counted in whole games."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.scripted import LineKinds
from doublecross.env import Board, Games
from doublecross.env.chains import boxes_on_offer

EARLY = 10  # safe lines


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
}


def find_habits(
    board: Board, moves: NDArray[np.uint8], seats: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """`[N, len(HABITS)]`: whether the player in `seats` `[N]` showed each, in `moves` `[N, L]`."""
    games, each = Games(board, len(moves)), np.arange(len(moves))
    shown = np.zeros((len(moves), len(HABITS)), dtype=np.bool_)
    for lines in moves.T:
        kinds, own = LineKinds.of(games.positions()), games.mover == seats
        safe_lines = kinds.safe.sum(axis=1)
        had_a_choice = own & ~kinds.captures[each, lines] & (safe_lines > 0)
        games.play(lines)
        early_third_side = ~kinds.safe[each, lines] & (safe_lines >= EARLY)
        gives_three = boxes_on_offer(board, games.lines) >= 3
        lapses = np.stack([early_third_side, gives_three, kinds.captures.any(axis=1)], axis=1)
        shown |= lapses & had_a_choice[:, None]
    return shown
