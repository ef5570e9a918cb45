"""The store's format, its names and passwords, and the commands that read it."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from dataclasses import asdict

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from live import Player, servers
from postgresql import PASSWORD, free_port
from starlette.testclient import TestClient

from doublecross.arena.games.files import open_games
from doublecross.arena.games.records import Record
from doublecross.core.store_names import connection_settings, without_passwords
from doublecross.env import DoublecrossError
from doublecross.export import fit_players
from doublecross.export.runtime import load_bundle
from doublecross.server.app import create_app
from doublecross.server.live.game import DRAW, Game
from doublecross.server.live.store.database import Access, Database
from doublecross.server.live.store.formats import prepare
from doublecross.server.live.store.news import News, from_notice, to_notices
from doublecross.server.live.store.tables import FORMAT, FORMAT_TABLE, games, metadata
from doublecross.training import ImitateConfig, TrainConfig, train


def execute(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
    return path


@pytest.fixture
def stored(fixtures, tmp_path):
    return execute(tmp_path / "games.db", (fixtures / "store-v1/store.sql").read_text())


def test_the_migrations_make_the_tables_that_the_code_uses(new_store):
    prepare(name := new_store()[0])
    database = Database(name)
    with database.used_once(), database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": FORMAT_TABLE})
        assert compare_metadata(context, metadata) == []


def test_a_store_of_format_1_gives_its_games_and_knows_its_players(cli, stored, fixtures, tmp_path):
    expected = json.loads((fixtures / "store-v1/expected.json").read_text())
    assert cli("games", stored, "--out", "new/games.jsonl")[:2] == (
        0,
        "Wrote 6 games to new/games.jsonl\n",
    )
    rows = (tmp_path / "new/games.jsonl").read_text().splitlines()
    for row, record in zip(rows, expected["records"], strict=True):
        assert json.loads(row).items() >= record.items()
    with open_games(str(stored)) as file:
        winners = [record.winner for _, record in file.games(None)]
    assert winners == [record["winner"] for record in expected["records"]]
    with servers(tmp_path, 1, fixtures / "bundle-v1-dial", "--games", stored) as site:
        ann = Player(site)
        ann.headers = {"authorization": f"Bearer {expected['token']}"}
        assert ann.ask("GET", "players/me") == expected["standing"]
        assert ann.read(expected["game"]).items() >= expected["game"].items()


@pytest.mark.parametrize(
    ("winner", "expected", "result"),
    [
        (1, "red", "Blue forfeits at 0-0: it ran out of time"),
        (0, "blue", "Red forfeits at 0-0: it was beaten"),
        (DRAW, "draw", "a draw, 0-0, as Blue ran out of time"),
    ],
)
def test_a_record_keeps_any_result_that_the_clock_gave(cli, tmp_path, winner, expected, result):
    ending = {"winner": winner, "reason": "time", "decided": 2.0}
    prepare(store := str(tmp_path / "games.db"))
    database = Database(store)
    with database.used_once(), database.transaction(Access.ALONE) as connection:
        game = Game("friend", 2, 2, 1.0, blue="Ann", red="Bob", moves=bytes([0, 1]), **ending)
        connection.execute(games.insert(), asdict(game))
    cli("games", store, "--out", "games.jsonl")
    record = Record.from_row(row := (tmp_path / "games.jsonl").read_text())
    assert json.loads(row).items() >= {"winner": expected, "out_of_time": "blue"}.items()
    assert (record.winner, Record.from_row(record.to_row().decode())) == (expected, record)
    assert result in " ".join(cli("replay", "games.jsonl")[1].split())


def test_the_fit_takes_only_unaided_games_against_its_own_bots(cli, stored, fixtures, tmp_path):
    cli("games", stored, "--out", "games.jsonl")
    rows = (tmp_path / "games.jsonl").read_text()
    many = "".join(rows.replace('"game":"', f'"game":"{n}') for n in range(20))
    (tmp_path / "many.jsonl").write_text(many)
    for log, count in (stored, 1), (tmp_path / "many.jsonl", 20):
        found = fit_players(log, fixtures / "bundle-v1-dial")
        assert (len(found.skipped), found.games) == (5 * count, count)
    causes = " ".join(each.cause for each in found.skipped)
    assert all(word in causes for word in ("hint", "searched", "a person and a bot", "3x3"))


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("CREATE TABLE accounts (name)", "another program's|no server has kept"),
        (f"CREATE TABLE {FORMAT_TABLE} AS SELECT {FORMAT + 1} AS version_num", "upgrade"),
        (None, "not a database"),
    ],
)
def test_a_file_that_is_no_store_is_refused_and_left_alone(
    refused, fixtures, tmp_path, script, cause
):
    path = tmp_path / "theirs.db"
    execute(path, script) if script else shutil.copy(fixtures / "games-v1.jsonl", path)
    before = path.read_bytes()
    serve = "serve", fixtures / "bundle-v1", "--port", "0", "--games", path
    for command in serve, ("games", path, "--out", "games.jsonl"):
        assert any(each in refused(*command) for each in cause.split("|"))
    assert ([*tmp_path.iterdir()], path.read_bytes()) == ([path], before)


def test_games_makes_no_store_and_writes_over_none(refused, stored, tmp_path):
    assert "missing.db" in refused("games", "missing.db", "--out", "games.jsonl")
    assert "--out" in refused("games", stored, "--out", stored)
    assert [*tmp_path.iterdir()] == [stored]


@pytest.mark.parametrize(
    "flags",
    ["--limit games=5", "--move-seconds 5", "--games a --limit game=5", "--games a --proxy *"],
)
def test_bad_flags_for_live_play_are_refused(refused, fixtures, tmp_path, flags):
    assert "--" in refused("serve", fixtures / "bundle-v1", "--port", "0", *flags.split())
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize(
    ("given", "shown", "password"),
    [
        ("postgresql://a:p%40ss@h:5/d", "postgresql://a@h:5/d", "p@ss"),
        ("Postgres://b:p@s/s:,#?@[::1]/d?user=x@y", "Postgres://b@[::1]/d?user=x@y", "p@s/s:,#?"),
        (
            "postgresql://c@h/d?password=pw&sslmode=require",
            "postgresql://c@h/d?sslmode=require",
            "pw",
        ),
        ("postgresql:///d?host=h&password=p,w", "postgresql:///d?host=h", "p,w"),
        ("postgresql://e@h:5432/d", "postgresql://e@h:5432/d", None),
        ("postgresql://f:S3c?ret=Pw@h/d", "postgresql://f@h/d", "S3c?ret=Pw"),
        ("postgresql://g:5/0% x?a=b@h/d", "postgresql://g@h/d", "5/0% x?a=b"),
        ("postgresql://h:5/d?user=i@j&password=p@w", "postgresql://h:5/d?user=i@j", "p@w"),
        ("postgresql://k@h/d?sslpassword=key", "postgresql://k@h/d", None),
        ("host=h password = 'p \\' w%41' user=l", "postgresql:///?user=l&host=h", "p ' w%41"),
    ],
)
def test_a_password_is_set_aside_however_it_is_written(given, shown, password):
    assert without_passwords(given) == shown
    assert connection_settings(shown).get("password") == password
    assert without_passwords(f"key=[{given}]") == f"key=[{shown}]"
    assert ImitateConfig(given).games == [shown]


@pytest.mark.parametrize(
    "name",
    [
        "postgresql://dots:S3c?ret=Pw@127.0.0.1:{port}/d",
        "postgresql://dots:Pw/d",
        "postgresql://dots@127.0.0.1:{port}/d?nothing=1&password=S3c@Pw",
        "postgresql://dots@127.0.0.1:{port}/d?password=S3c&Pw",
        "postgresql://dots:Pw@[::1/d",
        "postgresql:/dots:Pw@127.0.0.1/d",
        "jdbc:postgresql://127.0.0.1/d?user=dots&password=Pw",
        "mysql://dots:Pw@127.0.0.1/d",
        "dots:Pw@127.0.0.1/d",
        "host=127.0.0.1 port={port} password=Pw",
        "host=127.0.0.1 port={port} password=S3c Pw",
        "Host=127.0.0.1;Password=Pw",
    ],
)
def test_a_connection_string_that_fails_is_never_repeated(refused, fixtures, tmp_path, name):
    name = name.format(port=free_port())
    for command in (
        ["serve", fixtures / "bundle-v1", "--port", "0", f"--games={name}"],
        ["games", name, "--out", "games.jsonl"],
        ["players", name],
        ["replay", name],
        ["analyze", name],
        ["train", f"imitate.games={name}", "out=run"],
    ):
        assert not re.search("S3c|Pw", refused(*command)), command
    for call in fit_players, lambda games: train(TrainConfig("run", imitate=ImitateConfig(games))):
        with pytest.raises(DoublecrossError) as error:
            call(name)
        assert not re.search("S3c|Pw", str(error.value))
    assert not [*tmp_path.iterdir()]


def test_keywords_name_a_store_as_a_url_does(cli, cluster):
    prepare(url := cluster.new_database())
    keywords = f"host=127.0.0.1 port={cluster.port} user=dots dbname={url.rpartition('/')[2]}"
    assert cli("games", f"{keywords} password={PASSWORD}", "--out", "games.jsonl")[0] == 0


def test_no_message_holds_a_password(cli, cluster, fixtures):
    missing, wrong = cluster.url("missing"), cluster.url("postgres").replace("w0rd", "wrong")
    keywords = f"host=127.0.0.1 port={cluster.port} password={PASSWORD}"
    others = missing.replace("postgresql", "mysql"), keywords
    for url in missing, wrong, missing.replace(":/", ":", 1), f"{missing}?x=1", *others:
        for command in (
            ["serve", fixtures / "bundle-v1", "--port", "0", "--games", url],
            ["games", url, "--out", "games.jsonl"],
            ["players", url],
            ["train", f"imitate.games={url}", "out=run"],
        ):
            status, out, err = cli(*command)
            assert (status, err.count("\n"), PASSWORD[:4] in out + err) == (2, 1, False), err
    for command in (
        ["exam", "--nothing", missing],
        ["train", f"imitate.games={missing}", "--cfg", "job"],
    ):
        shown = "".join(cli(*command)[1:])
        assert ("dots@127.0.0.1" in shown or "exam" in shown, PASSWORD[:4] in shown) == (
            True,
            False,
        )


def test_without_a_store_there_is_no_live_route_and_no_file(fixtures, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with TestClient(create_app([load_bundle(fixtures / "bundle-v1")])) as http:
        assert http.get("/v1/bots").json()["live"] is False
        assert {http.post(f"/v1/{name}").status_code for name in ("players", "games", "seek")} == {
            404
        }
        assert http.post("/v1/move", json={"bot": "orion", "moves": []}).is_success
        assert "seekers" not in http.get("/metrics").text
    assert not [*tmp_path.iterdir()]


def test_the_largest_games_fit_postgresqls_notices():
    news = [News.of(Game("friend", 9, 9, 0, moves=bytes(range(180)))) for _ in range(50)]
    notices = to_notices(news)
    assert 1 < len(notices) < 10
    assert max(len(each.encode()) for each in notices) < 8000
    assert [each for notice in notices for each in from_notice(notice)] == news


def test_a_mistyped_setting_never_becomes_the_host_that_gets_the_password():
    with pytest.raises(DoublecrossError, match="cannot be read"):
        without_passwords("postgresql://dots:Pw@db/d?usr=me@elsewhere")
