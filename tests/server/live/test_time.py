"""Clocks, expiry and matching, in a real store whose clock the test moves."""

from dataclasses import replace

import pytest
from world import MOVE_SECONDS, WAIT_SECONDS, World

from doublecross.core.board import Board
from doublecross.server.live import referee
from doublecross.server.live.game import DAY, DRAW, SECONDS_TO_PLAY_OUT
from doublecross.server.live.lobby import players
from doublecross.server.live.presence import DEAD_SECONDS, store_visits
from doublecross.server.live.refusals import ConflictError, LimitError
from doublecross.server.live.schema import shown
from doublecross.server.live.settings import Limits, Settings
from doublecross.server.live.store.transaction import Transaction, Visit

BLUE_HAS_THREE = [0, 1, 4, 5, 6, 8, 9, 2, 7, 3, 10]  # of the four boxes of 2x2, and is to move
OPEN, HOUR = (None, None), 3600


@pytest.fixture
def world(new_store):
    with World(new_store()[0]) as made:
        yield made


def limit(world, **limits):
    settings = replace(world.lobby.settings, limits=Limits(**limits))
    world.lobby = replace(world.lobby, settings=settings)


def test_whoever_runs_out_of_time_loses_unless_they_have_won(world):
    left, won = world.friends([0, 1, 2]), world.friends(BLUE_HAS_THREE)
    assert (won.score, won.mover, shown(left).clock) == ((3, 0), 0, True)
    world.passes(9)
    assert world.ending(left) == OPEN
    world.passes(1)
    assert (world.ending(left), world.ending(won)) == (("time", 0), ("boxes", 0))
    assert [shown(world.read(game)).out_of_time for game in (left, won)] == ["red", None]


def test_the_clock_gives_no_win_that_the_board_could_not(world):
    wins = world.friends([0, 3, 6, 7, 1, 4, 2, 5, 9], board=Board(1, 3))
    draws = world.friends([0, 2, 1, 4, 5, 3], board=Board(1, 2))
    assert [(game.score, game.mover) for game in (wins, draws)] == [((0, 1), 0), ((1, 0), 1)]
    world.passes(MOVE_SECONDS)
    assert (world.ending(wins), world.ending(draws)) == (("time", 0), ("time", DRAW))
    assert [shown(world.read(game)).out_of_time for game in (wins, draws)] == ["blue", "red"]
    assert world.read(wins).rated


@pytest.mark.parametrize("lines", [[], [0]])
def test_friends_have_as_long_as_an_invitation_for_a_first_line(world, lines):
    game = world.friends(lines)
    assert (shown(game).clock, game.deadline) == (False, world.now + WAIT_SECONDS)
    world.passes(WAIT_SECONDS - 1)
    assert world.ending(game) == OPEN
    world.passes(1)
    assert world.ending(game) == ("aborted", None)


@pytest.mark.parametrize("lines", [[], [0]])
def test_strangers_and_a_rematch_have_one_moves_time_and_nobody_loses(world, lines):
    ann, bob = world.caller(), world.caller()
    first = world.finished(ann, bob)
    world.rematch(ann, first)
    games = world.rematch(bob, first), world.strangers(world.caller(), world.caller())
    games = [world.draws(game, lines) for game in games]
    world.passes(MOVE_SECONDS - 1)
    assert [world.ending(game) for game in games] == [OPEN] * 2
    world.passes(1)
    assert [world.ending(game) for game in games] == [("aborted", None)] * 2
    assert world.read(first).rematch is None
    assert world.rematch(bob, games[0]).waiting


def test_an_offer_that_expires_can_be_made_again(world):
    ann, bob = world.caller(), world.caller()
    game = world.finished(ann, bob)
    offer = world.rematch(ann, game)
    world.passes(WAIT_SECONDS)
    assert world.ending(offer) == ("expired", None)
    assert (world.read(game).rematch, world.read(game).rematch_by) == OPEN
    assert world.rematch(bob, game).waiting


