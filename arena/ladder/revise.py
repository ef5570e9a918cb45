"""Changing some of a ladder's levels and no others, as one call."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from pathlib import Path

from doublecross.agents.players import Entrant, introduce, load_player, name_of
from doublecross.agents.specs import Player
from doublecross.arena.ladder import boards
from doublecross.arena.ladder.build import publish, train_on
from doublecross.arena.ladder.choice import pool
from doublecross.arena.ladder.choice.evidence import Evidence
from doublecross.arena.ladder.choice.measure import measure
from doublecross.arena.ladder.choice.pool import Candidate, Picks, as_candidate
from doublecross.arena.ladder.choice.tune import pick_levels
from doublecross.arena.ladder.config import GIVEN, MIN_GAMES, PEOPLE, LadderConfig
from doublecross.arena.ladder.directory import LADDER, Ladder
from doublecross.arena.ladder.games.guests import opponents, stored_guests
from doublecross.arena.ladder.games.table import Context
from doublecross.arena.ladder.rating import rate, unrated
from doublecross.arena.ladder.specs import open_ladder, player_at
from doublecross.arena.ladder.verdicts import keep_marks
from doublecross.arena.matches.blocks import MAX_GAMES
from doublecross.arena.matches.workers import Workers
from doublecross.core.board import Board, as_board
from doublecross.core.checks import MAX_SEED, check_range, whole_number
from doublecross.core.dial import parse_setting
from doublecross.core.errors import DoublecrossError, quote, refusing_system_errors
from doublecross.core.progress import Progress, quietly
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
    board: Board | str | None = None,
    levels: Sequence[float] | None = None,
    progress: Progress | None = None,
) -> Revision:
    """Write `ladder` to `out`, which may be its own directory, with some levels changed.

    Args:
        replace: The new bot for each of these levels. `level2.7` is on this ladder's own dial.
        retune: Levels to choose again, among the ladder's own networks and those of `runs`.
        games: For each new pair, and never more. By default, as many as the ladder was rated with,
            or with `board` as many as a new ladder gets; and more for a doubtful test.
        board: Rate every level afresh on this board, and retune those that miss there.
        levels: For every level, the setting of the dial that is to take its place.

    Raises:
        FailedError: If a retuned level, or any on `board`, is out of order; or with `strict` if
            one misses.
    """
    old = open_ladder(ladder)
    if not isinstance(given := replace or {}, Mapping):
        raise DoublecrossError(f"replace must give a bot for each name, got {quote(replace)}")
    if levels is not None and (given or retune or board):
        raise DoublecrossError("levels sets every level, so it goes with no other change")
    given = given if levels is None else _settings(old, levels)
    retuned = [old.require(name).name for name in ([retune] if isinstance(retune, str) else retune)]
    named = [*retuned, *(old.require(name).name for name in given)]
    if len(set(named)) < len(named):
        raise DoublecrossError(f"{max(named, key=named.count)} is to be changed twice")
    onto = None if board is None else as_board(board)
    if (paths := user_paths(runs)) and not (retuned or onto):
        raise DoublecrossError("runs are for retuning, and no level is to be retuned")
    config = _config(old, games, strict, is_afresh=bool(onto))
    loaded = {
        name: (name_of(bot), _load(old, bot, levels is not None)) for name, bot in given.items()
    }
    replaced = {old.require(name).name: as_candidate(*entry) for name, entry in loaded.items()}
    introduce(dict(loaded.values()))
    present = pool.bots_of(old)
    moved = [name for name, bot in replaced.items() if bot != present[name] and levels is not None]
    config = config.retargeted(dict.fromkeys(moved, GIVEN)).to_choose(retuned)
    for name, bot in replaced.items():
        same = [other for other, each in (present | replaced).items() if each == bot]
        if twins := [other for other in same if other not in (name, *retuned)]:
            raise DoublecrossError(f"{name} and {twins[0]} would be the same bot")
    folders = boards.folders(LADDER, user_path(out), [onto or old.board], is_several=False)
    change = _Change(old, config, pool.load_runs(paths), replaced, retuned, is_afresh=bool(onto))
    [new] = change.write(user_path(out), folders, seed, workers, progress)
    changes = {
        level.name: "identical" if level.fingerprint == before.fingerprint else "changed"
        for before, level in zip(old.levels, new.levels, strict=True)
    }
    return Revision(new, changes)


@refusing_system_errors()
def move_ladder(
    ladder: Ladder | AnyPath,
    out: AnyPath,
    to: Iterable[Board | str],
    *,
    runs: AnyPath | Iterable[AnyPath] = (),
    games: int | None = None,
    strict: bool = False,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> list[Ladder]:
    """As `revise_ladder` with a `board`, for each of several. Each gets a folder in `out`."""
    old, folders = open_ladder(ladder), boards.folders(LADDER, user_path(out), to, is_several=True)
    config = _config(old, games, strict, is_afresh=True)
    change = _Change(old, config, pool.load_runs(user_paths(runs)), {}, [], is_afresh=True)
    return change.write(user_path(out), folders, seed, workers, progress)


@dataclass(frozen=True)
class _Change:
    """`offered` has the runs' candidates. With `is_afresh`, no level keeps its figures."""

    old: Ladder
    config: LadderConfig
    offered: list[Candidate]
    replaced: Picks
    retuned: list[str]
    is_afresh: bool

    def write(
        self,
        out: Path,
        folders: dict[Board, Path],
        seed: int,
        workers: int | None,
        progress: Progress | None,
    ) -> list[Ladder]:
        seed, (guests, absent) = whole_number("seed", seed, 0, MAX_SEED), stored_guests(self.old)
        if absent:
            raise DoublecrossError(
                f"the ladder has no copy of {absent[0]}, which judged it: build it again"
            )
        pool.shared_board(self.offered, folders)
        with Workers(workers) as processes:
            context = Context(seed, processes, progress or quietly, self.config.cap, guests)
            return boards.make_each(context, out, folders, self._make)

    def _make(self, context: Context, board: Board, out: Path) -> Ladder:
        old, config, is_moved = self.old, self.config, board != self.old.board
        picks = present = pool.bots_of(old) | self.replaced
        offered = [each for each in self.offered if each.board == board]
        is_open = self.is_afresh and (is_moved or (offered and not self.retuned))
        free = [*(present.keys() - self.replaced.keys())] if is_open else self.retuned
        curve = [] if is_moved else old.survey
        if free:
            evidence = Evidence(context, board, opponents(config.levels(), config.criteria))
            measured, drawn = measure(evidence, config, [*offered, *present.values()]), curve
            curve = [
                *drawn,
                *(p for p in measured.curve if p["run"] not in {q["run"] for q in drawn}),
            ]
            kept = {name: bot for name, bot in present.items() if name not in free}
            staying = {name: bot for name, bot in present.items() if name not in self.retuned}
            picks = pick_levels(evidence, config, measured.ranked, kept, staying)
        former = (lv for lv in old.levels if picks[lv.name].fingerprint != lv.fingerprint)
        config = config.retargeted(
            {lv.name: GIVEN for lv in former if config.levels()[lv.name] == PEOPLE}
        )

        remedy = "name a training run beside --retune, to give the level more bots to choose from"
        remedy = "" if offered else train_on(board) if is_moved else remedy
        if self.is_afresh:
            empty = unrated(out, board, context.seed, curve)
            return publish(
                context, config, rate(context, config, empty, picks, remedy), picks, empty, picks
            )
        if not free:
            remedy = "give the level another bot with --replace, or let --retune choose one"
        draft = rate(context, config, replace(old, survey=curve), picks, remedy)
        ladder = replace(keep_marks(old, draft.ladder, config.rating_games), directory=out)
        return publish(context, config, replace(draft, ladder=ladder), picks, old, free)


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
    names, targets = list(old.targets), list(old.targets.values())
    config = LadderConfig(**asdict(old.criteria), names=names, targets=targets, strict=strict)
    if games is not None:
        return config.scaled(whole_number("games", games, MIN_GAMES, MAX_GAMES))
    return config if is_afresh else replace(config.scaled(old.usual_games), most_games=None)
