"""The routes, and how errors become answers."""

from collections.abc import Sequence
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from starlette.exceptions import HTTPException

from doublecross.env.errors import DoublecrossError, quote
from doublecross.export.page import MEDIA_TYPES, page_files
from doublecross.export.runtime import Bundle, MoveError
from doublecross.export.server.body import MAX_BODY_BYTES, JsonBodies, refusal
from doublecross.export.server.schema import EXPECTED, Answer, Health, Listing, Question, Refusal
from doublecross.export.server.service import Service, UnknownError

_PAGE_HEADERS = {
    "cache-control": "no-cache",
    "content-security-policy": "default-src 'self'",
    "x-content-type-options": "nosniff",
}


def create_app(bundles: Sequence[Bundle], origins: Sequence[str] = ()) -> FastAPI:
    """The first bundle is the default. Pages from `origins`, or `*`, may call the API."""
    service = Service(bundles)
    service.warm_up()
    app = FastAPI(
        title="doublecross",
        summary="Moves from rated Dots and Boxes bots.",
        version=version("doublecross"),
        docs_url=None,  # both viewers load their scripts from the web
        redoc_url=None,
        responses={"4XX": {"model": Refusal, "description": "A request that is refused"}},
        generate_unique_id_function=lambda route: route.name,
    )

    # A move takes less time than a hand-over to a thread would, so these run on the event loop.
    # The limit is the route's, because the app's own would answer outside CORS and `JsonBodies`.
    @app.post("/v1/move", response_model_exclude_none=True, max_body_size=MAX_BODY_BYTES)
    async def move(question: Question) -> Answer:
        """The line that a bot draws in a position."""
        return service.answer(question)

    @app.get("/v1/bots")
    async def bots(bundle: str | None = None) -> Listing:
        """The bots of the default bundle, or of the one with this id."""
        return service.listing(bundle)

    @app.head("/healthz", include_in_schema=False)
    @app.get("/healthz")
    async def health() -> Health:
        """Answers once every bundle is loaded and checked."""
        return Health(status="ok", bundles=list(service.bundles))

    for name, data in page_files("server").items():
        _add_file(app, name, data)
    for kind in (DoublecrossError, MoveError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(JsonBodies)
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
        )
    return app


def _add_file(app: FastAPI, name: str, data: bytes) -> None:
    async def send(_: Request) -> Response:
        return Response(data, 200, _PAGE_HEADERS, MEDIA_TYPES[name.rpartition(".")[2]])

    app.add_route("/" if name == "index.html" else f"/{name}", send, include_in_schema=False)


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return refusal(400, _fault(error))
    if not isinstance(error, HTTPException):
        return refusal(404 if isinstance(error, UnknownError) else 400, str(error))
    if error.status_code == 400:  # the JSON reader gave up, on bad encoding or deep nesting
        return refusal(400, "the body is not valid JSON")
    asked = f"{request.method} {quote(request.scope['path'])}"
    return refusal(error.status_code, f"{error.detail.lower()}: {asked}", dict(error.headers or {}))


def _fault(error: RequestValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return f"the body is not valid JSON: {first['ctx']['error']} (character {first['loc'][1]})"
    if len(first["loc"]) == 1:
        return 'the body must be a JSON object, such as {"bot": "juno", "moves": ["a1-b1"]}'
    key = first["loc"][1]
    if first["type"] == "missing":
        return f"{key} is missing"
    return f"{key}: expected {EXPECTED[key]}, got {quote(first['input'])}"
