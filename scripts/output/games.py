"""Saved games, and a review of one, for people."""

from doublecross.arena.games.records import Record
from doublecross.arena.games.review import SavedReview
from doublecross.core.coach import ReviewedMove
from doublecross.core.rules import SEATS
from doublecross.env import format_move, render_text
from doublecross.scripts.output.progress import say
from doublecross.scripts.output.tables import print_table, show


def name_assumed_board(record: Record) -> None:
    if record.board_is_assumed:
        say(f"Assumed the {record.board} board; --board sets another.")


def describe(record: Record) -> str:
    (blue, red), score = record.players, "{}-{}".format(*record.score)
    if record.forfeit:
        result = f"{SEATS[record.forfeit.seat].title()} forfeits at {score}: it "
        result += record.forfeit.reason
    elif record.winner is None:
        result = f"unfinished at {score}"
    elif record.winner == "draw" and record.out_of_time is not None:
        result = f"a draw, {score}, as {SEATS[record.out_of_time].title()} ran out of time"
    else:
        result = (
            "a draw, " if record.winner == "draw" else f"{record.winner.title()} wins "
        ) + score
    return f"{blue} (Blue) against {red} (Red): {result}"


def print_review(saved: SavedReview, is_alone: bool) -> None:
    """A game that is one of many gets no picture."""
    record, first = saved.record, saved.first_solved
    show(f"Game {saved.number}. {describe(record)}")
    if record.forfeit and saved.forfeited_win:
        print(f"{SEATS[record.forfeit.seat].title()} gave up a won game.")
    if first and saved.margin is not None:
        print(f"Solved from move {first.move}, before which {_outlook(saved.margin)}.\n")
    else:
        print("No move is within the solver's reach.\n")
    if rows := [_slip(record, move) for move in saved.moves if move.slip]:
        headings = ["Move", "By", "Drew", "Better", "Before", "After", "", "Why"]
        print_table(headings, rows, {1, 2, 3, 6, 7})
        print("A proof gives the mover's final margin, and an estimate its chance of winning.\n")
    number = saved.decisive.move if saved.decisive else saved.review.turning_point
    if number is None or number <= record.opening:
        print("No move is known to have changed the result.")
    else:
        if is_alone:
            print(render_text(record.after(number - 1)))
        print(_verdict(record, saved.review.moves[number - 1]))
    if not is_alone:
        print()


def _slip(record: Record, move: ReviewedMove) -> list[object]:
    if move.margin is None or move.cost is None:
        figures = [_percent(move.before), _percent(move.after), "estimate"]
    else:
        figures = [f"{move.margin + move.cost:+d}", f"{move.margin:+d}", "proof"]
    lines = (format_move(record.board, line) for line in (move.line, move.best))
    return [move.move, move.seat.title(), *lines, *figures, move.slip]


def _percent(chance: float) -> str:
    return f"{chance if chance in (0, 1) else min(max(chance, 0.01), 0.99):.0%}"


def _verdict(record: Record, move: ReviewedMove) -> str:
    line, best = (format_move(record.board, each) for each in (move.line, move.best))
    drew = f"{move.seat.title()} drew {line}, where {best}"
    if move.margin is None or move.cost is None:
        return f"Move {move.move} may have lost the game, by an estimate: {drew} looks better."
    did, most = "lost the game" if move.margin else "threw away the win", move.margin + move.cost
    return f"Move {move.move} {did}: {drew} " + (f"wins by {most}." if most else "draws.")


def _outlook(for_blue: int) -> str:
    if not for_blue:
        return "perfect play gives a draw"
    return f"perfect play has {'Blue' if for_blue > 0 else 'Red'} win by {abs(for_blue)}"
