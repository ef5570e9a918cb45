"""What the server tells its operator of each request: Prometheus metrics, and a log."""

import json
import os
import re
import sys
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timezone
from tempfile import TemporaryDirectory
from time import perf_counter

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Histogram,
    generate_latest,
    multiprocess,
)
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_SHARED = "PROMETHEUS_MULTIPROC_DIR"  # prometheus_client reads it as it is imported
_BUCKETS = 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10
_LONGEST_PATH = 200


class Metrics:
    def __init__(self) -> None:
        self._registry = own = CollectorRegistry()
        labels = "route", "bot"
        self._requests = Counter(
            "doublecross_requests", "Requests answered.", (*labels, "status"), registry=own
        )
        self._errors = Counter(
            "doublecross_errors", "Those with a status from 400 up.", labels, registry=own
        )
        self._seconds = Histogram(
            "doublecross_request_seconds", "Time to answer.", labels, registry=own, buckets=_BUCKETS
        )
        if _SHARED in os.environ:
            self._registry = CollectorRegistry()
            multiprocess.MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]

    def count(self, route: str, bot: str, status: int, seconds: float) -> None:
        bot = re.sub(r"\.[0-9]+$", ".x", bot)  # the dial has endless settings
        self._requests.labels(route, bot, status).inc()
        self._errors.labels(route, bot).inc(status >= 400)
        self._seconds.labels(route, bot).observe(seconds)

    def response(self) -> Response:
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)


@contextmanager
def sharing_metrics() -> Iterator[None]:
    """Workers that start inside this add up their counts, and a dead one's are kept."""
    with TemporaryDirectory(prefix="doublecross-metrics-") as directory:
        usual, os.environ[_SHARED] = os.environ.get(_SHARED), directory
        try:
            yield
        finally:
            del os.environ[_SHARED]
            os.environ.update({_SHARED: usual} if usual else {})


class Watched:
    """A request is counted just before the end of its answer, so its caller finds it there."""

    def __init__(self, app: ASGIApp, metrics: Metrics, routes: Container[str], log: bool) -> None:
        self.app, self._metrics, self._routes, self._logs = app, metrics, routes, log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status, told = perf_counter(), 500, False
        state = scope.setdefault("state", {})

        def tell() -> None:
            nonlocal told
            told, seconds, bot = True, perf_counter() - started, state.get("bot", "")
            route = scope["path"] if scope["path"] in self._routes else "other"
            self._metrics.count(route, bot, status, seconds)
            if self._logs:
                _log(scope, route, bot, status, seconds)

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


def _log(scope: Scope, route: str, bot: str, status: int, seconds: float) -> None:
    row = {
        "time": datetime.now(timezone.utc).isoformat(timespec="milliseconds"),  # noqa: UP017 (3.10)
        "method": scope["method"],
        "path": scope["path"][:_LONGEST_PATH],
        "route": route,
        "bot": bot or None,
        "status": status,
        "seconds": round(seconds, 6),
    }
    with suppress(OSError):  # a reader who has gone must not cost a game its move
        os.write(sys.stdout.fileno(), json.dumps(row).encode() + b"\n")  # whole, among workers
