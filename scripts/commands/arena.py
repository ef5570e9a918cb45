"""Play a round robin, a gauntlet or a sequential test, and rate the players."""

from argparse import Namespace

from doublecross.agents.outside.outsider import (
    MAX_MOVE_SECONDS,
    MIN_MOVE_SECONDS,
    MOVE_SECONDS,
    START_SECONDS,
)
from doublecross.arena.matches.tables import pairs_csv
from doublecross.arena.matches.tournament import GAMES, SPRT_GAMES, play_tournament
from doublecross.arena.stats import sprt as sequential
from doublecross.core.checks import check_range
from doublecross.scripts import statuses
from doublecross.scripts.flags import Parser, integer
from doublecross.scripts.output.progress import say, stage
from doublecross.scripts.output.tables import print_json
from doublecross.scripts.output.tournament import print_tournament
from doublecross.storage import user_path

_SPRT_FLAGS = {
    "elo0": "the lead, in Elo, that is not better",
    "elo1": "the lead that is better",
    "alpha": "the chance of a false 'better'",
    "beta": "the chance of a false 'not better'",
}
_STATUS = {
    sequential.BETTER: 0,
    sequential.NOT_BETTER: statuses.NO,
    sequential.UNDECIDED: statuses.UNDECIDED,
}


def run(arguments: list[str]) -> int:
    args = _parse(arguments)
    given = {key: value for key in _SPRT_FLAGS if (value := getattr(args, key)) is not None}
    with stage("arena") as progress:
        standings = play_tournament(
            args.specs,
            games=args.games,
            board=args.board,
            seed=args.seed,
            gauntlet=args.gauntlet,
            openings=args.openings,
            sprt=sequential.Sprt(**given) if args.sprt else None,
            out=args.out,
            workers=args.workers,
            move_time=args.move_time,
            start_time=args.start_time,
            habits=args.habits,
            progress=progress,
        )
    result = standings.to_json()
    for warning in result["warnings"]:
        say(f"Warning: {warning}")
    if args.out:
        say(f"Wrote the games and tables to {args.out}")
    if args.csv:
        say(f"The games were on {standings.board}.")
        print(pairs_csv(result), end="")
    else:
        (print_json if args.json else print_tournament)(result)
    return _STATUS[standings.sprt.verdict] if standings.sprt else 0


def _parse(arguments: list[str]) -> Namespace:
    parser = Parser("arena", __doc__)
    parser.add_argument("specs", nargs="+", metavar="SPEC", help="such as hard, juno or RUN@all")
    parser.add_argument("--csv", action="store_true", help="print the matches as CSV")
    parser.add_argument("--habits", action="store_true", help="show how each player plays")
    parser.add_board("the players' own")
    parser.add_games(1, f"games a pairing ({GAMES}); with --sprt, the cap ({SPRT_GAMES})")
    parser.add_argument("--gauntlet", action="store_true", help="the first SPEC plays the rest")
    parser.add_argument(
        "--openings",
        type=integer(0, 90),
        default=0,
        metavar="LINES",
        help="start each pair of games from this many random safe lines (0)",
    )
    parser.add_argument(
        "--out", type=user_path, metavar="DIR", help="save games and tables; again, resume"
    )
    parser.add_argument(
        "--move-time",
        type=float,
        default=MOVE_SECONDS,
        metavar="SECONDS",
        help=f"a cmd: or py: player forfeits when it takes longer ({MOVE_SECONDS:g})",
    )
    parser.add_argument(
        "--start-time",
        type=float,
        default=START_SECONDS,
        metavar="SECONDS",
        help=f"a cmd: player has this long to start, besides ({START_SECONDS:g})",
    )
    test = parser.add_argument_group(
        "is the first SPEC better than the second?",
        f"The exit status is 0 for better, {statuses.NO} for not better, "
        f"{statuses.UNDECIDED} for undecided and {statuses.ERROR} for an error.",
    )
    test.add_argument("--sprt", action="store_true", help="stop as soon as the games tell")
    for key, meaning in _SPRT_FLAGS.items():
        default = getattr(sequential.Sprt, key)
        test.add_argument(f"--{key}", type=float, help=f"{meaning} ({default:g})")
    args = parser.parse_intermixed_args(arguments)

    check_range("--move-time", args.move_time, MIN_MOVE_SECONDS, MAX_MOVE_SECONDS)
    check_range("--start-time", args.start_time, 0, MAX_MOVE_SECONDS)
    if not args.sprt and any(getattr(args, key) is not None for key in _SPRT_FLAGS):
        parser.error("--elo0, --elo1, --alpha and --beta go with --sprt")
    if args.habits and args.csv:
        parser.error("--csv has only the matches: for the habits, choose --json")
    if args.json and args.csv:
        parser.error("choose --json or --csv; --out writes both")
    return args
