"""Give the exact value of every move in a position, or find the move that lost a saved game."""

import os
import re
from argparse import Namespace

from doublecross.agents.players import own_board
from doublecross.agents.specs import resolve
from doublecross.arena.games.analysis import analyze_position, read_position
from doublecross.arena.games.files import STDIN, open_games
from doublecross.arena.games.golem import TURN
from doublecross.arena.games.records import Record
from doublecross.arena.games.review import SavedReview, review_game
from doublecross.env import Board, DoublecrossError, Solver
from doublecross.env.solver import values as limits
from doublecross.scripts.flags import Parser, integer
from doublecross.scripts.output.analysis import print_analysis
from doublecross.scripts.output.games import name_assumed_board, print_review
from doublecross.scripts.output.tables import print_json
from doublecross.storage import reading, user_path


def run(arguments: list[str]) -> None:
    args = _parse(arguments)
    board = None if args.board is None else Board.parse(args.board)
    solver = Solver(args.budget, args.table)
    bot = None if args.bot is None else (args.bot, resolve(args.bot))
    if bot and board is None and (own := own_board({args.bot: bot[1].agent})) != Board():
        board = own
    number, start = _read(args, board)
    if isinstance(start, Record) and number is not None:
        if bot is None and args.lead is None:
            saved = SavedReview(number, start, review_game(start, solver))
            name_assumed_board(start)
            return print_json(saved.to_json()) if args.json else print_review(saved)
        if len(start.moves) == start.board.num_lines:
            raise DoublecrossError("--lead and --bot go with a position, and this game is over")
    analysis = analyze_position(board or Board(), start, args.lead, bot, solver)
    if isinstance(start, Record):
        name_assumed_board(start)
    return print_json(analysis.to_json()) if args.json else print_analysis(analysis)


def _read(args: Namespace, board: Board | None) -> tuple[int | None, str | Record]:
    """A saved game's number, or else None; and the game or the position string."""
    text = " ".join(args.position)
    if args.game is None and not _names_file(text):
        start = read_position(text, board)
        if isinstance(start, Record) and args.board and start.board != board:
            raise DoublecrossError(f"this game is for --board {start.board}, and not for {board}")
        return None, start
    with open_games(text) as file:
        if args.game is not None or file.holds_records:
            return file.game(board, args.game)
        if text == STDIN:
            return None, read_position(file.start, board)
        with reading(file.path, "list of moves"):
            start = read_position(file.start, board)
        return 1 if isinstance(start, Record) and start.winner else None, start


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
    parser.add_game("review this game of the file")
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
        default=limits.DEFAULT_BUDGET,
        help=f"positions to search at most; a million take a second ({limits.DEFAULT_BUDGET:,})",
    )
    parser.add_argument(
        "--table",
        type=integer(1, limits.MAX_TABLE_MEGABYTES),
        default=limits.DEFAULT_TABLE_MEGABYTES,
        metavar="MB",
        help=f"the solver's memory ({limits.DEFAULT_TABLE_MEGABYTES})",
    )
    return parser.parse_intermixed_args(arguments)
