"""Players, and the ways into a game. Each call is one transaction, and none overlaps another."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...core.board import Board
from . import referee
from .game import FRIEND, Game, hashed
from .refusals import ConflictError, LimitError, NotYoursError
from .schema import NewPlayer, Standing
from .settings import Settings
from .store.transaction import PLAYER, START, Transaction

_MOST_RESULTS = 300  # as on the page; older ones weigh next to nothing


class Caller(NamedTuple):
    """Both are hashes."""

    token: str
    address: str


@dataclass(frozen=True)
class Lobby:
    settings: Settings
    level: Callable[[Board, Sequence[tuple[float, float]]], float]

    def new_player(self, store: Transaction, address: str) -> NewPlayer:
        if store.new_players(address) >= (most := self.settings.limits.players):
            raise LimitError(f"an address may have {most:,} new players in an hour")
        store.add_use(address, PLAYER)
        made = NewPlayer(player=f"p{secrets.token_hex(8)}", token=secrets.token_urlsafe(32))
        store.add_player(made.player, hashed(made.token))
        return made

    def standing(self, store: Transaction, player: str, board: Board) -> Standing:
        results = store.results(player, board, _MOST_RESULTS)
        return Standing(player=player, level=self.level(board, results), games=len(results))

    def delete_player(self, store: Transaction, token: str) -> str:
        """They give up their open games, and each of their games goes to a new guest."""
        player, games = store.player(token), []
        for game in store.games_of(player):
            seat = referee.own_seat(game, player)
            if not game.over:
                can_leave = game.bot_seat is not None or game.untold == seat
                game = (referee.leave if can_leave else referee.resign)(game, seat, store.now)
            guest = f"guest-{secrets.token_hex(8)}"
            games.append(referee.seated(game, seat, guest, game.levels[seat], None))
        store.save(*(replace(game, rematch=None) for game in games))
        store.remove_player(player)
        return player

    def invite(
        self, store: Transaction, caller: Caller, board: Board, seat: int, invitation: str | None
    ) -> Game:
        game = Game(FRIEND, board.rows, board.cols, store.now, seconds=self.settings.move_seconds)
        game = replace(game, invitation=invitation, deadline=store.now + self.settings.wait_seconds)
        return store.add(self._sit(store, caller, game, seat))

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
        if not game.waiting:
            raise ConflictError("the invitation has expired" if game.over else "the seat is taken")
        return self._take_free_seat(store, caller, game)

    def rematch(
        self, store: Transaction, caller: Caller, game_id: str, bot: tuple[Game, list[int]] | None
    ) -> Game:
        """Between people, the first to ask offers it, and the second accepts."""
        player, old = store.player(caller.token), store.game(game_id)
        seat = referee.own_seat(old, player)
        if not old.over or None in old.players:
            raise ConflictError("a rematch comes after a game that was played")
        offered = store.find_game(old.rematch) if old.rematch else None
        if offered and not (offered.over and offered.winner is None):
            is_accepted = offered.waiting and offered.seat_of(player) is None
            return self._take_free_seat(store, caller, offered) if is_accepted else offered
        if bot:
            new = self.face_bot(store, caller, *bot)
        elif not store.has_player(str(old.players[1 - seat])):
            raise ConflictError("your opponent has gone")
        else:
            new = self.invite(store, caller, old.board, 1 - seat, None)
        store.save(replace(old, rematch=new.id))
        return new

    def admit(self, store: Transaction, player: str, address: str) -> None:
        """Count one more game of theirs, or a search for one, unless that passes a limit."""
        limits, usage = self.settings.limits, store.usage(player, address)
        if usage.games >= limits.games:
            raise LimitError(f"a player may have {limits.games:,} games open: finish one")
        if usage.address_games >= limits.address_games:
            raise LimitError(f"an address may have {limits.address_games:,} games open")
        if usage.starts >= limits.starts:
            raise LimitError(f"an address may start {limits.starts:,} games in an hour")
        store.add_use(address, START)

    def _take_free_seat(self, store: Transaction, caller: Caller, game: Game) -> Game:
        game = self._sit(store, caller, game, game.players.index(None))
        return store.save(referee.clock_started(game, store.now))[0]

    def _sit(self, store: Transaction, caller: Caller, game: Game, seat: int) -> Game:
        player = store.player(caller.token)
        self.admit(store, player, caller.address)
        level = self.standing(store, player, game.board).level
        return referee.seated(game, seat, player, level, caller.address)
