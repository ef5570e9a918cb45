"""The ways into a game: an invitation, a bot, or a rematch."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ....core.board import Board
from .. import referee
from ..game import FRIEND, Game
from ..refusals import ConflictError, LimitError, NotYoursError
from ..schema import Standing
from ..settings import Settings
from ..store.queries import START
from ..store.transaction import Transaction
from . import endings

_MOST_RESULTS = 300  # as on the page; older ones weigh next to nothing


class Caller(NamedTuple):
    """A caller's token and address, both hashed."""

    token: str
    address: str


@dataclass(frozen=True)
class Lobby:
    settings: Settings
    level: Callable[[Board, Sequence[tuple[float, float]]], float]

    def standing(self, store: Transaction, player: str, board: Board) -> Standing:
        results = store.results(player, board, _MOST_RESULTS)
        return Standing(player=player, level=self.level(board, results), games=len(results))

    def invite(
        self, store: Transaction, caller: Caller, board: Board, seat: int, invitation: str
    ) -> Game:
        return store.add(replace(self._waiting(store, caller, board, seat), invitation=invitation))

    def face_bot(self, store: Transaction, caller: Caller, game: Game, first: list[int]) -> Game:
        """`first` is the bot's first turn, if it is Blue."""
        game = self._sit(store, caller, replace(game, created=store.now), game.players.index(None))
        return store.add(referee.drawn(game, first, store.now))

    def join(self, store: Transaction, caller: Caller, game_id: str, invitation: str) -> Game:
        player, game = store.player(caller.token), store.game(game_id)
        if not secrets.compare_digest(game.invitation or "", invitation):
            raise NotYoursError("that is not this game's invitation")
        if game.seat_of(player) is not None:
            if game.waiting:
                raise ConflictError("this game is your own: its invitation is for a friend")
            return game
        if None not in game.players:
            raise ConflictError("the seat is taken")
        if game.over:
            fate = "has expired" if game.reason == "expired" else "was taken back"
            raise ConflictError(f"the invitation {fate}")
        return self._take_free_seat(store, caller, game)

    def rematch(
        self, store: Transaction, caller: Caller, game_id: str, bot: tuple[Game, list[int]] | None
    ) -> Game:
        """Between people, the first to ask offers it, and the second accepts."""
        old, seat = endings.own_game(store, caller.token, game_id)
        if not old.over or None in old.players:
            raise ConflictError("a rematch comes after a game that was played")
        if old.rematch and old.rematch_by != 1 - seat:
            return store.game(old.rematch)
        if bot:
            new = self.face_bot(store, caller, replace(bot[0], rematch_of=old.id), bot[1])
            store.save(replace(old, rematch=new.id))
        elif not store.has_player(str(old.players[1 - seat])):
            raise ConflictError("your opponent has gone")
        elif old.rematch:
            new = self._take_free_seat(store, caller, store.game(old.rematch))
            store.save(replace(old, rematch_by=None))
        else:
            offer = self._waiting(store, caller, old.board, 1 - seat)
            new = store.add(replace(offer, rematch_of=old.id))
            store.save(replace(old, rematch=new.id, rematch_by=seat))
        return new

    def admit(self, store: Transaction, player: str, address: str) -> None:
        """Count one more game or search for this caller, or refuse it if that passes a limit.

        Their oldest games against bots make room. A refusal undoes that with the transaction.
        """
        limits = self.settings.limits
        while True:
            usage = store.usage(player, address)
            if usage.starts >= limits.starts:
                raise LimitError(f"an address may start {limits.starts:,} games in an hour")
            if usage.games < limits.games and usage.address_games < limits.address_games:
                break
            spare = [game for game in store.open_games(player) if game.bot_seat is not None]
            if usage.games >= limits.games:
                refusal = f"a player may have {limits.games:,} games open: finish one"
            else:
                refusal = f"an address may have {limits.address_games:,} games open"
                spare = [game for game in spare if address in (game.blue_address, game.red_address)]
            if not spare:
                raise LimitError(refusal)
            endings.close(store, spare[0].id)
        store.add_use(address, START)

    def _waiting(self, store: Transaction, caller: Caller, board: Board, seat: int) -> Game:
        seconds, wait = self.settings.move_seconds, self.settings.wait_seconds
        game = Game(FRIEND, board.rows, board.cols, store.now, seconds=seconds, wait=wait)
        return self._sit(store, caller, game, seat).timed_from(store.now)

    def _take_free_seat(self, store: Transaction, caller: Caller, game: Game) -> Game:
        game = self._sit(store, caller, game, game.players.index(None))
        [game] = store.save(game.timed_from(store.now))
        endings.withdraw(store, game)
        return game

    def _sit(self, store: Transaction, caller: Caller, game: Game, seat: int) -> Game:
        player = store.player(caller.token)
        self.admit(store, player, caller.address)
        level = self.standing(store, player, game.board).level
        return referee.seated(game, seat, player, level, caller.address)
