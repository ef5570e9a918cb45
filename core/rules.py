"""The rules for one position at a time, in NumPy. `env/engine.py` steps whole batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .board import Board
from .checks import exact_integer
from .errors import MoveError, quote
from .notation import format_position, parse_position

SEATS = "blue", "red"


@dataclass(frozen=True, eq=False)
class Position:
    """`lines` is `[L]`, 1 where drawn, and `lead` is the mover's boxes minus the opponent's."""

    lines: NDArray[np.uint8]
    lead: int

    def __str__(self) -> str:
        return f"{format_position(self.lines)}:{self.lead}"


def count_claimed(board: Board, lines: NDArray[np.uint8]) -> int:
    return int(np.count_nonzero(lines.take(board.box_lines.T).all(axis=0)))


def play(board: Board, position: Position, line: int) -> tuple[Position, int]:
    """The position once a free line is drawn, and how many boxes that claims."""
    lines = position.lines.copy()
    lines[line] = 1
    boxes = count_claimed(board, lines) - count_claimed(board, position.lines)
    return Position(lines, position.lead + boxes if boxes else -position.lead), boxes


def on_offer(board: Board, lines: NDArray[np.uint8]) -> int:
    """How many boxes the mover can take in one turn."""
    left, sides = lines.copy(), board.box_lines
    while (ready := left[sides].sum(axis=1) == 3).any():
        left[sides[ready]] = 1
    return count_claimed(board, left) - count_claimed(board, lines)


def is_forced(board: Board, lines: NDArray[np.uint8], line: int) -> bool:
    """Whether a line is a capture that exact play always allows, since it spoils no double-deal."""
    sides = [*(4 - lines[board.box_lines].sum(axis=1)).tolist(), 0]
    box, beyond = sorted(board.line_boxes[line].tolist(), key=lambda each: sides[each] != 1)
    if sides[box] != 1:
        return False
    boxes = 1
    while sides[beyond] == 2:
        line = next(n for n in board.box_lines[beyond].tolist() if n != line and not lines[n])
        beyond, boxes = sum(board.line_boxes[line].tolist()) - beyond, boxes + 1
    # Only the last two of a chain, or the last four of a loop, may be worth declining.
    return boxes != (3 if sides[beyond] == 1 else 2)


def is_decided(board: Board, position: Position) -> bool:
    """Whether someone holds most of the boxes."""
    return count_claimed(board, position.lines) + abs(position.lead) > board.num_boxes


def replay(board: Board, lines: Sequence[int]) -> list[Position]:
    """A game's positions, from the empty board to the one after its last line."""
    positions = [Position(np.zeros(board.num_lines, np.uint8), 0)]
    for line in lines:
        positions.append(play(board, positions[-1], line)[0])
    return positions


def movers(board: Board, positions: Sequence[Position]) -> list[int]:
    """Whose turn it is in each of a game's positions, as `replay` gives them: 0 for Blue."""
    seats = [0]
    for before, after in pairwise(count_claimed(board, each.lines) for each in positions):
        seats.append(seats[-1] if after > before else 1 - seats[-1])
    return seats


def check_lead(board: Board, lines: NDArray[np.uint8], lead: int) -> None:
    """Refuse a lead that no sharing of the claimed boxes gives."""
    claimed = count_claimed(board, lines)
    if abs(lead) > claimed or (claimed - lead) % 2:
        parity = "odd" if claimed % 2 else "even"
        possible = f"{parity}, from {-claimed} to {claimed}" if claimed else "0"
        raise MoveError(
            f"a lead of {quote(lead)} is impossible: with {claimed} of the boxes claimed, "
            f"it is {possible}"
        )


def position_to_play(board: Board, lines: ArrayLike, lead: int | None) -> Position:
    """The position that a caller hands over, unless it is finished or impossible."""
    drawn = parse_position(board, lines)
    if drawn.all():
        raise MoveError("the game is over: every line is drawn")
    if lead is None and count_claimed(board, drawn):
        raise MoveError(
            "lead is needed once a box is claimed: the bot's boxes minus its opponent's"
        )
    lead = 0 if lead is None else exact_integer("lead", lead)
    check_lead(board, drawn, lead)
    return Position(drawn, lead)
