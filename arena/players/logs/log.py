"""A site's games, once each and in the order of play, and the rows that were left out."""

from array import array
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from doublecross.arena.players.logs import cells
from doublecross.arena.players.logs.cells import UnusableError
from doublecross.arena.players.results import Histories, Indices
from doublecross.env import DoublecrossError

_MAX_NAME = 200
_FEW_ROWS, _SMALL_SHARE = 5, 0.01


class Skipped(NamedTuple):
    file: str
    row: int
    cause: str


class Game(NamedTuple):
    """`seat` is 1 for Blue, -1 for Red and 0 if unknown. `id` and `time` may be empty."""

    player: str
    level: float
    seat: int
    score: float
    id: str
    time: str


@dataclass(frozen=True)
class Played:
    games: Histories
    names: list[str]
    skipped: list[Skipped]


class Log:
    """The games so far, a column each."""

    def __init__(self) -> None:
        self.scores = array("f")
        self._players, self._seats, self._levels = array("i"), array("b"), array("d")
        self._ids, self._times, self._rows = array("q"), array("d"), array("q")
        self._sure_ids = array("b")
        self._names: list[str] = []
        self._numbers: dict[str, int] = {}
        self._files: list[tuple[str, int]] = []  # each one's name, and the games before it
        self._skipped: list[Skipped] = []
        self._faults: list[Skipped] = []  # those of them whose loss may bias the fit
        self._causes: dict[str, str] = {}  # one copy of each

    def begin(self, file: str) -> None:
        self._files.append((file, len(self.scores)))

    def add(self, row: int, game: Game, exact_name: bool, sure_id: bool) -> None:
        """Add a game. Names match whatever their case and spacing, unless they are exact ids."""
        key = normalize("NFC", game.player) if exact_name else cells.folded(game.player)
        if (number := self._numbers.get(key)) is None:
            if len(game.player) > _MAX_NAME:
                raise UnusableError(f"a player's name has at most {_MAX_NAME} characters")
            self._numbers[game.player if key == game.player else key] = number = len(self._names)
            self._names.append(game.player)
        self._players.append(number)
        self._levels.append(game.level)
        self._seats.append(game.seat)
        self.scores.append(game.score)
        has_id = game.id and not cells.is_unknown(game.id) and (sure_id or not game.id.isalpha())
        self._ids.append(hash(f"{number} {game.id}") if has_id else 0)
        self._sure_ids.append(sure_id)
        self._times.append(cells.moment(game.time) if game.time else np.nan)
        self._rows.append(row)

    def skip(self, row: int, cause: str, *, is_fault: bool, file: str | None = None) -> None:
        skipped = Skipped(file or self._files[-1][0], row, self._causes.setdefault(cause, cause))
        self._skipped.append(skipped)
        if is_fault:
            self._faults.append(skipped)

    def finish(self, skip_bad_rows: bool) -> Played:
        if rounded := cells.first_with_lost_digits(self._names):
            raise DoublecrossError(lost_digits("player", rounded))
        kept = self._without_repeats()
        if not len(kept):
            raise DoublecrossError(
                f"found no game to fit{_commonest(self._faults or self._skipped)}"
            )
        faults, rows = len(self._faults), len(self._faults) + len(kept)
        if faults > max(_FEW_ROWS, _SMALL_SHARE * rows) and not skip_bad_rows:
            raise DoublecrossError(
                f"{faults:,} of {rows:,} rows cannot be used, which would bias the fit"
                f"{_commonest(self._faults)}; --skip-bad-rows fits the rest"
            )
        times = np.asarray(self._times)[kept]
        if not np.isnan(times).any():
            rises = np.sign(np.diff(times)).sum()
            # If the log has the newest first, so do games with equal times.
            ties = -kept if rises < 0 else kept
            kept = kept[np.lexsort((ties, times))]
        players = np.asarray(self._players, np.int64)
        kept = kept[np.argsort(players[kept], kind="stable")]
        columns = self._levels, self._seats, self.scores
        games = Histories(players[kept], *(np.asarray(each, float)[kept] for each in columns))
        return Played(games, self._names, self._skipped)

    def _without_repeats(self) -> Indices:
        """The games, without those that repeat the id of an earlier game by the same player."""
        ids, sure = np.asarray(self._ids), np.asarray(self._sure_ids, bool)
        _, firsts, groups = np.unique(ids, return_index=True, return_inverse=True)
        first = firsts[groups]
        repeats, differs = (first != np.arange(len(ids))) & (ids != 0), np.zeros(len(ids), bool)
        for column in map(np.asarray, (self._levels, self._seats, self.scores, self._times)):
            differs |= np.nan_to_num(column) != np.nan_to_num(column[first])
        if (repeats & differs & ~sure).any():  # then a column such as `id` names something else
            repeats &= sure
        starts = [start for _, start in self._files]
        for n in np.flatnonzero(repeats):
            cause = "another game has its id" if differs[n] else "it repeats an earlier row's game"
            file = self._files[np.searchsorted(starts, n, "right") - 1][0]
            self.skip(self._rows[n], cause, is_fault=differs[n], file=file)
        return np.flatnonzero(~repeats)


def lost_digits(whose: str, cell: str) -> str:
    return (
        f"the {whose} {cell} is a long id that was rounded, as a spreadsheet does, so several may "
        "now be one: export the log again, and keep its ids as text"
    )


def _commonest(skipped: list[Skipped]) -> str:
    for cause, _ in Counter(each.cause for each in skipped).most_common(1):
        first = next(each for each in skipped if each.cause == cause)
        return f"; in {first.file}, row {first.row}: {cause}"
    return ""
