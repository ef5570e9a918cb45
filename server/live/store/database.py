"""Reaching a store by its name, and all in which SQLite and PostgreSQL differ."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, QueuePool, create_engine, text
from sqlalchemy.exc import DBAPIError

from ....core.errors import DoublecrossError, printable
from ....core.store_names import EXPECTED, connection_settings, is_postgresql, safe_name, scheme_of

PATIENCE_SECONDS = 4

_LOBBY_LOCK = text("SELECT pg_advisory_xact_lock(6452097)")  # any number that is ours alone
_CLOCK = text("SELECT extract(epoch FROM clock_timestamp())::float8")
# Without these, a database that has gone silent would be waited for as long as TCP allows.
_TIMEOUTS = {
    "connect_timeout": PATIENCE_SECONDS,
    "tcp_user_timeout": 1000 * PATIENCE_SECONDS,
    "keepalives_idle": PATIENCE_SECONDS,
    "keepalives_interval": 1,
}
_SESSION = "-c lock_timeout=4s -c idle_in_transaction_session_timeout=20s"


class Access(Enum):
    """A `CHANGE` locks the games that it reads. Those that are `ALONE` also wait for each other."""

    READ = auto()
    CHANGE = auto()
    ALONE = auto()


class Database:
    """Nothing is opened until a transaction begins. Only with `create` is a file ever made."""

    def __init__(self, name: str, *, create: bool = False) -> None:
        name = safe_name(name)
        self.is_shared = is_postgresql(name)
        if self.is_shared:
            self.name = name
            self.engine = _engine("postgresql+psycopg://", connect_args=self.driver_arguments())
        else:
            path = _sqlite_path(name)
            connect = partial(_connect_sqlite, path.absolute(), create)
            self.name, self.engine = str(path), _engine("sqlite://", creator=connect)

    @contextmanager
    def transaction(self, access: Access) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            if not self.is_shared:
                connection.exec_driver_sql("BEGIN" if access is Access.READ else "BEGIN IMMEDIATE")
            elif access is Access.ALONE:
                connection.execute(_LOBBY_LOCK)
            yield connection

    def clock(self, connection: Connection) -> float:
        """The database's own, so that servers whose clocks differ agree on a deadline."""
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

    def driver_arguments(self) -> dict[str, Any]:
        settings = connection_settings(self.name)
        return _TIMEOUTS | settings | {"options": f"{_SESSION} {settings.get('options', '')}"}


def cause_of(error: BaseException) -> str:
    return printable(str(getattr(error, "orig", error)).strip().partition("\n")[0])


def _engine(url: str, **options: Any) -> Engine:
    return create_engine(url, poolclass=QueuePool, pool_size=1, hide_parameters=True, **options)


def _sqlite_path(name: str) -> Path:
    if scheme_of(name):
        name = name.partition("://")[2].removeprefix("/")
    if name.strip() in ("", ":memory:") or "\0" in name:
        raise DoublecrossError(EXPECTED)
    return Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib may raise)


def _connect_sqlite(path: Path, create: bool) -> sqlite3.Connection:
    uri = f"{path.as_uri()}?mode={'rwc' if create else 'rw'}"
    connection = sqlite3.connect(
        uri, timeout=PATIENCE_SECONDS / 2, isolation_level=None, check_same_thread=False, uri=True
    )
    connection.execute("PRAGMA synchronous = FULL")  # a commit outlasts a loss of power
    connection.execute("PRAGMA secure_delete = ON")
    return connection
