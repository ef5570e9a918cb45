"""A store of very many finished games, made in bulk. The benchmarks use it too."""

import time
from dataclasses import asdict

from sqlalchemy import Integer, Text, cast, func, literal, select

from doublecross.server.live.game import Game
from doublecross.server.live.store.database import Access, Database
from doublecross.server.live.store.formats import prepare
from doublecross.server.live.store.tables import games

_PLAYERS = 20_011
_FINISHED = Game(
    "friend",
    rows=5,
    cols=5,
    created=0.0,
    blue_level=4.0,
    red_level=4.0,
    seconds=60,
    invitation="0" * 64,
    moves=bytes(range(60)),
    blue_boxes=25,
    winner=0,
    rated=True,
    reason="boxes",
    version=62,
)


def fill(name, count):
    """They have the same moves, and each has its own id, players and time."""
    prepare(name)
    database = Database(name)
    numbers = select(literal(1, Integer).label("n")).cte(recursive=True)
    numbers = numbers.union_all(select(numbers.c.n + 1).where(numbers.c.n < count))
    n, start = numbers.c.n, time.time() - count - 600
    digits = func.md5(cast(n, Text)) if database.is_shared else func.hex(func.randomblob(12))
    row = {
        name: literal(value, games.c[name].type)
        for name, value in asdict(_FINISHED).items()
        if value is not None
    } | {
        "id": func.lower(func.substr(digits, 1, 24)),
        "blue": literal("p000000000000") + cast(n % _PLAYERS, Text),
        "red": literal("p000000000000") + cast((7 * n + 1) % _PLAYERS, Text),
        "created": n + start,
        "decided": n + (start + 300),
    }
    with database.used_once():
        with database.transaction(Access.ALONE) as connection:
            if not database.is_shared:
                connection.exec_driver_sql("PRAGMA cache_size = -200000")
            for index in games.indexes:
                index.drop(connection)
            connection.execute(games.insert().from_select(list(row), select(*row.values())))
            for index in games.indexes:
                index.create(connection)
        if database.is_shared:  # as it would have done by itself, over the years
            with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as idle:
                idle.exec_driver_sql("VACUUM ANALYZE")
                idle.exec_driver_sql("CHECKPOINT")
