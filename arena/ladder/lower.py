"""The lower levels of an earlier ladder, which a new one keeps."""

from dataclasses import replace

from doublecross.arena.ladder.config import LadderConfig, model_of
from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.ladder.specs import is_ladder, open_ladder
from doublecross.env import Board, DoublecrossError
from doublecross.storage import user_path


def lower_levels(config: LadderConfig, board: Board) -> Ladder | None:
    """`ladder.lower`, cut off after the last level that is to be even with some player."""
    if (place := config.lower) is None:
        return None
    inside = user_path(place) / "ladder"  # of a pipeline's `out`
    try:
        old = open_ladder(inside if is_ladder(str(inside)) and not is_ladder(place) else place)
        return replace(old, levels=old.levels[: _count(old, config, board)])
    except DoublecrossError as error:
        raise DoublecrossError(f"ladder.lower: {error}") from None


def _count(old: Ladder, config: LadderConfig, board: Board) -> int:
    if old.board != board:
        raise DoublecrossError(f"{config.lower} is for {old.board}, and this ladder for {board}")
    wanted = list(config.levels().items())
    count = max((n for n, (_, aim) in enumerate(wanted[:-1], 1) if model_of(aim)), default=0)
    if not count:
        raise DoublecrossError("no level below the top copies a player, so none can be kept")
    theirs, ours = list(old.targets.items())[:count], wanted[:count]
    if theirs != ours:
        had, has = (", ".join(f"{n} ({aim})" for n, aim in each) for each in (theirs, ours))
        raise DoublecrossError(f"{config.lower} starts with {had}, and this ladder with {has}")
    for level in old.levels[:count]:
        old.agent(level)  # which refuses one that is damaged
    return count
