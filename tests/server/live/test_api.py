"""The live routes: on SQLite, and on two servers that share a PostgreSQL."""

import json
import re
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Barrier

import psycopg
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from live import ROOMY, Player, events, play_out, servers, until
from postgresql import PASSWORD
from prometheus_client.parser import text_string_to_metric_families

from doublecross.arena.games.records import Record
from doublecross.core.rules import count_claimed, replay
from doublecross.export.runtime import load_bundle
from doublecross.server.live.store.records import read_records

ROOT = Path(__file__).parents[3]
SHIPPED = ROOT / "checkpoints/bundle"


class Site(list):
    def player(self):
        return Player(self)

    def records(self, game):
        return [r for r in map(json.loads, read_records(self.store)) if r["game"] == game["game"]]

    def everything_stored(self):
        is_file = not self.store.startswith("postgresql")
        with closing((sqlite3 if is_file else psycopg).connect(self.store)) as database:
            tables = "players", "tokens", "deleted", "games", "seeks", "uses", "visits"
            return str([database.execute(f"SELECT * FROM {name}").fetchall() for name in tables])

    def metric(self, name):
        pages = (server.http.get("metrics").text for server in self)
        families = (list(text_string_to_metric_families(page)) for page in pages)
        return [
            sum(s.value for f in each for s in f.samples if s.name == name) for each in families
        ]


@pytest.fixture(scope="module")
def site(new_store, tmp_path_factory, fixtures):
    store, count = new_store()
    small = fixtures / "bundle-v1-dial", fixtures / "bundle-v1-coach"
    flags = "--games", store, "--log", "json", *ROOMY
    with servers(tmp_path_factory.mktemp("site"), count, SHIPPED, *small, *flags) as found:
        site = Site(found)
        site.store = store
        yield site


@pytest.fixture
def ann(site):
    return site.player()


@pytest.fixture
def bob(site):
    return site.player()


def at_once(*jobs):
    gate = Barrier(len(jobs))
    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(lambda job: (gate.wait(), job())[1], jobs))


def test_friends_play_a_game_and_a_watcher_sees_every_line(site, ann, bob):
    opened = ann.post("games", board="2 X 3", seat="Red")
    assert (opened["blue"], opened["red"], opened["board"]) == (
        None,
        ann.id,
        {"rows": 2, "cols": 3},
    )
    with events(site[-1].http, opened) as seen:
        assert next(seen) | {"invitation": opened["invitation"]} == opened
        game = bob.do(opened, "join", invitation=opened["invitation"])
        assert next(seen) == game == ann.read(game)
        assert game["deadline"] == pytest.approx(time.time() + 3600, abs=20)
        while not game["over"]:
            game = {"blue": bob, "red": ann}[game["mover"]].draw(game)
            assert next(seen) == game
    [stored] = site.records(game)
    record = Record.from_row(json.dumps(stored))  # by the other implementation of the rules
    assert (list(record.score), record.winner) == (game["score"], game["winner"])
    assert (record.players, record.people) == ((bob.id, ann.id), (0, 1))
    assert (game["reason"], game["mover"], game["deadline"]) == ("boxes", None, None)


def test_a_stream_resumes_with_what_it_missed(site, ann, bob):
    game = ann.invite(bob)
    later = bob.draw(ann.draw(game))
    with events(site[0].http, game, **{"last-event-id": str(game["version"])}) as seen:
        assert next(seen) == later


