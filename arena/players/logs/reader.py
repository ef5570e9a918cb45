"""Reading a site's results: CSV as spreadsheets save it, JSON rows, or game records."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from doublecross.arena.games.files import GameFile, open_games
from doublecross.arena.games.records import Record
from doublecross.arena.matches.saved import SETTINGS
from doublecross.arena.players.logs import cells
from doublecross.arena.players.logs.cells import UnusableError
from doublecross.arena.players.logs.log import Game, Log, Played, lost_digits
from doublecross.arena.players.logs.table import (
    Columns,
    Header,
    Row,
    check_columns,
    find_table,
    lack_of,
)
from doublecross.core.errors import quote
from doublecross.core.rules import SEATS
from doublecross.core.store_names import is_sqlite
from doublecross.env import Board, DoublecrossError
from doublecross.storage import Document, parse_object, reading

_RECORD_KEYS = {"rows", "cols", "moves"}

_log = logging.getLogger(__name__)

_Reading = tuple[int, Callable[[], tuple[Game, Header]]]  # a row's number, and how to read it


@dataclass(frozen=True)
class Rated:
    """The ladder that the games were played against.

    Attributes:
        elos: Its bots' ratings by name, weakest first.
        is_named: Whether a bundle's id or path, as a log gives it, means these bots.
        ladder: Where it is, if that is known.
        siblings: The id of each other board's bundle, where one site serves them all.
    """

    board: Board
    elos: dict[str, float]
    is_named: Callable[[str], bool]
    ladder: str | None = None
    siblings: dict[Board, str] = field(default_factory=dict)


class _NoEvidenceError(UnusableError):
    """A row that is sound, and is no game between a known person and a bot."""


class _MisreadError(ValueError):
    """A row which shows that other rows of its file would be misread."""


def read_logs(
    names: Sequence[str], rated: Rated, columns: Columns, encoding: str | None, skip_bad_rows: bool
) -> Played:
    check_columns(columns)
    log, seen = Log(), dict[bytes, str]()
    for name in dict.fromkeys(names):
        with open_games(name, encoding) as file, reading(file.path, "log"):
            # Two copies of a SQLite file may differ in the write-ahead logs beside them.
            if file.path.is_file() and not is_sqlite(file.path):
                with file.path.open("rb") as stream:
                    first = seen.setdefault(hashlib.file_digest(stream, "sha256").digest(), name)
                if first != name:
                    _log.warning("left out %s, which is the same as %s", name, first)
                    continue
            log.begin(name)
            _Reader(file, rated, columns).read_into(log)
    return log.finish(skip_bad_rows)


class _Reader:
    def __init__(self, file: GameFile, rated: Rated, columns: Columns) -> None:
        self._file, self._rated, self._columns = file, rated, columns
        self._bots = {cells.folded(name): level for level, name in enumerate(rated.elos, 1)}
        self._level = lru_cache(4096)(self._read_level)
        self._outcome = lru_cache(4096)(self._read_outcome)
        self._is_named = lru_cache(64)(rated.is_named)
        self._header = lru_cache(64)(partial(Header, columns=columns))
        self._is_tournament = file.path.with_name(SETTINGS).is_file()

    def read_into(self, log: Log) -> None:
        start = len(log.scores)
        for number, read in self._readings():
            try:
                game, header = read()
                if "\N{REPLACEMENT CHARACTER}" in game.player:
                    raise _MisreadError(
                        "a name is not UTF-8: save the file as CSV UTF-8, or give its --encoding, "
                        "which for Excel's plain CSV is often cp1252"
                    )
                if cells.is_rounded(game.player):
                    raise _MisreadError(lost_digits("player", game.player))
                if cells.is_rounded(game.id):
                    raise _MisreadError(f"{lost_digits('game', game.id)}, or give --column game=")
                if cells.is_unknown(game.player):
                    raise _NoEvidenceError("a guest's games cannot be told from another's")
                log.add(number, game, header.has_ids, header.numbers_games)
            except _MisreadError as error:
                raise DoublecrossError(f"row {number}: {error}") from None
            except (ValueError, RecursionError) as error:
                log.skip(number, str(error), is_fault=not isinstance(error, _NoEvidenceError))
        _settle_zeros(np.asarray(log.scores)[start:])

    def _readings(self) -> Iterator[_Reading]:
        file = self._file
        try:
            table = find_table(file.start, self._columns, partial(self._is_bot, False))
        except DoublecrossError:
            if not file.holds_records:
                raise
            table = None
        if table and not file.start.lstrip("\ufeff \t\n[").startswith("{"):
            for number, row in table.rows(file, partial(self._is_bot, True)):
                yield number, partial(self._from_cells, row, table.header)
        elif file.holds_json:
            for _, number, text in file.json_texts():
                yield number, partial(self._from_json, text)
        else:
            for entry in file.entries(self._rated.board):
                yield entry.number, partial(self._from_entry, entry.read)

    def _from_cells(self, row: list[str], header: Header) -> tuple[Game, Header]:
        if "".join(row[header.width :]).strip():
            raise UnusableError(f"it has {len(row)} cells, and the header {header.width}")
        return self._from_row(header.row(row)), header

    def _from_json(self, text: str) -> tuple[Game, Header]:
        document = parse_object(text)
        header = self._header(tuple(document))
        row = header.row([v if isinstance(v, str) else json.dumps(v) for v in document.values()])
        if document.keys() >= _RECORD_KEYS and (header.missing or document.keys() & set(SEATS)):
            record = Record.from_row(text)
            if document.get("refereed") is True:
                return self._from_refereed(record, row, document), header
            return self._from_record(record, row), header
        if header.missing:
            raise UnusableError(lack_of(header, self._columns))
        return self._from_row(row), header

    def _from_refereed(self, record: Record, row: Row, document: Document) -> Game:
        """A game from a server's store. One that does not fit is left out, and is no bad row."""
        if document.get("hints") or document.get("undos"):
            raise _NoEvidenceError("the person had a hint, or took a line back")
        if document.get("search"):
            raise _NoEvidenceError("the bot searched, so it was stronger than its level")
        try:
            return self._from_record(record, row)
        except UnusableError as error:
            raise _NoEvidenceError(str(error)) from None

    def _from_entry(self, read: Callable[[], Record]) -> tuple[Game, Header]:
        header = self._header(())
        return self._from_record(read(), header.row([])), header

    def _from_row(self, row: Row) -> Game:
        board = row.board or (row.rows and f"{row.rows}x{row.cols}")
        level, seat, score = self._outcome(row.bot, row.seat, row.result, row.bundle, board)
        return Game(row.player, level, seat, score, row.game, row.time)

    def _read_outcome(
        self, bot: str, seat: str, result: str, bundle: str, board: str
    ) -> tuple[float, int, float]:
        """The level, the seat and the score. A 0 is NaN until `_settle_zeros`."""
        self._check_board(cells.board(board))
        self._check_bundle(bundle)
        if not (level := self._level(bot, True)):
            raise UnusableError(
                f"{quote(bot)} is not a bot of this bundle, or a setting of its dial"
            )
        own_seat, number = cells.seat(seat), cells.number(result)
        score = cells.score(result, own_seat) if number is None else number or np.nan
        return level, own_seat, score

    def _from_record(self, record: Record, row: Row) -> Game:
        seat = self._seat_of_person(record)
        place, _, bot = record.players[1 - seat].rpartition(":")
        self._check_board(record.board)
        self._check_bundle(row.bundle)
        self._check_bundle(place)
        if not (level := self._level(bot, False)):
            raise UnusableError(f"{quote(bot)} is not a bot of this bundle")
        if record.winner is None:
            raise UnusableError("the game is not over")
        score = 0.5 if record.winner == "draw" else float(record.winner == SEATS[seat])
        name = "" if record.players[seat] == SEATS[seat].title() else record.players[seat]
        game_id = row.game and f"{row.game} {record.moves}"  # files may each number theirs from 1
        return Game(name, level, 1 - 2 * seat, score, game_id, row.time)

    def _seat_of_person(self, record: Record) -> int:
        if record.people is not None:
            if len(record.people) != 1:
                raise _NoEvidenceError("it is not between a person and a bot")
            return record.people[0]
        bots = [self._is_bot(False, name.rpartition(":")[2]) for name in record.players]
        if all(bots) and self._is_tournament:
            raise _NoEvidenceError("both players are bots of this bundle")
        if all(bots):
            raise UnusableError(
                "both players have bots' names, and `people` does not say who is not"
            )
        if not any(bots):
            error = _NoEvidenceError if self._is_tournament else UnusableError
            raise error("no player is a bot of this bundle")
        return bots.index(False)

    def _check_board(self, board: Board | None) -> None:
        if board not in (None, self._rated.board):
            error = _NoEvidenceError if board in self._rated.siblings else UnusableError
            raise error(f"it is on {board}, and the bundle is for {self._rated.board}")

    def _check_bundle(self, name: str) -> None:
        if not (cells.is_unknown(name) or self._is_named(name)):
            is_sibling = name.lower() in self._rated.siblings.values()
            error = _NoEvidenceError if is_sibling else UnusableError
            raise error(f"it was played against another bundle, {quote(name)}")

    def _is_bot(self, may_be_bare: bool, name: str) -> bool:
        return cells.folded(name) in self._bots or cells.setting(name, may_be_bare) is not None

    def _read_level(self, bot: str, may_be_bare: bool) -> float:
        """A bot's setting on the dial, or 0 if it has none."""
        level = self._bots.get(cells.folded(bot)) or cells.setting(bot, may_be_bare)
        if level is not None and level < 1:
            raise _MisreadError(
                f"the level is {quote(bot)}, but levels count from 1: if these count from 0, add 1 "
                "to each"
            )
        return level if level is not None and level <= len(self._bots) else 0


def _settle_zeros(scores: NDArray[np.float32]) -> None:
    """In place: a 0, held as NaN, is a loss; but beside -1 for a loss, it is a draw."""
    zeros, losses = np.isnan(scores), scores == -1
    if losses.any() and zeros.any() and (zeros.sum() > losses.sum() or (scores == 0.5).any()):
        raise DoublecrossError(
            f"{zeros.sum():,} results are 0 and {losses.sum():,} are -1, so 0 could be a loss or a "
            "draw: write them as win, loss and draw"
        )
    scores[zeros], scores[losses] = 0.5 if losses.any() else 0, 0
