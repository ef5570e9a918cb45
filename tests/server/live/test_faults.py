"""Stores that are full, read-only, deaf or unusually set up, and what the operator is told."""

import json
import sys
import time

import psutil
import pytest
from live import ROOMY, Player, events, servers, until
from postgresql import PASSWORD, pgbouncer
from programs import program

from doublecross.server.live.store.database import Access, Database
from doublecross.server.live.store.formats import prepare

pytestmark = pytest.mark.slow

UP, DOWN = "doublecross_store_up", "The store is down"
END_SESSIONS = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE"
# Windows's loop cannot watch a socket for a library.
PROACTOR = """
import asyncio, uvicorn

class Loop(asyncio.SelectorEventLoop):
    def add_reader(self, *_):
        raise NotImplementedError
    add_writer = add_reader

uvicorn.Config.get_loop_factory = lambda _: Loop
"""
# As on a full disk, what needs a new page fails, and every other write succeeds.
NO_NEW_PAGES = """
import os, sqlalchemy

@sqlalchemy.event.listens_for(sqlalchemy.Engine, "begin")
def limit(connection):
    most = 1 if os.path.exists({flag!r}) else 10**9
    connection.exec_driver_sql(f"PRAGMA max_page_count = {{most}}")
"""


@pytest.fixture
def bundle(fixtures):
    return fixtures / "bundle-v1-dial"


def told(server):
    """The start of each line for the operator, after the two with which a server starts."""
    return [line.partition(":")[0] for line in server.log.read_text().splitlines()[2:]]


def assert_it_stays_down(server, write, cause):
    for _ in range(15):  # the server tries the store again every second
        write()
        assert server.metric(UP) == 0
        time.sleep(0.2)
    assert told(server) == [DOWN]
    assert cause in server.log.read_text()


def assert_it_comes_back(server):
    until(lambda: server.metric(UP) == 1)
    Player([server]).post("games")
    assert told(server) == [DOWN, "The store is back."]


def assert_moves_reach_the_other_server(site):
    ann, bob = Player(site[:1]), Player(site[1:])
    game = ann.invite(bob)
    with events(site[0].http, game) as seen:
        assert next(seen) == game
        for player in [ann, bob] * 4:  # enough for psycopg to prepare its statements
            game = player.draw(game)
            assert game in seen
    return bob.do(game, "resign")


def new_role(cluster, store):
    """One that may use this store's tables, and no more. Returns its name and its URL."""
    role = store.rpartition("/")[2]
    cluster.execute(
        f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'",
        f"GRANT pg_read_all_data, pg_write_all_data TO {role}",
        f"REVOKE TEMPORARY ON DATABASE {role} FROM PUBLIC",
    )
    prepare(store)
    return role, store.replace("//dots:", f"//{role}:")


def test_a_full_disk_is_down_though_small_writes_succeed(bundle, tmp_path):
    flags, flag = ("--games", tmp_path / "games.db", *ROOMY), tmp_path / "full"
    prelude = NO_NEW_PAGES.format(flag=str(flag))
    with servers(tmp_path, 1, bundle, *flags, prelude=prelude) as [server]:
        ann = Player([server])
        flag.touch()
        assert any(server.http.post("v1/players").status_code == 503 for _ in range(1000))
        assert_it_stays_down(server, lambda: ann.ask("DELETE", "seek"), "disk is full")
        flag.unlink()
        assert_it_comes_back(server)


@pytest.mark.skipif(sys.platform != "linux", reason="it limits another process's files")
def test_a_disk_that_refuses_writes_shows_while_nobody_plays(bundle, tmp_path):
    with servers(tmp_path, 1, bundle, "--games", tmp_path / "games.db") as [server]:
        ann = Player([server])
        game, process = ann.post("games"), psutil.Process(server.process.pid)
        assert server.metric(UP) == 1
        usual = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (4096, usual[1]))
        assert_it_stays_down(server, lambda: ann.read(game), "disk I/O error")
        process.rlimit(psutil.RLIMIT_FSIZE, usual)
        assert_it_comes_back(server)


