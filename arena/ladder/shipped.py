"""Where the shipped ladders and their bundles lie, and the words `shipped` and `shipped/7x7`."""

import os
import re
from importlib.resources import files
from pathlib import Path

from doublecross.core.board import Board, as_board
from doublecross.core.board_folders import board_folders
from doublecross.core.errors import DoublecrossError
from doublecross.core.manifest import MANIFEST, Manifest

SHIPPED = "shipped"

_ROOT = Path(str(files("doublecross.checkpoints")))
_PLACE = re.compile(rf"{SHIPPED}(?:[/\\]([0-9]+x[0-9]+))?", re.I)


def shipped_boards() -> list[Board]:
    """5x5, and then the others by size."""
    return [Board(), *(Board.parse(each.name) for each in board_folders(_ROOT, "ladder.json"))]


def shipped_folder(board: Board | str | None = None) -> Path:
    """By default, that of the ladder for 5x5."""
    board, boards = as_board(board or Board()), shipped_boards()
    if board not in boards:
        raise DoublecrossError(
            f"no ladder is shipped for {board}, only for {', '.join(map(str, boards))}: make one "
            f"with ladder --from shipped --board {board}"
        )
    return _ROOT if board == Board() else _ROOT / str(board)


def shipped_bundle(board: Board | None = None) -> Path:
    return shipped_folder(board) / "bundle"


def shipped_manifest(board: Board) -> Manifest | None:
    """None if the board has no shipped bundle, as while that is exported afresh."""
    is_there = board in shipped_boards() and (shipped_bundle(board) / MANIFEST).exists()
    return Manifest.load(shipped_bundle(board)) if is_there else None


def board_named(place: object) -> Board | None:
    """The board of the shipped ladder that a text names, if it names one.

    A directory that is really called `shipped/7x7` comes first.
    """
    if not isinstance(place, str) or not (found := _PLACE.fullmatch(place)):
        return None
    if not found[1]:
        return Board()
    return None if os.path.exists(place) else Board.parse(found[1])  # noqa: PTH110


def place_on(place: str, board: Board | str) -> str:
    """For plain `shipped`, that board's ladder if it has one. Any other place stands as it is."""
    is_shipped = place.lower() == SHIPPED and as_board(board) in shipped_boards()[1:]
    return f"{SHIPPED}/{as_board(board)}" if is_shipped else place
