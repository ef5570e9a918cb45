"""Reading games from a file, in any form that the commands write or that people keep."""

import json
import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import entry_points
from io import BufferedReader, StringIO
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import Any, NamedTuple, TextIO, cast

from doublecross.arena.games import golem
from doublecross.arena.games.records import GAMES, Record
from doublecross.arena.games.text import TURN, read_moves
from doublecross.core.store_names import is_sqlite, safe_name, scheme_of
from doublecross.env import Board, DoublecrossError
from doublecross.storage import as_text, naming, reading, user_path

STDIN = "-"
MAX_RECORD_LENGTH = 1 << 16

_STORES = "doublecross.game_stores"
_MAX_GOLEM_LENGTH = 32 << 20
_BROKEN = "the JSON is broken or cut short from here on"
_MOST_NAMED = 20  # of the records that cannot be read
_DOCUMENT = re.compile(r'\s*(\[\s*\{|\{[ \t]*\n|\{\s*"games"\s*:\s*\[)')
_ROWS = re.compile(r'^[ \t\ufeff]*\{[ \t]*"', re.M)
_AROUND_RECORDS = re.compile(r'(?:[\s,\[\]}]|\{\s*"games"\s*:\s*\[)*')

_log = logging.getLogger(__name__)


class BrokenError(DoublecrossError):
    """A JSON document that cannot be followed past a game, however many come after it."""

    def __init__(self, number: int) -> None:
        super().__init__(f"game {number}: {_BROKEN}")
        self.number = number


class Entry(NamedTuple):
    """Where a game stands in its file, as `row` 3 or `game` 3, and how to read it."""

    unit: str
    number: int
    read: Callable[[], Record]


@dataclass(frozen=True)
class GameFile:
    """An open file. `start` has been read from `rest`, and is the whole of a text of moves."""

    path: Path
    start: str
    rest: TextIO

    @property
    def holds_records(self) -> bool:
        """Whether the file holds records. If not, it is plain text: moves, or a position."""
        return self.holds_json or bool(TURN.search(self.start)) or golem.holds_games(self.start)

    @property
    def holds_json(self) -> bool:
        return self._is_document or _ROWS.search(self.start) is not None

    @property
    def _is_document(self) -> bool:
        return _DOCUMENT.match(self.start) is not None

    def games(self, board: Board | None, only: int | None = None) -> Iterator[tuple[int, Record]]:
        """The games with their numbers, from 1; or `only` the game with that number.

        A text of moves is on `board`, or else on 5x5. A game that cannot be read gets a warning,
        unless none can.
        """
        number, read, faults = 0, 0, _Faults(self.path)
        with reading(self.path, "game record"):
            for number, entry in enumerate(self.entries(board), 1):
                if only not in (None, number):
                    continue
                try:
                    record = entry.read()
                except (ValueError, RecursionError) as error:
                    faults.add(f"{entry.unit} {entry.number}: {error}")
                else:
                    read += 1
                    faults.tell()
                    yield number, record
                if only is not None:
                    break
            if not read:
                held = "it holds 1 game" if number == 1 else f"it holds {number:,} games"
                raise DoublecrossError(faults.untold[0] if faults.untold else held)
            faults.tell(last=True)

    def game(self, board: Board | None, number: int | None) -> tuple[int, Record]:
        """The game with this number. A file of one game needs none."""
        first, *others = islice(self.games(board, number), 2)
        if others:
            raise DoublecrossError(
                f"the file {self.path} holds several games: choose one with --game N"
            )
        return first

    def entries(self, board: Board | None) -> Iterator[Entry]:
        if self.holds_json:
            try:
                for unit, number, text in self.json_texts():
                    yield Entry(unit, number, partial(Record.from_row, text))
            except BrokenError as error:
                yield Entry("game", error.number, _cut_short)
        elif golem.holds_games(self.start):
            text = self.start + self.rest.read(_MAX_GOLEM_LENGTH)
            if self.rest.read(1):
                raise DoublecrossError(f"it is larger than {_MAX_GOLEM_LENGTH >> 20} MB")
            for number, read in enumerate(golem.read_games(board or Board(), text), 1):
                yield Entry("game", number, read)
        elif self.start.strip():
            yield Entry("game", 1, partial(_from_text, board, self.start))

    def json_texts(self) -> Iterator[tuple[str, int, str]]:
        """Each object's unit and number, as in an `Entry`, and its text."""
        return self._objects() if self._is_document else self._rows()

    def _rows(self) -> Iterator[tuple[str, int, str]]:
        for number, text in enumerate(self.lines(), 1):
            if len(text) > MAX_RECORD_LENGTH:
                raise DoublecrossError(
                    f"row {number} is over {MAX_RECORD_LENGTH:,} characters long"
                )
            if text.strip():
                yield "row", number, text

    def lines(self) -> Iterator[str]:
        yield from StringIO(self.start)
        yield from iter(partial(self.rest.readline, MAX_RECORD_LENGTH + 1), "")

    def _objects(self) -> Iterator[tuple[str, int, str]]:
        """The records of one JSON document or several, without holding them all."""
        text, at, number, unclosed, decoder = self.start, 0, 0, 0, json.JSONDecoder()
        while True:
            if len(text) - at < MAX_RECORD_LENGTH:
                text, at = text[at:] + self.rest.read(4 * MAX_RECORD_LENGTH), 0
            between = cast(re.Match[str], _AROUND_RECORDS.match(text, at))
            at, number = between.end(), number + 1
            unclosed += between[0].count("[") - between[0].count("]")
            if at == len(text) and not unclosed:
                return
            try:
                start, at = at, decoder.raw_decode(text, at)[1]
            except ValueError:
                raise BrokenError(number) from None
            yield "game", number, text[start:at]


