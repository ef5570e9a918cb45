"""Every query that live play makes."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from itertools import starmap
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Executable, func, select, text

from ....core.board import Board
from ....core.errors import quote
from ..game import DRAW, Game
from ..refusals import NoGameError, NoPlayerError
from . import queries
from .queries import IS_OPEN, IS_PLAYED, IS_TIMED, count
from .tables import deleted, games, heartbeat, players, seeks, tokens, uses, visits, workers

_ID = re.compile("[0-9a-f]{24}")
_MOST_KEYS = 5000  # in one query
_DATA_VERSION = text("PRAGMA data_version")


class Usage(NamedTuple):
    """A player's open games, an address's, and its starts. A search for a game counts as one."""

    games: int
    address_games: int
    starts: int


class Seek(NamedTuple):
    """Someone who has looked for a stranger `since`, and was last `seen` to ask.

    A seek that has a `game` was withdrawn when that game began.
    """

    player: str
    address: str
    board: str
    level: float
    since: float
    seen: float
    game: str | None = None


class Visit(NamedTuple):
    """Someone who is connected to a game, by the hash of their token."""

    game: str
    token: str


def no_player() -> NoPlayerError:
    return NoPlayerError("no player has this token")


def no_game(game_id: str) -> NoGameError:
    return NoGameError(f"there is no game {quote(game_id)}")


class Transaction:
    """One transaction. With `locks`, a game that it reads by its id stays locked until it ends."""

    def __init__(
        self, connection: Connection, clock: Callable[[Connection], float], locks: bool
    ) -> None:
        self._run, self._clock, self._locks = connection.execute, partial(clock, connection), locks
        self.changed: list[Game] = []

    @cached_property
    def now(self) -> float:
        return self._clock()

    # Players

    def players(self, hashes: Collection[str]) -> dict[str, str]:
        return {row.token: row.player for row in self._among(queries.BY_TOKENS, hashes)}

    def player(self, token: str) -> str:
        if (player := self.players([token]).get(token)) is None:
            raise no_player()
        return player

    def has_player(self, player: str) -> bool:
        return bool(self._run(count(players, players.c.id == player)).scalar_one())

    def add_player(self, player: str) -> None:
        self._run(players.insert(), {"id": player})

    def add_token(self, player: str, token: str) -> None:
        self._run(tokens.insert(), {"player": player, "token": token})

    def set_recovery(self, player: str, code: str) -> None:
        self._run(players.update().where(players.c.id == player), {"recovery": code})

    def player_to_recover(self, code: str) -> str | None:
        return self._run(select(players.c.id).where(players.c.recovery == code)).scalar()

    def remove_player(self, player: str) -> None:
        """Queue a player for deletion.

        They are `next_to_forget` until `finish_forgetting` is called.
        """
        self.remove_seek(player)
        theirs = select(tokens.c.token).where(tokens.c.player == player)
        self._run(visits.delete().where(visits.c.token.in_(theirs)))
        self._run(tokens.delete().where(tokens.c.player == player))
        self._run(players.delete().where(players.c.id == player))
        self._run(deleted.insert(), {"player": player})

    def next_to_forget(self) -> str | None:
        return self._run(select(deleted).limit(1)).scalar()

    def finish_forgetting(self, player: str) -> None:
        self._run(deleted.delete().where(deleted.c.player == player))

    def results(self, player: str, board: Board, most: int) -> list[tuple[float, float]]:
        """The opponent's level and the player's score in their latest rated games, oldest first."""
        asked = {"player": player, "rows": board.rows, "cols": board.cols, "most": most}
        return [
            (level, 0.5 if winner == DRAW else float(winner == seat))
            for _, seat, level, winner in sorted(self._run(queries.RESULTS, asked).all())[-most:]
        ]

    # Games

    def games(self, ids: Collection[str]) -> dict[str, Game]:
        rows = self._among(queries.LOCKED_BY_IDS if self._locks else queries.BY_IDS, _valid(ids))
        return {game.id: game for game in starmap(Game, rows)}

    def find_game(self, game_id: str) -> Game | None:
        return self.games([game_id]).get(game_id)

    def game(self, game_id: str) -> Game:
        if (game := self.find_game(game_id)) is None:
            raise no_game(game_id)
        return game

    def open_games(self, player: str) -> list[Game]:
        """The oldest first. They are not locked: read one again before changing it."""
        found = starmap(Game, self._run(queries.OPEN_GAMES, {"player": player}).all())
        return sorted(found, key=lambda game: game.created)

    def some_finished_games(self, player: str, most: int) -> list[str]:
        asked = {"player": player, "most": most}
        found = (self._run(query, asked).scalars().all() for query in queries.SOME_FINISHED)
        return [key for ids in found for key in ids][:most]

    def newer_games(self, versions: Mapping[str, int]) -> list[Game]:
        stored = self._among(queries.VERSIONS, _valid(versions))
        return list(self.games([key for key, n in stored if n > versions[key]]).values())

    def others_commits(self) -> int:
        """In SQLite, a number that changes whenever another connection commits."""
        return int(self._run(_DATA_VERSION).scalar_one())

    def add(self, game: Game) -> Game:
        self._run(games.insert(), _row(game))
        self.changed.append(game)
        return game

    def save(self, *changed: Game) -> list[Game]:
        """Returns them as they are stored, each with its next version."""
        saved = [replace(game, version=game.version + 1) for game in changed]
        if saved:
            self._run(queries.UPDATE, [_row(game, id_as="key") for game in saved])
        self.changed += saved
        return saved

    def remove_games(self, ids: Collection[str]) -> None:
        if ids:
            self._run(queries.REMOVE, {"keys": list(ids)})

    # Seekers

    def seek_of(self, player: str) -> Seek | None:
        row = self._run(select(seeks).where(seeks.c.player == player)).first()
        return Seek(*row) if row else None

    def seeks(self, board: str, since: float) -> list[Seek]:
        present = select(seeks).where(seeks.c.board == board, seeks.c.seen >= since)
        return [Seek(*row) for row in self._run(present.where(seeks.c.game.is_(None)))]

    def add_seek(self, seek: Seek) -> None:
        self._run(seeks.insert(), seek._asdict())

    def remove_seek(self, player: str) -> None:
        self._run(seeks.delete().where(seeks.c.player == player))

    def withdraw_seek(self, player: str, game_id: str) -> None:
        self._run(seeks.update().where(seeks.c.player == player), {"game": game_id})

    # Presence

    def visits(self, worker: str) -> set[Visit]:
        return set(starmap(Visit, self._run(queries.VISITS, {"worker": worker}).all()))

    def seats_of(self, visitors: Collection[Visit]) -> dict[Visit, int]:
        """Those who only watch are left out."""
        known = self.players({visit.token for visit in visitors})
        ids = _valid({visit.game for visit in visitors if visit.token in known})
        seated = {key: seats for key, *seats in self._among(queries.SEATED, ids)}
        return {
            visit: seat
            for visit in visitors
            for seat, player in enumerate(seated.get(visit.game, ()))
            if player is not None and player == known.get(visit.token)
        }

    def add_visits(self, worker: str, seats: Mapping[Visit, int]) -> None:
        if rows := [{"worker": worker, "seat": n, **each._asdict()} for each, n in seats.items()]:
            self._run(visits.insert(), rows)

    def remove_visits(self, worker: str, gone: Iterable[Visit]) -> None:
        if rows := [{"worker": worker, **each._asdict()} for each in gone]:
            self._run(queries.REMOVE_VISIT, rows)

    def seats_present(self, ids: Collection[str]) -> set[tuple[str, int]]:
        return {(key, seat) for key, seat in self._among(queries.SEATS_PRESENT, ids)}

    def worker_beats(self, worker: str, unless_since: float) -> None:
        seen = self._run(select(workers.c.seen).where(workers.c.id == worker)).scalar()
        if seen is None:
            self._run(workers.insert(), {"id": worker, "seen": self.now})
        elif seen < unless_since:
            self._run(workers.update().where(workers.c.id == worker), {"seen": self.now})

    def remove_workers(self, silent_since: float) -> set[str]:
        """Remove silent workers and their visits. Returns the games that were visited."""
        silent, ids = select(workers.c.id).where(workers.c.seen < silent_since), set[str]()
        for worker in self._run(silent).scalars().all():
            ids |= {visit.game for visit in self.visits(worker)}
            self._run(visits.delete().where(visits.c.worker == worker))
            self._run(workers.delete().where(workers.c.id == worker))
        return ids

    # Limits

    def usage(self, player: str, address: str) -> Usage:
        return Usage(*self._run(queries.USAGE, {"player": player, "address": address}).one())

    def uses(self, address: str, what: str) -> int:
        return int(self._run(queries.USES, {"address": address, "what": what}).scalar_one())

    def add_use(self, address: str, what: str) -> None:
        self._run(uses.insert(), {"address": address, "what": what, "time": self.now})

    # Upkeep

    def heartbeat(self) -> float:
        return float(self._run(select(heartbeat)).scalar_one())

    def beat(self) -> None:
        self._run(heartbeat.update(), {"time": self._clock()})  # however long the work before took

    def has_running_clocks(self) -> bool:
        first = select(games.c.id).where(*IS_TIMED).order_by(games.c.deadline).limit(1)
        return self._run(first).first() is not None

    def running_games(self, since: float) -> list[Game]:
        """The games in which a move's clock has been running since this time, or longer."""
        found = self._open_where(*IS_TIMED, games.c.deadline - games.c.seconds < since)
        return [game for game in found if game.seconds_allowed == game.seconds]

    def games_with_short_timers(self) -> list[Game]:
        """Every open game, except games against a bot, which may be left for a day."""
        return self._open_where(IS_OPEN, games.c.bot_seat.is_(None) | games.c.winner.is_not(None))

    def restart_other_timers(self) -> None:
        """Restart the timers after the system clock has jumped. Seekers will ask again."""
        self._run(seeks.delete())
        self._run(uses.update().where(uses.c.time > self.now), {"time": self.now})
        self._run(workers.update(), {"seen": self.now})

    def due_games(self, most: int) -> list[Game]:
        due = select(games.c.id).where(games.c.due <= self.now).order_by(games.c.due).limit(most)
        found = self.games(ids).values() if (ids := self._run(due).scalars().all()) else ()
        return [game for game in found if game.due and game.due <= self.now]

    def forget(self, seeks_before: float, uses_before: float) -> None:
        self._run(seeks.delete().where(seeks.c.seen < seeks_before))
        self._run(uses.delete().where(uses.c.time < uses_before))

    def census(self, present: float) -> tuple[int, dict[str, int]]:
        """The seekers who have asked in the last seconds, and the games in progress by bundle."""
        playing = select(games.c.bundle, func.count()).where(*IS_PLAYED).group_by(games.c.bundle)
        by_bundle = {bundle or "": n for bundle, n in self._run(playing)}
        seeking = count(seeks, seeks.c.seen >= self.now - present, seeks.c.game.is_(None))
        return self._run(seeking).scalar_one(), by_bundle

    def _open_where(self, *where: ColumnElement[bool]) -> list[Game]:
        """Ordering the search itself by id, as a lock needs, would make it read every game."""
        ids = self._run(select(games.c.id).where(*where)).scalars().all()
        return [game for game in self.games(ids).values() if not game.over]

    def _among(self, query: Executable, keys: Iterable[str]) -> list[Any]:
        ordered = sorted(keys)
        pieces = (ordered[n : n + _MOST_KEYS] for n in range(0, len(ordered), _MOST_KEYS))
        return [row for piece in pieces for row in self._run(query, {"keys": piece}).all()]


def _valid(ids: Iterable[str]) -> list[str]:
    return [each for each in ids if _ID.fullmatch(each)]


def _row(game: Game, id_as: str = "id") -> dict[str, Any]:
    row = {name: getattr(game, name) for name in queries.GAME_FIELDS}
    row[id_as], row["due"] = row.pop("id"), game.due
    return row
