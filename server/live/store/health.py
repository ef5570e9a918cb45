"""Whether the store takes writes, and telling the operator when that changes."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress

from sqlalchemy import text

from ..refusals import StoreDownError
from .database import Access, Database
from .tables import metadata

_QUIET_SECONDS = 1  # longer than a tick of the upkeep, so a fault that it meets is met again
_ROOM_BYTES = 256 << 10  # more than the failed writes of games leave free
_MAY_MAKE_TEMPORARY = text("SELECT has_database_privilege(current_database(), 'TEMP')")


class Health:
    """The store is down from its first failure until `probe` passes, and nothing else has failed.

    That some other write succeeds says little: on a full disk, those that need no new room do.
    """

    def __init__(self, probe: Callable[[], Awaitable[None]], tell: Callable[[str], None]) -> None:
        self._probe, self._tell, self._has_failed = probe, tell, False
        self._recovery: asyncio.Task[None] | None = None

    @property
    def is_down(self) -> bool:
        return self._recovery is not None and not self._recovery.done()

    def failed(self, cause: str) -> None:
        self._has_failed = True
        if not self.is_down:
            self._tell(f"The store is down: {cause}")
            self._recovery = asyncio.create_task(self._recover())

    def close(self) -> None:
        if self._recovery:
            self._recovery.cancel()

    async def _recover(self) -> None:
        while self._has_failed:
            self._has_failed = False
            await asyncio.sleep(_QUIET_SECONDS)
            with suppress(StoreDownError):
                await self._probe()
        self._tell("The store is back.")


def try_writing(database: Database) -> None:
    """Fails unless every table can be written, and the disk has room. It leaves nothing behind."""
    with database.transaction(Access.CHANGE) as connection:
        for table in metadata.tables:
            connection.execute(text(f"INSERT INTO {table} SELECT * FROM {table} WHERE 1 = 0"))
        if database.is_shared and not connection.scalar(_MAY_MAKE_TEMPORARY):
            return
        # A new table needs new room. SQLite would put a temporary one on some other disk.
        kind = "TEMPORARY TABLE" if database.is_shared else "TABLE"
        connection.execute(text(f"CREATE {kind} doublecross_probe (filler bytea)"))
        filler = {"filler": os.urandom(_ROOM_BYTES)}  # which cannot be compressed
        connection.execute(text("INSERT INTO doublecross_probe VALUES (:filler)"), filler)
        connection.execute(text("DROP TABLE doublecross_probe"))
