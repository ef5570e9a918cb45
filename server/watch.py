"""Telling the operator of each request, in the metrics and in a log."""

import json
import os
import re
import sys
from collections.abc import Container
from contextlib import suppress
from datetime import UTC, datetime
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .metrics import Metrics

_LONGEST_PATH = 200
_GAME = re.compile(r"^/v1/games/[^/]+")


class Watched:
    """A request is counted just before the end of its answer, so its caller finds it there."""

    def __init__(self, app: ASGIApp, metrics: Metrics, routes: Container[str], log: bool) -> None:
        self.app, self._metrics, self._routes, self._logs = app, metrics, routes, log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status, told = perf_counter(), 500, False
        state = scope.setdefault("state", {})

        def tell() -> None:
            nonlocal told
            told, seconds = True, perf_counter() - started
            bundle, bot = state.get("bundle", ""), state.get("bot", "")
            route = _GAME.sub("/v1/games/{game}", scope["path"])
            route = route if route in self._routes else "other"
            self._metrics.count(route, bundle, bot, status, seconds)
            if self._logs:
                _log(scope, route, bundle, bot, status, seconds)

        async def watch(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            if message["type"] == "http.response.body" and not message.get("more_body"):
                tell()
            await send(message)

        try:
            await self.app(scope, receive, watch)
        finally:
            if not told and scope["type"] == "http":
                tell()


def tell_operator(text: str, as_json: bool) -> None:
    """On stderr. Where requests are logged, a collector expects JSON there too."""
    with suppress(OSError):
        line = json.dumps({"time": _now(), "message": text}) if as_json else text
        os.write(sys.stderr.fileno(), line.encode() + b"\n")


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def _log(scope: Scope, route: str, bundle: str, bot: str, status: int, seconds: float) -> None:
    row = {
        "time": _now(),
        "method": scope["method"],
        "path": scope["path"][:_LONGEST_PATH],
        "route": route,
        "bundle": bundle or None,
        "bot": bot or None,
        "status": status,
        "seconds": round(seconds, 6),
    }
    with suppress(OSError):  # a reader who has gone must not cost a game its move
        os.write(sys.stdout.fileno(), json.dumps(row).encode() + b"\n")  # whole, among workers
