"""Reading a request's body, within limits of size and time."""

import asyncio

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 16 << 10
_SECONDS = 10


def refusal(status: int, error: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": error}, status, headers)


class JsonBodies:
    """Hands the app each POST's body whole, and as JSON: `curl -d` and `fetch` do not say so."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            return await self.app(scope, receive, send)
        try:
            async with asyncio.timeout(_SECONDS):
                body = await _read(Request(scope, receive))
        except ClientDisconnect:
            return None
        except TimeoutError:
            late = refusal(408, f"the body took over {_SECONDS} s", {"connection": "close"})
            return await late(scope, receive, send)
        if body is None:
            large = refusal(413, f"the body is larger than {MAX_BODY_BYTES:,} bytes")
            return await large(scope, receive, send)

        unread = [{"type": "http.request", "body": body}]

        async def again() -> Message:
            return unread.pop() if unread else await receive()

        headers = [header for header in scope["headers"] if header[0] != b"content-type"]
        headers.append((b"content-type", b"application/json"))
        return await self.app({**scope, "headers": headers}, again, send)


async def _read(request: Request) -> bytes | None:
    """None if it is too large, whether or not it says how long it is."""
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        return None
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            return None
    return body
