"""Pairing strangers, by board and by level."""

import secrets
from dataclasses import replace

from ....core.board import Board
from .. import referee
from ..game import STRANGER, Game
from ..store.transaction import Seek, Transaction
from . import endings
from .seating import Caller, Lobby

PRESENT_SECONDS = 3  # a seeker asks every second, and has gone after this long
FORGOTTEN_SECONDS = 30
_FIRST_WINDOW, _LEVELS_A_SECOND = 1.0, 0.25


def seek(
    store: Transaction, lobby: Lobby, caller: Caller, board: Board
) -> tuple[Game | None, list[float]]:
    """The caller's game with a stranger, if they have one; and for a new one, both their waits.

    If their seek was withdrawn because another game began, they get that game.
    """
    player = store.player(caller.token)
    if game := _game_with_stranger(store, player):
        told = referee.arrived(game, referee.own_seat(game, player))
        return game if told is game else store.save(told)[0], []
    own = store.seek_of(player)
    if own and own.game and (begun := store.find_game(own.game)) and not begun.over:
        return begun, []
    store.remove_seek(player)
    if own is None or own.game or own.board != str(board):
        lobby.admit(store, player, caller.address)
        level = lobby.standing(store, player, board).level
        own = Seek(player, caller.address, str(board), level, store.now, store.now)
    present = store.seeks(str(board), store.now - PRESENT_SECONDS)
    fitting = [other for other in present if _suits(own, other, store.now)]
    if not fitting:
        store.add_seek(own._replace(seen=store.now))
        return None, []
    other = min(fitting, key=lambda each: (abs(each.level - own.level), each.since))
    store.remove_seek(other.player)
    game = Game(STRANGER, board.rows, board.cols, store.now, seconds=lobby.settings.move_seconds)
    seat = secrets.randbelow(2)
    for place, seeker in (seat, own), (1 - seat, other):
        game = referee.seated(game, place, seeker.player, seeker.level, seeker.address)
    game = store.add(replace(game, untold=1 - seat).timed_from(store.now))
    endings.withdraw(store, game)
    return game, [store.now - own.since, store.now - other.since]


def stop_seeking(store: Transaction, token: str) -> None:
    """A game that was found for them, and of which they have not heard, is called off."""
    player = store.player(token)
    store.remove_seek(player)
    game = _game_with_stranger(store, player)
    if game and game.untold == referee.own_seat(game, player):
        endings.close(store, game.id)


def _game_with_stranger(store: Transaction, player: str) -> Game | None:
    ids = [game.id for game in store.open_games(player) if game.kind == STRANGER]
    return next((game for game in store.games(ids).values() if not game.over), None)


def _suits(one: Seek, other: Seek, now: float) -> bool:
    """Whether two seekers are near enough in level.

    The narrower of their two windows applies, so a newcomer never meets an expert who has waited.
    """
    waited = now - max(one.since, other.since)
    return abs(one.level - other.level) <= _FIRST_WINDOW + _LEVELS_A_SECOND * waited
