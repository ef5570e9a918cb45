"""A comparison as one HTML page, with old beside new."""

from pathlib import Path

from doublecross.arena import pages
from doublecross.arena.games.habits import ALL_HABITS
from doublecross.arena.releases import gate


def check_destination(path: Path) -> None:
    pages.check_destination(path, "Dots and Boxes: old bots beside new", "a comparison")


def write_page(comparison: gate.Comparison, path: Path) -> None:
    template = Path(__file__).with_name("page.html")
    pages.write(path, template, comparison=comparison, habits=ALL_HABITS, gate=gate)