def test_a_read_only_postgresql_is_down_until_it_takes_writes(cluster, bundle, tmp_path):
    name = (store := cluster.new_database()).rpartition("/")[2]
    with servers(tmp_path, 1, bundle, "--games", store) as [server]:
        game = (ann := Player([server])).post("games")
        cluster.execute(
            f"ALTER DATABASE {name} SET default_transaction_read_only = on",
            f"{END_SESSIONS} datname = '{name}'",
        )
        until(lambda: server.http.post("v1/players").is_error)

        def read_and_write():
            assert server.http.post("v1/players").status_code == 503
            assert ann.read(game)["game"] == game["game"]

        assert_it_stays_down(server, read_and_write, "")
        cluster.execute(f"ALTER DATABASE {name} RESET default_transaction_read_only")
        assert_it_comes_back(server)


def test_a_listener_that_keeps_failing_is_logged_and_moves_still_arrive(cluster, bundle, tmp_path):
    role, store = new_role(cluster, own := cluster.new_database())
    (tmp_path / "other").mkdir()
    with (
        servers(tmp_path, 1, bundle, "--games", store) as [deaf],
        servers(tmp_path / "other", 1, bundle, "--games", own) as [other],
    ):
        assert_moves_reach_the_other_server([deaf, other])
        cluster.execute(f"ALTER ROLE {role} NOLOGIN")

        def is_told():
            cluster.execute(f"{END_SESSIONS} usename = '{role}' AND query LIKE 'LISTEN %'")
            return told(deaf)

        until(is_told, 20)
        assert_moves_reach_the_other_server([deaf, other])
        assert deaf.metric(UP) == 1
        cluster.execute(f"ALTER ROLE {role} LOGIN")
        until(lambda: len(told(deaf)) > 1)
    assert told(deaf) == [
        "This server cannot hear of other servers' moves, and polls",
        "This server hears of other servers' moves again.",
    ]
    assert "not permitted to log in" in deaf.log.read_text()


def test_servers_hear_each_other_on_a_loop_like_windowss(cluster, bundle, tmp_path):
    with servers(tmp_path, 2, bundle, "--games", cluster.new_database(), prelude=PROACTOR) as site:
        assert_moves_reach_the_other_server(site)
    assert told(site[0]) == []


def test_a_sql_ascii_database_is_served_and_read(cli, cluster, bundle, tmp_path):
    store = cluster.new_database("ENCODING SQL_ASCII LOCALE 'C' TEMPLATE template0")
    with servers(tmp_path, 2, bundle, "--games", store) as site:
        game = assert_moves_reach_the_other_server(site)
    assert cli("games", store, "--out", "games.jsonl")[0] == 0
    assert json.loads((tmp_path / "games.jsonl").read_text())["blue"] == game["blue"]


def test_pgbouncer_works_in_session_mode(cli, cluster, bundle, tmp_path):
    with pgbouncer(program("pgbouncer"), cluster, "session") as port:
        store = cluster.new_database().replace(f":{cluster.port}/", f":{port}/")
        with servers(tmp_path, 2, bundle, "--games", store) as site:
            assert_moves_reach_the_other_server(site)
            assert site[0].metric(UP) == 1
        assert told(site[0]) == []
        assert cli("games", store, "--out", "games.jsonl")[1] == "Wrote 1 game to games.jsonl\n"
        assert timeouts(store) == ("4s", "20s")


def test_a_server_behind_pgbouncer_outlasts_its_database_and_can_be_stopped(
    cluster, bundle, tmp_path
):
    with pgbouncer(program("pgbouncer"), cluster, "session") as port:
        store = cluster.new_database().replace(f":{cluster.port}/", f":{port}/")
        with servers(tmp_path, 1, bundle, "--games", store) as [server]:
            with cluster.down():
                until(lambda: told(server))
            assert_it_comes_back(server)
            with cluster.down():
                for _ in range(2):
                    assert server.http.post("v1/players").status_code == 503
                assert server.stop() == 0  # PgBouncer would hold a query for two minutes


def test_pgbouncer_is_refused_in_transaction_mode(refused, cluster, bundle):
    with pgbouncer(program("pgbouncer"), cluster, "transaction") as port:
        store = cluster.new_database().replace(f":{cluster.port}/", f":{port}/")
        assert "session mode" in refused("serve", bundle, "--port", "0", "--games", store)


def timeouts(store):
    database = Database(store)
    with database.used_once(), database.transaction(Access.READ) as connection:
        names = "lock_timeout", "idle_in_transaction_session_timeout"
        return tuple(connection.exec_driver_sql(f"SHOW {name}").scalar() for name in names)


def test_the_operators_options_prevail(cluster):
    assert timeouts(f"{cluster.new_database()}?options=-c%20lock_timeout%3D9s") == ("9s", "20s")
