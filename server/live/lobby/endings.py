"""Every end of a game but its last line, and what follows from it in the store."""

from collections.abc import Iterable
from dataclasses import replace

from .. import referee, results
from ..game import Game
from ..refusals import ConflictError
from ..store.transaction import Transaction


def resign(store: Transaction, token: str, game_id: str) -> Game:
    game, seat = own_game(store, token, game_id)
    if game.waiting:
        return close(store, game.id)
    if game.reason == "resigned" and game.winner != seat:
        return game
    referee.check_open(game)
    return _save(store, [results.resigned(game, seat, store.now)])[0]


def leave(store: Transaction, token: str, game_id: str) -> Game:
    game, seat = own_game(store, token, game_id)
    if game.over:
        return game
    if not _may_leave(game, seat):
        raise ConflictError("a game with a person cannot be left: resign it")
    return close(store, game.id)


def decline(store: Transaction, token: str, game_id: str) -> Game:
    """Turn down the rematch that is offered after this game, or take back one's own offer."""
    game, seat = own_game(store, token, game_id)
    if not game.over:
        raise ConflictError("the game is not over, so there is no rematch to decline")
    _end_offer(store, game, seat)
    return store.game(game_id)


def withdraw(store: Transaction, begun: Game) -> None:
    """Withdraw the players' searches and offers of a rematch. Their invitations stay open."""
    for player in map(str, begun.players):
        store.withdraw_seek(player, begun.id)
        for game in store.open_games(player):
            if game.waiting and game.rematch_of:
                close(store, game.id)


def give_up(store: Transaction, game: Game, seat: int) -> None:
    """For a player who is deleted: end the game if it is open, and any offer that follows it."""
    if game.over:
        _end_offer(store, game, seat)
    elif _may_leave(game, seat):
        close(store, game.id)
    else:
        _save(store, [results.resigned(game, seat, store.now)])


def close(store: Transaction, game_id: str) -> Game:
    """End a game that its player leaves, if no other person is waiting in it."""
    if (game := store.game(game_id)).over:  # a last line may have come since the caller looked
        return game
    reason = "withdrawn" if game.waiting and game.rematch_of else "left"
    return _save(store, [results.closed(game, reason, store.now)])[0]


def time_out(store: Transaction, due: Iterable[Game]) -> list[Game]:
    return _save(store, [results.timed_out(game, store.now) for game in due])


def own_game(store: Transaction, token: str, game_id: str) -> tuple[Game, int]:
    player, game = store.player(token), store.game(game_id)
    return game, referee.own_seat(game, player)


def _may_leave(game: Game, seat: int) -> bool:
    """A seeker may also leave a game of which they had not yet heard."""
    return game.bot_seat is not None or game.waiting or game.untold == seat


def _end_offer(store: Transaction, finished: Game, seat: int) -> None:
    if finished.rematch_by is not None:
        reason = "withdrawn" if finished.rematch_by == seat else "declined"
        _save(store, [results.closed(store.game(str(finished.rematch)), reason, store.now)])


def _save(store: Transaction, ended: list[Game]) -> list[Game]:
    """After a rematch that ends with no result, either player may offer another."""
    void = {game.id: game.rematch_of for game in ended if game.winner is None and game.rematch_of}
    earlier = [game for game in store.games(void.values()).values() if game.rematch in void]
    store.save(*(replace(game, rematch=None, rematch_by=None) for game in earlier))
    return store.save(*ended)
