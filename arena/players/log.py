"""Reading a site's results: CSV as spreadsheets save it, or game records."""

import csv
import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from io import StringIO
from itertools import islice
from typing import NamedTuple
from unicodedata import normalize

from doublecross.arena.games.files import GameFile, open_games
from doublecross.arena.games.records import Record
from doublecross.env import Board, DoublecrossError
from doublecross.env.engine import SEATS
from doublecross.env.errors import quote
from doublecross.storage import reading

_COLUMNS = "player", "bot", "seat", "result"
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 30
_MAX_NAME = 200
_SEATS = {"blue": 1, "b": 1, "first": 1, "red": -1, "r": -1, "second": -1, "": 0}
_WORDS = {1.0: "win won w 1-0", 0.0: "loss lost lose l 0-1", 0.5: "draw drawn tie d 1/2 \xbd"}
_RESULTS = {word: score for score, words in _WORDS.items() for word in words.split()}
_SETTING = re.compile(r"(level *)?([0-9]{1,9}(?:[.,][0-9]{1,30})?)")


@dataclass(frozen=True)
class Rated:
    """The ladder that the games were played against: its bots' ratings by name, weakest first."""

    board: Board
    elos: dict[str, float]


class Skipped(NamedTuple):
    file: str
    row: int
    cause: str


class _Layout(NamedTuple):
    separator: str
    places: list[int | None]  # of `_COLUMNS`
    width: int
    rows_before: int


