"""No query of a request or of the upkeep reads more as finished games pile up."""

import ast
import re
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from sqlalchemy import event, text
from world import SMALL, World

from doublecross.server.live.lobby import endings, players, seeking
from doublecross.server.live.presence import store_visits
from doublecross.server.live.store import transaction
from doublecross.server.live.store.database import Access
from doublecross.server.live.store.transaction import Transaction, Visit

SOURCE = Path(transaction.__file__)
GAMES, OTHERS = 160_000, 20_000
GROWING = "games", "players", "tokens", "uses"
# A query may read the 500 games of a deleted player. SQLite takes some 50 steps for each, and at
# least three for each row that it passes over.
MOST_ROWS, MOST_STEPS = 2_000, 40_000
NUMBERS = (
    "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {})"
)
# Half are one player's and half a bot's. One in eight has no result, and waits to be removed.
FILL_GAMES = """
    INSERT INTO games (id, kind, blue, red, reason, winner, rated, decided, due, moves, hinted,
        rows, cols, mover, version, blue_boxes, red_boxes, hints, undos, created,
        blue_level, red_level)
    SELECT CAST(100000000000 + n AS TEXT) || '000000000000', 'friend',
        CASE n % 4 WHEN 0 THEN :busy WHEN 1 THEN 'p' || n ELSE 'Juno' END,
        CASE n % 4 WHEN 1 THEN :busy ELSE 'p' || n END,
        CASE n % 16 / 2 WHEN 1 THEN 'aborted' ELSE 'boxes' END,
        CASE n % 16 / 2 WHEN 1 THEN NULL ELSE 0 END, n % 16 / 2 <> 1, n,
        CASE n % 16 / 2 WHEN 1 THEN 2e9 END, :none, :none, 2, 2, 0, 1, 0, 0, 0, 0, n, 1, 1
    FROM numbers
"""
FILL_OTHERS = (
    "INSERT INTO players (id, recovery) SELECT 'p' || n, 'code' || n FROM numbers",
    "INSERT INTO tokens (token, player) SELECT 'token' || n, 'p' || n FROM numbers",
    "INSERT INTO uses (address, what, time) SELECT 'address' || n, 'start', 1e9 - 9 FROM numbers",
)
ROWS_READ = "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables"


def fill(world, busy):
    values = {"busy": world.run(Transaction.player, busy.token), "none": b""}
    with world.database.transaction(Access.ALONE) as connection:
        connection.execute(text(NUMBERS.format(GAMES) + FILL_GAMES), values)
        for query in FILL_OTHERS:
            connection.execute(text(f"{NUMBERS.format(OTHERS)} {query}"))


def analyze(world):
    with world.database.transaction(Access.ALONE) as connection:
        connection.execute(text("ANALYZE"))


def do_everything(world, busy):
    """Extend this when a new query is added."""
    ann, limits = world.caller(), world.lobby.settings.limits
    code = players.hashed_code(world.run(players.new_code, busy.token).code)
    world.run(players.recover, limits, "here", code)
    world.run(world.lobby.standing, world.run(Transaction.player, busy.token), SMALL)
    world.run(world.lobby.standing, "Juno", SMALL)
    first = world.finished(busy, ann)
    world.rematch(ann, first)
    world.run(endings.decline, busy.token, first.id)
    world.rematch(ann, first), world.seeks(ann)
    game = world.draws(world.rematch(busy, first), [0, 1])
    world.run(seeking.stop_seeking, ann.token)
    world.strangers(ann, busy), world.against_bot([0], busy)
    for visits in [ann], [busy], [busy]:
        world.run(store_visits, "worker", {Visit(game.id, each.token) for each in visits})
        world.jumps(2)  # as the first timed game after a quiet spell does
    world.run(Transaction.census, 3)
    world.run(Transaction.newer_games, {game.id: 0})
    world.passes(12)
    world.steps(-5)
    world.run(players.delete_player, busy.token)
    world.passes(1)
    world.run(Transaction.remove_games, [game.id])
    world.run(Transaction.finish_forgetting, "nobody")
    if not world.database.is_shared:
        world.run(Transaction.others_commits)


