"""Give the exact value of every move in a position, or find the move that lost a saved game."""

import os
import re
from argparse import Namespace

from doublecross.arena.games.analysis import analyze_position
from doublecross.arena.games.files import STDIN, GameFile, open_games
from doublecross.arena.games.golem import TURN, moves_in
from doublecross.arena.games.review import review_saved_game
from doublecross.env import Board, DoublecrossError, Solver
from doublecross.env.notation import looks_like_position
from doublecross.env.solver import values as limits
from doublecross.scripts.flags import Parser, integer
from doublecross.scripts.output.analysis import print_analysis
from doublecross.scripts.output.games import print_review
from doublecross.scripts.output.tables import print_json
from doublecross.storage import reading, user_path


def run(arguments: list[str]) -> None:
    args = _parse(arguments)
    text = " ".join(args.position)
    board, solver = Board.parse(args.board), Solver(args.budget, args.table)
    if args.game is None and not _names_file(text):
        return _analyze(args, board, text, solver)
    with open_games(text) as file:
        if (
            args.game is None
            and not file.holds_records
            and (text == STDIN or not _is_whole(board, file))
        ):
            return _analyze(args, board, file.start, solver)
        if args.lead is not None or args.bot is not None:
            raise DoublecrossError("--lead and --bot go with a position, not with a saved game")
        saved = review_saved_game(file, board, args.game, solver)
    return print_json(saved.to_json()) if args.json else print_review(saved)


def _analyze(args: Namespace, board: Board, text: str, solver: Solver) -> None:
    analysis = analyze_position(board, text, args.lead, args.bot, solver)
    print_json(analysis.to_json()) if args.json else print_analysis(analysis)


def _is_whole(board: Board, file: GameFile) -> bool:
    """Whether its moves end the game, which leaves no position to analyse."""
    if looks_like_position(board, file.start) or file.start.strip().lower() == "empty":
        return False
    with reading(file.path, "list of moves"):
        return len(moves_in(board, file.start)) == board.num_lines


def _names_file(text: str) -> bool:
    if text.lower() in ("", "empty") or TURN.search(text):
        return False
    looks_like_one = re.search(r"\.(json|txt|csv|sgf)|/", text, re.I) is not None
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
    parser.add_board()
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
