"""Listening on a port, with one worker or several, until told to stop."""

import multiprocessing
import signal
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from ..core.errors import quote
from .connection import LimitedConnection

_BACKLOG = 2048
_SECONDS_TO_FINISH = 15  # longer than a body may take to arrive
_SECONDS_TO_START = 120  # a worker opens every model first, and the machine may be busy
_IDLE_SECONDS = 75  # longer than the usual load balancer keeps an idle connection


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        cause = (getattr(error, "strerror", None) or "it is not a host").partition(" (")[0]
        raise OSError(f"cannot listen on {quote(host)}, port {port}: {cause}") from None
    # Connections inherit this. Without it a body waits 40 ms for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(
    listener: socket.socket, make_app: Callable[[], ASGIApp], workers: int, proxies: Sequence[str]
) -> None:
    """Return after SIGTERM or Ctrl-C, once the open requests are answered.

    Workers get the bundles from this process's memory, so one that is restarted serves the same
    bots as the others, whatever has happened on disk. Only `proxies` are believed about who calls.
    """
    _allow_many_connections()
    config = uvicorn.Config(
        make_app,
        factory=True,
        workers=workers,
        backlog=_BACKLOG,
        http=LimitedConnection,
        lifespan="on",
        proxy_headers=bool(proxies),
        forwarded_allow_ips=list(proxies),
        ws="none",
        log_level="warning",
        access_log=False,
        timeout_keep_alive=_IDLE_SECONDS,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        timeout_worker_healthcheck=_SECONDS_TO_START,
        callback_notify=_stop_if_orphaned,
        timeout_notify=0,
    )
    # uvicorn raises the signal again once it has stopped. That is an orderly end, not a failure.
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            if workers > 1:
                _Supervisor(config, [listener]).run()
            else:
                uvicorn.Server(config).run([listener])
    finally:
        signal.signal(signal.SIGTERM, usual)


def _allow_many_connections() -> None:
    """The usual allowance of 1,024 open files would be used up by 250 live games."""
    if sys.platform == "linux":
        import resource

        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


class _Supervisor(Multiprocess):
    def keep_subprocess_alive(self) -> None:
        # While this end stays open here, a worker that dies during a health check is waited for.
        for process in self.processes:
            process.child_conn.close()
        super().keep_subprocess_alive()


async def _stop_if_orphaned() -> None:
    """A worker whose parent was killed must not keep the port."""
    parent = multiprocessing.parent_process()
    if parent is not None and not parent.is_alive():
        signal.raise_signal(signal.SIGTERM)
