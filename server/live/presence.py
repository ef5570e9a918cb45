"""Which players are connected to their games.

Each worker keeps its own connections in memory, and writes to the store only who has come or
gone, with one heartbeat for them all. When a worker's heartbeat stops, the others drop its rows.
"""

import secrets
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from time import monotonic

from . import referee
from .store.transaction import Transaction, Visit
from .store.writer import DatabaseWriter

LINGER_SECONDS = 5  # covers the time between two polls, or a reload
_HEARTBEAT_SECONDS, DEAD_SECONDS = 1.5, 5


class Presence:
    """The connections of one worker. Call it from the event loop."""

    def __init__(self, writer: DatabaseWriter) -> None:
        self._writer, self._worker = writer, secrets.token_hex(8)
        self._streams = Counter[Visit]()
        self._last_seen: dict[Visit, float] = {}
        self._may_have_rows = False

    def note(self, game: str, token: str | None) -> None:
        if token:
            self._last_seen[Visit(game, token)] = monotonic()

    @contextmanager
    def streaming(self, game: str, token: str | None) -> Iterator[None]:
        if not token:
            yield
            return
        self._streams[visit := Visit(game, token)] += 1
        try:
            yield
        finally:
            self._streams[visit] -= 1
            if not self._streams[visit]:
                del self._streams[visit]
            self.note(game, token)

    async def report(self) -> None:
        since = monotonic() - LINGER_SECONDS
        self._last_seen = {visit: at for visit, at in self._last_seen.items() if at > since}
        visits = self._streams.keys() | self._last_seen.keys()
        if visits or self._may_have_rows:
            self._may_have_rows = True
            await self._writer.alone(store_visits, self._worker, visits)
            self._may_have_rows = bool(visits)


def store_visits(store: Transaction, worker: str, visits: set[Visit]) -> None:
    """Make the store's visits equal to these. That also repairs whatever an outage has lost."""
    stored = store.visits(worker)
    gone, come = stored - visits, store.seats_of(visits - stored)
    store.remove_visits(worker, gone)
    store.add_visits(worker, come)
    if come or len(stored) > len(gone):
        store.worker_beats(worker, unless_since=store.now - _HEARTBEAT_SECONDS)
    _update_games(store, {visit.game for visit in (*gone, *come)})


def drop_dead_workers(store: Transaction) -> bool:
    """Remove the visits of workers whose heartbeat has stopped. Return whether any game changed."""
    ids = store.remove_workers(silent_since=store.now - DEAD_SECONDS)
    _update_games(store, ids)
    return bool(ids)


def _update_games(store: Transaction, ids: Collection[str]) -> None:
    present, changed = store.seats_present(ids), []
    for game in store.games(ids).values():
        seats = [seat for seat in (0, 1) if (game.id, seat) in present]
        updated = replace(game, blue_present=0 in seats, red_present=1 in seats)
        for seat in seats:
            updated = referee.arrived(updated, seat)
        if updated != game:
            changed.append(updated)
    store.save(*changed)
