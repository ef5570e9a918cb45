"""Who made the current request, and whether they still wait for its answer."""

from contextlib import suppress
from contextvars import ContextVar
from ipaddress import IPv6Address, ip_address, ip_network

from starlette.types import ASGIApp, Receive, Scope, Send

_REQUEST = ContextVar[tuple[Scope, Receive]]("request")


class Callers:
    """Keeps the current request in a context variable, where slow work can find its caller."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        noted = _REQUEST.set((scope, receive))
        try:
            await self.app(scope, receive, send)
        finally:
            _REQUEST.reset(noted)


def address_of(scope: Scope) -> str:
    """A home or a phone has a whole /64 of IPv6 addresses, so those count as one."""
    host: str = client[0] if (client := scope.get("client")) else ""
    with suppress(ValueError):
        if isinstance(found := ip_address(host), IPv6Address):
            return str(found.ipv4_mapped or ip_network((int(found), 64), strict=False))
    return host


def current_address() -> str:
    return address_of(_REQUEST.get()[0])


async def hung_up() -> None:
    """Returns once the caller has gone. It discards any of the body that is still unread."""
    receive = _REQUEST.get()[1]
    while (await receive())["type"] != "http.disconnect":
        pass
