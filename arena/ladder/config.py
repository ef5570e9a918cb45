"""The ladder's levels, what is asked of them, and how many games are spent on them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from os import PathLike
from typing import Annotated, Any
from unicodedata import category

from doublecross.agents.scripted import SCRIPTED
from doublecross.agents.specs import spec_of
from doublecross.arena.matches.blocks import MAX_GAMES
from doublecross.core.board import Board, as_board
from doublecross.core.checks import check_range
from doublecross.core.dial import parse_setting
from doublecross.core.errors import JOINERS, DoublecrossError, quote
from doublecross.storage import Document, Range, Share, conform, validated

EVEN, STRONGEST = "even", "strongest"
GIVEN, PEOPLE = "given", "people"
"""The targets of levels that were not tuned: a user's own bot, and an imitation of people."""
NAMES = ("Altair", "Halley", "Nova", "Zhao", "Juno", "Lyra", "Rigel", "Orion")
USUAL = dict(zip(NAMES, ("easy", EVEN, EVEN, "medium", "hard", EVEN, EVEN, STRONGEST), strict=True))
"""The default levels, with their targets."""
PRESETS = ("anchored", "equal")
MAX_LEVELS = 32
MAX_NAME = 40
LARGE_BOARD = 50  # boxes; from here on, Hard beats Medium too often for them to be one step apart
DOUBTFUL_GAMES = 10  # a test that is in doubt gets up to this many times the usual games
MIN_GAMES = 8  # games for each pair, when a ladder is revised or checked

_Games = Annotated[int, Range(2, MAX_GAMES)]
_GAME_COUNTS = "survey_games", "tuning_games", "rating_games"
_HABIT_KEYS = (
    *("max_early_third_side", "max_gives_three", "max_passes_box"),
    *("novice_gives_three", "novice_passes_box", "max_declines_capture", "max_blunders_three"),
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


def model_of(target: str) -> str | None:
    """The name of the player that a level with this target is to be even with, if there is one."""
    return None if target in ("", EVEN, STRONGEST, GIVEN, PEOPLE) else opponent_name(target)


def opponent_name(spec: str) -> str:
    """A scripted bot goes by its name in a ladder's games, and any other player by its spec."""
    word = spec.strip().lower()
    return word.title() if word in (*SCRIPTED, "careless") else spec.strip()


def _as_target(text: str) -> str:
    word = text.strip().lower()
    return word if word in (*SCRIPTED, "careless", EVEN, STRONGEST, GIVEN, PEOPLE) else text.strip()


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
    max_declines_capture: Share = 0.02
    max_blunders_three: Share = 0.03
    mirror: bool = True
    panel: list[str] = field(default_factory=lambda: ["careless"])

    def __post_init__(self) -> None:
        conform(self, "ladder.")
        check_range("ladder.max_step", self.max_step, self.min_step, 1, open_low=True)

    @classmethod
    def stored(cls, entry: object) -> "Criteria":
        """The criteria that a ladder was stored with. A test that it does not name is left out."""
        absent: Document = dict.fromkeys(_HABIT_KEYS, 1.0) | {"mirror": False}
        return validated(cls, absent | validated(Document, entry, "criteria"), "criteria")


@dataclass(frozen=True)
class LadderConfig(Criteria):
    """`docs/ladder.md` explains each key."""

    names: list[str] = field(default_factory=lambda: list(NAMES))
    preset: str = "anchored"
    targets: list[str] | None = None
    lower: str | None = None
    strict: bool = False
    survey_games: _Games = 128
    tuning_games: _Games = 300
    rating_games: _Games = 400
    shortlist: Annotated[int, Range(1, 100)] = 4
    refinements: Annotated[int, Range(0, 20)] = 4
    most_games: _Games | None = None
    boards: list[str] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.lower, PathLike):
            object.__setattr__(self, "lower", spec_of(self.lower))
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
            self._check_targets([_as_target(target) for target in self.targets])
        check_range("ladder.most_games", self.cap, self.rating_games)
        for board in self.boards or ():
            as_board(board)

    def scaled(self, games: int) -> "LadderConfig":
        """A copy with this many games for each published pair, and selection scaled to match."""
        counts: dict[str, Any] = {
            key: max(getattr(self, key) * games // self.rating_games, 2) for key in _GAME_COUNTS
        }
        return replace(self, **counts, most_games=games)

    @property
    def cap(self) -> int:
        """The most games that any pair plays."""
        usual = max(DOUBTFUL_GAMES * self.rating_games, self.tuning_games, self.survey_games)
        return self.most_games or min(usual, MAX_GAMES)

    @property
    def criteria(self) -> Criteria:
        """A level that is itself called mirror displaces that member of the panel."""
        own = Criteria(**{each.name: getattr(self, each.name) for each in fields(Criteria)})
        return replace(own, mirror=self.mirror and "mirror" not in self.names)

    def levels(self) -> dict[str, str]:
        """Each name's target: a player to be even with, an even step, or the strongest."""
        count = len(self.names)
        targets = ["easy", *[EVEN] * (count - 2), STRONGEST]
        if self.targets is not None:
            targets = [_as_target(target) for target in self.targets]
        elif self.preset.lower() == "anchored" and count > 2:
            targets[count // 2] = "hard"
            if count > 3:
                targets[count // 2 - 1] = "medium"
        return dict(zip(self.names, targets, strict=True))

    def for_board(self, board: Board) -> "LadderConfig":
        """On a large board, the preset gives an even step in place of the target Medium."""
        if self.targets is not None or board.num_boxes < LARGE_BOARD:
            return self
        return self.retargeted(
            {name: EVEN for name, aim in self.levels().items() if aim == "medium"}
        )

    def retargeted(self, targets: Mapping[str, str]) -> "LadderConfig":
        """With these targets for the levels that they name."""
        return (
            replace(self, targets=[*(self.levels() | dict(targets)).values()]) if targets else self
        )

    def to_choose(self, names: Iterable[str]) -> "LadderConfig":
        """A copy in which each of these levels has a target to tune towards."""
        usual = replace(self, targets=None, preset="equal").levels()
        own = self.levels()
        return self.retargeted(
            {name: usual[name] for name in names if own[name] in (GIVEN, PEOPLE)}
        )

    def _check_targets(self, targets: list[str]) -> None:
        if len(targets) != len(self.names):
            raise DoublecrossError(
                f"ladder.targets needs one for each of the {len(self.names)} ladder.names, "
                f"got {len(targets)}"
            )
        order = [*SCRIPTED, STRONGEST]
        fixed = [target for target in targets if target in order]
        if fixed != [target for target in order if target in fixed] or STRONGEST in targets[:-1]:
            raise DoublecrossError(
                f"ladder.targets may have, once each and in this order, {', '.join(order)}; "
                f"got {quote(targets, 200)}"
            )
        if not all(targets):
            raise DoublecrossError("one of ladder.targets is empty")
        if EVEN in (targets[0], targets[-1]):
            raise DoublecrossError(f"the first and last of ladder.targets cannot be {EVEN}")
