"""The agent specs that name a ladder's bot: `juno`, `level5` and `LADDER:NAME`."""

import os

from doublecross.agents.specs import Player
from doublecross.arena.ladder.directory import LADDER, Ladder
from doublecross.storage import AnyPath, user_path

SHIPPED = "shipped"


def open_ladder(ladder: Ladder | AnyPath) -> Ladder:
    """Open a ladder directory, or for the word `shipped` the packaged one."""
    if isinstance(ladder, Ladder):
        return ladder
    is_shipped = isinstance(ladder, str) and ladder.lower() == SHIPPED
    return Ladder.shipped() if is_shipped else Ladder.load(user_path(ladder))


def resolve(spec: str) -> Player | None:
    place, colon, name = spec.rpartition(":")
    if not colon:
        if not name.isalnum():
            return None
        place = SHIPPED
    elif place.lower() != SHIPPED and not os.path.isfile(user_path(place) / LADDER.manifest):  # noqa: PTH113
        return None
    ladder = open_ladder(place)
    level = ladder.require(name) if colon else ladder.find(name)
    if level is None:
        return None
    where = "the shipped ladder" if place.lower() == SHIPPED else f"the ladder {place}"
    return Player(ladder.agent(level), f"{level.name}, level {level.level} of {where}")
