"""Checking the position that a caller hands over."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import MoveError, quote

MAX_TEXT_LENGTH = 10_000
_IGNORED = re.compile(r"[\s,\N{ZERO WIDTH NO-BREAK SPACE}]")
_STRAY = re.compile("[^01]")


@dataclass(frozen=True, eq=False)
class Position:
    """`lines` is `[L]`, 1 where drawn, and `lead` is the mover's boxes minus the opponent's."""

    lines: NDArray[np.uint8]
    lead: int

    def __str__(self) -> str:
        return f"{(self.lines + ord('0')).tobytes().decode()}:{self.lead}"


class Board:
    """Horizontal lines are numbered first, row by row, and then vertical ones."""

    def __init__(self, rows: int, cols: int) -> None:
        self.rows, self.cols = rows, cols
        self.num_lines = (rows + 1) * cols + rows * (cols + 1)
        top = np.arange(rows * cols)
        left = (rows + 1) * cols + top + top // cols
        self._sides = np.stack([top, top + cols, left, left + 1])

    def __str__(self) -> str:
        return f"{self.rows}x{self.cols}"

    def claimed(self, lines: NDArray[np.uint8]) -> int:
        return int(np.count_nonzero(lines[self._sides].all(axis=0)))

    def after(self, position: Position, line: int) -> tuple[Position, int]:
        """The position once a free line is drawn, and how many boxes that claims."""
        lines = position.lines.copy()
        lines[line] = 1
        boxes = self.claimed(lines) - self.claimed(position.lines)
        return Position(lines, position.lead + boxes if boxes else -position.lead), boxes

    def on_offer(self, lines: NDArray[np.uint8]) -> int:
        """How many boxes the mover can take in one turn."""
        left = lines.copy()
        while (ready := left[self._sides].sum(axis=0) == 3).any():
            left[self._sides[:, ready]] = 1
        return self.claimed(left) - self.claimed(lines)

    def replay(self, lines: Sequence[int]) -> list[Position]:
        """A game's positions, from the empty board to the one after its last line."""
        positions = [Position(np.zeros(self.num_lines, np.uint8), 0)]
        for line in lines:
            positions.append(self.after(positions[-1], line)[0])
        return positions

    def read(self, lines: ArrayLike) -> NDArray[np.uint8]:
        """`[L]`, from a position string or a sequence of 0 and 1."""
        drawn = _from_text(lines) if isinstance(lines, str) else _from_sequence(lines)
        if len(drawn) != self.num_lines:
            raise MoveError(
                f"a position on the {self} board has {self.num_lines} lines, got {len(drawn)}"
            )
        return drawn

    def position(self, lines: ArrayLike, lead: int | None) -> Position:
        """Refuse a finished game, and a lead that no sharing of the claimed boxes gives."""
        drawn = self.read(lines)
        claimed = self.claimed(drawn)
        if claimed == self.rows * self.cols:
            raise MoveError("the game is over: every line is drawn")
        if lead is None:
            if claimed:
                raise MoveError(
                    "lead is needed once a box is claimed: the bot's boxes minus its opponent's"
                )
            return Position(drawn, 0)
        lead = whole_number("lead", lead)
        if abs(lead) > claimed or (claimed - lead) % 2:
            parity = "odd" if claimed % 2 else "even"
            possible = f"{parity}, from {-claimed} to {claimed}" if claimed else "0"
            raise MoveError(
                f"a lead of {lead} is impossible: with {claimed} of the boxes claimed, "
                f"it is {possible}"
            )
        return Position(drawn, lead)


def whole_number(name: str, value: object) -> int:
    """An integer of up to 64 bits, signed or not, or a float that holds one exactly."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        if -(2**63) <= int(value) < 2**64:
            return int(value)
        raise MoveError(f"{name} must fit in 64 bits")
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if number.is_integer() and abs(number) < 2**53:
            return int(number)
    raise MoveError(f"{name} must be a whole number, got {quote(value)}")


def _from_text(text: str) -> NDArray[np.uint8]:
    if len(text) > MAX_TEXT_LENGTH:
        raise MoveError(f"a position has at most {MAX_TEXT_LENGTH:,} characters")
    digits = _IGNORED.sub("", text)
    if stray := _STRAY.search(digits):
        raise MoveError(
            f"a position holds only 0 and 1, got {quote(stray[0])} for line {stray.start()}"
        )
    return np.frombuffer(digits.encode(), np.uint8) - np.uint8(ord("0"))


def _from_sequence(lines: ArrayLike) -> NDArray[np.uint8]:
    try:
        values = np.asarray(lines)
        if values.ndim == 1 and values.dtype.kind in "biuf" and not (values * (values != 1)).any():
            return values.astype(np.uint8)
    except ValueError:  # it is ragged
        pass
    raise MoveError("a position is a string or a list with a 0 or a 1 for each line")
