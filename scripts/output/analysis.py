"""A position's analysis, for people."""

from doublecross.arena.games.analysis import Analysis
from doublecross.core.notation import format_box
from doublecross.env import Board, format_move, render_text
from doublecross.env.render import render_position
from doublecross.scripts.output.tables import print_table, show
from doublecross.storage import Document


def print_analysis(analysis: Analysis) -> None:
    board, game, result = analysis.board, analysis.game, analysis.to_json()
    print(render_position(board, analysis.lines) if game is None else render_text(game))
    if analysis.wins:
        _print_chains(board, result)
        _print_estimates(board, result)
    elif analysis.moves:
        _print_chains(board, result)
        _print_summary(result)
        _print_moves(board, result)
    elif game is None:
        print("The game is over.")


def _signed(value: int) -> str:
    return f"{value:+d}" if value else "0"


def _by_sign(margin: int, ahead: str, level: str, behind: str) -> str:
    return ahead if margin > 0 else behind if margin < 0 else level


def _print_chains(board: Board, result: Document) -> None:
    print()
    for chain in result["chains"]:
        kind = "Loop" if chain["loop"] else "Open chain" if chain["open"] else "Chain"
        boxes = " ".join(format_box(board, box) for box in chain["boxes"])
        print(f"{kind} of {len(chain['boxes'])}: {boxes}")
    print("(A box is named by its top left dot.)\n" if result["chains"] else "No chains yet.\n")


def _print_estimates(board: Board, result: Document) -> None:
    bot, mover = result["bot"], (result["mover"] or "").capitalize() or "the mover"
    name = bot["name"]
    show(f"This is beyond the solver. The chances that {mover} wins are {name}'s estimates.")
    rows = [
        [format_move(board, line), line, f"{win:.0%}", f"{bot['probabilities'][line]:.1%}"]
        for line, win in result["wins"].items()
    ]
    print()
    print_table(["Move", "Line", "Estimate", bot["name"]], rows, left={0})


def _print_summary(result: Document) -> None:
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
