"""The manual's backup of a SQLite store, and reading one on a read-only disk."""

import json
import os
import re
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Event

import pytest
from live import ROOMY, Player, servers, until
from many_games import fill
from programs import program

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="it needs sh")]

MANUAL = (Path(__file__).parents[3] / "docs/deployment.md").read_text(encoding="utf-8")
# Runs the command, and touches the store in the middle of the reading.
MEDDLING = """
import os, sys
from doublecross.scripts.cli import main
from doublecross.server.live.store import records

record = records._record
records._record = lambda game: os.utime(sys.argv[2]) or record(game)
sys.exit(main())
"""


def follow_manual(directory, words):
    """Runs the one block of commands that has these words."""
    program("sqlite3")
    [block] = (each for each in re.findall(r"```sh\n(.*?)```", MANUAL, re.S) if words in each)
    return subprocess.run(["sh", "-e", "-c", block], cwd=directory, timeout=120).returncode


def test_the_manuals_backup_ends_on_a_busy_store_and_restores(fixtures, tmp_path):
    fill(str(store := tmp_path / "games.db"), 270_000)
    assert store.stat().st_size > 100e6
    stop, acknowledged = Event(), {}

    def play(site):
        ann, bob = Player(site), Player(site)
        while not stop.is_set():
            game = ann.invite(bob)
            while not (game["over"] or stop.is_set()):
                game = (ann if game["mover"] == "blue" else bob).draw(game)
                acknowledged[game["game"]] = ann, bob, game

    flags = "--games", store, *ROOMY
    with servers(tmp_path, 1, fixtures / "bundle-v1-dial", *flags) as site:
        with ThreadPoolExecutor() as threads:
            pairs = [threads.submit(play, site) for _ in range(4)]
            try:
                until(lambda: len(acknowledged) >= 4)
                assert follow_manual(tmp_path, "sqlite3") == 0
                before = dict(acknowledged)
                (tmp_path / "games.partial").write_text("left by a backup that was interrupted")
                assert follow_manual(tmp_path, "sqlite3") == 0
                assert acknowledged != before
            finally:
                stop.set()
        assert [pair.result() for pair in pairs] == [None] * 4  # no request was refused
        late = Player(site)
        site[0].kill()
        assert (tmp_path / "games.db-wal").stat().st_size
        assert follow_manual(tmp_path, "cp games.backup") == 0
        site[0].start()
        assert late.send("GET", "players/me").status_code == 401
        for ann, bob, game in before.values():
            restored = ann.read(game)
            assert restored["moves"][: len(game["moves"])] == game["moves"]
            if not restored["over"]:
                (ann if restored["mover"] == "blue" else bob).draw(restored)
    with closing(sqlite3.connect(store)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("SELECT count(*) FROM games").fetchone()[0] > 270_000


def test_a_backup_that_fails_leaves_the_last_one(tmp_path):
    (tmp_path / "games.backup").write_text("last night's")
    assert follow_manual(tmp_path, "sqlite3") != 0
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "games.backup": "last night's"
    }


@contextmanager
def read_only(directory):
    """Yields a function that runs Python as someone who cannot write there, even for root."""
    drop = [program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def run(*arguments, code=("-m", "doublecross.scripts")):
        command = [*drop, sys.executable, *code, *arguments]
        return subprocess.run(command, cwd=directory.parent, capture_output=True, text=True)

    for path in directory.iterdir():
        path.chmod(0o444)
    directory.chmod(0o555)
    try:
        yield run
    finally:
        directory.chmod(0o755)


@pytest.fixture
def backup(fixtures, tmp_path):
    """Of format 1, and in WAL mode, as the shell's `.backup` or a stopped server leaves one."""
    (tmp_path / "disk").mkdir()
    with closing(sqlite3.connect(path := tmp_path / "disk/games.db")) as database:
        database.executescript((fixtures / "store-v1/store.sql").read_text())
        database.execute("PRAGMA journal_mode = WAL")
    return path


def test_games_and_players_read_a_backup_on_a_read_only_disk(cli, backup, fixtures, tmp_path):
    players = "players", backup, "--bundle", fixtures / "bundle-v1-dial", "--json"
    cli("games", backup, "--out", "expected.jsonl")
    findings = json.loads(cli(*players)[1])
    with read_only(backup.parent) as run:
        assert run("games", backup, "--out", "games.jsonl").stderr == ""
        assert json.loads(run(*players).stdout) == findings
        changed = run("games", backup, "--out", "changed.jsonl", code=("-c", MEDDLING))
    assert (tmp_path / "games.jsonl").read_text() == (tmp_path / "expected.jsonl").read_text()
    assert (changed.returncode, "changed while" in changed.stderr) == (2, True)
    assert not (tmp_path / "changed.jsonl").exists()


def test_the_games_in_a_write_ahead_log_are_read_or_the_store_is_refused(backup, tmp_path):
    (copy := tmp_path / "copy").mkdir()
    (link := tmp_path / "link.db").symlink_to(copy / "games.db")
    with closing(sqlite3.connect(backup, isolation_level=None)) as server:
        server.execute("DELETE FROM games WHERE id > (SELECT min(id) FROM games WHERE rated)")
        [[count]] = server.execute("SELECT count(winner) FROM games WHERE reason IS NOT NULL")
        assert 0 < count < 6
        subprocess.run(["cp", backup, f"{backup}-wal", copy], check=True)
        with read_only(backup.parent) as run:
            assert f"Wrote {count} " in run("games", backup, "--out", "live.jsonl").stdout
    with read_only(copy) as run:
        for name in copy / "games.db", link:
            refused = run("games", name, "--out", "games.jsonl")
            assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
            assert "games.db-wal" in refused.stderr
