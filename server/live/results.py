"""Who has won a live game, and why it is over. Nothing else gives a game a result."""

from dataclasses import replace

import numpy as np

from .game import DRAW, Game


def after_line(game: Game, now: float) -> Game:
    """Most of the boxes decide a game, and the last line ends it."""
    boxes = game.board.num_boxes
    is_full = sum(game.score) == boxes
    leaders = (seat for seat in (0, 1) if 2 * game.score[seat] > boxes)
    if (winner := next(leaders, DRAW if is_full else None)) is not None:
        game = _decided(game, winner, now)
    return _ended(game, "boxes", now) if is_full else game


def resigned(game: Game, seat: int, now: float) -> Game:
    """Whoever holds most of the boxes has won, even if it is they who go."""
    if game.winner == seat:
        return _ended(game, "boxes", now)
    return _ended(_decided(game, 1 - seat, now), "resigned", now)


def closed(game: Game, reason: str, now: float) -> Game:
    """With no result, unless the boxes have already given one."""
    return _ended(game, reason if game.winner is None else "boxes", now)


def timed_out(game: Game, now: float) -> Game:
    if not game.has_clock:
        is_unplayed = game.bot_seat is None and not game.waiting and game.untold is None
        return closed(game, "aborted" if is_unplayed else "expired", now)
    if game.winner == game.mover:
        return _ended(game, "boxes", now)
    least, boxes = game.score[game.mover] + _boxes_forced_on_mover(game), game.board.num_boxes
    winner = DRAW if 2 * least == boxes else game.mover if 2 * least > boxes else 1 - game.mover
    return _ended(_decided(game, winner, now), "time", now)


def _boxes_forced_on_mover(game: Game) -> int:
    """The fewest boxes that the mover takes in any run of legal moves to the end.

    Call a line quiet if it takes no box, and so passes the turn. With no quiet line, the mover
    takes all that is left. Otherwise both can draw quiet lines until the rest falls in one turn,
    which is the opponent's if the number of quiet lines drawn is odd.

    They can choose that number's parity if any quiet line is beside a box that is still joined to
    another box by a free line. That line can be left to take both boxes at once, which costs one
    more quiet line. If no quiet line is, then the number is fixed: all but one of the free sides
    of each such lone box. When it is even, the opponent takes every box but the last.
    """
    board = game.board
    is_free = game.position.lines == 0
    free_sides = np.append(is_free[board.box_lines].sum(axis=1), 0)  # the outside comes last
    is_quiet = is_free & (free_sides[board.line_boxes] != 1).all(axis=1)
    if not is_quiet.any():
        return board.num_boxes - sum(game.score)
    joins_boxes = is_free & (board.line_boxes[:, 1] < board.num_boxes)
    has_quiet_side = is_quiet[board.box_lines].any(axis=1)
    if joins_boxes[board.box_lines[has_quiet_side]].any():
        return 0
    return 0 if (is_quiet.sum() - has_quiet_side.sum()) % 2 else 1


def _decided(game: Game, winner: int, now: float) -> Game:
    if game.winner is not None:
        return game
    if game.bot_seat is None:
        rated = game.both_have_drawn
    else:
        rated = not (game.hints or game.undos or game.levels[game.bot_seat] is None)
    return replace(game, winner=winner, decided=now, rated=rated)


def _ended(game: Game, reason: str, now: float) -> Game:
    game = replace(game, reason=reason, untold=None, blue_address=None, red_address=None)
    return game.timed_from(now)
