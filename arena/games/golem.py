"""Little Golem's records, in which a turn is one bracket: `;b[hdb];r[vce];b[haevbe]`.

A line is `h` or `v`, and then the row and the column of its upper or left dot, as letters.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from doublecross.arena.games.records import Forfeit, Record
from doublecross.env import Board, Games, NotationError, parse_moves
from doublecross.env.engine import SEATS
from doublecross.env.errors import quote

TURN = re.compile(r"(?:^\W*|;\s*)[br]\s*\[\s*(?:[hv][a-z]{2}|resign)", re.I)
START = re.compile(r"\(\s*;")

_VALUE = r"\[((?:[^\]\\]|\\.)*)\]"
_PROPERTY = re.compile(rf"([a-z]+)\s*{_VALUE}|[^\s;()\ufeff]+", re.I | re.S)
_GAME = re.compile(rf"\(\s*;(?:{_VALUE}|[^()\[])*+(?:\)|[^(]*)", re.S)
_LINES = re.compile("(?:[hv][a-z]{2})+")


def split_games(text: str) -> Iterator[str]:
    return (game[0] for game in _GAME.finditer(text))


def moves_in(board: Board, text: str) -> list[int]:
    """The moves of a text in Little Golem's notation, or in our own."""
    if not TURN.search(text):
        return parse_moves(board, text)
    if (record := read_game(board, text)).board != board:
        raise NotationError(f"this game is for --board {record.board}, and not for {board}")
    return record.moves


def read_game(board: Board, text: str) -> Record:
    """One game, on `board` unless it gives its size."""
    turns, header = [], {}
    for found in _PROPERTY.finditer(text):
        if found[1] is None:
            raise NotationError(f"expected a turn such as ;b[hdb], got {quote(found[0])}")
        if (key := found[1].lower()) in ("b", "r", "w"):
            turns.append((int(key != "b"), "".join(found[2].lower().split())))
        else:
            header[key] = re.sub(r"\\(.)", r"\1", found[2]).strip()
    if size := header.get("sz"):
        board = Board.parse(f"{size}x{size}" if size.isdecimal() else size)

    game, moves, forfeit = Games(board), [], None
    for number, (seat, turn) in enumerate(turns, 1):
        try:
            if turn == "resign" and number == len(turns):
                forfeit = None if game.over[0] else Forfeit(seat, "resigned")
            else:
                moves += _play(game, seat, turn)
        except ValueError as error:
            raise NotationError(f"turn {number}: {error}") from None
    players = header.get("pb") or "Blue", header.get("pr") or header.get("pw") or "Red"
    return replace(Record.of(board, moves), players=players, forfeit=forfeit)


def _play(game: Games, seat: int, turn: str) -> list[int]:
    """Each line must be this seat's to draw, which a wrong reading of the letters soon breaks."""
    if not _LINES.fullmatch(turn):
        raise NotationError(f"expected lines such as hdb, got {quote(turn)}")
    board, lines = game.board, []
    for name in re.findall("...", turn):
        down, row, col = name[0] == "v", ord(name[1]) - ord("a"), ord(name[2]) - ord("a")
        if row + down > board.rows or col + (not down) > board.cols:
            raise NotationError(f"{name} is not on the {board} board; --board sets another")
        if game.mover[0] != seat:
            raise NotationError(f"{name} is not {SEATS[seat].title()}'s to draw")
        lines.append(board.vertical(row, col) if down else board.horizontal(row, col))
        game.play(lines[-1])
    return lines
