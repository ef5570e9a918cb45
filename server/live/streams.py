"""Server-sent events. Each is a whole game, so a slow or returning reader needs only the last."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import contextmanager

from fastapi.sse import KEEPALIVE_COMMENT, format_sse_event

from .refusals import LimitError
from .settings import Limits
from .store.news import News

PING_SECONDS = 10
_RETRY_MS = 1000


class Channel:
    """One game's latest event, for all who follow it here."""

    def __init__(self) -> None:
        self.version, self.readers, self._event = 0, 0, b""
        self._changed = asyncio.Event()

    def publish(self, news: News) -> None:
        if news.version > self.version:
            self.version = news.version
            self._event = format_sse_event(
                data_str=news.text, id=str(news.version), retry=_RETRY_MS
            )
            self._changed.set()
            self._changed.clear()

    async def events(self) -> AsyncIterator[bytes]:
        sent = 0
        while True:
            if sent < self.version:
                sent = self.version
                yield self._event
                continue
            try:
                async with asyncio.timeout(PING_SECONDS):
                    await self._changed.wait()
            except TimeoutError:
                yield KEEPALIVE_COMMENT


class Streams:
    """Those of one worker. Call it from the event loop."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._channels: dict[str, Channel] = {}
        self._open = Counter[str]()  # by the hash of a token or an address

    def versions(self) -> dict[str, int]:
        return {game: channel.version for game, channel in self._channels.items()}

    def publish(self, news: Iterable[News]) -> None:
        for each in news:
            if channel := self._channels.get(each.game):
                channel.publish(each)

    @contextmanager
    def following(self, game: str, token: str | None, address: str) -> Iterator[Channel]:
        if token and self._open[token] >= self._limits.streams:
            raise LimitError(f"a player may have {self._limits.streams:,} streams open")
        if self._open[address] >= self._limits.address_streams:
            raise LimitError(f"an address may have {self._limits.address_streams:,} streams open")
        keys = [token, address] if token else [address]
        channel = self._channels.setdefault(game, Channel())
        channel.readers += 1
        self._open.update(keys)
        try:
            yield channel
        finally:
            channel.readers -= 1
            if not channel.readers:
                del self._channels[game]
            for key in keys:
                self._open[key] -= 1
                if not self._open[key]:
                    del self._open[key]
