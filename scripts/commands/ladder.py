"""Pick a ladder's levels from training runs and rate them; or revise a ladder, or check one."""

import re
from argparse import ArgumentTypeError, Namespace
from dataclasses import replace

from doublecross import arena
from doublecross.arena.ladder.config import MIN_GAMES, PRESETS, LadderConfig
from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.ladder.shipped import SHIPPED
from doublecross.arena.ladder.specs import is_ladder
from doublecross.arena.ladder.verdicts import report_misses
from doublecross.core.board import Board
from doublecross.core.board_folders import split_boards
from doublecross.core.dial import parse_setting
from doublecross.core.errors import DoublecrossError, FailedError, quote
from doublecross.scripts.flags import Parser
from doublecross.scripts.hydra.ladder_file import read_ladder_config
from doublecross.scripts.output.ladder import print_check, print_ladder, print_ladders
from doublecross.scripts.output.progress import stage
from doublecross.scripts.output.tables import print_json
from doublecross.storage import user_path


def run(arguments: list[str]) -> None:
    args = _parse(arguments)
    (_check if args.check else _revise if args.is_revision else _build)(args)


def _build(args: Namespace) -> None:
    config = read_ladder_config(user_path(args.config)) if args.config else LadderConfig()
    if args.preset:
        config = replace(config, preset=args.preset, targets=None)
    config = replace(config, strict=args.strict or config.strict)
    if args.board:
        config = replace(config, boards=args.board if len(args.board) > 1 else None)
    with stage("ladder") as progress:
        ladder = arena.build_ladder(
            args.runs,
            args.out,
            config=config.scaled(args.games) if args.games else config,
            board=next(iter(args.board), None),
            seed=args.seed,
            workers=args.workers,
            progress=progress,
        )
    if config.boards:
        _show_boards(args, config.boards)
    else:
        print_json(ladder.to_json()) if args.json else print_ladder(ladder)


def _show_boards(args: Namespace, boards: list[str]) -> None:
    names = dict.fromkeys(str(Board.parse(board)) for board in boards)
    ladders = {name: Ladder.load(user_path(args.out) / name) for name in names}
    if args.json:
        print_json({"boards": {name: ladder.to_json() for name, ladder in ladders.items()}})
    else:
        print_ladders(list(ladders.values()))


def _revise(args: Namespace) -> None:
    with stage("ladder") as progress:
        new = arena.revise_ladder(
            args.old or args.out,
            args.out,
            replace=_replacements(args.replace),
            retune=[name for names in args.retune for name in names.split(",")],
            runs=args.runs,
            games=args.games,
            strict=args.strict,
            board=args.board if len(args.board) > 1 else next(iter(args.board), None),
            levels=args.levels,
            seed=args.seed,
            workers=args.workers,
            progress=progress,
        )
    if len(args.board) > 1:
        _show_boards(args, args.board)
    else:
        print_json(new.to_json()) if args.json else print_ladder(new.ladder, new.changes)


def _check(args: Namespace) -> None:
    with stage("check") as progress:
        check = arena.check_ladder(
            args.runs[0] if args.runs else SHIPPED,
            games=args.games or LadderConfig.rating_games,
            seed=args.seed,
            workers=args.workers,
            progress=progress,
        )
    print_json(check.to_json()) if args.json else print_check(check)
    if changed := [name for name, faults in check.faults.items() if faults]:
        raise FailedError(f"the ladder is not what was rated: see {', '.join(changed)}")
    report_misses(check.ladder, args.strict)


def _replacements(given: list[str]) -> dict[str, str]:
    specs: dict[str, str] = {}
    for name, _, spec in (text.partition("=") for text in given):
        if not spec.strip():
            raise DoublecrossError(f"--replace takes NAME=SPEC, got {quote(name)}")
        if name in specs:
            raise DoublecrossError(f"{name} is to be changed twice")
        specs[name] = spec
    return specs


def _settings(text: str) -> list[float]:
    """Split at commas.

    If semicolons or spaces separate the numbers, a comma may be a decimal point.
    """
    text = re.sub(r"level *", "", text.strip(" []").lower())
    words = re.split(r"\s*;\s*|,?\s+" if re.search(r";|[0-9]\s+[0-9]", text) else r"\s*,\s*", text)
    settings = [parse_setting(f"level{word}") for word in words]
    if None in settings:
        raise ArgumentTypeError(f"expected settings such as 1,1.8,2.6, got {quote(text)}")
    return [setting for setting in settings if setting is not None]


def _parse(arguments: list[str]) -> Namespace:
    parser = Parser("ladder", __doc__)
    parser.add_argument("runs", nargs="*", metavar="RUN", help="a run's directory, or a sweep's")
    parser.add_argument("--out", metavar="DIR", help="where to write the ladder")
    games = LadderConfig.rating_games
    parser.add_games(
        MIN_GAMES, f"games a pair, and never more ({games}, and more in case of doubt)"
    )
    parser.add_argument(
        "--board",
        action="append",
        default=[],
        metavar="3x3,7x7,...",
        help="the board (the runs' own); or several, each of which gets a folder in --out",
    )
    parser.add_argument("--preset", type=str.lower, choices=PRESETS, help="the targets (anchored)")
    parser.add_argument("--config", metavar="FILE", help="names, targets and limits, in YAML")
    parser.add_argument("--strict", action="store_true", help="fail if a level misses its target")
    part = parser.add_argument_group("changing a ladder")
    part.add_argument(
        "--replace", action="append", default=[], metavar="NAME=SPEC", help="give a level this bot"
    )
    part.add_argument(
        "--retune",
        action="append",
        default=[],
        metavar="NAME",
        help="choose a level again, from the ladder's own networks and any RUN",
    )
    part.add_argument(
        "--levels",
        type=_settings,
        metavar="1,1.8,2.6,...",
        help="give every level the bot at this setting of the ladder's dial",
    )
    part.add_argument("--from", dest="old", metavar="LADDER", help="the ladder (the one in --out)")
    parser.add_argument_group("checking a ladder").add_argument(
        "--check", action="store_true", help="in place of RUN, give a LADDER (shipped)"
    )
    args = parser.parse_intermixed_args(arguments)

    args.board = [board for text in args.board for board in split_boards(text)]
    changing = args.replace or args.retune or args.levels
    moving = args.board and (args.old or not args.runs or is_ladder(args.out or ""))
    args.is_revision = revising = changing or moving
    configured = args.preset or args.config
    if args.check:
        args.runs += [args.out] if args.out else []
        if len(args.board) == 1 and [*map(str.lower, args.runs)] in ([], [SHIPPED]):
            args.runs, args.board, revising = [f"{SHIPPED}/{args.board[0]}"], [], changing
        if len(args.runs) > 1 or revising or configured or args.old or args.board:
            parser.error("--check takes one ladder, and changes nothing")
    elif not args.out:
        parser.error("expected --out DIR, for the ladder")
    elif revising and configured:
        parser.error("a revised ladder keeps its settings, so it takes no --preset or --config")
    elif revising and args.runs and not (args.retune or args.board):
        parser.error("RUN goes with --retune; --replace takes NAME=SPEC")
    elif changing and len(args.board) > 1:
        parser.error("--replace, --retune and --levels change one ladder, so give one --board")
    elif not revising and (args.old or not args.runs):
        parser.error(
            "expected a RUN; or, to change a ladder, --replace, --retune, --levels or --board"
        )
    return args
