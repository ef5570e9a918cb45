"""The routes of live play."""

import secrets
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Annotated

from fastapi import Depends, FastAPI, Query, Request, Response
from fastapi.security import HTTPBearer

from ...core.board import Board
from ...core.errors import MoveError
from ...core.rules import SEATS
from ..body import MAX_BODY_BYTES
from ..caller import address_of
from ..metrics import Metrics
from ..query import addresses_in_query
from ..schema import Addressed
from ..service import Service
from . import referee
from .game import Game, hashed
from .lobby import endings, players, seeking
from .lobby.seating import Caller
from .refusals import NoPlayerError, NotYoursError
from .schema import (
    MOST_STREAM_SECONDS,
    Deleted,
    Drawn,
    Hinted,
    Invited,
    NewGame,
    NewPlayer,
    NoGame,
    Opened,
    OpenGames,
    Recovery,
    RecoveryCode,
    Shown,
    Standing,
    TakenBack,
    shown,
)
from .service import LiveService
from .store.news import News
from .store.transaction import Transaction
from .streams import Stream


class _Bearer(HTTPBearer):
    """Gives the token's hash, so that no route ever holds the token itself."""

    async def __call__(self, request: Request) -> str | None:  # type: ignore[override]
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and token.strip():
            return hashed(token.strip())
        if self.auto_error:
            raise NoPlayerError("this needs the header Authorization: Bearer TOKEN")
        return None


async def _address(request: Request) -> str:
    return hashed(address_of(request.scope))


_required = _Bearer(scheme_name="token")
# Nearly every request is a move, and FastAPI's dependencies would be a good part of its cost.
_BY_HAND = {
    "parameters": [{"name": "game", "in": "path", "required": True, "schema": {"type": "string"}}],
    "security": [{"token": []}],
}
Token = Annotated[str, Depends(_required)]
_AnyToken = Annotated[str | None, Depends(_Bearer(scheme_name="token", auto_error=False))]
Address = Annotated[str, Depends(_address)]
_StreamSeconds = Annotated[
    int | None, Query(ge=1, le=MOST_STREAM_SECONDS, description="End the stream after this long.")
]


def add_routes(app: FastAPI, live: LiveService, service: Service, metrics: Metrics) -> None:
    post = partial(app.post, max_body_size=MAX_BODY_BYTES)

    def board_for(request: Request, *body: Addressed | None) -> Board:
        return service.board_for(*filter(None, body), *addresses_in_query(request))

    _add_players(app, post, live, board_for)
    _add_changes(post, live)
    _add_readers(app, live)

    @post("/v1/games")
    async def new_game(
        request: Request, token: Token, address: Address, asked: NewGame | None = None
    ) -> Opened:
        """A game against a bot, or else one that waits for a friend."""
        asked, caller, invitation = asked or NewGame(), Caller(token, address), None
        seat = SEATS.index(asked.seat or "blue")
        if asked.bot is not None:
            bundle = service.bundle_for(asked, *addresses_in_query(request))
            game = live.bots.new_game(bundle, asked.bot, 1 - seat, asked.search)
            game = await live.face_bot(caller, game)
        elif asked.search:
            raise MoveError("search goes with a bot")
        else:
            invitation, board = secrets.token_hex(16), board_for(request, asked)
            game = await live.writer.alone(
                live.lobby.invite, caller, board, seat, hashed(invitation)
            )
        return Opened(**dict(shown(_noted(request, game))), invitation=invitation)

    @post("/v1/games/{game}/join")
    async def join(game: str, token: Token, address: Address, asked: Invited) -> Shown:
        """Take the free seat."""
        caller, invitation = Caller(token, address), hashed(asked.invitation.strip().lower())
        return shown(await live.writer.alone(live.lobby.join, caller, game, invitation))

    @post("/v1/games/{game}/rematch")
    async def rematch(game: str, token: Token, address: Address) -> Shown:
        """The next game, with the seats changed over. A person's waits until both have asked."""
        return shown(await live.rematch(Caller(token, address), game))

    @post("/v1/games/{game}/decline")
    async def decline(game: str, token: Token) -> Shown:
        """Turn down the rematch that is offered after this game, or take back your own offer."""
        return shown(await live.writer.alone(endings.decline, token, game))

    @post("/v1/seek")
    async def seek(
        request: Request, token: Token, address: Address, asked: Addressed | None = None
    ) -> Shown | NoGame:
        """Look for a stranger. Ask every second, until there is a game."""
        caller, board = Caller(token, address), board_for(request, asked)
        game, waits = await live.writer.alone(seeking.seek, live.lobby, caller, board)
        for seconds in waits:
            metrics.count_wait(seconds)
        return shown(game) if game else NoGame()

    @app.delete("/v1/seek")
    async def stop_seeking(token: Token) -> NoGame:
        """Stop looking."""
        await live.writer.alone(seeking.stop_seeking, token)
        return NoGame()


