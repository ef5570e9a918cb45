"""What uvicorn leaves to a proxy: limits on a connection, and declining to upgrade it."""

import asyncio
import json
from typing import Any

import httptools
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

MAX_HEADER_BYTES = 32 << 10
SECONDS_FOR_HEADER = 10
_SECONDS_FOR_BODY = 12  # by then `JsonBodies` has answered
_PIECE = 4096


class _Parser:
    """httptools stops after a header that offers an upgrade, as Java's does, and loses the body.

    So that header is parsed again without the offer, which HTTP lets a server ignore.
    """

    def __init__(self, connection: "LimitedConnection") -> None:
        self._connection, self._parser = connection, connection.parser

    def __getattr__(self, name: str) -> Any:
        return getattr(self._parser, name)

    def feed_data(self, data: bytes) -> None:
        while True:
            try:
                return self._parser.feed_data(data)
            except httptools.HttpParserUpgrade as offer:
                if not self._connection.offers_upgrade:
                    raise
                data = self._plain_header() + data[offer.args[0] :]
                self._parser = httptools.HttpRequestParser(self._connection)

    def _plain_header(self) -> bytes:
        method, version = self._parser.get_method(), self._parser.get_http_version().encode()
        fields = (b"%s: %s" % each for each in self._connection.headers if each[0] != b"upgrade")
        first = b"%s %s HTTP/%s" % (method, self._connection.url, version)
        return b"\r\n".join([first, *fields, b"", b""])


class LimitedConnection(HttpToolsProtocol):
    """A request's header must be small and prompt, and its body must end."""

    _timer: asyncio.TimerHandle | None = None
    _unparsed = 0  # bytes since the last piece of a body, or the end of a request
    offers_upgrade = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.parser = _Parser(self)  # type: ignore[assignment]
        self._close_in(SECONDS_FOR_HEADER)

    def connection_lost(self, exc: Exception | None) -> None:
        self._close_in(None)
        super().connection_lost(exc)

    def shutdown(self) -> None:
        """At shutdown, close a stream of events: it would never end, and its reader reconnects."""
        if self.cycle and self.cycle.scope["path"].endswith("/events"):
            self.transport.close()
        else:
            super().shutdown()

    def data_received(self, data: bytes) -> None:
        if self._timer is None:
            self._close_in(SECONDS_FOR_HEADER)
        for start in range(0, len(data), _PIECE):
            if self.transport.is_closing():
                return
            if self._unparsed >= MAX_HEADER_BYTES:
                self._refuse(431, f"the header is larger than {MAX_HEADER_BYTES:,} bytes")
                return
            self._unparsed += len(piece := data[start : start + _PIECE])
            super().data_received(piece)

    def on_message_begin(self) -> None:
        if self._timer is None:
            self._close_in(SECONDS_FOR_HEADER)
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self.offers_upgrade = self.parser.should_upgrade() and b"upgrade" in dict(self.headers)
        if self.offers_upgrade:
            return
        self._unparsed = 0
        self._close_in(_SECONDS_FOR_BODY)
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._unparsed = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if self.offers_upgrade:
            return
        self._unparsed = 0
        # A body that ends after its answer has stopped uvicorn's own timer for idleness.
        self._close_in(self.timeout_keep_alive if self.cycle.response_complete else None)
        super().on_message_complete()

    def _close_in(self, seconds: float | None) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer = (
            None if seconds is None else self.loop.call_later(seconds, self.transport.close)
        )

    def _refuse(self, status: int, error: str) -> None:
        body = json.dumps({"error": error}).encode()
        header = b"content-type: application/json\r\nconnection: close\r\ncontent-length: %d"
        self.transport.write(STATUS_LINE[status] + header % len(body) + b"\r\n\r\n" + body)
        self.transport.close()
