"""Saying why a line was worse than the best, and showing the play that follows the best."""

from collections.abc import Callable

from .board import Board
from .rules import Position, on_offer, play

PASSED_BOX = "passed over a box"
THIRD_SIDE = "drew a third side"
LONGER_CHAIN = "opened a longer chain than needed"
TOOK_ALL = "took all where a double-deal wins"
TOOK_TOO_MANY = "took all where a double-deal gains more"
CONTROL = "lost the fight for control"
WORSE_ENDING = "left itself a worse ending"

GIFTS = PASSED_BOX, THIRD_SIDE, LONGER_CHAIN
"""Mistakes whose cost shows in the next turn."""
SUBTLE = CONTROL, WORSE_ENDING
"""Mistakes whose cost shows only when a long chain is opened."""

_LONG = 3


def cause(
    board: Board, position: Position, line: int, best: int, changes_result: bool, best_wins: bool
) -> str:
    (played, took), (advised, would_take) = (play(board, position, n) for n in (line, best))
    if took:
        return TOOK_ALL if changes_result and best_wins else TOOK_TOO_MANY
    gives, needed = on_offer(board, played.lines), on_offer(board, advised.lines)
    if would_take or (gives > needed and on_offer(board, position.lines)):
        return PASSED_BOX
    if gives > needed:
        return LONGER_CHAIN if needed else THIRD_SIDE
    return CONTROL if changes_result else WORSE_ENDING


def follow(
    board: Board,
    position: Position,
    first: int,
    reply: Callable[[Position], int | None],
    to_long_chain: bool,
) -> list[int]:
    """Play out this turn and the next. With `to_long_chain`, go on until a long chain is taken."""
    lines, turns, is_shown = list[int](), 0, not to_long_chain
    line: int | None = first
    while line is not None:
        lines.append(line)
        position, boxes = play(board, position, line)
        turns += not boxes
        if position.lines.all() or (not boxes and turns >= 2 and is_shown):
            break
        is_shown = is_shown or (not boxes and on_offer(board, position.lines) >= _LONG)
        line = reply(position)
    return lines
