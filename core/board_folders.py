"""A directory that holds a ladder or a bundle for each of several boards, as in `DIR/3x3`."""

import os
import re
from glob import escape, glob
from pathlib import Path

from .board import Board, parse_size

BOARD_FOLDER = re.compile(r"[1-9]x[1-9]")


def split_boards(text: str) -> list[str]:
    """The boards of a list such as `3x3,7x7`, whatever separates them."""
    parts = re.split(r"[,;]|(?<=[0-9])\s+(?=[0-9])", text.strip(" []"))
    return [str(Board.parse(part)) for part in [*filter(str.strip, parts)] or [text]]


def expand(directory: Path, manifest: str) -> list[Path]:
    """The directory itself if it has a file called `manifest`; otherwise any board's folders."""
    is_single = os.path.isfile(directory / manifest)  # noqa: PTH113 (pathlib may raise)
    return [directory] if is_single else board_folders(directory, manifest) or [directory]


def board_folders(directory: Path, manifest: str) -> list[Path]:
    """The board folders that hold a file called `manifest`: 5x5 first, and then by size."""
    named = [Path(path).parent for path in glob(f"{escape(str(directory))}/[1-9]x[1-9]/{manifest}")]  # noqa: PTH207
    return sorted(named, key=lambda each: (each.name != str(Board()), parse_size(each.name)))


def why_not(directory: Path, manifest: str) -> str:
    """The error message for a directory without `manifest`, where one board's is needed."""
    if folders := board_folders(directory, manifest):
        boards = ", ".join(folder.name for folder in folders)
        return f"it has one for each of {boards}, so name one, such as {folders[0]}"
    return f"it has no {manifest}"
