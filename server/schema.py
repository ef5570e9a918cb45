"""The API's requests and answers. The OpenAPI description is made from these."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ..core.coach import LineValue, ReviewedMove

MAX_SEARCH = 512  # about a second


def _exact(value: Any) -> Any:
    """Pydantic would take `true` for 1, and a rounded float for the integer that it has become."""
    if isinstance(value, bool) or (isinstance(value, float) and abs(value) >= 2**53):
        raise ValueError
    return value


Whole = Annotated[int, BeforeValidator(_exact)]


class Size(BaseModel):
    """Counted in boxes."""

    rows: int
    cols: int


Moves = str | list[str | Whole]
_MOVES = "The game so far, as moves such as `a1-b1` or as line numbers."


class Addressed(BaseModel):
    """What any request may say of the bundle that is to answer it."""

    bundle: str | None = Field(
        default=None, description="A bundle's id. The default is the first served."
    )
    board: str | Size | None = Field(
        default=None, description="Such as `5x5`. The bundle that answers must be for this board."
    )
    rows: Whole | None = Field(default=None, description="With `cols`, the same as `board`.")
    cols: Whole | None = None


class Situation(Addressed):
    """A position, as either `lines` or `moves`."""

    lines: str | list[int] | None = Field(
        default=None, description="A 0 or a 1 for each line, 1 where it is drawn."
    )
    moves: Moves | None = Field(default=None, description=_MOVES)
    lead: Whole | None = Field(
        default=None,
        description="The mover's boxes minus the other's. `lines` needs it once a box is claimed.",
    )


class Question(Situation):
    """A position, as either `lines` or `moves`, and the bot that is to move in it."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"bot": "juno", "moves": ["a1-b1"], "seed": 7}]}
    )

    bot: str = Field(
        description="A name from `/v1/bots`, in any letter case, or a level such as `level4.5`."
    )
    seed: Whole | None = Field(
        default=None,
        description="Up to 64 bits. Makes the move repeatable; one may serve a whole game.",
    )
    turn: bool = Field(default=False, description="Whether to return the bot's whole turn as well.")
    search: Whole | None = Field(
        default=None,
        ge=0,
        le=MAX_SEARCH,
        description="How many positions the bot may look at first.",
    )


class Game(Addressed):
    """A game, finished or not."""

    moves: Moves = Field(description=_MOVES)


class Results(Addressed):
    """One person's games so far."""

    results: list[tuple[Annotated[float | str, Field(union_mode="left_to_right")], float]] = Field(
        description="Oldest first: the bot's level or name, and the person's score of 1, 0.5 or 0."
    )


EXPECTED = {
    "results": "a list of [level or name, score] pairs",
    "bot": "a name",
    "lines": "a string or a list of 0 and 1",
    "moves": "a string or a list of moves",
    "lead": "a whole number",
    "seed": "a whole number",
    "bundle": "an id, as a string",
    "board": "a size such as 5x5",
    "rows": "a whole number",
    "cols": "a whole number",
    "turn": "true or false",
    "search": f"a whole number from 0 to {MAX_SEARCH}",
}
"""What a refusal says of each key of a request."""


class Move(BaseModel):
    line: int
    move: str = Field(description="The line's two dots, such as `b3-b4`.")
    boxes: int = Field(description="How many boxes it claims. After any, the bot moves again.")
    forced: bool = Field(description="Whether it is a capture that exact play always allows.")
    decided: bool = Field(description="Whether someone holds most of the boxes after it.")


class Answer(Move):
    """The bot's next move."""

    bot: str
    bundle: str = Field(description="The id of the bundle that answered.")
    turn: list[Move] | None = Field(
        default=None, description="If asked for: this move, and those after."
    )


class Evaluated(BaseModel):
    win: float = Field(description="The mover's chance against a strong player; a draw is half.")
    best: int = Field(description="The line that the coach would draw.")
    exact: bool = Field(description="Whether `win` is proved.")
    margin: int | None = Field(description="The mover's final margin under perfect play.")
    bundle: str


class Analyzed(BaseModel):
    lines: list[LineValue] = Field(description="Every free line, best first.")
    bundle: str


class Reviewed(BaseModel):
    moves: list[ReviewedMove]
    turning_point: int | None = Field(description="The number of the move that lost the game.")
    certain: bool = Field(description="Whether the turning point is proved.")
    solved_from: int | None = Field(description="The number of the first move that is proved.")
    bundle: str


class NextLevel(BaseModel):
    level: float = Field(description="The setting of the dial at which they should win half.")
    bundle: str


class RatedBot(BaseModel):
    level: int
    name: str
    elo: float
    interval: tuple[float, float] = Field(description="The rating's 95% interval.")
    target: str | None = Field(description="The scripted bot it matches, `even` or `strongest`.")
    target_met: bool = Field(description="Whether it passed the ladder's tests.")
    skills: dict[str, float] = Field(description="Its chance of a right move, by skill.")


class Listing(BaseModel):
    bundle: str = Field(description="The id to pin for the whole of a game.")
    board: Size
    bots: list[RatedBot] = Field(description="The bundle's bots, weakest first.")
    coach: bool = Field(description="Whether it can evaluate, analyze, review and search.")
    scripted: list[str] = Field(description="The scripted bots, which play on the same board.")
    boards: list[str] = Field(description="All the boards that are served, such as `5x5`.")
    bundles: list[str] = Field(description="The ids of all that are served, the default first.")
    live: bool = Field(description="Whether this server has live play, and keeps games.")


class Health(BaseModel):
    status: str
    bundles: list[str]


class Refusal(BaseModel):
    error: str = Field(description="One line that names the cause.")