def _add_readers(app: FastAPI, live: LiveService) -> None:
    @app.get("/v1/games/{game}")
    async def read_game(game: str, token: _AnyToken, response: Response) -> Shown:
        """The game as it stands. With a player's token, they are present for a few seconds."""
        response.headers["cache-control"] = "no-store"
        found = await live.writer.read(Transaction.game, game)
        live.presence.note(game, token)
        return shown(found)

    async def follow(
        game: str, token: _AnyToken, address: Address, seconds: _StreamSeconds = None
    ) -> AsyncIterator[Stream]:
        # It listens before it reads, so that no change can fall between the two.
        with live.streams.following(game, token, address) as stream:
            stream.channel.publish(News.of(await live.writer.read(Transaction.game, game)))
            stream.seconds = seconds
            with live.presence.streaming(game, token):
                yield stream

    @app.get("/v1/games/{game}/events", response_class=Stream)
    async def events(stream: Annotated[Stream, Depends(follow)]) -> Response:
        """Server-sent events: the game as it stands, and again after each change."""
        return stream


_Route = Callable[[Callable[..., object]], object]


def _add_players(
    app: FastAPI, post: Callable[..., _Route], live: LiveService, board_for: Callable[..., Board]
) -> None:
    limits = live.lobby.settings.limits

    @post("/v1/players")
    async def new_player(address: Address) -> NewPlayer:
        """A new player, and the token that acts for them."""
        return await live.writer.alone(players.new_player, limits, address)

    @post("/v1/players/me/recovery")
    async def new_recovery_code(token: Token) -> RecoveryCode:
        """A code that restores the caller's player on any device."""
        return await live.writer.alone(players.new_code, token)

    @post("/v1/players/recover")
    async def recover(address: Address, asked: Recovery) -> NewPlayer:
        """One more token for the player who has this recovery code."""
        code = players.hashed_code(asked.code)
        if found := await live.writer.alone(players.recover, limits, address, code):
            return found
        raise NotYoursError("no player has this recovery code")

    @app.get("/v1/players/me/games")
    async def open_games(token: Token, response: Response) -> OpenGames:
        """The caller's games that are not over."""
        response.headers["cache-control"] = "no-store"
        found = await live.writer.read(lambda store: store.open_games(store.player(token)))
        return OpenGames(games=[shown(game) for game in found])

    @app.get("/v1/players/me")
    async def standing(request: Request, token: Token, board: str | None = None) -> Standing:
        """The caller's level on a board."""
        asked = board_for(request)
        return await live.writer.read(
            lambda store: live.lobby.standing(store, store.player(token), asked)
        )

    @app.delete("/v1/players/me")
    async def delete_player(token: Token) -> Deleted:
        """Forget the caller. Each of their games then names a different anonymous player."""
        return Deleted(deleted=await live.writer.alone(players.delete_player, token))


def _add_changes(post: Callable[..., _Route], live: LiveService) -> None:
    @post("/v1/games/{game}/moves", response_model=Shown, openapi_extra=_BY_HAND)
    async def draw(request: Request, drawn: Drawn) -> Response:
        """Draw a line. Against a bot, the answer has the bot's whole turn too."""
        token = str(await _required(request))
        game = _noted(request, await live.move(request.path_params["game"], token, drawn))
        return Response(News.of(game).text, media_type="application/json")

    @post("/v1/games/{game}/resign")
    async def resign(game: str, token: Token) -> Shown:
        """Give up."""
        return shown(await live.writer.alone(endings.resign, token, game))

    @post("/v1/games/{game}/leave")
    async def leave(game: str, token: Token) -> Shown:
        """Close a game against a bot, or one that nobody has joined."""
        return shown(await live.writer.alone(endings.leave, token, game))

    @post("/v1/games/{game}/hint")
    async def hint(game: str, token: Token) -> Hinted:
        """Against a bot. The game then does not count towards the caller's level."""
        found, line = await live.hint(game, token)
        return Hinted(**dict(shown(found)), hint=line)

    @post("/v1/games/{game}/undo")
    async def undo(game: str, token: Token, asked: TakenBack | None = None) -> Shown:
        """Against a bot, take back a line and all that followed it."""
        asked = asked or TakenBack()
        step = partial(referee.undo, number=asked.move, undos=asked.undos)
        return shown(await live.writer.change(game, token, step))


def _noted(request: Request, game: Game) -> Game:
    """For the metrics and the log."""
    request.state.bundle, request.state.bot = game.bundle or "", game.bot or ""
    return game
