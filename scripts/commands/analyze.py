"""Give the exact value of every move in a position, or find the move that lost a saved game."""

import os
import re
import sys
from argparse import Namespace

from doublecross.arena.games.analysis import analyze_position
from doublecross.arena.games.records import games_file
from doublecross.arena.games.review import review_saved_game
from doublecross.env import Board, DoublecrossError, Solver
from doublecross.env.notation import MAX_TEXT_LENGTH
from doublecross.env.solver import values as limits
from doublecross.scripts.flags import Parser, integer
from doublecross.scripts.output.analysis import print_analysis
from doublecross.scripts.output.games import print_review
from doublecross.scripts.output.tables import print_json
from doublecross.storage import decode, user_path


def run(arguments: list[str]) -> None:
    args = _parse(arguments)
    text = " ".join(args.position)
    solver = Solver(args.budget, args.table)
    if args.game is not None or _names_file(text):
        if args.lead is not None or args.bot is not None:
            raise DoublecrossError("--lead and --bot go with a position, not with a saved game")
        saved = review_saved_game(games_file(text), args.game, solver)
        print_json(saved.to_json()) if args.json else print_review(saved)
        return
    board = Board.parse(args.board)
    if text == "-":
        text = decode(sys.stdin.buffer.read(4 * MAX_TEXT_LENGTH + 1), "replace")
    analysis = analyze_position(board, text, args.lead, args.bot, solver)
    print_json(analysis.to_json()) if args.json else print_analysis(analysis)


def _names_file(text: str) -> bool:
    if text.lower() in ("-", "empty"):
        return False
    return os.path.exists(user_path(text)) or re.search(r"\.json|/", text, re.I) is not None  # noqa: PTH110


def _parse(arguments: list[str]) -> Namespace:
    parser = Parser("analyze", __doc__)
    parser.add_argument(
        "position",
        nargs="+",
        metavar="POSITION",
        help="a position string, moves such as a1-b1 b1-c1, the word empty, - to read stdin, "
        "or a file of saved games",
    )
    parser.add_game("review this game of the file")
    parser.add_board()
    parser.add_argument(
        "--lead", type=integer(-81, 81), help="the mover's boxes minus the opponent's so far"
    )
    parser.add_argument("--bot", metavar="SPEC", help="show this agent's probabilities too")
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
