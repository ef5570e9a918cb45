"""What a player may do in a live game. Each function returns the game after it, or refuses."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...core.errors import IllegalMoveError, quote
from ...core.notation import format_move, parse_move
from ...core.rules import SEATS, movers, play, replay
from . import results
from .game import Game
from .refusals import ConflictError, NotYoursError


def own_seat(game: Game, player: str) -> int:
    if (seat := game.seat_of(player)) is None:
        raise NotYoursError("this is someone else's game")
    return seat


def check_open(game: Game) -> None:
    if game.over:
        raise ConflictError("the game is over")
    if game.waiting:
        raise ConflictError("the game has not begun: the other seat is still free")


def seated(game: Game, seat: int, player: str, level: float | None, address: str | None) -> Game:
    name = SEATS[seat]
    terms: dict[str, Any] = {name: player, f"{name}_level": level, f"{name}_address": address}
    return replace(game, **terms)


def arrived(game: Game, seat: int) -> Game:
    return replace(game, untold=None) if game.untold == seat else game


def move(game: Game, seat: int, now: float, number: int, named: int | str, undos: int) -> Game:
    """`number` counts from 1, and `undos` is how many the sender knows of."""
    line = _line(game, named)
    if undos != game.undos:
        raise ConflictError(f"this move is out of date: the game's undos is {game.undos}")
    is_past = number <= len(game.moves)
    if is_past and game.moves[number - 1] == line and _movers(game)[number - 1] == seat:
        return game
    check_open(game)
    if number != len(game.moves) + 1:
        raise ConflictError(f"the next move is number {len(game.moves) + 1}, not {number}")
    if seat != game.mover:
        raise ConflictError(f"it is {SEATS[game.mover].title()}'s turn")
    if line in game.moves:
        raise IllegalMoveError(f"{format_move(game.board, line)} is already drawn")
    return drawn(arrived(game, seat), [line], now)


def drawn(game: Game, lines: Sequence[int], now: float) -> Game:
    """The game after these free lines are drawn, by whoever is to move."""
    position, mover, score = game.position, game.mover, list(game.score)
    for line in lines:
        position, boxes = play(game.board, position, line)
        score[mover] += boxes
        mover = mover if boxes else 1 - mover
    moves = game.moves + bytes(lines)
    game = replace(game, moves=moves, mover=mover, blue_boxes=score[0], red_boxes=score[1])
    return results.after_line(game, now).timed_from(now)


def hint(game: Game, seat: int, now: float) -> Game:
    """Once a game is decided, a hint can change nothing, and is not recorded."""
    _check_aided(game)
    number = len(game.moves) + 1
    if game.winner is not None or number in game.hinted:
        return game
    return replace(game, hints=game.hints + 1, hinted=game.hinted + bytes([number]))


def undo(game: Game, seat: int, now: float, number: int | None, undos: int | None) -> Game:
    """Take back the person's line with this number, or their last, and all that followed it.

    The number may be that of the next move, which stops a line that is still on its way.
    """
    if undos is not None and undos < game.undos:
        return game
    _check_aided(game)
    if game.winner is not None:
        raise ConflictError("the game is decided, so its lines stand")
    own = [n for n, mover in enumerate(_movers(game), 1) if mover == seat]
    number = max(own, default=0) if number is None else number
    if number not in (*own, len(game.moves) + 1):
        raise ConflictError("there is no such line of yours to take back")
    hinted = bytes(each for each in game.hinted if each <= number)
    empty = replace(game, moves=b"", mover=0, blue_boxes=0, red_boxes=0)
    return drawn(replace(empty, hinted=hinted, undos=game.undos + 1), game.moves[: number - 1], now)


def _line(game: Game, named: int | str) -> int:
    if isinstance(named, str):
        return parse_move(game.board, named)
    if not 0 <= named < game.board.num_lines:
        last = game.board.num_lines - 1
        raise IllegalMoveError(f"the {game.board} board has lines 0 to {last}, not {quote(named)}")
    return named


def _movers(game: Game) -> list[int]:
    return movers(game.board, replay(game.board, game.moves))[:-1]


def _check_aided(game: Game) -> None:
    if game.bot_seat is None:
        raise ConflictError("there are no hints or undos in a game with a person")
    check_open(game)
