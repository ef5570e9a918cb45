"""A board's size, and how its lines and boxes are numbered.

Horizontal lines come first, row by row, then vertical ones, as in OpenSpiel. Boxes are numbered
row by row. On the 2x2 board:

       a   b   c
    1  +-0-+-1-+
       6   7   8
    2  +-2-+-3-+
       9  10  11
    3  +-4-+-5-+
"""

import re
from dataclasses import dataclass
from functools import cache
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from .errors import DoublecrossError, NotationError, quote

MAX_SIDE = 9

Dot = tuple[int, int]
"""A dot's row and column, counted from 0 at the top left."""

_SIZE = re.compile(r"\s*([0-9]{1,6})\s*[x\N{MULTIPLICATION SIGN}*, ]\s*([0-9]{1,6})\s*", re.I)


@dataclass(frozen=True)
class Board:
    """A board of `rows` by `cols` boxes."""

    rows: int = 5
    cols: int = 5

    def __post_init__(self) -> None:
        for name in ("rows", "cols"):
            side = getattr(self, name)
            if isinstance(side, bool) or not isinstance(side, Integral):
                raise DoublecrossError(f"a board's {name} must be an integer, got {quote(side)}")
            object.__setattr__(self, name, int(side))
        if not (1 <= self.rows <= MAX_SIDE and 1 <= self.cols <= MAX_SIDE):
            raise DoublecrossError(
                f"a board has from 1x1 to {MAX_SIDE}x{MAX_SIDE} boxes, got {self}"
            )

    @classmethod
    def parse(cls, text: str) -> "Board":
        """Read a size such as `5x5`: rows of boxes, then columns."""
        return cls(*parse_size(text))

    @classmethod
    def parse_square_or_size(cls, text: str) -> "Board":
        """As `parse`, for a field in which `5` means 5x5."""
        return cls.parse(f"{text}x{text}" if text.isdecimal() else text)

    def __str__(self) -> str:
        return f"{self.rows}x{self.cols}"

    @property
    def num_boxes(self) -> int:
        return self.rows * self.cols

    @property
    def num_lines(self) -> int:
        return self._num_horizontal + self.rows * (self.cols + 1)

    @property
    def _num_horizontal(self) -> int:
        return (self.rows + 1) * self.cols

    def horizontal(self, row: int, col: int) -> int:
        """The line that runs right from a dot."""
        return row * self.cols + col

    def vertical(self, row: int, col: int) -> int:
        """The line that runs down from a dot."""
        return self._num_horizontal + row * (self.cols + 1) + col

    def dots(self, line: int) -> tuple[Dot, Dot]:
        """A line's two ends, the upper or left one first."""
        if line < self._num_horizontal:
            row, col = divmod(line, self.cols)
            return (row, col), (row, col + 1)
        row, col = divmod(line - self._num_horizontal, self.cols + 1)
        return (row, col), (row + 1, col)

    @property
    def box_lines(self) -> NDArray[np.uint8]:
        """`[B, 4]`: each box's top, bottom, left and right line."""
        return _incidence(self)[0]

    @property
    def line_boxes(self) -> NDArray[np.uint8]:
        """`[L, 2]`: each line's two boxes. On the border the second is B, for the outside."""
        return _incidence(self)[1]


def parse_size(text: str) -> tuple[int, int]:
    """The rows and columns that a text names, whether or not a board can have so many."""
    match = _SIZE.fullmatch(text[:100])
    if match is None:
        raise NotationError(f"expected a board size in boxes, such as 5x5, got {quote(text)}")
    return int(match[1]), int(match[2])


def as_board(board: Board | str) -> Board:
    """A board, or its size as text."""
    return board if isinstance(board, Board) else Board.parse(str(board))


@cache
def _incidence(board: Board) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    # Unsigned, so that compiled code does not test each index for being negative.
    box_lines = np.array(
        [
            (
                board.horizontal(row, col),
                board.horizontal(row + 1, col),
                board.vertical(row, col),
                board.vertical(row, col + 1),
            )
            for row in range(board.rows)
            for col in range(board.cols)
        ],
        dtype=np.uint8,
    )
    line_boxes = np.full((board.num_lines, 2), board.num_boxes, dtype=np.uint8)
    for line in range(board.num_lines):
        boxes = np.nonzero(box_lines == line)[0]
        line_boxes[line, : len(boxes)] = boxes
    box_lines.flags.writeable = line_boxes.flags.writeable = False
    return box_lines, line_boxes