@pytest.mark.parametrize("down", [2, 500])
def test_time_with_no_server_counts_against_nobody(world, down):
    games = world.friends([0, 1]), world.strangers(world.caller(), world.caller())
    world.passes(9)
    world.jumps(down)
    world.passes(9)
    assert [world.ending(game) for game in games] == [OPEN] * 2
    world.passes(1)
    assert [world.ending(game) for game in games] == [("time", 1), ("aborted", None)]


@pytest.mark.parametrize("step", [-HOUR, HOUR, -30, 30])
@pytest.mark.parametrize("is_busy", [False, True])
def test_a_step_of_the_system_clock_neither_stops_nor_ends_a_wait(world, step, is_busy):
    running = world.friends([0, 1]) if is_busy else None
    invited, decided = world.invites(), world.against_bot(BLUE_HAS_THREE)
    world.passes(5)
    world.steps(step)
    world.passes(MOVE_SECONDS - 1)
    assert not running or world.ending(running) == OPEN
    world.passes(1)
    assert not running or world.ending(running) == ("time", 1)
    assert (world.ending(invited), world.ending(decided)) == (OPEN, (None, 0))
    world.passes(WAIT_SECONDS - MOVE_SECONDS)
    assert world.ending(invited) == ("expired", None)
    world.jumps(SECONDS_TO_PLAY_OUT)
    assert world.ending(decided) == ("boxes", 0)


@pytest.mark.parametrize("step", [-HOUR, HOUR])
def test_a_line_drawn_just_after_a_step_keeps_its_time(world, step):
    game = world.friends([0, 1])
    world.passes(1)
    world.now += step
    world.draws(game, [2])
    world.passes(MOVE_SECONDS)
    assert world.ending(game) == OPEN


def test_a_step_back_while_no_server_runs_is_noticed(world):
    invited = world.invites()
    world.passes(1)
    world.offset = None  # as in a new process
    world.steps(-HOUR)
    world.passes(WAIT_SECONDS)
    assert world.ending(invited) == ("expired", None)


@pytest.mark.parametrize("step", [-HOUR, HOUR])
def test_matching_goes_on_through_a_step(world, step):
    gone, low, high = (world.caller() for _ in range(3))
    world.passes(1)
    assert world.seeks(gone, 9) is world.seeks(low, 1) is world.seeks(high, 3) is None
    world.steps(step)
    for _ in range(4):
        assert world.seeks(low, 1) is world.seeks(high, 3) is None
        world.passes(1)
    assert set(world.seeks(low).levels) == {1, 3}
    assert world.seeks(world.caller(), 9) is None


def test_limits_and_presence_lapse_on_time_after_a_step_back(world):
    limit(world, players=2)
    ann = world.caller()
    game = world.friends(blue=ann)
    world.run(store_visits, "worker", {Visit(game.id, ann.token)})
    world.passes(1)
    world.steps(-HOUR)
    assert world.read(game).connected == (True, False)
    world.passes(DEAD_SECONDS + 1)
    assert world.read(game).connected == (False, False)
    world.jumps(HOUR)
    assert world.caller()


def test_games_that_are_left_expire_and_only_a_result_stays(world):
    waiting = world.invites()
    left, decided = world.against_bot([0]), world.against_bot(BLUE_HAS_THREE)
    with pytest.raises(ConflictError, match="decided"):
        referee.undo(decided, 1, world.now, None, None)
    world.jumps(20)
    assert world.ending(waiting) == ("expired", None)
    world.jumps(580)
    assert (world.ending(decided), world.ending(left)) == (("boxes", 0), (None, None))
    world.jumps(DAY)
    assert (world.ending(waiting), world.ending(left)) == (None, ("expired", None))
    world.jumps(DAY)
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
    assert world.ending(game) == OPEN


