"""Game records: JSON Lines, one whole game to a row."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from doublecross.env import Board, Games, parse_moves
from doublecross.env.engine import SEATS
from doublecross.env.errors import DoublecrossError, quote
from doublecross.env.positions import board_of
from doublecross.storage import Document, as_text, parse_row, reading, user_path

FORMAT = 1
GAMES = "games.jsonl"  # in a tournament's directory
MAX_ROW_LENGTH = 1 << 16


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
    """

    board: Board
    players: tuple[str, str]
    moves: list[int]
    score: tuple[int, int]
    opening: int = 0
    forfeit: Forfeit | None = None

    @property
    def winner(self) -> str | None:
        """`blue`, `red` or `draw`; None while the game goes on."""
        if self.forfeit is not None:
            return SEATS[1 - self.forfeit.seat]
        blue, red = self.score
        if blue + red < self.board.num_boxes:
            return None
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
        return row

    def to_row(self) -> bytes:
        return json.dumps(self.to_json(), separators=(",", ":")).encode() + b"\n"

    @classmethod
    def from_row(cls, text: str) -> "Record":
        """Read a row. The score and the winner are worked out from the moves."""
        row = parse_row(text, FORMAT, {"rows": int, "cols": int, "moves": list})
        board = board_of(row["rows"], row["cols"])
        moves = row["moves"]
        if not (set(map(type, moves)) <= {int} and _distinct_lines(board, moves)):
            moves = parse_moves(board, " ".join(map(str, moves)))
        opening = row.get("opening", 0)
        if type(opening) is not int or not 0 <= opening <= len(moves):
            raise DoublecrossError(f"opening must be from 0 to {len(moves)}, got {quote(opening)}")
        blue, red = (str(row.get(seat) or seat.title()) for seat in SEATS)
        forfeit = _forfeit(row["forfeit"]) if row.get("forfeit") else None
        score = tuple(_replayed(board, moves).score[0].tolist())
        return cls(board, (blue, red), moves, score, opening, forfeit)


def games_file(text: str) -> Path:
    path = user_path(text)
    return path / GAMES if path.is_dir() else path


def read_records(path: Path, only: int | None = None) -> Iterator[tuple[int, Record]]:
    """A file's games with their numbers, from 1; or `only` the game with that number."""
    number = 0
    with reading(path, "game record"):
        with path.open("rb") as binary, as_text(binary) as file:
            rows = iter(lambda: file.readline(MAX_ROW_LENGTH + 1), "")
            for row, text in enumerate(rows, 1):
                if len(text) > MAX_ROW_LENGTH:
                    raise DoublecrossError(f"row {row} is over {MAX_ROW_LENGTH:,} characters long")
                number += bool(text.strip())
                if text.strip() and only in (None, number):
                    try:
                        record = Record.from_row(text)
                    except ValueError as error:
                        raise DoublecrossError(f"row {row}: {error}") from None
                    yield number, record
                    if only is not None:
                        return
        if only is not None or not number:
            raise DoublecrossError(f"it holds {number:,} game{'s' * (number != 1)}")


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
