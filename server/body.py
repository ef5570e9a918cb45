"""What a request's body needs beyond FastAPI's own limit on its size."""

import asyncio

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 16 << 10
_SECONDS = 10


def refusal(status: int, error: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": error}, status, headers)


class JsonBodies:
    """Takes each POST's body for JSON, since `curl -d` and `fetch` do not say so, and times it.

    The refusal of a late or large body is put into the API's own form.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            return await self.app(scope, receive, send)
        loop = asyncio.get_running_loop()
        deadline, reworded = loop.time() + _SECONDS, False

        async def receive_in_time() -> Message:
            try:
                return await asyncio.wait_for(receive(), deadline - loop.time())
            except TimeoutError:
                raise HTTPException(408) from None

        async def send_reworded(message: Message) -> None:
            nonlocal reworded
            if answer := _refusal_of_body(message.get("status")):
                reworded = True
                await answer(scope, receive, send)
            elif not reworded:
                await send(message)

        headers = [header for header in scope["headers"] if header[0] != b"content-type"]
        headers.append((b"content-type", b"application/json"))
        return await self.app({**scope, "headers": headers}, receive_in_time, send_reworded)


def _refusal_of_body(status: int | None) -> JSONResponse | None:
    if status == 408:
        return refusal(408, f"the body took over {_SECONDS} s", {"connection": "close"})
    if status == 413:
        return refusal(413, f"the body is larger than {MAX_BODY_BYTES:,} bytes")
    return None