def test_only_the_mover_may_draw_and_a_repeat_is_harmless(site, ann, bob):
    game, other = ann.invite(bob), site.player()
    move = {"move": 1, "line": 0}
    for headers in {}, {"authorization": "Bearer nobody"}, {"authorization": ann.token}:
        refused = site[0].http.post(f"v1/games/{game['game']}/moves", json=move, headers=headers)
        assert (refused.status_code, refused.headers["www-authenticate"]) == (401, "Bearer")
    for action in "moves", "resign", "leave", "hint", "undo", "rematch", "decline":
        assert other.tries(game, action, **move) == 403
    assert bob.tries(game, "moves", **move) == ann.tries(game, "moves", move=2, line=0) == 409
    after = ann.do(game, "moves", move=1, line="B1 a1")
    assert ann.do(game, "moves", **move) == after != game
    assert ann.tries(game, "moves", move=1, line=1) == bob.tries(game, "moves", **move) == 409
    for line in 0, 60, -1, 10**30, "a1-b2", True, None:
        assert bob.tries(game, "moves", move=2, line=line) == 400
    assert [bob.tries(game, action) for action in ("hint", "undo", "leave", "rematch")] == [409] * 4
    assert ann.read(game) == after
    for missing in "0" * 24, "a%00b":
        assert ann.tries({"game": missing}, "resign") == 404
        assert ann.send("GET", f"games/{missing}/events").status_code == 404


def test_an_invitation_seats_one_friend(site, ann, bob):
    game = ann.post("games")
    invitation = {"invitation": game["invitation"]}
    assert ann.tries(game, "moves", move=1, line=0) == ann.tries(game, "join", **invitation) == 409
    assert bob.tries(game, "join", invitation="guess") == 403
    assert bob.do(game, "join", **invitation) == bob.do(game, "join", **invitation)
    assert site.player().tries(game, "join", **invitation) == 409
    left = ann.post("games")
    assert (ann.do(left, "leave")["reason"], site.records(left)) == ("left", [])
    assert bob.tries(left, "join", invitation=left["invitation"]) == 409


def test_racing_joins_and_moves_have_one_winner(site, ann):
    racers = [Player(site[n:] + site[:n]) for n in (0, 1) * 3]
    for _ in range(5):
        game = ann.post("games")
        secret = game["invitation"]
        joins = at_once(*(lambda p=p: p.tries(game, "join", invitation=secret) for p in racers))  # noqa: B023
        assert sorted(joins) == [200] + [409] * 5
        assert ann.read(game)["red"] == racers[joins.index(200)].id
        moves = at_once(*(lambda n=n: ann.tries(game, "moves", move=1, line=n) for n in range(6)))  # noqa: B023
        assert sorted(moves) == [200] + [409] * 5
        assert ann.read(game)["moves"] == [moves.index(200)]


@pytest.mark.parametrize("board", ["1x2", "1x3", "1x4"])
def test_racing_seekers_are_each_in_one_game(site, board):
    seekers = [Player(site[n:] + site[:n]) for n in (0, 1) * 4]
    at_once(*(lambda p=p: p.post("seek", board=board) for p in seekers * 2))
    games = [until(lambda p=p: (g := p.post("seek", board=board))["game"] and g) for p in seekers]
    assert all(p.id in (game["blue"], game["red"]) for p, game in zip(seekers, games, strict=True))
    seated = {(game["game"], game[seat]) for game in games for seat in ("blue", "red")}
    assert sorted(player for _, player in seated) == sorted(p.id for p in seekers)
    assert all(site.everything_stored().count(p.id) == 3 for p in seekers)  # player, token, game


def test_a_seeker_meets_only_someone_else_who_still_seeks_that_board(site, ann, bob):
    nobody, waits = {"game": None}, sum(site.metric("doublecross_match_wait_seconds_count"))
    assert ann.post("seek", board="6x6") == ann.post("seek", board="6x6") == nobody
    assert min(site.metric("doublecross_seekers")) >= 1
    assert bob.post("seek", board="6x7") == ann.ask("DELETE", "seek") == nobody
    assert bob.post("seek", board="6x6") == nobody
    playing = site.metric("doublecross_games_in_progress")[0]
    game = ann.post("seek", board="6x6")
    assert ({game["blue"], game["red"]}, game["kind"]) == ({ann.id, bob.id}, "stranger")
    assert sum(site.metric("doublecross_match_wait_seconds_count")) == waits + 2
    assert set(site.metric("doublecross_games_in_progress")) == {playing + 1}
    bob.ask("DELETE", "seek")  # before he had heard of it
    assert (ann.read(game)["reason"], ann.read(game)["winner"]) == ("left", None)


