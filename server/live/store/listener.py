"""Hearing of the changes that other workers and servers make."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from .clerk import Clerk
from .database import Database
from .news import CHANNEL, News, from_notice
from .transaction import Transaction

_POLL_SECONDS = 0.05

Publish = Callable[[list[News]], None]
CatchUp = Callable[[], Awaitable[None]]
Followed = Callable[[], dict[str, int]]
"""The games that have readers here, and the version that those have seen."""


async def listen(database: Database, clerk: Clerk, followed: Followed, publish: Publish) -> None:
    """Until the connection breaks. It begins by catching up with whatever it has missed."""

    async def catch_up() -> None:
        publish([News.of(game) for game in await clerk.read(Transaction.newer_games, followed())])

    if database.is_shared:
        await _hear_notices(database, catch_up, publish)
    else:
        await _poll(clerk, catch_up, followed)


async def _hear_notices(database: Database, catch_up: CatchUp, publish: Publish) -> None:
    import psycopg  # late, because the light server may lack it

    with suppress(psycopg.Error):
        arguments = database.driver_arguments()
        async with await psycopg.AsyncConnection.connect(autocommit=True, **arguments) as listener:
            await listener.execute(f"LISTEN {CHANNEL}")
            await catch_up()
            async for notice in listener.notifies():
                with suppress(ValueError):  # anyone who has the database may write there
                    publish(from_notice(notice.payload))


async def _poll(clerk: Clerk, catch_up: CatchUp, followed: Followed) -> None:
    """SQLite tells nobody, but it does count the commits of other connections."""
    seen = None
    while True:
        if followed() and seen != (seen := await clerk.read(Transaction.others_commits)):
            await catch_up()
        await asyncio.sleep(_POLL_SECONDS)
