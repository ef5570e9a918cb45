"""Parsing for the commands that take ordinary flags."""

import argparse
from collections.abc import Callable
from typing import NoReturn

from doublecross.arena.matches.blocks import MAX_GAMES
from doublecross.core.checks import MAX_SEED, read_count
from doublecross.core.errors import DoublecrossError, quote
from doublecross.parallel.workers import MAX_WORKERS


class Parser(argparse.ArgumentParser):
    """Has `--json`, and reports a mistake in one line, without the usage text."""

    def __init__(self, command: str, description: str | None) -> None:
        super().__init__(f"doublecross {command}", description=description, allow_abbrev=False)
        self.add_argument("--json", action="store_true", help="print one JSON document")

    def add_games(self, least: int, what: str) -> None:
        """Add `--games`, `--seed` and `--workers`."""
        self.add_argument("--games", type=integer(least, MAX_GAMES), help=what)
        self.add_seed("decides every game")
        self.add_argument(
            "--workers", type=integer(1, MAX_WORKERS), help="processes (one for each core)"
        )

    def add_game(self, what: str) -> None:
        self.add_argument("--game", type=integer(1, 10**12), metavar="N", help=what)

    def add_seed(self, what: str) -> None:
        self.add_argument("--seed", type=integer(0, MAX_SEED), default=0, help=f"{what} (0)")

    def add_board(self, usual: str) -> None:
        self.add_argument("--board", help=f"rows x columns of boxes ({usual})")

    def error(self, message: str) -> NoReturn:
        raise DoublecrossError(f"{message} (see {self.prog} --help)")


def integer(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        value = read_count(text)
        if value is None or not low <= value <= high:
            raise argparse.ArgumentTypeError(
                f"expected a whole number from {low} to {high:,}, got {quote(text)}"
            )
        return value

    return parse