def test_a_rematch_needs_both_and_changes_the_seats(ann, bob):
    game = bob.do(ann.invite(bob), "resign")
    assert (game["winner"], game["reason"], bob.do(game, "resign")) == ("blue", "resigned", game)
    offer = ann.do(game, "rematch")
    assert (offer["blue"], offer["red"], ann.do(game, "rematch")) == (None, ann.id, offer)
    assert bob.read(game)["rematch"] == offer["game"]
    second = ann.do(bob.do(game, "rematch"), "resign")
    assert (second["game"], second["blue"]) == (offer["game"], bob.id)
    one, other = at_once(lambda: ann.do(second, "rematch"), lambda: bob.do(second, "rematch"))
    assert (one["game"], ann.read(one)["blue"], ann.read(one)["red"]) == (
        other["game"],
        ann.id,
        bob.id,
    )


@pytest.mark.slow
def test_the_server_draws_a_bots_lines_and_its_record_repeats_them(site, ann):
    game = play_out(ann.post("games", bot="Level 4.5", seat="red"), ann)
    [record], bundle = site.records(game), load_bundle(SHIPPED)
    assert (record["blue"], record["people"], record["bundle"]) == ("level4.5", ["red"], bundle.id)
    positions, seat, checked = replay(bundle.board, game["moves"]), 0, 0
    for before, after, line in zip(positions, positions[1:], game["moves"], strict=False):
        if seat == 0:
            assert line == bundle.move("level4.5", before.lines, before.lead, record["seed"])
            checked += 1
        seat ^= count_claimed(bundle.board, after.lines) == count_claimed(
            bundle.board, before.lines
        )
    assert checked > 20
    again = ann.do(game, "rematch")
    assert (again["blue"], again["red"], again["moves"]) == (ann.id, "level4.5", [])


def test_a_bot_may_search_and_such_a_game_is_not_rated(site, ann, fixtures):
    coach = load_bundle(fixtures / "bundle-v1-coach").id
    game = play_out(ann.post("games", bot="coach", bundle=coach, search=16, seat="red"), ann)
    assert (game["rated"], site.records(game)[0]["search"]) == (False, 16)
    assert ann.send("POST", "games", bot="level1.5", search=16).status_code == 400


def test_hints_and_undos_are_recorded_and_an_old_move_cannot_land(site, ann):
    game = ann.draw(ann.post("games", bot="juno"), 0)
    hinted = ann.do(game, "hint")
    assert hinted["hint"] not in game["moves"]
    assert ann.do(game, "hint") == hinted
    later = ann.draw(game, hinted["hint"])
    undone = ann.do(later, "undo", undos=0)
    assert undone == ann.do(later, "undo", undos=0)
    assert (undone["moves"], undone["undos"], undone["mover"]) == (game["moves"], 1, "blue")
    assert ann.tries(game, "moves", move=3, line=hinted["hint"]) == 409
    assert ann.tries(game, "undo", move=2) == 409  # the bot's line
    game = ann.do(ann.draw(undone), "resign")
    [record] = site.records(game)
    assert (record["hints"], record["hinted"], record["undos"]) == (1, [3], 1)
    assert (record["forfeit"], game["rated"]) == ({"seat": "blue", "reason": "resigned"}, False)


