"""The ladder's levels, and how many games are spent on choosing and rating them."""

from dataclasses import dataclass

from doublecross.arena.match import MAX_GAMES
from doublecross.env.checks import check_range

EVEN, STRONGEST = "even", "strongest"

TARGETS = {
    "Altair": "easy",
    "Halley": EVEN,
    "Nova": EVEN,
    "Zhao": "medium",
    "Juno": "hard",
    "Lyra": EVEN,
    "Rigel": EVEN,
    "Orion": STRONGEST,
}
"""Each level plays like a scripted bot, is an even step between its neighbours, or is the best."""


@dataclass(frozen=True)
class LadderConfig:
    """`docs/ladder.md` explains each key."""

    survey_games: int = 128
    tuning_games: int = 300
    rating_games: int = 400
    refinements: int = 4
    tolerance: float = 0.1
    min_step: float = 0.58

    def __post_init__(self) -> None:
        for key in ("survey_games", "tuning_games", "rating_games"):
            check_range(f"ladder.{key}", getattr(self, key), 2, MAX_GAMES)
        check_range("ladder.refinements", self.refinements, 0, 20)
        check_range("ladder.tolerance", self.tolerance, 0, 0.5, open_low=True)
        check_range("ladder.min_step", self.min_step, 0.5, 0.9)
