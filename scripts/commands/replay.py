"""List the games of a file, or show one of them turn by turn."""

from collections.abc import Iterator
from itertools import islice

from doublecross.arena.games.records import Record, games_file, read_records
from doublecross.env import Games, format_move, render_text
from doublecross.env.engine import SEATS
from doublecross.scripts.flags import Parser
from doublecross.scripts.output.games import describe
from doublecross.scripts.output.tables import print_json, printable


def run(arguments: list[str]) -> None:
    parser = Parser("replay", __doc__)
    parser.add_argument("file", metavar="FILE", help="game records, or an arena's --out directory")
    parser.add_game("show this game; a file of one needs no number")
    args = parser.parse_intermixed_args(arguments)

    path = games_file(args.file)
    start = list(islice(read_records(path, args.game), 2))
    if args.json:
        games = read_records(path, args.game)
        print_json({"games": [{"game": number} | game.to_json() for number, game in games]})
    elif len(start) == 1:
        _show(*start[0])
    else:
        for number, record in read_records(path):
            print(printable(f"{number}. {describe(record)}"))


def _show(number: int, record: Record) -> None:
    game = Games(record.board)
    for who, moves in _turns(record, game):
        drawn = " ".join(f"{move}. {format_move(record.board, line)}" for move, line in moves)
        print(f"{who}: {drawn}\n{render_text(game)}\n")
    print(printable(f"Game {number}. {describe(record)}"))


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
