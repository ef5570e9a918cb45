"""The agent specs that name a ladder's bot: `juno`, `level5`, `level4.5` and `LADDER:NAME`."""

import os
from dataclasses import dataclass, replace

from doublecross.agents.mixture import Mixture
from doublecross.agents.specs import Player
from doublecross.arena.ladder.directory import LADDER, Ladder, Level
from doublecross.arena.ladder.shipped import SHIPPED, board_named, shipped_boards
from doublecross.core.dial import parse_setting, upper_weight
from doublecross.env import DoublecrossError
from doublecross.storage import AnyPath, user_path


@dataclass(frozen=True)
class LevelPlayer(Player):
    """A ladder's bot."""

    level: Level


def open_ladder(ladder: Ladder | AnyPath) -> Ladder:
    """Open a ladder directory, or for `shipped` and `shipped/7x7` a packaged one."""
    if isinstance(ladder, Ladder):
        return ladder
    board = board_named(ladder)
    return Ladder.shipped(board) if board else Ladder.load(user_path(ladder))


def is_ladder(place: str) -> bool:
    return bool(board_named(place)) or os.path.isfile(user_path(place) / LADDER.manifest)  # noqa: PTH113


def resolve(spec: str) -> Player | None:
    place, colon, name = spec.rpartition(":")
    player = _resolve(place, colon, name)
    if player is None or (colon and place.lower() != SHIPPED):
        return player
    namesakes = {board: f"{SHIPPED}/{board}:{name}" for board in shipped_boards()[1:]}
    return replace(player, namesakes=namesakes)


def _resolve(place: str, colon: str, name: str) -> Player | None:
    setting = parse_setting(name)
    if not (is_ladder(place) if colon else setting is not None or name.isalnum()):
        return None
    ladder = open_ladder(place if colon else SHIPPED)
    where = f"the ladder {place}" if colon and place.lower() != SHIPPED else "the shipped ladder"
    if setting is not None:
        if 1 <= setting <= len(ladder.levels):
            return player_at(ladder, setting, where)
        if colon or not os.path.exists(name):  # noqa: PTH110
            levels = f"its levels run from 1 to {len(ladder.levels)}"
            raise DoublecrossError(f"{where} has no bot {name.strip()!r}: {levels}")
    level = ladder.require(name) if colon else ladder.find(name)
    return None if level is None else _player(ladder, level, where)


def _player(ladder: Ladder, level: Level, where: str) -> Player:
    origin = f"{level.name}, level {level.level} of {where}"
    return LevelPlayer(ladder.agent(level), origin, level)


def player_at(ladder: Ladder, number: float, where: str) -> Player:
    index, fraction = int(number) - 1, number % 1
    if not fraction:
        return _player(ladder, ladder.levels[index], where)
    lower, upper = ladder.levels[index : index + 2]
    weight = upper_weight(ladder.dial, number)
    origin = f"level {number:g} of {where}: {upper.name} for {weight:.0%}, and {lower.name}"
    return Player(
        Mixture.between(ladder.agent(lower), ladder.agent(upper), weight, ladder.board), origin
    )
