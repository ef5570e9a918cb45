"""The one thread through which a worker uses the store, so that no request waits on a disk.

Changes to games that arrive while it is busy share its next transaction. So the busier a server
is, the less each move costs, and yet none is answered before it is committed.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar

from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from ..game import Game
from ..referee import own_seat
from ..refusals import StoreDownError
from .database import PATIENCE_SECONDS, Access, Database, cause_of, despite_deadlocks
from .health import Health, try_writing
from .news import CHANNEL, News, to_notices
from .transaction import Transaction, no_game, no_player

P = ParamSpec("P")
T = TypeVar("T")

Step = Callable[[Game, int, float], Game]
"""From a game, the caller's seat and the time, to the game afterwards."""

_MOST_AT_ONCE = 200
# Between two batches of changes, since a commit costs as much as several moves.
_SECONDS_BETWEEN = 0.03
_DOWN = "the store of games is down: ask again soon"
_NOTIFY = text(f"SELECT pg_notify('{CHANNEL}', notice) FROM unnest(CAST(:all AS text[])) notice")


class _Change(NamedTuple):
    game: str
    token: str
    step: Step
    outcome: "asyncio.Future[Game]"


class DatabaseWriter:
    """Call it from the event loop. There `publish` hears of every change that it has stored.

    `tell` gives the operator a line.
    """

    def __init__(
        self, database: Database, publish: Callable[[list[News]], None], tell: Callable[[str], None]
    ) -> None:
        self._database, self._publish, self.tell = database, publish, tell
        self._thread = ThreadPoolExecutor(1, "store")
        self._changes: list[_Change] = []
        self._batching: asyncio.Task[None] | None = None
        self._health = Health(self._probe, tell)

    async def read(
        self, job: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._run(Access.READ, lambda store: job(store, *args, **kwargs))

    async def alone(
        self, job: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """No other such job runs meanwhile, on any server."""
        return await self._run(Access.ALONE, lambda store: job(store, *args, **kwargs))

    async def change(self, game: str, token: str, step: Step) -> Game:
        outcome = asyncio.get_running_loop().create_future()
        self._changes.append(_Change(game, token, step, outcome))
        if self._batching is None or self._batching.done():
            self._batching = asyncio.create_task(self._write_changes())
        found: Game = await outcome
        return found

    async def check(self) -> None:
        """Raises `StoreDownError` unless the store takes writes."""
        if self._health.is_down:
            raise StoreDownError(_DOWN)
        await self._probe()

    async def close(self) -> None:
        self._health.close()
        with suppress(TimeoutError):
            closed = asyncio.wrap_future(self._thread.submit(self._database.engine.dispose))
            await asyncio.wait_for(closed, PATIENCE_SECONDS)
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def _write_changes(self) -> None:
        while self._changes:
            batch, self._changes = self._changes[:_MOST_AT_ONCE], self._changes[_MOST_AT_ONCE:]
            began = monotonic()
            try:
                outcomes = await self._run(Access.CHANGE, partial(_apply, batch=batch))
            # Fail the waiting changes too, since they would meet the same error.
            except Exception as error:
                batch, self._changes = batch + self._changes, []
                outcomes = [error] * len(batch)
            for change, outcome in zip(batch, outcomes, strict=True):
                if change.outcome.done():
                    continue
                if isinstance(outcome, Exception):
                    change.outcome.set_exception(outcome)
                else:
                    change.outcome.set_result(outcome)
            await asyncio.sleep(began + _SECONDS_BETWEEN - monotonic())

    async def _probe(self) -> None:
        await self._on_thread(partial(try_writing, self._database))

    async def _run(self, access: Access, job: Callable[[Transaction], T]) -> T:
        commit = partial(self._commit, asyncio.get_running_loop(), access, job)
        return await self._on_thread(partial(despite_deadlocks, commit))

    async def _on_thread(self, work: Callable[[], T]) -> T:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS + 1):
                return await asyncio.wrap_future(self._thread.submit(work))
        except (DBAPIError, TimeoutError) as error:
            self._health.failed(cause_of(error) or "it does not answer")
            raise StoreDownError(_DOWN) from None

    def _commit(
        self, loop: asyncio.AbstractEventLoop, access: Access, job: Callable[[Transaction], T]
    ) -> T:
        with self._database.transaction(access) as connection:
            store = Transaction(connection, self._database.clock, access is not Access.READ)
            found, news = job(store), [News.of(game) for game in store.changed]
            if news and self._database.is_shared:
                connection.execute(_NOTIFY, {"all": to_notices(news)})
        if news:  # even if whoever asked has given up waiting
            loop.call_soon_threadsafe(self._publish, news)
        return found


def _apply(store: Transaction, batch: list[_Change]) -> list[Game | Exception]:
    """Each change's game as it is stored at the end, or its refusal."""
    before = store.games({change.game for change in batch})
    players = store.players({change.token for change in batch})
    games, now, faults = dict(before), store.now, dict[int, Exception]()
    for n, change in enumerate(batch):
        try:
            if change.token not in players:
                raise no_player()
            if (game := games.get(change.game)) is None:
                raise no_game(change.game)
            games[game.id] = change.step(game, own_seat(game, players[change.token]), now)
        except Exception as error:  # the error goes only to this change's caller
            faults[n] = error
    saved = store.save(*(game for key, game in games.items() if game is not before[key]))
    games |= {game.id: game for game in saved}
    return [faults.get(n) or games[change.game] for n, change in enumerate(batch)]
