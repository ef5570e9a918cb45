"""Play a round robin, a gauntlet or a sequential test, and rate the players."""

from argparse import Namespace
from contextlib import nullcontext
from dataclasses import asdict

from doublecross.agents.outside.outsider import MOVE_SECONDS
from doublecross.agents.specs import expand, user_path
from doublecross.arena.games.openings import Book
from doublecross.arena.matches.saved import open_tournament
from doublecross.arena.matches.schedule import (
    pairings,
    play_matches,
    set_up,
    summarise,
    warnings_about,
)
from doublecross.arena.matches.workers import Workers
from doublecross.arena.stats import sprt as sequential
from doublecross.env import Agent, Board
from doublecross.env.checks import check_range
from doublecross.scripts import statuses
from doublecross.scripts.flags import Parser, integer
from doublecross.scripts.output.progress import say, stage
from doublecross.scripts.output.tables import print_json, to_json
from doublecross.scripts.output.tournament import pairs_csv, print_tournament, ratings_csv
from doublecross.scripts.players import MAX_PLAYERS, load_players
from doublecross.storage import Document, write_atomically

_GAMES, _SPRT_GAMES = 1000, 20_000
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
    board, book = Board.parse(args.board), Book(args.openings, args.seed)
    book.check(board)
    given = {key: value for key in _SPRT_FLAGS if (value := getattr(args, key)) is not None}
    sprt = sequential.Sprt(**given) if args.sprt else None
    players = load_players(args.specs, args.move_time)
    pairs = pairings(list(players), args.challengers)
    limit = {"largest_block": sequential.LARGEST_BLOCK} if sprt else {}
    matches = set_up(players, pairs, args.games, board, (args.seed,), book=book, **limit)
    settings: Document = {"board": asdict(board), "seed": args.seed, "openings": args.openings}
    more = {"players": _identities(players), "games": args.games, "gauntlet": args.challengers}
    more["sprt"] = sprt and sprt.settings()

    with (
        open_tournament(args.out, settings | more) if args.out else nullcontext() as saved,
        Workers(args.workers) as workers,
        stage("arena") as progress,
    ):
        results = play_matches(matches, workers, progress, saved, sprt)
    if saved and saved.restored:
        say(f"Resumed: {saved.restored:,} games were already in {args.out}")

    result = settings | summarise(results, players) | {"warnings": warnings_about(results)}
    if sprt:
        result["sprt"] = sprt.to_json()
    _report(args, result)
    return _STATUS[sprt.verdict] if sprt else 0


def _parse(arguments: list[str]) -> Namespace:
    parser = Parser("arena", __doc__)
    parser.add_argument("specs", nargs="+", metavar="SPEC", help="such as hard, juno or RUN@all")
    parser.add_argument("--csv", action="store_true", help="print the matches as CSV")
    parser.add_board()
    parser.add_games(1, f"games a pairing ({_GAMES}); with --sprt, the cap ({_SPRT_GAMES})")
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

    groups = [expand(spec) for spec in args.specs]
    args.specs = [spec for group in groups for spec in group]
    args.challengers = len(groups[0]) if args.gauntlet else 0
    args.games = args.games or (_SPRT_GAMES if args.sprt else _GAMES)
    check_range("--move-time", args.move_time, 0.001, 3600)
    if not 2 <= len(args.specs) <= MAX_PLAYERS:
        parser.error(f"expected from 2 to {MAX_PLAYERS} agents, got {len(args.specs)}")
    if args.gauntlet and len(groups) < 2:
        parser.error("--gauntlet needs an opponent after the first SPEC")
    if args.sprt and len(args.specs) != 2:
        parser.error(f"--sprt compares two agents, got {len(args.specs)}")
    if not args.sprt and any(getattr(args, key) is not None for key in _SPRT_FLAGS):
        parser.error("--elo0, --elo1, --alpha and --beta go with --sprt")
    if args.json and args.csv:
        parser.error("choose --json or --csv; --out writes both")
    return args


def _identities(players: dict[str, Agent]) -> list[Document]:
    return [
        {"name": name, "fingerprint": getattr(agent, "fingerprint", None)}
        for name, agent in players.items()
    ]


def _report(args: Namespace, result: Document) -> None:
    for warning in result["warnings"]:
        say(f"Warning: {warning}")
    if args.out:
        tables = {"results.json": to_json, "pairs.csv": pairs_csv, "ratings.csv": ratings_csv}
        for name, write in tables.items():
            write_atomically(args.out / name, write(result).encode(errors="replace"))
        say(f"Wrote the games and tables to {args.out}")
    if args.csv:
        print(pairs_csv(result), end="")
    else:
        (print_json if args.json else print_tournament)(result)
