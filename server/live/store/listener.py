"""Hearing of the changes that other workers and servers make."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress

from ....core.errors import DoublecrossError
from .database import PATIENCE_SECONDS, Database, cause_of, connect_postgresql
from .news import CHANNEL, News, from_notice
from .transaction import Transaction
from .writer import DatabaseWriter

_POLL_SECONDS = 0.05
_RETRY_SECONDS = 0.5
_QUIET_FAILURES = 2  # a connection that breaks only once is not reported

Publish = Callable[[list[News]], None]
CatchUp = Callable[[], Awaitable[None]]
Followed = Callable[[], dict[str, int]]
"""The games that have readers here, and the version that those have seen."""


class _DeafError(DoublecrossError):
    """A connection that cannot listen, or has ceased to."""


def check_notices(name: str) -> None:
    """Check that notices arrive. Through some poolers every query works, but no notice comes."""
    database = Database(name)
    if database.is_shared:
        with database.used_once(), _listening(database):
            pass


async def listen(
    database: Database, writer: DatabaseWriter, followed: Followed, publish: Publish
) -> None:
    """Publish others' changes until the store is down, starting with any that were missed."""

    async def catch_up() -> None:
        publish([News.of(game) for game in await writer.read(Transaction.newer_games, followed())])

    if database.is_shared:
        await _keep_hearing(database, catch_up, publish, writer)
    else:
        await _poll(writer, catch_up, followed)


async def _keep_hearing(
    database: Database, catch_up: CatchUp, publish: Publish, writer: DatabaseWriter
) -> None:
    """Listen for notices. While that fails, poll the store, so that moves are late but not lost."""
    failures = 0

    async def begin() -> None:
        nonlocal failures
        if failures > _QUIET_FAILURES:
            writer.tell("This server hears of other servers' moves again.")
        failures = 0
        await catch_up()

    while True:
        try:
            await _hear(database, begin, publish)
        except _DeafError as error:
            await catch_up()
            if failures == _QUIET_FAILURES:
                writer.tell(f"This server cannot hear of other servers' moves, and polls: {error}")
            failures += 1
        await asyncio.sleep(_RETRY_SECONDS)


async def _hear(database: Database, begin: CatchUp, publish: Publish) -> None:
    """On a thread, because psycopg cannot wait on Windows's event loop."""
    thread, stack = ThreadPoolExecutor(1, "listener"), ExitStack()
    try:
        wait = await asyncio.wrap_future(thread.submit(stack.enter_context, _listening(database)))
        await begin()
        while True:
            for notice in await asyncio.wrap_future(thread.submit(wait, _RETRY_SECONDS)):
                with suppress(ValueError):  # anyone who has the database may write there
                    publish(from_notice(notice))
    finally:
        thread.submit(stack.close)
        thread.shutdown(wait=False)


@contextmanager
def _listening(database: Database) -> Iterator[Callable[[float], list[str]]]:
    """Once a trial notice has come, yields a function that waits some seconds for the next ones."""
    import psycopg  # late, because the light server may lack it

    def wait(seconds: float) -> list[str]:
        with as_deafness():
            return [each.payload for each in listener.notifies(timeout=seconds, stop_after=1)]

    @contextmanager
    def as_deafness() -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            raise _DeafError(cause_of(error)) from None

    with as_deafness(), closing(connect_postgresql(database.name)) as listener:
        listener.autocommit = True
        listener.execute(f"LISTEN {CHANNEL}")
        with connect_postgresql(database.name) as other:
            other.execute(f"NOTIFY {CHANNEL}")
        if not wait(PATIENCE_SECONDS):
            raise _DeafError("its notices do not arrive: a pooler must be in session mode")
        yield wait


async def _poll(writer: DatabaseWriter, catch_up: CatchUp, followed: Followed) -> None:
    """SQLite sends no notices, so poll its count of other connections' commits."""
    seen = None
    while True:
        if followed() and seen != (seen := await writer.read(Transaction.others_commits)):
            await catch_up()
        await asyncio.sleep(_POLL_SECONDS)
