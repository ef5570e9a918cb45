"""Game records: JSON Lines, one whole game to a row."""

import json
from dataclasses import dataclass, field

import numpy as np

from doublecross.core.errors import DoublecrossError, quote
from doublecross.core.rules import SEATS
from doublecross.env import Board, Games, parse_moves
from doublecross.env.positions import board_of
from doublecross.storage import Document, parse_row

FORMAT = 1
GAMES = "games.jsonl"  # in a tournament's directory


@dataclass(frozen=True)
class Forfeit:
    seat: int
    reason: str


@dataclass(frozen=True)
class Record:
    """One game, which need not be over.

    Attributes:
        players: The names of Blue and Red.
        opening: How many of the first moves neither player chose.
        people: The seats that people had, if that is known.
        hinted: The numbers, from 1, of the moves for which a person had a hint.
        out_of_time: The seat whose time ran out in live play. With no forfeit, that is a draw.
        board_is_assumed: Whether it was read from moves alone, with no word of their board.
    """

    board: Board
    players: tuple[str, str]
    moves: list[int]
    score: tuple[int, int]
    opening: int = 0
    forfeit: Forfeit | None = None
    people: tuple[int, ...] | None = None
    hinted: tuple[int, ...] = ()
    out_of_time: int | None = None
    board_is_assumed: bool = field(default=False, compare=False)

    @property
    def winner(self) -> str | None:
        """`blue`, `red` or `draw`; None while the game goes on."""
        if self.forfeit is not None:
            return SEATS[1 - self.forfeit.seat]
        blue, red = self.score
        if blue + red < self.board.num_boxes:
            return None if self.out_of_time is None else "draw"
        return "draw" if blue == red else SEATS[red > blue]

    def after(self, moves: int) -> Games:
        """The game after its first `moves` moves."""
        return _replayed(self.board, self.moves[:moves])

    def to_json(self) -> Document:
        row: Document = {
            "format": FORMAT,
            "rows": self.board.rows,
            "cols": self.board.cols,
            **dict(zip(SEATS, self.players, strict=True)),
            "winner": self.winner,
            "score": list(self.score),
            "opening": self.opening,
            "moves": self.moves,
        }
        if self.forfeit is not None:
            row["forfeit"] = {"seat": SEATS[self.forfeit.seat], "reason": self.forfeit.reason}
        if self.people is not None:
            row["people"] = [SEATS[seat] for seat in self.people]
        if self.hinted:
            row["hinted"] = list(self.hinted)
        if self.out_of_time is not None:
            row["out_of_time"] = SEATS[self.out_of_time]
        return row

    def to_row(self) -> bytes:
        return json.dumps(self.to_json(), separators=(",", ":")).encode() + b"\n"

    @classmethod
    def from_row(cls, text: str) -> "Record":
        """Read a row. The score and the winner are worked out from the moves."""
        row = parse_row(text, FORMAT, {"rows": int, "cols": int, "moves": list})
        board = board_of(row["rows"], row["cols"])
        moves = row["moves"]
        if set(map(type, moves)) == {str} and not any(move.strip().isdecimal() for move in moves):
            moves = parse_moves(board, " ".join(moves))
        elif not (set(map(type, moves)) <= {int} and _distinct_lines(board, moves)):
            moves = parse_moves(board, moves)
        opening = row.get("opening", 0)
        if type(opening) is not int or not 0 <= opening <= len(moves):
            raise DoublecrossError(f"opening must be from 0 to {len(moves)}, got {quote(opening)}")
        blue, red = (
            seat.title() if row.get(seat) in (None, "") else str(row[seat]) for seat in SEATS
        )
        forfeit = _forfeit(row["forfeit"]) if row.get("forfeit") else None
        score = cls.of(board, moves).score
        people, hinted = _people(row.get("people")), _hinted(row.get("hinted"), len(moves))
        late = str(row.get("out_of_time")).lower()
        out_of_time = SEATS.index(late) if late in SEATS else None
        return cls(board, (blue, red), moves, score, opening, forfeit, people, hinted, out_of_time)

    @classmethod
    def of(cls, board: Board, moves: list[int]) -> "Record":
        """The game with these moves, between unnamed players."""
        return cls(board, ("Blue", "Red"), moves, tuple(_replayed(board, moves).score[0].tolist()))


def _replayed(board: Board, moves: list[int]) -> Games:
    game = Games(board)
    game.replay(np.array([[*moves, -1]], dtype=np.int64))
    return game


def _distinct_lines(board: Board, moves: list[int]) -> bool:
    return len(set(moves).intersection(range(board.num_lines))) == len(moves)


def _forfeit(entry: object) -> Forfeit:
    if not isinstance(entry, dict) or str(entry.get("seat")).lower() not in SEATS:
        raise DoublecrossError(f"a forfeit needs a seat, blue or red, got {quote(entry)}")
    return Forfeit(SEATS.index(entry["seat"].lower()), str(entry.get("reason") or "gave up"))


def _hinted(entry: object, moves: int) -> tuple[int, ...]:
    numbers = entry if isinstance(entry, list) else []
    return tuple(n for n in numbers if type(n) is int and 1 <= n <= moves)


def _people(entry: object) -> tuple[int, ...] | None:
    """The seats in `people`.

    Any other value is another program's key of that name, and is ignored.
    """
    seats = [str(seat).lower() for seat in (entry if isinstance(entry, list) else [entry])]
    return tuple(sorted({SEATS.index(s) for s in seats})) if set(seats) <= set(SEATS) else None
