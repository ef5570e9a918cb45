"""Saved games, and a review of one, for people."""

from doublecross.arena.games.records import Record
from doublecross.arena.games.review import Mistake, SavedReview
from doublecross.env import Board, format_move, render_text
from doublecross.env.engine import SEATS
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
    else:
        result = (
            "a draw, " if record.winner == "draw" else f"{record.winner.title()} wins "
        ) + score
    return f"{blue} (Blue) against {red} (Red): {result}"


def print_review(saved: SavedReview) -> None:
    number, record, review = saved.number, saved.record, saved.review
    show(f"Game {number}. {describe(record)}")
    print(f"Solved from move {review.first}, before which {_outlook(review.margin)}.\n")
    if review.mistakes:
        rows = [
            [
                *(mistake.move, SEATS[mistake.seat].title()),
                format_move(record.board, mistake.line),
                *(f"{mistake.before:+d}", f"{mistake.after:+d}"),
                _best(record.board, mistake),
            ]
            for mistake in review.mistakes
        ]
        print_table(["Move", "By", "Drew", "Its margin was", "Became", "Best"], rows, {1, 2, 5})
        print()
    if (mistake := review.decisive) is None:
        print("No solved move changed the result.")
        return
    print(render_text(record.after(mistake.move - 1)))
    print(
        f"Move {mistake.move} {'lost the game' if mistake.after else 'threw away the win'}: "
        f"{SEATS[mistake.seat].title()} drew {format_move(record.board, mistake.line)}, where "
        f"{format_move(record.board, mistake.best[0])} "
        + (f"wins by {mistake.before}." if mistake.before else "draws.")
    )


def _outlook(for_blue: int) -> str:
    if not for_blue:
        return "perfect play gives a draw"
    return f"perfect play has {'Blue' if for_blue > 0 else 'Red'} win by {abs(for_blue)}"


def _best(board: Board, mistake: Mistake) -> str:
    shown = " ".join(format_move(board, line) for line in mistake.best[:4])
    return shown + (f" and {len(mistake.best) - 4} more" if len(mistake.best) > 4 else "")
