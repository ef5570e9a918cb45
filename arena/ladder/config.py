"""The ladder's levels, what is asked of them, and how many games are spent on them."""

import re
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from typing import Annotated, Any
from unicodedata import category

from doublecross.agents.scripted import SCRIPTED
from doublecross.arena.matches.blocks import MAX_GAMES
from doublecross.core.checks import check_range
from doublecross.core.dial import parse_setting
from doublecross.core.errors import JOINERS, DoublecrossError, quote
from doublecross.storage import Document, Range, Share, conform, validated

EVEN, STRONGEST = "even", "strongest"
NAMES = ("Altair", "Halley", "Nova", "Zhao", "Juno", "Lyra", "Rigel", "Orion")
USUAL = dict(zip(NAMES, ("easy", EVEN, EVEN, "medium", "hard", EVEN, EVEN, STRONGEST), strict=True))
"""The default levels, with their targets."""
PRESETS = ("anchored", "equal")
MAX_LEVELS = 32
MAX_NAME = 40
MIN_GAMES = 8  # a pair, when a ladder is revised or checked

_Games = Annotated[int, Range(2, MAX_GAMES)]
_GAME_COUNTS = "survey_games", "tuning_games", "rating_games"
_HABIT_KEYS = (
    *("max_early_third_side", "max_gives_three", "max_passes_box"),
    *("novice_gives_three", "novice_passes_box"),
)
_TAKEN = re.compile(rf"{'|'.join(SCRIPTED)}|careless|predictable", re.I)


def check_name(name: object) -> None:
    """A level's name becomes part of a file name."""
    if not (isinstance(name, str) and len(name) <= MAX_NAME and _is_word(name)):
        raise DoublecrossError(
            f"a level's name is up to {MAX_NAME} letters and digits, got {quote(name)}"
        )


def _is_word(text: str) -> bool:
    """In many scripts a vowel is a mark on a letter, which `isalnum` refuses."""
    marks = {c for c in text if category(c).startswith("M") or c in JOINERS}
    return text[:1].isalnum() and all(c.isalnum() or c in marks for c in text)


def is_taken(name: str, others: Iterable[str]) -> bool:
    """Whether it means one of `others`, or a player that every ladder knows."""
    is_known = bool(_TAKEN.fullmatch(name)) or parse_setting(name) is not None
    return is_known or name.lower() in map(str.lower, others)


@dataclass(frozen=True)
class Criteria:
    """What a level must show on fresh games. `docs/ladder.md` explains each key."""

    tolerance: Annotated[float, Range(0, 0.5, open_low=True)] = 0.1
    min_step: Annotated[float, Range(0.5, 0.9)] = 0.58
    max_step: float = 0.95
    max_free_box_misses: Share = 0.03
    min_distinct: Share = 0.95
    _: KW_ONLY
    max_early_third_side: Share = 0.03
    max_gives_three: Share = 0.01
    max_passes_box: Share = 0.01
    novice_gives_three: Share = 0.15
    novice_passes_box: Share = 0.03
    mirror: bool = True

    def __post_init__(self) -> None:
        conform(self, "ladder.")
        check_range("ladder.max_step", self.max_step, self.min_step, 1, open_low=True)

    @classmethod
    def stored(cls, entry: object) -> "Criteria":
        """A ladder's own. A test that it does not name did not exist when it was made."""
        absent: Document = dict.fromkeys(_HABIT_KEYS, 1.0) | {"mirror": False}
        return validated(cls, absent | validated(Document, entry, "criteria"), "criteria")


@dataclass(frozen=True)
class LadderConfig(Criteria):
    """`docs/ladder.md` explains each key."""

    names: list[str] = field(default_factory=lambda: list(NAMES))
    preset: str = "anchored"
    targets: list[str] | None = None
    strict: bool = False
    survey_games: _Games = 128
    tuning_games: _Games = 300
    rating_games: _Games = 400
    shortlist: Annotated[int, Range(1, 100)] = 4
    refinements: Annotated[int, Range(0, 20)] = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("the number of ladder.names", len(self.names), 2, MAX_LEVELS)
        for index, name in enumerate(self.names):
            check_name(name)
            if is_taken(name, self.names[:index]):
                raise DoublecrossError(f"in ladder.names, {name} already names another player")
        if self.preset.lower() not in PRESETS:
            raise DoublecrossError(
                f"ladder.preset must be {' or '.join(PRESETS)}, got {quote(self.preset)}"
            )
        if self.targets is not None:
            self._check_targets([str(target).lower() for target in self.targets])

    def scaled(self, games: int) -> "LadderConfig":
        """With this many games a published pair, and selection's games in proportion."""
        counts: dict[str, Any] = {
            key: max(getattr(self, key) * games // self.rating_games, 2) for key in _GAME_COUNTS
        }
        return replace(self, **counts)

    def at_least_usual(self) -> "LadderConfig":
        """With no fewer games than the defaults."""
        counts: dict[str, Any] = {
            key: max(getattr(self, key), getattr(LadderConfig, key)) for key in _GAME_COUNTS
        }
        return replace(self, **counts)

    @property
    def criteria(self) -> Criteria:
        """A level that is itself called mirror displaces that member of the panel."""
        own = Criteria(**{each.name: getattr(self, each.name) for each in fields(Criteria)})
        return replace(own, mirror=self.mirror and "mirror" not in self.names)

    def levels(self) -> dict[str, str]:
        """Each name's target: a scripted bot to play like, an even step, or the strongest."""
        count = len(self.names)
        targets = ["easy", *[EVEN] * (count - 2), STRONGEST]
        if self.targets is not None:
            targets = [target.lower() for target in self.targets]
        elif self.preset.lower() == "anchored" and count > 2:
            targets[count // 2] = "hard"
            if count > 3:
                targets[count // 2 - 1] = "medium"
        return dict(zip(self.names, targets, strict=True))

    def _check_targets(self, targets: list[str]) -> None:
        if len(targets) != len(self.names):
            raise DoublecrossError(
                f"ladder.targets needs one for each of the {len(self.names)} ladder.names, "
                f"got {len(targets)}"
            )
        fixed, order = [target for target in targets if target != EVEN], [*SCRIPTED, STRONGEST]
        if fixed != [target for target in order if target in fixed]:
            raise DoublecrossError(
                f"ladder.targets must be {EVEN} or, once each and in this order, "
                f"{', '.join(order)}; got {quote(targets, 200)}"
            )
        if EVEN in (targets[0], targets[-1]):
            raise DoublecrossError(f"the first and last of ladder.targets cannot be {EVEN}")
