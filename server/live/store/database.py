"""Reaching a store by its name, and all in which SQLite and PostgreSQL differ."""

import os
import selectors
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import Connection, Engine, QueuePool, create_engine, text
from sqlalchemy.exc import DBAPIError

from ....core.errors import DoublecrossError, printable
from ....core.store_names import EXPECTED, connection_settings, is_postgresql, safe_name, scheme_of

if TYPE_CHECKING:
    import psycopg

T = TypeVar("T")

PATIENCE_SECONDS = 4

_DEADLOCK, _DEADLOCK_RETRIES = "40P01", 3  # each takes a second to be found
_LOBBY_LOCK = text("SELECT pg_advisory_xact_lock(6452097)")  # any number that is ours alone
_CLOCK = text("SELECT extract(epoch FROM clock_timestamp())::float8")
# Without these, a database that has gone silent would be waited for as long as TCP allows.
_TIMEOUTS = {
    "connect_timeout": PATIENCE_SECONDS,
    "tcp_user_timeout": 1000 * PATIENCE_SECONDS,
    "keepalives_idle": PATIENCE_SECONDS,
    "keepalives_interval": 1,
}
# Set after connecting, because PgBouncer refuses `options`. The operator's own `options` prevail.
_SESSION = f"""
    SELECT set_config(name, wanted, false) FROM pg_settings JOIN (VALUES
        ('lock_timeout', '{PATIENCE_SECONDS}s'), ('idle_in_transaction_session_timeout', '20s')
    ) AS ours (name, wanted) USING (name) WHERE source <> 'client'
"""


class Access(Enum):
    """A `CHANGE` locks the games that it reads. Those that are `ALONE` also wait for each other."""

    READ = auto()
    CHANGE = auto()
    ALONE = auto()


class Database:
    """Nothing is opened until a transaction begins. Only with `create` is a file ever made.

    An `immutable` file is read with no lock and without its write-ahead log: see `snapshots.py`.
    """

    def __init__(self, name: str, *, create: bool = False, immutable: bool = False) -> None:
        name = safe_name(name)
        self.is_shared = is_postgresql(name)
        if self.is_shared:
            self.name = name
            self.engine = _engine("postgresql+psycopg://", partial(connect_postgresql, name))
        else:
            path = _sqlite_path(name)
            mode = "mode=rwc" if create else "mode=ro&immutable=1" if immutable else "mode=rw"
            connect = partial(_connect_sqlite, f"{path.absolute().as_uri()}?{mode}")
            self.name, self.engine = str(path), _engine("sqlite://", connect)

    @contextmanager
    def transaction(self, access: Access) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                if not self.is_shared:
                    begin = "BEGIN" if access is Access.READ else "BEGIN IMMEDIATE"
                    connection.exec_driver_sql(begin)
                elif access is Access.ALONE:
                    connection.execute(_LOBBY_LOCK)
                yield connection
        except DBAPIError:
            if self.is_shared:  # a session that began read-only, or on a standby, would stay so
                self.engine.dispose()
            raise

    def clock(self, connection: Connection) -> float:
        """The database's own clock, so that servers whose clocks differ agree on a deadline."""
        return float(connection.execute(_CLOCK).scalar_one()) if self.is_shared else time.time()

    @contextmanager
    def used_once(self) -> Iterator[None]:
        """For a command: what goes wrong is one line, and no connection is left open."""
        try:
            yield
        except (DBAPIError, DoublecrossError) as error:
            raise DoublecrossError(f"cannot use the store {self.name}: {cause_of(error)}") from None
        finally:
            self.engine.dispose()


def connect_postgresql(url: str) -> "psycopg.Connection[Any]":
    import psycopg  # late, because the light server may lack it

    # Left to its own encoding, a SQL_ASCII database would give bytes for text.
    settings: dict[str, Any] = _TIMEOUTS | connection_settings(url) | {"client_encoding": "utf8"}
    with ExitStack() as failing:
        connection = failing.enter_context(closing(psycopg.connect(**settings)))
        if not _answers(connection):
            raise psycopg.OperationalError("it takes connections, and answers no query")
        connection.execute(_SESSION)
        connection.commit()
        failing.pop_all()
    return connection


def despite_deadlocks(transact: Callable[[], T]) -> T:
    """PostgreSQL breaks a deadlock by undoing one transaction, which may then be run again."""
    for _ in range(_DEADLOCK_RETRIES):
        try:
            return transact()
        except DBAPIError as error:
            if getattr(error.orig, "sqlstate", None) != _DEADLOCK:
                raise
    return transact()


def cause_of(error: BaseException) -> str:
    return printable(str(getattr(error, "orig", error)).strip().partition("\n")[0])


def _answers(connection: "psycopg.Connection[Any]") -> bool:
    """Try one query. A pooler accepts connections even while its database is down or full."""
    link = connection.pgconn
    link.send_query(b"SELECT 1")
    with selectors.DefaultSelector() as selector:
        selector.register(link.socket, selectors.EVENT_READ)
        if not selector.select(PATIENCE_SECONDS):
            return False
    while link.get_result():
        pass
    return True


def _engine(url: str, connect: Callable[[], Any]) -> Engine:
    return create_engine(
        url, creator=connect, poolclass=QueuePool, pool_size=1, hide_parameters=True
    )


def _sqlite_path(name: str) -> Path:
    if scheme_of(name):
        name = name.partition("://")[2].removeprefix("/")
    if name.strip() in ("", ":memory:") or "\0" in name:
        raise DoublecrossError(EXPECTED)
    return Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib may raise)


def _connect_sqlite(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        uri, timeout=PATIENCE_SECONDS / 2, isolation_level=None, check_same_thread=False, uri=True
    )
    connection.execute("PRAGMA synchronous = FULL")  # a commit outlasts a loss of power
    connection.execute("PRAGMA secure_delete = ON")
    return connection