class _Faults:
    """Warnings wait until a sound game is read, so that a file with none gets one error line."""

    def __init__(self, path: Path) -> None:
        self._path, self._count = path, 0
        self.untold: list[str] = []

    def add(self, fault: str) -> None:
        self._count += 1
        if self._count <= _MOST_NAMED:
            self.untold.append(fault)

    def tell(self, *, last: bool = False) -> None:
        while self.untold:
            _log.warning("in %s, left out %s", self._path, self.untold.pop(0))
        if last and self._count > _MOST_NAMED:
            _log.warning("in %s, left out %s games in all", self._path, f"{self._count:,}")


@contextmanager
def open_games(name: str, encoding: str | None = None) -> Iterator[GameFile]:
    """Open a file, a tournament's directory, a server's store or, for `STDIN`, standard input."""
    path, binary = _open(name)
    with binary:
        with reading(path, "game record"):
            file = as_text(binary, "replace", encoding)
            start = file.read(4 * MAX_RECORD_LENGTH) + file.readline(MAX_RECORD_LENGTH + 1)
        yield GameFile(path, start, file)


def _open(name: str) -> tuple[Path, BufferedReader]:
    """The source's name for messages, and its bytes."""
    if name == STDIN:
        return Path("on standard input"), BufferedReader(cast(Any, sys.stdin.buffer))
    if scheme_of(name := safe_name(name)):
        return Path("in the database"), _stored_records(name)
    path = user_path(name)
    with reading(path, "game record"):
        if not is_sqlite(path):
            path = path / GAMES if path.is_dir() else path
            return path, path.open("rb")
    return path, _stored_records(name)


def _stored_records(name: str) -> BufferedReader:
    """A copy, so that a slow reader holds no transaction open in a server's store."""
    with naming(Path(gettempdir())), ExitStack() as failing:
        copy = failing.enter_context(TemporaryFile())
        copy.writelines(entry_points(group=_STORES)["records"].load()(name))
        if not copy.tell():
            raise DoublecrossError("the store holds no finished game yet")
        copy.seek(0)
        failing.pop_all()
    return cast(BufferedReader, copy)


def _from_text(board: Board | None, text: str) -> Record:
    if not (record := read_moves(text, board)).moves and record.forfeit is None:
        raise DoublecrossError("it holds no moves")
    return record


def _cut_short() -> Record:
    raise DoublecrossError(_BROKEN)
