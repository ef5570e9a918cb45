"""Clocks, expiry and matching, in a real store whose clock the test moves."""

from dataclasses import replace

import pytest

from doublecross.core.board import Board
from doublecross.server.live import referee
from doublecross.server.live.game import BOT, Game, hashed
from doublecross.server.live.lobby import Caller, Lobby
from doublecross.server.live.refusals import ConflictError, LimitError
from doublecross.server.live.seeking import seek
from doublecross.server.live.settings import Limits, Settings
from doublecross.server.live.store.database import Access, Database
from doublecross.server.live.store.formats import prepare
from doublecross.server.live.store.transaction import Transaction
from doublecross.server.live.upkeep import keep_up

BLUE_HAS_THREE = [0, 1, 4, 5, 6, 8, 9, 2, 7, 3, 10]  # of the four boxes of 2x2, and is to move


class World:
    def __init__(self, name):
        prepare(name)
        self.database, self.now, self.level = Database(name), 1e9, 1.0
        settings = Settings(name, move_seconds=10, wait_seconds=20, limits=Limits(players=5))
        self.lobby = Lobby(settings, lambda *_: self.level)

    def run(self, job, *arguments):
        with self.database.transaction(Access.ALONE) as connection:
            return job(Transaction(connection, lambda _: self.now, True), *arguments)

    def passes(self, seconds):
        """With a server up."""
        for _ in range(seconds):
            self.now += 1
            self.run(keep_up)

    def jumps(self, seconds):
        self.now += seconds
        self.run(keep_up)

    def caller(self):
        return Caller(hashed(self.run(self.lobby.new_player, "here").token), "here")

    def friends(self, lines=()):
        game = self.run(self.lobby.invite, self.caller(), Board(2, 2), 0, "secret")
        game = self.run(self.lobby.join, self.caller(), game.id, "secret")
        return self.run(Transaction.save, referee.drawn(game, lines, self.now))[0]

    def against_bot(self, lines):
        game = referee.seated(Game(BOT, 2, 2, 0, bot_seat=0), 0, "Juno", 5, None)
        return self.run(self.lobby.face_bot, self.caller(), game, lines)

    def seeks(self, caller, level=1.0):
        self.level = level
        return self.run(seek, self.lobby, caller, Board(2, 2))[0]

    def ending(self, game):
        found = self.run(Transaction.find_game, game.id)
        return found and (found.reason, found.winner)


@pytest.fixture
def world(new_store):
    made = World(new_store()[0])
    yield made
    made.database.engine.dispose()


def test_whoever_runs_out_of_time_loses_unless_they_have_won(world):
    left, won = world.friends([0]), world.friends(BLUE_HAS_THREE)
    assert (won.score, won.mover) == ((3, 0), 0)
    world.passes(9)
    assert world.ending(left) == (None, None)
    world.passes(1)
    assert (world.ending(left), world.ending(won)) == (("time", 0), ("boxes", 0))


@pytest.mark.parametrize("down", [2, 500])
def test_time_with_no_server_counts_against_nobody(world, down):
    game = world.friends()
    world.passes(9)
    world.jumps(down)
    world.passes(9)
    assert world.ending(game) == (None, None)
    world.passes(1)
    assert world.ending(game) == ("time", 1)


def test_games_that_are_left_expire_and_only_a_result_stays(world):
    waiting = world.run(world.lobby.invite, world.caller(), Board(2, 2), 0, "secret")
    left, decided = world.against_bot([0]), world.against_bot(BLUE_HAS_THREE)
    with pytest.raises(ConflictError, match="decided"):
        referee.undo(decided, 1, world.now, None, None)
    world.jumps(20)
    assert world.ending(waiting) == ("expired", None)
    world.jumps(580)
    assert (world.ending(decided), world.ending(left)) == (("boxes", 0), (None, None))
    world.jumps(referee.DAY)
    assert (world.ending(waiting), world.ending(left)) == (None, ("expired", None))
    world.jumps(referee.DAY)
    assert (world.ending(left), world.ending(decided)) == (None, ("boxes", 0))


def test_the_window_widens_as_both_wait(world):
    low, high = world.caller(), world.caller()
    for _ in range(10):
        world.passes(1)
        assert world.seeks(high, 4) is None
    for _ in range(8):
        assert world.seeks(low, 1) is world.seeks(high) is None
        world.passes(1)
    assert set(world.seeks(low).levels) == {1, 4}


def test_the_nearest_level_is_taken(world):
    assert world.seeks(world.caller(), 2.1) is world.seeks(world.caller(), 3.5) is None
    assert set(world.seeks(world.caller(), 3).levels) == {3, 3.5}


def test_nobody_is_left_with_someone_who_has_gone(world):
    gone, going, staying = (world.caller() for _ in range(3))
    world.lobby = replace(world.lobby, settings=Settings("", move_seconds=60))
    world.seeks(gone)
    world.passes(4)
    assert world.seeks(going) is None
    called_off = world.seeks(staying)
    world.passes(10)
    assert world.ending(called_off) == ("expired", None)
    assert world.seeks(staying) is None
    game = world.seeks(gone)
    assert world.seeks(staying).id == game.id
    world.passes(11)
    assert world.ending(game) == (None, None)


def test_an_address_may_have_new_players_again_after_an_hour(world):
    for _ in range(5):
        world.run(world.lobby.delete_player, world.caller().token)
    world.jumps(3599)
    with pytest.raises(LimitError):
        world.caller()
    world.jumps(2)
    assert world.caller()
