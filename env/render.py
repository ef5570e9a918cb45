"""A game as text or as a picture."""

from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray

from doublecross.core.board import Board
from doublecross.core.errors import DoublecrossError, quote
from doublecross.core.rules import SEATS
from doublecross.env.chains import free_sides
from doublecross.env.engine import BLUE, NOBODY, RED, Games

RENDER_MODES = ["ansi", "rgb_array"]
Frame = str | NDArray[np.uint8]

_CELL = 48
_PAPER, _GUIDE, _INK = (255, 255, 255), (225, 225, 225), (30, 30, 30)
_FILL = {BLUE: (86, 148, 233), RED: (238, 104, 86)}


def check_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise DoublecrossError(f"render_mode must be 'ansi' or 'rgb_array', got {quote(mode)}")
    return mode


def render(games: Games, mode: str, game: int = 0) -> Frame:
    return render_text(games, game) if mode == "ansi" else render_image(games, game)


def render_text(games: Games, game: int = 0) -> str:
    """Draw one game with its column letters, row numbers, score and whose move it is."""
    marks = [
        " " if owner == NOBODY else SEATS[owner][0].upper() for owner in games.owner[game].tolist()
    ]
    blue, red = games.score[game]
    if not games.over[game]:
        state = f"{SEATS[games.mover[game]].title()} to move"
    else:
        state = "A draw" if blue == red else f"{'Blue' if blue > red else 'Red'} wins"
    return f"{_draw(games.board, games.lines[game], marks)}\nBlue {blue}, Red {red}. {state}."


def render_position(board: Board, lines: NDArray[np.uint8]) -> str:
    """Draw lines alone. They do not tell who claimed a box, so it is marked `#`."""
    return _draw(board, lines, [" " if free else "#" for free in free_sides(board, lines)])


def _draw(board: Board, lines: NDArray[np.uint8], marks: list[str]) -> str:
    text = ["   " + "   ".join(ascii_lowercase[: board.cols + 1])]
    for row in range(board.rows + 1):
        across = ("---" if lines[board.horizontal(row, c)] else "   " for c in range(board.cols))
        text.append(f"{row + 1:<3}+{'+'.join(across)}+")
        if row < board.rows:
            walls = ("|" if lines[board.vertical(row, c)] else " " for c in range(board.cols + 1))
            inside = [*marks[row * board.cols : (row + 1) * board.cols], " "]
            cells = "".join(f"{wall} {mark} " for wall, mark in zip(walls, inside, strict=True))
            text.append(f"   {cells}".rstrip())
    return "\n".join(text)


def render_image(games: Games, game: int = 0) -> NDArray[np.uint8]:
    """Draw one game as `[height, width, 3]` pixels."""
    board = games.board
    image = np.full(((board.rows + 1) * _CELL, (board.cols + 1) * _CELL, 3), _PAPER, np.uint8)

    def paint(
        start: tuple[int, int], end: tuple[int, int], pad: int, colour: tuple[int, int, int]
    ) -> None:
        top, left, bottom, right = (at * _CELL + _CELL // 2 for at in (*start, *end))
        image[top - pad : bottom + pad, left - pad : right + pad] = colour

    for box, owner in enumerate(games.owner[game].tolist()):
        if owner != NOBODY:
            row, col = divmod(box, board.cols)
            paint((row, col), (row + 1, col + 1), 0, _FILL[owner])
    for line, drawn in enumerate(games.lines[game]):
        paint(*board.dots(line), 2 if drawn else 1, _INK if drawn else _GUIDE)
    for row, col in np.ndindex(board.rows + 1, board.cols + 1):
        paint((row, col), (row, col), 4, _INK)
    return image
