"""The live routes' requests and answers."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from ...core.rules import SEATS
from ..schema import MAX_SEARCH, Addressed, Size, Whole
from .game import Game

Seat = Annotated[Literal["blue", "red"], BeforeValidator(lambda seat: str(seat).strip().lower())]
_Count = Annotated[Whole, Field(ge=0)]
_Number = Annotated[Whole, Field(ge=1)]
MOST_STREAM_SECONDS = 3600


class NewGame(Addressed):
    """A game against a bot, or else one that waits for a friend."""

    seat: Seat | None = Field(default=None, description="Your own. Blue, unless it is given.")
    bot: str | None = Field(default=None, description="As for `/v1/move`.")
    search: Whole | None = Field(default=None, ge=0, le=MAX_SEARCH)


class Invited(BaseModel):
    invitation: str


class Recovery(BaseModel):
    code: str = Field(description="Its case, spaces and dashes do not matter.")


class Drawn(BaseModel):
    move: _Number = Field(description="Its number in the game, from 1.")
    line: Whole | str = Field(description="A line's number, or its two dots.")
    undos: _Count = Field(default=0, description="The game's, as you last saw it.")


class TakenBack(BaseModel):
    move: _Number | None = Field(default=None, description="A line of yours; by default the last.")
    undos: _Count | None = Field(default=None, description="With it, a repeat is harmless.")


EXPECTED = {
    "seat": "blue or red",
    "invitation": "the text that came with the game",
    "code": "a recovery code, as text",
    "seconds": f"a whole number from 1 to {MOST_STREAM_SECONDS:,}",
    "move": "a whole number from 1",
    "line": "a line's number, or a move such as a1-b1",
    "undos": "a whole number from 0",
}


class NewPlayer(BaseModel):
    player: str
    token: str = Field(description="It is given only once.")


class RecoveryCode(BaseModel):
    code: str = Field(description="It is given only once, and replaces any earlier code.")


class Standing(BaseModel):
    player: str
    level: float = Field(description="The setting of the dial at which they should win half.")
    games: int = Field(description="How many games that rests on.")


class Deleted(BaseModel):
    deleted: str


class NoGame(BaseModel):
    game: None = None


class Shown(BaseModel):
    """A game, as anyone with its id may see it."""

    game: str
    kind: str = Field(description="`bot`, `friend` or `stranger`.")
    board: Size
    blue: str | None = Field(description="A player or a bot, or null while the seat is free.")
    red: str | None
    levels: tuple[float | None, float | None] = Field(description="Blue's and Red's.")
    moves: list[int]
    mover: str | None
    score: tuple[int, int]
    over: bool
    winner: str | None = Field(description="A seat or `draw`, once the game is over.")
    reason: str | None = Field(
        description="With a winner, `boxes`, `resigned` or `time`. "
        "With none, `aborted`, `declined`, `withdrawn`, `left` or `expired`."
    )
    out_of_time: str | None = Field(description="The seat whose time ran out.")
    present: list[str] = Field(description="The seats whose players are connected to this game.")
    clock: bool = Field(description="Whether the mover can lose on time.")
    deadline: float | None = Field(description="The Unix time at which it ends, if nobody acts.")
    seconds: int | None = Field(description="The time for each move.")
    rated: bool = Field(description="Whether it has counted towards the players' levels.")
    bot: str | None
    bundle: str | None
    hints: int
    undos: int
    rematch: str | None = Field(description="The game that one of the players has offered next.")
    rematch_by: str | None = Field(description="The seat whose offer of a rematch stands.")
    rematch_of: str | None = Field(description="The game after which this one was offered.")
    version: int = Field(description="It rises with every change.")


class OpenGames(BaseModel):
    games: list[Shown] = Field(description="The oldest first.")


class Opened(Shown):
    invitation: str | None = Field(description="For a friend. It is given only once.")


class Hinted(Shown):
    hint: int = Field(description="The line that the bundle's top bot would draw.")


def shown(game: Game) -> Shown:
    is_timed = not game.over and game.bot_seat is None
    return Shown(
        game=game.id,
        kind=game.kind,
        board=Size(rows=game.rows, cols=game.cols),
        blue=game.blue,
        red=game.red,
        levels=game.levels,
        moves=list(game.moves),
        mover=None if game.over else SEATS[game.mover],
        score=game.score,
        over=game.over,
        winner=(*SEATS, "draw")[game.winner] if game.over and game.winner is not None else None,
        reason=game.reason,
        out_of_time=_name(game.out_of_time),
        present=[SEATS[seat] for seat in (0, 1) if game.connected[seat] or seat == game.bot_seat],
        clock=game.has_clock,
        deadline=round(game.deadline, 3) if is_timed and game.deadline else None,
        seconds=game.seconds,
        rated=game.rated,
        bot=game.bot,
        bundle=game.bundle,
        hints=game.hints,
        undos=game.undos,
        rematch=game.rematch,
        rematch_by=_name(game.rematch_by),
        rematch_of=game.rematch_of,
        version=game.version,
    )


def _name(seat: int | None) -> str | None:
    return None if seat is None else SEATS[seat]
