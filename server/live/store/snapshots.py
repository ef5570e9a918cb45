"""Reading a whole store as it is at one moment: a server's, or a backup on a read-only disk."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from ....core.errors import DoublecrossError
from .database import Access, Database


@contextmanager
def snapshot(name: str) -> Iterator[Connection]:
    """Read the store in one transaction.

    What was read is valid only if this exits without error.
    """
    database = Database(name)
    with database.used_once():
        if not _lacks_room_for_locks(database):
            with database.transaction(Access.READ) as connection:
                yield connection
            return
    path = Path(database.name).resolve()
    database, before = Database(name, immutable=True), _last_change(path)
    with database.used_once():
        for log in (path.with_name(path.name + end) for end in ("-wal", "-journal")):
            if log.exists() and log.stat().st_size:
                raise DoublecrossError(
                    f"its latest changes are in {log.name}, which cannot be read where it is: "
                    "put both files in a directory that you can write to"
                )
        try:
            with database.transaction(Access.READ) as connection:
                yield connection
        finally:
            if _last_change(path) != before:
                raise DoublecrossError("it was changed while it was being read: try again")


def _lacks_room_for_locks(database: Database) -> bool:
    """SQLite makes files beside a store even to read it, unless a server has made them."""
    if database.is_shared:
        return False
    try:
        with database.transaction(Access.READ) as connection:
            connection.exec_driver_sql("PRAGMA schema_version")
    except OperationalError as error:
        fault = getattr(error.orig, "sqlite_errorname", "")
        if fault.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY")):
            return os.path.isfile(database.name)  # noqa: PTH113 (pathlib may raise)
        raise
    return False


def _last_change(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size
