"""Give the exact value of every move in a position, or find the move that lost a saved game."""

import os
import re
import sys
from argparse import Namespace
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.policy import policy_of
from doublecross.agents.specs import resolve, user_path
from doublecross.arena.games.records import read_records
from doublecross.arena.games.review import review_game
from doublecross.env import (
    Board,
    BudgetError,
    DoublecrossError,
    Games,
    Positions,
    Solver,
    format_move,
    format_position,
    parse_moves,
    parse_position,
    render_text,
)
from doublecross.env.chains import find_chains
from doublecross.env.engine import SEATS
from doublecross.env.notation import MAX_TEXT_LENGTH, format_box, looks_like_position
from doublecross.env.positions import check_lead, count_claimed
from doublecross.env.render import render_position
from doublecross.env.solver import values as solver
from doublecross.scripts.flags import Parser, integer
from doublecross.scripts.output.games import games_file, print_review
from doublecross.scripts.output.progress import say
from doublecross.scripts.output.tables import print_json, print_table
from doublecross.storage import Document, decode


def run(arguments: list[str]) -> None:
    args = _parse(arguments)
    text = " ".join(args.position)
    if args.game is not None or _names_file(text):
        _review(args, games_file(text))
    else:
        _analyze(args, Board.parse(args.board), text)


def _names_file(text: str) -> bool:
    if text.lower() in ("-", "empty"):
        return False
    return os.path.exists(user_path(text)) or re.search(r"\.json|/", text, re.I) is not None  # noqa: PTH110


def _review(args: Namespace, path: Path) -> None:
    if args.lead is not None or args.bot is not None:
        raise DoublecrossError("--lead and --bot go with a position, not with a saved game")
    (number, record), *others = islice(read_records(path, args.game), 2)
    if others:
        raise DoublecrossError(f"{path} holds several games: choose one with --game N")
    print_review(number, record, review_game(record, Solver(args.budget, args.table)), args.json)


def _analyze(args: Namespace, board: Board, text: str) -> None:
    if text == "-":
        text = decode(sys.stdin.buffer.read(4 * MAX_TEXT_LENGTH + 1), "replace")
    lines, lead, game = _read(board, text, args.lead)
    bot = None if args.bot is None else resolve(args.bot)
    try:
        moves = Solver(args.budget, args.table).move_values(board, lines)
    except BudgetError as error:
        if (lines == 0).sum() > solver.MAX_FREE_LINES:
            raise
        raise BudgetError(f"{error}: try later in the game, or raise --budget") from None

    value = max(moves.values(), default=0)
    result: Document = {
        "value": value,
        "best": [line for line, own in moves.items() if own == value],
        "moves": moves,
        "board": asdict(board),
        "lines": format_position(lines),
        "mover": None if game is None else SEATS[game.mover[0]],
        "lead": lead,
        "margin": None if lead is None else lead + value,
        "winner": None if lead is None else _by_sign(lead + value, "mover", "draw", "opponent"),
        "chains": [asdict(chain) for chain in find_chains(board, lines)],
    }
    if bot is not None and moves:
        say(f"{args.bot} is {bot}")
        if lead is None:
            lead = count_claimed(board, lines) % 2
            say(f"Without --lead the score is unknown, so {args.bot} is told of a lead of {lead}")
        position = Positions(board.rows, board.cols, lines[None], np.array([lead]))
        chances = policy_of(bot.agent, position, np.random.default_rng(0))[0].round(6).tolist()
        result["bot"] = {"name": args.bot, "probabilities": {m: chances[m] for m in moves}}

    if args.json:
        print_json(result)
        return
    print(render_position(board, lines) if game is None else render_text(game))
    if moves:
        _print_summary(board, result)
        _print_moves(board, result)
    elif game is None:
        print("The game is over.")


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
        type=integer(1, solver.MAX_BUDGET),
        default=solver.DEFAULT_BUDGET,
        help=f"positions to search at most; a million take a second ({solver.DEFAULT_BUDGET:,})",
    )
    parser.add_argument(
        "--table",
        type=integer(1, solver.MAX_TABLE_MEGABYTES),
        default=solver.DEFAULT_TABLE_MEGABYTES,
        metavar="MB",
        help=f"the solver's memory ({solver.DEFAULT_TABLE_MEGABYTES})",
    )
    return parser.parse_intermixed_args(arguments)


def _read(
    board: Board, text: str, lead: int | None
) -> tuple[NDArray[np.uint8], int | None, Games | None]:
    """The lines, the lead if it is known, and the game if its moves were given."""
    if looks_like_position(board, text):
        lines = parse_position(board, text)
        if lead is not None:
            check_lead(board, lines, lead)
        return lines, lead if count_claimed(board, lines) else 0, None
    game = Games(board)
    for move in [] if text.strip().lower() == "empty" else parse_moves(board, text):
        game.play(move)
    true_lead = int(game.positions().lead[0])
    if lead not in (None, true_lead):
        raise DoublecrossError(f"--lead is {lead}, but these moves give a lead of {true_lead}")
    return game.lines[0], true_lead, game


def _signed(value: int) -> str:
    return f"{value:+d}" if value else "0"


def _by_sign(margin: int, ahead: str, level: str, behind: str) -> str:
    return ahead if margin > 0 else behind if margin < 0 else level


def _print_summary(board: Board, result: Document) -> None:
    print()
    for chain in result["chains"]:
        kind = "Loop" if chain["loop"] else "Open chain" if chain["open"] else "Chain"
        boxes = " ".join(format_box(board, box) for box in chain["boxes"])
        print(f"{kind} of {len(chain['boxes'])}: {boxes}")
    print("(A box is named by its top left dot.)\n" if result["chains"] else "No chains yet.\n")

    mover, opponent = "the mover", "the opponent"
    if result["mover"] is not None:
        mover, opponent = ("Blue", "Red") if result["mover"] == "blue" else ("Red", "Blue")
    print(f"Value {_signed(result['value'])}: what {mover} nets from here, under perfect play.")
    if (margin := result["margin"]) is None:
        print("Give --lead to see who wins.")
    else:
        winner = _by_sign(margin, mover, "", opponent)
        print(f"Result: {winner} wins by {abs(margin)}." if margin else "Result: a draw.")


def _print_moves(board: Board, result: Document) -> None:
    moves, lead, bot = result["moves"], result["lead"], result.get("bot")
    order = sorted(moves, key=lambda line: -moves[line])
    columns: list[tuple[str, list[object]]] = [
        ("Move", [format_move(board, line) for line in order]),
        ("Line", list(order)),
        ("Value", [_signed(moves[line]) for line in order]),
    ]
    if lead is not None:
        outcomes = [_by_sign(lead + moves[line], "wins", "draws", "loses") for line in order]
        columns.append(("Result", list(outcomes)))
    if bot is not None:
        columns.append((bot["name"], [f"{bot['probabilities'][line]:.1%}" for line in order]))
    columns.append(("", ["best" if line in result["best"] else "" for line in order]))
    print()
    headings, cells = zip(*columns, strict=True)
    print_table(headings, zip(*cells, strict=True), left={0, len(columns) - 1})
