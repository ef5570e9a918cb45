"""Give the exact value of every move in a position, or review saved games."""

import os
import re
from argparse import Namespace
from collections.abc import Iterator
from itertools import chain, islice, starmap

from doublecross.agents.players import own_board
from doublecross.agents.specs import resolve
from doublecross.arena.games.analysis import analyze_position, read_position
from doublecross.arena.games.files import STDIN, GameFile, open_games
from doublecross.arena.games.golem import TURN
from doublecross.arena.games.records import Record
from doublecross.arena.games.review import SavedReview, review_game
from doublecross.core.coach import WORK, Coach
from doublecross.env import Board, DoublecrossError, Solver
from doublecross.env import solver as limits
from doublecross.export.bundle_specs import shipped_judge
from doublecross.scripts.flags import Parser, integer
from doublecross.scripts.output.analysis import print_analysis
from doublecross.scripts.output.games import name_assumed_board, print_review
from doublecross.scripts.output.tables import print_json, stream_json
from doublecross.storage import reading, user_path


def run(arguments: list[str]) -> None:
    args = _parse(arguments)
    board = None if args.board is None else Board.parse(args.board)
    solver = Solver(args.budget or limits.DEFAULT_BUDGET, args.table)
    bot = None if args.bot is None else (args.bot, resolve(args.bot))
    if bot and board is None and (own := own_board({args.bot: bot[1].agent})) != Board():
        board = own
    text, wants_review = " ".join(args.position), bot is None and args.lead is None
    if args.game is None and not _names_file(text):
        start = read_position(text, board)
        if isinstance(start, Record) and args.board and start.board != board:
            raise DoublecrossError(f"this game is for --board {start.board}, and not for {board}")
    else:
        with open_games(text) as file:
            if wants_review and (args.game is not None or file.holds_records):
                return _review(file.games(board, args.game), args, solver)
            is_saved, start = _read(file, board, args.game, text == STDIN)
        if isinstance(start, Record) and is_saved:
            if wants_review:
                return _review(iter([(1, start)]), args, solver)
            if len(start.moves) == start.board.num_lines:
                raise DoublecrossError("--lead and --bot go with a position, and this game is over")
    analysis = analyze_position(board or Board(), start, args.lead, bot, solver)
    if isinstance(start, Record):
        name_assumed_board(start)
    return print_json(analysis.to_json()) if args.json else print_analysis(analysis)


def _read(
    file: GameFile, board: Board | None, number: int | None, is_typed: bool
) -> tuple[bool, str | Record]:
    """Whether it is a saved game; and that game, or the position."""
    if number is not None or file.holds_records:
        return True, file.game(board, number)[1]
    if is_typed:
        return False, read_position(file.start, board)
    with reading(file.path, "list of moves"):
        start = read_position(file.start, board)
    return isinstance(start, Record) and bool(start.winner), start


def _review(games: Iterator[tuple[int, Record]], args: Namespace, solver: Solver) -> None:
    def review(number: int, record: Record) -> SavedReview:
        name_assumed_board(record)
        board, work = record.board, args.budget or WORK
        # A game that is solved from its first move loads no network.
        coach = Coach(board, lambda *rows: shipped_judge(board)(*rows), work, solver.table_bytes)
        return review_game(number, record, coach, solver)

    first = list(islice(games, 2))
    reviews = starmap(review, chain(first, games))
    if not args.json:
        for saved in reviews:
            print_review(saved, is_alone=len(first) == 1)
    elif len(first) == 1:
        print_json(next(reviews).to_json())
    else:
        stream_json({"games": (saved.to_json() for saved in reviews)})


def _names_file(text: str) -> bool:
    if text.lower() in ("", "empty") or TURN.search(text):
        return False
    looks_like_one = bool(re.search(r"\.(json|txt|csv|sgf|pgn)|/", text.replace("1/2", ""), re.I))
    return text == STDIN or looks_like_one or os.path.exists(user_path(text))  # noqa: PTH110


def _parse(arguments: list[str]) -> Namespace:
    parser = Parser("analyze", __doc__)
    parser.add_argument(
        "position",
        nargs="+",
        metavar="POSITION",
        help="a position string, moves such as a1-b1 b1-c1, the word empty, - to read stdin, "
        "or a file of moves or of saved games",
    )
    parser.add_game("review only this game of the file")
    parser.add_board("the game's own, or the bot's, or 5x5")
    parser.add_argument(
        "--lead", type=integer(-81, 81), help="the mover's boxes minus the opponent's so far"
    )
    parser.add_argument(
        "--bot",
        metavar="SPEC",
        help="show this agent's probabilities too; beyond the solver, a network gives estimates",
    )
    parser.add_argument(
        "--budget",
        type=integer(1, limits.MAX_BUDGET),
        help=f"positions to search at most; a million take a second "
        f"({limits.DEFAULT_BUDGET:,} for a position, and {WORK:,} for a game)",
    )
    parser.add_argument(
        "--table",
        type=integer(1, limits.MAX_TABLE_MEGABYTES),
        default=limits.DEFAULT_TABLE_MEGABYTES,
        metavar="MB",
        help=f"the solver's memory ({limits.DEFAULT_TABLE_MEGABYTES})",
    )
    return parser.parse_intermixed_args(arguments)
