"""The API's requests and answers. The OpenAPI description is made from these."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _exact(value: Any) -> Any:
    """Pydantic would take `true` for 1, and a rounded float for the integer that it has become."""
    if isinstance(value, bool) or (isinstance(value, float) and abs(value) >= 2**53):
        raise ValueError
    return value


Whole = Annotated[int, BeforeValidator(_exact)]


class Question(BaseModel):
    """A position, as either `lines` or `moves`, and the bot that is to move in it."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"bot": "juno", "moves": ["a1-b1"], "seed": 7}]}
    )

    bot: str = Field(
        description="A name from `/v1/bots`, in any letter case, or a level such as `level4.5`."
    )
    lines: str | list[int] | None = Field(
        default=None, description="A 0 or a 1 for each line, 1 where it is drawn."
    )
    moves: str | list[str | Whole] | None = Field(
        default=None, description="The game so far, as moves such as `a1-b1` or as line numbers."
    )
    lead: Whole | None = Field(
        default=None,
        description="The bot's boxes minus its opponent's. `lines` needs it once a box is claimed.",
    )
    seed: Whole | None = Field(
        default=None,
        description="Up to 64 bits. Makes the move repeatable; one may serve a whole game.",
    )
    bundle: str | None = Field(
        default=None, description="A bundle's id. The default is the first served."
    )
    turn: bool = Field(default=False, description="Whether to return the bot's whole turn as well.")


EXPECTED = {
    "bot": "a name",
    "lines": "a string or a list of 0 and 1",
    "moves": "a string or a list of moves",
    "lead": "a whole number",
    "seed": "a whole number",
    "bundle": "an id, as a string",
    "turn": "true or false",
}
"""What a refusal says of each key of a `Question`."""


class Move(BaseModel):
    line: int
    move: str = Field(description="The line's two dots, such as `b3-b4`.")
    boxes: int = Field(description="How many boxes it claims. After any, the bot moves again.")


class Answer(Move):
    """The bot's next move."""

    bot: str
    bundle: str = Field(description="The id of the bundle that answered.")
    turn: list[Move] | None = Field(
        default=None, description="If asked for: this move, and those after."
    )


class RatedBot(BaseModel):
    level: int
    name: str
    elo: float
    interval: tuple[float, float] = Field(description="The rating's 95% interval.")
    target: str | None = Field(description="The scripted bot it matches, `even` or `strongest`.")
    target_met: bool = Field(description="Whether it passed the ladder's tests.")


class Size(BaseModel):
    """Counted in boxes."""

    rows: int
    cols: int


class Listing(BaseModel):
    bundle: str = Field(description="The id to pin for the whole of a game.")
    board: Size
    bots: list[RatedBot] = Field(description="The bundle's bots, weakest first.")
    scripted: list[str] = Field(description="The scripted bots, which play on the same board.")
    bundles: list[str] = Field(description="The ids of all that are served, the default first.")


class Health(BaseModel):
    status: str
    bundles: list[str]


class Refusal(BaseModel):
    error: str = Field(description="One line that names the cause.")