class Log:
    """The games so far, a column each. `seats` has 1 for Blue, -1 for Red and 0 if unknown."""

    def __init__(self, rated: Rated) -> None:
        self.names: list[str] = []
        self.skipped: list[Skipped] = []
        self.players, self.seats = array("i"), array("b")
        self.levels, self.scores = array("d"), array("f")
        self._board, self._numbers = rated.board, dict[str, int]()
        self._bots = {_key(name): level for level, name in enumerate(rated.elos, 1)}
        self._level = lru_cache(4096)(self._read_level)

    def read(self, name: str) -> None:
        with open_games(name) as file, reading(file.path, "log"):
            layout = self._find_layout(file.start)
            if layout is None and not file.holds_records:
                raise DoublecrossError(
                    "expected game records, or CSV whose header names player, bot and result"
                )
            faults = self._add_rows(file, layout) if layout else self._add_records(file)
            causes: dict[str, str] = {}  # one copy of each
            self.skipped += (Skipped(name, row, causes.setdefault(c, c)) for row, c in faults)

    def _find_layout(self, start: str) -> _Layout | None:
        """From the header, under any title. Without one, the columns are in the usual order."""
        for separator in _SEPARATORS:
            for before, text in enumerate(islice(StringIO(start), _ROWS_ABOVE_HEADER), 1):
                cells = [_key(cell).strip("#: \ufeff") for cell in _cells(text, separator)]
                if {"player", "bot", "result"} <= set(cells):
                    if twice := [column for column in _COLUMNS if cells.count(column) > 1]:
                        raise DoublecrossError(f"row {before} names the column {twice[0]} twice")
                    places = [cells.index(c) if c in cells else None for c in _COLUMNS]
                    return _Layout(separator, places, len(cells), before)
        for separator in _SEPARATORS:
            cells = _cells(start.lstrip().partition("\n")[0], separator)
            if len(cells) in (3, 4) and self._level(cells[1], False):
                places = [0, 1, 2, 3] if len(cells) == 4 else [0, 1, None, 2]
                return _Layout(separator, places, len(cells), 0)
        return None

    def _add_rows(self, file: GameFile, layout: _Layout) -> Iterator[tuple[int, str]]:
        lines = islice(file.lines(), layout.rows_before, None)
        rows, row = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True), 0
        try:
            for cells in rows:
                first, row = layout.rows_before + row + 1, rows.line_num
                if fault := "".join(cells).strip() and self._add_row(cells, layout):
                    spread = f" (a quote runs on to row {layout.rows_before + row})"
                    yield first, fault + spread * (layout.rows_before + row > first)
        except csv.Error as error:
            raise DoublecrossError(f"row {layout.rows_before + row + 1}: {error}") from None

    def _add_row(self, cells: list[str], layout: _Layout) -> str | None:
        """Add it, or say why not."""
        if len(cells) > layout.width and "".join(cells[layout.width :]).strip():
            return f"it has {len(cells)} cells, and the header {layout.width}"
        player, bot, seat, result = (
            cells[at].strip() if at is not None and at < len(cells) else "" for at in layout.places
        )
        if not (level := self._level(bot, True)):
            return f"{quote(bot)} is not a bot of this bundle, or a setting of its dial"
        if (score := _score(result)) is None:
            return f"the result {quote(result)} is not win, loss, draw, 1, 0 or 0.5"
        if seat.lower() not in _SEATS:
            return f"the seat {quote(seat)} is not blue or red"
        return self._add(player, level, _SEATS[seat.lower()], score)

    def _add_records(self, file: GameFile) -> Iterator[tuple[int, str]]:
        for entry in file.entries(self._board):
            try:
                fault = self._add_record(entry.read())
            except (ValueError, RecursionError) as error:
                fault = str(error)
            if fault:
                yield entry.number, fault

    def _add_record(self, record: Record) -> str | None:
        levels = [self._level(name.rpartition(":")[2], False) for name in record.players]
        if record.board != self._board:
            return f"it is on {record.board}, and the bundle is for {self._board}"
        if all(levels) or not any(levels):
            return (
                f"{'both players are bots' if all(levels) else 'no player is a bot'} of this bundle"
            )
        if record.winner is None:
            return "the game is not over"
        seat = levels.index(0)
        score = 0.5 if record.winner == "draw" else float(record.winner == SEATS[seat])
        return self._add(record.players[seat], max(levels), 1 - 2 * seat, score)

    def _add(self, player: str, level: float, seat: int, score: float) -> str | None:
        if (number := self._numbers.get(key := _key(player))) is None:
            if not 0 < len(player) <= _MAX_NAME:
                return f"a player's name has from 1 to {_MAX_NAME} characters"
            if "\N{REPLACEMENT CHARACTER}" in player:
                return "the player's name is not UTF-8: save the file as CSV UTF-8"
            self._numbers[player if key == player else key] = number = len(self.names)
            self.names.append(player)
        self.players.append(number)
        self.levels.append(level)
        self.seats.append(seat)
        self.scores.append(score)
        return None

    def _read_level(self, bot: str, may_be_bare: bool) -> float:
        """Its place on the dial, or 0."""
        if level := self._bots.get(_key(bot)):
            return level
        setting = _SETTING.fullmatch(_key(bot))
        number = (
            float(setting[2].replace(",", ".")) if setting and (setting[1] or may_be_bare) else 0
        )
        return number if 1 <= number <= len(self._bots) else 0


def read_logs(names: Sequence[str], rated: Rated) -> Log:
    log = Log(rated)
    for name in dict.fromkeys(names):
        log.read(name)
    if not log.names:
        first = log.skipped[0] if log.skipped else None
        cause = f"; in {first.file}, row {first.row}: {first.cause}" if first else ""
        raise DoublecrossError(f"found no game to fit{cause}")
    return log


def _key(name: str) -> str:
    return " ".join(normalize("NFC", name).casefold().split())


def _cells(row: str, separator: str) -> list[str]:
    return next(csv.reader([row[:10_000]], delimiter=separator, skipinitialspace=True), [])


@lru_cache(256)
def _score(text: str) -> float | None:
    if re.fullmatch(r"[01]?([.,][0-9]{1,20})?", text) and text:
        number = float(text.replace(",", "."))
        return number if number in _WORDS else None
    return _RESULTS.get(text.lower())
