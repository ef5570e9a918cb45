"""List the games of a file, or show one of them turn by turn."""

from collections.abc import Iterator
from itertools import chain, islice

from doublecross.arena.games.files import open_games
from doublecross.arena.games.records import Record
from doublecross.core.rules import SEATS
from doublecross.env import Board, Games, format_move, render_text
from doublecross.scripts.flags import Parser
from doublecross.scripts.output.games import describe, name_assumed_board
from doublecross.scripts.output.tables import show, stream_json


def run(arguments: list[str]) -> None:
    parser = Parser("replay", __doc__)
    parser.add_argument(
        "file", metavar="FILE", help="saved games or moves, an arena's --out, or - for stdin"
    )
    parser.add_game("show this game; a file of one needs no number")
    parser.add_board("each game's own, or 5x5")
    args = parser.parse_intermixed_args(arguments)

    board = None if args.board is None else Board.parse(args.board)
    with open_games(args.file) as file:
        games = file.games(board, args.game)
        start = list(islice(games, 2))
        name_assumed_board(start[0][1])
        if args.json:
            stream_json({"games": ({"game": n} | g.to_json() for n, g in chain(start, games))})
        elif len(start) == 1:
            _show(*start[0])
        else:
            for number, record in chain(start, games):
                show(f"{number}. {describe(record)}")


def _show(number: int, record: Record) -> None:
    game = Games(record.board)
    for who, moves in _turns(record, game):
        drawn = " ".join(f"{move}. {format_move(record.board, line)}" for move, line in moves)
        print(f"{who}: {drawn}\n{render_text(game)}\n")
    show(f"Game {number}. {describe(record)}")


def _turns(record: Record, game: Games) -> Iterator[tuple[str, list[tuple[int, int]]]]:
    """Play the record on `game`, pausing after each turn with its numbered moves."""
    turn = []
    for move, line in enumerate(record.moves, 1):
        mover = game.mover[0]
        game.play(line)
        turn.append((move, line))
        ends = game.mover[0] != mover or move in (record.opening, len(record.moves))
        if ends and move >= record.opening:
            yield "Opening" if move == record.opening else SEATS[mover].title(), turn
            turn = []
