"""The routes, and how errors become answers."""

from collections.abc import Mapping, Sequence
from functools import partial
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ..core.errors import SolverMemoryError, quote
from ..export.runtime import Bundle, BundleError, MoveError
from .body import MAX_BODY_BYTES, JsonBodies, refusal
from .caller import Callers
from .live.refusals import RefusedError
from .live.schema import EXPECTED as EXPECTED_LIVE
from .live.settings import Settings
from .metrics import Metrics
from .page import MEDIA_TYPES, content_security_policy, page_files
from .query import addresses_in_query
from .schema import (
    EXPECTED,
    Addressed,
    Analyzed,
    Answer,
    Evaluated,
    Game,
    Health,
    Listing,
    NextLevel,
    Question,
    Refusal,
    Results,
    Reviewed,
    Situation,
)
from .service import Policy, Service, UnknownError
from .slow_lane import COACH_NICENESS, RETRY_SECONDS, SEARCH_NICENESS, BusyError, SlowLane
from .watch import Watched, tell_operator

_PAGE_HEADERS = {"cache-control": "no-cache", "x-content-type-options": "nosniff"}


def create_app(
    bundles: Sequence[Bundle],
    origins: Sequence[str] = (),
    scripted: Mapping[str, Policy] | None = None,
    log: bool = False,
    metrics: Metrics | None = None,
    live: Settings | None = None,
) -> FastAPI:
    """The first bundle is the default. Pages from `origins`, or `*`, may call the API."""
    service, metrics = Service(bundles, scripted or {}), metrics or Metrics()
    service.warm_up()
    # Searches for moves have a thread of their own, so that they never wait behind the coach.
    searches = SlowLane("searches", SEARCH_NICENESS)
    coach, live_service = SlowLane("questions for the coach", COACH_NICENESS), None
    if live:
        from .live import routes  # late, so that a server without a store loads no database
        from .live.bots import Bots
        from .live.service import LiveService

        live_service = LiveService(
            live, Bots(service, searches), partial(tell_operator, as_json=log)
        )
    app = FastAPI(
        title="doublecross",
        summary="Moves from rated Dots and Boxes bots.",
        version=version(__name__.partition(".")[0]),
        docs_url=None,  # both viewers load their scripts from the web
        redoc_url=None,
        responses={
            "4XX": {"model": Refusal, "description": "A request that is refused"},
            "503": {"model": Refusal, "description": "Too busy, or the store is down"},
        },
        lifespan=live_service.running if live_service else None,
        generate_unique_id_function=lambda route: route.name,
    )

    def bundle_for(request: Request, *body: Addressed) -> Bundle:
        bundle = service.bundle_for(*body, *addresses_in_query(request))
        request.state.bundle = bundle.id
        return bundle

    # A plain move takes less time than a hand-over to a thread would, so it runs on the event loop.
    # The limit is the route's, because the app's own would answer outside CORS and `JsonBodies`.
    @app.post("/v1/move", response_model_exclude_none=True, max_body_size=MAX_BODY_BYTES)
    async def move(question: Question, request: Request) -> Answer:
        """The line that a bot draws in a position."""
        bundle = bundle_for(request, question)
        request.state.bot = service.find_bot(bundle, question.bot)
        if question.search:
            return await searches.run(service.answer, bundle, request.state.bot, question)
        return service.answer(bundle, request.state.bot, question)

    @app.post("/v1/evaluate", max_body_size=MAX_BODY_BYTES)
    async def evaluate(position: Situation, request: Request) -> Evaluated:
        """The mover's chance of winning, and its best line."""
        return await coach.run(service.evaluate, bundle_for(request, position), position)

    @app.post("/v1/analyze", max_body_size=MAX_BODY_BYTES)
    async def analyze(position: Situation, request: Request) -> Analyzed:
        """The mover's chance of winning after each free line."""
        return await coach.run(service.analyze, bundle_for(request, position), position)

    @app.post("/v1/review", max_body_size=MAX_BODY_BYTES)
    async def review(game: Game, request: Request) -> Reviewed:
        """Each move's chances and slip, and the move that lost the game."""
        return await coach.run(service.review, bundle_for(request, game), game)

    @app.post("/v1/next-level", max_body_size=MAX_BODY_BYTES)
    async def next_level(past: Results, request: Request) -> NextLevel:
        """Whom a person should play next, from their results alone."""
        return service.next_level(bundle_for(request, past), past)

    @app.get("/metrics", include_in_schema=False)
    async def scrape() -> Response:
        return metrics.response(await live_service.gauges() if live_service else None)

    @app.get("/v1/bots")
    async def bots(
        request: Request, bundle: str | None = None, board: str | None = None
    ) -> Listing:
        """The bots of the default bundle, of the one with this id, or of the first for a board."""
        found = bundle_for(request, Addressed(bundle=bundle, board=board))
        return service.listing(found, live is not None)

    @app.head("/healthz", include_in_schema=False)
    @app.get("/healthz")
    async def health() -> Health:
        """Answers once every bundle is loaded and checked."""
        return Health(status="ok", bundles=list(service.bundles))

    if live_service:
        routes.add_routes(app, live_service, service, metrics)
    files = page_files("server")
    policy = {"content-security-policy": content_security_policy(files["index.html"])}
    for name, data in files.items():
        _add_file(app, name, data, _PAGE_HEADERS | policy)
    ours = BundleError, BusyError, MoveError, RefusedError, SolverMemoryError
    for kind in (*ours, ClientDisconnect, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(JsonBodies)
    app.add_middleware(Callers)  # outside `JsonBodies`, whose patience is for the body alone
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["*"],
            expose_headers=["date", "retry-after"],
        )
    paths = {getattr(route, "path", "") for route in app.routes}
    app.add_middleware(Watched, metrics=metrics, routes=paths, log=log)
    return app


def _add_file(app: FastAPI, name: str, data: bytes, headers: dict[str, str]) -> None:
    async def send(_: Request) -> Response:
        return Response(data, 200, headers, MEDIA_TYPES[name.rpartition(".")[2]])

    app.add_route("/" if name == "index.html" else f"/{name}", send, include_in_schema=False)


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return refusal(400, _fault(error))
    if isinstance(error, ClientDisconnect):  # for the log and the metrics; the status is nginx's
        return refusal(499, "the caller has gone")
    if isinstance(error, RefusedError):
        return refusal(error.status, str(error), error.headers)
    if isinstance(error, BusyError | SolverMemoryError):
        return refusal(503, str(error), {"retry-after": str(RETRY_SECONDS)})
    if not isinstance(error, HTTPException):
        statuses: dict[type, int] = {UnknownError: 404, BundleError: 409}
        return refusal(statuses.get(type(error), 400), str(error))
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
    if first["type"] == "missing" and len(first["loc"]) == 2:
        return f"{key} is missing"
    return f"{key}: expected {(EXPECTED | EXPECTED_LIVE)[key]}, got {quote(first['input'])}"
