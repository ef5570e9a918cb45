"""Live play without a server, in a real store whose clocks the test moves."""

import pytest

from doublecross.core.board import Board
from doublecross.server.live import referee, upkeep
from doublecross.server.live.game import BOT, Game, hashed
from doublecross.server.live.lobby import endings, players
from doublecross.server.live.lobby.seating import Caller, Lobby
from doublecross.server.live.lobby.seeking import seek
from doublecross.server.live.settings import Limits, Settings
from doublecross.server.live.store.database import Access, Database
from doublecross.server.live.store.formats import prepare
from doublecross.server.live.store.transaction import Transaction

MOVE_SECONDS, WAIT_SECONDS = 10, 20
SMALL = Board(2, 2)


class World:
    """Use it in a `with`. `now` is the system clock, and `uptime` the monotonic one."""

    def __init__(self, name, now=1e9):
        prepare(name)
        self.database, self.now, self.uptime, self.level = Database(name), now, 0.0, 1.0
        settings = Settings(name, MOVE_SECONDS, WAIT_SECONDS, Limits())
        self.lobby, self.offset = Lobby(settings, lambda *_: self.level), None

    def __enter__(self):
        self._patch = pytest.MonkeyPatch()
        self._patch.setattr(upkeep, "monotonic", lambda: self.uptime)
        return self

    def __exit__(self, *_):
        self._patch.undo()
        self.database.engine.dispose()

    def run(self, job, *arguments):
        with self.database.transaction(Access.ALONE) as connection:
            return job(Transaction(connection, lambda _: self.now, True), *arguments)

    def passes(self, seconds):
        """With a server up."""
        for _ in range(seconds):
            self.jumps(1)

    def jumps(self, seconds):
        """With the store down."""
        self.uptime += seconds
        self.steps(seconds)

    def steps(self, seconds):
        """The system clock alone."""
        self.now += seconds
        self.offset = self.run(upkeep.keep_up, self.offset)

    def caller(self):
        made = self.run(players.new_player, self.lobby.settings.limits, "here")
        return Caller(hashed(made.token), "here")

    def invites(self, caller=None, board=SMALL):
        return self.run(self.lobby.invite, caller or self.caller(), board, 0, "secret")

    def friends(self, lines=(), blue=None, red=None, board=SMALL):
        game = self.run(
            self.lobby.join, red or self.caller(), self.invites(blue, board).id, "secret"
        )
        return self.draws(game, lines)

    def finished(self, blue, red):
        return self.run(endings.resign, red.token, self.friends([0, 1], blue, red).id)

    def rematch(self, caller, game):
        return self.run(self.lobby.rematch, caller, game.id, None)

    def draws(self, game, lines):
        return self.run(Transaction.save, referee.drawn(self.read(game), lines, self.now))[0]

    def against_bot(self, lines, caller=None):
        game = referee.seated(Game(BOT, 2, 2, 0, bot_seat=0), 0, "Juno", 5, None)
        return self.run(self.lobby.face_bot, caller or self.caller(), game, lines)

    def seeks(self, caller, level=1.0):
        self.level = level
        return self.run(seek, self.lobby, caller, SMALL)[0]

    def strangers(self, one, other):
        """Both have heard of their game."""
        self.seeks(one), self.seeks(other)
        return self.seeks(one)

    def read(self, game):
        return self.run(Transaction.find_game, game.id)

    def ending(self, game):
        found = self.read(game)
        return found and (found.reason, found.winner)
