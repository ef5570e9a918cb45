"""Changing some of a ladder's levels and no others, as one call."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import Any

from doublecross.agents.players import Entrant, introduce, load_player, name_of
from doublecross.agents.specs import Player
from doublecross.arena.ladder import boards
from doublecross.arena.ladder.choice import pool
from doublecross.arena.ladder.choice.pool import Candidate, Picks, as_candidate
from doublecross.arena.ladder.config import GIVEN, MIN_GAMES, PEOPLE, USUAL, LadderConfig
from doublecross.arena.ladder.directory import LADDER, Ladder
from doublecross.arena.ladder.games.references import stored_references
from doublecross.arena.ladder.games.table import Context
from doublecross.arena.ladder.making import Plan, train_on
from doublecross.arena.ladder.shipped import place_on
from doublecross.arena.ladder.specs import open_ladder, player_at
from doublecross.arena.matches.blocks import MAX_GAMES
from doublecross.core.board import Board
from doublecross.core.checks import MAX_SEED, check_range, whole_number
from doublecross.core.dial import parse_setting
from doublecross.core.errors import DoublecrossError, quote, refusing_system_errors
from doublecross.core.progress import Progress, quietly
from doublecross.parallel.workers import Workers
from doublecross.storage import AnyPath, Document, user_path, user_paths


@dataclass(frozen=True)
class Revision:
    """`changes` calls each level, by its name, `identical` or `changed`."""

    ladder: Ladder
    changes: dict[str, str]

    def to_json(self) -> Document:
        return self.ladder.to_json() | {"changes": self.changes}


@refusing_system_errors()
def revise_ladder(
    ladder: Ladder | AnyPath,
    out: AnyPath,
    *,
    replace: Mapping[str, Entrant] | None = None,
    retune: str | Iterable[str] = (),
    runs: AnyPath | Iterable[AnyPath] = (),
    games: int | None = None,
    strict: bool = False,
    seed: int = 0,
    workers: int | None = None,
    board: Board | str | Sequence[Board | str] | None = None,
    levels: Sequence[float] | None = None,
    progress: Progress | None = None,
) -> Revision:
    """Write `ladder` to `out`, which may be its own directory, with some levels changed.

    Args:
        replace: The new bot for each of these levels. `level2.7` is on this ladder's own dial.
        retune: Levels to choose again, among the ladder's own networks and those of `runs`.
        games: For each new pair, and never more. By default, as many as the ladder was rated with,
            or with `board` as many as a new ladder gets; and more for a doubtful test.
        board: Rate every level afresh on this board, and retune those that miss there. Given a
            list, each board's ladder goes in a folder of `out`, and the first is returned.
        levels: For every level, the setting of the dial that is to take its place.

    Raises:
        FailedError: If a retuned level, or any on `board`, is out of order; or with `strict` if
            one misses.
    """
    is_several = isinstance(board, list | tuple)
    onto: list[Any] = [*board] if isinstance(board, list | tuple) else [board] if board else []
    old, seed = _start(ladder, next(iter(onto), Board())), whole_number("seed", seed, 0, MAX_SEED)
    if not isinstance(given := replace or {}, Mapping):
        raise DoublecrossError(f"replace must give a bot for each name, got {quote(replace)}")
    if levels is not None and (given or retune or board):
        raise DoublecrossError("levels sets every level, so it goes with no other change")
    given = given if levels is None else _settings(old, levels)
    retuned = [old.require(name).name for name in ([retune] if isinstance(retune, str) else retune)]
    named = [*retuned, *(old.require(name).name for name in given)]
    if len(set(named)) < len(named):
        raise DoublecrossError(f"{max(named, key=named.count)} is to be changed twice")
    if (paths := user_paths(runs)) and not (retuned or onto):
        raise DoublecrossError("runs are for retuning, and no level is to be retuned")
    config = _config(old, games, strict, is_afresh=bool(onto))
    loaded = {
        name: (name_of(bot), _load(old, bot, levels is not None)) for name, bot in given.items()
    }
    replaced = {old.require(name).name: as_candidate(*entry) for name, entry in loaded.items()}
    introduce(dict(loaded.values()))
    present = pool.bots_of(old)
    moved = [name for name, bot in replaced.items() if bot != present[name]]
    own_choice = {
        name: GIVEN for name in moved if levels is not None or old.targets[name] == PEOPLE
    }
    config = config.retargeted(own_choice).to_choose(retuned)
    for name, bot in replaced.items():
        same = [other for other, each in (present | replaced).items() if each == bot]
        if twins := [other for other in same if other not in (name, *retuned)]:
            raise DoublecrossError(f"{name} and {twins[0]} would be the same bot")
    references, absent = stored_references(old)
    if absent:
        raise DoublecrossError(
            f"the ladder has no copy of {absent[0]}, which judged it: build it again"
        )
    folders = boards.folders(LADDER, user_path(out), onto or [old.board], is_several)
    pool.shared_board(offered := pool.load_runs(paths), folders)

    def plan(board: Board) -> Plan:
        own = _start(ladder, board)
        settings = (
            config if own == old else _config(own, games, strict, is_afresh=True).to_choose(retuned)
        )
        return _plan(own, settings, offered, replaced, retuned, bool(onto), board)

    with Workers(workers) as processes:
        context = Context(seed, processes, progress or quietly, config.cap, references)
        new = boards.make_each(context, user_path(out), folders, plan)[0]
    changes = {
        level.name: "identical" if level.fingerprint == before.fingerprint else "changed"
        for before, level in zip(old.levels, new.levels, strict=True)
    }
    return Revision(new, changes)


def _start(ladder: Ladder | AnyPath, board: Board | str) -> Ladder:
    """The word `shipped` means this board's shipped ladder, if it has one."""
    return open_ladder(place_on(ladder, board) if isinstance(ladder, str) else ladder)


