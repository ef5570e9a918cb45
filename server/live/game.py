"""One live game, as the store holds it."""

import secrets
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256

import numpy as np

from ...core.board import Board
from ...core.rules import Position

DRAW = 2  # in place of a seat, as a winner
BOT, FRIEND, STRANGER = "bot", "friend", "stranger"
SECONDS_TO_ARRIVE = 10
SECONDS_TO_PLAY_OUT = 600  # people leave a game that a bot has won, and its result must not wait
DAY = 24 * 3600

_board = cache(Board)


def hashed(secret: str) -> str:
    """Tokens, codes and invitations are long and random, so a plain hash keeps them."""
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
        rematch: The next game, unless that has ended with no result.
        version: It rises with every change.
        wait: The seconds for which it waits for a friend to join, and for each first line.
        rematch_of: The game after which this one was offered.
        rematch_by: The seat of the player whose offer of a rematch stands.
        blue_present: Whether that person is connected to this game.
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
    wait: int | None = None
    rematch_of: str | None = None
    rematch_by: int | None = None
    blue_present: bool = False
    red_present: bool = False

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
    def connected(self) -> tuple[bool, bool]:
        return self.blue_present, self.red_present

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
    def both_have_drawn(self) -> bool:
        return len(self.moves) >= 2  # since the first line takes no box

    @property
    def has_clock(self) -> bool:
        """Whether the mover can lose on time."""
        return not self.over and self.bot_seat is None and self.both_have_drawn

    @property
    def out_of_time(self) -> int | None:
        return self.mover if self.reason == "time" else None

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
        """When `upkeep.py` must next check this game's clock."""
        if self.untold is None or self.deadline is None:
            return self.deadline
        return min(self.deadline, self.created + SECONDS_TO_ARRIVE)

    @property
    def seconds_allowed(self) -> int | None:
        """From its last line, or its start or end, to its deadline."""
        if self.over:
            return DAY if self.winner is None else None
        if self.bot_seat is not None:
            return DAY if self.winner is None else SECONDS_TO_PLAY_OUT
        is_by_invitation = self.kind == FRIEND and self.rematch_of is None
        is_patient = self.waiting or (is_by_invitation and not self.both_have_drawn)
        return self.wait if is_patient else self.seconds

    def timed_from(self, now: float) -> "Game":
        seconds = self.seconds_allowed
        return replace(self, deadline=None if seconds is None else now + seconds)

    def seat_of(self, player: str) -> int | None:
        seats = (seat for seat in (0, 1) if seat != self.bot_seat)
        return next((seat for seat in seats if self.players[seat] == player), None)
