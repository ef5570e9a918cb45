"""A comparison as one HTML page, with old beside new."""

from pathlib import Path

from doublecross.arena.games.habits import ALL_HABITS
from doublecross.arena.pages import fill
from doublecross.arena.releases import gate
from doublecross.env import DoublecrossError
from doublecross.storage import check_writable, write_atomically

_TITLE = b"<title>Dots and Boxes: old bots beside new</title>"


def check_destination(path: Path) -> None:
    """An earlier comparison may be replaced, and nothing else."""
    if path.is_file():
        with path.open("rb") as file:
            is_ours = _TITLE in (start := file.read(1024)) or not start
    if path.exists() and not (path.is_file() and is_ours):
        raise DoublecrossError(f"{path} exists and is not a comparison: choose a new name")
    check_writable(path.parent)


def write_page(comparison: gate.Comparison, path: Path) -> None:
    template = Path(__file__).with_name("page.html")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, fill(template, comparison=comparison, habits=ALL_HABITS, gate=gate))