@contextmanager
def watching(database):
    """Yields the faults of the queries that run, and their lines in `transaction.py`."""
    faults, lines, work = [], set(), [0]

    def step():
        work[0] += 100

    def before(connection, cursor, statement, values, context, many):
        frame = sys._getframe()
        while frame := frame.f_back:
            if frame.f_code.co_filename == str(SOURCE):
                lines.add(frame.f_lineno)
        raw, first = cursor.connection, values[0] if many else values
        if not re.match("SELECT|INSERT|UPDATE|DELETE", statement):
            return
        if database.is_shared:
            plan = "\n".join(row[0] for row in raw.execute(f"EXPLAIN {statement}", first))
            scans = re.findall(r"Seq Scan on (\w+)", plan)
            work[0] = raw.execute(ROWS_READ).fetchone()[0]
        else:
            steps = raw.execute(f"EXPLAIN QUERY PLAN {statement}", first)
            plan = "\n".join(row[-1] for row in steps)
            of_open_games = r" USING (COVERING )?INDEX ix_games_(open|between)"
            scans = [found[1] for found in re.finditer(rf"SCAN (\w+)\b(?!{of_open_games})", plan)]
        if set(scans) & set(GROWING):
            faults.append(f"{statement}\n{plan}")
        if not database.is_shared:
            count_steps(raw, statement, first)

    def count_steps(raw, statement, values):
        """On a trial run, since SQLite finds each row only when it is fetched."""
        work[0] = 0
        raw.execute("SAVEPOINT trial")
        raw.set_progress_handler(step, 100)
        raw.execute(statement, values).fetchall()
        raw.set_progress_handler(None, 0)
        raw.execute("ROLLBACK TO trial")
        if work[0] > MOST_STEPS:
            faults.append(f"{statement}\n{work[0]} steps")

    def after(connection, cursor, statement, values, context, many):
        if database.is_shared:
            rows = cursor.connection.execute(ROWS_READ).fetchone()[0] - work[0]
            if rows > MOST_ROWS:
                faults.append(f"{statement}\n{rows} rows")

    event.listen(database.engine, "before_cursor_execute", before)
    event.listen(database.engine, "after_cursor_execute", after)
    yield faults, lines


def queries_not_run(lines):
    calls = (
        node for node in ast.walk(ast.parse(SOURCE.read_bytes())) if isinstance(node, ast.Call)
    )
    return [
        ast.unparse(call)
        for call in calls
        if ast.unparse(call.func) in ("self._run", "self._among", "self._open_where")
        and not lines & set(range(call.lineno, call.end_lineno + 1))
    ]


def check(name, has_statistics):
    with World(name) as world:
        fill(world, busy := world.caller())
        if has_statistics:
            analyze(world)
        with watching(world.database) as (faults, lines):
            do_everything(world, busy)
            assert not faults, "\n\n".join(sorted(set(faults)))
            only_sqlite = ["self._run(_DATA_VERSION)"] if world.database.is_shared else []
            assert queries_not_run(lines) == only_sqlite
            with world.database.transaction(Access.READ) as connection:
                connection.execute(text("SELECT count(*) FROM games WHERE hints > 0"))
            assert len(faults) == 2  # so both the plan and the count of its work would tell


@pytest.mark.slow
def test_every_query_keeps_to_its_index(new_store):
    """PostgreSQL gathers statistics by itself. SQLite has them only if the operator asks."""
    name = new_store()[0]
    check(name, has_statistics=True)
    if not name.startswith("postgresql"):
        check(new_store()[0], has_statistics=False)


def test_every_query_of_a_request_is_in_one_file():
    """So that the test above runs it. The others read or check a whole store."""
    live = SOURCE.parents[1]
    users = {
        path.name
        for path in live.rglob("*.py")
        if re.search(r"tables import|queries import .*GAMES|import .*\bqueries", path.read_text())
    }
    assert users == {"transaction.py", "queries.py", "formats.py", "health.py", "records.py"}