def test_a_level_follows_games_against_people_and_bots(ann, bob):
    bundle = load_bundle(SHIPPED)
    bob.do(ann.invite(bob), "resign")  # before a line was drawn, which proves nothing
    assert ann.ask("GET", "players/me") == {"player": ann.id, "level": 1, "games": 0}
    bob.do(bob.draw(ann.draw(ann.invite(bob))), "resign")
    assert ann.ask("GET", "players/me")["level"] == bundle.next_level([(1, 1)]) == 2
    ann.do(ann.post("games", bot="halley"), "resign")
    ann.do(bob.draw(ann.draw(ann.invite(bob, board="2x2"))), "resign")
    level = bundle.next_level([(1, 1), (2, 0)])
    assert ann.ask("GET", "players/me") == {"player": ann.id, "level": level, "games": 2}
    assert bob.ask("GET", "players/me?board=2x2")["games"] == 1
    assert bob.invite(ann)["levels"] == [bundle.next_level([(1, 0)]), level] != [1, 2]


def test_a_deleted_players_games_each_belong_to_a_guest(site, ann, bob):
    games = [ann.do(ann.post("games", bot="juno"), "resign"), ann.invite(bob), ann.post("games")]
    ann.do(games[0], "rematch")
    ann.post("seek", board="8x8")
    assert ann.ask("DELETE", "players/me") == {"deleted": ann.id}
    assert ann.send("POST", "games").status_code == 401
    after = [bob.read(game) for game in games]
    assert len({game["blue"] for game in after if game["blue"].startswith("guest-")}) == 3
    assert [(g["reason"], g["rematch"]) for g in after] == [("resigned", None)] * 2 + [
        ("left", None)
    ]
    assert ann.id not in site.everything_stored()
    assert bob.tries(games[1], "rematch") == 409


def test_no_secret_is_stored_logged_or_shown(site, ann, bob):
    opened = ann.post("games")
    game = ann.draw(bob.do(opened, "join", invitation=opened["invitation"]))
    logs = "".join(server.log.read_text() for server in site)
    rows = [json.loads(line) for line in logs.splitlines()]
    assert "/v1/games/{game}/moves" in {row.get("route") for row in rows}
    metrics = site[0].http.get("metrics").text
    everything = logs + metrics + site.everything_stored() + json.dumps(bob.read(game))
    assert game["game"] not in metrics
    for secret in ann.token, bob.token, opened["invitation"], PASSWORD[:4], "'127.0.0.1'":
        assert secret not in everything


VALUES = st.none() | st.booleans() | st.integers() | st.floats(0, 9) | st.text(max_size=5)
KEYS = "board bot seat search bundle rows cols move line undos invitation"


def test_no_body_is_a_server_error(site, ann):
    game = ann.post("games", bot="juno")["game"]
    routes = ["games", "seek", *(f"games/{game}/{each}" for each in ("moves", "undo", "join"))]
    likely = st.sampled_from(["juno", "0x0", "10x10", "a1-b1", "\0", "\ud800", 1, 2**63, [1]])

    @settings(max_examples=100)
    @given(st.sampled_from(routes), st.dictionaries(st.sampled_from(KEYS.split()), VALUES | likely))
    def check(route, body):
        answer = site[0].http.post(f"v1/{route}", content=json.dumps(body), headers=ann.headers)
        assert answer.status_code == 200 or (answer.status_code < 500 and answer.json()["error"])

    check()
    ann.ask("DELETE", "seek")


def test_the_manual_has_every_route_and_its_examples_hold(site, ann):
    manual = (ROOT / "docs/live.md").read_text(encoding="utf-8")
    for route, body, answer in re.findall(
        r"```http\nPOST /v1/(\S+) ?(.*?)\n\n(.*?)```", manual, re.S
    ):
        given = ann.post(route, **json.loads(body or "{}"))
        assert {k: type(v) for k, v in given.items()} == {
            k: type(v) for k, v in json.loads(answer).items()
        }
    paths = site[0].http.get("openapi.json").json()["paths"]
    live = (path for path in paths if re.match("/v1/(games|players|seek)", path))
    served = {
        f"{method.upper()} {path.replace('{game}', 'ID')}"
        for path in live
        for method in paths[path]
    }
    assert set(re.findall(r"(?:GET|POST|DELETE) /v1/[\w/]+", manual)) == served
