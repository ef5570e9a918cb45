"""Building a ladder from training runs: choose the levels, rate them, and write them."""

import logging
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from doublecross.arena.ladder import boards
from doublecross.arena.ladder.choice import pool
from doublecross.arena.ladder.choice.evidence import Evidence
from doublecross.arena.ladder.choice.measure import measure
from doublecross.arena.ladder.choice.people import place_people
from doublecross.arena.ladder.choice.pool import Picks
from doublecross.arena.ladder.choice.tune import pick_levels
from doublecross.arena.ladder.config import EVEN, GIVEN, PEOPLE, LadderConfig, model_of
from doublecross.arena.ladder.dial import with_dial
from doublecross.arena.ladder.directory import LADDER, Ladder
from doublecross.arena.ladder.games.guests import invite, opponents
from doublecross.arena.ladder.games.table import Context
from doublecross.arena.ladder.rating import Draft, rate, unrated
from doublecross.arena.ladder.report.page import REPORT, render_report
from doublecross.arena.ladder.specs import is_ladder, open_ladder
from doublecross.arena.ladder.verdicts import own_up, require_rising
from doublecross.arena.matches.workers import Workers
from doublecross.core.board import Board, as_board
from doublecross.core.checks import MAX_SEED, whole_number
from doublecross.core.errors import DoublecrossError, quote, refusing_system_errors
from doublecross.core.progress import Progress, quietly
from doublecross.storage import AnyPath, user_path, user_paths, write_atomically

_log = logging.getLogger(__name__)


@refusing_system_errors()
def build_ladders(
    runs: AnyPath | Iterable[AnyPath],
    out: AnyPath,
    *,
    config: LadderConfig | None = None,
    board: Board | str | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> list[Ladder]:
    """Choose levels among the runs' checkpoints, rate them, and write them to `out`.

    The ladder is for `board`, or else the runs' own. With `config.boards` there is one for each.

    Raises:
        FailedError: If the levels do not rise, or if the config is strict and one misses its
            target. That ladder is not written.
    """
    config, seed = checked_config(config), whole_number("seed", seed, 0, MAX_SEED)
    if not (paths := user_paths(runs)):
        raise DoublecrossError("a ladder needs at least one training run")
    with Workers(workers) as processes:
        context = Context(seed, processes, progress or quietly, config.cap, invite(config))
        return from_runs(context, config, paths, user_path(out), as_board(board) if board else None)


def build_ladder(runs: AnyPath | Iterable[AnyPath], out: AnyPath, **keywords: Any) -> Ladder:
    """As `build_ladders`, which has the keywords, but it returns only the first."""
    return build_ladders(runs, out, **keywords)[0]


def from_runs(
    context: Context, config: LadderConfig, runs: Sequence[Path], out: Path, board: Board | None
) -> list[Ladder]:
    """`board` comes first, and then any others of `config.boards`."""
    if unchosen := {GIVEN, PEOPLE}.intersection(config.levels().values()):
        raise DoublecrossError(
            f"a new ladder cannot choose a level whose target is {min(unchosen)}"
        )
    offered, imitations = pool.load_runs(runs), pool.load_imitations(runs)
    wanted = [*filter(None, [board]), *(config.boards or ())] or [pool.shared_board(offered)]
    folders = boards.folders(LADDER, out, wanted, is_several=bool(config.boards))
    lower = lower_levels(config, next(iter(folders)))
    kept = pool.bots_of(lower) if lower else {}

    def make(context: Context, board: Board, out: Path) -> Ladder:
        own = [each for each in offered if each.board == board]
        candidates = [*(own or offered), *kept.values()]
        if all(each.is_checkpoint for each in candidates):
            _log.info("There is no curriculum, so the shipped lower levels are candidates too.")
            candidates += pool.shipped_lower_levels()
        evidence = Evidence(context, board, opponents(config.levels(), config.criteria))
        measured = measure(evidence, config, candidates)
        empty = unrated(out, board, context.seed, measured.curve)
        old = lower if lower and lower.board == board else empty
        picks = pick_levels(
            evidence, config, measured.ranked, {n: kept[n] for n in old.targets}, {}
        )
        people = place_people(evidence, config, picks, [e for e in imitations if e.board == board])
        aims = config.retargeted(dict.fromkeys(people, PEOPLE))
        if people:  # the even steps beside them are chosen again
            fixed = {name: picks[name] for name, aim in config.levels().items() if aim != EVEN}
            picks = pick_levels(evidence, aims, measured.ranked, fixed | people, {})
        draft = rate(context, aims, empty, picks, "" if own else train_on(board))
        return publish(context, config, draft, picks, old, config.names)

    return boards.make_each(context, out, folders, make)


def publish(
    context: Context,
    config: LadderConfig,
    draft: Draft,
    picks: Picks,
    old: Ladder,
    chosen: Collection[str],
) -> Ladder:
    """Write a ladder with its dial and its report, if the steps beside the `chosen` levels rise."""
    require_rising(draft.ladder, chosen)
    own_up(draft.ladder, config.strict, ", so nothing was written")
    bots = [pick.agent for pick in picks.values()]
    ladder = with_dial(context, draft.ladder, bots, config.rating_games, old)
    report, out = render_report(ladder), ladder.directory
    ladder.save(draft.files)
    for name, data in report.items():
        write_atomically(out / name, data)
    _log.info("Wrote the ladder to %s; its report is %s", out, out / REPORT)
    return ladder


def train_on(board: Board) -> str:
    """The advice for bots that never learnt this board."""
    return f"train for this board, with doublecross pipeline board={board}"


def checked_config(config: LadderConfig | None) -> LadderConfig:
    if config is not None and not isinstance(config, LadderConfig):
        raise DoublecrossError(f"expected a LadderConfig, got {quote(config)}")
    return config or LadderConfig()


def lower_levels(config: LadderConfig, board: Board) -> Ladder | None:
    """`ladder.lower`, cut off after the last level that is to be even with some player."""
    if (place := config.lower) is None:
        return None
    inside = (f"{place}{folder}" for folder in ("", f"/{board}", "/ladder", f"/ladder/{board}"))
    wanted = list(config.levels().items())
    count = max((n for n, (_, aim) in enumerate(wanted[:-1], 1) if model_of(aim)), default=0)
    try:
        old = open_ladder(next(filter(is_ladder, inside), place))
        old = replace(old, levels=old.levels[:count])
        if old.board != board:
            raise DoublecrossError(f"{place} is for {old.board}, and this ladder for {board}")
        if not count:
            raise DoublecrossError("no level below the top copies a player, so none can be kept")
        if (theirs := list(old.targets.items())) != (ours := wanted[:count]):
            had, has = (", ".join(f"{n} ({aim})" for n, aim in each) for each in (theirs, ours))
            raise DoublecrossError(f"{place} starts with {had}, and this ladder with {has}")
        pool.bots_of(old)  # which refuses one that is damaged
    except DoublecrossError as error:
        raise DoublecrossError(f"ladder.lower: {error}") from None
    return old
