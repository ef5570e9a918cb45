"""A tournament's directory: its settings, and its games so far, from which it resumes."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import islice, starmap
from pathlib import Path
from typing import Annotated, TypeVar

import numpy as np
from filelock import FileLock, Timeout

from doublecross.arena.games.records import GAMES, Record
from doublecross.arena.matches.blocks import UNPLAYED, Block, Match
from doublecross.core.errors import DoublecrossError, quote
from doublecross.env import Board
from doublecross.storage import (
    Document,
    Whole,
    decode,
    is_vacant,
    json_text,
    naming,
    read_document,
    reading,
    validated,
    write_atomically,
)

FORMAT = 1
SETTINGS = "tournament.json"

Names = TypeVar("Names", bound=Sequence[object])


class SavedTournament:
    """The games file, in the order of play. It is read to its end, and then appended to."""

    def __init__(self, path: Path) -> None:
        self._path, self._file = path, path.open("a+b")
        self._rewind()

    def next_block(self, names: Sequence[object], match: Match, first: int) -> Block | None:
        """The block that starts at game `first`. If it is not all there, its games are dropped."""
        start, size = self._file.tell(), match.block_size(first)
        rows = list(islice((row for row in self._file if row.strip()), size))
        if len(rows) < size or not rows[-1].endswith(b"\n"):
            self._file.seek(start)
            self._file.truncate()
            return None
        moves = np.full((size, match.board.num_lines), UNPLAYED, dtype=np.uint8)
        block = Block(moves, np.zeros((size, 2), dtype=np.int64), {})
        for game, row in enumerate(rows):
            self.restored += 1
            with reading(self._path, f"game {self.restored:,} of"):
                record = Record.from_row(decode(row))
                expected = match.board, _seated(names, game)
                if (record.board, record.players) != expected or record.winner is None:
                    raise DoublecrossError("it is not the game that this tournament saved there")
            moves[game, : len(record.moves)], block.score[game] = record.moves, record.score
            if record.forfeit:
                block.forfeits[game] = record.forfeit
        return block

    def append(self, names: Sequence[object], match: Match, block: Block) -> None:
        self._file.write(_rows(names, match, block))
        self._file.flush()

    def has_forfeits(self) -> bool:
        found = any(b'"forfeit":' in row for row in self._file)
        self._rewind()
        return found

    def blocks(
        self, schedule: Iterable[tuple[Names, Match, int]]
    ) -> Iterator[tuple[Names, Match, int, Block]]:
        """The whole blocks that it holds. Afterwards it is at its start again."""
        for names, match, first in schedule:
            if (block := self.next_block(names, match, first)) is None:
                break
            yield names, match, first, block
        self._rewind()

    def rewrite(self, blocks: Iterable[tuple[Sequence[object], Match, Block]]) -> None:
        """Replace all the games in one step."""

        def rows() -> Iterator[bytes]:
            yield from starmap(_rows, blocks)
            self._file.close()

        write_atomically(self._path, rows())
        self._file = self._path.open("a+b")
        self._rewind()

    def keep(self, games: int) -> None:
        """Drop the games after the first so many."""
        self._rewind()
        self.restored = sum(1 for _ in islice((row for row in self._file if row.strip()), games))
        self._file.truncate(self._file.tell())

    def close(self) -> None:
        if not self._file.closed:
            with self._file:
                os.fsync(self._file.fileno())

    def _rewind(self) -> None:
        self._file.seek(0)
        self.restored = 0


def _rows(names: Sequence[object], match: Match, block: Block) -> bytes:
    rows = []
    for game, (moves, (blue, red)) in enumerate(
        zip(block.moves, block.score.tolist(), strict=True)
    ):
        played, forfeit = moves[moves != UNPLAYED].tolist(), block.forfeits.get(game)
        seated, opening = _seated(names, game), match.book.length
        rows.append(Record(match.board, seated, played, (blue, red), opening, forfeit).to_row())
    return b"".join(rows)


def _seated(names: Sequence[object], game: int) -> tuple[str, str]:
    return str(names[game % 2]), str(names[1 - game % 2])


@contextmanager
def open_tournament(directory: Path, settings: Document) -> Iterator[SavedTournament]:
    """Start a tournament in `directory`, or resume the one there, if it has these settings."""
    if (directory / SETTINGS).exists():
        _check_settings(directory, settings)
    elif directory.exists() and not is_vacant(directory):
        raise DoublecrossError(
            f"{directory} exists and is not a tournament: choose a new or empty directory"
        )
    directory.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(directory / ".lock").acquire(blocking=False)
    except Timeout:
        raise DoublecrossError(f"another arena is playing in {directory}") from None
    with lock:
        text = json_text({"format": FORMAT} | settings)
        write_atomically(directory / SETTINGS, text.encode())
        with naming(directory / GAMES), closing(SavedTournament(directory / GAMES)) as saved:
            yield saved


@dataclass(frozen=True)
class _Player:
    name: str
    fingerprint: str | None


@dataclass(frozen=True)
class _Begun:
    board: Annotated[Board, Whole()]
    players: list[_Player]


def begun_with(directory: Path | None) -> tuple[Board | None, dict[str, str | None]]:
    """If it holds a tournament: the board, and each player's fingerprint by name."""
    if directory is None or not (directory / SETTINGS).exists():
        return None, {}
    with reading(directory / SETTINGS, "tournament"):
        stored = validated(_Begun, read_document(directory / SETTINGS, FORMAT))
        return stored.board, {player.name: player.fingerprint for player in stored.players}


def _check_settings(directory: Path, settings: Document) -> None:
    with reading(directory / SETTINGS, "tournament"):
        stored = read_document(directory / SETTINGS, FORMAT)
        for key, value in settings.items():
            if key not in stored:
                raise ValueError(f"it has no {quote(key)}")
            if (was := stored[key]) == value:
                continue
            if isinstance(value, list) and isinstance(was, list) and len(value) == len(was):
                was, value = next(
                    both for both in zip(was, value, strict=True) if both[0] != both[1]
                )
            raise DoublecrossError(
                f"its setting {key} is {quote(was, 200)}, not {quote(value, 200)}; repeat its "
                "command to resume it, or choose a new directory"
            )
