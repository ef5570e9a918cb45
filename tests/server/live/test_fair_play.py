"""Offers, presence, recovery and hints: on SQLite, and on two servers that share a PostgreSQL."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from live import ROOMY, Player, events, servers, until

from doublecross.export.runtime import load_bundle


@pytest.fixture(scope="module")
def site(new_store, tmp_path_factory, fixtures):
    store, count = new_store()
    flags = fixtures / "bundle-v1-dial", "--games", store, *ROOMY
    with servers(tmp_path_factory.mktemp("site"), count, *flags) as found:
        yield found


@pytest.fixture
def ann(site):
    return Player(site)


@pytest.fixture
def bob(site):
    return Player(site[::-1])


def finished(blue, red):
    return red.do(red.draw(blue.draw(blue.invite(red))), "resign")


def ending(game):
    return game["reason"], game["winner"]


def offer_of(game):
    return game["rematch"], game["rematch_by"]


def wait_for(seen, present):
    return next(game for game in seen if game["present"] == present)


def test_the_clock_runs_once_both_have_drawn(ann, bob):
    first = ann.draw(joined := ann.invite(bob))
    second = bob.draw(first)
    assert [game["clock"] for game in (joined, first, second)] == [False, False, True]
    assert first["deadline"] - second["deadline"] == pytest.approx(3600 - 60, abs=30)
    assert not ann.draw(ann.draw(ann.post("games", bot="low")))["clock"]


@pytest.mark.parametrize("how", ["declined", "withdrawn", "leave", "resign"])
def test_an_offer_is_declined_or_taken_back_and_can_be_made_again(site, ann, bob, how):
    game = finished(ann, bob)
    assert bob.do(game, "decline") == game
    offer = ann.do(game, "rematch")
    with events(site[-1].http, game) as seen, events(site[0].http, offer) as waiting:
        assert offer_of(next(seen)) == (offer["game"], "blue")
        assert next(waiting)["rematch_of"] == game["game"]
        if how in ("leave", "resign"):
            ann.do(offer, how)
        else:
            player = bob if how == "declined" else ann
            assert player.do(game, "decline") == player.do(game, "decline") == ann.read(game)
        assert offer_of(next(seen)) == (None, None)
        assert ending(next(waiting)) == ("declined" if how == "declined" else "withdrawn", None)
    again = bob.do(game, "rematch")
    assert offer_of(ann.read(game)) == (again["game"], "red")
    begun = ann.do(game, "rematch")
    assert offer_of(ann.do(game, "decline")) == (again["game"], None)  # too late
    assert (ann.read(begun), ann.tries(begun, "decline")) == (begun, 409)


@pytest.mark.parametrize("way", ["inviter", "invited", "rematch", "seeker", "sought"])
def test_a_game_that_begins_withdraws_its_players_seeks_and_offers(site, ann, bob, way):
    cy, di = Player(site), Player(site)
    game, with_cy = finished(ann, bob), finished(ann, cy)
    offer, invitation = ann.do(game, "rematch"), ann.post("games")
    if way in ("seeker", "sought"):
        pair = (ann, cy) if way == "sought" else (cy, ann)
        begun = until(lambda: [each.post("seek", board="4x4") for each in pair][-1]["game"])
    else:
        ann.post("seek", board="4x4")
        ann.post("games", bot="low")
        assert ann.read(offer) == offer
        if way == "rematch":
            ann.do(with_cy, "rematch")
            begun = cy.do(with_cy, "rematch")["game"]
        else:
            begun = (ann.invite(cy) if way == "inviter" else cy.invite(ann))["game"]
    assert (ending(ann.read(offer)), offer_of(ann.read(game))) == (
        ("withdrawn", None),
        (None, None),
    )
    assert di.post("seek", board="4x4") == {"game": None}
    assert ann.post("seek", board="4x4")["game"] == begun  # for a page that has not yet heard
    assert not ann.read(invitation)["over"]
    for player in ann, di:
        player.ask("DELETE", "seek")


def test_a_deleted_player_leaves_no_offer_standing(site, ann, bob):
    one, other = finished(ann, bob), finished(ann, bob)
    offers = ann.do(one, "rematch"), bob.do(other, "rematch")
    ann.ask("DELETE", "players/me")
    assert [bob.read(offer)["reason"] for offer in offers] == ["withdrawn", "declined"]
    assert [offer_of(bob.read(game)) for game in (one, other)] == [(None, None)] * 2
    assert bob.read(offers[0])["rematch_of"] is None  # it would link two of her games


def test_a_player_gets_their_own_open_games(site, ann, bob):
    finished(ann, bob), bob.post("games")
    games = [bob.invite(ann), ann.post("games", bot="low"), ann.post("games")]
    assert ann.ask("GET", "players/me/games") == {"games": [ann.read(game) for game in games]}
    assert site[0].http.get("v1/players/me/games").status_code == 401


def test_twenty_abandoned_games_against_bots_block_nothing(ann, bob):
    games = [ann.post("games", bot="low") for _ in range(20)]
    bob.invite(ann), ann.post("games", bot="low")
    assert [ann.read(game)["reason"] for game in games[:3]] == ["left", "left", None]


@pytest.mark.slow
def test_presence_follows_streams_and_polls_at_any_server(site, ann, bob):
    game, http = ann.post("games"), site[-1].http
    assert (game["present"], ann.post("games", bot="low")["present"]) == ([], ["red"])
    with events(site[0].http, game, **Player(site).headers) as seen:
        with events(http, game, **bob.headers):  # he is not yet a player
            with events(http, game, **ann.headers):
                wait_for(seen, ["blue"])
                bob.do(game, "join", invitation=game["invitation"])
                wait_for(seen, ["blue", "red"])
            wait_for(seen, ["red"])
        ann.ask("GET", f"games/{game['game']}")
        wait_for(seen, ["blue", "red"])
        wait_for(seen, [])
    assert http.get(f"v1/games/{game['game']}", headers={"authorization": "Bearer x"}).is_success


@pytest.mark.slow
def test_a_reader_that_is_suspended_stops_counting(site, ann, bob):
    game = ann.invite(bob)
    route = f"v1/games/{game['game']}/events"
    with (
        events(site[0].http, game) as seen,
        site[-1].http.stream("GET", f"{route}?seconds=1", headers=ann.headers) as unread,
    ):
        wait_for(seen, ["blue"])
        wait_for(seen, [])
        assert b"data: " in unread.read()  # it has ended cleanly
    for seconds in "0", "soon", "1e9":
        refused = site[0].http.get(route, params={"seconds": seconds})
        assert (refused.status_code, refused.json()["error"][:17]) == (400, "seconds: expected")


@pytest.mark.slow
def test_the_players_of_a_killed_server_stop_counting(new_store, fixtures, tmp_path):
    with servers(tmp_path, 2, fixtures / "bundle-v1-dial", "--games", new_store()[0]) as site:
        ann, bob = Player(site), Player(site)
        game = ann.invite(bob)
        with events(site[0].http, game, **ann.headers) as seen:
            with events(site[1].http, game, **bob.headers):
                wait_for(seen, ["blue", "red"])
                site[1].kill()
            wait_for(seen, ["blue"])


def test_a_recovery_code_restores_a_player_however_it_is_typed(site, ann, bob):
    def recover(code):
        return site[-1].http.post("v1/players/recover", json={"code": code})

    assert recover("").status_code == 403
    earlier, code = (ann.post("players/me/recovery")["code"] for _ in range(2))
    assert re.fullmatch(r"(\w{4}-){4}\w{4}", code)
    by_hand = code.lower().replace("0", "O").replace("1", "l").replace("-", " \N{EN DASH} ")
    tokens = {ann.token}
    for typed in code, code.replace("-", ""), f" {by_hand}\n":
        found = recover(typed).json()
        assert found["player"] == ann.id
        tokens.add(found["token"])
    assert [recover(wrong).status_code for wrong in (earlier, code[:-1], "\0", 5)] == [403] * 3 + [
        400
    ]

    def answers():
        asked = ({"authorization": f"Bearer {token}"} for token in tokens)
        return [site[0].http.get("v1/players/me", headers=each).status_code for each in asked]

    assert answers() == [200] * 4
    ann.ask("DELETE", "players/me")
    assert (answers(), recover(code).status_code) == ([401] * 4, 403)


@pytest.mark.slow
def test_games_against_a_bot_outlast_a_change_of_bundles(new_store, fixtures, tmp_path):
    old, new, flags = fixtures / "bundle-v1-dial", fixtures / "bundle-v1-coach", ["--games"]
    flags.append(new_store()[0])
    with servers(tmp_path, 1, old, *flags) as [server]:
        ann = Player([server])
        over, game = ann.do(ann.post("games", bot="low"), "resign"), ann.post("games", bot="low")
        server.stop(), server.start(new, old, *flags)
        again = ann.do(over, "rematch")
        assert (again["bot"], again["bundle"]) == ("Low", load_bundle(old).id)
        server.stop(), server.start(new, *flags)
        assert ann.tries(game, "hint") == 409
        game = ann.do(game, "resign")
        assert (game["hints"], game["rated"]) == (0, True)


@pytest.mark.slow
def test_a_deadlock_with_another_servers_moves_is_no_outage(cluster, fixtures, tmp_path):
    """A batch of moves locks its games by id, and `decline` locks a game and then its offer."""
    store, lock = cluster.new_database(), "SELECT 1 FROM games WHERE id = %s FOR UPDATE"
    waits = "SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"
    with servers(tmp_path, 1, fixtures / "bundle-v1-dial", "--games", store) as site:
        ann, bob = Player(site), Player(site)
        offer = ann.do(game := finished(ann, bob), "rematch")
        with ThreadPoolExecutor(1) as pool, psycopg.connect(store) as batch:
            batch.execute("SET deadlock_timeout = '1min'")  # so the server's side is undone
            batch.execute(lock, [offer["game"]])
            declined = pool.submit(bob.do, game, "decline")
            until(lambda: batch.execute(waits).fetchone())
            batch.execute(lock, [game["game"]])
        assert offer_of(declined.result()) == (None, None)
        assert "down" not in site[0].log.read_text()


STEPPED = """
import pathlib
from doublecross.server.live.store.database import Database
clock, step = Database.clock, pathlib.Path({!r})
Database.clock = lambda *arguments: clock(*arguments) + (step.exists() and {})
"""


@pytest.mark.slow
@pytest.mark.parametrize("step", [-3600, 3600])
def test_a_server_notices_a_step_of_the_stores_clock(new_store, fixtures, tmp_path, step):
    (store, count), switch = new_store(), tmp_path / "stepped"
    flags = fixtures / "bundle-v1-dial", "--games", store
    with servers(tmp_path, count, *flags, prelude=STEPPED.format(str(switch), step)) as site:
        ann = Player(site)
        game = ann.post("games")
        with events(site[-1].http, game, **ann.headers) as seen:
            wait_for(seen, ["blue"])  # so the server's tasks have begun
            switch.touch()
            after = next(each for each in seen if each["deadline"] != game["deadline"])
        assert after["deadline"] == pytest.approx(time.time() + step + 3600, abs=60)