def test_a_seeker_who_opens_their_game_has_heard_of_it(world):
    world.lobby = replace(world.lobby, settings=Settings("", move_seconds=60))
    world.seeks(ann := world.caller())
    game = world.seeks(world.caller())
    world.run(store_visits, "worker", {Visit(game.id, ann.token)})
    world.passes(11)
    assert world.ending(game) == OPEN


def test_presence_writes_nothing_for_those_who_stay(world):
    ann, bob = world.caller(), world.caller()
    game = world.friends([0, 1], ann, bob)
    visits = {Visit(game.id, ann.token), Visit(game.id, bob.token)}
    world.run(store_visits, "worker", visits)
    before = world.read(game)
    for _ in range(DEAD_SECONDS + 2):
        world.passes(1)
        world.run(store_visits, "worker", visits)
    assert (world.read(game), before.connected) == (before, (True, True))
    world.jumps(DEAD_SECONDS + 1), world.passes(1)  # the worker stalls, and is taken for dead
    assert world.read(game).connected == (False, False)
    world.run(store_visits, "worker", visits)
    assert world.read(game).connected == (True, True)


def test_a_player_is_present_while_any_worker_has_them(world):
    game = world.friends(blue=(ann := world.caller()))
    for worker in "one", "two":
        world.run(store_visits, worker, {Visit(game.id, ann.token)})
    world.run(store_visits, "one", set())
    assert world.read(game).connected == (True, False)
    world.run(store_visits, "two", set())
    assert world.read(game).connected == (False, False)


def test_the_oldest_game_against_a_bot_makes_room(world):
    limit(world, games=4, address_games=5)
    ann, games = world.caller(), []
    invited = world.invites(ann)
    for lines in BLUE_HAS_THREE, [0], [1], [2]:
        world.passes(1)
        games.append(world.against_bot(lines, ann))
    assert [world.ending(game) for game in games] == [("boxes", 0), OPEN, OPEN, OPEN]
    assert world.seeks(ann) is None
    assert [world.ending(game) for game in games[1:]] == [("left", None), OPEN, OPEN]
    world.invites(bob := world.caller())
    with pytest.raises(LimitError, match="an address"):
        world.invites(bob)  # Ann's games are not his to close
    with pytest.raises(ConflictError):
        world.run(world.lobby.join, ann, invited.id, "secret")
    assert [world.ending(game) for game in (invited, *games[2:])] == [OPEN] * 3
    world.invites(ann), world.invites(ann)
    with pytest.raises(LimitError, match="a player"):
        world.invites(ann)


def test_a_deleted_player_leaves_even_more_games_than_one_request_takes(world, monkeypatch):
    monkeypatch.setattr(players, "GAMES_AT_ONCE", 2)
    ann, bob = world.caller(), world.caller()
    games = [world.finished(*pair) for pair in [(ann, bob), (bob, ann)] * 3]
    offers = [world.rematch(bob, game) for game in games]
    name = world.run(players.delete_player, ann.token)
    assert sum(name in world.read(game).players for game in games) == 4
    world.passes(3)
    assert not any(name in world.read(game).players for game in games)
    assert {world.ending(offer) for offer in offers} == {("declined", None)}
    assert world.run(Transaction.next_to_forget) is None


def test_an_address_may_have_new_players_again_after_an_hour(world):
    limit(world, players=5)
    for _ in range(5):
        world.run(players.delete_player, world.caller().token)
    world.jumps(3599)
    with pytest.raises(LimitError):
        world.caller()
    world.jumps(2)
    assert world.caller()


def test_an_address_may_try_only_so_many_recovery_codes(world):
    limits, code = Limits(recoveries=3), world.run(players.new_code, world.caller().token).code
    for _ in range(3):
        assert world.run(players.recover, limits, "here", "wrong") is None
    with pytest.raises(LimitError, match="3 recovery codes"):
        world.run(players.recover, limits, "here", players.hashed_code(code))
    assert world.run(players.recover, limits, "there", players.hashed_code(code))
