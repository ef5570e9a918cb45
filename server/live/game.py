"""One live game, as the store holds it."""

import secrets
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256

import numpy as np

from ...core.board import Board
from ...core.rules import Position

DRAW = 2  # in place of a seat, as a winner
BOT, FRIEND, STRANGER = "bot", "friend", "stranger"
SECONDS_TO_ARRIVE = 10

_board = cache(Board)


def hashed(secret: str) -> str:
    """Tokens and invitations are long and random, so a plain hash keeps them."""
    return sha256(secret.encode(errors="replace")).hexdigest()


@dataclass(frozen=True, slots=True)
class Game:
    """Times are Unix times, on the store's clock. A seat is 0 for Blue and 1 for Red.

    Attributes:
        kind: Whether it is against a `bot`, a `friend` or a `stranger`.
        blue: A player's id or a bot's name, or None while the seat is free.
        blue_level: That player's, when they sat down. A bot that is not on the dial has none.
        blue_address: A hash, which counts towards the limits until the game is over.
        seconds: For each move, between people.
        invitation: A hash.
        untold: The seat of a seeker who has not yet heard of this game.
        hinted: The numbers of the moves that had a hint.
        winner: A seat or `DRAW`, as soon as that is sure. Then the game is `decided`.
        rated: Whether it counts towards its players' levels.
        reason: Why it is over, if it is.
        deadline: When time is to end it or, once it has ended with no result, to remove it.
        version: It rises with every change.
    """

    kind: str
    rows: int
    cols: int
    created: float
    id: str = field(default_factory=lambda: secrets.token_hex(12))
    blue: str | None = None
    red: str | None = None
    blue_level: float | None = None
    red_level: float | None = None
    blue_address: str | None = None
    red_address: str | None = None
    seconds: int | None = None
    invitation: str | None = None
    untold: int | None = None
    bot_seat: int | None = None
    bundle: str | None = None
    seed: int | None = None
    search: int | None = None
    moves: bytes = b""
    mover: int = 0
    blue_boxes: int = 0
    red_boxes: int = 0
    hints: int = 0
    hinted: bytes = b""
    undos: int = 0
    winner: int | None = None
    decided: float | None = None
    rated: bool = False
    reason: str | None = None
    deadline: float | None = None
    rematch: str | None = None
    version: int = 1

    @property
    def board(self) -> Board:
        return _board(self.rows, self.cols)

    @property
    def players(self) -> tuple[str | None, str | None]:
        return self.blue, self.red

    @property
    def levels(self) -> tuple[float | None, float | None]:
        return self.blue_level, self.red_level

    @property
    def score(self) -> tuple[int, int]:
        return self.blue_boxes, self.red_boxes

    @property
    def bot(self) -> str | None:
        return None if self.bot_seat is None else self.players[self.bot_seat]

    @property
    def over(self) -> bool:
        return self.reason is not None

    @property
    def waiting(self) -> bool:
        return not self.over and None in self.players

    @property
    def bot_to_move(self) -> bool:
        return not self.over and self.mover == self.bot_seat

    @property
    def position(self) -> Position:
        lines = np.zeros(self.board.num_lines, np.uint8)
        lines[np.frombuffer(self.moves, np.uint8)] = 1
        return Position(lines, self.score[self.mover] - self.score[1 - self.mover])

    @property
    def due(self) -> float | None:
        """When the upkeep must next look at it."""
        if self.untold is None or self.deadline is None:
            return self.deadline
        return min(self.deadline, self.created + SECONDS_TO_ARRIVE)

    def seat_of(self, player: str) -> int | None:
        seats = (seat for seat in (0, 1) if seat != self.bot_seat)
        return next((seat for seat in seats if self.players[seat] == player), None)
