"""From files of games to the moves that an imitation is to learn."""

import logging
from array import array
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from zlib import crc32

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
from doublecross.training.run import directory

FEWEST_GAMES, ENOUGH_GAMES = 30, 1000
_FILE = "games.safetensors"
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 500  # rows
_MOST_OPPONENTS = 1000
_AT_ONCE = 20_000

_log = logging.getLogger(__name__)


def keep_demonstrations(
    run: Path, config: TrainConfig, fresh: Demonstrations | None, step: int
) -> Demonstrations:
    """The run's own games. Those of a run that has not begun are `fresh`, or are read now."""
    if fresh is None and (step or (run / _FILE).exists()):
        return Demonstrations.load(run / _FILE, config.board)
    games = fresh or read_demonstrations(config)
    with directory.writing(run):
        games.save(run / _FILE)
    return games


def read_demonstrations(config: TrainConfig) -> Demonstrations:
    board, named = config.board, config.imitate.players
    rows = _Rows(board, {folded(name): name for name in named} if named else None)
    for path in dict.fromkeys(config.imitate.games or ()):
        with open_games(path) as file:
            for _, record in file.games(board):
                rows.add(record)
    rows.check()
    games = rows.finish()
    if (count := games.summary.games) < FEWEST_GAMES:
        raise DoublecrossError(
            f"too few games to imitate: there are {count} with moves to learn, and it takes "
            f"{FEWEST_GAMES}; a few thousand give a good likeness"
        )
    if count < ENOUGH_GAMES:
        _log.warning("%s games are too few for a good likeness, which takes a few thousand", count)
    return games


@dataclass
class _Rows:
    """A seat of a game each. `wanted` has the names that were asked for, by their folded form."""

    board: Board
    wanted: dict[str, str] | None
    moves: bytearray = field(default_factory=bytearray)
    # For each: its seat, opening, game's hash, player, whether that is a bot, and `_result`.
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
                self.facts.extend((seat, record.opening, crc32(moves), player, is_bot))
                self.facts.extend(self._result(record, seat))

    def _result(self, record: Record, seat: int) -> tuple[int, int]:
        """The opponent's number, or -1 if this game says nothing of it; and twice the score."""
        name, winner = record.players[1 - seat], record.winner
        if winner is None or 1 - seat in (record.people or ()):
            return -1, 0
        if len(self.opponents) < _MOST_OPPONENTS:
            self.opponents.setdefault(name, len(self.opponents))
        return self.opponents.get(name, -1), 1 if winner == "draw" else 2 * (winner == SEATS[seat])

    def check(self) -> None:
        if self.elsewhere and not self.moves and self.wanted is None:
            [(usual, _)] = self.elsewhere.most_common(1)
            raise DoublecrossError(f"no game to imitate is on {self.board}: give board={usual}")
        where = f" on {self.board}" if self.elsewhere else ""
        for name, given in (self.wanted or {}).items():
            if name not in self.players:
                raise DoublecrossError(f"{quote(given)}, of imitate.players, played no game{where}")
        if not self.moves:
            raise DoublecrossError("the games have only bots' moves: name a bot in imitate.players")
        if self.elsewhere:
            _log.warning("left out %s games that are not%s", f"{self.elsewhere.total():,}", where)

    def finish(self) -> Demonstrations:
        facts = np.asarray(self.facts).reshape(-1, 7)
        all_moves = np.frombuffer(self.moves, np.uint8).reshape(len(facts), -1)
        seat, opening, hashed, player, is_bot = facts.T[:5]
        chosen = np.concatenate(
            [
                self._chosen(all_moves[part], seat[part], opening[part])
                for part in (slice(n, n + _AT_ONCE) for n in range(0, len(facts), _AT_ONCE))
            ]
        )
        for row, numbers in self.hinted.items():
            chosen[row] &= ~np.packbits(np.isin(np.arange(self.board.num_lines) + 1, numbers))
        # A person may have taken a bot's name, and it is then the person who is meant.
        is_namesake = (is_bot == 1) & np.isin(player, player[is_bot == 0])
        rows = np.flatnonzero(chosen.any(axis=1) & ~is_namesake)
        # In the order of their hashes, so that no game is both held out and learnt, even a repeat.
        rows = rows[np.argsort(hashed[rows], kind="stable")]
        firsts = np.unique(hashed[rows], return_index=True)[1]
        aim = max(min(_HELD_OUT_SHARE * len(rows), _MOST_HELD_OUT), 1)
        held_out = (
            int(firsts[min(int(firsts.searchsorted(aim)), len(firsts) - 1)]) if len(rows) else 0
        )
        summary = Summary(
            len(firsts), len(np.unique(player[rows])), held_out, self._met(facts[rows])
        )
        columns = (column[rows].astype(np.uint8) for column in (all_moves, chosen, seat, opening))
        return Demonstrations(self.board, summary, *columns)

    def _chosen(self, moves: Bytes, seat: Ints, opening: Ints) -> Bytes:
        own = movers(self.board, moves) == seat[:, None]
        return np.packbits(own & (np.arange(self.board.num_lines) >= opening[:, None]), axis=1)

    def _met(self, facts: Ints) -> dict[str, tuple[int, float]]:
        opponent, doubled = facts[facts[:, 5] >= 0].T[5:]
        games, points = (np.bincount(opponent, w, len(self.opponents)) for w in (None, doubled / 2))
        return {
            name: (int(games[n]), float(points[n]))
            for name, n in self.opponents.items()
            if games[n]
        }
