"""A store of each format opens whole, on both databases, with its games in progress."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest
from sqlalchemy import MetaData
from world import SMALL, World

from doublecross.server.live.game import hashed
from doublecross.server.live.lobby import endings, players
from doublecross.server.live.lobby.seating import Caller
from doublecross.server.live.schema import shown
from doublecross.server.live.store import formats
from doublecross.server.live.store.database import PATIENCE_SECONDS, Access, Database
from doublecross.server.live.store.records import read_records
from doublecross.server.live.store.tables import FORMAT, FORMAT_TABLE
from doublecross.server.live.store.transaction import Transaction

FIXTURES = {1: "store-v1-open", 2: "store-v2"}


@contextmanager
def connected(name):
    database = Database(name)
    with database.used_once(), database.transaction(Access.ALONE) as connection:
        yield connection


def copy_rows(path, name, number):
    """Into the tables that the migrations up to that format make."""
    with connected(path) as source, connected(name) as target:
        formats.migrate(target, number)
        (tables := MetaData()).reflect(target)
        for table in (each for each in tables.sorted_tables if each.name != FORMAT_TABLE):
            target.execute(table.delete())
            for row in source.execute(table.select()).mappings():
                target.execute(table.insert(), dict(row))


@pytest.fixture(params=range(1, FORMAT + 1))
def old(request, new_store, fixtures, tmp_path):
    folder, name = fixtures / FIXTURES[request.param], new_store()[0]
    path = str(tmp_path / "source.db") if name.startswith("postgresql") else name
    with closing(sqlite3.connect(path)) as database:
        database.executescript((folder / "store.sql").read_text())
    if path != name:
        copy_rows(path, name, request.param)
    old = SimpleNamespace(**json.loads((folder / "expected.json").read_text()))
    old.name, old.format = name, request.param
    old.ann, old.bob = (Caller(hashed(token), "here") for token in old.tokens.values())
    return old


@pytest.fixture
def world(old):
    with World(old.name, old.time) as made:
        yield made


@pytest.fixture
def games(old, world):
    return {key: world.run(Transaction.game, game["game"]) for key, game in old.games.items()}


def test_reading_the_records_leaves_the_format_as_it_is(old):
    before = [json.loads(row) for row in read_records(old.name)]
    for row, record in zip(before, old.records, strict=True):
        assert row.items() >= record.items()
    with connected(old.name) as connection:
        assert formats.stored_format(connection) == old.format
    formats.prepare(old.name)
    assert [json.loads(row) for row in read_records(old.name)] == before


def test_every_game_and_player_is_as_it_was(old, world, games):
    changed = {"taken back": {"rematch", "version"}, "unbegun": {"deadline", "version"}}
    for key, game in games.items():
        now = shown(game).model_dump(mode="json")
        differing = {name for name, value in old.games[key].items() if now[name] != value}
        assert differing == (changed.get(key, set()) if old.format == 1 else set()), key
    ann = world.run(Transaction.player, old.ann.token)
    standing = world.run(world.lobby.standing, ann, SMALL)
    assert (standing.player, standing.games) == (old.standing["player"], old.standing["games"])
    assert len(world.run(Transaction.open_games, ann)) == 5
    assert world.run(Transaction.seek_of, ann).board == "3x3"
    code = getattr(old, "code", None) or world.run(players.new_code, old.ann.token).code
    limits = world.lobby.settings.limits
    assert world.run(players.recover, limits, "here", players.hashed_code(code)).player == ann


def test_a_standing_offer_can_be_declined(old, world, games):
    assert [shown(games[key]).rematch_by for key in ("offered", "accepted")] == ["red", None]
    assert world.run(endings.decline, old.ann.token, games["offered"].id).rematch is None
    assert world.ending(games["offer"]) == ("declined", None)


def test_offers_and_invitations_can_be_taken_up(old, world, games):
    assert world.rematch(old.ann, games["offered"]).id == games["offer"].id
    assert world.rematch(old.ann, games["accepted"]).id == games["rematch"].id
    assert world.rematch(old.bob, games["taken back"]).waiting
    joined = world.run(world.lobby.join, old.bob, games["invitation"].id, hashed(old.invitation))
    assert joined.deadline == world.now + 1800  # as its server was told


def test_games_in_progress_go_on_under_todays_rules(world, games):
    world.jumps(30)
    world.passes(61)
    keys = "running", "strangers", "rematch", "unbegun", "bot"
    expected = [("time", 0), *[("aborted", None)] * 2, *[(None, None)] * 2]
    assert [world.ending(games[key]) for key in keys] == expected
    assert world.read(games["accepted"]).rematch is None
    assert world.read(games["running"]).connected == (False, False)
    world.jumps(3600)
    assert world.ending(games["unbegun"]) == ("aborted", None)


@pytest.mark.slow
@pytest.mark.parametrize("old", [1], indirect=True)
def test_a_second_server_waits_for_a_long_migration(old):
    with ThreadPoolExecutor(1) as pool:
        with connected(old.name) as connection:
            second = pool.submit(formats.prepare, old.name)
            assert not wait([second], PATIENCE_SECONDS + 1).done
            formats.migrate(connection, FORMAT)
        second.result()


def test_a_migration_that_fails_changes_nothing(old):
    def everything():
        with connected(old.name) as connection:
            (tables := MetaData()).reflect(connection)
            return {
                name: connection.execute(each.select()).all()
                for name, each in tables.tables.items()
            }

    before = everything()
    with pytest.raises(KeyboardInterrupt), connected(old.name) as connection:
        formats.migrate(connection, FORMAT)
        raise KeyboardInterrupt
    assert everything() == before
