"""Building a new ladder from training runs, as one call."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from doublecross.arena.ladder import boards
from doublecross.arena.ladder.choice import pool
from doublecross.arena.ladder.config import GIVEN, PEOPLE, LadderConfig, model_of
from doublecross.arena.ladder.directory import LADDER, Ladder
from doublecross.arena.ladder.games.references import load_references
from doublecross.arena.ladder.games.table import Context
from doublecross.arena.ladder.making import Plan, train_on
from doublecross.arena.ladder.shipped import place_on
from doublecross.arena.ladder.specs import is_ladder, open_ladder
from doublecross.core.board import Board
from doublecross.core.checks import MAX_SEED, whole_number
from doublecross.core.errors import DoublecrossError, quote, refusing_system_errors
from doublecross.core.progress import Progress, quietly
from doublecross.parallel.workers import Workers
from doublecross.storage import AnyPath, user_path, user_paths

_log = logging.getLogger(__name__)


@refusing_system_errors()
def build_ladder(
    runs: AnyPath | Iterable[AnyPath],
    out: AnyPath,
    *,
    config: LadderConfig | None = None,
    seed: int = 0,
    workers: int | None = None,
    board: Board | str | None = None,
    progress: Progress | None = None,
) -> Ladder:
    """Choose levels among the runs' checkpoints, rate them, and write them to `out`.

    The ladder is for `board`, or else the runs' own. With `config.boards`, each board's goes in a
    folder of `out`, and the first is returned.

    Raises:
        FailedError: If the levels do not rise, or if the config is strict and one misses its
            target. That ladder is not written.
    """
    config, seed = checked_config(config), whole_number("seed", seed, 0, MAX_SEED)
    if not (paths := user_paths(runs)):
        raise DoublecrossError("a ladder needs at least one training run")
    with Workers(workers) as processes:
        context = Context(seed, processes, progress or quietly, config.cap, load_references(config))
        return from_runs(context, config, paths, user_path(out), board)[0]


def from_runs(
    context: Context,
    config: LadderConfig,
    runs: Sequence[Path],
    out: Path,
    board: Board | str | None,
) -> list[Ladder]:
    """The ladder of `board`, if it is given, and then those of `config.boards`."""
    if unchosen := {GIVEN, PEOPLE}.intersection(config.levels().values()):
        raise DoublecrossError(
            f"a new ladder cannot choose a level whose target is {min(unchosen)}"
        )
    offered, imitations = pool.load_runs(runs), pool.load_imitations(runs)
    wanted = [*filter(None, [board]), *(config.boards or ())] or [pool.shared_board(offered)]
    folders = boards.folders(LADDER, out, wanted, is_several=bool(config.boards))
    home = offered[0].board if offered[0].board in folders else next(iter(folders))
    lower = lower_levels(config, home)
    kept = pool.bots_of(lower) if lower else {}

    def plan(board: Board) -> Plan:
        own = [each for each in offered if each.board == board]
        candidates = [*(own or offered), *kept.values()]
        if all(each.is_checkpoint for each in candidates):
            _log.info("There is no curriculum, so the shipped lower levels are candidates too.")
            candidates += pool.shipped_lower_levels(board)
        people = [each for each in imitations if each.board == board]
        remedy = "" if own else train_on(board)
        new = Plan(config.for_board(board), candidates, {}, imitations=people, remedy=remedy)
        if lower and lower.board == board:
            settings = new.config.retargeted(lower.targets)
            return replace(new, config=settings, kept=kept, old=replace(lower, survey=[]))
        return new

    return boards.make_each(context, out, folders, plan)


def checked_config(config: LadderConfig | None) -> LadderConfig:
    if config is not None and not isinstance(config, LadderConfig):
        raise DoublecrossError(f"expected a LadderConfig, got {quote(config)}")
    return config or LadderConfig()


def lower_levels(config: LadderConfig, board: Board) -> Ladder | None:
    """`ladder.lower`, cut off after the last level that is to be even with some player."""
    if (place := config.lower) is None:
        return None
    place = place_on(place, board)
    inside = (f"{place}{folder}" for folder in ("", f"/{board}", "/ladder", f"/ladder/{board}"))
    wanted = list(config.for_board(board).levels().items())
    count = max((n for n, (_, aim) in enumerate(wanted[:-1], 1) if model_of(aim)), default=0)
    try:
        old = open_ladder(next(filter(is_ladder, inside), place))
        old = replace(old, levels=old.levels[:count])
        if old.board != board:
            raise DoublecrossError(f"{place} is for {old.board}, and this ladder for {board}")
        if not count:
            raise DoublecrossError("no level below the top copies a player, so none can be kept")
        theirs, ours = list(old.targets.items()), wanted[:count]
        # A stored ladder may have a level like Medium even on a large board, and keeps it.
        if theirs not in (ours, list(config.levels().items())[:count]):
            had, has = (", ".join(f"{n} ({aim})" for n, aim in each) for each in (theirs, ours))
            raise DoublecrossError(f"{place} starts with {had}, and this ladder with {has}")
        pool.bots_of(old)  # which refuses one that is damaged
    except DoublecrossError as error:
        raise DoublecrossError(f"ladder.lower: {error}") from None
    return old
