"""Finding a log's columns by their names, and reading its rows as CSV."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from io import StringIO
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from doublecross.arena.games.files import GameFile
from doublecross.arena.players.logs.cells import folded
from doublecross.core.errors import quote
from doublecross.env import DoublecrossError

_NAMES = {  # the first that a header has is taken
    "player": "player player_id user_id uid user username player_name nickname name",
    "bot": "bot bot_name opponent opponent_name bot_level opponent_level level difficulty",
    "seat": "seat player_seat side colour color",
    "result": "result outcome player_result won score",
    "game": "game_id match_id game id",
    "time": "played_at finished_at ended_at started_at created_at timestamp datetime date time",
    "bundle": "bundle bundle_id",
    "board": "board board_size size",
    "rows": "rows",
    "cols": "cols",
}
_NEEDED = "player", "bot", "result"
_SEPARATORS = ",;\t|"
_SELDOM_QUOTED = "\t|"  # databases write a name between these as it is
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_ROWS_ABOVE_HEADER = 30

Columns = Mapping[str, str]
"""The user's own names for columns, by what each holds. An empty name leaves that column out."""


class Row(NamedTuple):
    """A cell is empty if the log has no such column."""

    player: str
    bot: str
    seat: str
    result: str
    game: str
    time: str
    bundle: str
    board: str
    rows: str
    cols: str


class Header:
    """Where each of a `Row`'s cells stands among these names."""

    def __init__(self, names: Sequence[str], columns: Columns) -> None:
        self.width, self._names = len(names), [_plain(name) for name in names]
        taken = {_plain(name) for name in columns.values()}
        self._found: dict[str, str] = {}
        for field, usual in _NAMES.items():
            others = (name for name in map(_plain, usual.split()) if name not in taken)
            wanted = [_plain(columns[field])] if field in columns else others
            if name := next((name for name in wanted if name and name in self._names), None):
                self._found[field] = name
        asked = (field for field, name in columns.items() if name)
        self.missing = [field for field in (*_NEEDED, *asked) if field not in self._found]
        places = [self._names.index(self._found[f]) if f in self._found else -1 for f in _NAMES]
        self._pick, self.player_place = itemgetter(*places), places[0]
        self.has_ids = self._found.get("player", "").endswith("id")
        self.numbers_games = "game" in columns or self._found.get("game") in ("gameid", "matchid")

    def row(self, cells: Sequence[str]) -> Row:
        padded = [*map(str.strip, cells), *[""] * max(self.width - len(cells), 0), ""]
        return Row._make(self._pick(padded))

    def check(self, number: int) -> None:
        for field in (*_NEEDED, "seat"):
            if self._names.count(self._found.get(field, "-")) > 1:
                raise DoublecrossError(f"row {number} names the column {self._found[field]} twice")


class Table(NamedTuple):
    separator: str
    header: Header
    rows_before: int

    def rows(
        self, file: GameFile, is_bot: Callable[[str], bool]
    ) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not blank, with its number. A quoted cell may run over several."""
        lines: list[str] = []

        def noted() -> Iterator[str]:
            for line in islice(file.lines(), self.rows_before, None):
                lines.append(line)
                yield self._with_name_as_text(line) if '"' in line else line

        def is_row(line: str) -> bool:
            readings = _cells(line, self.separator), line.split(self.separator)
            return any(is_bot(self.header.row(cells).bot) for cells in readings)

        def check_quotes(cells: Sequence[str] = ()) -> None:
            if "\n" in self.header.row(cells).player or any(map(is_row, lines[1:])):
                raise DoublecrossError(f"row {number} opens a quote, and does not close it")

        number = self.rows_before + 1
        try:
            for cells in csv.reader(noted(), delimiter=self.separator, skipinitialspace=True):
                if len(lines) > 1:
                    check_quotes(cells)
                if "".join(cells).strip():
                    yield number, cells
                number += len(lines)
                lines.clear()
        except csv.Error as error:
            check_quotes()
            raise DoublecrossError(f"row {number}: {error}") from None

    def _with_name_as_text(self, line: str) -> str:
        """Escape the quote of a name such as `"Ace`, where that cannot be CSV's own quote."""
        cells, place = line.rstrip("\n").split(self.separator), self.header.player_place
        if self.separator not in _SELDOM_QUOTED or len(cells) != self.header.width:
            return line
        if (name := cells[place].strip()).startswith('"') and not _QUOTED.fullmatch(name):
            cells[place] = '"' + name.replace('"', '""') + '"'
        return self.separator.join(cells) + "\n"


def check_columns(columns: Columns) -> None:
    if not isinstance(columns, Mapping) or not all(isinstance(n, str) for n in columns.values()):
        raise DoublecrossError(f"columns is like {{'player': 'uid'}}, got {quote(columns)}")
    for field in columns:
        if field not in _NAMES:
            raise DoublecrossError(f"a column holds one of {', '.join(_NAMES)}; got {quote(field)}")


def find_table(start: str, columns: Columns, is_bot: Callable[[str], bool]) -> Table:
    """From the header, under any title. Without one, the columns are in the usual order."""
    nearest = Header([], columns)
    for separator in _SEPARATORS:
        for number, text in enumerate(islice(StringIO(start), _ROWS_ABOVE_HEADER), 1):
            header = Header(_cells(text, separator), columns)
            if not header.missing:
                header.check(number)
                return Table(separator, header, number)
            nearest = min(nearest, header, key=lambda each: len(each.missing))
    for separator in _SEPARATORS:
        cells = _cells(start.lstrip().partition("\n")[0], separator)
        if len(cells) in (3, 4) and is_bot(cells[1]) and not columns:
            return Table(separator, Header(Row._fields[:4] if cells[3:] else _NEEDED, {}), 0)
    raise DoublecrossError(
        "expected game records, or rows whose header names player, bot and result: "
        + lack_of(nearest, columns)
    )


def lack_of(header: Header, columns: Columns) -> str:
    field = header.missing[0]
    if columns.get(field):
        return f"no column is named {quote(columns[field])}"
    return f"no column holds the {field}; name one with --column {field}=NAME"


def _plain(name: str) -> str:
    """`User ID`, `user_id` and `userId` are one name."""
    return re.sub(r"[\W_]", "", folded(name))


def _cells(row: str, separator: str) -> list[str]:
    return next(csv.reader([row[:10_000]], delimiter=separator, skipinitialspace=True), [])