def _plan(
    old: Ladder,
    config: LadderConfig,
    offered: list[Candidate],
    replaced: Picks,
    retuned: list[str],
    is_afresh: bool,
    board: Board,
) -> Plan:
    bots, own = pool.bots_of(old) | replaced, [each for each in offered if each.board == board]
    staying = {name: bot for name, bot in bots.items() if name not in retuned}
    plan = Plan(config, [*own, *bots.values()], staying, old=old, keeps_figures=not is_afresh)
    if board != old.board:
        remedy = "" if own else train_on(board)
        return Plan(config.for_board(board), plan.candidates, replaced, staying, remedy=remedy)
    if own:
        return plan if retuned else replace(plan, kept=replaced, present=staying)
    if retuned:
        return replace(plan, remedy="name a training run too, to give --retune more to choose from")
    return replace(plan, remedy="give it another bot with --replace, or let --retune choose one")


def _settings(old: Ladder, levels: Sequence[float]) -> dict[str, str]:
    count = len(old.levels)
    if isinstance(levels, str) or not isinstance(levels, Sized) or len(levels) != count:
        raise DoublecrossError(
            f"expected a setting for each of {count} levels, got {quote(levels)}"
        )
    for setting in levels:
        check_range("a setting of the dial", setting, 1, count)
    if any(lower >= upper for lower, upper in pairwise(levels)):
        raise DoublecrossError(f"the settings must rise, got {quote(list(levels), 200)}")
    return {lv.name: f"level{setting:g}" for lv, setting in zip(old.levels, levels, strict=True)}


def _load(old: Ladder, bot: Entrant, on_own_dial: bool) -> Player:
    """`level5` is a shipped bot, as everywhere. A setting between two levels is this ladder's."""
    setting = parse_setting(bot) if isinstance(bot, str) else None
    if setting is None or not (on_own_dial or setting % 1):
        return load_player(bot)
    check_range("a setting of the dial", setting, 1, len(old.levels))
    return player_at(old, setting, "the ladder that is revised")


def _config(old: Ladder, games: int | None, strict: bool, is_afresh: bool) -> LadderConfig:
    """The settings that the ladder was made with, as far as it keeps them."""
    names, targets = list(old.targets), None if old.targets == USUAL else list(old.targets.values())
    config = LadderConfig(**asdict(old.criteria), names=names, targets=targets, strict=strict)
    if games is not None:
        return config.scaled(whole_number("games", games, MIN_GAMES, MAX_GAMES))
    return config if is_afresh else replace(config.scaled(old.usual_games), most_games=None)
