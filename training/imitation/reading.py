"""From files of games to the moves that an imitation is to learn."""

import logging
from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from doublecross.arena.games.files import open_games
from doublecross.arena.games.records import Record
from doublecross.arena.games.replays import movers
from doublecross.arena.matches.blocks import UNPLAYED
from doublecross.arena.players.logs.cells import folded
from doublecross.core.errors import DoublecrossError, quote
from doublecross.core.rules import SEATS
from doublecross.env import Board
from doublecross.training.config import TrainConfig
from doublecross.training.imitation.demonstrations import Bytes, Demonstrations, Ints, Summary
from doublecross.training.imitation.split import hash_games, split_games
from doublecross.training.run import directory

FEWEST_GAMES, ENOUGH_GAMES = 30, 1000
_FILE = "games.safetensors"
_MOST_OPPONENTS = 1000
_AT_ONCE = 20_000

_log = logging.getLogger(__name__)


def has_copy(run: Path) -> bool:
    return (run / _FILE).exists()


def load_copy(run: Path, board: Board) -> Demonstrations:
    return Demonstrations.load(run / _FILE, board)


def save_copy(run: Path, games: Demonstrations) -> None:
    with directory.writing(run):
        run.mkdir(parents=True, exist_ok=True)
        games.save(run / _FILE)


def read_demonstrations(config: TrainConfig, *, warns: bool = True) -> Demonstrations:
    [rows] = _read(config, [config.imitate.players])
    rows.check_names()
    games = rows.finish()
    if warns and (count := rows.elsewhere.total()):
        _log.warning("left out %s games that are not on %s", f"{count:,}", config.board)
    if warns and (count := games.summary.games) < ENOUGH_GAMES:
        _log.warning("%s games are too few for a good likeness, which takes a few thousand", count)
    return games


def read_groups(config: TrainConfig, groups: Iterable[list[str]]) -> list[Demonstrations]:
    """The games of each group of players, in one reading. Some of a group may have none."""
    return [rows.finish() for rows in _read(config, groups)]


def _read(config: TrainConfig, groups: Iterable[list[str] | None]) -> list["_Rows"]:
    found = [_Rows(config.board, {folded(n): n for n in names or ()}) for names in groups]
    for path in dict.fromkeys(config.imitate.games or ()):
        with open_games(path) as file:
            for _, record in file.games(config.board):
                for rows in found:
                    rows.add(record)
    return found


@dataclass
class _Rows:
    """A seat of a game each. `wanted` has any names that were asked for, by their folded form."""

    board: Board
    wanted: dict[str, str]
    moves: bytearray = field(default_factory=bytearray)
    # For each: its seat, opening, player, whether that is a bot, and `_result`.
    facts: "array[int]" = field(default_factory=lambda: array("q"))
    players: dict[str, int] = field(default_factory=dict)
    opponents: dict[str, int] = field(default_factory=dict)
    hinted: dict[int, tuple[int, ...]] = field(default_factory=dict)  # those moves are a bot's
    elsewhere: Counter[Board] = field(default_factory=Counter)

    def add(self, record: Record) -> None:
        if record.board != self.board:
            self.elsewhere[record.board] += 1
            return
        moves = bytes(record.moves).ljust(self.board.num_lines, bytes([UNPLAYED]))
        for seat, name in enumerate(map(folded, record.players)):
            is_bot = record.people is not None and seat not in record.people
            if name in self.wanted if self.wanted else not is_bot:
                player = self.players.setdefault(name, len(self.players))
                if record.hinted:
                    self.hinted[len(self.moves) // len(moves)] = record.hinted
                self.moves += moves
                self.facts.extend((seat, record.opening, player, is_bot))
                self.facts.extend(self._result(record, seat))

    def _result(self, record: Record, seat: int) -> tuple[int, int]:
        """The opponent's number, or -1 if this game says nothing of it; and twice the score."""
        name, winner = record.players[1 - seat], record.winner
        if winner is None or 1 - seat in (record.people or ()):
            return -1, 0
        if len(self.opponents) < _MOST_OPPONENTS:
            self.opponents.setdefault(name, len(self.opponents))
        return self.opponents.get(name, -1), 1 if winner == "draw" else 2 * (winner == SEATS[seat])

    def check_names(self) -> None:
        where = f" on {self.board}" if self.elsewhere else ""
        for name, given in self.wanted.items():
            if name not in self.players:
                raise DoublecrossError(f"{quote(given)}, of imitate.players, played no game{where}")

    def finish(self) -> Demonstrations:
        if self.elsewhere and not self.moves:
            [(usual, _)] = self.elsewhere.most_common(1)
            raise DoublecrossError(f"no game to imitate is on {self.board}: give board={usual}")
        if not self.moves:
            raise DoublecrossError(
                "the players who are to be imitated have no games"
                if self.wanted
                else "the games have only bots' moves: name a bot in imitate.players"
            )
        facts = np.asarray(self.facts).reshape(-1, 6)
        all_moves = np.frombuffer(self.moves, np.uint8).reshape(len(facts), -1)
        seat, opening, player, is_bot = facts.T[:4]
        parts = [slice(n, n + _AT_ONCE) for n in range(0, len(facts), _AT_ONCE)]
        chosen = np.concatenate([self._chosen(all_moves[p], seat[p], opening[p]) for p in parts])
        hashes = np.concatenate([hash_games(self.board, all_moves[p], opening[p]) for p in parts])
        for row, numbers in self.hinted.items():
            chosen[row] &= ~np.packbits(np.isin(np.arange(self.board.num_lines) + 1, numbers))
        # A person may have taken a bot's name, and it is then the person who is meant.
        is_namesake = (is_bot == 1) & np.isin(player, player[is_bot == 0])
        rows = np.flatnonzero(chosen.any(axis=1) & ~is_namesake)
        if (count := len(np.unique(hashes[rows, 0]))) < FEWEST_GAMES:
            raise DoublecrossError(
                f"too few games to imitate: there are {count} different ones with moves to learn, "
                f"and it takes {FEWEST_GAMES}; a few thousand give a good likeness"
            )
        order, held_out = split_games(hashes[rows])
        rows = rows[order]
        summary = Summary(count, len(np.unique(player[rows])), held_out, self._met(facts[rows]))
        columns = (column[rows].astype(np.uint8) for column in (all_moves, chosen, seat, opening))
        return Demonstrations(self.board, summary, *columns)

    def _chosen(self, moves: Bytes, seat: Ints, opening: Ints) -> Bytes:
        own = movers(self.board, moves) == seat[:, None]
        return np.packbits(own & (np.arange(self.board.num_lines) >= opening[:, None]), axis=1)

    def _met(self, facts: Ints) -> dict[str, tuple[int, float]]:
        opponent, doubled = facts[facts[:, 4] >= 0].T[4:]
        games, points = (np.bincount(opponent, w, len(self.opponents)) for w in (None, doubled / 2))
        return {
            name: (int(games[n]), float(points[n]))
            for name, n in self.opponents.items()
            if games[n]
        }
