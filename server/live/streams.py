"""Server-sent events. Each is a whole game, so a slow or returning reader needs only the last."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from fastapi.sse import KEEPALIVE_COMMENT, format_sse_event
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from .refusals import LimitError
from .settings import Limits
from .store.news import News

_PING_SECONDS = 5  # so a stream is never silent for more than twice that
_RETRY_MS = 1000


@dataclass
class Channel:
    """One game's latest event, for all who follow it here."""

    version: int = 0
    event: bytes = b""
    is_quiet: bool = False
    readers: set[asyncio.Event] = field(default_factory=set)

    def publish(self, news: News) -> None:
        if news.version > self.version:
            self.version, self.is_quiet = news.version, False
            self.event = format_sse_event(data_str=news.text, id=str(news.version), retry=_RETRY_MS)
            self.wake()

    def wake(self) -> None:
        for reader in self.readers:
            reader.set()


class Stream(Response):
    """Starlette's streaming response would hold a task group for each of thousands of readers."""

    media_type = "text/event-stream"

    def __init__(self, channel: Channel, status_code: int = 200) -> None:
        self.status_code, self.background = status_code, None
        self.init_headers({"cache-control": "no-store", "x-accel-buffering": "no"})
        self.channel, self.woken = channel, asyncio.Event()
        self.seconds: float | None = None  # after which the server ends it

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        over, sent, channel = asyncio.create_task(self._until_over(receive)), 0, self.channel
        try:
            while not over.done():
                self.woken.clear()
                body = channel.event if sent < channel.version else KEEPALIVE_COMMENT
                sent = channel.version
                await send({"type": "http.response.body", "body": body, "more_body": True})
                await self.woken.wait()
            await send({"type": "http.response.body"})
        finally:
            over.cancel()

    async def _until_over(self, receive: Receive) -> None:
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(self.seconds):
                    while (await receive())["type"] != "http.disconnect":
                        pass
        finally:
            self.woken.set()


class Streams:
    """The event streams of one worker. Call it from the event loop."""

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

    async def keep_alive(self) -> None:
        """Send each stream a comment now and then, so that proxies do not close a quiet one."""
        while True:
            await asyncio.sleep(_PING_SECONDS)
            for channel in self._channels.values():
                if channel.is_quiet:
                    channel.wake()
                channel.is_quiet = True

    @contextmanager
    def following(self, game: str, token: str | None, address: str) -> Iterator[Stream]:
        if token and self._open[token] >= self._limits.streams:
            raise LimitError(f"a player may have {self._limits.streams:,} streams open")
        if self._open[address] >= self._limits.address_streams:
            raise LimitError(f"an address may have {self._limits.address_streams:,} streams open")
        keys = [token, address] if token else [address]
        stream = Stream(channel := self._channels.setdefault(game, Channel()))
        channel.readers.add(stream.woken)
        self._open.update(keys)
        try:
            yield stream
        finally:
            channel.readers.remove(stream.woken)
            if not channel.readers:
                del self._channels[game]
            for key in keys:
                self._open[key] -= 1
                if not self._open[key]:
                    del self._open[key]
